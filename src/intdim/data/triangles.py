"""Test a user's own distances against the triangle inequality, and spot those that are squares."""

from collections.abc import Callable

import numpy as np

from intdim.arrays import Array
from intdim.findings import Finding

# Distances computed in float32, or through dot products, are off by this share of the largest.
ROUNDING = 1e-5
LANDMARKS = 12

_PATCH_POINTS = 12
_CLEAR_EXCESS, _LEAST_BROKEN = 1.1, 0.005

SQUARES = Finding(
    "squared_distances",
    "The distances are squares, as 1 - cos is, which would halve the estimate; "
    "their square roots were used.",
)
NOT_A_METRIC = Finding(
    "not_a_metric",
    "The distances break the triangle inequality. If they grow as a power of a true distance, the "
    "estimate is the dimension divided by that power.",
    doubt=True,
)


def judge_distances(
    table: Array, landmarks: Array, among: Callable[[Array], Array]
) -> Finding | None:
    """`SQUARES`, `NOT_A_METRIC`, or None for what looks like a true distance.

    `table` holds every point's distance to the few points numbered in `landmarks`, and `among`
    gives the matrix of distances between some points.
    """
    slack = ROUNDING * table.max()
    by_landmark, between = np.ascontiguousarray(table.T), table[landmarks]
    if not any(
        np.any(np.abs(by_landmark - own) > apart[:, None] + slack)
        or np.any(by_landmark + own < apart[:, None] - slack)
        for own, apart in zip(by_landmark, between, strict=True)
    ):
        return None
    # Squares break it at every scale. Bray-Curtis and its like do so only between far points.
    nearest = np.argsort(by_landmark, axis=1)[:, :_PATCH_POINTS]
    patches = np.array([among(points) for points in nearest])
    detours = patches[:, :, :, None] + patches[:, None]
    broken = np.mean(patches[:, :, None] > _CLEAR_EXCESS * detours + slack)
    is_square = all(_are_euclidean_squares(part, slack) for part in (between, *patches))
    return SQUARES if is_square and broken > _LEAST_BROKEN else NOT_A_METRIC


def _are_euclidean_squares(squares: Array, slack: float) -> bool:
    """Schoenberg's test: the dot products that they imply have no negative eigenvalue."""
    products = squares[0] + squares[0, :, None] - squares
    return bool(np.linalg.eigvalsh(products)[0] > -len(squares) * slack)
