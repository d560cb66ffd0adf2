"""Sort neighbour lists inside a kernel: nearest first, with ties to the earlier point."""

import numpy as np

from intdim.arrays import Array
from intdim.kernels import count_ones, inner_kernel, kernel
from intdim.neighbors.tiles.lanes import GROUP, at_most, count_at_most, pack, pad

_ONE = np.uint64(1)  # unsigned indices need no wrap-around check
_SLOT_BITS = 6
_SHORT = 1 << _SLOT_BITS
_KEY_RANGE = float((1 << (31 - _SLOT_BITS)) - 2)


@kernel
def write_nearest(
    lengths: Array,
    points: Array,
    counts: Array,
    labels: Array,
    targets: Array,
    distances: Array,
    indices: Array,
    tie: float,
) -> None:
    """Fill each target row from the next `counts` entries, naming points by their `labels`.

    `lengths` and `points` are reordered, and need `GROUP` entries to spare. Short lists end in
    infinite distances and indices of -1. Lengths within `tie` of each other are made equal.
    """
    most = max(counts.max(), _SHORT) + 2 * GROUP
    room = np.empty(2 * most, np.int64), np.empty(2 * most, np.int32)
    keys, stack = np.empty(_SHORT + GROUP, np.int32), np.empty((64, 2), np.int64)
    bits, k = lengths.view(np.int64), distances.shape[1]  # bits order as lengths do
    start = np.int64(0)  # a plain 0 would compile the sort a second time
    for query in range(len(counts)):
        stop, target = start + max(counts[query], 0), targets[query]
        depth = stop - start if tie else k
        for again in range(2):
            _sort_first(bits, points, start, stop, depth, room, keys, stack)
            if again or not tie or not _join_ties(lengths[start:stop], tie):
                break
        listed = min(stop - start, k)
        for rank in range(listed):
            at = np.uint64(start + rank)
            distances[target, rank] = lengths[at]
            indices[target, rank] = labels[np.uint32(points[at])]
        for rank in range(listed, k):
            distances[target, rank], indices[target, rank] = np.inf, -1
        start = stop


@inner_kernel
def _join_ties(lengths: Array, tie: float) -> bool:
    changed = False
    for i in range(1, len(lengths)):
        if 0 < lengths[i] - lengths[i - 1] <= tie:
            lengths[i], changed = lengths[i - 1], True
    return changed


@inner_kernel
def is_after(distance: float, point: int, other_distance: float, other_point: int) -> bool:
    return (distance > other_distance) | ((distance == other_distance) & (point > other_point))


@inner_kernel
def _sort_first(
    bits: Array,
    points: Array,
    start: int,
    stop: int,
    k: int,
    room: tuple[Array, Array],
    keys: Array,
    stack: Array,
) -> None:
    """A quicksort that leaves alone whatever lies past the first k."""
    stack[0, 0], stack[0, 1], depth = start, stop, 1
    while depth:
        depth -= 1
        low, high = stack[depth, 0], stack[depth, 1]
        if low >= start + k:
            continue
        if high - low <= _SHORT:
            _sort_short(bits[low:high], points[low:high], room, keys)
            continue
        middle = low + _partition(bits[low:high], points[low:high], room)
        first = int(middle - low < high - middle)  # the shorter side goes on top
        stack[depth + first, 0], stack[depth + first, 1] = low, middle
        stack[depth + 1 - first, 0], stack[depth + 1 - first, 1] = middle, high
        depth += 2


@inner_kernel
def _partition(bits: Array, points: Array, room: tuple[Array, Array]) -> int:
    """Around the median of three entries. Returns how many are not after it."""
    count, half = len(points), len(room[0]) // 2
    a, b, c = count // 4, count // 2, 3 * count // 4
    if is_after(bits[a], points[a], bits[b], points[b]):
        a, b = b, a
    if is_after(bits[b], points[b], bits[c], points[c]):
        b = a if is_after(bits[a], points[a], bits[c], points[c]) else c
    pivot, named, before, after = bits[b], points[b], 0, half
    for start in range(0, count, GROUP):
        present = (1 << min(GROUP, count - start)) - 1
        nearer = at_most(bits, start, pivot - 1)
        nearer |= at_most(bits, start, pivot) & at_most(points, start, named)
        for mask, to in ((present & nearer, before), (present & ~nearer, after)):
            pack(bits, start, mask, room[0], to)
            pack(points, start, mask, room[1], to)
        before, after = before + count_ones(present & nearer), after + count_ones(present & ~nearer)
    for first, to, size in ((0, 0, before), (half, before, count - before)):
        for i in range(size):
            bits[np.uint64(to + i)] = room[0][np.uint64(first + i)]
        for i in range(size):
            points[np.uint64(to + i)] = room[1][np.uint64(first + i)]
    return before


@inner_kernel
def _sort_short(bits: Array, points: Array, room: tuple[Array, Array], keys: Array) -> None:
    """Rank rounded keys by counting, which vectorises, then mend what the rounding left wrong."""
    (ranked, named), count, largest = room, len(points), 1
    for i in range(count):
        largest = max(largest, bits[i])
    gain = min(_KEY_RANGE / np.int64(largest).view(np.float64), 1e300)
    for i in range(count):
        keys[i] = np.int32(np.int64(bits[i]).view(np.float64) * gain) << _SLOT_BITS | i
    pad(keys, count)
    for i in range(count):  # stored in turn, since a store to a computed place stalls later loads
        named[_SHORT + i] = count_at_most(keys, count, keys[i]) - 1
    for i in range(count):
        rank = np.uint32(named[_SHORT + i])
        ranked[rank], named[rank] = bits[i], points[i]
    for i in range(count):
        length, point, at = ranked[i], named[i], np.uint64(i)
        while at and is_after(bits[at - _ONE], points[at - _ONE], length, point):
            bits[at], points[at] = bits[at - _ONE], points[at - _ONE]
            at -= _ONE
        bits[at], points[at] = length, point
