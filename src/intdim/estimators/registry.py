"""The list of methods. A method is the function `estimators/<family>/<name>.py` registers."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property
from importlib import import_module
from pathlib import Path
from typing import Any, Literal, TypeVar

from intdim.arrays import Array
from intdim.findings import Finding, InputError, suggestion

#: For each folder, the fields of `Method` that all its methods share.
FAMILIES: dict[str, dict[str, Any]] = {
    "default": {"family": "default", "covers": "true dimension"},
    "tail": {"family": "distance tail", "any_length": True},
    "neighbor": {"family": "neighbour"},
    "fractal": {"family": "fractal"},
    "graph": {"family": "graph"},
    "projective": {"family": "projective"},
    "topological": {"family": "topological"},
}


@dataclass(frozen=True, eq=False)
class Fit:
    """What a method returns.

    `local` has one value per centre, NaN where there is none. `bounds` and `local_bounds` map a
    confidence level to (low, high) and must be picklable. Without `bounds`, the interval comes
    from rerunning the method on parts of the sample. `noise` and `with_noise` are as in `Estimate`.
    `formula` gives a calibrated dimension again from other rows, if it moves with their number.
    """

    dimension: float
    local: Array | None = None
    local_bounds: Callable[[float], tuple[Array, Array]] | None = None
    bounds: Callable[[float], tuple[float, float]] | None = None
    details: Mapping[str, Any] = field(default_factory=dict)
    findings: tuple[Finding, ...] = ()
    noise: float | None = None
    with_noise: float | None = None
    formula: Callable[[Any], float] | None = None


@dataclass(frozen=True)
class Method:
    """An estimator, as `list_methods` gives it.

    `summary` says what it measures, `advice` when to choose it, and `defaults` holds its options.
    `needs` is "neighbors", "distances" or "coordinates". With `per_point`, `estimate_local` takes
    it. Past `most_rows` it works on a subsample.
    """

    name: str
    family: str
    function: Callable[..., Fit] = field(repr=False)
    citation: str
    #: "neighbors": stored lists suffice. "distances": any metric, but it must search for itself.
    needs: Literal["neighbors", "distances", "coordinates"]
    #: When to choose it. Methods without advice are listed as historical.
    advice: str = ""
    local: bool = False
    #: For a method whose values at points come from a computation of their own.
    at_each_point: Callable[[Any], Fit] | None = field(default=None, repr=False)
    #: What its interval is an interval for.
    covers: str = "sampling error"
    #: Whether lists of any length will do: all of a stored list, or all within a `radius`.
    any_length: bool = False
    #: Whether its estimates are whole numbers, or the test of its options that says so.
    integer: bool | Callable[[Mapping[str, Any]], bool] = field(default=False, repr=False)
    #: Whether it reads low in high dimension, as uncalibrated neighbour methods do.
    reads_low: bool = True
    #: Neighbours searched for it, and screened for near-copies; by default its option `k`.
    depth: int | Callable[[Mapping[str, Any]], int] | None = field(default=None, repr=False)
    #: For many sets at once: from distances with axes (set, centre, neighbour) and its options, the
    #: sets' dimensions and local values. A set that needs more care gets NaN.
    batch: Callable[..., tuple[Array, Array]] | None = field(default=None, repr=False)
    least_k: int = 2
    least_rows: int = 3
    #: Past this it works on a seeded subsample, and says so.
    most_rows: int | None = None
    #: Too slow to rerun many times for its interval.
    costly: bool = False
    #: What its definition ties it to: "scale", "shift", "rotation", "columns" (their number).
    #: "continuous" marks a method that refuses such data, and "queries" one that takes none.
    sensitive_to: tuple[str, ...] = ()

    @property
    def summary(self) -> str:
        return (inspect.getdoc(self.function) or "").partition("\n")[0]

    @property
    def per_point(self) -> bool:
        return self.local or self.at_each_point is not None

    @property
    def takes_queries(self) -> bool:
        return self.local and "queries" not in self.sensitive_to

    @cached_property
    def defaults(self) -> dict[str, Any]:
        parameters = inspect.signature(self.function).parameters.values()
        return {p.name: p.default for p in parameters if p.kind is p.KEYWORD_ONLY}

    def depth_for(self, options: Mapping[str, Any]) -> int:
        if self.depth is None:
            return int(options.get("k") or 0)
        return self.depth(options) if callable(self.depth) else self.depth

    def is_integer(self, options: Mapping[str, Any]) -> bool:
        return self.integer(options) if callable(self.integer) else self.integer


Estimator = TypeVar("Estimator", bound=Callable[..., Fit])
_METHODS: dict[str, Method] = {}


def register(**facts: Any) -> Callable[[Estimator], Estimator]:
    """Make `name(sample, *, options) -> Fit` a method; `facts` are the fields of `Method`."""

    def add(function: Estimator) -> Estimator:
        family = FAMILIES[function.__module__.split(".")[-2]]
        _METHODS[function.__name__] = Method(function.__name__, function=function, **family | facts)
        return function

    return add


def find_method(name: str) -> Method:
    if isinstance(name, str) and name in _METHODS:
        return _METHODS[name]
    folders = _folders()
    if not isinstance(name, str) or name.lower() not in folders:
        hint = suggestion(str(name).lower(), folders, "`intdim methods` lists them.")
        raise InputError(f"There is no method {name!r}. {hint}")
    import_module(f"intdim.estimators.{folders[name.lower()]}.{name.lower()}")
    return _METHODS[name.lower()]


def list_methods() -> list[Method]:
    """Every method, with its `name`, `family`, `needs`, `citation` and `defaults`."""
    return [find_method(name) for name in _folders()]


@cache
def _folders() -> dict[str, str]:
    """Files whose names start with an underscore hold a family's shared steps."""
    return {
        path.stem: folder
        for folder in FAMILIES
        for path in sorted((Path(__file__).parent / folder).glob("[!_]*.py"))
    }
