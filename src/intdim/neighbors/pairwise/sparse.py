"""Search sparse rows without making them dense.

A sum over columns is the two rows' own sums, less a term from the columns they share. A block of
queries is indexed by column, so each pair costs only those shared columns. Where that subtraction
would lose digits, and for metrics without such a sum, the two rows are merged column by column.
"""

from typing import NamedTuple

import numpy as np

from intdim.arrays import Array
from intdim.data.points import Points, frozen, require_room
from intdim.kernels import inner_kernel, kernel, prefetch, strict_inner_kernel
from intdim.neighbors.distance import (
    Chebyshev,
    Euclidean,
    Hamming,
    Jaccard,
    Manhattan,
    Metric,
    Periodic,
    is_a,
    metric_of,
    short_way,
)
from intdim.neighbors.pairwise.heaps import Best, offer
from intdim.runtime import Runtime, spans

_MOST_QUERIES = 2048
_ENTRIES_PER_BLOCK = 1 << 21
# A difference this far below its terms has lost too many digits to be reported.
_CANCELLED = 1 / 64
_AHEAD = np.uint64(3)


class _Rows(NamedTuple):
    """Point `i` has `data[starts[i]:stops[i]] * scale[i]` where stored, less `shift[i]` in all."""

    starts: Array
    stops: Array
    indices: Array
    data: Array
    scale: Array
    shift: Array
    columns: int

    @classmethod
    def of(cls, points: Points) -> "_Rows":
        table, rows = points.values, points.rows
        shift = np.zeros(len(rows)) if points.shift is None else points.shift[rows]
        ends = table.indptr[rows].astype(np.uint64), table.indptr[rows + 1].astype(np.uint64)
        indices = frozen(table.indices).view(f"u{table.indices.itemsize}")
        return cls(*ends, indices, frozen(table.data), points.scale[rows], shift, points.columns)


def nearest(reference: Points, queries: Points, best: Best, runtime: Runtime) -> None:
    _sweep_all(reference, queries, best, np.empty((0, 0)), runtime)


def distances(rows: Points, columns: Points, runtime: Runtime) -> Array:
    matrix = np.empty((len(rows), len(columns)))
    _sweep_all(columns, rows, Best.start(columns, rows, 1, -1, None), matrix, runtime)
    return matrix


def offsets(reference: Points, centres: Points, indices: Array) -> Array:
    """Offsets to neighbours, with each neighbourhood on the columns that it uses."""
    points, origins = _Rows.of(reference.take(indices.ravel())), _Rows.of(centres)
    k = indices.shape[1]
    width = min(reference.columns, max(k, widest_neighborhood(reference, centres, indices)) + 1)
    require_room(indices.size, width)
    block = np.zeros((len(centres), k, width))
    used = _subtract(points, origins, block)
    return np.ascontiguousarray(block[:, :, : max(used, k + 1)])


def widest_neighborhood(reference: Points, centres: Points, indices: Array) -> int:
    """An upper bound on the columns that any one neighbourhood uses."""
    ends, own = reference.values.indptr, centres.values.indptr
    rows = reference.rows[indices]
    stored = (ends[rows + 1] - ends[rows]).sum(axis=1) + own[centres.rows + 1] - own[centres.rows]
    return int(min(stored.max(), reference.columns))


def _sweep_all(
    reference: Points, queries: Points, best: Best, matrix: Array, runtime: Runtime
) -> None:
    metric = metric_of(reference)
    points, asked = _Rows.of(reference), _Rows.of(queries)
    sums = _own_sums(metric, points)
    own = sums if queries is reference else _own_sums(metric, asked)
    size = _ENTRIES_PER_BLOCK * len(queries) // max(int((asked.stops - asked.starts).sum()), 1)
    size = min(size, _MOST_QUERIES, -(-len(queries) // runtime.threads))
    if isinstance(metric, Chebyshev | Periodic):
        size = min(size, 16)
    runtime.map(
        lambda s: _sweep(metric, points, sums, asked, own, s.start, s.stop, best, matrix),
        spans(len(queries), size),
        "Searching",
    )


@kernel
def _own_sums(metric: Metric, points: _Rows) -> Array:
    sums = np.zeros(len(points.starts))
    for point in range(len(sums)):
        for at in range(points.starts[point], points.stops[point]):
            value = points.data[at] * points.scale[point]
            sums[point] += (
                value**2
                if is_a(metric, Euclidean)
                else abs(value)
                if is_a(metric, Manhattan)
                else 1
            )
    return sums


@kernel
def _by_column(asked: _Rows, start: int, stop: int) -> tuple[Array, Array, Array]:
    """Where each column's entries start, the queries that hold them, and their values."""
    starts = np.zeros(asked.columns + 2, np.uint32)
    for query in range(start, stop):
        for at in range(asked.starts[query], asked.stops[query]):
            starts[np.int64(asked.indices[at]) + 2] += 1
    for column in range(asked.columns):
        starts[column + 2] += starts[column + 1]
    holders, values = np.empty(starts[-1], np.uint16), np.empty(starts[-1])
    for query in range(start, stop):
        for at in range(asked.starts[query], asked.stops[query]):
            after = np.int64(asked.indices[at]) + 1
            holders[starts[after]] = query - start
            values[starts[after]] = asked.data[at] * asked.scale[query]
            starts[after] += 1
    return starts, holders, values


@kernel
def _sweep(
    metric: Metric,
    points: _Rows,
    sums: Array,
    asked: _Rows,
    own: Array,
    start: int,
    stop: int,
    best: Best,
    matrix: Array,
) -> None:
    """Fill rows `start` to `stop` of the matrix if there is one, else of the heaps."""
    summed = not (is_a(metric, Chebyshev) or is_a(metric, Periodic))
    index = _by_column(asked, start, stop if summed else start)
    shared, reach = np.zeros(stop - start), best.distances[start:stop, 0].copy()
    for point in range(len(sums)):
        if summed:
            _share(metric, points, point, index, shared)
        for slot in range(len(shared)):
            query = start + slot
            both = sums[point] + own[query]
            distance, shared[slot] = both - shared[slot], 0.0
            unsure = not summed or (not is_a(metric, Hamming) and distance < _CANCELLED * both)
            if is_a(metric, Jaccard):
                distance, unsure = 2 * distance / max(both + distance, 1.0), False
            elif is_a(metric, Euclidean):
                distance -= points.columns * (points.shift[point] - asked.shift[query]) ** 2
                if distance - 1e-10 * both > reach[slot] ** 2:
                    continue
                distance, unsure = np.sqrt(distance), distance <= _CANCELLED * both
            elif is_a(metric, Manhattan) and distance - 1e-10 * both > reach[slot]:
                continue
            if unsure:
                distance = _merge(metric, points, point, asked, query, reach[slot])
            if len(matrix):
                matrix[query, point] = distance
            elif distance <= reach[slot]:
                offer(best, query, point, distance)
                reach[slot] = best.distances[query, 0]


@inner_kernel
def _share(
    metric: Metric, points: _Rows, point: int, index: tuple[Array, ...], shared: Array
) -> None:
    starts, holders, values = index
    for at in range(points.starts[point], points.stops[point]):
        column, value = np.int64(points.indices[at]), points.data[at] * points.scale[point]
        first, last = np.uint64(starts[column]), np.uint64(starts[column + 1])
        if at + _AHEAD < points.stops[point]:  # columns lie too far apart for the CPU to foresee
            coming = np.int64(points.indices[at + _AHEAD])
            for entry in range(starts[coming], starts[coming + 1], 8):
                prefetch(values, entry)
                prefetch(holders, entry)
        if is_a(metric, Euclidean):
            for entry in range(first, last):
                shared[holders[entry]] += 2 * value * values[entry]
        elif is_a(metric, Manhattan):
            for entry in range(first, last):
                other = values[entry]
                shared[holders[entry]] += abs(value) + abs(other) - abs(value - other)
        else:
            for entry in range(first, last):
                shared[holders[entry]] += 1 + (value == values[entry])


@strict_inner_kernel
def _merge(
    metric: Metric, points: _Rows, point: int, asked: _Rows, query: int, reach: float
) -> float:
    """The distance, column by column; infinity as soon as it is sure to pass `reach`."""
    i, i_stop = np.int64(points.starts[point]), np.int64(points.stops[point])
    j, j_stop = np.int64(asked.starts[query]), np.int64(asked.stops[query])
    squares = is_a(metric, Euclidean) or is_a(metric, Periodic)
    shift, unused, total = points.shift[point] - asked.shift[query], points.columns, 0.0
    bound = reach * reach * (1 + 1e-12) if squares else reach
    while i < i_stop or j < j_stop:
        left = np.int64(points.indices[i]) if i < i_stop else points.columns
        right = np.int64(asked.indices[j]) if j < j_stop else points.columns
        gap = points.data[i] * points.scale[point] if left <= right else 0.0
        gap -= asked.data[j] * asked.scale[query] if right <= left else 0.0
        i, j, unused = i + (left <= right), j + (right <= left), unused - 1
        gap = abs(short_way(metric, gap - shift, min(left, right)))
        total = (
            max(total, gap) if is_a(metric, Chebyshev) else total + (gap * gap if squares else gap)
        )
        if total > bound:
            return np.inf
    return np.sqrt(total + unused * shift * shift) if squares else total


@kernel
def _subtract(points: _Rows, origins: _Rows, block: Array) -> int:
    """Returns the most columns used. One more stands for all the unused, if rows are shifted."""
    k, most = block.shape[1], 0
    slots, taken = np.zeros(points.columns, np.int32), np.empty(block.shape[2], np.int64)
    for centre in range(len(block)):
        used = 0
        for at in range(origins.starts[centre], origins.stops[centre]):
            taken[used], slots[origins.indices[at]] = origins.indices[at], used + 1
            for rank in range(k):
                block[centre, rank, used] = -origins.scale[centre] * origins.data[at]
            used += 1
        for rank in range(k):
            point = centre * k + rank
            for at in range(points.starts[point], points.stops[point]):
                column = points.indices[at]
                if slots[column] == 0:
                    taken[used], slots[column] = column, used + 1
                    used += 1
                block[centre, rank, slots[column] - 1] += points.data[at] * points.scale[point]
        for rank in range(k):
            shift = points.shift[centre * k + rank] - origins.shift[centre]
            if shift:
                for slot in range(used):
                    block[centre, rank, slot] -= shift
                if used < points.columns:
                    block[centre, rank, used] = -shift * np.sqrt(points.columns - used)
        for slot in range(used):
            slots[taken[slot]] = 0
        most = max(most, used + 1)
    return most
