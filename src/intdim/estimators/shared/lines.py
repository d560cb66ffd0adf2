"""The straight line through a power law."""

import numpy as np

from intdim.arrays import Array


def slope(x: Array, y: Array, weights: Array | None = None) -> Array:
    """The weighted least-squares slope along the last axis."""
    weights = np.ones(x.shape[-1]) if weights is None else weights
    x, y = (v - np.average(v, axis=-1, weights=weights, keepdims=True) for v in (x, y))
    return np.sum(weights * x * y, axis=-1) / np.sum(weights * x * x, axis=-1)
