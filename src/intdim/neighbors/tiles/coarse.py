"""The sketches again in 8 bits, for a lone query that would have to read them all.

Such a query waits for memory, so half the bytes take half the time. Each row has its own scale and
its own measured error, and distances to the coarse rows are exact, so they bound those in 16 bits.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from intdim.arrays import Array
from intdim.kernels import count_ones, lean_kernel, lowest_bit, summing_kernel
from intdim.neighbors.distance import Metric
from intdim.neighbors.tiles.gaps import row_gaps
from intdim.neighbors.tiles.lanes import GROUP, LARGEST, at_most
from intdim.neighbors.tiles.piles import OVERFLOWED, Queries, Rules, bound_of_least, usual_room
from intdim.neighbors.tiles.table import bucket_count, least_by_bucket
from intdim.neighbors.tiles.tree import aligned_zeros
from intdim.runtime import Runtime, spans

#: More queries share each read of the 16-bit rows, and more columns could overflow a product.
MOST_QUERIES, MOST_COLUMNS = 2, 1 << 16
_WORDS_PER_TASK = 1 << 22


class Coarse(NamedTuple):
    """The tiles keep the points' order, and their norms are zero.

    Point `i` times `scales[i]` is within `errors[i]` of its sketch, and its square is `squares[i]`.
    """

    tiles: Array
    scales: Array
    squares: Array
    errors: Array


def make_coarse(words: Array, runtime: Runtime) -> Coarse:
    """From the last stage of the sketches."""
    size, halves = len(words), words.view(np.int16)
    tiles = aligned_zeros((-(-size // GROUP), words.shape[1], GROUP // 2)).view(np.int16)
    made = Coarse(tiles, np.empty(size, np.int16), np.empty(size), np.empty(size, np.int32))
    runtime.map(lambda groups: _round(halves, groups.start, groups.stop, *made), _tasks(tiles))
    return made


def scan_coarsely(
    metric: Metric,
    coarse: Coarse,
    queries: Queries,
    rules: Rules,
    runtime: Runtime,
    settle: Callable[[Array, Array, Array], Array],
) -> Array:
    """As `scan_mutually`, for queries that skip no point."""
    size, total, room = len(coarse.scales), len(queries.words), 4 * usual_room(rules.k)
    words = np.ascontiguousarray(queries.words[:, rules.stage_starts[-2] :])
    which, bounds = np.arange(total, dtype=np.int32), np.empty((2, total, size + GROUP), np.int32)

    def measure(groups: slice) -> None:
        _bound(metric, words, which, groups.start, groups.stop, *coarse, bounds)

    runtime.map(measure, _tasks(coarse.tiles))
    found, counts = np.empty(total * room + GROUP, np.int32), np.empty(total, np.int64)
    least = np.empty(bucket_count(rules.k, size) + GROUP, np.int32)
    _choose(bounds, queries.reach, rules.k, rules.margin, room, least, found, counts)
    return settle(which, found, counts)


def _tasks(tiles: Array) -> list[slice]:
    return spans(len(tiles), _WORDS_PER_TASK // tiles[0].size)


@summing_kernel
def _round(
    halves: Array, first: int, last: int, tiles: Array, scales: Array, squares: Array, errors: Array
) -> None:
    source, row = np.zeros(halves.shape[1]), np.zeros(halves.shape[1], np.int8)
    pairs = row.view(np.int16)
    for i in range(first * GROUP, min(last * GROUP, len(halves))):
        largest, square, moved = 1, 0.0, 0.0
        for column in range(2, len(row)):
            source[column], largest = halves[i, column], max(largest, abs(halves[i, column]))
        scale = -(-largest // 127)
        for column in range(len(row)):
            steps = np.rint(source[column] * (1 / scale))
            row[column] = np.int32(steps)
            square += (steps * scale) ** 2
            moved += (steps * scale - source[column]) ** 2
        for word in range(len(pairs)):
            tiles[i // GROUP, word, i % GROUP] = pairs[word]
        scales[i], squares[i], errors[i] = scale, square, int(np.sqrt(moved)) + 2


@lean_kernel
def _bound(
    metric: Metric,
    words: Array,
    which: Array,
    first: int,
    last: int,
    tiles: Array,
    scales: Array,
    squares: Array,
    errors: Array,
    bounds: Array,
) -> None:
    """Whole numbers of steps that each sketch distance lies between."""
    for query in range(len(words)):
        low, high, norm = bounds[0, query], bounds[1, query], words[query, 0]
        out = words, which, bounds[0, query:]
        for group in range(first, last):
            row_gaps(metric, out, which, tiles, (query, group, 0, words.shape[1]))
        for i in range(np.uint64(first * GROUP), np.uint64(min(last * GROUP, len(scales)))):
            # The norm is half the square, rounded down, which moves the root by a step at most.
            square = 2.0 * norm + squares[i] - 2.0 * scales[i] * np.int32(norm - low[i])
            apart = np.int32(np.sqrt(np.float32(abs(square))))
            low[i], high[i] = apart - errors[i] - 1, apart + errors[i] + 2


@lean_kernel
def _choose(
    bounds: Array,
    reach: Array,
    k: int,
    margin: float,
    room: int,
    least: Array,
    found: Array,
    counts: Array,
) -> None:
    size, buckets, written = bounds.shape[2] - GROUP, len(least) - GROUP, 0
    for query in range(len(counts)):
        least_by_bucket(bounds[1, query, :size], least[:buckets])
        bound = bound_of_least(least, buckets, k, k // 16)
        limit, count = int(min(reach[query], bound + margin, LARGEST - 1)), 0
        for start in range(0, size, GROUP):
            mask = at_most(bounds[0, query], start, limit) & ((1 << min(GROUP, size - start)) - 1)
            if count + count_ones(mask) > room:
                count = OVERFLOWED
                break
            while mask:
                found[written + count] = start + lowest_bit(mask)
                mask, count = mask & (mask - 1), count + 1
        counts[query] = count
        written += max(count, 0)
