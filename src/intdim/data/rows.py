"""The one map from input rows to the points that stand for them."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from intdim.arrays import Array


@dataclass(frozen=True, eq=False)
class RowMap:
    """`numbers` gives each row's point, or -1 if it has none. None means that each is its own."""

    numbers: Array | None = None

    @classmethod
    def keeping(cls, kept: Array) -> "RowMap":
        """The rows that are marked become the points."""
        return cls(None if kept.all() else np.where(kept, np.cumsum(kept, dtype=np.int32) - 1, -1))

    @classmethod
    def merging(cls, first: Array) -> "RowMap":
        """Each row joins the row that `first` names, or is left out where that is -1."""
        leaders = cls.keeping(first == np.arange(len(first)))
        return leaders if leaders.numbers is None else cls(leaders.renumber(first))

    def then(self, later: "RowMap") -> "RowMap":
        """This map, followed by one whose rows are this one's points."""
        return later if self.numbers is None else RowMap(later.renumber(self.numbers))

    def renumber(self, rows: Array) -> Array:
        """The points of some rows, in any shape; -1 stays as it is."""
        return rows if self.numbers is None else np.where(rows < 0, -1, self.numbers[rows])

    def spread(self, values: Array, missing: Any = np.nan) -> Array:
        """From one value, or list, for each point to one for each row."""
        if self.numbers is None:
            return values
        spread = values[self.numbers]
        spread[self.numbers < 0] = missing
        return spread

    def counts(self, weights: Array | None = None) -> Array | None:
        """How many rows each point stands for, where the rows stand for `weights` themselves."""
        if self.numbers is None:
            return weights
        kept = self.numbers >= 0
        totals = np.bincount(self.numbers[kept], None if weights is None else weights[kept])
        return totals.astype(np.int32)
