"""Small pieces of the data: neighbourhoods, k-means cells, and their spectra."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from threadpoolctl import threadpool_limits

from intdim.arrays import Array
from intdim.data.points import Points
from intdim.estimators.shared.spectrum import floored
from intdim.findings import InputError, filtered, require_integer
from intdim.neighbors.graphs import among_points
from intdim.neighbors.sample import Sample
from intdim.runtime import spans


def products(patches: Array) -> Array:
    """The smaller of the two product matrices of each (point, column) array."""
    return patches.mT @ patches if patches.shape[-2] > patches.shape[-1] else patches @ patches.mT


def spectra(patches: Array) -> Array:
    """The squared singular values of each (point, column) array, largest first."""
    return floored(np.linalg.eigvalsh(products(patches))[..., ::-1], max(patches.shape[-2:]))


def centred_spectra(patches: Array) -> Array:
    return spectra(patches - patches.mean(axis=-2, keepdims=True))


def neighborhood_spectra(sample: Sample, indices: Array, centres: Array | None = None) -> Array:
    """For each row of `indices`, the variances that so many points can have, times their number."""
    width = min(indices.shape[1] - 1, sample.reference.columns)

    def reduce(offsets: Array) -> Array:
        # The offsets of sparse rows leave out the columns that they do not use.
        values = centred_spectra(offsets)[:, :width]
        return np.pad(values, ((0, 0), (0, width - values.shape[1])))

    return sample.map_offsets(reduce, indices, centres)


def codebook(sample: Sample, cells: int) -> Array:
    """The k-means centres of a random few dozen points per cell."""
    from sklearn.cluster import KMeans

    if 2 * require_integer("cells", cells, 1) > sample.size:
        raise InputError(f"{cells:,} cells take at least {2 * cells:,} distinct rows.")
    most = max(4 * cells, min(max(30 * cells, 5000), (1 << 24) // sample.reference.columns))
    training = sample.reference.take(among_points(sample).draw(most)).coordinates()
    # Careful seeding matters for a few cells and is slow for many.
    seeding = "k-means++" if cells <= 32 else "random"
    seed = int(sample.rng().integers(1 << 31))
    means = KMeans(cells, init=seeding, n_init=1, max_iter=30, random_state=seed, copy_x=False)
    with k_means_on(sample.runtime.threads):
        return np.asarray(means.fit(training).cluster_centers_)


@contextmanager
def k_means_on(threads: int) -> Iterator[None]:
    from sklearn.exceptions import ConvergenceWarning

    # An empty cell is simply unused.
    with threadpool_limits(threads, "openmp"), filtered("ignore", ConvergenceWarning):
        yield


def nearest_cells(sample: Sample, points: Points, centres: Array) -> Array:
    """Each point's nearest and second nearest centre; a point may lie on one."""
    found, cells = [], np.arange(len(centres))
    for span in spans(len(points), max(256, (1 << 22) // max(centres.shape))):
        block = points.take(span).coordinates()
        joint = Sample.of(np.concatenate([centres, block]), sample.runtime.local())
        distances = joint.distances(len(centres) + np.arange(len(block)), cells)
        found.append(np.argpartition(distances, min(1, len(centres) - 1), axis=1)[:, :2].copy())
    return np.concatenate(found)
