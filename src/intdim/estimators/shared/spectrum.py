"""Principal components of a whole sample, from blocks of it that stay in cache."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from intdim.arrays import Array
from intdim.data.points import Points, require_room
from intdim.estimators.shared.flatness import far_rows
from intdim.estimators.shared.guards import affordable
from intdim.findings import Finding
from intdim.kernels import inner_kernel, kernel
from intdim.neighbors.sample import Sample
from intdim.runtime import spans

_LARGEST_MATRIX = 4096
_CELLS_PER_BLOCK = 1 << 16
# Products in float32 are right to about 1e-7 of the largest variance.
_LEAST_IN_FLOAT32 = 1e-3
# A task of fewer multiplications than this does not repay starting a thread.
_WORK_PER_TASK = 1 << 25


@dataclass(frozen=True, eq=False)
class Spectrum:
    """The min(rows - 1, columns) variances, largest first and zero below rounding error.

    `axes`, where asked for, has one column for each leading variance that is not zero.
    """

    variances: Array
    rows: int
    columns: int
    findings: tuple[Finding, ...] = ()
    axes: Array | None = None
    constant_columns: int = 0

    @property
    def rank(self) -> int:
        return int(np.count_nonzero(self.variances))


def spectrum_of(sample: Sample, axes: int = 0, least: float = 0.0) -> Spectrum:
    """The covariance's eigenvalues (divisor n), and up to `axes` eigenvectors.

    A caller that has no use for variances below `least` times the largest gets no axes for them,
    and lets float32 data be multiplied in float32, in half the time.
    """
    findings: tuple[Finding, ...] = ()
    if min(sample.size, sample.reference.columns) > _LARGEST_MATRIX:
        sample, findings = affordable(sample, _LARGEST_MATRIX)
    rows, columns = sample.size, sample.reference.columns
    narrow = least >= _LEAST_IN_FLOAT32 and sample.reference.values.dtype == np.float32
    products, squares = _scatter(sample, narrow) if rows > columns else _row_products(sample)
    findings += far_rows(squares)
    constant = int(np.count_nonzero(np.diag(products) == 0)) if rows > columns else 0
    values, vectors = np.linalg.eigh(products) if axes else (np.linalg.eigvalsh(products), None)
    variances = floored(values[::-1][: rows - 1] / rows, max(rows, columns))
    if vectors is not None:
        vectors = vectors[:, ::-1][:, : min(axes, int(np.sum(variances > least * variances[0])))]
        if rows <= columns:
            if sample.reference.sparse:
                require_room(vectors.shape[1], columns)
            blocks = _column_blocks(sample.reference, slice(0, columns))
            vectors = np.concatenate([block.T @ vectors for block in blocks])
            vectors /= np.linalg.norm(vectors, axis=0)
    return Spectrum(variances, rows, columns, findings, vectors, constant)


def principal_scores(sample: Sample, axes: Array | None) -> Array:
    """The centred points' coordinates along `axes`."""
    assert axes is not None
    points, origin, axes = sample.reference, _origin(sample.reference), np.ascontiguousarray(axes)

    def project(span: slice) -> Array:
        blocks = spans(span.stop - span.start, _block_rows(points.columns))
        return np.concatenate(
            [(points.take(span).take(b).coordinates() - origin) @ axes for b in blocks]
        )

    tasks = spans(len(points), max(256, _WORK_PER_TASK // axes.size))
    scores = np.concatenate(sample.runtime.map(project, tasks, "Projecting"))
    scores -= scores.mean(axis=0)
    return scores


def moments(sample: Sample) -> tuple[Array, Array]:
    """Each column's mean and variance."""
    points, origin = sample.reference, _origin(sample.reference)

    def sums(span: slice) -> Array:
        offsets = points.take(span).coordinates() - origin
        return np.array([offsets.sum(axis=0), np.einsum("ij,ij->j", offsets, offsets)])

    tasks = spans(len(points), _block_rows(points.columns))
    mean, square = np.sum(sample.runtime.map(sums, tasks, "Summing"), axis=0) / len(points)
    return origin + mean, np.maximum(square - mean**2, 0)


def floored(values: Array, size: int) -> Array:
    """Descending eigenvalues, with zero for those that rounding alone could have made."""
    return np.where(values > values[..., :1] * max(size, 64) * np.finfo(float).eps, values, 0.0)


def _scatter(sample: Sample, narrow: bool) -> tuple[Array, Array]:
    """The columns' centred products, and each row's squared distance from the middle."""
    points, origin = sample.reference, _origin(sample.reference)
    squares, size, columns = np.empty(len(points)), _block_rows(points.columns), points.columns
    width = columns if columns < 32 else -(-columns // 16) * 16  # BLAS is faster on whole vectors

    def accumulate(span: slice) -> Array:
        # The last row holds the column sums.
        total, numbers, out = np.zeros((columns + 1, columns)), points.rows[span], squares[span]
        room = np.zeros((min(size, len(numbers)), width), np.float32 if narrow else float)
        for part in spans(len(numbers), size):
            source = points.values, numbers[part], points.scale
            if points.sparse:
                dense = Points.of(points.take(span).take(part).coordinates())
                source = dense.values, dense.rows, dense.scale
            block = room[: len(source[1])]
            _centre(*source, origin, block, total[-1], out[part])
            total[:-1] += (block.T @ block)[:columns, :columns]
        return total

    total = _summed(sample, accumulate, len(points), points.columns)
    return total[:-1] - np.outer(total[-1], total[-1] / len(points)), squares


@kernel
def _centre(
    values: Array,
    rows: Array,
    scale: Array,
    origin: Array,
    block: Array,
    sums: Array,
    squares: Array,
) -> None:
    """Fill `block` with offsets from the origin, and take their sums and squared lengths."""
    for i in range(len(rows)):
        source, factor, target = values[rows[i]], scale[rows[i]], block[i]
        for column in range(len(origin)):
            target[column] = source[column] * factor - origin[column]
            sums[column] += target[column]
        squares[i] = _squared_length(target)


@inner_kernel
def _squared_length(offset: Array) -> float:
    total = offset[0] - offset[0]  # zero, in the type of the entries
    for column in range(len(offset)):
        total += offset[column] * offset[column]
    return total


def _row_products(sample: Sample) -> tuple[Array, Array]:
    points = sample.reference

    def accumulate(span: slice) -> Array:
        total = np.zeros((len(points), len(points)))
        for block in _column_blocks(points, span):
            total += block @ block.T
        return total

    products = _summed(sample, accumulate, points.columns, len(points))
    return products, np.diag(products)


def _summed(sample: Sample, accumulate: Callable[[slice], Array], length: int, side: int) -> Array:
    """The split ignores the thread count, so sums do too; it keeps few large matrices alive."""
    tasks = int(np.clip(length * side**2 // _WORK_PER_TASK, 1, np.clip((1 << 24) // side**2, 2, 8)))
    total, *others = sample.runtime.map(accumulate, spans(length, -(-length // tasks)), "Summing")
    for other in others:
        total += other
    return total


def _origin(points: Points) -> Array:
    """A place among the points, so that a large offset costs the products no digits."""
    few = points.take(slice(None, None, len(points) // 16 + 1)).coordinates()
    return np.sort(few, axis=0)[len(few) // 2]


def _block_rows(columns: int) -> int:
    """Enough to keep the products efficient, within 32 MB."""
    return max(min(2048, (1 << 22) // columns), _CELLS_PER_BLOCK // columns, 1)


def _column_blocks(points: Points, span: slice) -> Iterator[Array]:
    # Sparse columns are cheap to cut only in the other layout.
    values = points.values[points.rows].tocsc() if points.sparse else points.values
    for start in range(span.start, span.stop, 512):
        columns = slice(start, min(start + 512, span.stop))
        block = values[:, columns].toarray() if points.sparse else values[points.rows, columns]
        block = block * points.scale[points.rows, None]
        if points.shift is not None:
            block -= points.shift[points.rows, None]
        block -= block[0].copy()
        block -= block.mean(axis=0)
        yield block
