"""Walk the tree with blocks of queries, piling up the points that no box or stage rules out."""

import numpy as np

from intdim.arrays import Array
from intdim.kernels import inner_kernel, lean_kernel
from intdim.neighbors.distance import Metric
from intdim.neighbors.tiles.gaps import ROWS, next_gaps
from intdim.neighbors.tiles.lanes import GROUP
from intdim.neighbors.tiles.pairs import PAIR_COST
from intdim.neighbors.tiles.piles import (
    Block,
    Queries,
    Rules,
    admit,
    hand_over,
    last_tiled,
    meet,
    new_block,
)
from intdim.neighbors.tiles.tree import Tree, aligned_zeros, near_box

# What a stage costs beside its words, in words.
_STAGE_COST = 6


def scan(
    metric: Metric, tree: Tree, queries: Queries, which: Array, rules: Rules, size: int, room: int
) -> tuple[Array, Array, int]:
    """The candidates of the queries numbered, end to end, and how many each has. Lowers `reach`.

    Queries go `size` at a time, each with `room` for so many candidates. The last number is the
    cost, in words compared.
    """
    found, counts = np.empty(len(which) * room + GROUP, np.int32), np.empty(len(which), np.int64)
    block = new_block(tree, queries, size, room)
    lists = np.zeros((3, max(size + ROWS, 64)), np.uint32)
    scratch = *lists, np.empty(size, np.float32), aligned_zeros((ROWS * GROUP,))
    return found, counts, _scan(metric, tree, queries, which, rules, block, scratch, found, counts)


@lean_kernel
def _scan(
    metric: Metric,
    tree: Tree,
    queries: Queries,
    which: Array,
    rules: Rules,
    block: Block,
    scratch: tuple[Array, ...],
    found: Array,
    counts: Array,
) -> int:
    written = cost = 0
    for first in range(0, len(which), len(block.words)):
        numbers = which[first : first + len(block.words)]
        admit(metric, tree, rules, block, queries, numbers)
        cost += _walk(metric, tree, rules, block, scratch)
        for query in range(len(numbers)):
            written += hand_over(metric, tree, rules, block, query, found[written:])
            counts[first + query] = block.counts[query]
            queries.reach[numbers[query]] = block.reach[query]
    return cost


@inner_kernel
def _walk(
    metric: Metric, tree: Tree, rules: Rules, block: Block, scratch: tuple[Array, ...]
) -> int:
    near_leaf, passing, stack, box_gaps, gaps = scratch
    size, leaves = len(block.words), len(tree.split_axis)
    starts, last = rules.stage_starts, last_tiled(metric, tree, rules)
    early, cost, pairs = (block.words, block.early_limit), 0, 0
    stack[0], depth = 1, 1
    while depth:
        depth -= 1
        node = int(stack[depth])
        if not near_box(metric, tree, node, block.guide, block.box_limit, box_gaps):
            continue
        if node < leaves:
            nearer = 2 * node
            if len(block.guide):
                axis = tree.split_axis[node]
                nearer += block.guide[axis, size // 2] > tree.high[nearer, axis]
            stack[depth], stack[depth + 1] = nearer ^ 1, nearer
            depth += 2
            continue

        near = np.int64(0)  # a plain 0 would compile what takes it a second time
        for query in range(size):
            near_leaf[np.uint64(near)] = query
            near += box_gaps[query] <= block.box_limit[query]
        first = (node - leaves) * tree.leaf_size
        for group in range(first // GROUP, min((first + tree.leaf_size) // GROUP, len(tree.tiles))):
            # Past their ends the lists hold stale queries, whose results are masked off.
            chosen, total = near_leaf, near
            for stage in range(last):
                cost += total * (starts[stage + 1] - starts[stage] + _STAGE_COST)
                kept = at = np.int64(0)
                while at < total:
                    where = (at, group, starts[stage], starts[stage + 1])
                    hits, taken = next_gaps(metric, early, chosen, total, tree.tiles, where)
                    for row in range(taken if hits else 0):
                        passing[np.uint64(kept)] = chosen[np.uint64(at + row)]
                        kept += hits >> row & 1
                    at += taken
                chosen, total = passing, kept

            cost += total * (starts[last + 1] - starts[last])
            at = np.int64(0)
            while at < total:
                taken, compared = meet(metric, tree, rules, block, chosen, at, total, group, gaps)
                at, pairs = at + taken, pairs + compared
    return cost * GROUP + pairs * PAIR_COST * tree.rows.shape[1]
