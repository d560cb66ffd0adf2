"""Dense coordinates of a few points at a time, however wide or sparse the rows are."""

from collections.abc import Callable

import numpy as np

from intdim.arrays import Array
from intdim.data.points import Points

MOST_COLUMNS = 1280


def positions(points: Points) -> Callable[[Array], Array]:
    """Coordinates by point number. Very many columns are summed at random into fewer."""
    mixer = None
    if points.columns > MOST_COLUMNS:
        from scipy.sparse import csr_array

        rng = np.random.default_rng(0)
        targets = rng.permutation(points.columns) % MOST_COLUMNS
        entries = rng.choice([-1.0, 1.0], points.columns), targets, np.arange(points.columns + 1)
        mixer = csr_array(entries)

    def at(indices: Array) -> Array:
        if mixer is None:
            return points.take(indices.ravel()).coordinates().reshape(*indices.shape, -1)
        rows, repeat = np.unique(points.rows[indices.ravel()], return_inverse=True)
        mixed = points.values[rows] @ mixer
        mixed = mixed.toarray() if hasattr(mixed, "toarray") else mixed
        mixed = mixed * points.scale[rows, None]
        if points.shift is not None:
            mixed -= points.shift[rows, None] * mixer.sum(axis=0)
        return mixed[repeat].reshape(*indices.shape, -1)

    return at
