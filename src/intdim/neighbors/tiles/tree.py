"""Order points by a k-d tree, and lay their sketches out as tiles in that order.

The tree is implicit: node 1 is the root, node `i` has children `2i` and `2i + 1`, and leaves are
filled from the left. Equal node sizes let NumPy split a whole level in one call.
"""

import math
from typing import NamedTuple

import numpy as np

from intdim.arrays import Array
from intdim.kernels import greater, inner_kernel, kernel
from intdim.neighbors.distance import Euclidean, Metric, Periodic, is_a
from intdim.neighbors.tiles.frame import Frame
from intdim.neighbors.tiles.lanes import GROUP
from intdim.neighbors.tiles.pairs import padded_words
from intdim.neighbors.tiles.sketch import Sketch
from intdim.runtime import Runtime, spans

_ROW_BITS = 32
_VARIANCE_SAMPLE = 48


class Tree(NamedTuple):
    """`order` and `times` are padded to whole groups, past the `size` points.

    If `rows` has any words, they are those of the last stage, and the tiles end with its norm.
    """

    size: int
    order: Array
    times: Array
    tiles: Array  # (group, word, point in the group)
    rows: Array  # (point, word)
    low: Array  # each node's box in the guide's coordinates
    high: Array
    split_axis: Array
    leaf_size: int
    power: float  # of the guide's norm
    periods: Array  # of the guide's axes, if they have any


def build_tree(
    frame: Frame, sketch: Sketch, times: Array, leaf_size: int, runtime: Runtime
) -> Tree:
    size, (order, split_axis) = len(times), tree_order(sketch.guide, leaf_size, runtime)
    low = np.full((2 * len(split_axis), sketch.guide.shape[1]), np.inf, np.float32)
    high = -low
    _fill_boxes(sketch.guide, order, leaf_size, low, high)
    tiles, rows = lay_out(sketch.words, order, frame.tiled_words, runtime)
    order = np.concatenate([order, np.zeros(GROUP, np.int32)])
    periods = frame.periods[: frame.guide_axes * (frame.pivots is None)].astype(np.float32)
    boxes = low, high, split_axis, leaf_size, frame.guide_power, periods
    return Tree(size, order, times[order].astype(np.int64, copy=False), tiles, rows, *boxes)


def lay_out(words: Array, order: Array, tiled: int, runtime: Runtime) -> tuple[Array, Array]:
    """The first words of the sketches as tiles, and any others as rows."""
    groups, width = -(-len(order) // GROUP), words.shape[1]
    tiles = aligned_zeros((groups, tiled, GROUP))
    rows = aligned_zeros((groups * GROUP, padded_words(width - tiled)))

    def fill(span: slice) -> None:
        _lay_out(words, order[span], tiles[span.start // GROUP :], rows[span.start :])

    runtime.map(fill, spans(len(order), GROUP * max(1, 32768 // width)))
    return tiles, rows


@inner_kernel
def near_box(
    metric: Metric, tree: Tree, node: int, guide: Array, limits: Array, gaps: Array
) -> bool:
    """Whether any query is within its limit of the node's box; both are squared in the 2-norm."""
    for query in range(len(gaps)):
        gaps[query] = 0
    for axis in range(len(guide)):
        below, above, period = tree.low[node, axis], tree.high[node, axis], np.float32(np.inf)
        if is_a(metric, Periodic) and len(tree.periods):
            period = tree.periods[axis]
        for query in range(len(gaps)):
            under, over = below - guide[axis, query], guide[axis, query] - above
            outside = max(under, over)
            if is_a(metric, Periodic):
                outside = min(outside, period + min(under, over))
            outside = max(outside, np.float32(0))
            if is_a(metric, Euclidean) or tree.power == 2:
                gaps[query] += outside * outside
            elif tree.power == 1:
                gaps[query] += outside
            else:
                gaps[query] = greater(gaps[query], outside)
    near = False
    for query in range(len(gaps)):
        near |= gaps[query] <= limits[query]
    return near


def tree_order(guide: Array, leaf_size: int, runtime: Runtime) -> tuple[Array, Array]:
    """Row numbers in tree order, and the axis on which each inner node splits."""
    leaves = 1 << (-(-len(guide) // leaf_size) - 1).bit_length()
    keys, split_axis = np.arange(len(guide)), np.zeros(leaves, np.int64)

    def split(node: int, last_level: int) -> None:
        """Split every node below `node` on the levels before `last_level`."""
        level = node.bit_length() - 1
        size = (leaves * leaf_size) >> level
        part = keys[(node - (1 << level)) * size :][:size]
        for _ in range(level, last_level):
            _fill_keys(guide, part, size, split_axis[node:])
            whole = len(part) // size * size
            part[:whole].reshape(-1, size).partition(size // 2, axis=1)
            if len(part) - whole > size // 2:
                part[whole:].partition(size // 2)
            node, size = 2 * node, size // 2

    if guide.shape[1]:
        depth = leaves.bit_length() - 1
        shared = min(depth, max(0, len(guide).bit_length() - 16))
        for level in range(shared):
            runtime.map(lambda node: split(node, node.bit_length()), range(1 << level, 2 << level))
        runtime.map(lambda node: split(node, depth), range(1 << shared, 2 << shared))
    return keys.astype(np.int32), split_axis  # the low bits are the row


def aligned_zeros(shape: tuple[int, ...]) -> Array:
    """int32 zeros that start on a cache line, so that no vector load spans two."""
    size = math.prod(shape)
    spare = np.zeros(size + 16, np.int32)
    return spare[-spare.ctypes.data % 64 // 4 :][:size].reshape(shape)


@kernel
def _fill_keys(guide: Array, keys: Array, size: int, split_axis: Array) -> None:
    """Put each point's coordinate on its node's widest axis above its row number."""
    row_mask = (1 << _ROW_BITS) - 1
    for start in range(0, len(keys), size):
        stop = min(start + size, len(keys))
        stride = 1 + (stop - start) // _VARIANCE_SAMPLE
        widest, best = 0, -1.0
        for axis in range(guide.shape[1]):
            total = squares = count = 0.0
            for i in range(start, stop, stride):
                value = np.float64(guide[keys[i] & row_mask, axis])
                total += value
                squares += value * value
                count += 1
            if squares - total * total / count > best:
                widest, best = axis, squares - total * total / count
        split_axis[start // size] = widest
        for i in range(start, stop):
            row = keys[i] & row_mask
            keys[i] = (np.int64(guide[row, widest]) << _ROW_BITS) | row


@kernel
def _fill_boxes(guide: Array, order: Array, leaf_size: int, low: Array, high: Array) -> None:
    leaves = len(low) // 2
    for start in range(0, len(order), leaf_size):
        node = leaves + start // leaf_size
        for i in range(start, min(start + leaf_size, len(order))):
            for axis in range(guide.shape[1]):
                low[node, axis] = min(low[node, axis], guide[order[i], axis])
                high[node, axis] = max(high[node, axis], guide[order[i], axis])
    for node in range(leaves - 1, 0, -1):
        for axis in range(guide.shape[1]):
            low[node, axis] = min(low[2 * node, axis], low[2 * node + 1, axis])
            high[node, axis] = max(high[2 * node, axis], high[2 * node + 1, axis])


@kernel
def _lay_out(words: Array, order: Array, tiles: Array, rows: Array) -> None:
    for i in range(len(order)):
        source, tile, row = words[order[i]], tiles[i // GROUP], rows[i]
        for word in range(len(tile)):
            tile[word, i % GROUP] = source[word]
        rest = source[len(tile) :]
        for word in range(len(rest)):
            row[word] = rest[word]
