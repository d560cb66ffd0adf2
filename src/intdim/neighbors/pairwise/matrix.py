"""Search a precomputed matrix of distances in place."""

import numpy as np

from intdim.arrays import Array
from intdim.data.points import Points
from intdim.kernels import kernel, lean_kernel
from intdim.neighbors.candidates import depth_with_window
from intdim.neighbors.pairwise.heaps import Best, offer
from intdim.runtime import Runtime, spans

_CELLS_PER_TASK = 1 << 21


def nearest(reference: Points, queries: Points, best: Best, runtime: Runtime) -> None:
    rows, columns = np.ascontiguousarray(queries.rows), np.ascontiguousarray(reference.rows)
    scale, depth = 1 / reference.unit, depth_with_window(best.indices.shape[1], max(best.window, 0))

    def search(span: slice) -> None:
        _first_bounds(queries.values, rows[span], columns, scale, depth, best.distances[span])
        _scan(queries.values, rows, columns, scale, span.start, span.stop, best)

    size = min(_CELLS_PER_TASK // len(reference), -(-len(queries) // runtime.threads))
    runtime.map(search, spans(len(queries), size), "Searching")


def distances(rows: Points, columns: Points, runtime: Runtime) -> Array:
    block = np.divide(rows.values[np.ix_(rows.rows, columns.rows)], rows.unit, dtype=np.float64)
    if rows.values is columns.values:  # the diagonal may hold rounding errors
        block[rows.rows[:, None] == columns.rows] = 0
    return block


@lean_kernel
def _scan(
    matrix: Array, rows: Array, columns: Array, scale: float, start: int, stop: int, best: Best
) -> None:
    for query in range(start, stop):
        row, reach = matrix[rows[query]], best.distances[query, 0]
        for point in range(len(columns)):
            distance = row[np.uint64(columns[point])] * scale
            if distance <= reach:
                offer(best, query, point, distance)
                reach = best.distances[query, 0]


@kernel
def _first_bounds(
    matrix: Array, rows: Array, columns: Array, scale: float, depth: int, limits: Array
) -> None:
    """Deal a row's points into runs. At least `depth` lie within that many runs' least distances,
    and few more do, which spares the heap most of its work."""
    minima = np.empty(-(-2 * depth // 32) * 32)
    for query in range(len(rows) if len(columns) >= 4 * len(minima) else 0):
        row = matrix[rows[query]]
        minima[:] = np.inf
        for start in range(0, len(columns) - len(minima) + 1, len(minima)):
            for run in range(len(minima)):
                minima[run] = min(minima[run], row[np.uint64(columns[np.uint64(start + run)])])
        low, high, within = 0.0, minima.max(), len(minima)
        for _ in range(16):
            middle, below = (low + high) / 2, 0
            for least in minima:
                below += least <= middle
            low, high, within = (low, middle, below) if below >= depth else (middle, high, within)
            if within <= depth + 2:
                break
        limits[query] = min(limits[query, 0], high * scale)
