"""A folder as one table: shards, parts as Spark and Hugging Face write them, or images."""

import re
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from intdim.arrays import Array
from intdim.data.dataset import Dataset
from intdim.findings import InputError
from intdim.readers._files import blamed_on, faults_named, loaded, reader
from intdim.readers._formats import identify
from intdim.readers._listing import ARROW, TEXT, Listing, list_folder
from intdim.readers._options import Options
from intdim.readers._packing import unpacked
from intdim.readers.shards import one_per_file, open_arrays
from intdim.tables.cells import is_number
from intdim.tables.source import Source
from intdim.tables.table import Column, Table, uniform, unique_names


@contextmanager
def loaded_folder(folder: Path, options: Options) -> Iterator[Any]:
    """As `loaded` is for one file."""
    listing = list_folder(folder, options.key)
    options = replace(options, key=listing.key)
    if options.key is not None and listing.kind != "hdf5":
        raise InputError(f"The folder has no split {options.key!r} for --key to choose.")
    with ExitStack() as stack:
        if listing.kind == "mtx":
            yield stack.enter_context(loaded(listing.files[0], options))
        elif listing.kind in ARROW:
            yield _arrow_table(listing, options)
        elif listing.kind in TEXT:
            yield _text_table(listing, options, stack)
        elif listing.kind == "images":
            from intdim.readers.images import read_images

            yield one_per_file(listing, read_images(listing.files, options.runtime))
        else:
            yield _in_memory(open_arrays(listing, options))


def _in_memory(opened: Dataset) -> Dataset:
    source: Source = opened.values
    parts = [block for shard in source.shards for block in shard.blocks(0, shard.rows, shard.rows)]
    values = parts[0] if len(parts) == 1 else np.concatenate(parts)
    labels = {name: np.asarray(cells) for name, cells in opened.labels.items()}
    return replace(opened, values=source.items(values), labels=labels)


def _arrow_table(listing: Listing, options: Options) -> Table:
    import pyarrow as pa

    from intdim.tables.arrow import from_arrow

    def read(path: Path) -> Any:
        if not path.stat().st_size:
            return ()
        with blamed_on(path.name), unpacked(path) as file:
            form = identify(file)
            with faults_named(form, options):
                return reader(form).whole(file, options)

    parts = options.runtime.map(read, listing.files, "Reading")
    filled = {path: part for path, part in zip(listing.files, parts, strict=True) if len(part)}
    _require_same_columns({path: _measured(part.schema) for path, part in filled.items()})
    try:
        table = from_arrow(pa.concat_tables(filled.values(), promote_options="permissive"))
    except (pa.ArrowException, ValueError) as error:
        raise InputError(f"The parts do not fit together: {error}") from error
    return _labelled(replace(table, decimal=options.decimal), listing, list(map(len, parts)))


def _measured(schema: Any) -> list[str]:
    """Parts may differ in their text, and in the index that pandas saved."""
    fields = (field for field in schema if not str(field.type).endswith("string"))
    return [field.name for field in fields if not field.name.startswith("__index_level_")]


def _text_table(listing: Listing, options: Options, stack: ExitStack) -> Table:
    parts, counts = dict[Path, Any](), []
    for path in listing.files:
        with blamed_on(path.name):
            table = None if _is_blank(path) else stack.enter_context(loaded(path, options))
        if table is not None and not isinstance(table, Table):
            raise InputError(f"{path.name} is not a table.")
        counts.append(0 if table is None else table.rows)
        parts |= {path: table} if counts[-1] else {}
    places = [{name: i for i, name in enumerate(unique_names(t.columns))} for t in parts.values()]
    if listing.kind == "delimited" or not parts:  # a JSON record may leave its empty fields out
        _require_same_columns(dict(zip(parts, map(list, places), strict=True)))
    tables = list(parts.values())
    names = list(dict.fromkeys(name for part in places for name in part))

    def pieces(name: str, as_text: bool) -> list[Array]:
        return [_piece(t, at.get(name), as_text) for t, at in zip(tables, places, strict=True)]

    columns = []
    for name in names:
        cells = pieces(name, as_text=False)
        if len({piece.dtype == object for piece in cells}) > 1:
            cells = pieces(name, as_text=True)
        heading = tables[0].columns[places[0][name]].name if name in places[0] else name
        columns.append(Column(heading, np.ma.concatenate(cells)))

    def typed(wanted: Sequence[int]) -> list[Array]:
        return [np.concatenate(pieces(names[place], as_text=True)) for place in wanted]

    findings = tuple(dict.fromkeys(finding for table in tables for finding in table.findings))
    decimal = next((table.decimal for table in tables if table.decimal), None)
    joined = Table(columns, decimal, findings, typed=typed if tables[0].typed else None)
    return _labelled(joined, listing, counts)


def _piece(table: Table, place: int | None, as_text: bool) -> Array:
    if place is None:
        return np.full(table.rows, None, object) if as_text else np.ma.masked_all(table.rows, int)
    cells = table.columns[place].cells
    if not as_text or cells.dtype == object:
        return cells
    return table.typed([place])[0] if table.typed else uniform(cells).astype(object)


def _is_blank(path: Path) -> bool:
    """Spark writes a part for every task, with no rows or with the header alone."""
    if path.stat().st_size > 2**20:
        return False
    with unpacked(path) as file, file.open("rb") as stream:
        text = stream.read(2**20).strip().decode(errors="replace")
    return "\n" not in text and not any(map(is_number, re.split(r"[,;\t|:{}\[\]]", text)))


def _require_same_columns(names: dict[Path, list[str]]) -> None:
    if not names:
        raise InputError("The folder's parts have no rows of data.")
    first = next(iter(names))
    for path, own in names.items():
        if different := set(own).symmetric_difference(names[first]):
            raise InputError(
                f"Only one of {first.name} and {path.name} has the column {min(different)!r}, so "
                "they are not parts of one table. Give one file."
            )


def _labelled(table: Table, listing: Listing, counts: list[int]) -> Table:
    own = {column.name for column in table.columns}
    labels = {
        name: np.repeat(np.array(values, object), counts)
        for name, values in listing.labels.items()
        if name not in own
    }
    return replace(
        table, index={**table.index, **labels}, findings=listing.findings + table.findings
    )
