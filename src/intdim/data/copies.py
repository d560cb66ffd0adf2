"""Find rows that are exact copies of an earlier row."""

from functools import lru_cache
from typing import Any

import numpy as np

from intdim.arrays import Array
from intdim.data.points import frozen, is_sparse
from intdim.data.sparse import with_entries
from intdim.kernels import kernel
from intdim.runtime import Runtime, spans

_CELLS_PER_TASK = 1 << 20


def first_occurrences(values: Any, divisor: Array, runtime: Runtime) -> Array:
    """For each row of `values / divisor[:, None]`, the first row equal to it."""
    is_plain = bool(np.all(divisor == 1))
    if is_plain and values.dtype == np.float32 and not is_sparse(values):
        hashes = _quick_hashes(values, runtime)
    else:
        hashes = _row_hashes(values, divisor, runtime, packed=is_plain)
    first, size = np.arange(len(divisor)), _rows_per_task(values)
    ordered = np.sort(hashes)
    repeated = ordered[1:][ordered[1:] == ordered[:-1]]
    if not len(repeated):
        return first
    # A table of the repeated hashes' last bits lets few other rows through, and they do no harm.
    marked = np.zeros(1 << min(len(repeated).bit_length() + 8, 27), bool)
    mask = np.uint64(len(marked) - 1)
    marked[(repeated & mask).view(np.int64)] = True
    pending = np.flatnonzero(marked[(hashes & mask).view(np.int64)])
    while len(pending):  # more than once only when different rows share a hash
        _, leaders, group = np.unique(hashes[pending], return_index=True, return_inverse=True)
        first[pending] = pending[leaders][group]
        differs = [
            (_divided(values, divisor, rows) != _divided(values, divisor, first[rows])).sum(axis=1)
            for span in spans(len(pending), size)
            for rows in [pending[span]]
        ]
        pending = pending[np.concatenate(differs) > 0]
    return first


def identities(values: Array, up_to_scale: bool, runtime: Runtime) -> Array:
    """A 64-bit hash of each dense row, which its copies share wherever they are stored."""
    divisor = np.abs(values).max(axis=1).astype(float) if up_to_scale else np.ones(len(values))
    return _row_hashes(values, divisor, runtime, packed=not up_to_scale)


def _row_hashes(values: Any, divisor: Array, runtime: Runtime, packed: bool) -> Array:
    """`packed` lets bytes be hashed four at a time, which is right where nothing divides them."""
    hashes = np.empty(len(divisor), np.uint64)
    is_bytes = values.dtype == np.uint8 and not is_sparse(values) and values.flags.c_contiguous
    if packed and is_bytes and values.shape[1] % 4 == 0:
        values = values.view(np.uint32)

    def fill(span: slice) -> None:
        if is_sparse(values):
            entries = map(frozen, (values.indptr[span.start :], values.indices, values.data))
            _hash_sparse_rows(*entries, divisor[span], hashes[span])
        else:
            _hash_rows(values[span], divisor[span], hashes[span])

    runtime.map(fill, spans(len(hashes), _rows_per_task(values)))
    return hashes


def _quick_hashes(values: Array, runtime: Runtime) -> Array:
    """One product a cell. Rows share these more often, so they must be compared afterwards."""
    hashes, keys = np.empty(len(values), np.uint64), _column_keys(values.shape[1])
    tasks = spans(len(values), 4 * _rows_per_task(values))
    runtime.map(lambda span: _weigh_rows(values[span], keys, hashes[span]), tasks)
    return hashes


@lru_cache(maxsize=8)
def _column_keys(columns: int) -> Array:
    return np.random.default_rng(0).integers(1, 1 << 32, columns, np.uint32)


def _rows_per_task(values: Any) -> int:
    return int(_CELLS_PER_TASK * values.shape[0] // max(values.size, 1))


def _divided(values: Any, divisor: Array, rows: Array) -> Any:
    part = values[rows]
    if is_sparse(part):
        return with_entries(part, part.data / np.repeat(divisor[rows], np.diff(part.indptr)))
    return part / divisor[rows, None]


@kernel
def _hash_rows(values: Array, divisor: Array, hashes: Array) -> None:
    for row in range(values.shape[0]):
        total = np.uint64(0)
        if divisor[row] == 1:  # dividing would take longer than all the rest
            for column in range(values.shape[1]):
                total += _hash_cell(np.float64(values[row, column]), column)
        else:
            for column in range(values.shape[1]):
                total += _hash_cell(values[row, column] / divisor[row], column)
        hashes[row] = total


@kernel
def _weigh_rows(values: Array, keys: Array, hashes: Array) -> None:
    for row in range(len(values)):
        total = np.uint64(0)
        for column in range(len(keys)):
            bits = np.float32(values[row, column] + np.float32(0)).view(np.uint32)
            total += np.uint64(bits) * np.uint64(keys[column])
        hashes[row] = total ^ (total >> np.uint64(32))  # round numbers leave the last bits empty


@kernel
def _hash_sparse_rows(
    starts: Array, columns: Array, values: Array, divisor: Array, hashes: Array
) -> None:
    for row in range(len(hashes)):
        total = np.uint64(0)
        for at in range(starts[row], starts[row + 1]):
            total += _hash_cell(values[at] / divisor[row], columns[at])
        hashes[row] = total


@kernel
def _hash_cell(value: float, column: int) -> np.uint64:
    bits = np.float64(value + 0.0).view(np.uint64)  # adding zero makes -0.0 and 0.0 the same bits
    bits += np.uint64(column + 1) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(32))) * np.uint64(0xBF58476D1CE4E5B9)
    return (bits ^ (bits >> np.uint64(29))) * np.uint64(0x94D049BB133111EB)
