"""What the formats read by DuckDB share."""

import glob
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from intdim.tables.table import Column, Table

_NUMBERS = {"boolean", "float", "double", "decimal"} | {
    sign + size for sign in ("", "u") for size in ("tinyint", "smallint", "integer", "bigint")
}
_AS_THEY_ARE = _NUMBERS | {"varchar", "date", "timestamp", "timestamp_ns", "list", "array"}


@contextmanager
def connect() -> Iterator[Any]:
    """A database that fetches no extensions and writes nothing to disk or terminal."""
    import duckdb

    off = dict.fromkeys(("autoinstall_known_extensions", "enable_external_file_cache"), False)
    with duckdb.connect(config={**off, "temp_directory": ""}) as database:
        database.execute("SET enable_progress_bar = false")
        try:
            yield database
        except (RuntimeError, duckdb.Error) as error:
            if str(error).endswith("Query interrupted"):  # how DuckDB reports a signal
                raise KeyboardInterrupt from None
            raise
        finally:
            database.interrupt()  # closing would otherwise wait for a query left running


def literal(path: Path) -> str:
    """DuckDB takes every path for a pattern."""
    return glob.escape(str(path))


def fetch(relation: Any) -> Table:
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
