"""Ranges of neighbour ranks, and the mean distance at each."""

import numpy as np

from intdim.arrays import Array
from intdim.estimators.shared.guards import ordinary, present, untied
from intdim.findings import InputError, require_integer
from intdim.neighbors.sample import Sample


def lowest_rank(k_min: int | None, k: int, least: int, spare: int = 0) -> int:
    """The bottom of a range of ranks, half of k by default, and `spare` or more below k."""
    k_min = max(k // 2, least) if k_min is None else require_integer("k_min", k_min, least)
    if k_min > k - spare:
        raise InputError(f"k_min = {k_min} needs k of at least {k_min + spare}, not {k}.")
    return k_min


def mean_distances(sample: Sample, k: int) -> Array:
    """The mean distance to the neighbour of each rank, over all points but far outliers."""
    distances = sample.neighbors(k).distances
    means = distances[ordinary(distances[:, -1])].mean(axis=0)
    present(untied(np.log(means[-1:] / means[0])))
    return means
