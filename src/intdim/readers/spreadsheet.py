"""Excel and OpenDocument sheets; `key` names the sheet."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from intdim.arrays import Array
from intdim.files import plain_name
from intdim.findings import InputError, listed, require_extra
from intdim.readers._body import Passed, without_totals
from intdim.readers._layout import find_layout
from intdim.readers._options import Options
from intdim.tables.cells import is_value
from intdim.tables.keys import choose
from intdim.tables.table import Column, Table


def load(path: Path, options: Options) -> Table:
    calamine = require_extra("python_calamine", "formats")
    with plain_name(path) as file, calamine.CalamineWorkbook.from_path(file) as book:
        sheets = {name: book.get_sheet_by_name(name) for name in book.sheet_names}
        cells = sheets[_sheet_name(sheets, options.key)].to_python(skip_empty_area=True)
    layout, passed = find_layout([_texts(row) for row in cells[:200]], options.header), Passed()
    columns = list(zip(*cells[layout.start :], strict=True))
    kinds = [set(map(type, column)) for column in columns]
    # Two columns with a number in every row leave no room for blank rows, notes or more headers.
    if kinds.count({float}) < 2:
        rows = enumerate(map(_texts, cells[layout.start :]), layout.start + 1)
        kept = [cells[line - 1] for line, _ in passed.data_rows(rows, layout)]
        columns = list(zip(*kept, strict=True))
        kinds = [set(map(type, column)) for column in columns]
    if not columns:
        raise InputError("The sheet has no rows of data.")
    arrays = map(_array, columns, kinds)
    table = without_totals(Table(list(map(Column, layout.headings, arrays)), options.decimal))
    totals = len(columns[0]) - table.rows
    return replace(table, findings=(*layout.findings, *passed.findings(totals), *table.findings))


def _array(column: tuple[Any, ...], kinds: set[type]) -> Array:
    if kinds == {float}:
        return np.array(column)
    if kinds == {float, str} and not any(cell for cell in column if isinstance(cell, str)):
        return np.array([np.nan if cell == "" else cell for cell in column])
    return np.array(_texts(column), object)


def _sheet_name(sheets: dict[str, Any], key: str | None) -> str:
    """Sheets of text alone do not count, and a conventional name only on the largest sheet."""
    if key is None and len(sheets) > 1:
        sheets = {name: sheet for name, sheet in sheets.items() if _has_numbers(sheet)} or sheets
    name = choose({name: (sheet.height, sheet.width) for name, sheet in sheets.items()}, key)
    cells = {name: sheet.height * sheet.width for name, sheet in sheets.items()}
    if key is None and cells[name] < max(cells.values()):
        raise InputError(f"Several sheets hold numbers. Choose one with --key: {listed(sheets)}.")
    return name


def _has_numbers(sheet: Any) -> bool:
    rows = map(_texts, sheet.to_python(nrows=200))
    return any(is_value(cell) for row in rows for cell in row)


def _texts(cells: Iterable[Any]) -> list[str]:
    return [_as_text(cell) for cell in cells]


def _as_text(cell: Any) -> str:
    """An exponent keeps a stored 1.234 from being read as thousands beside typed commas."""
    if isinstance(cell, float):
        return str(int(cell)) if cell.is_integer() else repr(cell) + "e0" * ("e" not in repr(cell))
    return str(cell)
