"""Check a matrix of distances, and find the copies in it."""

from typing import Any

import numpy as np

from intdim.arrays import Array
from intdim.data.dataset import Dataset
from intdim.data.listed import looks_like_listed
from intdim.data.points import frozen, is_sparse
from intdim.data.triangles import LANDMARKS, ROUNDING, SQUARES, judge_distances, judge_matrix
from intdim.findings import Finding, InputError
from intdim.kernels import kernel
from intdim.runtime import Runtime, spans

_BAND, _TILE = 128, 64


def check_matrix(matrix: Any, runtime: Runtime) -> tuple[Array, float, Finding | None]:
    """Each row's first copy, the largest distance and the verdict on them; or else a refusal."""
    _require_dense(matrix)
    if matrix.shape[0] != matrix.shape[1]:
        raise InputError(
            f"A precomputed distance matrix must be square, not of shape {matrix.shape}. "
            "A condensed matrix, or a list of (i, j, distance), must hold every pair."
        )
    least, largest, asymmetry = _survey(matrix, runtime)
    if not np.isfinite(asymmetry) or min(least, matrix.diagonal().min()) < -ROUNDING * largest:
        require_distances(matrix, "distance matrix")
    row = int(np.argmax(matrix.diagonal()))
    # The square root of a float32 rounding error is what dot products leave on a diagonal.
    if matrix[row, row] > np.sqrt(ROUNDING) * largest:
        raise InputError(
            f"A distance matrix has a zero diagonal, but row {row} has {matrix[row, row]:g} there. "
            "Is it a matrix of similarities?"
        )
    if asymmetry > ROUNDING * largest:
        gaps = (np.abs(matrix[row] - matrix[:, row].astype(float)) for row in range(len(matrix)))
        row, column = next(
            (row, int(gap.argmax())) for row, gap in enumerate(gaps) if gap.max() == asymmetry
        )
        raise InputError(
            f"A distance matrix is symmetric, but row {row}, column {column} is "
            f"{matrix[row, column]:g} and its mirror image is {matrix[column, row]:g}."
        )
    first = np.arange(len(matrix))
    if least <= 0:
        _join_copies(matrix, first)
    landmarks = np.unique(np.linspace(0, len(matrix) - 1, LANDMARKS).astype(int))
    table = matrix[landmarks].T.astype(np.float64)
    table[landmarks, np.arange(len(landmarks))] = 0
    verdict = judge_distances(table, landmarks, lambda rows: matrix[np.ix_(rows, rows)])
    if verdict is not SQUARES:
        second = judge_matrix(matrix, np.flatnonzero(first == np.arange(len(first))))
        verdict = second if second is SQUARES or verdict is None else verdict
    return first, largest, verdict


def looks_like_distances(dataset: Dataset) -> tuple[Finding, ...]:
    """A finding for distances that were passed as points."""
    if is_sparse(values := dataset.values):
        return ()
    if values.shape[0] != values.shape[1] or values.shape[0] < 3:
        return looks_like_listed(dataset)
    step = max(1, len(values) // 256)
    part = values[::step, ::step].astype(np.float64)
    slack = ROUNDING * part.max()
    if slack <= 0 or part.min() < -slack or np.abs(part - part.T).max() > slack:
        return ()
    if values.diagonal().max() > np.sqrt(ROUNDING) * part.max():
        return ()
    message = (
        "The data is symmetric with a zero diagonal, so it looks like a distance matrix, but its "
        "rows were read as points. If it is one, pass --metric precomputed."
    )
    return (Finding("distance_matrix", message, doubt=True),)


def roots(squares: Array) -> Array:
    table = squares.clip(0).astype(np.float64, copy=False)
    return frozen(np.sqrt(table, out=table))


def _require_dense(matrix: Any) -> None:
    if is_sparse(matrix):
        raise InputError(
            "A precomputed matrix must be dense, since an absent entry is not a distance of zero. "
            "For neighbour lists or a sparse neighbour graph, use Neighbors.from_distances."
        )


def require_distances(matrix: Array, role: str) -> None:
    _require_dense(matrix)
    least, largest = float(matrix.min()), float(matrix.max())
    if not (np.isfinite(largest) and least >= -ROUNDING * largest):
        at = np.argmin(matrix) if np.isfinite(largest) else np.argmax(matrix)
        row, column = divmod(int(at), matrix.shape[1])
        raise InputError(
            f"Row {row}, column {column} of the {role} is {matrix[row, column]:g}, "
            "but a distance is finite and not negative."
        )


def _survey(matrix: Array, runtime: Runtime) -> tuple[float, float, float]:
    """The least entry off the diagonal, the largest, and the most that mirror images differ."""

    def band(rows: slice) -> tuple[float, float, float]:
        strip = matrix[rows]
        least = _least_off_diagonal(strip, rows.start)
        return least, float(strip.max()), _asymmetry(matrix, rows.start, rows.stop)

    least, largest, asymmetry = np.transpose(runtime.map(band, spans(len(matrix), _BAND)[::-1]))
    # A missing value shows in NumPy's maximum alone.
    return least.min(), largest.max(), asymmetry.max() if np.isfinite(largest).all() else np.nan


def _least_off_diagonal(strip: Array, first: int) -> float:
    square = strip[:, first : first + len(strip)]
    parts = (
        strip[:, :first],
        strip[:, first + len(strip) :],
        square[~np.eye(len(strip), dtype=bool)],
    )
    return min((float(part.min()) for part in parts if part.size), default=np.inf)


@kernel
def _asymmetry(matrix: Array, start: int, stop: int) -> float:
    """Between these rows, as far as the diagonal, and their mirror images."""
    most = 0  # the bits of floats without a sign are in order too, and integers vectorise
    for left in range(0, stop, _TILE):
        for row in range(np.uint64(start), np.uint64(stop)):
            for column in range(np.uint64(left), np.uint64(min(left + _TILE, stop))):
                gap = abs(np.float64(matrix[row, column]) - np.float64(matrix[column, row]))
                most = max(most, int(np.float64(gap).view(np.int64)))
    return np.int64(most).view(np.float64)


@kernel
def _join_copies(matrix: Array, first: Array) -> None:
    """Point `first` at the first row linked by zeros."""
    for row in range(len(matrix)):
        for column in range(len(matrix)):
            if matrix[row, column] <= 0:
                a, b = row, column
                while first[a] != a or first[b] != b:
                    a, b = first[a], first[b]
                first[max(a, b)] = min(a, b)
    for row in range(len(first)):
        first[row] = first[first[row]]
