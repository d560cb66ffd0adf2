"""Recompute the candidates' distances directly in float64, and keep the k nearest in order."""

import numpy as np

from intdim.arrays import Array
from intdim.data.points import Points
from intdim.kernels import kernel, prefetch
from intdim.neighbors.distance import Metric, distance_to, metric_of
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
        for slot in slots:
            other = np.uint64(rows[np.uint32(candidates[slot])])
            exact[slot] = distance_to(metric, values, other, exact[slot], position)
        start += max(counts[query], 0)
