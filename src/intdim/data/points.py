"""Distinct points, as the searches see them."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from intdim.arrays import Array
from intdim.findings import InputError

#: The most float64 values (1 GiB) that sparse rows are ever expanded into.
MOST_DENSE_CELLS = 1 << 27
#: The metrics whose distances are straight lines between coordinates.
EUCLIDEAN = ("euclidean", "cosine", "correlation")


@dataclass(frozen=True, eq=False)
class Points:
    """Some rows of the caller's array, which is neither copied nor written to.

    Point `i` lies at `values[rows[i]] * scale[rows[i]]`, and a distance between such positions
    times `unit` is a distance in the caller's units. For Euclidean data the scale is one power
    of two, which keeps squares in range; for cosine it makes each row a unit vector.

    Points at most `window` apart in time are not each other's neighbours. A row's time is its
    number, or its entry in `clock` where the rows were taken from a longer record.

    `values` is a dense array, a CSR array if `sparse`, or the matrix of the precomputed metric.
    Three fields serve one metric each. `period` is each column's, in multiples of `unit`. `shift`
    is taken off all of a sparse row's coordinates, to centre it for the correlation metric.
    `landmarks` holds each row's distances to a few fixed points, under a callable metric.
    """

    values: Any
    rows: Array
    scale: Array
    unit: float = 1.0
    metric: Any = "euclidean"
    window: int = 0
    clock: Array | None = None
    period: Array | None = None
    shift: Array | None = None
    landmarks: Array | None = None

    @classmethod
    def of(cls, coordinates: Array, dtype: Any = np.float64) -> "Points":
        values = frozen(np.ascontiguousarray(coordinates, dtype))
        return cls(values, np.arange(len(values)), np.ones(len(values)))

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def columns(self) -> int:
        return int(self.values.shape[1])

    @property
    def times(self) -> Array:
        return self.rows if self.clock is None else self.clock[self.rows]

    @property
    def euclidean(self) -> bool:
        """Whether distances are the straight lines between `coordinates()`."""
        return self.metric in EUCLIDEAN

    @property
    def sparse(self) -> bool:
        return is_sparse(self.values)

    @property
    def tiled(self) -> bool:
        """Whether these are dense rows in a built-in metric, which the tiles search."""
        return not (self.sparse or callable(self.metric) or self.metric == "precomputed")

    @property
    def rounding(self) -> float:
        """The distance that rounding can leave between two copies of one point."""
        return 1e-15 if self.metric in ("cosine", "correlation") else 0.0

    @property
    def tie(self) -> float:
        """How far apart scaling to unit vectors can leave two distances that are equal."""
        return 10 * self.rounding

    def take(self, which: Array | slice) -> "Points":
        return replace(self, rows=self.rows[which])

    def row_numbers(self, numbers: Array) -> Array:
        """The input's row for each of these points, which is also its time."""
        rows = numbers if len(self) == self.values.shape[0] else self.rows[numbers]
        return rows if self.clock is None else self.clock[rows]

    def coordinates(self) -> Array:
        """The positions as a new float64 array, in multiples of `unit`."""
        if not self.sparse:
            return self.values[self.rows] * self.scale[self.rows, None]
        require_room(len(self), self.columns)
        positions = self.values[self.rows].astype(np.float64).toarray()
        positions *= self.scale[self.rows, None]
        if self.shift is not None:
            positions -= self.shift[self.rows, None]
        return positions

    def detached(self) -> "Points":
        """The same points in memory of their own, safe from later changes to the caller's."""
        cells = np.ix_(self.rows, self.rows) if self.metric == "precomputed" else self.rows
        return replace(
            self,
            values=frozen(self.values[cells]),
            rows=np.arange(len(self)),
            scale=self.scale[self.rows],
            clock=self.times,
            shift=None if self.shift is None else self.shift[self.rows],
            landmarks=None if self.landmarks is None else self.landmarks[self.rows],
        )


def is_sparse(values: Any) -> bool:
    return hasattr(values, "indptr")


def require_room(rows: int, columns: int) -> None:
    """Refuse to expand sparse data past the limit."""
    if rows * columns > MOST_DENSE_CELLS:
        raise InputError(
            f"This method needs {rows:,} x {columns:,} dense values, and sparse data is expanded "
            f"to at most {MOST_DENSE_CELLS:,}. Choose one that needs only distances, such as mle."
        )


def frozen(array: Array) -> Array:
    """A read-only view. Kernels always get one, so each is compiled once per dtype."""
    if is_sparse(array):
        return array
    view = array.view()
    view.flags.writeable = False
    return view
