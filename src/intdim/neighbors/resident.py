"""Pick the exact engine for points that are in this process's memory."""

from intdim.arrays import Array
from intdim.data.points import Points
from intdim.neighbors.pairwise.choose import nearest_by_pairs
from intdim.neighbors.tiles.search import Tiles
from intdim.runtime import Runtime


def nearest_resident(
    reference: Points,
    queries: Points,
    k: int,
    window: int,
    runtime: Runtime,
    limit: Array | None,
    tiles: Tiles | None = None,
) -> tuple[Array, Array]:
    if not reference.tiled or not len(queries):
        return nearest_by_pairs(reference, queries, k, window, runtime, limit)
    if runtime.device is not None and reference.euclidean:
        from intdim.neighbors.device import nearest_on_device

        return nearest_on_device(reference, queries, k, window, runtime, limit)
    return (tiles or Tiles(reference)).nearest(queries, k, window, runtime, limit)
