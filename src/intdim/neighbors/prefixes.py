"""The nearest points in the first few columns and among the first few rows, for many such cuts.

A delay vector grows by adding columns, and a shuffled set thins by dropping rows, so one running
sum of squares answers every size and every density. A search for each would repeat that work.
"""

import numpy as np

from intdim.arrays import Array
from intdim.kernels import inner_kernel, lesser, lowest_bit, summing_kernel
from intdim.runtime import Runtime, spans

_CENTRES_PER_TASK = 100
_LANES = 64


def nearest_in_prefixes(
    columns: Array,
    times: Array,
    window: int,
    *,
    widths: Array,
    counts: Array,
    centres: int,
    k: int,
    runtime: Runtime,
) -> tuple[Array, Array]:
    """Distances and point numbers by (centre, width, count, rank).

    `columns` is (column, point) in float32, and the centres are its last points. `widths` and
    `counts` rise, and k is at most 32. Points at most `window` apart in `times` are not each
    other's neighbours.
    """
    asked = np.arange(len(times))[-centres:]
    shape = (len(asked), len(widths), len(counts), k)
    squares, numbers = np.empty(shape, np.float32), np.empty(shape, np.int32)

    def fill(span: slice) -> None:
        _scan(columns, times, window, widths, counts, asked[span], squares[span], numbers[span])

    runtime.map(fill, spans(len(asked), _CENTRES_PER_TASK))
    return np.sqrt(squares), numbers


@summing_kernel
def _scan(
    columns: Array,
    times: Array,
    window: int,
    widths: Array,
    counts: Array,
    centres: Array,
    squares: Array,
    numbers: Array,
) -> None:
    sums, lows = np.empty(len(times), np.float32), np.empty(_LANES, np.float32)
    keys = np.empty(len(times), np.int64)
    for at in range(len(centres)):
        centre, added = centres[at], 0
        now = times[centre]
        for point in range(len(sums)):
            sums[point] = np.inf if abs(times[point] - now) <= window else 0.0
        for width in range(len(widths)):
            for column in range(added, widths[width]):
                values, own = columns[column], columns[column, centre]
                for point in range(len(sums)):
                    sums[point] += (values[point] - own) * (values[point] - own)
            added = widths[width]
            for count in range(len(counts)):
                some = sums[: counts[count]]
                limit = _bound(some, squares.shape[3], lows)
                found = _within(some, some.view(np.int32), limit, keys)
                _rank(keys[:found], some, squares[at, width, count], numbers[at, width, count])


@inner_kernel
def _bound(sums: Array, k: int, lows: Array) -> np.float32:
    """The k-th least of the lanes' minima, which few more than k sums are within."""
    for lane in range(_LANES):
        lows[lane] = np.inf
    for block in range(len(sums) // _LANES):
        part = sums[block * _LANES :]
        for lane in range(len(lows)):
            lows[lane] = lesser(lows[lane], part[lane])
    limit = np.float32(np.inf)
    for low in lows:
        within = np.int32(0)
        for lane in range(len(lows)):
            within = np.int32(within + (lows[lane] <= low))
        limit = lesser(limit, low if within >= k else limit)
    return limit


@inner_kernel
def _within(sums: Array, bits: Array, limit: np.float32, keys: Array) -> int:
    """Write keys that order the sums up to the limit, then their numbers, and count them."""
    found = 0
    for start in range(0, len(sums), 64):
        part, hits = sums[start : start + 64], np.int64(0)
        for offset in range(len(part)):
            hits |= np.int64(part[offset] <= limit) << offset
        while hits:
            point = start + lowest_bit(hits)
            keys[found] = np.int64(bits[point]) << 32 | point
            found, hits = found + 1, hits & (hits - 1)
    return found


@inner_kernel
def _rank(keys: Array, sums: Array, squares: Array, numbers: Array) -> None:
    """Sort by counting, which for so few is faster than any method that branches."""
    for key in keys:
        rank = 0
        for other in range(len(keys)):
            rank += keys[other] < key
        if rank < len(squares):
            squares[rank], numbers[rank] = sums[key & 0xFFFFFFFF], key & 0xFFFFFFFF
