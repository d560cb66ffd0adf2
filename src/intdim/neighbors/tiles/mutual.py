"""Where little can be ruled out, compare each pair of points once and offer each to the other.

That halves the arithmetic of a search among the points themselves, at the price of keeping every
point's pile at once.
"""

import threading
from collections.abc import Callable

import numpy as np

from intdim.arrays import Array
from intdim.kernels import inner_kernel, lean_kernel, lowest_bit
from intdim.neighbors.distance import Metric
from intdim.neighbors.tiles.gaps import ROWS
from intdim.neighbors.tiles.lanes import GROUP, at_most
from intdim.neighbors.tiles.piles import (
    Block,
    Queries,
    Rules,
    admit,
    block_bytes,
    hand_over,
    meet,
    new_block,
    review,
    usual_room,
)
from intdim.neighbors.tiles.scan import scan
from intdim.neighbors.tiles.tree import Tree, aligned_zeros, lay_out
from intdim.runtime import Runtime, spans

_LEAST_POINTS, _LEAST_WORDS, _LEAST_WORDS_PER_NEIGHBOR = 2000, 16, 2000
_TRIAL_RUNS, _TRIAL_RUN = 8, 4
_LEAST_TASK_WORDS, _MOST_TASK_WORDS = 1 << 22, 1 << 32
_CACHED_WORDS, _CANDIDATES_PER_TASK = 1 << 16, 1 << 18
# The tree is the quicker way while it compares less than this share of all the words.
_BREAK_EVEN = 0.65


def scan_mutually(
    metric: Metric,
    tree: Tree,
    points: Queries,
    rules: Rules,
    runtime: Runtime,
    settle: Callable[[Array, Array, Array], Array],
) -> Array:
    """Give `settle` batches of point numbers with their candidates and counts, as from `scan`.

    Returns the points that it leaves unsettled; or all of them, where the tree is the quicker way.
    """
    order, padded = tree.order[: tree.size], len(tree.tiles) * GROUP
    room = _room_if_worthwhile(metric, tree, points, rules)
    if not room or block_bytes(points, padded, room) > runtime.budget / 4:
        return order
    if tree.rows.size:
        tiles, rows = lay_out(points.words, order, points.words.shape[1], runtime)
        tree = tree._replace(tiles=tiles, rows=rows)
    block = new_block(tree, points, padded, room)
    _admit_all(metric, tree, rules, block, points, order)

    count = _part_count(padded, _last_stage_words(rules), runtime.threads)
    edges = np.arange(count + 1) * len(tree.tiles) // count
    locks = [threading.RLock() for _ in range(count)]

    def compare(parts: tuple[int, int]) -> None:
        first, second = parts
        rows = np.arange(edges[first] * GROUP, edges[first + 1] * GROUP, dtype=np.uint32)
        scratch = edges[second : second + 2], first != second, aligned_zeros((ROWS * GROUP,))
        with locks[first], locks[second]:
            _compare(metric, tree, rules, block, rows, *scratch)

    # Each value of `apart` pairs all the parts off, so threads seldom wait; near parts come first.
    pairs = [(i, i ^ apart) for apart in range(count) for i in range(count) if i <= i ^ apart]
    runtime.map(compare, pairs, "Searching")
    points.reach[order] = block.reach[: tree.size]

    def finish(span: slice) -> Array:
        found = np.empty((span.stop - span.start) * room + GROUP, np.int32)
        _hand_over_all(metric, tree, rules, block, span.start, span.stop, found)
        return settle(order[span], found, block.counts[span])

    size = min(_CANDIDATES_PER_TASK // room, max(-(-tree.size // runtime.threads), 256))
    return np.concatenate(runtime.map(finish, spans(tree.size, size), "Measuring"))


def _room_if_worthwhile(metric: Metric, tree: Tree, points: Queries, rules: Rules) -> int:
    """A trial of the tree with a few points shows what it saves, and how large the piles get."""
    words = _last_stage_words(rules)
    least_words = max(_LEAST_WORDS, _LEAST_WORDS_PER_NEIGHBOR * rules.k / tree.size)
    if tree.size < _LEAST_POINTS or words < least_words:
        return 0
    starts = (2 * np.arange(_TRIAL_RUNS) + 1) * tree.size // (2 * _TRIAL_RUNS)
    tried = tree.order[np.add.outer(starts, np.arange(_TRIAL_RUN)).ravel()]
    _, counts, cost = scan(metric, tree, points, tried, rules, _TRIAL_RUN, usual_room(rules.k))
    if counts.min() < rules.k or cost < _BREAK_EVEN * len(tried) * tree.size * words:
        return 0
    return 3 * int(counts.max()) // 2 + 32


def _part_count(points: int, words: int, threads: int) -> int:
    """A power of two, with a few parts to a thread as far as the size of a task allows."""
    fewest, most = (
        points * (words / task) ** 0.5 for task in (_MOST_TASK_WORDS, _LEAST_TASK_WORDS)
    )
    return 1 << int(np.ceil(np.log2(max(np.clip(4 * threads, fewest, most), 2))))


def _last_stage_words(rules: Rules) -> int:
    return int(rules.stage_starts[-1] - rules.stage_starts[-2])


@lean_kernel
def _compare(
    metric: Metric,
    tree: Tree,
    rules: Rules,
    block: Block,
    rows: Array,
    groups: Array,
    both_ways: bool,
    gaps: Array,
) -> None:
    """The block holds every point, in the order of the tiles."""
    step = (_CACHED_WORDS // block.words.shape[1] // GROUP + 1) * GROUP
    for start in range(0, len(rows), step):
        for group in range(groups[0], groups[1]):
            for at in range(start, min(start + step, len(rows)), ROWS):
                meet(metric, tree, rules, block, rows, at, len(rows), group, gaps)
                for row in range(ROWS if both_ways else 0):
                    place = np.int64(rows[0] + at + row)
                    _offer(metric, tree, rules, block, place, group * GROUP, gaps, row * GROUP)


@inner_kernel
def _offer(
    metric: Metric,
    tree: Tree,
    rules: Rules,
    block: Block,
    place: int,
    first: int,
    gaps: Array,
    start: int,
) -> None:
    """Put one point on the piles of the group from `first` on, as far as `gaps[start:]` allow."""
    mask = at_most(gaps, start, block.last_limit[first:])
    while mask:
        lane = lowest_bit(mask)
        mask &= mask - 1
        query, count = first + lane, block.counts[first + lane]
        if abs(block.times[query] - block.times[place]) > rules.window:
            block.gaps[query, count] = gaps[start + lane]
            block.points[query, count], block.counts[query] = tree.order[place], count + 1
            if count + 1 >= block.review_at[query]:
                review(metric, tree, rules, block, query)


@lean_kernel
def _admit_all(
    metric: Metric, tree: Tree, rules: Rules, block: Block, points: Queries, order: Array
) -> None:
    admit(metric, tree, rules, block, points, order)


@lean_kernel
def _hand_over_all(
    metric: Metric, tree: Tree, rules: Rules, block: Block, start: int, stop: int, found: Array
) -> None:
    written = 0
    for query in range(start, stop):
        written += hand_over(metric, tree, rules, block, query, found[written:])
