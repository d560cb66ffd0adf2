"""Neighbour lists: a finished search, ours or the user's own."""

from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np

from intdim.arrays import Array
from intdim.data.check import copies_finding
from intdim.findings import Finding, InputError, require_flag
from intdim.neighbors.archive import FilePath, read_archive, write_archive
from intdim.tables.values import from_tensors

# Vector indexes that work in float32 return squared distances a little below zero.
_NEGATIVE_ROUNDING = 1e-3
# FAISS fills a short list with the largest float32, whose root the user may have taken.
_PADDING = (np.finfo(np.float32).max, np.sqrt(np.finfo(np.float32).max))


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
        return, would halve every estimate. Zero distances are dropped.
        """
        require_flag("squared", squared)
        try:
            table = np.array(np.asarray(from_tensors(distances)), np.float64, ndmin=2)
            numbers = None
            if indices is not None:
                numbers = np.array(np.asarray(from_tensors(indices)), np.int64, ndmin=2)
        except (TypeError, ValueError) as error:
            raise InputError(
                f"The lists are not a rectangular array of numbers: {error}"
            ) from error
        if table.ndim != 2 or table.size == 0:
            raise InputError(f"Expected one row of distances per point, not shape {table.shape}.")
        if numbers is not None and numbers.shape != table.shape:
            raise InputError(f"indices has shape {numbers.shape}, but distances {table.shape}.")

        findings, own = _similarities(table, numbers), None
        keep = np.isfinite(table) & ~np.isin(table, _PADDING)
        if numbers is not None:
            keep &= numbers >= 0
            is_self = numbers == np.arange(len(table))[:, None]
            if len(table) > 2 and is_self.any(axis=1).mean() > 0.9 and numbers.max() < len(table):
                own = _first_copies(keep & (table <= 0), numbers)
                keep &= (own[numbers] == numbers) & (numbers != own[:, None])
        elif _start_with_self(table, 2 if squared else 1):
            keep[:, 0] = False
        largest = np.max(table, axis=1, where=keep, initial=0.0, keepdims=True)
        invalid = np.isnan(table) | (table < -_NEGATIVE_ROUNDING * largest * squared)
        if invalid.any():
            row, column = np.argwhere(invalid)[0]
            raise InputError(f"Row {row}, column {column} is {table[row, column]}: not a distance.")
        keep &= table > 0
        if not keep.any():
            raise InputError("Every distance is zero; an estimate needs distinct points.")
        if squared:
            np.sqrt(table, out=table, where=keep)
        size = None if own is None else len(np.unique(own))
        findings += () if size is None else copies_finding(len(table), size)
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


def _first_copies(is_zero: Array, numbers: Array) -> Array:
    first = np.minimum(np.where(is_zero, numbers, len(numbers)).min(axis=1), range(len(numbers)))
    while np.any(first[first] != first):
        first = first[first]
    return first


def _start_with_self(table: Array, power: int) -> bool:
    """Whether the first entries are zeros, some of them blurred by rounding."""
    if table.shape[1] < 3 or np.mean(table[:, 0] <= 0) < 0.05:
        return False
    return bool(np.all(table[:, 0] <= 0.01**power * table[:, -1]))


def _similarities(table: Array, numbers: Array | None) -> tuple[Finding, ...]:
    """An index of inner products lists the largest first, starting with the point itself."""
    falls = np.all(table[:, 1:] <= table[:, :-1], axis=1) & (table[:, -1] < table[:, 0])
    if len(table) < 10 or table.shape[1] < 3 or falls.mean() < 0.9:
        return ()
    is_own = np.abs(table[:, 0] - 1) < 1e-3
    if numbers is not None:
        is_own |= numbers[:, 0] == np.arange(len(table))
    advice = "For unit vectors, pass 2 - 2 * similarity with squared=True."
    if is_own.mean() > 0.9:
        raise InputError(f"These are similarities: each list falls from the point itself. {advice}")
    message = f"The lists run from large to small, as similarities do, not distances. {advice}"
    return (Finding("similarities", message, doubt=True),)
