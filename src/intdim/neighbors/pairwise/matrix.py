"""Search a precomputed matrix of distances in place."""

import numpy as np

from intdim.arrays import Array
from intdim.data.points import Points
from intdim.kernels import inner_kernel
from intdim.neighbors.pairwise.heaps import Best, offer
from intdim.runtime import Runtime, spans

_CELLS_PER_TASK = 1 << 21


def nearest(reference: Points, queries: Points, best: Best, runtime: Runtime) -> None:
    rows, columns = np.ascontiguousarray(queries.rows), np.ascontiguousarray(reference.rows)
    runtime.map(
        lambda s: _scan(queries.values, rows, columns, 1 / reference.unit, s.start, s.stop, best),
        spans(len(queries), _CELLS_PER_TASK // len(reference)),
        "Searching",
    )


def distances(rows: Points, columns: Points, runtime: Runtime) -> Array:
    block = np.divide(rows.values[np.ix_(rows.rows, columns.rows)], rows.unit, dtype=np.float64)
    if rows.values is columns.values:  # the diagonal may hold rounding errors
        block[rows.rows[:, None] == columns.rows] = 0
    return block


@inner_kernel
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
