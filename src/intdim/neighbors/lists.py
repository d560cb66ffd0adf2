"""Neighbour lists: a finished search, ours or the user's own."""

from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np

from intdim.arrays import Array
from intdim.findings import Finding, InputError
from intdim.neighbors.archive import FilePath, read_archive, write_archive
from intdim.neighbors.foreign import checked_lists


@dataclass(frozen=True, eq=False)
class Neighbors:
    """For each row, the distances to its neighbours, nearest first, and their row numbers.

    No distance is zero. A list shorter than the rest ends in infinities, with indices of -1.
    `first_rows` is set when the rows were searched among themselves, and gives each row's first
    copy. `reference_size` counts the distinct points searched, where that is known. `rows` is set
    when the option `sample` chose the rows, and gives their numbers.
    """

    distances: Array
    indices: Array | None = None
    first_rows: Array | None = None
    reference_size: int | None = None
    columns: int | None = None
    findings: tuple[Finding, ...] = ()
    rows: Array | None = None

    @classmethod
    def from_distances(cls, distances: Any, *, squared: bool, indices: Any = None) -> "Neighbors":
        """Wrap the output of any neighbour search: one row of distances per point.

        `squared` has no default because squared distances, which FAISS and many other indexes
        return, would halve every estimate. Zero distances are dropped. `distances` may also be a
        sparse graph with a row for each point, as `kneighbors_graph(mode="distance")` gives.

        >>> intdim.Neighbors.from_distances([[0, 4, 9], [0, 1, 4]], squared=True).distances.tolist()
        [[2.0, 3.0], [1.0, 2.0]]
        """
        table, numbers, keep, own, size, findings = checked_lists(distances, indices, squared)
        return cls(table, numbers, own, size, findings=findings).keeping(keep)

    def save(self, path: FilePath) -> None:
        """Write the search to an .npz file, whole or not at all, for `load` to read."""
        facts = {
            "reference_size": self.reference_size,
            "columns": self.columns,
            "findings": [asdict(finding) for finding in self.findings],
        }
        names = ("distances", "indices", "first_rows", "rows")
        write_archive(path, "neighbors", facts, **{name: getattr(self, name) for name in names})

    @classmethod
    def load(cls, path: FilePath) -> "Neighbors":
        """Read a search that `save` wrote. Nothing in the file is unpickled."""
        facts, arrays = read_archive(path, "neighbors")
        try:
            findings = tuple(Finding(**finding) for finding in facts["findings"])
            sizes = {name: facts[name] for name in ("reference_size", "columns")}
            lists = cls(**arrays, **sizes, findings=findings)
            if lists._is_consistent():
                return lists
        except (KeyError, TypeError, ValueError):
            pass
        raise InputError(f"{path} is damaged: it does not hold valid neighbour lists.")

    def _is_consistent(self) -> bool:
        distances, own = self.distances, self.first_rows is not None
        if distances.ndim != 2 or distances.dtype != np.float64 or not np.isfinite(distances).any():
            return False
        for numbers, axes in ((self.indices, 2), (self.first_rows, 1), (self.rows, 1)):
            if numbers is not None and not (
                numbers.dtype.kind == "i"
                and numbers.shape == distances.shape[:axes]
                and -1 <= numbers.min() <= numbers.max() < (len(self) if own else np.inf)
            ):
                return False
        if any(size is not None and size < 1 for size in (self.reference_size, self.columns)):
            return False
        return bool(np.all(distances[:, 0] > 0) and np.all(distances[:, 1:] >= distances[:, :-1]))

    def __len__(self) -> int:
        return len(self.distances)

    @property
    def k(self) -> int:
        return int(self.distances.shape[1])

    @property
    def numbers(self) -> Array:
        """The indices, for work that cannot do without them."""
        if self.indices is None:
            raise InputError("This needs to know which rows the lists name; give their indices.")
        return self.indices

    def cut(self, k: int, rows: Array | slice = slice(None)) -> "Neighbors":
        """The nearest `k` of some rows' lists."""
        indices = None if self.indices is None else self.indices[rows, :k]
        return Neighbors(self.distances[rows, :k], indices)

    def keeping(self, keep: Array) -> "Neighbors":
        """The lists with only the marked entries, sorted and closed up."""
        distances = np.where(keep, self.distances, np.inf)
        order = np.argsort(distances, axis=1, kind="stable")[:, : keep.sum(axis=1).max()]
        indices = self.indices
        if indices is not None:
            indices = np.take_along_axis(np.where(keep, indices, -1), order, axis=1)
        return replace(
            self, distances=np.take_along_axis(distances, order, axis=1), indices=indices
        )

    def __repr__(self) -> str:
        return f"Neighbors(rows={len(self)}, k={self.k})"
