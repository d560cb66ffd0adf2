"""For each query, the pile of points that may still be among its k nearest.

All lengths are in sketch steps. A query's `reach` is a sketch distance that none of its true
neighbours exceeds. Points within it go on the query's pile, and each review of the pile lowers it.
"""

from typing import NamedTuple

import numpy as np

from intdim.arrays import Array
from intdim.kernels import count_ones, inner_kernel, lowest_bit
from intdim.neighbors.distance import Euclidean, Metric, is_a
from intdim.neighbors.tiles.gaps import gap_limit, next_gaps, reach_of
from intdim.neighbors.tiles.lanes import GROUP, LARGEST, at_most, count_at_most, pack, pad
from intdim.neighbors.tiles.pairs import pair_gaps
from intdim.neighbors.tiles.tree import Tree, aligned_zeros

OVERFLOWED = -1


class Rules(NamedTuple):
    k: int
    window: int  # points whose time is within this of the query's are skipped
    margin: float  # added to the k-th sketch distance to get the reach
    stage_slack: float
    stage_starts: Array


class Queries(NamedTuple):
    words: Array
    guide: Array
    times: Array
    reach: Array


class Block(NamedTuple):
    """Some queries and their piles. The limits are the reach as the stages and boxes test it."""

    words: Array
    rows: Array  # as the tree's
    guide: Array  # (axis, query)
    times: Array
    reach: Array
    last_limit: Array
    early_limit: Array
    box_limit: Array
    points: Array
    gaps: Array
    counts: Array
    review_at: Array


def usual_room(k: int) -> int:
    """Enough candidates for a query, unless ties or a coarse frame crowd it."""
    return 4 * k + 512


def block_bytes(queries: Queries, size: int, room: int) -> int:
    return 4 * size * (2 * (room + 2 * GROUP) + queries.words.shape[1] + queries.guide.shape[1])


def new_block(tree: Tree, queries: Queries, size: int, room: int) -> Block:
    """For `size` of the queries at a time, each with `room` for so many candidates."""
    limits, piles = np.empty((2, size), np.int32), np.empty((2, size, room + 2 * GROUP), np.int32)
    return Block(
        np.empty((size, tree.tiles.shape[1]), np.int32),
        aligned_zeros((size, tree.rows.shape[1])),
        np.zeros((queries.guide.shape[1], size), np.float32),
        np.empty(size, np.int64),
        np.empty(size),
        limits[0],
        limits[1],
        np.empty(size, np.float32),
        piles[0],
        piles[1],
        *np.empty((2, size), np.int64),
    )


@inner_kernel
def admit(
    metric: Metric, tree: Tree, rules: Rules, block: Block, queries: Queries, which: Array
) -> None:
    """Start empty piles for the queries numbered. Any places left over take no candidates."""
    for query in range(len(block.words)):
        number = which[min(query, len(which) - 1)]
        for word in range(block.words.shape[1]):
            block.words[query, word] = queries.words[number, word]
        rest, row = queries.words[number, block.words.shape[1] :], block.rows[query]
        for word in range(len(rest)):
            row[word] = rest[word]
        for axis in range(len(block.guide)):
            block.guide[axis, query] = queries.guide[number, axis]
        block.times[query], block.reach[query] = queries.times[number], queries.reach[number]
        block.counts[query], block.review_at[query] = 0, rules.k
        _set_limits(metric, tree, rules, block, query)
        if query >= len(which):
            _give_up(block, query)


@inner_kernel
def hand_over(
    metric: Metric, tree: Tree, rules: Rules, block: Block, query: int, found: Array
) -> int:
    """Write the query's final candidates to the start of `found`, and say how many they are."""
    if block.counts[query] > rules.k:
        review(metric, tree, rules, block, query)
    for slot in range(block.counts[query]):
        found[slot] = block.points[query, slot]
    return max(block.counts[query], 0)


@inner_kernel
def meet(
    metric: Metric,
    tree: Tree,
    rules: Rules,
    block: Block,
    chosen: Array,
    at: int,
    total: int,
    group: int,
    gaps: Array,
) -> tuple[int, int]:
    """Pile up a group's points for the first queries of `chosen[at:total]`, and fill `gaps`.

    Returns how many queries it took, which is `ROWS` unless fewer are left, and how many single
    pairs it compared.
    """
    last, pairs = last_tiled(metric, tree, rules), 0
    where = (at, group, rules.stage_starts[last], rules.stage_starts[last + 1])
    limits = block.early_limit if by_pairs(metric, tree) else block.last_limit
    hits, taken = next_gaps(metric, (block.words, limits, gaps), chosen, total, tree.tiles, where)
    while hits:
        row = lowest_bit(hits)
        hits &= hits - 1
        query = int(np.int64(chosen[np.uint64(at + row)]))
        if by_pairs(metric, tree):
            mask = at_most(gaps, row * GROUP, limits[query])
            own = block.rows, query, block.words[query, -1]
            others = tree.rows, tree.tiles[group, -1], group * GROUP
            pairs += count_ones(mask)
            if pair_gaps(own, others, mask, gaps[row * GROUP :]) > block.last_limit[query]:
                continue
        _pile_up(tree, rules, block, query, group * GROUP, gaps, row * GROUP)
        if block.counts[query] >= block.review_at[query]:
            review(metric, tree, rules, block, query)
    return taken, pairs


@inner_kernel
def by_pairs(metric: Metric, tree: Tree) -> bool:
    return is_a(metric, Euclidean) and tree.rows.shape[1] > 0


@inner_kernel
def last_tiled(metric: Metric, tree: Tree, rules: Rules) -> int:
    """The number of the last stage that the tiles hold."""
    return len(rules.stage_starts) - 2 - by_pairs(metric, tree)


@inner_kernel
def _pile_up(
    tree: Tree, rules: Rules, block: Block, query: int, first: int, gaps: Array, start: int
) -> None:
    """Add those of the tile's points from `first` on whose `gaps[start:]` are within reach."""
    mask = at_most(gaps, start, block.last_limit[query])
    mask &= (1 << min(GROUP, tree.size - first)) - 1
    time, count = block.times[query], block.counts[query]
    mask &= at_most(tree.times, first, time - rules.window - 1) | ~at_most(
        tree.times, first, time + rules.window
    )
    pack(gaps, start, mask, block.gaps[query], count)
    pack(tree.order, first, mask, block.points[query], count)
    block.counts[query] = count + count_ones(mask)


@inner_kernel
def review(metric: Metric, tree: Tree, rules: Rules, block: Block, query: int) -> None:
    """Lower the reach to fit the k nearest so far, and drop the candidates beyond it."""
    points, gaps, count = block.points[query], block.gaps[query], block.counts[query]
    high = bound_of_least(gaps, count, rules.k, rules.k // 8)
    block.reach[query] = min(block.reach[query], reach_of(metric, high) + rules.margin)
    _set_limits(metric, tree, rules, block, query)
    kept = 0
    for start in range(0, count, GROUP):
        mask = at_most(gaps, start, block.last_limit[query])
        pack(gaps, start, mask, gaps, kept)
        pack(points, start, mask, points, kept)
        kept += count_ones(mask)
    room = len(gaps) - 2 * GROUP
    # A loose reach costs more where there are stages to pass.
    wait = kept // 4 + 4 if len(rules.stage_starts) > 2 else kept + 24
    block.counts[query], block.review_at[query] = kept, min(kept + wait, room)
    if kept > room - room // 4:
        _give_up(block, query)


@inner_kernel
def bound_of_least(gaps: Array, count: int, k: int, spare: int) -> int:
    """A value that k of the first `count` gaps are within, and at most `spare` more but for ties.

    Bisecting on the value with vectorised counts beats a selection that branches.
    """
    low, high, within = np.int32(LARGEST), np.int32(0), count
    for i in range(count):
        low, high = min(low, gaps[i]), max(high, gaps[i])
    pad(gaps, count)
    while within > k + spare and low < high:
        middle = np.int32((low + high) >> 1)
        below = count_at_most(gaps, count, middle)
        enough = below >= k
        low, high = (low, middle) if enough else (np.int32(middle + 1), high)
        within = below if enough else within
    return int(high)


@inner_kernel
def _set_limits(metric: Metric, tree: Tree, rules: Rules, block: Block, query: int) -> None:
    loose = block.reach[query] + rules.stage_slack
    block.last_limit[query] = gap_limit(metric, block.reach[query])
    block.early_limit[query] = gap_limit(metric, loose)
    block.box_limit[query] = loose * loose if tree.power == 2 else loose


@inner_kernel
def _give_up(block: Block, query: int) -> None:
    block.counts[query], block.box_limit[query] = OVERFLOWED, -1
    block.last_limit[query] = block.early_limit[query] = -LARGEST
