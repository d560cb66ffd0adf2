"""Choose rows as if at random, but from the data alone, so that no seed or order of rows counts."""

import numpy as np

from intdim.arrays import Array
from intdim.neighbors.sample import Sample
from intdim.runtime import spans

_CELLS_PER_TASK = 1 << 18


def shuffled(sample: Sample) -> Array:
    """The centres' numbers, ranked by distance from their mean and put in one fixed shuffle."""
    ranked = np.argsort(_remoteness(sample), kind="stable")
    return ranked[np.random.default_rng(0).permutation(len(ranked))]


def thinned(sample: Sample, size: int, order: Array | None = None) -> Sample:
    """A part of the points. Once it is sparse in time, a time window would only cost neighbours."""
    if sample.points is None or sample.size <= size:
        return sample
    part = sample.subset(np.sort((shuffled(sample) if order is None else order)[:size]))
    return part.without_window() if 4 * part.reference.window > size else part


def _remoteness(sample: Sample) -> Array:
    points = sample.points
    if points is None:
        distances = sample.neighbors(min(16, sample.deepest)).distances
        return np.sum(distances, axis=1, where=np.isfinite(distances))
    if points.sparse:
        rows, scale = points.values[points.rows].astype(np.float64), points.scale[points.rows]
        mean = scale @ rows / len(points)
        squares = scale**2 * rows.power(2).sum(axis=1)
        if points.shift is not None:  # each row's own mean, so the shifted rows sum to zero
            mean -= points.shift[points.rows].mean()
            squares -= points.columns * points.shift[points.rows] ** 2
        return squares - 2 * scale * (rows @ mean)

    tasks = spans(len(points), _CELLS_PER_TASK // points.columns)
    origin = points.take(slice(1)).coordinates()  # so that a large offset costs the mean no digits

    def total(span: slice) -> Array:
        return (points.take(span).coordinates() - origin).sum(axis=0)

    mean = origin + np.sum(sample.runtime.map(total, tasks), axis=0) / len(points)

    def squared_lengths(span: slice) -> Array:
        offsets = points.take(span).coordinates() - mean
        return np.einsum("ij,ij->i", offsets, offsets)

    return np.concatenate(sample.runtime.map(squared_lengths, tasks))
