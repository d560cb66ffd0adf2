"""Among few points, write down all of a query's gaps and only then choose its candidates.

A pile fills and is reviewed many times before its reach is tight, which in a small set costs more
than the gaps do. Here the reach is known before the first candidate is taken.
"""

from collections.abc import Callable

import numpy as np

from intdim.arrays import Array
from intdim.kernels import count_ones, inner_kernel, lean_kernel, lesser
from intdim.neighbors.candidates import depth_with_window
from intdim.neighbors.distance import Metric
from intdim.neighbors.tiles.gaps import ROWS, gap_limit, reach_of, tile_gaps
from intdim.neighbors.tiles.lanes import GROUP, LARGEST, at_most, pack
from intdim.neighbors.tiles.piles import OVERFLOWED, Queries, Rules, bound_of_least, usual_room
from intdim.neighbors.tiles.tree import Tree, aligned_zeros
from intdim.runtime import Runtime, spans

_CANDIDATES_PER_TASK, _LEAST_PAIRS_PER_TASK = 1 << 20, 1 << 17


def scan_by_table(
    metric: Metric,
    tree: Tree,
    queries: Queries,
    rules: Rules,
    runtime: Runtime,
    settle: Callable[[Array, Array, Array], Array],
) -> Array:
    """As `scan_mutually`, for any queries, in a tree of one stage that keeps the points' order."""
    total, padded, room = len(queries.words), len(tree.tiles) * GROUP, usual_room(rules.k)
    depth = depth_with_window(rules.k, rules.window)
    buckets = bucket_count(depth, padded)

    def work(span: slice) -> Array:
        size = span.stop - span.start
        which = np.minimum(np.arange(span.start, span.stop + ROWS, dtype=np.int32), total - 1)
        found, counts = np.empty(size * room + GROUP, np.int32), np.empty(size, np.int64)
        scratch = aligned_zeros((ROWS, padded)), *np.empty((2, padded + GROUP), np.int32)
        shape = depth, buckets, room
        _scan(metric, tree, queries, which, rules, shape, scratch, found, counts)
        return settle(which[:size], found, counts)

    size = max(-(-total // runtime.threads), _LEAST_PAIRS_PER_TASK // padded)
    tasks = spans(total, min(size, _CANDIDATES_PER_TASK // room))
    return np.concatenate(runtime.map(work, tasks, "Searching"))


def bucket_count(k: int, size: int) -> int:
    """Enough that few of the k nearest share one, and whole runs of vectors."""
    return min(-(-3 * k // (4 * GROUP)) * 4 * GROUP, size)


@lean_kernel
def _scan(
    metric: Metric,
    tree: Tree,
    queries: Queries,
    which: Array,
    rules: Rules,
    shape: tuple[int, int, int],
    scratch: tuple[Array, Array, Array],
    found: Array,
    counts: Array,
) -> None:
    (depth, buckets, room), (table, gaps, points), written = shape, scratch, 0
    for at in range(0, len(counts), ROWS):
        for group in range(len(tree.tiles)):
            where = at, group, rules.stage_starts[0], rules.stage_starts[1]
            # Which gaps are within a limit is of no interest here, so any numbers serve as limits.
            tile_gaps(metric, (queries.words, queries.words, table), which, tree.tiles, where)
        for row in range(min(ROWS, len(counts) - at)):
            line, query = table[row], which[at + row]
            for place in range(tree.size, len(line)):
                line[place] = LARGEST
            least_by_bucket(line, gaps[:buckets])
            bound = bound_of_least(gaps, buckets, depth, depth // 4)
            reach = min(queries.reach[query], reach_of(metric, bound) + rules.margin)
            limit, count, kept = gap_limit(metric, reach), 0, int(np.int64(0))
            for start in range(0, len(line), GROUP):
                mask = at_most(line, start, limit)
                pack(tree.order, start, mask, points, count)
                count += count_ones(mask)
            for slot in range(count):
                point = np.uint32(points[slot])
                points[np.uint64(kept)], gaps[np.uint64(kept)] = point, line[point]
                kept += abs(tree.times[point] - queries.times[query]) > rules.window
            if kept > rules.k:
                bound = bound_of_least(gaps, kept, rules.k, rules.k // 16)
                limit = min(limit, gap_limit(metric, reach_of(metric, bound) + rules.margin))
            count = 0
            for start in range(0, kept, GROUP):
                mask = at_most(gaps, start, limit) & ((1 << min(GROUP, kept - start)) - 1)
                pack(points, start, mask, found, written + min(count, room - GROUP))
                count += count_ones(mask)
            counts[at + row] = count if count <= room - GROUP else OVERFLOWED
            written += max(counts[at + row], 0)


@inner_kernel
def least_by_bucket(line: Array, least: Array) -> None:
    """Each is another point's, so the k-th least of them bounds the k-th of the whole line."""
    for bucket in range(len(least)):
        least[bucket] = line[bucket]
    for start in range(len(least), len(line), len(least)):
        part = line[start : start + len(least)]
        for bucket in range(len(part)):
            least[bucket] = lesser(least[bucket], part[bucket])
