"""JSON Lines, or one JSON array of records, with plain or list fields."""

from dataclasses import replace
from pathlib import Path

from intdim.data.tables import Table
from intdim.readers._options import Options
from intdim.readers.database import connect, fetch, literal


def load(path: Path, options: Options) -> Table:
    with connect() as database:
        relation = database.read_json(
            literal(path),
            hive_partitioning=False,
            # Types come from every row, or a late 1.5 in a field of integers would be rounded.
            sample_size=-1,
            # Records stay records, however many fields they have.
            map_inference_threshold=-1,
            field_appearance_threshold=0.0,
        )
        return replace(fetch(relation), decimal=options.decimal)
