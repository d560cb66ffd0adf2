"""Evidence from distances alone: how fast neighbourhoods grow, octave by octave of rank."""

from dataclasses import dataclass

import numpy as np

from intdim.arrays import Array
from intdim.estimators.default._draws import shuffled
from intdim.neighbors.lists import Neighbors
from intdim.neighbors.sample import Sample

OCTAVES = 8
SHALLOW, DEEP = 32, 2**OCTAVES
_SHALLOW_CENTRES, _DEEP_CENTRES = 2500, 400
STATISTICS = 8


@dataclass(frozen=True, eq=False)
class Probes:
    """Short lists at many centres and long lists at a few, each the first of `order`."""

    order: Array
    shallow: Neighbors
    deep: Neighbors

    @property
    def deep_centres(self) -> Array:
        return self.order[: len(self.deep)]

    def octave(self, number: int) -> tuple[Array, Array]:
        """The distances at ranks 2^number and twice that, from the lists that reach so far."""
        rank = 2**number
        lists = self.shallow if 2 * rank <= self.shallow.k else self.deep
        if 2 * rank > lists.k:
            return np.empty(0), np.empty(0)
        inner, outer = lists.distances[:, rank - 1], lists.distances[:, 2 * rank - 1]
        listed = np.isfinite(outer)
        return inner[listed], outer[listed]


def probe(sample: Sample) -> Probes:
    order = shuffled(sample)
    shallow = sample.neighbors(min(SHALLOW, sample.deepest), order[:_SHALLOW_CENTRES])
    return Probes(
        order, shallow, sample.neighbors(min(DEEP, sample.deepest), order[:_DEEP_CENTRES])
    )


def inverse_dimensions(inner: Array, outer: Array, rank: int) -> Array:
    """Each list's unbiased estimate of 1 / d, with jumps to a far cluster cut down to size."""
    slopes = np.log(outer / inner) / np.sum(1 / np.arange(rank, 2 * rank))
    return np.minimum(slopes, max(10 * np.median(slopes), 1.0))


def growth_statistics(probes: Probes) -> Array:
    """One row per octave; NaN where the lists are too short."""
    table = np.full((OCTAVES, STATISTICS), np.nan)
    for number in range(OCTAVES):
        inner, outer = probes.octave(number)
        if not len(inner):
            break
        slopes = inverse_dimensions(inner, outer, 2**number) + 1e-3
        mean, radii = slopes.mean(), np.log(outer)
        # On the exact law the ratio is independent of the outer radius, so any link is evidence.
        low, middle, high = np.quantile(radii, [0.1, 0.5, 0.9])
        table[number] = (
            -np.log(mean),
            np.log(np.median(slopes) / mean),
            np.log(slopes.std() / mean * 2 ** (number / 2) + 0.05),
            np.log(slopes[radii <= middle].mean() / mean),
            np.log(slopes[radii <= low].mean() / mean),
            np.log((middle - low) / mean + 0.05),
            np.log((high - middle) / mean + 0.05),
            np.mean(outer < inner * (1 + 1e-7)),
        )
    return table


def slope_moments(growth: Array) -> Array:
    """For each octave, the mean of the lists' estimates of 1 / d, and their relative deviation."""
    means = np.maximum(np.exp(-growth[:, 0]) - 1e-3, 1e-9)
    return np.array([means, (np.exp(growth[:, 2]) - 0.05) / 2 ** (np.arange(OCTAVES) / 2)])
