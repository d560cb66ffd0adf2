"""How many dimensions data really has, overall and at each point, and how far to trust that."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from intdim.findings import Finding, InputError, IntdimWarning

if TYPE_CHECKING:
    from intdim import datasets
    from intdim.calls.compare import compare
    from intdim.calls.difference import difference
    from intdim.calls.estimate import estimate
    from intdim.calls.estimate_each import estimate_each
    from intdim.calls.estimate_local import estimate_local
    from intdim.calls.nearest_neighbors import nearest_neighbors
    from intdim.calls.outlier_scores import outlier_scores
    from intdim.calls.profile import profile
    from intdim.calls.reduction import reduction
    from intdim.calls.segment import segment
    from intdim.calls.select_columns import select_columns
    from intdim.data.dataset import Dataset
    from intdim.delays import delay_embedding
    from intdim.estimators.registry import Method, list_methods
    from intdim.gaps import fill_gaps
    from intdim.index import Index
    from intdim.neighbors.lists import Neighbors
    from intdim.readers import read
    from intdim.results import (
        Difference,
        Estimate,
        Estimates,
        Interval,
        LocalEstimate,
        Plateau,
        Profile,
    )
    from intdim.segmentation import Segmentation
    from intdim.uses.results import ColumnSelection, OutlierScores, Reduction

__version__ = "0.1.0"
__all__ = [
    "ColumnSelection",
    "Dataset",
    "Difference",
    "Estimate",
    "Estimates",
    "Finding",
    "Index",
    "InputError",
    "IntdimWarning",
    "Interval",
    "LocalEstimate",
    "Method",
    "Neighbors",
    "OutlierScores",
    "Plateau",
    "Profile",
    "Reduction",
    "Segmentation",
    "compare",
    "datasets",
    "delay_embedding",
    "difference",
    "estimate",
    "estimate_each",
    "estimate_local",
    "fill_gaps",
    "list_methods",
    "nearest_neighbors",
    "outlier_scores",
    "profile",
    "read",
    "reduction",
    "segment",
    "select_columns",
]

# Names load on first use, so that importing the package costs no NumPy or Numba.
_HOMES = {
    "calls.compare": ("compare",),
    "calls.difference": ("difference",),
    "calls.estimate": ("estimate",),
    "calls.estimate_each": ("estimate_each",),
    "calls.estimate_local": ("estimate_local",),
    "calls.nearest_neighbors": ("nearest_neighbors",),
    "calls.outlier_scores": ("outlier_scores",),
    "calls.profile": ("profile",),
    "calls.reduction": ("reduction",),
    "calls.segment": ("segment",),
    "calls.select_columns": ("select_columns",),
    "data.dataset": ("Dataset",),
    "delays": ("delay_embedding",),
    "estimators.registry": ("Method", "list_methods"),
    "gaps": ("fill_gaps",),
    "index": ("Index",),
    "neighbors.lists": ("Neighbors",),
    "readers": ("read",),
    "results": (
        "Difference",
        "Estimate",
        "Estimates",
        "Interval",
        "LocalEstimate",
        "Plateau",
        "Profile",
    ),
    "segmentation": ("Segmentation",),
    "uses.results": ("ColumnSelection", "OutlierScores", "Reduction"),
}


def __getattr__(name: str) -> Any:
    if name in ("benchmark", "datasets", "report", "sklearn", "torch"):
        return import_module(f"intdim.{name}")
    for home, names in _HOMES.items():
        if name in names:
            return globals().setdefault(name, getattr(import_module(f"intdim.{home}"), name))
    raise AttributeError(f"module 'intdim' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
