"""Parquet, with plain or list columns."""

from dataclasses import replace
from pathlib import Path

from intdim.readers._options import Options
from intdim.readers.database import connect, fetch, literal
from intdim.tables.frames import with_index_marked
from intdim.tables.table import Table


def load(path: Path, options: Options) -> Table:
    with connect() as database:
        table = fetch(database.read_parquet(literal(path), hive_partitioning=False))
        query = "SELECT value FROM parquet_kv_metadata(?) WHERE key = 'pandas'"
        for (metadata,) in database.execute(query, [literal(path)]).fetchall():
            table = with_index_marked(table, metadata)
    return replace(table, decimal=options.decimal)
