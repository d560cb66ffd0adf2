from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from intdim.arrays import Array
from intdim.estimators.registry import Fit, register
from intdim.estimators.tail._tail import CITATION, Tail, depth, fit_tail
from intdim.estimators.tail._weighted import Weights, by_offsets, by_ranks
from intdim.findings import InputError
from intdim.neighbors.sample import Sample

_INVERSE_DIMENSIONS = np.array([1e-6, 0.25, 0.5, 1, 2, 4])
_LATTICE_POINTS, _LATTICE_STEP = 2584, 1597  # Fibonacci numbers, which spread points evenly
_EXACT_UP_TO = 200


@register(citation=CITATION, needs="neighbors", local=True, depth=depth)
def rv(
    sample: Sample,
    *,
    k: int = 100,
    radius: float | None = None,
    ranks: Sequence[int] | None = None,
    offsets: Sequence[float] | None = None,
    weights: Weights = None,
) -> Fit:
    """Regularly varying functions: weighted growth of the count with the radius.

    By default this is the paper's J = 2 form on ranks k / 2, 3k / 4 and k, with its misprints
    mended, and an exact interval. `ranks` or `offsets` (the paper's tau times delta)
    choose other radii, with `weights` a list, "equal" or "least_variance".
    """
    if ranks is not None and (offsets is not None or radius is not None):
        raise InputError("ranks cannot be combined with offsets or a radius.")
    if ranks is not None:
        tail = by_ranks(ranks, weights, k)
    elif offsets is not None:
        tail = by_offsets(offsets, weights)
    elif weights is not None:
        raise InputError("weights need ranks or offsets to apply to.")
    else:
        tail = Tail(_estimate, _pivot_mean, _pivot_quantile, least_k=3)
    return fit_tail(sample, tail, k, radius)


def _estimate(distances: Array) -> Array:
    k = distances.shape[-1]
    return _from_three(
        k, distances[..., k // 2 - 1], distances[..., 3 * k // 4 - 1], distances[..., -1]
    )


def _from_three(k: int, inner: Array, middle: Array, outer: Array | float) -> Array:
    """The paper's ratio with both parts multiplied by r_k - r_b, so that a tie divides nothing."""
    a, b = k // 2, 3 * k // 4
    outer_gap, inner_gap = outer - middle, middle - inner
    counts = outer_gap * np.log(k / b) + inner_gap * np.log(b / a)
    return counts / (outer_gap * np.log(outer / middle) + inner_gap * np.log(middle / inner))


@lru_cache(maxsize=512)
def _pivots(k: int) -> Array:
    """Sorted pivots at each tabulated 1 / d, by quadrature over two independent beta ratios."""
    from scipy.special import betaincinv

    a, b = k // 2, 3 * k // 4
    steps = np.arange(_LATTICE_POINTS)
    chances = (steps + 0.5) / _LATTICE_POINTS
    middle = betaincinv(b, k - b, chances)
    inner = middle * betaincinv(a, b - a, chances)[steps * _LATTICE_STEP % _LATTICE_POINTS]
    powers = _INVERSE_DIMENSIONS[:, None]
    return np.sort(1 / (powers * _from_three(k, inner**powers, middle**powers, 1.0)), axis=1)


def _tabulated(k: int) -> Array:
    """Large k rescale one table: the bias shrinks as 1 / k, and the spread as its root."""
    if k <= _EXACT_UP_TO:
        return _pivots(k)
    table = _pivots(_EXACT_UP_TO)
    mean, shrink = table.mean(axis=1, keepdims=True), _EXACT_UP_TO / k
    return 1 + (mean - 1) * shrink + (table - mean) * np.sqrt(shrink)


def _pivot_mean(dimension: Array, k: int) -> Array:
    return np.interp(1 / dimension, _INVERSE_DIMENSIONS, _tabulated(k).mean(axis=1))


def _pivot_quantile(dimension: Array, k: int, probability: float) -> Array:
    quantiles = np.quantile(_tabulated(k), probability, axis=1, method="hazen")
    return np.interp(1 / dimension, _INVERSE_DIMENSIONS, quantiles)
