"""Search each block in turn, and merge its lists with the nearest so far."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from intdim.arrays import Array
from intdim.data.metrics import Placing, first_copies
from intdim.data.points import Points, frozen
from intdim.kernels import kernel
from intdim.neighbors.candidates import depth_with_window
from intdim.neighbors.resident import nearest_resident
from intdim.neighbors.stream.checkpoint import Checkpoint
from intdim.neighbors.stream.points import Stream, needs_all_points
from intdim.neighbors.stream.survey import Reading
from intdim.neighbors.stream.sweep import sweep
from intdim.runtime import Runtime, spans

# An entry is a distance, a row and a hash; the lists so far, a block's and their merger coexist.
_BYTES_PER_ENTRY, _LEAST_ENTRIES = 3 * 24, 1 << 17
# Under the cosine metric, the distances to two multiples of one row differ by rounding.
_COPY_SLACK = 1e-14


class Lists(NamedTuple):
    """Each query's nearest distinct points. A point's hash reveals its copies in other blocks."""

    distances: Array
    rows: Array
    hashes: Array


def nearest_in_stream(
    reference: Stream, queries: Points, k: int, window: int, runtime: Runtime, limit: Array | None
) -> tuple[Array, Array]:
    """As `nearest_in_tiles`. Queries whose lists pass the budget take more than one pass.

    A point's time is that of its first copy, which only the finished lists show. So the passes
    ignore the window, and fetch enough for it to be taken out afterwards.
    """
    if isinstance(queries, Stream):
        raise needs_all_points()
    distances, indices = np.empty((len(queries), k)), np.empty((len(queries), k), np.int64)
    limit = np.full(len(queries), np.inf) if limit is None else limit
    depth = depth_with_window(k, window)
    entries = max(runtime.budget // 3 // _BYTES_PER_ENTRY, _LEAST_ENTRIES)
    for span in spans(len(queries), entries // depth):
        asked = queries.take(span).detached()
        job = _Search(reference.reading, reference.placing, asked, depth, limit[span])
        lists = _search(reference, job, runtime)
        if window >= 0:
            dropped = lists.hashes == reference.reading.identities(asked.values)[:, None]
            dropped |= np.abs(lists.rows - asked.times[:, None]) <= window
            lists.distances[dropped], lists.rows[dropped] = np.inf, -1
            order = np.argsort(dropped, axis=1, kind="stable")[:, :k]
            lists = Lists(*(np.take_along_axis(part, order, axis=1) for part in lists))
        distances[span], indices[span] = lists.distances, lists.rows
    return distances, indices


def _search(reference: Stream, job: "_Search", runtime: Runtime) -> Lists:
    source, checkpoint, done, lists = reference.values, None, 0, None
    if runtime.checkpoint is not None:
        facts = (reference.fingerprint, source.shape, reference.metric, reference.unit, job.depth)
        checkpoint = Checkpoint(runtime.checkpoint, facts, job.queries.coordinates(), job.limit)
        if saved := checkpoint.resume():
            done, lists = saved[0], Lists(**saved[1])
            del saved
    for reached, lists in sweep(source, job, runtime, "Searching", done, lists):  # noqa: B020
        if checkpoint is not None:
            checkpoint.offer(reached, reached == len(source), lists._asdict())
    assert lists is not None
    return lists


@dataclass(frozen=True, eq=False)
class _Search:
    reading: Reading
    placing: Placing
    queries: Points
    depth: int
    limit: Array

    def prepare(self, first: int, stored: Array) -> tuple[Points, Array] | None:
        """The block's distinct points, and the number of each of its rows."""
        values, rows = self.reading.complete(first, stored)
        if not len(values):
            return None
        points = self.placing.points(values)
        firsts = first_copies(points, self.reading.settings.runtime)
        return points.take(np.flatnonzero(firsts == points.rows)), rows

    def measure(self, prepared: tuple[Points, Array] | None, so_far: Lists | None) -> Lists:
        if prepared is None:
            return _empty(len(self.queries), self.depth)
        (points, rows), reading, limit = prepared, self.reading, self.limit
        if so_far is not None:
            limit = np.minimum(limit, so_far.distances[:, -1])
        runtime = reading.settings.runtime
        distances, indices = nearest_resident(points, self.queries, self.depth, -1, runtime, limit)
        if so_far is not None:  # late blocks add little, so drop the columns that are all empty
            width = max(int(np.count_nonzero(distances.min(axis=0) < np.inf)), 1)
            distances, indices = np.ascontiguousarray(distances[:, :width]), indices[:, :width]
        listed = np.zeros(len(points) + 1, bool)
        listed[indices] = True
        which, hashes = np.flatnonzero(listed[:-1]), np.zeros(len(listed), np.uint64)
        hashes[which] = reading.identities(frozen(points.values[points.rows[which]]))
        return Lists(distances, np.append(rows[points.rows], -1)[indices], hashes[indices])

    def merge(self, earlier: Lists, later: Lists) -> Lists:
        merged = Lists(*(np.empty_like(part) for part in earlier))
        _merge(*map(frozen, (*earlier, *later)), *merged, self.queries.tie)
        return merged


def _empty(queries: int, depth: int) -> Lists:
    shape = (queries, depth)
    return Lists(np.full(shape, np.inf), np.full(shape, -1), np.zeros(shape, np.uint64))


@kernel
def _merge(
    old: Array,
    old_rows: Array,
    old_hashes: Array,
    new: Array,
    new_rows: Array,
    new_hashes: Array,
    merged: Array,
    rows: Array,
    hashes: Array,
    tie: float,
) -> None:
    """The old lists come from earlier rows, so they win ties, and their copies are dropped."""
    depth = old.shape[1]
    for query in range(len(old)):
        i = j = rank = 0
        while rank < depth:
            if j == new.shape[1] or old[query, i] <= new[query, j] + tie:
                merged[query, rank], rows[query, rank] = old[query, i], old_rows[query, i]
                hashes[query, rank] = old_hashes[query, i]
                i, rank = i + 1, rank + 1
                continue
            distance, near = new[query, j], i
            while near and old[query, near - 1] >= distance - _COPY_SLACK:
                near -= 1
            is_copy = False
            while near < depth and old[query, near] <= distance + _COPY_SLACK:
                is_copy |= old_hashes[query, near] == new_hashes[query, j]
                near += 1
            if not is_copy:
                if rank and distance <= merged[query, rank - 1] + tie:
                    distance = merged[query, rank - 1]
                merged[query, rank], rows[query, rank] = distance, new_rows[query, j]
                hashes[query, rank] = new_hashes[query, j]
                rank += 1
            j += 1
