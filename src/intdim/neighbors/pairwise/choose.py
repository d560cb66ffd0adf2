"""Pick the engine for points that the tiles cannot search, and run it."""

from functools import partial
from importlib import import_module
from types import ModuleType

import numpy as np

from intdim.arrays import Array
from intdim.data.points import Points
from intdim.neighbors.pairwise.heaps import Best, put_in_order
from intdim.runtime import Runtime, spans


def nearest_by_pairs(
    reference: Points, queries: Points, k: int, window: int, runtime: Runtime, limit: Array | None
) -> tuple[Array, Array]:
    """As `nearest_in_tiles`, except that points at distance zero are never listed."""
    best = Best.start(reference, queries, k, window, limit)
    if len(queries):
        _engine(reference).nearest(reference, queries, best, runtime)
    runtime.map(partial(put_in_order, best), spans(len(queries), (1 << 17) // k))
    return best.distances, best.indices


def distances_by_pairs(rows: Points, columns: Points, runtime: Runtime) -> Array:
    if not len(rows) or not len(columns):
        return np.empty((len(rows), len(columns)))
    return _engine(rows).distances(rows, columns, runtime)


def _engine(points: Points) -> ModuleType:
    name = "calls" if callable(points.metric) else "sparse" if points.sparse else "matrix"
    return import_module(f"intdim.neighbors.pairwise.{name}")
