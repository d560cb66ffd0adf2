"""Evidence from the whole set, which noise between neighbours does not hide."""

import numpy as np

from intdim.arrays import Array

WHOLE_AXES, UNEXPLAINED_AXES = 160, 64

_MOST_STEPS, _CUBIC_STEPS = 20, 7
_MOMENT_ROWS = 1000


def are_typical(rows: Array) -> Array:
    """False for the few rows so far out that each would make a direction of its own."""
    offsets = rows - np.median(rows[:64], axis=0)
    squares = np.einsum("ij,ij->i", offsets, offsets)
    return squares <= 4 * np.quantile(squares, 0.95)


def without_outliers(rows: Array) -> Array:
    """The typical rows, centred."""
    rows = rows[are_typical(rows)] - rows[0]
    return rows - rows.mean(axis=0)


def unexplained_variances(scores: Array) -> Array:
    """A spectrum in which each direction counts only what the earlier ones cannot predict.

    Each step takes the direction of most remaining variance as a new coordinate, and removes from
    all the rest their best fit by a polynomial in the coordinates so far. Curvature is predictable
    and goes; a further dimension, however thin, stays.
    """
    scores = scores[:, :UNEXPLAINED_AXES]
    rows, axes = scores.shape
    rest, found = scores.T @ scores, list[float]()
    basis, size = np.empty((rows // 3 + 1, rows)), 1
    basis[0] = rows**-0.5
    coordinates = np.empty((0, rows))
    while True:
        variances, directions = np.linalg.eigh(rest / (rows - size))
        if len(found) == min(axes - 1, _MOST_STEPS) or variances[-1] < 1e-11 * max([0, *found]):
            break
        new = scores @ directions[:, -1]
        new -= (coordinates @ new) @ coordinates / rows
        coordinates = np.vstack([coordinates, new / max(new.std(), 1e-300)])
        terms = _new_terms(coordinates)
        if size + len(terms) > len(basis):
            break
        found.append(variances[-1])
        terms = _orthonormal(terms, basis[:size])
        basis[size : size + len(terms)] = terms
        size += len(terms)
        explained = terms @ scores
        rest -= explained.T @ explained
    return np.r_[found, variances[::-1][: axes - len(found)]]


def _new_terms(coordinates: Array) -> Array:
    """The products that hold the last coordinate: of two, and of three while they are few."""
    factors = [np.ones((1, coordinates.shape[1])), coordinates]
    if len(coordinates) <= _CUBIC_STEPS:
        first, second = np.triu_indices(len(coordinates))
        factors.append(coordinates[first] * coordinates[second])
    return np.vstack(factors) * coordinates[-1]


def _orthonormal(terms: Array, basis: Array) -> Array:
    """A basis of what these terms add; on a sphere, say, one square is given by the others."""
    scale = np.vdot(terms, terms)
    terms = terms - (terms @ basis.T) @ basis
    squares, mixes = np.linalg.eigh(terms @ terms.T)
    adds = squares > 1e-9 * scale
    return (mixes[:, adds] / np.sqrt(squares[adds])).T @ terms


def direction_moments(scores: Array) -> Array:
    """How far the rows are from a Gaussian of the same spectrum, as they are and when whitened.

    The third and fourth moments of the cosines between rows sum the squares of all cumulants of
    that order, so they grow with every coordinate that is a function of others.
    """
    scores = scores[:_MOMENT_ROWS] / np.abs(scores[:, 0]).max()
    moments = []
    for rows in (scores, scores / np.maximum(scores.std(axis=0), 1e-30)):
        squares = np.einsum("ij,ij->i", rows, rows) + 1e-30
        units = (rows / np.sqrt(squares)[:, None]).astype(np.float32)
        cosines = (units @ units.T).ravel()
        cosines[:: len(units) + 1] = 0
        seconds, pairs = cosines * cosines, len(units) * (len(units) - 1)
        count = pairs / max(float(seconds.sum()), 1e-3)  # the axes of an even sphere like this
        third, fourth = (float(seconds @ other) / pairs for other in (cosines, seconds))
        moments += [
            np.log(count),
            np.log(squares.var() / squares.mean() ** 2 * count / 2 + 0.003),
            np.arcsinh(3 * third * count**2),
            np.arcsinh((fourth * count * (count + 2) - 3) * count),
        ]
    return np.array(moments)
