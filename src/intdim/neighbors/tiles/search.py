"""Drive the scan over all queries, zooming in where 16 bits cannot tell the neighbours apart."""

from dataclasses import dataclass

import numpy as np

from intdim.arrays import Array
from intdim.data.points import Points, frozen
from intdim.neighbors.distance import Metric, distances_from, encoded, metric_of
from intdim.neighbors.tiles.frame import Frame, choose_frame, period_rounding
from intdim.neighbors.tiles.mutual import scan_mutually
from intdim.neighbors.tiles.piles import OVERFLOWED, Queries, Rules, usual_room
from intdim.neighbors.tiles.refine import refine
from intdim.neighbors.tiles.scan import scan
from intdim.neighbors.tiles.sketch import make_sketch
from intdim.neighbors.tiles.tree import build_tree, tree_order
from intdim.runtime import Runtime, single_threaded_blas, spans

_CANDIDATES_PER_BLOCK = 1 << 21
_PRODUCTS_PER_TASK = 1 << 33
_CACHED_CELLS = 1 << 18
# As shares of the frame's radius.
_ZOOM_REACH, _ZOOM_RADIUS = 1 / 64, 1 / 16


def nearest_in_tiles(
    reference: Points,
    queries: Points,
    k: int,
    window: int,
    runtime: Runtime,
    limit: Array | None = None,
) -> tuple[Array, Array]:
    """Exact distances (in multiples of the points' unit) and indices of the k nearest.

    Points within `window` of a query's time are skipped; -1 skips none. Neighbours beyond a query's
    `limit` may be left out. Short lists end in infinite distances and indices of -1.
    """
    shape = (len(queries), k)
    job = _Job(np.empty(shape), np.empty(shape, np.int32), window, runtime)
    limit = np.broadcast_to(np.inf, len(queries)) if limit is None else limit
    numbers = np.arange(max(len(reference), len(queries)), dtype=np.int32)
    reference, queries = encoded(reference, queries)
    with single_threaded_blas():
        job.solve(reference, numbers[: len(reference)], queries, numbers[: len(queries)], limit)
    return job.distances, job.indices


@dataclass(frozen=True)
class _Job:
    distances: Array
    indices: Array
    window: int
    runtime: Runtime

    def solve(
        self, reference: Points, labels: Array, queries: Points, targets: Array, limit: Array
    ) -> None:
        """Fill the rows `targets`, naming each reference point by its entry in `labels`."""
        crowded, limit, extent = self._solve_in_one_frame(
            reference, labels, queries, targets, limit
        )
        slack = period_rounding(metric_of(reference))
        while len(crowded):
            centre = queries.take(crowded[:1]).coordinates()
            offsets = distances_from(queries.take(crowded), centre, self.runtime)[:, 0]
            inside = offsets <= _ZOOM_RADIUS * extent
            group, crowded = crowded[inside], crowded[~inside]
            radius = np.max(offsets[inside] + limit[group]) * (1 + 1e-9) + slack
            near = np.flatnonzero(distances_from(reference, centre, self.runtime) <= radius)
            self.solve(
                reference.take(near),
                labels[near],
                queries.take(group),
                targets[group],
                limit[group],
            )

    def _solve_in_one_frame(
        self, reference: Points, labels: Array, queries: Points, targets: Array, limit: Array
    ) -> tuple[Array, Array, float]:
        """The queries that need a finer frame, all queries' limits, and this frame's radius."""
        k, runtime = self.distances.shape[1], self.runtime
        frame = choose_frame(reference, queries, runtime)
        sketch = make_sketch(frame, reference, runtime)
        leaf_size, block = _tile_sizes(frame.guide_axes, reference, queries, runtime)
        tree = build_tree(frame, sketch, reference.times, leaf_size, runtime)
        error, pending = 2 * sketch.error, tree.order[: tree.size]
        if queries is not reference:
            error, sketch = sketch.error, make_sketch(frame, queries, runtime)
            error, pending = error + sketch.error, tree_order(sketch.guide, block, runtime)[0]
        rules = Rules(k, self.window, 2 * error, frame.stage_slack, frame.stage_starts)
        reach = np.minimum(limit, 4 * frame.radius * frame.step)
        reach /= frame.step
        reach += error
        times = frozen(np.ascontiguousarray(queries.times, np.int64))
        asked, metric = Queries(sketch.words, sketch.guide, times, reach), _in_words(frame)

        def settle(which: Array, found: Array, counts: Array) -> Array:
            out = targets[which], self.distances, self.indices
            refine(reference, labels, queries.take(which), found, counts, *out)
            return which[counts == OVERFLOWED]

        def solve_blocks(which: Array) -> Array:
            size = min(block, len(which))
            return settle(which, *scan(metric, tree, asked, which, rules, size, capacity)[:2])

        if queries is reference:
            pending = scan_mutually(metric, tree, asked, rules, runtime, settle)
        capacity, crowded = usual_room(k), [pending[:0]]
        while len(pending):
            block = max(1, min(block, _CANDIDATES_PER_BLOCK // capacity))
            size = _task_size(block, len(pending), tree.tiles.size, capacity, runtime)
            tasks = [pending[span] for span in spans(len(pending), size)]
            pending = np.concatenate(runtime.map(solve_blocks, tasks, "Searching"))
            # Too many candidates mean a frame too coarse, or else true ties, which need room.
            zoom = (reach[pending] < _ZOOM_REACH * frame.radius) & frame.can_shrink
            crowded.append(pending[zoom])
            pending, capacity = pending[~zoom], 8 * capacity
        reach *= frame.step
        return np.concatenate(crowded), reach, frame.radius * frame.step


def _in_words(frame: Frame) -> Metric:
    """The metric with its periods laid out as a sketch's coordinates are."""
    halves = np.zeros(2 * frame.stage_starts[-1], np.uint16)
    halves[2 : 2 + len(frame.periods)] = frame.periods
    return frame.metric._replace(period=halves.view(np.int32))


def _tile_sizes(
    guide_axes: int, reference: Points, queries: Points, runtime: Runtime
) -> tuple[int, int]:
    """Points per leaf and queries per block: small where the tree prunes, else large."""
    if 0 < guide_axes <= 6:
        block = 32 * len(queries) // len(reference)
        return 32 if guide_axes <= 4 else 64, int(np.clip(block, 4, 32))
    if len(reference) * reference.columns <= _CACHED_CELLS:  # fresh memory for piles is the cost
        return 128, 32
    return 128, min(512 if guide_axes else 256, -(-len(queries) // (8 * runtime.threads)) * 8)


def _task_size(block: int, queries: int, words: int, capacity: int, runtime: Runtime) -> int:
    """Whole blocks: enough to hide the call, few enough to share out and to interrupt."""
    size = min(max(queries // (4 * runtime.threads), 512), 2048, _CANDIDATES_PER_BLOCK // capacity)
    if block > 32:
        size = min(size, _PRODUCTS_PER_TASK // words)
    return block * max(1, -(-min(size, -(-queries // runtime.threads)) // block))
