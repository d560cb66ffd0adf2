"""Spot neighbours that are far too close to be chance: the same item, measured twice."""

import numpy as np

from intdim.arrays import Array
from intdim.kernels import kernel

# Lists this long let the test see a gap; the test itself is exact for any length.
SCREEN_DEPTH = 16

_FALSE_ALARM = 0.002
_FALSE_SHARE = 0.05
_LEAST_DIMENSION = 0.5
_SMALL_GROUP = 4
_HALVINGS = 6
_SMALL_GROUP_RATIO, _LARGE_GROUP_RATIO = 0.1, 0.01


def near_copy_counts(distances: Array, reference_size: int) -> Array:
    """How many of each list's first entries are near-copies of its centre.

    Under the local law, the scaled log gaps `j ln(r[j+1] / r[j])` are independent exponentials
    of one rate. So one gap against the sum of the m later ones has the p-value
    `(1 + gap / sum)^-m`, whatever the dimension. A wide gap counts when it also passes a
    Benjamini-Hochberg test over all rows, which spares the chance gaps along a curve.
    """
    counts, chances = np.zeros(len(distances), np.int32), np.ones(len(distances))
    # A group that holds much of the data is a cluster, not a repeated item.
    _widest_gaps(distances, max(_SMALL_GROUP, reference_size // 10), counts, chances)
    if not counts.any():
        return counts
    rows, fine = np.flatnonzero(counts), _finest_dimension(distances)
    if fine > _LEAST_DIMENSION:
        ratios = distances[rows, counts[rows] - 1] / distances[rows, counts[rows]]
        chances[rows] = np.maximum(chances[rows], ratios ** (counts[rows] * fine))
    suspects = np.sort(chances[counts > 0])
    false_share = suspects * len(distances) / np.arange(1, len(suspects) + 1)
    if not np.any(false_share <= _FALSE_ALARM):
        return np.zeros_like(counts)
    return np.where(chances <= suspects[false_share <= _FALSE_SHARE][-1], counts, 0)


def has_close_entries(distances: Array) -> Array:
    """For full lists along the last axis: whether `near_copy_counts` has anything to test."""
    return distances[..., 0] < _SMALL_GROUP_RATIO * distances[..., -1]


def _finest_dimension(distances: Array) -> float:
    """From the narrowest fifth of the first gaps, which near-copies leave alone unless most rows
    have one. A tightly wound curve is far thinner there than its later neighbours suggest."""
    listed = np.isfinite(distances[:, 1])
    ratios = distances[:, 1][listed] / distances[:, 0][listed]
    gap = np.log(np.partition(ratios, len(ratios) // 5)[len(ratios) // 5])
    return float(-np.log(0.8) / max(gap, 1e-3))


def echoes(distances: Array, counts: Array) -> Array:
    """The entries that are near-copies of the one before, judging by distances alone.

    The centres' own near-copies show how far apart such points lie, and what share of the entries
    they can be. In many dimensions chance gaps are often shorter than that, so the length is halved
    until no more than that share is found. Chance gaps are then as common within it as within the
    next, and must be rare beside those found.
    """
    rows = np.flatnonzero(counts)
    length = np.quantile(distances[rows, counts[rows] - 1], 0.95)
    with np.errstate(invalid="ignore"):
        gaps = np.diff(distances, prepend=-np.inf)
    most = 1.25 * np.mean(counts / (counts + 1)) * np.count_nonzero(distances < np.inf) + 10
    for _ in range(_HALVINGS):
        count = np.count_nonzero(found := gaps <= length)
        if 10 * (np.count_nonzero(gaps <= 2 * length) - count) < count <= most:
            return found
        length /= 2
    return np.zeros(gaps.shape, bool)


def near_copy_leaders(counts: Array, indices: Array) -> Array:
    """For each point, the first point of its group of near-copies."""
    rows, ranks = np.nonzero(np.arange(counts.max()) < counts[:, None])
    partners, leaders = indices[rows, ranks], np.arange(len(counts))
    while np.any(leaders[rows] != leaders[partners]):
        first = np.minimum(leaders[rows], leaders[partners])
        np.minimum.at(leaders, rows, first)
        np.minimum.at(leaders, partners, first)
    return leaders


@kernel
def _widest_gaps(distances: Array, largest_group: int, counts: Array, chances: Array) -> None:
    for row in range(len(distances)):
        k = distances.shape[1]
        while k and distances[row, k - 1] == np.inf:
            k -= 1
        if k < 2 or distances[row, 0] >= _SMALL_GROUP_RATIO * distances[row, k - 1]:
            continue
        for j in range(min(k - 1, largest_group), 0, -1):
            inner, outer = distances[row, j - 1], distances[row, j]
            if inner > outer * (_SMALL_GROUP_RATIO if j <= _SMALL_GROUP else _LARGE_GROUP_RATIO):
                continue
            later = 0.0
            for i in range(j + 1, k):
                later += i * np.log(distances[row, i] / distances[row, i - 1])
            chance = (1 + j * np.log(outer / inner) / later) ** float(j + 1 - k)
            if inner < 1e-12 * outer:  # equal but for rounding
                chance = 0.0
            if chance < chances[row]:
                counts[row], chances[row] = j, chance
