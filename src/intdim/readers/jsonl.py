"""JSON Lines, or one JSON array of records, with plain or list fields."""

import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from intdim.files import plain_name
from intdim.findings import InputError
from intdim.readers import _limits
from intdim.readers._options import Options
from intdim.readers.database import connect
from intdim.tables.table import Column, Table

_FIRST_RECORDS = 200
_AS_THEY_ARE = {"boolean", "double", "bigint", "ubigint", "varchar", "list"}
#: Otherwise DuckDB would rewrite text that looks like a date, and labels come back as typed.
_NO_DATES = "(never)%Y"
#: The records, their different shapes, their different fields, and the cells that they fill.
_COUNTS = """
    WITH shapes AS MATERIALIZED (
        SELECT regexp_extract_all(shape, '"[^"]*":') AS fields, records FROM (
            SELECT json_structure(json)::VARCHAR AS shape, count(*) AS records
            FROM (FROM read_json_objects($file, hive_partitioning = false) LIMIT $records)
            GROUP BY shape))
    SELECT coalesce(sum(records), 0), count(*),
        (SELECT count(DISTINCT field) FROM (SELECT unnest(fields) AS field FROM shapes)),
        coalesce(sum(records * len(fields)), 0)
    FROM shapes
"""


def load(path: Path, options: Options) -> Table:
    """Types come from every record, or a late field would be lost and a late 1.5 rounded.

    That is slow, so where all records have one shape, the first few stand for the rest.
    """
    import duckdb

    if path.suffix.lower() == ".json":
        _refuse_one_object(path)
    with plain_name(path, as_pattern=True) as name, connect(options.runtime) as database:

        def read(sample_size: int) -> Table:
            # Records stay records, however many fields they have.
            records = database.read_json(
                name,
                hive_partitioning=False,
                sample_size=sample_size,
                map_inference_threshold=-1,
                field_appearance_threshold=0.0,
                date_format=_NO_DATES,
                timestamp_format=_NO_DATES,
            )
            return replace(_fetch(records), decimal=options.decimal)

        try:
            if _count_shapes(database, name) == 1:
                with suppress(duckdb.InvalidInputException):  # such as text after times of day
                    return read(_FIRST_RECORDS)
            return read(-1)
        except duckdb.OutOfMemoryException as error:
            raise InputError(
                "Reading these records takes more than the memory budget; raise --memory."
            ) from error
        except duckdb.InvalidInputException as error:
            if "maximum_object_size" not in str(error):
                raise
            remedy = "Give each point a record of its own."
            raise _limits.past(2**24, "bytes in one JSON record", remedy) from error


def _count_shapes(database: Any, name: str) -> int:
    """Ever more records are looked at, so that a file with endless fields is refused early."""
    most = _FIRST_RECORDS // 5
    while True:
        counts = database.execute(_COUNTS, {"file": name, "records": most}).fetchall()
        [(records, shapes, fields, filled)] = counts
        remedy = "Each field is a column; put a long vector in one field, as a list."
        if fields > _limits.JSON_FIELDS:
            raise _limits.past(_limits.JSON_FIELDS, "different JSON fields", remedy)
        if records * fields - 20 * filled > _limits.ABSENT_JSON_CELLS:
            raise _limits.past(_limits.ABSENT_JSON_CELLS, "fields that its records lack", remedy)
        if records < most:
            return int(shapes)
        most = 2**61 if shapes == 1 else 30 * most


def _fetch(relation: Any) -> Table:
    """The relation's columns, with the fields of structs as columns of their own."""
    found = [
        column
        for place, (name, kind) in enumerate(zip(relation.columns, relation.types, strict=True))
        for column in _flattened(name, f"#{place + 1}", kind)
    ]
    query = ", ".join(f"{expression} AS c{i}" for i, (_, expression) in enumerate(found))
    cells = relation.project(query).fetchnumpy()
    return Table([Column(name, cells[f"c{i}"]) for i, (name, _) in enumerate(found)])


def _flattened(name: str, expression: str, kind: Any) -> Iterator[tuple[str, str]]:
    """Columns go by position, so that no name from the file enters the query."""
    if kind.id == "struct":
        for place, (field, inner) in enumerate(kind.children, 1):
            part = f"struct_extract_at({expression}, {place})"
            yield from _flattened(f"{name}.{field}", part, inner)
    elif str(kind) == "JSON":  # cells of mixed types
        yield name, f"json_extract_string({expression}, '$')"
    elif str(kind) == "JSON[]":
        yield name, f"CAST({expression} AS VARCHAR)"
    else:
        yield name, expression if kind.id in _AS_THEY_ARE else f"CAST({expression} AS VARCHAR)"


def _refuse_one_object(path: Path) -> None:
    """DuckDB would spend minutes making a column of every cell."""
    with path.open(encoding="utf-8-sig") as stream:
        text = stream.read(_limits.LINE_CHARACTERS)
    if not text[:64].lstrip().startswith("{"):
        return
    with suppress(json.JSONDecodeError):  # more objects follow
        if any(isinstance(field, dict | list) for field in json.loads(text).values()):
            raise InputError(
                "The file holds one JSON object, not a record for each row. "
                'From pandas, save it with to_json(orient="records").'
            )
