"""Classical scaling: coordinates from a matrix of distances or of kernel values."""

import numpy as np

from intdim.arrays import Array
from intdim.estimators.shared.spectrum import floored
from intdim.findings import Finding
from intdim.neighbors.sample import Sample


def double_centred(matrix: Array) -> Array:
    centred = matrix - matrix.mean(axis=0)
    centred -= centred.mean(axis=1, keepdims=True)
    return centred


def dot_products(distances: Array) -> Array:
    """Those of centred points with these distances, if there are such points."""
    return double_centred(distances**2 / -2)


def eigenvalues(products: Array) -> Array:
    """All but the one that centring removes, largest first.

    A metric that is not Euclidean adds values of both signs, so those no larger than the most
    negative count as zero.
    """
    values = np.linalg.eigvalsh(products)
    return floored(np.where(values > -values[0], values, 0)[:0:-1], len(products))


def classical_coordinates(distances: Array, most: int) -> Array:
    """Up to `most` columns, the most important first."""
    from scipy.linalg import eigh

    size, products = len(distances), dot_products(distances)
    values, vectors = eigh(products, subset_by_index=(max(size - most, 1), size - 1))
    if len(values) == 0:  # LAPACK can fail to pick out a few of many equal eigenvalues
        values, vectors = np.linalg.eigh(products)
    values = floored(values[::-1][:most], size)
    return (vectors[:, ::-1][:, :most] * np.sqrt(values))[:, values > 0]


def embedded_distances(coordinates: Array) -> Array:
    return Sample.of(coordinates).distances()


def no_knee(losses: Array, count: int, most: int, acceptable: float) -> tuple[Finding, ...]:
    """A curve that is still falling, or still high, at its end has no knee worth the name."""
    if len(losses) < most or (losses.min() < acceptable and count < 0.8 * most):
        return ()
    message = (
        f"The loss has not levelled off within {most} dimensions, so take the estimate as a "
        "lower bound; raise max_dimension, or use the default method."
    )
    return (Finding("no_knee", message, doubt=True),)
