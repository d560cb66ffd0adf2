"""A set on disk, standing where points in memory do."""

from dataclasses import dataclass, replace

import numpy as np

from intdim.arrays import Array
from intdim.data.metrics import Placing
from intdim.data.points import Points
from intdim.findings import InputError
from intdim.neighbors.stream.survey import Reading
from intdim.neighbors.stream.sweep import fetch
from intdim.runtime import Runtime


@dataclass(frozen=True, eq=False, kw_only=True)
class Stream(Points):
    """`values` is a `Source`, a point's number is its first row's, and there are no `rows`.

    It can be searched, and `take` reads some of its rows; whatever needs them all is refused.
    """

    reading: Reading
    placing: Placing
    distinct: int
    fingerprint: int
    runtime: Runtime

    def __len__(self) -> int:
        return self.distinct

    @property
    def most_rows(self) -> int:
        """How many rows may be taken into memory at once."""
        return max(self.runtime.budget // self.values.row_bytes, 2000)

    def take(self, which: Array | slice) -> Points:
        wanted = range(len(self))[which] if isinstance(which, slice) else which
        if len(wanted) > self.most_rows:
            raise needs_all_points()
        rows = np.asarray(wanted)
        if isinstance(which, slice):  # it counts distinct points, so spread it over all the rows
            rows = (rows * (len(self.values) / len(self))).astype(np.int64)
        values = fetch(self.values, rows, self.runtime)
        values, rows = self.reading.without_missing(values, rows)
        return replace(self.placing.points(values), window=self.window, clock=rows)

    def row_numbers(self, numbers: Array) -> Array:
        return numbers

    def coordinates(self) -> Array:
        raise needs_all_points()


def needs_all_points() -> InputError:
    return InputError(
        "This method needs all the points in memory, and the data is searched block by block. "
        "Choose a method such as mle or tle, or raise --memory."
    )
