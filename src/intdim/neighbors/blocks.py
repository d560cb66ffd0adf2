"""All distances between two sets of points."""

from intdim.arrays import Array
from intdim.data.points import Points
from intdim.neighbors.distance import distances_from, encoded
from intdim.neighbors.pairwise.choose import distances_by_pairs
from intdim.runtime import Runtime


def distance_block(rows: Points, columns: Points, runtime: Runtime) -> Array:
    """The exact matrix of distances, in multiples of the points' unit."""
    if not rows.tiled or not len(rows) or not len(columns):
        return distances_by_pairs(rows, columns, runtime)
    rows, columns = encoded(rows, columns)
    return distances_from(rows, columns.coordinates(), runtime)
