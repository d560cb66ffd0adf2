"""Test a user's own distances against the triangle inequality, and spot those that are squares."""

from collections.abc import Callable

import numpy as np

from intdim.arrays import Array
from intdim.findings import Finding

# Distances computed in float32, or through dot products, are off by this share of the largest.
ROUNDING = 1e-5
LANDMARKS = 12

_PATCH_POINTS, _FEW_ROWS, _MANY_ROWS = 12, 96, 2048
_EVEN = 0.06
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


PERHAPS_SQUARES = Finding(
    "perhaps_squared",
    "The distances could be 1 - cos, which is a square and halves the estimate. If they are, pass "
    'their square roots, or the points with metric="cosine".',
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


def judge_matrix(matrix: Array, rows: Array) -> Finding | None:
    """Know the squares of many dimensions, which break no triangle, among these distinct rows.

    Their roots are Euclidean and they are not. That is true of Manhattan distances too, but those
    make flat triangles, or take few values, or imply dot products of full rank.
    """

    def among(most: int) -> Array:
        chosen = rows[:: (len(rows) - 1) // most + 1]
        part = matrix[np.ix_(chosen, chosen)].astype(np.float64)
        np.fill_diagonal(part, 0)
        return part

    few = among(_FEW_ROWS)
    slack = ROUNDING * few.max()
    if len(few) < _FEW_ROWS // 4:
        return None
    # A few points that are all about equally far apart fit into a space under any power.
    is_even = few[few > 0].std() < _EVEN * few.mean()
    tested = among(_MANY_ROWS // 2) if is_even else few
    if _are_euclidean_squares((tested / tested.max()) ** 2, ROUNDING / 10**is_even):
        return None
    flat = np.count_nonzero(np.abs(few[0, 1:, None] + few[1:, 1:] - few[0, 1:]) < slack) - len(few)
    if flat > len(few) / 8 or 4 * len(np.unique(few.astype(np.float32))) < few.size:
        return None
    if not _are_euclidean_squares(few, slack):
        return None
    many = among(_MANY_ROWS)
    if _have_low_rank(_products(many / many.max())):
        return SQUARES
    # With fewer rows than the points had columns, cosines are only plausible.
    are_cosines = many.max() <= 2 and _has_no_negative_axis(1 - many, ROUNDING)
    return PERHAPS_SQUARES if are_cosines else None


def _have_low_rank(products: Array) -> bool:
    from scipy.linalg.lapack import dpstrf

    factor, order, rank, _ = dpstrf(products, tol=ROUNDING)
    left, rest = factor[:rank, rank:][:, :64], order[rank:][:64] - 1
    misfit = products[np.ix_(rest, rest)] - left.T @ left
    return len(rest) > 8 and bool(np.abs(misfit).max() < 100 * ROUNDING)


def are_known_squares(table: Array, points: Array, landmarks: Array) -> bool:
    """Whether the points' distances to the landmarks go as 1 - cos, 1 - r or Euclidean squares."""
    from scipy.spatial.distance import cdist

    def fits(metric: str) -> bool:
        known = cdist(points, landmarks, metric)
        return bool(np.abs(known / known.max() - table / table.max()).max() < 10 * ROUNDING)

    with np.errstate(all="ignore"):  # on bits, Manhattan distances are squares too
        return any(map(fits, ("cosine", "correlation", "sqeuclidean"))) and not fits("cityblock")


def _products(squares: Array) -> Array:
    """Twice the dot products of the offsets from the first point."""
    return squares[0] + squares[0, :, None] - squares


def _are_euclidean_squares(squares: Array, slack: float) -> bool:
    """Schoenberg's test: the dot products that they imply have no negative eigenvalue."""
    return _has_no_negative_axis(_products(squares), slack)


def _has_no_negative_axis(products: Array, slack: float) -> bool:
    try:
        np.linalg.cholesky(products + len(products) * slack * np.eye(len(products)))
    except np.linalg.LinAlgError:
        return False
    return True
