"""Feather and Arrow files, and the Arrow streams that Hugging Face saves."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import pyarrow as pa

from intdim.readers._options import Options
from intdim.tables.arrow import from_arrow
from intdim.tables.table import Table


def load(path: Path, options: Options) -> Table:
    return replace(from_arrow(whole(path, options)), decimal=options.decimal)


def whole(path: Path, options: Options) -> Any:
    with _open(path, use_threads=options.runtime.threads >= pa.cpu_count()) as reader:
        table = reader.read_all()
    table.validate(full=True)  # Arrow trusts a file's offsets, and damaged ones would crash it
    return table


def measure(path: Path) -> tuple[Any, int, int]:
    """The schema, the rows, and about how many bytes they take."""
    with _open(path) as reader:
        sizes = [(len(batch), batch.nbytes) for batch in _stored(reader)]
        return reader.schema, sum(rows for rows, _ in sizes), sum(size for _, size in sizes)


def batches(path: Path, fields: list[str], start: int, size: int) -> Iterator[tuple[int, Any]]:
    """From row `start` or a little before it, each after the number of its first row."""
    holders = {field[:end] for field in fields for end, c in enumerate(f"{field}.") if c == "."}
    with _open(path) as reader:
        first = 0
        for stored in _stored(reader):
            batch = stored.select([name for name in stored.schema.names if name in holders])
            if first + len(batch) > start:
                batch.validate(full=True)
                for offset in range(max(start - first, 0), len(batch), size):
                    yield first + offset, batch.slice(offset, size)
            first += len(batch)


@contextmanager
def _open(path: Path, use_threads: bool = False) -> Iterator[Any]:
    with pa.OSFile(os.fsencode(path)) as file:
        is_stream = file.read_at(6, 0) != b"ARROW1"
        file.seek(0)
        settings = pa.ipc.IpcReadOptions(use_threads=use_threads)
        yield (pa.ipc.open_stream if is_stream else pa.ipc.open_file)(file, options=settings)


def _stored(reader: Any) -> Iterator[Any]:
    is_file = hasattr(reader, "get_batch")
    return map(reader.get_batch, range(reader.num_record_batches)) if is_file else iter(reader)
