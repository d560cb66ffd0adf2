"""What sparse tables need in place of NumPy's dense operations."""

from typing import Any

import numpy as np

from intdim.arrays import Array
from intdim.data.points import frozen, is_sparse
from intdim.findings import InputError
from intdim.runtime import spans

# Up to this size a sparse table takes the dense engines, which prune and vectorise.
SMALL_CELLS = 1 << 24
# Each thread of the search keeps a counter for every column.
_MOST_COLUMNS = 1 << 27
_ENTRIES_PER_BATCH = 1 << 21


def is_large(table: Any) -> bool:
    """Whether a table is sparse, and too large to be made dense for speed."""
    return is_sparse(table) and table.shape[0] * table.shape[1] > SMALL_CELLS


def in_form(table: Any, sparse: bool) -> Any:
    """The table as a dense array, or as a sparse one without zeros."""
    if not sparse:
        return frozen(table.toarray() if is_sparse(table) else table)
    if table.shape[1] > _MOST_COLUMNS:
        raise InputError(
            f"The sparse data has {table.shape[1]:,} columns, and the most is "
            f"{_MOST_COLUMNS:,}. Leave out the columns that no row uses."
        )
    from scipy.sparse import csr_array

    table = csr_array(table)
    return table if table.data.all() else with_entries(table, table.data)


def with_entries(table: Any, entries: Array) -> Any:
    """A table of the same pattern with other entries, of which zeros are not stored."""
    changed = type(table)((entries, table.indices, table.indptr), shape=table.shape)
    if not entries.all():
        changed = changed.copy()
        changed.eliminate_zeros()
    return changed


def row_spans(table: Any) -> list[slice]:
    """Runs of rows that hold a few million entries each."""
    return spans(table.shape[0], _ENTRIES_PER_BATCH * table.shape[0] // max(table.size, 1))


def scaled_rows(table: Any, factors: Array) -> Any:
    return with_entries(table, table.data * np.repeat(factors, np.diff(table.indptr)))


def row_ranges(table: Any) -> tuple[Array, Array]:
    """Each row's least and greatest value, sparse or dense."""
    ends = table.min(axis=1), table.max(axis=1)
    low, high = ((end.toarray() if is_sparse(table) else end).ravel() for end in ends)
    return low.astype(np.float64), high.astype(np.float64)


def row_moments(table: Any, factors: Array, centred: bool) -> tuple[Array, Array]:
    """The mean (zero unless `centred`) of each row times its factor, and its norm about that."""
    means, norms = np.zeros(len(factors)), np.empty(len(factors))
    for span in row_spans(table):
        part = scaled_rows(table[span], factors[span])
        stored = np.diff(part.indptr)
        if centred:
            means[span] = part.sum(axis=1) / table.shape[1]
        part.data = (part.data - np.repeat(means[span], stored)) ** 2
        norms[span] = np.sqrt(part.sum(axis=1) + (table.shape[1] - stored) * means[span] ** 2)
    return means, norms


def column_spreads(table: Any) -> Array:
    """Each column's standard deviation, or 1 where it is constant."""
    columns = table.T.tocsr()
    low, high = row_ranges(columns)
    size = np.where(low < high, np.maximum(-low, high), 1.0)
    norms = row_moments(columns, 1 / size, centred=True)[1]
    return np.where(low < high, size * norms / np.sqrt(columns.shape[1]), 1.0)


def divided_columns(spreads: Array, table: Any) -> Any:
    return with_entries(table, table.data / spreads[table.indices])
