"""Put checked tables into the form that a metric's search reads, and find the copies under it."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from intdim.arrays import Array
from intdim.data.copies import first_occurrences
from intdim.data.custom import survey
from intdim.data.points import Points, frozen, is_sparse
from intdim.data.precomputed import check_matrix
from intdim.data.sparse import row_moments, row_ranges, with_entries
from intdim.data.triangles import SQUARES
from intdim.findings import Finding, InputError, require_choice
from intdim.runtime import Runtime, spans
from intdim.settings import Settings

METRICS = (
    *("euclidean", "cosine", "correlation", "manhattan", "chebyshev"),
    *("hamming", "jaccard", "periodic", "precomputed"),
)


@dataclass(frozen=True, eq=False)
class Placed:
    """Every row of the data and of the queries as points; `first` is each data row's first copy."""

    points: Points
    queries: Points | None
    first: Array
    findings: tuple[Finding, ...] = ()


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


def place_matrix(matrix: Any, queries: Any, runtime: Runtime) -> Placed:
    first, largest, verdict = check_matrix(matrix, queries, runtime)
    tables = [table for table in (matrix, queries) if table is not None]
    if verdict is SQUARES:
        roots = (table.clip(0).astype(np.float64, copy=False) for table in tables)
        tables, largest = [frozen(np.sqrt(table, out=table)) for table in roots], largest**0.5
    unit = _unit(np.zeros(1), np.array([largest]))
    points, *asked = (_scaled(table, "precomputed", unit) for table in tables)
    return Placed(points, asked[0] if asked else None, first, (verdict,) if verdict else ())


def place(tables: list[Any], low: Array, high: Array, metric: Any, settings: Settings) -> Placed:
    """`tables` holds the data and then any queries; `low` and `high` bound the data's columns."""
    divisor = np.ones(tables[0].shape[0])
    if metric == "correlation" and not is_sparse(tables[0]):
        sets = [_scaled(_centred_directions(table), metric) for table in tables]
    elif metric in ("cosine", "correlation"):
        sets, divisor = [_directions(t, metric) for t in tables], _largest_entries(tables[0])
    elif metric == "periodic":
        period = _periods(settings.period, low, high, tables[0].shape[1])
        tables = [_wrapped(table, period) for table in tables]
        unit = _unit(np.zeros(1), np.where(np.isfinite(period), period, high - low))
        sets = [replace(_scaled(t, metric, unit), period=period / unit) for t in tables]
    elif metric == "jaccard":
        sets = [_scaled(_presence(table), metric) for table in tables]
    elif metric == "hamming":  # searches count columns; the user sees their share
        sets = [replace(_scaled(table, metric), unit=1 / table.shape[1]) for table in tables]
    else:
        sets = [_scaled(t, metric, 1.0 if callable(metric) else _unit(low, high)) for t in tables]

    points, queries = sets[0], sets[1] if len(sets) > 1 else None
    if queries is not None and not np.all(_sizes(queries.values) < 1e140 / queries.scale):
        raise InputError("Some queries are too far from the data to measure; check their units.")
    first = first_occurrences(points.values, divisor, settings.runtime)
    if not callable(metric):
        return Placed(points, queries, first)
    points, queries, at_zero, findings = survey(points, queries, settings.runtime)
    return Placed(points, queries, at_zero[first], findings)


def _scaled(table: Any, metric: Any, unit: float = 1.0) -> Points:
    return Points(table, np.arange(table.shape[0]), np.full(table.shape[0], 1 / unit), unit, metric)


def _unit(low: Array, high: Array) -> float:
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
