"""Open a large file, or a folder of shards, without reading its rows."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from intdim.arrays import Array
from intdim.data.dataset import Dataset
from intdim.findings import InputError, listed, require_extra
from intdim.readers import hdf5, read
from intdim.readers._arrays import choose
from intdim.tables.convert import as_dataset
from intdim.tables.selection import kept_positions, positions
from intdim.tables.source import Shard, Source, as_source
from intdim.tables.values import narrowest

_MAPPED = (".npy", ".fvecs", ".bvecs", ".ivecs", ".fbin", ".ibin", ".u8bin", ".i8bin")
_HDF5, _PARQUET = (".h5", ".hdf5", ".hdf"), (".parquet", ".pq")
_SUFFIXES = _MAPPED + _HDF5 + _PARQUET
# Other data beside the shards leaves it unclear what the folder is meant to be.
_OTHER_DATA = (".csv", ".tsv", ".jsonl", ".npz", ".h5ad", ".mat", ".safetensors", ".pt", ".gz")

# A file this many times smaller than the budget is taken to fit, however well it is compressed.
_MOST_EXPANSION = 100
_HEAD_ROWS = 2000


def open_shards(
    path: Path, budget: int, key: str | None = None, columns: Any = None, exclude: Any = None
) -> Dataset | None:
    """A folder, or a file past the budget, as a `Source`. None for a file to be read whole."""
    path = path.expanduser().absolute()
    if not path.is_dir():
        if path.suffix.lower() not in _SUFFIXES or not path.is_file():
            return None
        if path.stat().st_size * _MOST_EXPANSION <= budget:
            return None
        opened = _open(path, key, columns, exclude)
        return None if opened is None or opened.values.fits(budget) else opened

    parts: list[Dataset] = []
    for file in _files(path):
        like = parts[0].values.shards[0] if parts else None
        part = _open(file, key, getattr(like, "features", columns), exclude)
        if part is None:
            raise InputError(f"{file}: A shard must hold rows and columns of numbers.")
        if like is not None and (width := part.values.shards[0].columns) != like.columns:
            raise InputError(f"{file} has {width} columns; the shards before have {like.columns}.")
        parts.append(part)
    shards = tuple(shard for part in parts for shard in part.values.shards)
    return replace(parts[0], values=replace(parts[0].values, shards=shards))


def _files(folder: Path) -> list[Path]:
    """By name, with numbers in their own order, so that part-2 comes before part-10."""
    files = [
        file
        for file in folder.iterdir()
        if file.suffix.lower() in _SUFFIXES + _OTHER_DATA and not file.name.startswith((".", "_"))
    ]
    suffixes = sorted({file.suffix.lower() for file in files})
    if len(suffixes) != 1 or suffixes[0] in _OTHER_DATA:
        raise InputError(
            f"{folder}: A folder must hold shards of one format (.npy, vector files, HDF5 or "
            f"Parquet); this one holds {listed(suffixes) or 'none'}."
        )
    return sorted(files, key=lambda f: (re.sub(r"\d+", lambda n: n[0].zfill(30), f.name), f.name))


def _open(path: Path, key: str | None, columns: Any, exclude: Any) -> Dataset | None:
    suffix = path.suffix.lower()
    if suffix in _MAPPED:
        return with_columns(as_source(read(path, key=key), True), columns, exclude)
    try:
        if suffix in _HDF5:
            return with_columns(_open_hdf5(path, key), columns, exclude)
        return None if key is not None else _open_parquet(path, columns, exclude)
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    except (OSError, ValueError) as error:
        cause = str(error).partition("\n")[0][:200]
        raise InputError(
            f"{path}: The file is cut short, damaged or not {suffix}: {cause}"
        ) from error


def with_columns(dataset: Dataset | None, columns: Any, exclude: Any) -> Dataset | None:
    """Choose among the columns of an array, which are named by their positions."""
    if dataset is None or columns is exclude is None:
        return dataset
    names = [str(index) for index in range(dataset.values.shape[1])]
    kept = kept_positions(columns, exclude, names)
    return replace(dataset, values=replace(dataset.values, kept=kept))


@dataclass(frozen=True, eq=False)
class _Hdf5Shard(Shard):
    path: Path
    name: str

    def read(self, start: int, stop: int) -> Array:
        with hdf5.open_file(self.path) as file:
            return file[self.name][start:stop]


def _open_hdf5(path: Path, key: str | None) -> Dataset | None:
    with hdf5.open_file(path) as file:
        arrays = {name: node for name, node in hdf5.nodes(file).items() if hdf5.is_array(node)}
        name = choose({name: node.shape or () for name, node in arrays.items()}, key)
        array = arrays[name]
        if array.ndim != 2 or array.dtype.kind not in "biuf" or not array.size:
            return None
        hdf5.require_written(array)
        shard = _Hdf5Shard(len(array), array.shape[1], array.dtype, path, name)
        return Dataset(Source((shard,)), metric=hdf5.named_metric(file))


@dataclass(frozen=True, eq=False)
class _ParquetShard(Shard):
    path: Path
    features: list[str]

    def blocks(self, start: int, stop: int, size: int) -> Iterator[Array]:
        with _parquet_file(self.path) as file:
            sizes = [file.metadata.row_group(i).num_rows for i in range(file.num_row_groups)]
            starts = np.cumsum([0, *sizes])
            groups = np.flatnonzero((starts[1:] > start) & (starts[:-1] < stop)).tolist()
            first = int(starts[groups[0]])
            for batch in file.iter_batches(size, groups, self.features, use_threads=False):
                if first >= stop:
                    return
                if first + len(batch) > start:
                    yield self._matrix(batch[max(start - first, 0) : stop - first])
                first += len(batch)

    def _matrix(self, batch: Any) -> Array:
        parts = [_numbers(batch.column(name)) for name in self.features]
        if any(part is None for part in parts):
            parts = [as_dataset(batch, columns=self.features).values]
        matrix = np.hstack(parts, dtype=self.dtype, casting="unsafe")
        if matrix.shape[1] != self.columns:
            raise InputError(f"{self.path}: Some rows lack the {self.columns} values of the first.")
        return matrix


def _numbers(column: Any) -> Any:
    """Numbers, or lists of one length, as a matrix; None where the table rules are needed."""
    if hasattr(column, "value_lengths"):
        if column.null_count or np.ptp(column.value_lengths().to_numpy()):
            return None
        cells = column.flatten().to_numpy(zero_copy_only=False)
    else:
        cells = column.to_numpy(zero_copy_only=False)
    return cells.reshape(len(column), -1) if cells.dtype.kind in "biuf" else None


def _parquet_file(path: Path) -> Any:
    """Buffered reads keep a large row group out of memory."""
    parquet = require_extra("pyarrow.parquet", "formats")
    return parquet.ParquetFile(path, buffer_size=1 << 16, pre_buffer=False)


def _open_parquet(path: Path, columns: Any, exclude: Any) -> Dataset | None:
    """The first rows decide which columns are features."""
    with _parquet_file(path) as file:
        rows, batch = file.metadata.num_rows, next(file.iter_batches(_HEAD_ROWS), None)
    if batch is None or any(str(kind).startswith("struct") for kind in batch.schema.types):
        return None
    head = as_dataset(batch, columns=columns, exclude=exclude)
    names = batch.schema.names
    order = range(len(names)) if columns is None else positions(columns, names)
    features = [names[index] for index in order if names[index] not in head.labels]
    dtype = np.dtype(narrowest(head.values.dtype, np.float32))  # a later null must fit, as NaN
    shard = _ParquetShard(rows, head.values.shape[1], dtype, path, features)
    return Dataset(Source((shard,)), head.columns, findings=head.findings)
