"""The vectors from centres to their neighbours."""

import numpy as np

from intdim.arrays import Array
from intdim.data.points import Points
from intdim.kernels import kernel
from intdim.neighbors.pairwise import sparse


def offset_columns(reference: Points, centres: Points, indices: Array) -> int:
    """The most columns that `neighbor_offsets` needs for any of these neighbourhoods."""
    if reference.sparse:
        return sparse.widest_neighborhood(reference, centres, indices)
    return reference.columns


def neighbor_offsets(reference: Points, centres: Points, indices: Array) -> Array:
    """An array of (centre, neighbour, column), in multiples of the points' unit."""
    if reference.sparse:
        return sparse.offsets(reference, centres, indices)
    offsets = np.empty((*indices.shape, reference.columns))
    rows = reference.rows[indices]
    _subtract(reference.values, rows, reference.scale, centres.coordinates(), offsets)
    return offsets


@kernel
def _subtract(values: Array, rows: Array, scale: Array, centres: Array, offsets: Array) -> None:
    for centre in range(rows.shape[0]):
        for rank in range(rows.shape[1]):
            row = rows[centre, rank]
            factor = scale[row]
            for column in range(values.shape[1]):
                offsets[centre, rank, column] = (
                    values[row, column] * factor - centres[centre, column]
                )
