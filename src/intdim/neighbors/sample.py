"""What an estimator is given: distinct points, and every way to ask about their distances."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from intdim.arrays import Array
from intdim.data.dataset import Record
from intdim.data.points import Points
from intdim.data.rows import RowMap
from intdim.findings import InputError, counted
from intdim.memo import Memo
from intdim.neighbors.approximate import nearest_approximately
from intdim.neighbors.blocks import distance_block
from intdim.neighbors.lists import Neighbors
from intdim.neighbors.offsets import neighbor_offsets, offset_columns
from intdim.neighbors.search import Searcher
from intdim.runtime import Runtime, spans

_OFFSETS_PER_TASK = 1 << 17


@dataclass(frozen=True, eq=False, kw_only=True)
class Sample(ABC):
    """The one face of points in memory, points on disk and stored neighbour lists.

    The *centres* are the queries if there are any, else the points; `rows` leads to them from the
    rows of the input. All lengths are multiples of `unit`, which keeps their powers in range;
    divide a length given by the user by it. `counts` holds how many rows each point stands for.
    `record` is the series that delay vectors were cut from; a subset has none.
    """

    unit: float = 1.0
    queries: Points | None = None
    rows: RowMap = field(default_factory=RowMap)
    counts: Array | None = None
    record: Record | None = None
    seed: int = 0
    runtime: Runtime = field(default_factory=Runtime)

    @staticmethod
    def of(coordinates: Array, runtime: Runtime | None = None) -> "PointSample":
        """Simulated points, known to be finite, distinct and of ordinary size."""
        return PointSample.among(Points.of(coordinates), runtime or Runtime())

    @abstractmethod
    def __len__(self) -> int:
        """The number of centres."""

    @property
    @abstractmethod
    def points(self) -> Points | None:
        """The points among which neighbours are sought; stored lists have none."""

    @property
    @abstractmethod
    def size(self) -> int:
        """The number of those points, or the least that it can be unless `is_counted`."""

    @property
    @abstractmethod
    def columns(self) -> int | None:
        """The number of coordinates, which bounds the dimension; None where it is not known."""

    @property
    @abstractmethod
    def deepest(self) -> int:
        """The largest k that `neighbors` can give."""

    @property
    @abstractmethod
    def known(self) -> Neighbors | None:
        """The deepest lists of all the centres that take no search."""

    @property
    def is_counted(self) -> bool:
        return True

    @property
    def lists_itself(self) -> bool:
        """Whether the numbers in the lists are those of the centres."""
        return self.queries is None

    @property
    def overlap(self) -> float:
        """By how much shared points inflate the variance of a mean over lists."""
        return 2.0 if self.queries is None else 1 + len(self) / self.size

    @abstractmethod
    def neighbors(self, k: int, centres: Array | None = None) -> Neighbors:
        """The k nearest of every centre, or of those numbered. Never write to the lists."""

    @abstractmethod
    def within(self, radius: float) -> Iterator[tuple[Array, Neighbors]]:
        """Batches of (centre numbers, lists that hold every neighbour nearer than `radius`).

        Lists may go on past the radius. Stored lists are given as they are.
        """

    @abstractmethod
    def with_lists(self, lists: Neighbors) -> Self:
        """The same centres, answering from these lists as far as they go."""

    @abstractmethod
    def subset(self, rows: Array) -> Self:
        """Some of the points as a sample of their own; for stored lists, some of the lists."""

    def thinned(self, size: int) -> Self:
        """A random part of the points. Stored lists cannot be thinned."""
        return self

    def without_window(self) -> Self:
        return self

    def detached(self) -> Self:
        """For quiet work later on, safe from changes to the caller's array."""
        return replace(self, runtime=self.runtime.local())

    def with_points(self, points: Points) -> "PointSample":
        """The same points in another form, such as a projection of them, as their own centres."""
        return replace(PointSample.among(points, self.runtime), counts=self.counts, seed=self.seed)

    @property
    def reference(self) -> Points:
        if self.points is None:
            raise InputError("This method needs the points; neighbour lists are not enough.")
        return self.points

    @property
    def centres(self) -> Points:
        return self.reference if self.queries is None else self.queries

    def rng(self) -> np.random.Generator:
        """A fresh generator, so that a method's answer does not depend on what ran before it."""
        return np.random.default_rng(self.seed)

    def draw(self, most: int) -> Array:
        """The numbers of at most `most` centres, chosen at random and in order."""
        if len(self) <= most:
            return np.arange(len(self))
        return np.sort(self.rng().choice(len(self), most, replace=False))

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

    def listed(self, indices: Array) -> tuple[Points, Array]:
        """The points that some lists name, in memory, and each entry's place among them."""
        rows, places = np.unique(np.where(indices < 0, indices.max(), indices), return_inverse=True)
        return self.reference.take(rows), places.reshape(indices.shape)

    def map_offsets(
        self,
        reduce: Callable[[Array], Array],
        indices: Array,
        centres: Array | None = None,
    ) -> Array:
        """Join `reduce(offsets)` over blocks of centres, on threads.

        `indices` are the centres' neighbours. `offsets` has the axes (centre, neighbour, column),
        and `reduce` may overwrite it. Sparse data keeps only the columns that a neighbourhood
        uses, so lengths and angles hold, but a column means nothing outside its neighbourhood.
        """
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
        indices: Array,
        centres: Array | None = None,
    ) -> Array:
        """As `map_offsets`, with each neighbourhood's matrix of dot products between offsets."""
        return self.map_offsets(lambda block: reduce(block @ block.mT), indices, centres)


@dataclass(frozen=True, eq=False, kw_only=True)
class PointSample(Sample):
    """Points that can be searched. It remembers the deepest search for all its centres.

    `members` says that the centres are among the points, so the time window holds for them.
    `approximate` lets a search for all the centres miss a few neighbours.
    """

    searcher: Searcher
    members: bool = True
    approximate: bool = False
    memo: Memo = field(default_factory=Memo)

    @classmethod
    def among(cls, points: Points, runtime: Runtime) -> Self:
        return cls(searcher=Searcher.of(points), unit=points.unit, runtime=runtime)

    def at(self, queries: Points, rows: RowMap | None = None, members: bool = False) -> Self:
        return replace(self, queries=queries, rows=rows or RowMap(), members=members, memo=Memo())

    def __len__(self) -> int:
        return len(self.centres)

    @property
    def points(self) -> Points:
        return self.searcher.points

    @property
    def size(self) -> int:
        return len(self.points)

    @property
    def columns(self) -> int | None:
        metric = self.points.metric
        return None if metric == "precomputed" or callable(metric) else self.points.columns

    @property
    def deepest(self) -> int:
        return self.size - 1 - (2 * self.points.window if self.members else 0)

    @property
    def known(self) -> Neighbors | None:
        return self.memo.peek("lists")

    def neighbors(self, k: int, centres: Array | None = None) -> Neighbors:
        if centres is None:
            return self.memo.get("lists", lambda: self.search(k), lambda made: made.k >= k).cut(k)
        known = self.known
        return self.search(k, centres) if known is None or known.k < k else known.cut(k, centres)

    def search(self, k: int, centres: Array | None = None) -> Neighbors:
        """As `neighbors`, in new arrays that belong to the caller."""
        if k > self.deepest:
            least = k + self.size - self.deepest
            window = " with this time_window" if least > k + 1 else ""
            raise InputError(
                f"Finding {k:,} neighbours takes at least {least:,} distinct rows{window}, "
                f"but the data has {counted(self.size, 'distinct row')}."
            )
        asked = self.centres if centres is None else self.centres.take(centres)
        if self.approximate and centres is None:
            return nearest_approximately(
                self.searcher, asked, k, self.runtime, self.rng(), members=self.members
            )
        return self.searcher.nearest(asked, k, self.runtime, members=self.members)

    def within(self, radius: float) -> Iterator[tuple[Array, Neighbors]]:
        pending = np.arange(len(self))
        if (known := self.known) is not None:
            done = known.distances[:, -1] >= radius
            yield pending[done], known.cut(known.k, slice(None) if done.all() else done)
            pending = pending[~done]
        asked = self.centres if len(pending) == len(self) else self.centres.take(pending)
        for some, lists in self.searcher.within(asked, radius, self.runtime, members=self.members):
            yield pending[some], lists

    def with_lists(self, lists: Neighbors) -> Self:
        (memo := Memo()).get("lists", lambda: lists)
        return replace(self, memo=memo)

    def subset(self, rows: Array) -> Self:
        counts = None if self.counts is None else self.counts[rows]
        part = self._searching(Searcher.of(self.points.take(rows)))
        return replace(part, rows=RowMap(), counts=counts, approximate=False, record=None)

    def thinned(self, size: int) -> Self:
        """Once it is sparse in time, a time window would only cost it neighbours."""
        if self.size <= size:
            return self
        part = self.subset(self.draw(size))
        return part.without_window() if 4 * part.points.window > size else part

    def without_window(self) -> Self:
        return self._searching(self.searcher.without_window()) if self.points.window else self

    def detached(self) -> Self:
        return super().detached()._searching(Searcher.of(self.points.detached()))

    def _searching(self, searcher: Searcher) -> Self:
        return replace(self, searcher=searcher, memo=Memo())
