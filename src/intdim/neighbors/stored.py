"""A finished search, standing where points do."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from intdim.arrays import Array
from intdim.data.rows import RowMap
from intdim.findings import InputError
from intdim.neighbors.lists import Neighbors
from intdim.neighbors.sample import Sample


@dataclass(frozen=True, eq=False, kw_only=True)
class StoredSample(Sample):
    """Each of `lists` is a centre. One that is shorter than the rest ends in infinities."""

    lists: Neighbors

    @classmethod
    def holding(cls, lists: Neighbors) -> Self:
        """From the lists of the input's rows, in the user's units."""
        rows, distances, indices, own = RowMap(), lists.distances, lists.indices, None
        if lists.first_rows is not None:
            rows = RowMap.merging(lists.first_rows)
            if rows.numbers is not None:
                is_first = lists.first_rows == np.arange(len(lists))
                distances = distances[is_first]
                indices = None if indices is None else rows.renumber(indices[is_first])
            own = np.arange(len(distances))
        nearest = distances[:, 0]
        unit = float(np.ldexp(1.0, np.frexp(nearest[np.isfinite(nearest)].max())[1] - 1))
        lists = replace(lists, distances=distances / unit, indices=indices, first_rows=own)
        return cls(lists=lists, unit=unit, rows=rows, counts=rows.counts())

    def __len__(self) -> int:
        return len(self.lists)

    @property
    def points(self) -> None:
        return None

    @property
    def size(self) -> int:
        return self.lists.reference_size or max(len(self), self.deepest + 1)

    @property
    def columns(self) -> int | None:
        return self.lists.columns

    @property
    def deepest(self) -> int:
        return self.lists.k

    @property
    def known(self) -> Neighbors:
        return self.lists

    @property
    def is_counted(self) -> bool:
        return self.lists.reference_size is not None

    @property
    def lists_itself(self) -> bool:
        return self.lists.first_rows is not None

    @property
    def overlap(self) -> float:
        """Two points that list each other put the same distance in the table twice."""
        nearest = np.sort(self.lists.distances[:, :20], axis=None)
        nearest = nearest[np.isfinite(nearest)]
        twice = np.count_nonzero(nearest[1:] == nearest[:-1]) / max(len(nearest) - 1, 1)
        return 1 + min(1.0, 2 * float(twice))

    def neighbors(self, k: int, centres: Array | None = None) -> Neighbors:
        if k > self.deepest:
            raise InputError(
                f"This needs {k} neighbours of each point, but the lists hold {self.deepest}."
            )
        return self.lists.cut(k, slice(None) if centres is None else centres)

    def within(self, radius: float) -> Iterator[tuple[Array, Neighbors]]:
        yield np.arange(len(self)), self.lists

    def with_lists(self, lists: Neighbors) -> Self:
        return replace(self, lists=lists)

    def subset(self, rows: Array) -> Self:
        counts = None if self.counts is None else self.counts[rows]
        lists = Neighbors(
            self.lists.distances[rows], reference_size=self.size, columns=self.columns
        )
        return replace(self, lists=lists, rows=RowMap(), counts=counts)

    def complete(self, k: int) -> Self:
        """Without the lists that end before the k-th neighbour."""
        if (kept := np.isfinite(self.neighbors(k).distances[:, -1])).all():
            return self
        return replace(self.subset(np.flatnonzero(kept)), rows=self.rows.then(RowMap.keeping(kept)))
