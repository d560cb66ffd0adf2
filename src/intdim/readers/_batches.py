"""Open Parquet or Arrow files to be read a batch at a time, by the rules of a whole table."""

from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from intdim.arrays import Array
from intdim.data.dataset import Dataset
from intdim.findings import InputError
from intdim.readers._files import blamed_on, faults_named, reader
from intdim.readers._formats import BY_SUFFIX, identify
from intdim.readers._listing import Listing
from intdim.readers._options import Options
from intdim.readers.shards import path_labels
from intdim.tables.arrow import field_names, from_arrow
from intdim.tables.features import numbers_in, split_table
from intdim.tables.source import Shard, Source, StoredLabel
from intdim.tables.table import Column, as_label, uniform
from intdim.tables.values import narrowest

_HEAD_ROWS, _LEAST_HEAD_ROWS, _LABEL_BATCH_ROWS = 2000, 100, 2**16
#: A column that may hold ids or times is judged by as many rows as the budget has room for.
_LEAST_JUDGED_ROWS, _MOST_JUDGED_ROWS, _BYTES_PER_JUDGED_ROW = 100_000, 2_000_000, 400


@dataclass(frozen=True, eq=False)
class _BatchShard(Shard):
    """`features` gives the number of values that each column adds to a row."""

    path: Path
    kind: str
    features: dict[str, int]

    def batches(self, fields: list[str], start: int, size: int) -> Iterator[tuple[int, Any]]:
        try:
            yield from import_module(f"intdim.readers.{self.kind}").batches(
                self.path, fields, start, size
            )
        except pa.ArrowException as error:
            raise InputError(f"{self.path} is cut short or damaged: {error}") from error

    def blocks(self, start: int, stop: int, size: int) -> Iterator[Array]:
        for first, batch in self.batches(list(self.features), start, size):
            if first >= stop:
                return
            if first + len(batch) > start:
                yield self._matrix(batch[max(start - first, 0) : stop - first])
                pa.default_memory_pool().release_unused()  # it would keep twice the budget

    def _matrix(self, batch: Any) -> Array:
        columns = {column.name: column for column in from_arrow(batch).columns}
        parts = []
        for name, width in self.features.items():
            if name not in columns:
                raise InputError(f"{self.path} lacks the column {name!r} of the shards before.")
            numbers = numbers_in(name, columns[name])
            numbers = np.full((len(batch), width), np.nan) if numbers is None else numbers
            parts.append(np.asarray(Dataset(numbers)).reshape(len(batch), -1))
            if parts[-1].shape[1] != width:
                raise InputError(f"{self.path}: Some rows lack the {width} values of the first.")
        return np.hstack(parts, dtype=self.dtype, casting="unsafe")


def open_tables(
    listing: Listing, options: Options, budget: int, columns: Any, exclude: Any
) -> Dataset | None:
    """The first rows show the columns' types, and those that may be ids or times are read whole."""
    if any(file.suffix.lower() not in BY_SUFFIX for file in listing.files):  # they are packed
        return None
    measures = []
    for file in listing.files:
        with blamed_on(file.name) if len(listing.files) > 1 else nullcontext():
            measures.append(_measure(file, options))
    counts = [rows for _, rows, _ in measures]
    shards = [
        _BatchShard(rows, 0, np.dtype(float), file, listing.kind, {})
        for file, rows in zip(listing.files, counts, strict=True)
        if rows
    ]
    schemas = [schema for schema, rows, _ in measures if rows]
    if not shards or len(set(fields := field_names(schemas[0]))) < len(fields):
        return None
    row_bytes = sum(size for _, _, size in measures) // sum(counts) + 1
    size = int(np.clip(budget // (8 * row_bytes), _LEAST_HEAD_ROWS, _HEAD_ROWS))
    table = from_arrow(_head(shards, fields, size))
    table = replace(table, columns=[_with_values(column, shards) for column in table.columns])
    by_path = {n: v for n, v in path_labels(listing, counts).items() if n not in fields}
    judged = np.clip(budget // _BYTES_PER_JUDGED_ROW, _LEAST_JUDGED_ROWS, _MOST_JUDGED_ROWS)
    first_rows = np.arange(table.rows)
    table = replace(
        table,
        decimal=options.decimal,
        index={name: cells[first_rows] for name, cells in by_path.items()},
        whole=lambda name: _cells(shards, name, np.arange(min(sum(counts), judged))),
    )
    head, features = split_table(table, columns, exclude)
    dtype = narrowest(head.values.dtype, np.float32)  # a later null must fit, as NaN
    if any(not schema.equals(schemas[0]) for schema in schemas):
        dtype = np.float64
    settled = {"columns": head.values.shape[1], "dtype": np.dtype(dtype), "features": features}
    labels: dict[str, Any] = {
        name: by_path.get(name) or StoredLabel(sum(counts), partial(_label, shards, name))
        for name in head.labels
    }
    pa.default_memory_pool().release_unused()
    source = Source(tuple(replace(shard, **settled) for shard in shards))
    return replace(head, values=source, labels=labels, findings=listing.findings + head.findings)


def _measure(file: Path, options: Options) -> tuple[Any, int, int]:
    if not file.stat().st_size:
        return None, 0, 0
    with faults_named(form := identify(file), options):
        return reader(form).measure(file)


def _head(shards: list[_BatchShard], fields: list[str], size: int) -> Any:
    parts: list[Any] = []
    for _, batch in (pair for shard in shards for pair in shard.batches(fields, 0, size)):
        parts.append(pa.table(batch))
        if sum(map(len, parts)) >= size:
            break
    return _joined(parts)


def _with_values(column: Column, shards: list[_BatchShard]) -> Column:
    """A column that starts empty is shown by its first values, wherever they are."""
    if len(_filled(column.cells)):
        return column
    for _, batch in (pair for s in shards for pair in s.batches([str(column.name)], 0, _HEAD_ROWS)):
        for later in from_arrow(batch).columns:
            if later.name == column.name and len(filled := _filled(later.cells)):
                return replace(column, cells=later.cells[np.resize(filled, len(column.cells))])
    return column


def _filled(cells: Any) -> Array:
    """The rows that have a value."""
    cells = uniform(cells)
    if cells.ndim == 1 and cells.dtype.kind in "fO":
        return np.flatnonzero(list(map(len, cells)) if cells.dtype == object else ~np.isnan(cells))
    return np.arange(cells.shape[0])


def _cells(shards: list[_BatchShard], name: str, rows: Array) -> Array:
    """Of one column, at these rows, which are in order."""
    parts, origin = [], 0
    for shard in shards:
        own = rows[slice(*np.searchsorted(rows, [origin, origin + shard.rows]))] - origin
        for first, batch in shard.batches([name], own[0], _LABEL_BATCH_ROWS) if len(own) else ():
            if first > own[-1]:
                break
            wanted = own[slice(*np.searchsorted(own, [first, first + len(batch)]))] - first
            parts.append(pa.table(batch).take(wanted))
        origin += shard.rows
    return next(c.cells for c in from_arrow(_joined(parts)).columns if c.name == name)


def _label(shards: list[_BatchShard], name: str, rows: Array) -> Array:
    ordered, places = np.unique(rows, return_inverse=True)
    return as_label(uniform(_cells(shards, name, ordered)))[places]


def _joined(parts: list[Any]) -> Any:
    try:
        return pa.concat_tables(parts, promote_options="permissive")
    except pa.ArrowException as error:
        raise InputError(f"The parts do not fit together: {error}") from error
