"""Spot a column whose units drown out the others."""

import numpy as np

from intdim.arrays import Array
from intdim.data.points import Points

_DOMINANT = 10


def dominant_column(points: Points) -> tuple[int, float] | None:
    """The column, and its spread over that of the rest together, if distances see little else."""
    if points.sparse or points.metric not in ("euclidean", "manhattan", "chebyshev"):
        return None
    for rows in (64, 2000):  # most data is cleared by the first, quick look
        # Evenly spaced rows could fall in step with a grid or a cycle.
        drawn = np.random.default_rng(0).choice(len(points), min(rows, len(points)), replace=False)
        spreads = _spreads(points.take(drawn).coordinates())
        column = int(np.argmax(spreads))
        rest = np.linalg.norm(np.delete(spreads, column))
        if not 0 < _DOMINANT * rest < spreads[column]:
            return None
    return column, float(spreads[column] / rest)


def _spreads(rows: Array) -> Array:
    """The sizes of differences between rows, less the two largest, which an outlier makes."""
    return np.sort(np.abs(rows - np.roll(rows, 1, axis=0)), axis=0)[:-2].sum(axis=0)
