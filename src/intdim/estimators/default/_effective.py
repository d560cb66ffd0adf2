"""The effective dimension: that of the sphere whose neighbourhoods grow as these do.

The sphere is sampled evenly by as many points. Its distances have a closed form in any dimension,
whole or not, so this takes out the bias of a finite sample without a table or a simulation.
"""

from dataclasses import dataclass

import numpy as np

from intdim.arrays import Array
from intdim.estimators.default._growth import slope_moments

# From the 2nd neighbour, since the first is often a near relative, to the 32nd.
_FIRST_OCTAVE, _END_OCTAVE = 1, 5
FIRST_RANK, LAST_RANK = 2**_FIRST_OCTAVE, 2**_END_OCTAVE
_DIMENSIONS = np.geomspace(0.03, 30_000, 80)


@dataclass(frozen=True)
class Effective:
    """`error` is that of the log: from sampling, and from the drift between the scales used."""

    dimension: float
    error: float


def effective_dimension(growth: Array, size: int, lists: int) -> Effective:
    """From the growth statistics of this many lists, among `size` points."""
    reached = min(int(np.sum(~np.isnan(growth[:, 0]))), int(np.log2(max(size // 4, 2))))
    end = min(reached, _END_OCTAVE)
    octaves = np.arange(min(_FIRST_OCTAVE, max(end - 2, 0)), end)
    ranks = 2 ** np.r_[octaves, end]
    slopes, scatter = slope_moments(growth)[:, octaves]
    rises = slopes * [np.sum(1 / np.arange(rank, 2 * rank)) for rank in ranks[:-1]]
    expected = np.diff(_sphere_log_radii(ranks, size), axis=1)

    def log_dimension(part: slice, factor: float = 1.0) -> float:
        return float(_inverted(factor * rises[part].sum(), expected[:, part].sum(axis=1)))

    # A list's octaves err independently by chance, and together where regions differ.
    by_chance = 1 / ranks[:-1]
    variance = rises**2 @ by_chance + (rises @ np.sqrt(np.maximum(scatter**2 - by_chance, 0))) ** 2
    # Neighbourhoods overlap, so half the points hold all that is independent.
    error = np.sqrt(variance / min(lists, size / 2)) / rises.sum()
    whole, half = log_dimension(slice(None)), (len(rises) + 1) // 2
    sampling = whole - log_dimension(slice(None), 1 + error)
    drift = (log_dimension(slice(half)) - log_dimension(slice(-half, None))) / 4
    return Effective(float(np.exp(whole)), float(np.hypot(sampling, drift)))


def sphere_dimension(rises: Array, first: int, last: int, size: int) -> Array:
    """Of the spheres on which the log radius rises by so much between two ranks."""
    expected = np.diff(_sphere_log_radii(np.array([min(first, last - 1), last]), size))[:, 0]
    return np.exp(_inverted(rises, expected))


def _inverted(rises: Array, expected: Array) -> Array:
    return np.interp(-np.log(rises), -np.log(expected), np.log(_DIMENSIONS))


def _sphere_log_radii(ranks: Array, size: int) -> Array:
    """By dimension and rank. On a d-sphere, a squared chord over 4 has the law Beta(d/2, d/2)."""
    from scipy.special import betaincinv, digamma

    shares = np.exp(digamma(ranks) - digamma(max(size, ranks[-1] + 1)))
    halves = _DIMENSIONS[:, None] / 2
    chords = np.log(np.maximum(betaincinv(halves, halves, shares), 1e-300)) / 2
    return np.where(_DIMENSIONS[:, None] < 0.2, np.log(shares) / _DIMENSIONS[:, None], chords)
