"""Recompute the candidates' distances directly in float64, and keep the k nearest in order."""

import numpy as np

from intdim.arrays import Array
from intdim.data.points import Points
from intdim.kernels import inner_kernel, kernel, prefetch
from intdim.neighbors.distance import (
    UNDERFLOW,
    Euclidean,
    Metric,
    distance_to,
    is_a,
    metric_of,
    offset,
)
from intdim.neighbors.ordering import write_nearest
from intdim.neighbors.tiles.lanes import GROUP


def refine(
    reference: Points,
    labels: Array,
    queries: Points,
    candidates: Array,
    counts: Array,
    targets: Array,
    distances: Array,
    indices: Array,
) -> None:
    """Write query `q`'s neighbours to row `targets[q]`, as `write_nearest` does."""
    exact = np.empty(int(counts.sum(where=counts > 0)) + GROUP)
    _measure(
        metric_of(reference),
        (reference.values, reference.rows, reference.scale),
        (queries.values, queries.rows, queries.scale),
        candidates,
        counts,
        exact,
    )
    write_nearest(exact, candidates, counts, labels, targets, distances, indices, reference.tie)


@kernel
def _measure(
    metric: Metric,
    reference: tuple[Array, ...],
    queries: tuple[Array, ...],
    candidates: Array,
    counts: Array,
    exact: Array,
) -> None:
    values, rows, scale = reference
    position, start = np.empty(values.shape[1]), 0
    for query in range(len(counts)):
        row = queries[1][query]
        for column in range(len(position)):
            position[column] = queries[0][row, column] * queries[2][row]
        slots = range(np.uint64(start), np.uint64(start + max(counts[query], 0)))
        for slot in slots:  # a loop of its own lets the misses of the cache overlap
            other = np.uint64(rows[np.uint32(candidates[slot])])
            exact[slot] = scale[other]
            prefetch(values, np.int64(other) * values.shape[1])
        if is_a(metric, Euclidean) and len(position) >= 32:
            own = slice(start, start + max(counts[query], 0))
            _by_fours(metric, reference, candidates[own], position, exact[own])
        else:
            for slot in slots:
                other = np.uint64(rows[np.uint32(candidates[slot])])
                exact[slot] = distance_to(metric, values, other, exact[slot], position)
        start += max(counts[query], 0)


@inner_kernel
def _by_fours(
    metric: Metric, reference: tuple[Array, ...], candidates: Array, position: Array, exact: Array
) -> None:
    """Four rows share each read of the position, and wait for memory together."""
    (values, rows, scale), last = reference, len(candidates) - 1
    for first in range(0, len(candidates), 4):
        a, b = rows[candidates[first]], rows[candidates[min(first + 1, last)]]
        c, d = rows[candidates[min(first + 2, last)]], rows[candidates[min(first + 3, last)]]
        of_a, of_b, of_c, of_d = scale[a], scale[b], scale[c], scale[d]
        w = x = y = z = 0.0
        for column in range(len(position)):
            w += offset(metric, values[np.uint64(a), column], of_a, position, column) ** 2
            x += offset(metric, values[np.uint64(b), column], of_b, position, column) ** 2
            y += offset(metric, values[np.uint64(c), column], of_c, position, column) ** 2
            z += offset(metric, values[np.uint64(d), column], of_d, position, column) ** 2
        for place in range(min(4, len(candidates) - first)):
            exact[first + place] = np.sqrt((w, x, y, z)[place])
            if (w, x, y, z)[place] <= UNDERFLOW:
                row = (a, b, c, d)[place]
                exact[first + place] = distance_to(metric, values, row, scale[row], position)
