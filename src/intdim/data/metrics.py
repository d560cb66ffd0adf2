"""Put checked tables into the form that a metric's search reads, and find the copies under it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from intdim.arrays import Array
from intdim.data.copies import first_occurrences
from intdim.data.custom import measured_from
from intdim.data.points import Points, frozen, is_sparse
from intdim.data.sparse import row_moments, row_ranges, with_entries
from intdim.findings import InputError, require_choice
from intdim.runtime import Runtime, spans
from intdim.settings import Settings

METRICS = (
    *("euclidean", "cosine", "correlation", "manhattan", "chebyshev"),
    *("hamming", "jaccard", "periodic", "precomputed"),
)


@dataclass(frozen=True, eq=False)
class Placing:
    """How rows become points in a metric. It is fitted to the data, and places queries alike.

    `rescale` is what the data went through before that: standardizing, or the root of squares.
    `landmarks` are those of a callable metric.
    """

    metric: Any
    unit: float = 1.0
    period: Array | None = None
    rescale: Callable[[Any], Any] | None = None
    landmarks: Points | None = None

    @classmethod
    def fitted(cls, settings: Settings, low: Array, high: Array, columns: int) -> "Placing":
        """For data whose columns span `low` to `high`."""
        metric = settle_metric(settings)
        if metric == "periodic":
            period = _periods(settings.period, low, high, columns)
            unit = unit_for(np.zeros(1), np.where(np.isfinite(period), period, high - low))
            return cls(metric, unit, period)
        has_lengths = metric in ("euclidean", "manhattan", "chebyshev")
        return cls(metric, unit_for(low, high) if has_lengths else 1.0)

    def points(self, table: Any) -> Points:
        metric = self.metric
        if metric == "correlation" and not is_sparse(table):
            return _scaled(_centred_directions(table), metric)
        if metric in ("cosine", "correlation"):
            return _directions(table, metric)
        if self.period is not None:
            points = _scaled(_wrapped(table, self.period), metric, self.unit)
            return replace(points, period=self.period / self.unit)
        if metric == "hamming":  # searches count columns; the user sees their share
            return replace(_scaled(table, metric), unit=1 / table.shape[1])
        return _scaled(_presence(table) if metric == "jaccard" else table, metric, self.unit)

    def queries(self, table: Any) -> Points:
        queries = self.points(table if self.rescale is None else self.rescale(table))
        if not np.all(_sizes(queries.values) < 1e140 / queries.scale):
            raise InputError(
                "Some queries are too far from the data to measure; check their units."
            )
        return queries if self.landmarks is None else measured_from(self.landmarks, queries)


def first_copies(points: Points, runtime: Runtime) -> Array:
    """For each row, the first that is the same point. Multiples have one direction."""
    by_direction = points.metric == "cosine" or points.shift is not None
    divisor = _largest_entries(points.values) if by_direction else np.ones(len(points))
    return first_occurrences(points.values, divisor, runtime)


def settle_metric(settings: Settings) -> Any:
    metric = "euclidean" if settings.metric is None else settings.metric
    metric = "manhattan" if metric == "cityblock" else metric
    if not callable(metric):
        require_choice("metric", metric, METRICS)
    if settings.period is not None and metric != "periodic":
        raise InputError('period belongs to metric="periodic"; give both or neither.')
    if settings.standardize and metric in ("jaccard", "periodic", "precomputed"):
        raise InputError(f"standardize has no meaning with the {metric} metric.")
    return metric


def _scaled(table: Any, metric: Any, unit: float = 1.0) -> Points:
    return Points(table, np.arange(table.shape[0]), np.full(table.shape[0], 1 / unit), unit, metric)


def unit_for(low: Array, high: Array) -> float:
    """A power of two near the data's extent, so that dividing by it is exact."""
    extent = np.frexp(np.max(high / 2 - low / 2))[1]
    size = np.frexp(np.max(np.maximum(-low, high)))[1]
    return float(np.ldexp(1.0, np.clip(max(extent, size - 1000), -1000, 1000)))


def _sizes(table: Any) -> Array:
    low, high = row_ranges(table)
    return np.maximum(-low, high)


def _largest_entries(table: Any) -> Array:
    largest = _sizes(table)
    if not largest.all():
        raise InputError(
            f"Row {np.argmin(largest)} is all zeros, so it has no direction for the cosine metric."
        )
    return largest


def _varying_ranges(table: Any) -> tuple[Array, Array]:
    low, high = row_ranges(table)
    if np.any(low == high):
        raise InputError(
            f"Row {np.argmax(low == high)} is constant, so it has no correlation with other rows."
        )
    return low, high


def _directions(table: Any, metric: str) -> Points:
    """Unit vectors, without a copy of the table."""
    centred = metric == "correlation"
    if centred:
        _varying_ranges(table)
    points, inverse = _scaled(table, metric), 1 / _largest_entries(table)
    if is_sparse(table):
        means, norms = row_moments(table, inverse, centred)
        return replace(points, scale=inverse / norms, shift=means / norms if centred else None)
    for rows in spans(len(table), 1024):
        inverse[rows] /= np.linalg.norm(table[rows] * inverse[rows, None], axis=1)
    return replace(points, scale=inverse)


def _centred_directions(table: Array) -> Array:
    """Mapping each row onto 0 to 1 first makes its shifts and multiples exact copies."""
    low, high = _varying_ranges(table)
    directions = np.empty(table.shape)
    for rows in spans(len(table), 1024):
        part = (table[rows] - low[rows, None]) / (high - low)[rows, None]
        part -= part.mean(axis=1, keepdims=True)
        directions[rows] = part / np.linalg.norm(part, axis=1, keepdims=True)
    return frozen(directions)


def _presence(table: Any) -> Any:
    if is_sparse(table):
        return with_entries(table, np.ones_like(table.data))
    return frozen((table != 0).view(np.uint8))


def _periods(given: Any, low: Array, high: Array, columns: int) -> Array:
    if given is None and np.max(high - low) > 100 and np.max(np.maximum(-low, high)) <= 360:
        raise InputError(
            "These angles look like degrees, but the period is 2 pi unless given. "
            "Pass period=360, or period=2 * math.pi to confirm."
        )
    advice = "period must be a positive number, or one per column (infinity for no period)."
    try:
        period = np.full(columns, 2 * np.pi if given is None else given, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(advice) from error
    if not np.all(period > 0):
        raise InputError(advice)
    return period


def _wrapped(table: Any, period: Array) -> Any:
    if is_sparse(table):
        return with_entries(table, _wrapped(table.data, period[table.indices]))
    wrapped = table.astype(np.float64)
    np.mod(wrapped, period, out=wrapped, where=np.isfinite(period))
    wrapped[wrapped == period] = 0  # a tiny negative angle rounds up to the period
    return frozen(wrapped)
