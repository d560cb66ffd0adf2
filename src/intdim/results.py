"""What the public calls return."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Generic, TypeVar

import numpy as np

from intdim.arrays import Array
from intdim.findings import Finding, InputError, counted, require_between, visible

Bound = TypeVar("Bound")
Bounds = Callable[[float], tuple[Bound, Bound]]

#: With more groups than this, printing a result does not compare them.
MOST_CONTRASTED = 40

#: What the number means, by `details["kind"]`.
_KINDS = {
    "whole": "This is a whole number of directions that the data moves along.",
    "attractor": "This is the dimension of the attractor behind the series.",
    "cycle": "The series runs round a closed curve.",
    "torus": "The series is quasi-periodic, with this many independent frequencies.",
    "signal": "This is the dimension of the signal{noise}.",
    "effective": "This is an effective dimension, at the finest scale that these rows reach.",
    "fractional": "No whole number stands out: the data is fractal, or too curved for these rows.",
}


@dataclass(frozen=True, eq=False)
class Interval(Generic[Bound]):
    """The ends of a confidence interval: numbers, or arrays with an entry for each row."""

    low: Bound
    high: Bound
    level: float


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Result:
    """What all results hold.

    `options` are the method's own, as they were in force. `settings` are the shared options that
    can change an answer, such as `metric`, `standardize` and `rng`. `n_used` counts the distinct
    points of the data that the answer rests on; queries are not counted.
    """

    method: str
    options: Mapping[str, Any]
    n_used: int
    findings: tuple[Finding, ...] = ()
    settings: Mapping[str, Any] = field(default_factory=dict)

    def _verdict(self) -> str:
        raise NotImplementedError

    def _source(self) -> str:
        source = f"by {self.method} from {counted(self.n_used, 'point')}"
        if (rows := self.options.get("sample")) is None:
            return source
        return f"{source}, measured at a sample of {counted(len(rows), 'row')}"

    def _cells(self) -> dict[str, str]:
        """This result as a row of the table of groups, by heading."""
        raise NotImplementedError

    def _listed(self) -> Mapping[Hashable, "Result"]:
        """The rows of its printed table."""
        return getattr(self, "by_group", {})

    def _remarks(self) -> list[str]:
        return []

    def _fields(self) -> dict[str, Any]:
        return {}

    def to_dict(self) -> dict[str, Any]:
        """Plain values, ready for JSON. Rows without an estimate hold None."""
        common = {name: getattr(self, name) for name in ("method", "options", "settings", "n_used")}
        return _plain(self._fields() | common | {"findings": [asdict(f) for f in self.findings]})

    def plot(self, ax: Any = None) -> Any:
        """Draw the result on Matplotlib axes, and return them."""
        from intdim.report.plots import plot

        return plot(self, ax)

    def _repr_html_(self) -> str:
        from intdim.report.notebook import notebook_view

        return notebook_view(self)

    def __str__(self) -> str:
        table = _table(self._listed()) + self._remarks()
        return "\n".join([self._verdict(), *table, *(f"- {finding}" for finding in self.findings)])


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Estimate(Result):
    """One dimension for a data set, which `float` also gives.

    `covers` says what its interval is an interval for. Where the method sets noise aside, `noise`
    is its share of the variance, and `with_noise` the dimension if it is counted too.
    """

    dimension: float
    bounds: Bounds[float]
    covers: str = "sampling error"
    details: Mapping[str, Any] = field(default_factory=dict)
    noise: float | None = None
    with_noise: float | None = None
    by_group: Mapping[Hashable, "Estimate"] = field(default_factory=dict)
    #: The library's own: the means to compare this estimate with another, and its groups in pairs.
    reruns: Any = None
    contrasts: Callable[[], dict[tuple[Hashable, Hashable], "Difference"]] = dict

    def __float__(self) -> float:
        return self.dimension

    def differences(self, level: float = 0.95) -> dict[tuple[Hashable, Hashable], "Difference"]:
        """The pairs of groups or layers that really differ, each as (higher, lower).

        By Holm's rule, the chance that any pair is listed wrongly is at most 1 - `level`.
        """
        risk, found = 1 - require_between("level", level, 0, 1), {}
        ranked = sorted(self.contrasts().items(), key=lambda pair: pair[1].p_value)
        for place, ((first, second), gap) in enumerate(ranked):
            if gap.p_value * (len(ranked) - place) > risk:
                break
            if gap.difference < 0:
                first, second, gap = second, first, replace(gap, dimensions=gap.dimensions[::-1])
            found[first, second] = gap
        return found

    def _remarks(self) -> list[str]:
        """Which groups differ, in words."""
        if len(self.by_group) > MOST_CONTRASTED or not self.contrasts():
            return []
        if not (found := self.differences()):
            return ["No two of them differ by more than sampling could explain."]
        below = {a: [visible(b) for b in self.by_group if (a, b) in found] for a in self.by_group}
        lines = [f"{visible(a)} is higher than {', '.join(b)}" for a, b in below.items() if b]
        return [f"Beyond what sampling could explain, {'; '.join(lines)}."]

    def confidence_interval(self, level: float = 0.95) -> Interval[float]:
        """The interval at this confidence level, for what `covers` names."""
        low, high = self.bounds(require_between("level", level, 0, 1))
        return Interval(float(low), float(high), level)

    def _figures(self) -> tuple[str, str, str]:
        """The dimension and its 95% interval, as printed.

        An interval for the true dimension says how many digits mean anything: a step in the last
        is at most half its width. Its ends are rounded outwards.
        """
        interval = self.confidence_interval()
        low, high = interval.low, interval.high
        if self.covers != "true dimension":
            return f"{self.dimension:.2f}", f"{low:.2f}", f"{high:.2f}"
        width = min(high - low, self.dimension / 2)
        digits = 0 if width >= 2 else 1 if width >= 0.2 else 2
        low, high = np.floor(low * 10**digits + 1e-6), np.ceil(high * 10**digits - 1e-6)
        is_whole = self.details.get("kind") != "effective" and self.dimension % 1 == 0
        middle = f"{self.dimension:.{0 if is_whole else digits}f}"
        return middle, f"{low / 10**digits:.{digits}f}", f"{high / 10**digits:.{digits}f}"

    def _meaning(self) -> str:
        """Which kind of dimension was given, if the method says."""
        noise = ""
        if self.noise:
            share = f"{self.noise:.0%}" if self.noise >= 0.01 else "under 1%"
            noise = f", with {share} of the variance set aside as noise"
        return _KINDS.get(self.details.get("kind", ""), "").format(noise=noise)

    def _verdict(self) -> str:
        dimension, low, high = self._figures()
        if high == "inf" and any(finding.code == "no_attractor" for finding in self.findings):
            return (
                f"No finite dimension was found: it is at least {low} (95% interval open above), "
                f"{self._source()}."
            )
        span = self._cells()["95% interval"]
        return (
            f"Dimension {dimension} (95% interval {span}, for the {self.covers}), "
            f"{self._source()}. {self._meaning()}"
        ).rstrip()

    def _cells(self) -> dict[str, str]:
        dimension, low, high = self._figures()
        span = f"{low} or more" if high == "inf" else f"{low} to {high}"
        return {"dimension": dimension, "95% interval": span}

    def _fields(self) -> dict[str, Any]:
        return {
            "dimension": self.dimension,
            "interval": asdict(self.confidence_interval()) | {"covers": self.covers},
            "noise": self.noise,
            "with_noise": self.with_noise,
            "details": self.details,
            "by_group": {label: group.to_dict() for label, group in self.by_group.items()},
            "differences": None
            if len(self.by_group) > MOST_CONTRASTED
            else [
                {"higher": higher, "lower": lower, "by": gap.difference, "p_value": gap.p_value}
                for (higher, lower), gap in self.differences().items()
            ],
        }

    def __repr__(self) -> str:
        return f"Estimate(dimension={self.dimension:.4g}, method={self.method!r})"


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class LocalEstimate(Result):
    """A dimension for each row, in the order given: a masked array if some rows have none."""

    dimension: Array
    bounds: Bounds[Array] | None
    covers: str = "sampling error"
    by_group: Mapping[Hashable, "LocalEstimate"] = field(default_factory=dict)

    def __float__(self) -> float:
        if len(self.dimension) != 1:
            raise TypeError("This result has a dimension for each row; read .dimension.")
        return float(self.dimension[0])

    def confidence_interval(self, level: float = 0.95) -> Interval[Array]:
        """Each row's interval, for what `covers` names."""
        if self.bounds is None:
            raise InputError(f"{self.method} has no interval for single points; mle has one.")
        low, high = self.bounds(require_between("level", level, 0, 1))
        return Interval(mask_missing(low), mask_missing(high), level)

    def _verdict(self) -> str:
        values = np.ma.compressed(self.dimension)
        low, median, high = np.quantile(values, [0.05, 0.5, 0.95])
        rows = counted(len(values), "sampled row" if "sample" in self.options else "row")
        return (
            f"Local dimension of {rows} by {self.method}: arithmetic mean "
            f"{values.mean():.2f}, median {median:.2f}, middle 90% from {low:.2f} to {high:.2f}."
        )

    def _cells(self) -> dict[str, str]:
        low, median, high = np.quantile(np.ma.compressed(self.dimension), [0.05, 0.5, 0.95])
        return {"median": f"{median:.2f}", "middle 90%": f"{low:.2f} to {high:.2f}"}

    def _fields(self) -> dict[str, Any]:
        return {
            "dimension": self.dimension,
            "interval": None if self.bounds is None else asdict(self.confidence_interval()),
            "by_group": {label: group.to_dict() for label, group in self.by_group.items()},
        }

    def __repr__(self) -> str:
        return f"LocalEstimate(rows={len(self.dimension)}, method={self.method!r})"


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Estimates(Result):
    """A dimension for each of many sets, in the order given: a masked array if some have none.

    `by_group` holds each set's `Estimate` by position or key, and `refused` why a set has none.
    `n_used` counts the points of all the sets.
    """

    dimension: Array
    by_group: Mapping[Hashable, Estimate]
    refused: Mapping[Hashable, str]

    def _verdict(self) -> str:
        low, median, high = np.quantile(np.ma.compressed(self.dimension), [0.05, 0.5, 0.95])
        return (
            f"Dimension of {counted(len(self.by_group), 'set')} by {self.method}: median "
            f"{median:.2f}, middle 90% from {low:.2f} to {high:.2f}."
        )

    def _listed(self) -> Mapping[Hashable, Result]:
        return self.by_group if len(self.by_group) <= MOST_CONTRASTED else {}

    def _fields(self) -> dict[str, Any]:
        groups = {label: group.to_dict() for label, group in self.by_group.items()}
        return {"dimension": self.dimension, "by_group": groups, "refused": self.refused}

    def __repr__(self) -> str:
        return f"Estimates(sets={len(self.dimension)}, method={self.method!r})"


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Difference(Result):
    """One set's dimension less another's, with its sampling error; `float` gives the difference.

    `dimensions` are the two estimates, each from `n_used` points.
    """

    dimensions: tuple[float, float]
    standard_error: float
    degrees_of_freedom: float
    paired: bool

    @property
    def difference(self) -> float:
        return self.dimensions[0] - self.dimensions[1]

    @property
    def p_value(self) -> float:
        """The chance of a difference as large, in either direction, if there were none."""
        from scipy.special import stdtr

        if not (self.difference and self.standard_error):
            return float(not self.difference)
        return float(
            2 * stdtr(self.degrees_of_freedom, -abs(self.difference) / self.standard_error)
        )

    def confidence_interval(self, level: float = 0.95) -> Interval[float]:
        """The interval of the difference at this confidence level, for sampling error."""
        from scipy.special import stdtrit

        share = (1 + require_between("level", level, 0, 1)) / 2
        reach = float(stdtrit(self.degrees_of_freedom, share)) * self.standard_error
        return Interval(self.difference - reach, self.difference + reach, level)

    def __float__(self) -> float:
        return self.difference

    def _verdict(self) -> str:
        interval, p = self.confidence_interval(), self.p_value
        outcome = f"The first set's dimension is {'higher' if self.difference > 0 else 'lower'}"
        return (
            f"{outcome if p < 0.05 else 'These rows show no difference'}: "
            f"{self.dimensions[0]:.2f} against {self.dimensions[1]:.2f}, a difference of "
            f"{self.difference:.2f} (95% interval {interval.low:.2f} to {interval.high:.2f}, "
            f"{'p < 0.001' if p < 0.001 else f'p = {p:.2g}'}), by {self.method} from "
            f"{counted(self.n_used, 'point')} of each{', in pairs' * self.paired}."
        )

    def _fields(self) -> dict[str, Any]:
        names = ("difference", "p_value", "dimensions", "standard_error", "paired")
        fields = {name: getattr(self, name) for name in names}
        return fields | {"interval": asdict(self.confidence_interval())}

    def __repr__(self) -> str:
        return f"Difference({self.difference:.4g}, p_value={self.p_value:.2g})"


@dataclass(frozen=True)
class Plateau:
    """A range of scales over which the dimension holds still."""

    dimension: float
    from_scale: float
    to_scale: float


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Profile(Result):
    """Dimension against scale, a distance in the data's units; `low` and `high` are a 95% band."""

    scale: Array
    dimension: Array
    low: Array
    high: Array
    plateau: Plateau | None
    by_group: Mapping[Hashable, "Profile"] = field(default_factory=dict)

    def _verdict(self) -> str:
        if self.plateau is None:
            return (
                f"No plateau: the dimension moves between {self.dimension.min():.2f} and "
                f"{self.dimension.max():.2f} over distances from {self.scale[0]:.3g} to "
                f"{self.scale[-1]:.3g}."
            )
        return (
            f"Plateau at dimension {self.plateau.dimension:.2f}, for distances from "
            f"{self.plateau.from_scale:.3g} to {self.plateau.to_scale:.3g}."
        )

    def _cells(self) -> dict[str, str]:
        if self.plateau is None:
            return {"plateau": "none", "distances": ""}
        span = f"{self.plateau.from_scale:.3g} to {self.plateau.to_scale:.3g}"
        return {"plateau": f"{self.plateau.dimension:.2f}", "distances": span}

    def _fields(self) -> dict[str, Any]:
        curve = {name: getattr(self, name) for name in ("scale", "dimension", "low", "high")}
        return curve | {
            "plateau": self.plateau and asdict(self.plateau),
            "by_group": {label: group.to_dict() for label, group in self.by_group.items()},
        }

    def __repr__(self) -> str:
        return f"Profile(scales={len(self.scale)}, plateau={self.plateau})"


def mask_missing(values: Array) -> Array:
    missing = np.isnan(values)
    return np.ma.MaskedArray(values, missing, fill_value=np.nan) if missing.any() else values


def _table(by_group: Mapping[Hashable, Result]) -> list[str]:
    rows = [
        {"group": visible(label), "points": f"{group.n_used:,}"}
        | group._cells()
        | {"findings": ", ".join(dict.fromkeys(finding.code for finding in group.findings))}
        for label, group in by_group.items()
    ]
    columns = []
    for heading in rows[0] if rows else ():
        cells = [heading, *(row[heading] for row in rows)]
        align = str.ljust if heading in ("group", "findings") else str.rjust
        if any(cells[1:]):
            width = max(map(len, cells))
            columns.append([align(cell, width) for cell in cells])
    return ["  ".join(("", *line)).rstrip() for line in zip(*columns, strict=True)]


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {str(key): _plain(entry) for key, entry in value.items()}
    if isinstance(value, list | tuple | range):
        return [_plain(entry) for entry in value]
    if isinstance(value, float) and not np.isfinite(value):
        return None
    return value if value is None or isinstance(value, str | int | float) else repr(value)
