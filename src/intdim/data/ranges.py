"""The range of each column, which also shows any missing value."""

from typing import Any

import numpy as np

from intdim.arrays import Array
from intdim.data.dataset import Dataset
from intdim.data.points import frozen, is_sparse
from intdim.findings import InputError
from intdim.kernels import greater, kernel, lesser
from intdim.runtime import Runtime, spans

_CELLS_PER_TASK = 1 << 20


def column_ranges(
    dataset: Dataset, role: str, runtime: Runtime, first_row: int = 0
) -> tuple[Array, Array]:
    """Each column's bounds, or one pair for a sparse table. Refuses missing values."""
    values = dataset.values
    if is_sparse(values):
        extremes = np.array([[values.data.min(initial=0)], [values.data.max(initial=0)]], float)
    else:
        tasks = spans(len(values), _CELLS_PER_TASK // values.shape[1])
        extremes = np.vstack(runtime.map(lambda rows: _extremes(values[rows]), tasks), dtype=float)
    if not np.isfinite(extremes).all():
        row = int(np.argmin(finite_rows(values)))
        cells = values[[row]].toarray()[0] if is_sparse(values) else values[row]
        column = int(np.argmin(np.isfinite(cells)))
        raise InputError(
            f"Row {first_row + row}, {dataset.column_name(column)} of the {role} is "
            f"{cells[column]} (counting from 0). "
            "Leave such rows out with drop_missing=True (--drop-missing), or keep them with "
            "intdim.fill_gaps (--fill-gaps)."
        )
    return extremes.min(axis=0), extremes.max(axis=0)


def finite_rows(values: Any) -> Array:
    if not is_sparse(values):
        return np.isfinite(values).all(axis=1)
    finite, entries = np.ones(values.shape[0], bool), np.flatnonzero(~np.isfinite(values.data))
    finite[np.searchsorted(values.indptr, entries, side="right") - 1] = False
    return finite


def _extremes(values: Array) -> Array:
    """Rows among which are each column's least and greatest values, and any NaN."""
    columns = values.shape[1]
    fold = max(1, min(256 // columns, len(values)))  # short rows would not fill the vectors
    folded = frozen(values[: len(values) // fold * fold].reshape(-1, fold * columns))
    ends = np.array([folded[0], folded[0], values[-fold:].ravel()])
    _widen(folded, ends[0], ends[1], np.zeros_like(ends[0]))
    return ends.reshape(-1, columns)


@kernel
def _widen(values: Array, low: Array, high: Array, zeros: Array) -> None:
    """NaN and infinity turn `zeros`, and then `low`, into NaN."""
    for row in range(len(values)):
        for column in range(len(low)):
            value = values[row, column]
            low[column] = lesser(low[column], value)
            high[column] = greater(high[column], value)
            zeros[column] += value - value
    for column in range(len(low)):
        low[column] += zeros[column]
