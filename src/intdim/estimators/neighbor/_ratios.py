"""The law of the ratio of two neighbour distances.

Where the density is locally even, (r_a / r_b)^d is Beta(a, b - a), whatever that density.
"""

import numpy as np

from intdim.arrays import Array
from intdim.estimators.shared.guards import present, untied

_MOST_STEPS = 100


def log_ratios(distances: Array, inner: int, outer: int) -> Array:
    """ln(r_outer / r_inner) for each point, with NaN for a tie. Ranks count from 1."""
    return untied(np.log(distances[:, outer - 1] / distances[:, inner - 1]))


def most_likely(distances: Array, inner: int, outer: int) -> float:
    """The dimension of greatest likelihood, from the points whose two distances differ."""
    logs, between = present(log_ratios(distances, inner, outer)), outer - inner - 1
    dimension = np.sum(1 / np.arange(inner, outer)) / logs.mean()
    # The score times d is convex and falling, so Newton's steps converge from any start.
    for _ in range(_MOST_STEPS if between else 0):
        x = dimension * logs
        odds = x / np.expm1(np.minimum(x, 700))
        score = 1 + between * odds.mean() - inner * x.mean()
        step = score / (inner * x.mean() - between * np.mean(odds * (1 - x - odds)))
        dimension *= 1 + step
        if abs(step) < 1e-7:
            break
    return float(dimension)


def doubling_dimensions(distances: Array, k: int) -> Array:
    """At each point, the d for which the count within r grows as r^d from rank k / 2 to k."""
    half = (k + 1) // 2
    return np.log(k / half) / log_ratios(distances, half, k)
