"""Check a data set and reduce it to distinct points."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from intdim.arrays import Array
from intdim.data.dataset import Dataset
from intdim.data.metrics import Placed, place, place_matrix, settle_metric
from intdim.data.points import Points, frozen, is_sparse
from intdim.data.precomputed import looks_like_distances
from intdim.data.ranges import column_ranges, finite_rows
from intdim.data.sparse import in_one_form, standardized_entries
from intdim.findings import Finding, InputError, counted, require_integer
from intdim.settings import Settings


@dataclass(frozen=True, eq=False)
class Checked:
    """The distinct points of an input, with the number of rows that each stands for.

    `centre_of_row` numbers the query, or else the point, of each row; -1 if it was left out.
    """

    points: Points
    counts: Array | None
    queries: Points | None
    centre_of_row: Array
    findings: tuple[Finding, ...]


def check(
    dataset: Dataset, queries: Dataset | None, settings: Settings, clock: Array | None = None
) -> Checked:
    """`clock` gives the rows' times, where they were taken from a longer record."""
    metric, window = settle_metric(settings), settle_window(dataset, settings)
    drop = settings.drop_missing and metric != "precomputed"
    dataset, kept = _complete_rows(dataset, "data", drop)
    if queries is not None:
        queries, kept_queries = _complete_rows(queries, "queries", drop)
        _require_same_columns(dataset, queries, metric)
    if metric == "precomputed":
        placed = place_matrix(dataset.values, queries and queries.values, settings.runtime)
    else:
        placed = _place_points(dataset, queries, metric, settings)

    first = placed.first
    is_first = first == np.arange(len(first))
    if not kept.all():
        clock = np.flatnonzero(kept) if clock is None else clock[kept]
    points = replace(placed.points, rows=np.flatnonzero(is_first), window=window, clock=clock)
    point_of_row, counts = points.rows, None
    if len(points) < len(first):
        point_of_row = (np.cumsum(is_first, dtype=np.int32) - 1)[first]
        counts = np.bincount(point_of_row).astype(np.int32)
    findings = dataset.findings + placed.findings + copies_finding(len(first), len(points))
    if queries is None or placed.queries is None:
        return Checked(points, counts, None, _spread(point_of_row, kept), findings)
    centre_of_row = _spread(placed.queries.rows, kept_queries)
    return Checked(
        points,
        counts,
        placed.queries,
        centre_of_row,
        findings + tuple(f for f in queries.findings if f not in findings),
    )


def check_queries(dataset: Dataset, queries: Dataset, settings: Settings) -> tuple[Dataset, Array]:
    """For a set that is checked apart: the complete queries, and each row's number among them."""
    queries, kept = _complete_rows(queries, "queries", settings.drop_missing)
    _require_same_columns(dataset, queries, settings.metric)
    column_ranges(queries, "queries", settings.runtime)
    return queries, _spread(np.arange(kept.sum()), kept)


def settle_window(dataset: Dataset, settings: Settings) -> int:
    window = dataset.time_window if settings.time_window is None else settings.time_window
    return require_integer("time_window", window or 0, 0)


def copies_finding(rows: int, distinct: int, exactly: bool = True) -> tuple[Finding, ...]:
    if rows == distinct:
        return ()
    count = ("" if exactly else "about ") + counted(rows - distinct, "repeated row")
    return (Finding("copies", f"Found {count}; copies count as one point."),)


def missing_finding(rows: int) -> tuple[Finding, ...]:
    message = f"Left out {counted(rows, 'row')} with missing or infinite values."
    return (Finding("missing", message),) if rows else ()


def _place_points(
    dataset: Dataset, queries: Dataset | None, metric: Any, settings: Settings
) -> Placed:
    tables = in_one_form([d.values for d in (dataset, queries) if d is not None])
    low, high = column_ranges(replace(dataset, values=tables[0]), "data", settings.runtime)
    if queries is not None:
        column_ranges(replace(queries, values=tables[1]), "queries", settings.runtime)
    findings = () if callable(metric) else looks_like_distances(tables[0])
    if settings.standardize:
        if not is_sparse(tables[0]):
            tables = _standardized(tables, np.maximum(-low, high))
        elif metric in ("cosine", "correlation") or callable(metric):
            raise InputError(
                "With this metric, standardize would centre the columns and so fill in a large "
                "sparse table. Scale the columns yourself, or use the Euclidean metric."
            )
        else:
            tables = standardized_entries(tables)
        low, high = column_ranges(Dataset(tables[0]), "data", settings.runtime)
    placed = place(tables, low, high, metric, settings)
    return replace(placed, findings=findings + placed.findings)


def _complete_rows(dataset: Dataset, role: str, drop: bool) -> tuple[Dataset, Array]:
    values = dataset.values
    _require_table(values, role)
    kept = finite_rows(values) if drop else np.ones(values.shape[0], bool)
    if kept.all():
        return dataset, kept
    values = frozen(values[kept])
    _require_table(values, role)
    findings = dataset.findings + missing_finding(int(np.count_nonzero(~kept)))
    return replace(dataset, values=values, findings=findings), kept


def _spread(numbers: Array, kept: Array) -> Array:
    spread = np.full(len(kept), -1, np.int32)
    spread[kept] = numbers
    return spread


def _require_table(values: Any, role: str) -> None:
    if values.ndim != 2:
        raise InputError(
            f"The {role} must have one row per point, but the shape is {values.shape}. "
            "To use each item whole, pass X.reshape(len(X), -1)."
        )
    if 0 in values.shape:
        raise InputError(
            f"There are no values in the {role} (shape {values.shape}); "
            "an estimate needs at least 3 distinct rows and one column."
        )


def _require_same_columns(dataset: Dataset, queries: Dataset, metric: Any) -> None:
    have, need = queries.values.shape[1], dataset.values.shape[1]
    if have != need:
        hint = "A single query needs the shape (1, columns)."
        if metric == "precomputed":
            hint = "Give each query's distance to every row of the data."
        raise InputError(
            f"The queries have {counted(have, 'column')} and the data has {need}. {hint}"
        )
    if dataset.columns and queries.columns and dataset.columns != queries.columns:
        raise InputError("The queries' columns differ from the data's in name or order.")


def _standardized(tables: list[Array], size: Array) -> list[Array]:
    size = np.where(size > 0, size, 1.0)  # dividing first keeps the squares in range
    scaled = [table / size for table in tables]
    mean, spread = scaled[0].mean(axis=0), scaled[0].std(axis=0)
    spread[np.ptp(scaled[0], axis=0) == 0] = 1.0
    return [frozen((table - mean) / spread) for table in scaled]
