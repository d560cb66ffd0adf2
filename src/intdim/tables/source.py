"""Points that stay where they are stored, and are read a block at a time."""

import math
import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from intdim.arrays import Array
from intdim.data.dataset import Dataset
from intdim.findings import InputError
from intdim.tables.values import as_values, narrowest


@dataclass(frozen=True, eq=False)
class Shard:
    """Consecutive rows in one place. It holds nothing open, so a worker can be sent it."""

    rows: int
    columns: int
    dtype: np.dtype

    def read(self, start: int, stop: int) -> Array:
        raise NotImplementedError

    def blocks(self, start: int, stop: int, size: int) -> Iterator[Array]:
        for first in range(start, stop, size):
            yield self.read(first, min(first + size, stop))


@dataclass(frozen=True, eq=False)
class ArrayShard(Shard):
    """Rows of an array in memory, or one chunk of a Dask array."""

    values: Any

    @classmethod
    def of(cls, values: Any) -> "ArrayShard":
        return cls(values.shape[0], values.shape[1], values.dtype, values)

    def blocks(self, start: int, stop: int, size: int) -> Iterator[Array]:
        values = self.values[start:stop]
        values = values.compute() if is_dask(values) else values
        values = values.tocsr() if hasattr(values, "tocsr") else values
        for first in range(0, values.shape[0], size):
            block = values[first : first + size]
            yield block.toarray() if hasattr(block, "toarray") else np.asarray(block)


@dataclass(frozen=True, eq=False)
class MappedShard(Shard):
    """Each block has a mapping of its own, so its pages leave memory when it is dropped.

    The first `row_axes` axes of the stored array number the rows, and the others the columns.
    """

    path: str
    offset: int
    shape: tuple[int, ...]
    strides: tuple[int, ...]
    row_axes: int = 1

    def read(self, start: int, stop: int) -> Array:
        file = np.memmap(self.path, np.uint8, "r")
        stored = np.ndarray(self.shape, self.dtype, file, self.offset, self.strides)
        if self.row_axes == 1:
            return stored[start:stop].reshape(-1, self.columns)
        return stored[np.unravel_index(np.arange(start, stop), self.shape[: self.row_axes])]


@dataclass(frozen=True, eq=False)
class StoredLabel:
    """Stands as a label of a `Source`, and fetches only the rows that are asked for."""

    rows: int
    fetch: Callable[[Array], Array]

    def __len__(self) -> int:
        return self.rows

    def __getitem__(self, rows: Any) -> Any:
        cells = self.fetch(np.atleast_1d(rows))
        return cells if np.ndim(rows) else cells[0]

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return np.asarray(self.fetch(np.arange(self.rows)), dtype)


class Piece(NamedTuple):
    """Rows `start` to `stop` of a shard, whose row 0 is row `origin` of the source."""

    shard: Shard
    start: int
    stop: int
    origin: int

    def blocks(self, size: int) -> Iterator[tuple[int, Array]]:
        """Each block as it is stored, after the number of its first row."""
        first = self.origin + self.start
        try:
            for block in self.shard.blocks(self.start, self.stop, size):
                yield first, block
                first += len(block)
        except OSError as error:
            raise InputError(f"Cannot read the data from row {first:,} on: {error}") from error


class Layout(NamedTuple):
    """The type that blocks are brought to, the columns kept, and any means and spreads."""

    dtype: Any
    kept: list[int] | None = None
    standard: tuple[Array, Array] | None = None

    def readable(self, block: Array) -> Array:
        values = as_values(block if self.kept is None else block[:, self.kept])
        if self.standard is not None:
            return as_values((values - self.standard[0]) / self.standard[1])
        return values if values.dtype == self.dtype else as_values(values.astype(self.dtype))


@dataclass(frozen=True, eq=False)
class Source:
    """Stands as the `values` of a `Dataset` that is not in memory.

    With `layers`, each row is one item of a 3-D array: that many layers, side by side.
    """

    shards: tuple[Shard, ...]
    kept: list[int] | None = None
    standard: tuple[Array, Array] | None = None
    layers: int = 0
    ndim = 2

    def __len__(self) -> int:
        return sum(shard.rows for shard in self.shards)

    @property
    def shape(self) -> tuple[int, int]:
        return len(self), self.shards[0].columns if self.kept is None else len(self.kept)

    @property
    def layout(self) -> Layout:
        stored = narrowest(*{shard.dtype for shard in self.shards})
        return Layout(stored if self.standard is None else np.float64, self.kept, self.standard)

    @property
    def row_bytes(self) -> int:
        """What a row costs to search in memory: itself, two 16-bit copies and some numbers."""
        return self.shards[0].columns * (np.dtype(self.layout.dtype).itemsize + 4) + 100

    def items(self, rows: Array) -> Array:
        """Rows of this source, in the shape that they were stored in."""
        return rows.reshape(len(rows), self.layers, -1) if self.layers else rows

    def __getitem__(self, cells: tuple[slice, slice]) -> "Source":
        """As `[:, start:stop]`: all rows, as plain ones, with some of their columns."""
        return replace(self, layers=0, kept=list(range(self.shards[0].columns)[cells[1]]))

    def fits(self, budget: int) -> bool:
        return len(self) * self.row_bytes <= budget

    def pieces(self, size: int, start: int = 0) -> list[Piece]:
        """Runs of at most `size` rows, from row `start` on. A Dask chunk is never divided."""
        pieces, origin = [], 0
        for shard in self.shards:
            step = max(shard.rows, 1) if is_dask(getattr(shard, "values", None)) else size
            for first in range(max(start - origin, 0), shard.rows, step):
                pieces.append(Piece(shard, first, min(first + step, shard.rows), origin))
            origin += shard.rows
        return pieces


def is_dask(values: Any) -> bool:
    return hasattr(values, "to_delayed") and hasattr(values, "chunks")


def as_source(data: Any, in_memory_too: bool) -> Dataset | None:
    """The data with a `Source` for its values; None if it cannot be read in blocks."""
    dataset = data if isinstance(data, Dataset) else Dataset(data)
    values = dataset.values
    if isinstance(values, Source):
        return dataset
    if not is_dask(values) and type(values) not in (np.ndarray, np.memmap):
        return None
    if values.dtype.kind not in "biuf" or 0 in values.shape:
        return None
    if values.ndim == 3 and isinstance(values, np.memmap):
        return replace(dataset, values=mapped_source(values, None if len(values) > 1 else 2))
    if values.ndim != 2:
        return None
    if is_dask(values):
        if np.isnan(values.shape).any():
            raise InputError("The Dask array's chunk sizes are unknown; call compute_chunk_sizes.")
        chunks = values.rechunk({1: -1}).blocks
        shards: list[Shard] = [ArrayShard.of(chunks[i]) for i in range(chunks.shape[0])]
    elif mapped := _mapped(values):
        shards = [mapped]
    elif in_memory_too or isinstance(values, np.memmap):
        shards = [ArrayShard.of(values)]
    else:
        return None
    return replace(dataset, values=Source(tuple(shards)))


def mapped_source(values: Array, feature_axis: int | None) -> Source:
    """Of a file's array. Without an axis for the features, each item is a row, in layers."""
    if feature_axis is None:
        view, row_axes, layers = values, 1, values.shape[1]
    else:
        view = values[:, None] if values.ndim == 1 else np.moveaxis(values, feature_axis, -1)
        row_axes, layers = view.ndim - 1, 0
    shape = math.prod(view.shape[:row_axes]), math.prod(view.shape[row_axes:])
    return Source((_mapped(view, row_axes) or ArrayShard.of(view.reshape(shape)),), layers=layers)


def _mapped(values: Array, row_axes: int = 1) -> MappedShard | None:
    """Where in its file a view of a memory map lies, if the file holds what the view shows."""
    root: Any = values
    while isinstance(root.base, np.ndarray):
        root = root.base
    path = getattr(root, "filename", None)
    if path is None or root.mode == "c" or not os.path.isfile(path):
        return None
    offset = root.offset + values.ctypes.data - root.ctypes.data
    rows, columns = math.prod(values.shape[:row_axes]), math.prod(values.shape[row_axes:])
    return MappedShard(
        rows, columns, values.dtype, os.fspath(path), offset, values.shape, values.strides, row_axes
    )
