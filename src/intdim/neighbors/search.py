"""The searches that everything else calls; each picks its engine from the points and runtime.

Distances here are multiples of the points' unit.
"""

from collections.abc import Callable, Iterator

import numpy as np

from intdim.arrays import Array
from intdim.data.points import Points
from intdim.neighbors.lists import Neighbors
from intdim.neighbors.resident import nearest_resident
from intdim.runtime import Runtime, spans
from intdim.tables.source import Source

_ENTRIES_PER_BATCH = 1 << 22
# A smaller search is over before a cluster has heard of it.
_LEAST_PAIRS_TO_SHARE = 10**8


def nearest(
    reference: Points,
    queries: Points,
    k: int,
    runtime: Runtime,
    *,
    members: bool,
    limit: Array | None = None,
) -> Neighbors:
    """Each query's k nearest reference points, itself excluded.

    `members` says that the queries are reference points, with times on the same clock. Any other
    query may still equal one, which is skipped. Points beyond `limit` may be left out.
    """
    if members:
        return Neighbors(*_engine(reference, queries, k, reference.window, runtime, limit))
    return without_self(*_engine(reference, queries, k + 1, -1, runtime, limit), reference.rounding)


def without_self(distances: Array, indices: Array, rounding: float) -> Neighbors:
    """Lists one shorter: less the first entry where that is the query itself, else the last."""
    k, copies = distances.shape[1] - 1, np.flatnonzero(distances[:, 0] <= rounding)
    distances[copies, :k], indices[copies, :k] = distances[copies, 1:], indices[copies, 1:]
    return Neighbors(distances[:, :k], indices[:, :k])


def within(
    reference: Points, queries: Points, radius: float, runtime: Runtime, *, members: bool
) -> Iterator[tuple[Array, Neighbors]]:
    """Batches of (query numbers, lists that hold every neighbour nearer than `radius`).

    Lists may go on past the radius. Memory stays bounded however many pairs there are.
    """
    pending, k = np.arange(len(queries)), 32
    while len(pending):
        k, unfinished = min(k, len(reference)), []
        for span in spans(len(pending), _ENTRIES_PER_BATCH // k):
            batch = pending[span]
            asked = queries if len(batch) == len(queries) else queries.take(batch)
            limit = np.full(len(batch), radius)
            found = nearest(reference, asked, k, runtime, members=members, limit=limit)
            done = (found.distances[:, -1] >= radius) | (k == len(reference))
            unfinished.append(batch[~done])
            yield batch[done], found.cut(k, done)
        pending, k = np.concatenate(unfinished), 6 * k


def _engine(
    reference: Points, queries: Points, k: int, window: int, runtime: Runtime, limit: Array | None
) -> tuple[Array, Array]:
    engine: Callable[..., tuple[Array, Array]] = nearest_resident
    if isinstance(reference.values, Source):
        from intdim.neighbors.stream.search import nearest_in_stream as engine
    elif runtime.client is not None and len(reference) * len(queries) >= _LEAST_PAIRS_TO_SHARE:
        from intdim.neighbors.cluster import nearest_on_cluster as engine
    return engine(reference, queries, k, window, runtime, limit)
