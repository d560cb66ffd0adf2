"""How many dimensions data really has, overall and at each point, and how far to trust that."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from intdim.findings import Finding, InputError, IntdimWarning

if TYPE_CHECKING:
    from intdim import datasets
    from intdim.api import compare, estimate, estimate_local, nearest_neighbors, profile
    from intdim.delays import delay_embedding
    from intdim.estimators.registry import list_methods
    from intdim.neighbors.lists import Neighbors
    from intdim.readers import read
    from intdim.results import Estimate, Interval, LocalEstimate

__version__ = "0.1.0"
__all__ = [
    "Estimate",
    "Finding",
    "InputError",
    "IntdimWarning",
    "Interval",
    "LocalEstimate",
    "Neighbors",
    "compare",
    "datasets",
    "delay_embedding",
    "estimate",
    "estimate_local",
    "list_methods",
    "nearest_neighbors",
    "profile",
    "read",
]

# Names load on first use, so that importing the package costs no NumPy or Numba.
_HOMES = {
    "api": ("compare", "estimate", "estimate_local", "nearest_neighbors", "profile"),
    "delays": ("delay_embedding",),
    "estimators.registry": ("list_methods",),
    "neighbors.lists": ("Neighbors",),
    "readers": ("read",),
    "results": ("Estimate", "Interval", "LocalEstimate"),
}


def __getattr__(name: str) -> Any:
    if name in ("benchmark", "datasets", "report", "sklearn"):
        return import_module(f"intdim.{name}")
    for home, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"intdim.{home}"), name)
    raise AttributeError(f"module 'intdim' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
