"""Pick the exact engine for points that are in this process's memory."""

import logging
from dataclasses import replace

from intdim.arrays import Array
from intdim.data.points import Points
from intdim.findings import InputError
from intdim.neighbors.pairwise.choose import nearest_by_pairs
from intdim.neighbors.tiles.search import Tiles
from intdim.runtime import Preferred, Runtime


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

        is_asked = not isinstance(runtime.device, Preferred)
        there = runtime if is_asked else replace(runtime, device=runtime.device.device)
        try:
            return nearest_on_device(reference, queries, k, window, there, limit)
        except Exception as error:  # each build of PyTorch, and each driver, has its own
            cause = str(error).partition("\n")[0][:200].rstrip(".") or type(error).__name__
            if is_asked:
                raise InputError(
                    f"The search on the device {str(there.device)!r} failed: {cause}. "
                    "Leave device (--device) out to use the processor."
                ) from error
            logging.getLogger("intdim").info("Searching on the processor, after: %s", cause)
    return (tiles or Tiles(reference)).nearest(queries, k, window, runtime, limit)
