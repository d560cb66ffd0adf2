"""Check a data set and reduce it to distinct points."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from intdim.arrays import Array
from intdim.data.custom import survey
from intdim.data.dataset import Dataset
from intdim.data.metrics import Placing, first_copies, settle_metric, unit_for
from intdim.data.points import Points, frozen, is_sparse
from intdim.data.precomputed import check_matrix, looks_like_distances, require_distances, roots
from intdim.data.ranges import column_ranges, finite_rows
from intdim.data.rows import RowMap
from intdim.data.sparse import column_spreads, divided_columns, in_form, is_large
from intdim.data.triangles import SQUARES
from intdim.findings import Finding, InputError, counted, require_integer
from intdim.settings import Settings

Findings = tuple[Finding, ...]


@dataclass(frozen=True, eq=False)
class Checked:
    """The distinct points of an input, the map from its rows to them, and how they were placed."""

    points: Points
    rows: RowMap
    placing: Placing
    findings: Findings

    def queries(self, asked: Dataset, settings: Settings) -> tuple[Points, RowMap, Findings]:
        """Outside rows, checked and placed as the points were."""
        asked, kept, findings = _complete_rows(asked, "queries", settings)
        if self.placing.metric == "precomputed":
            require_distances(table := asked.values, "queries' distances")
        else:
            table = in_form(asked.values, self.points.sparse)
            column_ranges(Dataset(table, asked.columns), "queries", settings.runtime)
        return self.placing.queries(table), RowMap.keeping(kept), findings

    def own_queries(self, rows: Array) -> tuple[Points, RowMap]:
        """Some of the input's rows as queries."""
        numbers = self.rows.renumber(rows)
        if not (kept := numbers >= 0).any():
            raise InputError("Every sampled row has missing or infinite values.")
        return self.points.take(numbers[kept]), RowMap.keeping(kept)


def check(
    dataset: Dataset, settings: Settings, clock: Array | None = None, sparse: bool = False
) -> Checked:
    """`clock` gives the rows' times, where they were taken from a longer record.

    `sparse` keeps even a small table so, for queries that are too large to be made dense.
    """
    metric, window = settle_metric(settings), settle_window(dataset, settings)
    dataset, kept, missing = _complete_rows(dataset, "data", settings)
    if metric == "precomputed":
        placing, points, first, findings = _place_matrix(frozen(dataset.values), settings)
    else:
        table = in_form(dataset.values, sparse or is_large(dataset.values))
        placing, points, first, findings = _place(replace(dataset, values=table), settings)
    if missing:
        clock = np.flatnonzero(kept) if clock is None else clock[kept]
    points = replace(points, rows=np.flatnonzero(first == points.rows), window=window, clock=clock)
    findings = missing + findings + copies_finding(len(first), len(points))
    return Checked(points, RowMap.keeping(kept).then(RowMap.merging(first)), placing, findings)


def settle_window(dataset: Dataset, settings: Settings) -> int:
    window = dataset.time_window if settings.time_window is None else settings.time_window
    return require_integer("time_window", window or 0, 0)


def copies_finding(rows: int, distinct: int, exactly: bool = True) -> Findings:
    if rows == distinct:
        return ()
    count = ("" if exactly else "about ") + counted(rows - distinct, "repeated row")
    return (Finding("copies", f"Found {count}; copies count as one point."),)


def missing_finding(rows: int, total: int) -> Findings:
    message = f"Left out {counted(rows, 'row')} with missing or infinite values."
    if 2 * rows > total:
        message += " That is most of them; intdim.fill_gaps (--fill-gaps) keeps the rows."
    return (Finding("missing", message),) if rows else ()


def _place_matrix(matrix: Any, settings: Settings) -> tuple[Placing, Points, Array, Findings]:
    first, largest, verdict = check_matrix(matrix, settings.runtime)
    if are_squares := verdict is SQUARES:
        matrix, largest = roots(matrix), largest**0.5
    unit = unit_for(np.zeros(1), np.array([largest]))
    placing = Placing("precomputed", unit, rescale=roots if are_squares else None)
    return placing, placing.points(matrix), first, (verdict,) if verdict else ()


def _place(dataset: Dataset, settings: Settings) -> tuple[Placing, Points, Array, Findings]:
    table, runtime, rescale = dataset.values, settings.runtime, None
    low, high = column_ranges(dataset, "data", runtime)
    findings = () if callable(settings.metric) else looks_like_distances(dataset)
    if settings.standardize:
        rescale = _standardizer(table, np.maximum(-low, high), settings.metric)
        low, high = column_ranges(Dataset(table := rescale(table)), "data", runtime)
    placing = replace(Placing.fitted(settings, low, high, table.shape[1]), rescale=rescale)
    points = placing.points(table)
    first = first_copies(points, runtime)
    if not callable(settings.metric):
        return placing, points, first, findings
    points, landmarks, at_zero, findings = survey(points, runtime)
    return replace(placing, landmarks=landmarks), points, at_zero[first], findings


def _complete_rows(
    dataset: Dataset, role: str, settings: Settings
) -> tuple[Dataset, Array, Findings]:
    values, drop = dataset.values, settings.drop_missing and settings.metric != "precomputed"
    _require_table(values, role)
    kept = finite_rows(values) if drop else np.ones(values.shape[0], bool)
    if kept.all():
        return dataset, kept, ()
    values = frozen(values[kept])
    _require_table(values, role)
    return (
        replace(dataset, values=values),
        kept,
        missing_finding(len(kept) - values.shape[0], len(kept)),
    )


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


def require_same_columns(dataset: Dataset, queries: Dataset, metric: Any) -> None:
    _require_table(dataset.values, "data")
    _require_table(queries.values, "queries")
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


def _standardizer(table: Any, size: Array, metric: Any) -> Callable[[Any], Any]:
    if not is_sparse(table):
        size = np.where(size > 0, size, 1.0)  # dividing first keeps the squares in range
        scaled = table / size
        spread = np.where(np.ptp(scaled, axis=0) == 0, 1.0, scaled.std(axis=0))
        return partial(_standardized, size, scaled.mean(axis=0), spread)
    if metric in ("cosine", "correlation") or callable(metric):
        raise InputError(
            "With this metric, standardize would centre the columns and so fill in a large "
            "sparse table. Scale the columns yourself, or use the Euclidean metric."
        )
    return partial(divided_columns, column_spreads(table))  # centring them would fill them in


def _standardized(size: Array, mean: Array, spread: Array, table: Array) -> Array:
    return frozen((table / size - mean) / spread)
