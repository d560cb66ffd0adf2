"""Each query's k nearest so far, as a heap with the farthest on top. Ties go to the earlier."""

from typing import NamedTuple

import numpy as np

from intdim.arrays import Array
from intdim.data.points import Points, frozen
from intdim.kernels import inner_kernel, kernel
from intdim.neighbors.ordering import is_after, write_nearest
from intdim.neighbors.tiles.lanes import GROUP

_EMPTY = 2**31 - 1


class Best(NamedTuple):
    """An empty slot holds the query's limit, so the top is always the distance to beat."""

    distances: Array
    indices: Array
    times: Array
    query_times: Array
    window: int
    tie: float

    @classmethod
    def start(
        cls, reference: Points, queries: Points, k: int, window: int, limit: Array | None
    ) -> "Best":
        distances = np.empty((len(queries), k))
        distances[:] = np.inf if limit is None else limit[:, None]
        indices = np.full(distances.shape, _EMPTY, np.int32)
        times = (frozen(np.ascontiguousarray(p.times, np.int64)) for p in (reference, queries))
        return cls(distances, indices, next(times), next(times), window, reference.tie)


@inner_kernel
def offer(best: Best, query: int, point: int, distance: float) -> None:
    top, last = best.distances[query, 0], best.indices[query, 0]
    if distance > top + best.tie or not distance > 0:  # too far, or a copy
        return
    for slot in range(best.indices.shape[1] if best.tie else 0):
        if abs(best.distances[query, slot] - distance) <= best.tie:
            distance = best.distances[query, slot]
    is_apart = abs(best.times[point] - best.query_times[query]) > best.window
    if is_apart and is_after(top, last, distance, point):
        _sink(best.distances, best.indices, query, best.indices.shape[1], distance, point)


@kernel
def offer_all(best: Best, query: int, points: Array, distances: Array, mirrored: bool) -> None:
    """If `mirrored`, the query is also offered to each later point."""
    for i in range(len(points)):
        offer(best, query, points[i], distances[i])
        if mirrored and points[i] > query:
            offer(best, points[i], query, distances[i])


def put_in_order(best: Best, span: slice) -> None:
    """Sort these queries' entries, with infinity and -1 in the empty slots."""
    filled, spare = best.indices[span] != _EMPTY, np.zeros(GROUP, np.int32)
    entries = (np.append(part[span][filled], spare) for part in (best.distances, best.indices))
    labels = np.arange(len(best.times), dtype=np.int32)
    targets = np.arange(span.start, span.stop, dtype=np.int32)
    write_nearest(*entries, filled.sum(axis=1), labels, targets, best.distances, best.indices, 0.0)


@inner_kernel
def _sink(
    distances: Array, indices: Array, query: int, size: int, distance: float, point: int
) -> None:
    """Replace the top of a heap of `size` entries."""
    far, named = distances[query], indices[query]
    at, one, end = np.uint64(0), np.uint64(1), np.uint64(size)  # unsigned: no wrap-around checks
    while at + at + one < end:
        child = at + at + one
        other = min(child + one, end - one)
        child += np.uint64(is_after(far[other], named[other], far[child], named[child]))
        if not is_after(far[child], named[child], distance, point):
            break
        far[at], named[at] = far[child], named[child]
        at = child
    far[at], named[at] = distance, point
