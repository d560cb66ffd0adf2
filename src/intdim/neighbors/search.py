"""The search that everything else calls; it picks its engine from the points and the runtime.

Distances here are multiples of the points' unit.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from intdim.arrays import Array
from intdim.data.points import Points
from intdim.memo import Memo
from intdim.neighbors.lists import Neighbors
from intdim.neighbors.resident import nearest_resident
from intdim.neighbors.stream.points import Stream
from intdim.neighbors.tiles.search import Tiles
from intdim.runtime import Runtime, spans

_ENTRIES_PER_BATCH = 1 << 22
# A smaller search is over before a cluster has heard of it.
_LEAST_PAIRS_TO_SHARE = 10**8


@dataclass(frozen=True, eq=False)
class Searcher:
    """Some points, with what has been built to search them and learnt of them, for any thread."""

    points: Points
    tiles: Tiles
    memo: Memo = field(default_factory=Memo)

    @classmethod
    def of(cls, points: Points) -> "Searcher":
        return cls(points, Tiles(points))

    def without_window(self) -> "Searcher":
        return replace(self, points=replace(self.points, window=0))

    def nearest(
        self,
        queries: Points,
        k: int,
        runtime: Runtime,
        *,
        members: bool,
        limit: Array | None = None,
    ) -> Neighbors:
        """Each query's k nearest points, itself excluded.

        `members` says that the queries are among the points, with times on the same clock. Any
        other query may still equal one, which is skipped. Points beyond `limit` may be left out.
        """
        if members:
            return Neighbors(*self._engine(queries, k, self.points.window, runtime, limit))
        return without_self(*self._engine(queries, k + 1, -1, runtime, limit), self.points.rounding)

    def within(
        self, queries: Points, radius: float, runtime: Runtime, *, members: bool
    ) -> Iterator[tuple[Array, Neighbors]]:
        """Batches of (query numbers, lists that hold every neighbour nearer than `radius`).

        Lists may go on past the radius. Memory stays bounded however many pairs there are.
        """
        pending, k = np.arange(len(queries)), 32
        while len(pending):
            k, unfinished = min(k, len(self.points)), []
            for span in spans(len(pending), _ENTRIES_PER_BATCH // k):
                batch = pending[span]
                asked = queries if len(batch) == len(queries) else queries.take(batch)
                limit = np.full(len(batch), radius)
                found = self.nearest(asked, k, runtime, members=members, limit=limit)
                done = (found.distances[:, -1] >= radius) | (k == len(self.points))
                unfinished.append(batch[~done])
                yield batch[done], found.cut(k, done)
            pending, k = np.concatenate(unfinished), 6 * k

    def _engine(
        self, queries: Points, k: int, window: int, runtime: Runtime, limit: Array | None
    ) -> tuple[Array, Array]:
        points = self.points
        if isinstance(points, Stream):
            from intdim.neighbors.stream.search import nearest_in_stream

            return nearest_in_stream(points, queries, k, window, runtime, limit)
        if runtime.client is not None and len(points) * len(queries) >= _LEAST_PAIRS_TO_SHARE:
            from intdim.neighbors.cluster import nearest_on_cluster

            return nearest_on_cluster(points, queries, k, window, runtime, limit)
        return nearest_resident(points, queries, k, window, runtime, limit, self.tiles)


def without_self(distances: Array, indices: Array, rounding: float) -> Neighbors:
    """Lists one shorter: less the first entry where that is the query itself, else the last."""
    k, copies = distances.shape[1] - 1, np.flatnonzero(distances[:, 0] <= rounding)
    distances[copies, :k], indices[copies, :k] = distances[copies, 1:], indices[copies, 1:]
    return Neighbors(distances[:, :k], indices[:, :k])
