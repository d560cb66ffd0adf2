from functools import cache
from math import lgamma

import numpy as np

from intdim.arrays import Array
from intdim.estimators.registry import Fit, register
from intdim.estimators.shared.guards import guarded_mean
from intdim.kernels import summing_kernel
from intdim.neighbors.sample import Sample

_MOST_DIMENSION = 10_000


@register(
    citation="Johnsson, Soneson and Fontes (2015), Low bias local intrinsic dimension estimation "
    "from expected simplex skewness, IEEE TPAMI",
    needs="coordinates",
    advice="The dimension at each point when it is high and the data is nearly flat.",
    local=True,
    reads_low=False,
    least_k=3,
    least_rows=4,
)
def ess(sample: Sample, *, k: int = 100) -> Fit:
    """Expected simplex skewness: the mean sine of the angles within a centred neighbourhood.

    The k neighbours are centred, and s is the sum over pairs of the area that two span, over the
    sum of the products of their lengths. In a d-ball s = Gamma(d/2)^2 / (Gamma((d+1)/2)
    Gamma((d-1)/2)), inverted by lines between whole dimensions. This is the paper's ESSa with
    triangles. Curvature and noise make it too high, and it cannot go far past k.
    """
    skewness = sample.map_offsets(_skewness, sample.neighbors(k).numbers)
    local = np.interp(skewness, ball_skewness(), np.arange(1, _MOST_DIMENSION + 1), right=np.nan)
    return Fit(guarded_mean(local), local)


@cache
def ball_skewness() -> Array:
    """For the dimensions 1, 2, ..."""
    logs = np.array([lgamma(d / 2) for d in range(1, _MOST_DIMENSION + 2)])
    return np.r_[0.0, np.exp(2 * logs[1:-1] - logs[2:] - logs[:-2])]


def _skewness(offsets: Array) -> Array:
    count = offsets.shape[1]
    offsets -= (np.full(count, 1 / count) @ offsets)[:, None]
    grams = offsets @ offsets.mT
    squares, areas = np.einsum("ijj->ij", grams).copy(), np.zeros(len(grams))
    _add_areas(grams, squares, areas)
    return 2 * areas / (np.sqrt(squares).sum(axis=1) ** 2 - squares.sum(axis=1))


@summing_kernel
def _add_areas(grams: Array, squares: Array, areas: Array) -> None:
    for centre in range(len(grams)):
        total = 0.0
        for i in range(grams.shape[1]):
            for j in range(i):
                area = squares[centre, i] * squares[centre, j] - grams[centre, i, j] ** 2
                total += np.sqrt(abs(area))  # negative only by rounding
        areas[centre] = total
