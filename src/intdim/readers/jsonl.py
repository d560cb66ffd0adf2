"""JSON Lines, or one JSON array of records, with plain or list fields."""

import json
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from intdim.findings import InputError
from intdim.readers._options import Options
from intdim.readers.database import connect, fetch, literal
from intdim.tables.table import Table

_FIRST_RECORDS, _SMALL_BYTES = 200, 1 << 21


def load(path: Path, options: Options) -> Table:
    """Types come from every record, or a late field would be lost and a late 1.5 rounded.

    That is slow, so where all records have one shape, the first few stand for the rest.
    """
    import duckdb

    if path.suffix.lower() == ".json":
        _refuse_one_object(path)
    with connect() as database:

        def read(sample_size: int) -> Table:
            # Records stay records, however many fields they have.
            records = database.read_json(
                literal(path),
                hive_partitioning=False,
                sample_size=sample_size,
                map_inference_threshold=-1,
                field_appearance_threshold=0.0,
            )
            return replace(fetch(records), decimal=options.decimal)

        def have_one_shape(limit: str) -> bool:
            objects = f"SELECT json FROM read_json_objects(?, hive_partitioning = false) {limit}"
            query = f"SELECT count(DISTINCT json_structure(json)) FROM ({objects})"
            return database.execute(query, [literal(path)]).fetchall() == [(1,)]

        with suppress(duckdb.InvalidInputException):  # such as text after dates
            is_long = path.stat().st_size > _SMALL_BYTES
            if is_long and have_one_shape(f"LIMIT {_FIRST_RECORDS}") and have_one_shape(""):
                return read(_FIRST_RECORDS)
        return read(-1)


def _refuse_one_object(path: Path) -> None:
    """DuckDB would spend minutes making a column of every cell."""
    with path.open(encoding="utf-8-sig") as stream:
        if not stream.read(64).lstrip().startswith("{"):
            return
        stream.seek(0)
        with suppress(json.JSONDecodeError):  # more objects follow
            if any(isinstance(field, dict | list) for field in json.load(stream).values()):
                raise InputError(
                    "The file holds one JSON object, not a record for each row. "
                    'From pandas, save it with to_json(orient="records").'
                )
