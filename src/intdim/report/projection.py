"""A flat map of some points, from distances alone, so that any metric and sparse data have one."""

from dataclasses import dataclass

import numpy as np

from intdim.arrays import Array
from intdim.estimators.shared.scaling import classical_coordinates
from intdim.findings import InputError
from intdim.neighbors.sample import Sample
from intdim.runtime import single_threaded_blas

_LANDMARKS = 300


@dataclass(frozen=True, eq=False)
class Projection:
    """`share` is the map's mean squared distance over the data's."""

    positions: Array
    share: float


def project(sample: Sample, points: Array) -> Projection:
    """Landmark scaling (de Silva and Tenenbaum, 2004): for Euclidean data, the landmarks' PCA."""
    if sample.points is None:
        raise InputError("A map needs the points; neighbour lists are not enough.")
    landmarks = np.sort(sample.rng().permutation(len(points))[:_LANDMARKS])
    distances = sample.distances(points, points[landmarks])
    distances /= distances.max()
    squares, positions = distances**2, np.zeros((len(points), 2))
    with single_threaded_blas():
        axes = classical_coordinates(distances[landmarks], 2)
        products = (squares[landmarks].mean(axis=0) - squares) / 2
        positions[:, : axes.shape[1]] = products @ axes / np.sum(axes**2, axis=0)
    mapped = np.sum(positions**2, axis=1).mean() + np.sum(axes**2, axis=1).mean()
    return Projection(positions, min(float(mapped / squares.mean()), 1.0))
