"""Turn the candidates of an inexact search into lists with exact distances."""

import numpy as np

from intdim.arrays import Array
from intdim.data.points import Points
from intdim.neighbors.tiles.lanes import GROUP
from intdim.neighbors.tiles.refine import refine
from intdim.runtime import Runtime, spans

_CANDIDATES_PER_TASK = 1 << 17


def depth_with_window(k: int, window: int) -> int:
    """How many neighbours to fetch, so that k are left once the window's are taken out."""
    return k if window < 0 else k + 1 + 2 * window


def nearest_among(
    reference: Points, queries: Points, candidates: Array, k: int, window: int, runtime: Runtime
) -> tuple[Array, Array]:
    """As `nearest_in_tiles`, among each query's candidates. Numbers out of range are ignored."""
    distances, indices = np.empty((len(queries), k)), np.empty((len(queries), k), np.int32)
    labels, times, size = np.arange(len(reference), dtype=np.int32), reference.times, len(reference)

    def work(span: slice) -> None:
        asked, found = queries.take(span), candidates[span]
        usable = (found >= 0) & (found < size)
        usable &= np.abs(times[np.where(usable, found, 0)] - asked.times[:, None]) > window
        listed, targets = (
            np.append(found[usable], np.zeros(GROUP, int)).astype(np.int32),
            np.arange(span.start, span.stop, dtype=np.int32),
        )
        refine(reference, labels, asked, listed, usable.sum(axis=1), targets, distances, indices)

    runtime.map(work, spans(len(queries), _CANDIDATES_PER_TASK // candidates.shape[1]))
    return distances, indices
