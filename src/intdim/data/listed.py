"""Distances that are saved as a list: condensed, as SciPy does, or as rows of (i, j, distance)."""

import math
from contextlib import suppress
from dataclasses import replace

import numpy as np

from intdim.arrays import Array
from intdim.data.dataset import Dataset
from intdim.data.points import frozen
from intdim.data.triangles import ROUNDING
from intdim.findings import Finding

#: With fewer points, any column of numbers may pass for their distances.
_LEAST_POINTS, _TRIANGLES, _GLANCE = 10, 2000, 256


def looks_like_listed(dataset: Dataset) -> tuple[Finding, ...]:
    """A doubt for a list of distances that was passed as points."""
    values = _with_named_ends(dataset)
    remedy = 'If so, pass metric="precomputed" (--metric precomputed).'
    if values.shape[1] == 1 and (points := _points_of_column(values[:, 0])):
        what = f"The one column looks like the distances between {points:,} points"
    elif (pairs := _pairs(values)) is None or pairs[2] < _LEAST_POINTS:
        return ()
    elif _is_complete(*pairs):
        what = f"The rows look like (i, j, distance) for each pair of {pairs[2]:,} points"
    elif _lists_neighbors(*pairs):
        what = f"The rows look like (i, j, distance) for the neighbours of {pairs[2]:,} points"
        remedy = "If so, give each point's distances as a row to Neighbors.from_distances."
    else:
        return ()
    message = f"{what}, but each row was read as a point. {remedy}"
    return (Finding("distance_matrix", message, doubt=True),)


def as_square(dataset: Dataset) -> Dataset:
    """The matrix that a list of all distances stands for; anything else as it is."""
    values = dataset.values
    if not isinstance(values, np.ndarray) or values.ndim != 2 or len(values) == values.shape[1]:
        return dataset
    if (matrix := _square(_with_named_ends(dataset))) is None:
        return dataset
    return replace(dataset, values=frozen(matrix), columns=None, labels={}, id_column=None)


def _with_named_ends(dataset: Dataset) -> Array:
    """Where a table's two other columns name the points, they are among its labels."""
    values = dataset.values
    if values.shape[1] != 1 or len(dataset.labels) < 2:
        return values
    ends = [np.asarray(cells) for cells in list(dataset.labels.values())[-2:]]
    if any(cells.shape != (len(values),) for cells in ends):
        return values
    names = np.concatenate([cells.astype(np.dtypes.StringDType()) for cells in ends])
    with suppress(ValueError, OverflowError):
        names = names.astype(np.int64)  # so that 2 comes before 10
    return np.c_[np.unique(names, return_inverse=True)[1].reshape(2, -1).T, values]


def _square(values: Array) -> Array | None:
    if 1 in values.shape and _condensed_points(values.size):
        from scipy.spatial.distance import squareform

        return squareform(values.ravel())
    if values.shape[1] == 1 and (side := math.isqrt(len(values))) ** 2 == len(values):
        return values.reshape(side, side)
    if (pairs := _pairs(values)) is not None and _is_complete(*pairs):
        first, second, points = pairs
        matrix = np.zeros((points, points), values.dtype)
        matrix[second, first] = values[:, 2]
        matrix[first, second] = values[:, 2]  # a pair that is listed both ways keeps both values
        return matrix
    return None


def _condensed_points(count: int) -> int:
    points = (1 + math.isqrt(1 + 8 * count)) // 2
    return points if points * (points - 1) == 2 * count else 0


def _points_of_column(column: Array) -> int:
    """How many points these are the distances, or squared distances, of; 0 if they cannot be."""
    side = math.isqrt(len(column))
    if side >= _LEAST_POINTS and side**2 == len(column) and not column[:: side + 1].any():
        square = column.reshape(side, side)[:_GLANCE, :_GLANCE]
        if square.min() >= 0 and np.allclose(square, square.T, atol=0):
            return side
    if (points := _condensed_points(len(column))) < _LEAST_POINTS or column.min() < 0:
        return 0
    corners = np.sort(np.random.default_rng(0).integers(points, size=(3, _TRIANGLES)), axis=0)
    a, b, c = corners[:, np.diff(corners, axis=0).all(axis=0)]
    places = [i * points - i * (i + 1) // 2 + j - i - 1 for i, j in ((a, b), (a, c), (b, c))]
    sides = np.sqrt(column[np.array(places)], dtype=float)
    return points if np.all(2 * sides.max(axis=0) <= sides.sum(axis=0) * (1 + ROUNDING)) else 0


def _pairs(values: Array) -> tuple[Array, Array, int] | None:
    """Each row's two points and their number, if the rows name different pairs."""
    if values.shape[1] != 3 or np.any(values[:_GLANCE, :2] % 1) or not values.min() >= 0:
        return None
    names, ends = np.unique(values[:, :2], return_inverse=True)
    first, second = ends.reshape(-1, 2).T
    if len(np.unique(first * len(names) + second)) < len(values) or np.any(names % 1):
        return None
    # The pixels of a picture are pairs too, but its diagonal is not zero.
    is_apart = len(names) > 3 and not values[first == second, 2].any()
    return (first, second, len(names)) if is_apart else None


def _is_complete(first: Array, second: Array, points: int) -> bool:
    codes = np.minimum(first, second) * points + np.maximum(first, second)
    return _condensed_points(len(np.unique(codes[first != second]))) == points


def _lists_neighbors(first: Array, second: Array, points: int) -> bool:
    """Every point has as many rows, and they name other points, not the same few as a grid does."""
    counts = np.bincount(first, minlength=points)
    is_even = counts.min() == counts.max() > 1 and 2 * counts[0] <= points
    return bool(is_even and 2 * len(np.unique(second)) > points)
