"""Close pairs of points, and the power laws fitted to them."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from intdim.arrays import Array
from intdim.estimators.shared.guards import outlier_fence
from intdim.findings import Finding, InputError, counted, require_between, require_integer
from intdim.neighbors.lists import Neighbors
from intdim.neighbors.near_copies import SCREEN_DEPTH
from intdim.neighbors.sample import Sample

_MOST_PAIRS = 4_000_000
_PILOT_ROWS = 300


@dataclass(frozen=True)
class Pairs:
    """Pairs of point numbers with their distances; each stands for `weight` pairs."""

    first: Array
    second: Array
    lengths: Array
    weight: float = 1.0


def close_pairs(sample: Sample, radius: float, thin: bool = True) -> Iterator[Pairs]:
    """Batches that hold each pair nearer than `radius` once.

    A pair is missing from the search already made only if both points' lists end inside the
    radius, so only those points are searched again. If they alone make over 4 million pairs, as
    in a tight cluster, a random share of them stands for the rest, if `thin`.
    """
    lists, everyone = _lists(sample), np.arange(len(sample))
    crowded = lists.distances[:, -1] < radius
    first, second, lengths = _entries(lists, everyone, radius)
    once = ~crowded[first] & (crowded[second] | (first < second))
    yield Pairs(first[once], second[once], lengths[once])

    rows, weight = np.flatnonzero(crowded), 1.0
    if (possible := len(rows) * (len(rows) - 1) / 2) > _MOST_PAIRS and thin:
        shuffled = sample.rng().permutation(rows)
        pilot = sample.distances(shuffled[:_PILOT_ROWS], shuffled[-_PILOT_ROWS:])
        excess = max(possible * np.mean(pilot < radius) / _MOST_PAIRS, 1)
        rows = np.sort(shuffled[: int(len(rows) / np.sqrt(excess))])
        weight = possible / (len(rows) * (len(rows) - 1) / 2)
    if len(rows) > 1:
        for centres, found in sample.subset(rows).within(radius):
            first, second, lengths = _entries(found, centres, radius)
            once = first < second
            yield Pairs(rows[first[once]], rows[second[once]], lengths[once], weight)


def pair_counts(sample: Sample, radii: Array) -> Array:
    """The number of pairs nearer than each radius."""
    counts = np.zeros(len(radii))
    for pairs in close_pairs(sample, radii.max()):
        counts += [pairs.weight * np.count_nonzero(pairs.lengths < radius) for radius in radii]
    return counts


def spacing(sample: Sample) -> tuple[float, float]:
    """The mean and deviation of the distance to the nearest neighbour, strays left out."""
    nearest = _lists(sample).distances[:, 0]
    nearest = nearest[nearest <= outlier_fence(nearest)]
    mean, deviation = nearest.mean(), nearest.std()
    if deviation < 1e-6 * mean:
        raise InputError(
            "Nearly every point is equally far from its nearest neighbour, as on a grid, so this "
            "method has no range of scales to read. Try the default method."
        )
    return float(mean), float(deviation)


def median_radii(sample: Sample, k_min: int, k: int) -> Array:
    """The median distances to neighbours `k_min` and `k`."""
    if require_integer("k_min", k_min, 1) >= k:
        raise InputError(f"k_min must be below k = {k}, not {k_min}.")
    radii = np.median(sample.neighbors(k).distances[:, [k_min - 1, k - 1]], axis=0)
    if radii[1] < radii[0] * (1 + 1e-6):
        raise InputError(f"Neighbours {k_min} and {k} are at tied distances; widen that range.")
    return radii


def crowding(sample: Sample, radius: float, k: int = 0) -> tuple[Finding, ...]:
    """Whether a radius chosen for the typical point is far too wide for a dense part."""
    lists = sample.neighbors(min(max(k, SCREEN_DEPTH), sample.deepest))
    crowded = np.count_nonzero(lists.distances[:, -1] < radius / 2)
    # Fewer than this cannot make a tenth of the close pairs.
    if crowded**2 < len(sample) / 5:
        return ()
    message = (
        f"The density is too uneven for one radius: {counted(crowded, 'point')} lie far closer "
        "together than the rest and pull the estimate down. Try the default method."
    )
    return (Finding("uneven_density", message, doubt=True),)


def given_lengths(name: str, values: Any, sample: Sample) -> Array:
    """The user's lengths, ascending, in the sample's unit."""
    listed = values if isinstance(values, list | tuple) else np.atleast_1d(values).tolist()
    lengths = np.unique([require_between(f"Each of {name}", value, 0) for value in listed])
    if len(lengths) < 2:
        raise InputError(f"{name} must hold at least two different lengths, not {values!r}.")
    return lengths / sample.unit


def _lists(sample: Sample) -> Neighbors:
    return sample.known or sample.neighbors(max(min(SCREEN_DEPTH, sample.deepest), 1))


def _entries(lists: Neighbors, centres: Array, radius: float) -> tuple[Array, Array, Array]:
    near = lists.distances < radius
    return np.repeat(centres, near.sum(axis=1)), lists.numbers[near], lists.distances[near]
