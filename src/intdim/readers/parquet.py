"""Parquet, with plain, list or struct columns."""

import base64
import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import pyarrow as pa
from pyarrow.parquet import ParquetFile

from intdim.readers._options import Options
from intdim.tables.arrow import field_names, from_arrow
from intdim.tables.table import Table


def load(path: Path, options: Options) -> Table:
    return replace(from_arrow(whole(path, options)), decimal=options.decimal)


def whole(path: Path, options: Options) -> Any:
    with _open(path) as file:
        is_alone = options.runtime.threads < pa.cpu_count()  # Arrow's pool is the whole process's
        table = file.read(field_names(file.schema_arrow), use_threads=not is_alone)
        return _with_categories(table, file)


def measure(path: Path) -> tuple[Any, int, int]:
    """The schema, the rows, and about how many bytes they take."""
    with _open(path) as file:
        groups = map(file.metadata.row_group, range(file.num_row_groups))
        return file.schema_arrow, file.metadata.num_rows, sum(g.total_byte_size for g in groups)


def batches(path: Path, fields: list[str], start: int, size: int) -> Iterator[tuple[int, Any]]:
    """From row `start` or a little before it, each after the number of its first row."""
    with _open(path, buffer_size=1 << 16) as file:  # keeps a large row group out of memory
        first = 0
        for group in range(file.num_row_groups):
            if first + (rows := file.metadata.row_group(group).num_rows) <= start:
                first += rows
                continue
            for batch in file.iter_batches(size, [group], fields, use_threads=False):
                yield first, _with_categories(pa.Table.from_batches([batch]), file)
                first += len(batch)


def _open(path: Path, **options: Any) -> Any:
    """Given a name, Arrow would take some for the address of a server."""
    return ParquetFile(pa.OSFile(os.fsencode(path)), pre_buffer=False, **options)


def _with_categories(table: Any, file: Any) -> Any:
    """Arrow notes which columns were categories, but restores only those that hold text."""
    if noted := (file.metadata.metadata or {}).get(b"ARROW:schema"):
        for field in pa.ipc.read_schema(pa.py_buffer(base64.b64decode(noted))):
            place = table.schema.get_field_index(field.name)
            if pa.types.is_dictionary(field.type) and place >= 0:
                table = table.set_column(place, field.name, table[place].dictionary_encode())
    return table
