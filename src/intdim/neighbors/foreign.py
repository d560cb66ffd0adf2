"""Check the output of another library's search, and find what in it is a neighbour."""

from typing import Any

import numpy as np

from intdim.arrays import Array
from intdim.data.check import copies_finding
from intdim.findings import Finding, InputError, require_flag
from intdim.tables.values import from_tensors

# Vector indexes that work in float32 return squared distances a little below zero.
_NEGATIVE_ROUNDING = 1e-3
# FAISS fills a short list with the largest float32, whose root the user may have taken.
_PADDING = (np.finfo(np.float32).max, np.sqrt(np.finfo(np.float32).max))


def checked_lists(
    distances: Any, indices: Any, squared: bool
) -> tuple[Array, Array | None, Array, Array | None, int | None, tuple[Finding, ...]]:
    """True distances, indices, and a mark on the entries to keep; then `first_rows`,
    `reference_size` and `findings`, as in `Neighbors`."""
    require_flag("squared", squared)
    numbers: Array | None
    if is_graph := hasattr(distances := from_tensors(distances), "tocsr"):
        if indices is not None:
            raise InputError("A sparse graph names its own neighbours; leave indices out.")
        table, numbers = _from_graph(distances)
    else:
        table, numbers = _as_tables(distances, indices)
    findings, own = _similarities(table, numbers), None
    keep = np.isfinite(table) & ~np.isin(table, _PADDING)
    if numbers is not None:
        keep &= numbers >= 0
        if _list_each_other(table, numbers):
            own = _first_copies(keep & (table <= 0), numbers)
            keep &= (own[numbers] == numbers) & (numbers != own[:, None])
    elif _start_with_self(table, 2 if squared else 1):
        keep[:, 0] = False
    largest = np.max(table, axis=1, where=keep, initial=0.0, keepdims=True)
    invalid = np.isnan(table) | (table < -_NEGATIVE_ROUNDING * largest * squared)
    if invalid.any():
        row, column = np.argwhere(invalid)[0]
        raise InputError(f"Row {row}, column {column} is {table[row, column]}: not a distance.")
    keep &= table > 0
    if not keep.any():
        raise InputError("Every distance is zero; an estimate needs distinct points.")
    if squared:
        np.sqrt(table, out=table, where=keep)
    size = None if own is None else len(np.unique(own))
    findings += () if size is None else copies_finding(len(table), size)
    if is_graph and size is None:
        size = distances.shape[1]
    return table, numbers, keep, own, size, findings


def _as_tables(distances: Any, indices: Any) -> tuple[Array, Array | None]:
    try:
        table = np.array(np.asarray(distances), np.float64, ndmin=2)
        numbers = None if indices is None else np.array(np.asarray(from_tensors(indices)), ndmin=2)
        are_rows = numbers is None or _is_whole(numbers.astype(np.float64))
    except (TypeError, ValueError) as error:
        raise InputError(f"The lists are not a rectangular array of numbers: {error}") from error
    if table.ndim != 2 or table.size == 0:
        raise InputError(f"Expected one row of distances per point, not shape {table.shape}.")
    if numbers is not None and numbers.shape != table.shape:
        raise InputError(f"indices has shape {numbers.shape}, but distances {table.shape}.")
    if not are_rows or (_like_indices(table) and (numbers is None or not _like_indices(numbers))):
        cause = "the distances look like row numbers" if are_rows else "the indices are not whole"
        raise InputError(
            f"The arguments seem to be swapped: {cause}. Give the distances first, nearest first "
            "in each row, and the row numbers as indices."
        )
    return table, None if numbers is None else numbers.astype(np.int64)


def _is_whole(values: Array) -> bool:
    return bool(np.all(np.isfinite(values) & (values == np.round(values))))


def _like_indices(table: Array) -> bool:
    """Whole numbers in no order, with none twice in a row."""
    few = table[:: len(table) // 200 + 1]
    few = few[(few >= 0).all(axis=1)].astype(np.float64)
    if not few.size or not _is_whole(few) or not np.diff(np.sort(few)).all():
        return False
    return bool(np.mean((np.diff(few) < 0).any(axis=1)) > 0.5)


def _from_graph(graph: Any) -> tuple[Array, Array]:
    """Each row's stored entries as a list. A stored zero is a copy."""
    graph = graph.tocsr()
    if not graph.nnz or graph.data.min() == graph.data.max():
        raise InputError(
            "The graph says which rows are neighbours, but not how far apart they are; "
            'make it with mode="distance".'
        )
    counts = np.diff(graph.indptr)
    rows = np.repeat(np.arange(len(counts)), counts)
    is_square = graph.shape[0] == graph.shape[1]
    if is_square and (np.all(rows <= graph.indices) or np.all(rows >= graph.indices)):
        raise InputError("The graph holds each pair once only; pass graph + graph.T.")
    order, depth = np.lexsort((graph.data, rows)), counts.max()
    median, high, highest = np.quantile(graph.data, [0.5, 0.9, 1])
    # Made symmetric, a list of the nearest gains farther points, with others missing in between.
    # Lists within a radius are symmetric too, but whole, and their distances stop short.
    if is_square and highest - high > high - median and not (graph != graph.T).nnz:
        depth = max(counts.min(), 1)
    ranks = np.arange(len(rows)) - graph.indptr[rows]
    kept, shape = ranks < depth, (len(counts), depth)
    table, numbers = np.full(shape, np.inf), np.full(shape, -1)
    table[rows[kept], ranks[kept]] = graph.data[order[kept]]
    numbers[rows[kept], ranks[kept]] = graph.indices[order[kept]]
    return table, numbers


def _list_each_other(table: Array, numbers: Array) -> bool:
    """Whether the rows were searched among themselves: each lists itself, or two that list each
    other agree on their distance."""
    if len(table) <= 2 or numbers.max() >= len(table):
        return False
    rows = np.arange(len(table))
    if (numbers == rows[:, None]).any(axis=1).mean() > 0.9:
        return True
    rows = rows[numbers[:, 0] >= 0][:: len(table) // 1000 + 1]
    back = numbers[numbers[rows, 0]] == rows[:, None]
    agree = back & np.isclose(table[numbers[rows, 0]], table[rows, :1], rtol=1e-4, atol=0)
    return bool(np.count_nonzero(agree) >= max(0.9 * np.count_nonzero(back), 0.05 * len(rows), 2))


def _first_copies(is_zero: Array, numbers: Array) -> Array:
    first = np.minimum(np.where(is_zero, numbers, len(numbers)).min(axis=1), range(len(numbers)))
    while np.any(first[first] != first):
        first = first[first]
    return first


def _start_with_self(table: Array, power: int) -> bool:
    """Whether the first entries are zeros, some of them blurred by rounding."""
    if table.shape[1] < 3 or np.mean(table[:, 0] <= 0) < 0.05:
        return False
    return bool(np.all(table[:, 0] <= 0.01**power * table[:, -1]))


def _similarities(table: Array, numbers: Array | None) -> tuple[Finding, ...]:
    """An index of inner products lists the largest first, starting with the point itself."""
    falls = np.all(table[:, 1:] <= table[:, :-1], axis=1) & (table[:, -1] < table[:, 0])
    if len(table) < 10 or table.shape[1] < 3 or falls.mean() < 0.9:
        return ()
    is_own = np.abs(table[:, 0] - 1) < 1e-3
    if numbers is not None:
        is_own |= numbers[:, 0] == np.arange(len(table))
    advice = "For unit vectors, pass 2 - 2 * similarity with squared=True."
    if is_own.mean() > 0.9:
        raise InputError(f"These are similarities: each row falls from the point itself. {advice}")
    message = f"Each row runs from large to small, as similarities do, not distances. {advice}"
    return (Finding("similarities", message, doubt=True),)
