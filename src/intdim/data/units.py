"""Spot columns whose units drown out the others."""

from functools import lru_cache

import numpy as np

from intdim.arrays import Array
from intdim.data.points import Points

_METRICS = ("euclidean", "manhattan", "chebyshev", "cosine", "correlation")
_DOMINANT = 10
# Many small columns add up, so a few that dwarf most of them count too, if they hold enough: these
# are the shares of the columns and of the variance.
_DWARFING, _FEW_AND_ENOUGH = 15, ((0.1, 0.99), (0.01, 0.8))


def dominant_columns(points: Points) -> tuple[Array, float] | None:
    """If distances see little else: the columns, widest first, and the rest's share of variance."""
    if points.sparse or points.metric not in _METRICS:
        return None
    for rows in (64, 2000):  # most data is cleared by the first, quick look
        squares = _squared_spreads(points.take(_drawn(len(points), rows)).coordinates())
        order = np.argsort(-squares, kind="stable")[: np.count_nonzero(squares)]
        if not (count := _dominant_count(squares[order])):
            return None
    return order[:count], float(squares[order[count:]].sum() / squares.sum())


@lru_cache
def _drawn(total: int, most: int) -> Array:
    """Evenly spaced rows could fall in step with a grid or a cycle."""
    return np.random.default_rng(0).choice(total, min(most, total), replace=False)


def _dominant_count(squares: Array) -> int:
    """Among falling squared spreads."""
    if len(squares) < 2:
        return 0
    rest = np.cumsum(squares[::-1])[::-1]
    leads = squares[:-1] / rest[1:]
    count = int(np.argmax(leads)) + 1
    if leads[count - 1] > _DOMINANT**2 and (count == 1 or 2 * count <= len(squares)):
        return count
    count = int(np.count_nonzero(squares > _DWARFING**2 * squares[len(squares) // 4]))
    held = 1 - rest[count] / rest[0]
    return count * any(count <= few * len(squares) and held > e for few, e in _FEW_AND_ENOUGH)


def _squared_spreads(rows: Array) -> Array:
    """From the differences between rows, less the few largest, which outliers make."""
    steps = np.abs(rows - rows[np.arange(-1, len(rows) - 1)])
    sizes = np.sort(steps, axis=0)[: -2 - len(rows) // 50]
    return np.einsum("ij,ij->j", sizes, sizes)
