"""What an estimator is given: distinct points, and every way to ask about their distances."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from intdim.arrays import Array
from intdim.data.points import Points
from intdim.findings import InputError, counted
from intdim.neighbors import search
from intdim.neighbors.approximate import nearest_approximately
from intdim.neighbors.blocks import distance_block
from intdim.neighbors.lists import Neighbors
from intdim.neighbors.offsets import neighbor_offsets, offset_columns
from intdim.runtime import Runtime, spans

_OFFSETS_PER_TASK = 1 << 17


@dataclass(eq=False)
class Sample:
    """Either points, with optional queries, or stored neighbour lists alone.

    The *centres* are the queries if there are any, else the points. All lengths are multiples of
    `unit`, which keeps their powers in range; divide a length given by the user by it. `counts`
    holds how many rows each point stands for. `known` is the deepest search made so far.

    `own_queries` says that the queries were drawn from the points, so the time window holds for
    them. `approximate` lets a search for all the centres miss a few neighbours.
    """

    points: Points | None
    queries: Points | None = None
    known: Neighbors | None = None
    unit: float = 1.0
    counts: Array | None = None
    seed: int = 0
    runtime: Runtime = field(default_factory=Runtime)
    own_queries: bool = False
    approximate: bool = False

    @classmethod
    def of(cls, coordinates: Array, runtime: Runtime | None = None) -> "Sample":
        """Simulated points, known to be finite, distinct and of ordinary size."""
        return cls(Points.of(coordinates), runtime=runtime or Runtime())

    def __len__(self) -> int:
        """The number of centres."""
        return len(self._stored if self.points is None else self.centres)

    @property
    def size(self) -> int:
        """The number of points among which neighbours are sought."""
        if self.points is not None:
            return len(self.points)
        return self._stored.reference_size or max(len(self._stored), self._stored.k + 1)

    @property
    def columns(self) -> int | None:
        """The number of coordinates, which bounds the dimension; None where it is not known."""
        if self.points is None:
            return self._stored.columns
        metric = self.points.metric
        return None if metric == "precomputed" or callable(metric) else self.points.columns

    @property
    def deepest(self) -> int:
        """The largest k that `neighbors` can give."""
        if self.points is None:
            return self._stored.k
        return len(self.points) - 1 - (2 * self.points.window if self._members else 0)

    @property
    def reference(self) -> Points:
        if self.points is None:
            raise InputError("This method needs the points; neighbour lists are not enough.")
        return self.points

    @property
    def centres(self) -> Points:
        return self.reference if self.queries is None else self.queries

    @property
    def _members(self) -> bool:
        return self.queries is None or self.own_queries

    @property
    def _stored(self) -> Neighbors:
        assert self.known is not None
        return self.known

    def rng(self) -> np.random.Generator:
        """A fresh generator, so that a method's answer does not depend on what ran before it."""
        return np.random.default_rng(self.seed)

    def draw(self, most: int) -> Array:
        """The numbers of at most `most` centres, chosen at random and in order."""
        if len(self) <= most:
            return np.arange(len(self))
        return np.sort(self.rng().choice(len(self), most, replace=False))

    def neighbors(self, k: int, centres: Array | None = None) -> Neighbors:
        """The k nearest of every centre, or of those numbered. Never write to the lists."""
        if k > self.deepest:
            raise InputError(self._too_deep(k))
        if self.known is not None and self.known.k >= k:
            return self.known.cut(k, slice(None) if centres is None else centres)
        asked = self.centres if centres is None else self.centres.take(centres)
        if self.approximate and centres is None:
            found = nearest_approximately(
                self.reference, asked, k, self.runtime, self.rng(), members=self._members
            )
        else:
            found = search.nearest(self.reference, asked, k, self.runtime, members=self._members)
        if centres is None:
            self.known = found
        return found

    def within(self, radius: float) -> Iterator[tuple[Array, Neighbors]]:
        """Batches of (centre numbers, lists that hold every neighbour nearer than `radius`).

        Lists may go on past the radius. Stored lists are given as they are.
        """
        pending = np.arange(len(self))
        if self.known is not None:
            done = (self.known.distances[:, -1] >= radius) | (self.points is None)
            yield pending[done], self.known.cut(self.known.k, slice(None) if done.all() else done)
            pending = pending[~done]
        if len(pending):
            asked = self.centres if len(pending) == len(self) else self.centres.take(pending)
            for batch in search.within(
                self.reference, asked, radius, self.runtime, members=self._members
            ):
                yield pending[batch[0]], batch[1]

    def distances(self, rows: Array | None = None, columns: Array | None = None) -> Array:
        """The matrix of distances between points. The caller bounds its size."""
        points = self.reference
        sides = (points if side is None else points.take(side) for side in (rows, columns))
        return distance_block(next(sides), next(sides), self.runtime)

    def coordinates(self) -> Array:
        """The points, centred, as a new float64 array."""
        positions = self.reference.coordinates()
        positions -= positions[0].copy()  # exact, so a large offset costs the mean no digits
        positions -= positions.mean(axis=0)
        return positions

    def listed(self, indices: Array | None) -> tuple[Points, Array]:
        """The points that some lists name, in memory, and each entry's place among them."""
        assert indices is not None
        rows, places = np.unique(np.where(indices < 0, indices.max(), indices), return_inverse=True)
        return self.reference.take(rows), places.reshape(indices.shape)

    def map_offsets(
        self,
        reduce: Callable[[Array], Array],
        indices: Array | None,
        centres: Array | None = None,
    ) -> Array:
        """Join `reduce(offsets)` over blocks of centres, on threads.

        `indices` are the centres' neighbours. `offsets` has the axes (centre, neighbour, column),
        and `reduce` may overwrite it. Sparse data keeps only the columns that a neighbourhood
        uses, so lengths and angles hold, but a column means nothing outside its neighbourhood.
        """
        assert indices is not None
        origins = self.centres if centres is None else self.centres.take(centres)

        def work(span: slice) -> Array:
            return reduce(neighbor_offsets(self.reference, origins.take(span), indices[span]))

        cells = indices.shape[1] * max(
            offset_columns(self.reference, origins, indices), indices.shape[1]
        )
        tasks = spans(len(origins), _OFFSETS_PER_TASK // cells)
        return np.concatenate(self.runtime.map(work, tasks, "Measuring"))

    def map_grams(
        self,
        reduce: Callable[[Array], Array],
        indices: Array | None,
        centres: Array | None = None,
    ) -> Array:
        """As `map_offsets`, with each neighbourhood's matrix of dot products between offsets."""
        return self.map_offsets(lambda block: reduce(block @ block.mT), indices, centres)

    def subset(self, rows: Array) -> "Sample":
        """Some of the points as a sample of their own; for stored lists, some of the lists."""
        counts = None if self.counts is None else self.counts[rows]
        if self.points is not None:
            points = self.points.take(rows)
            return replace(self, points=points, known=None, counts=counts, approximate=False)
        distances = self._stored.distances[rows]
        known = Neighbors(distances, reference_size=self.size, columns=self.columns)
        return replace(self, known=known, counts=counts)

    def thinned(self, size: int) -> "Sample":
        """A random part. Once it is sparse in time, a time window would only cost it neighbours."""
        if self.points is None or self.size <= size:
            return self
        part = self.subset(self.draw(size))
        return part.without_window() if 4 * part.reference.window > size else part

    def without_window(self) -> "Sample":
        return replace(self, points=replace(self.reference, window=0), known=None)

    def _too_deep(self, k: int) -> str:
        if self.points is None:
            return f"This needs {k} neighbours of each point, but the lists hold {self.deepest}."
        least = k + self.size - self.deepest
        window = " with this time_window" if least > k + 1 else ""
        return (
            f"Finding {k:,} neighbours takes at least {least:,} distinct rows{window}, "
            f"but the data has {counted(self.size, 'distinct row')}."
        )
