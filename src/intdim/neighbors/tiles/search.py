"""Drive the scan over all queries, zooming in where 16 bits cannot tell the neighbours apart."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from intdim.arrays import Array
from intdim.data.points import Points, frozen
from intdim.memo import Memo
from intdim.neighbors.distance import Metric, distances_from, encoded, is_discrete, metric_of
from intdim.neighbors.tiles.coarse import (
    MOST_COLUMNS,
    MOST_QUERIES,
    Coarse,
    make_coarse,
    scan_coarsely,
)
from intdim.neighbors.tiles.frame import Effort, Frame, choose_frame, period_rounding
from intdim.neighbors.tiles.mutual import scan_mutually
from intdim.neighbors.tiles.piles import OVERFLOWED, Queries, Rules, usual_room
from intdim.neighbors.tiles.refine import refine
from intdim.neighbors.tiles.scan import scan
from intdim.neighbors.tiles.sketch import Sketch, make_sketch
from intdim.neighbors.tiles.table import scan_by_table
from intdim.neighbors.tiles.tree import Tree, build_tree, tree_order
from intdim.runtime import Runtime, single_threaded_blas, spans

_CANDIDATES_PER_BLOCK = 1 << 21
_PRODUCTS_PER_TASK = 1 << 33
_CACHED_CELLS = 1 << 18
_MOST_IN_TABLE = 4000
# The coarse rows are the quicker way once the tree reads this share of the 16-bit ones.
_COARSE_SHARE, _LEAST_COARSE = 0.4, 4000
# As shares of the frame's radius.
_ZOOM_REACH, _ZOOM_RADIUS = 1 / 64, 1 / 16
# A frame that is built before its queries are known reaches this much farther than the points.
_HEADROOM = 1.25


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
    return Tiles(reference).nearest(queries, k, window, runtime, limit)


class _Ordering(NamedTuple):
    """The points in a frame and a tree. `labels` numbers them, and `error` is their sketch's."""

    effort: Effort
    frame: Frame
    tree: Tree
    error: float
    labels: Array
    coarse: Coarse | None = None


class Tiles:
    """Points that are ordered when first searched, and again only once more care would pay."""

    def __init__(self, points: Points) -> None:
        self._points, self._memo, self._asked = points, Memo(), 0

    def prepare(self, runtime: Runtime) -> None:
        """Order the points now, for any number of queries."""
        if self._points.tiled and not is_discrete(self._points):
            self._asked = 1 << 40
            with single_threaded_blas():
                self._ordering(self._points, _HEADROOM, runtime)

    def nearest(
        self, queries: Points, k: int, window: int, runtime: Runtime, limit: Array | None = None
    ) -> tuple[Array, Array]:
        """As `nearest_in_tiles`."""
        reference, shape = self._points, (len(queries), k)
        if queries.rows is reference.rows and queries.values is reference.values:
            queries = reference
        job = _Job(np.empty(shape), np.empty(shape, np.int32), window, runtime)
        limit = np.full(len(queries), np.inf) if limit is None else limit
        targets = np.arange(len(queries), dtype=np.int32)
        with single_threaded_blas():
            if is_discrete(reference):  # their codes depend on the values that the queries hold
                job.solve_afresh(*encoded(reference, queries), None, targets, limit)
                return job.distances, job.indices
            self._asked += len(queries)
            ordering, sketch = self._ordering(queries, 1.0, runtime)
            held = None if queries is reference else ordering.frame.holds(queries, runtime)
            if held is None or held.all():
                job.solve(reference, ordering, queries, sketch, targets, limit)
                return job.distances, job.indices
            near, far = targets[held], targets[~held]
            if len(near):
                job.solve(reference, ordering, queries.take(near), None, near, limit[near])
            job.solve_afresh(reference, queries.take(far), None, far, limit[far])
        return job.distances, job.indices

    def _ordering(
        self, queries: Points, headroom: float, runtime: Runtime
    ) -> tuple[_Ordering, Sketch | None]:
        """With the sketch of the queries, where they are the points and it was just made."""
        effort, sketch = Effort.worth(self._points, self._asked), None

        def order() -> _Ordering:
            nonlocal sketch
            ordering, sketch = _order(self._points, queries, None, effort, headroom, runtime)
            if headroom > 1 and sketch is not None and _reads_most(self._points, ordering, sketch):
                words = sketch.words[:, ordering.frame.stage_starts[-2] :]
                return ordering._replace(coarse=make_coarse(words, runtime))
            return ordering

        return self._memo.get("ordering", order, lambda made: made.effort >= effort), sketch


def _order(
    reference: Points,
    queries: Points,
    labels: Array | None,
    effort: Effort,
    headroom: float,
    runtime: Runtime,
) -> tuple[_Ordering, Sketch | None]:
    frame = choose_frame(reference, queries, effort, headroom, runtime)
    sketch = make_sketch(frame, reference, runtime)
    tree = build_tree(frame, sketch, reference.times, _leaf_size(frame.guide_axes), runtime)
    labels = np.arange(len(reference), dtype=np.int32) if labels is None else labels
    ordering = _Ordering(effort, frame, tree, sketch.error, labels)
    return ordering, sketch if queries is reference else None


def _is_small(tree: Tree) -> bool:
    return tree.size <= _MOST_IN_TABLE and tree.tiles.size <= _CACHED_CELLS // 2


def _reads_most(points: Points, ordering: _Ordering, sketch: Sketch) -> bool:
    """Whether a trial shows that a lone query would be quicker among the coarse rows."""
    frame, tree, size = ordering.frame, ordering.tree, len(points)
    if not (points.euclidean and 32 <= points.columns <= MOST_COLUMNS and size > _LEAST_COARSE):
        return False
    rules = Rules(100, -1, 0.0, frame.stage_slack, frame.stage_starts)
    asked = _as_queries(points, sketch, np.full(size, 4 * frame.radius))
    tried = tree.order[size // 16 : size : size // 8].copy()
    cost = scan(_in_words(frame), tree, asked, tried, rules, 1, usual_room(rules.k))[2]
    return cost > _COARSE_SHARE * len(tried) * size * points.columns / 2


def _as_queries(points: Points, sketch: Sketch, reach: Array) -> Queries:
    times = frozen(np.ascontiguousarray(points.times, np.int64))
    return Queries(sketch.words, sketch.guide, times, reach)


@dataclass(frozen=True)
class _Job:
    distances: Array
    indices: Array
    window: int
    runtime: Runtime

    def solve_afresh(
        self, reference: Points, queries: Points, labels: Array | None, targets: Array, limit: Array
    ) -> None:
        """In a frame fitted to these sets. Each reference point is named by its `labels`."""
        effort = Effort.worth(reference, len(queries))
        ordering, sketch = _order(reference, queries, labels, effort, 1.0, self.runtime)
        self.solve(reference, ordering, queries, sketch, targets, limit)

    def solve(
        self,
        reference: Points,
        ordering: _Ordering,
        queries: Points,
        sketch: Sketch | None,
        targets: Array,
        limit: Array,
    ) -> None:
        """Fill the rows `targets` with the lists of queries that the ordering's frame holds."""
        sketch = sketch or make_sketch(ordering.frame, queries, self.runtime)
        crowded, limit = self._scan(reference, ordering, queries, sketch, targets, limit)
        extent = ordering.frame.radius * ordering.frame.step
        slack = period_rounding(metric_of(reference))
        while len(crowded):
            centre = queries.take(crowded[:1]).coordinates()
            offsets = distances_from(queries.take(crowded), centre, self.runtime)[:, 0]
            inside = offsets <= _ZOOM_RADIUS * extent
            group, crowded = crowded[inside], crowded[~inside]
            radius = np.max(offsets[inside] + limit[group]) * (1 + 1e-9) + slack
            near = np.flatnonzero(distances_from(reference, centre, self.runtime) <= radius)
            sets = reference.take(near), queries.take(group)
            self.solve_afresh(*sets, ordering.labels[near], targets[group], limit[group])

    def _scan(
        self,
        reference: Points,
        ordering: _Ordering,
        queries: Points,
        sketch: Sketch,
        targets: Array,
        limit: Array,
    ) -> tuple[Array, Array]:
        """The queries that need a finer frame, and all queries' limits."""
        _, frame, tree, error, labels, coarse = ordering
        k, runtime, error = self.distances.shape[1], self.runtime, error + sketch.error
        block = _block_size(frame.guide_axes, reference, queries, runtime)
        rules = Rules(k, self.window, 2 * error, frame.stage_slack, frame.stage_starts)
        reach = np.minimum(limit, 4 * frame.radius * frame.step)
        reach /= frame.step
        reach += error
        asked, metric = _as_queries(queries, sketch, reach), _in_words(frame)

        def settle(which: Array, found: Array, counts: Array) -> Array:
            out = targets[which], self.distances, self.indices
            refine(reference, labels, queries.take(which), found, counts, *out)
            return which[counts == OVERFLOWED]

        def solve_blocks(which: Array) -> Array:
            size = min(block, len(which))
            return settle(which, *scan(metric, tree, asked, which, rules, size, capacity)[:2])

        if coarse is not None and len(queries) <= MOST_QUERIES and self.window < 0:
            pending = scan_coarsely(metric, coarse, asked, rules, runtime, settle)
        elif reference.euclidean and not frame.guide_axes and _is_small(tree):
            pending = scan_by_table(metric, tree, asked, rules, runtime, settle)
        elif queries is reference:
            pending = scan_mutually(metric, tree, asked, rules, runtime, settle)
        else:
            pending = tree_order(sketch.guide, block, runtime)[0]
        capacity, crowded = usual_room(k), [pending[:0]]
        while len(pending):
            block = max(1, min(block, _CANDIDATES_PER_BLOCK // capacity))
            size = _task_size(
                block, len(pending), tree.size * asked.words.shape[1], capacity, runtime
            )
            tasks = [pending[span] for span in spans(len(pending), size)]
            pending = np.concatenate(runtime.map(solve_blocks, tasks, "Searching"))
            # Too many candidates mean a frame too coarse, or else true ties, which need room.
            zoom = (reach[pending] < _ZOOM_REACH * frame.radius) & frame.can_shrink
            crowded.append(pending[zoom])
            pending, capacity = pending[~zoom], 8 * capacity
        reach *= frame.step
        return np.concatenate(crowded), reach


def _in_words(frame: Frame) -> Metric:
    """The metric with its periods laid out as a sketch's coordinates are."""
    halves = np.zeros(2 * frame.stage_starts[-1], np.uint16)
    halves[2 : 2 + len(frame.periods)] = frame.periods
    return frame.metric._replace(period=halves.view(np.int32))


def _leaf_size(guide_axes: int) -> int:
    """Small where the tree prunes, else large; and so are the blocks of queries."""
    return 128 if not 0 < guide_axes <= 6 else 32 if guide_axes <= 4 else 64


def _block_size(guide_axes: int, reference: Points, queries: Points, runtime: Runtime) -> int:
    if 0 < guide_axes <= 6:
        return min(max(32 * len(queries) // len(reference), 4), 32)
    if len(reference) * reference.columns <= _CACHED_CELLS:  # fresh memory for piles is the cost
        return 32
    # A block walks the tree in one order, which suits its queries only if they lie close together.
    most = min(max(2048 * len(queries) // len(reference), 96), 512) // 8 * 8 if guide_axes else 256
    return min(most, -(-len(queries) // (8 * runtime.threads)) * 8)


def _task_size(block: int, queries: int, words: int, capacity: int, runtime: Runtime) -> int:
    """Whole blocks: enough to hide the call, few enough to share out and to interrupt."""
    size = min(max(queries // (4 * runtime.threads), 512), 2048, _CANDIDATES_PER_BLOCK // capacity)
    if block > 32:
        size = min(size, _PRODUCTS_PER_TASK // words)
    return block * max(1, -(-min(size, -(-queries // runtime.threads)) // block))
