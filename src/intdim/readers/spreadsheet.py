"""Excel and OpenDocument sheets; `key` names the sheet."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from intdim.findings import InputError, listed, require_extra
from intdim.readers._arrays import choose
from intdim.readers._body import table_of, without_totals
from intdim.readers._layout import find_layout
from intdim.readers._options import Options
from intdim.tables.cells import is_value
from intdim.tables.table import Column, Table


def load(path: Path, options: Options) -> Table:
    with require_extra("python_calamine", "formats").CalamineWorkbook.from_path(path) as book:
        sheets = {name: book.get_sheet_by_name(name) for name in book.sheet_names}
        cells = sheets[_sheet_name(sheets, options.key)].to_python(skip_empty_area=True)
    layout = find_layout([_texts(row) for row in cells[:200]], options.header)
    columns = list(zip(*cells[layout.start :], strict=True))
    numeric = [set(map(type, column)) == {float} for column in columns]
    # Two columns with a number in every row leave no room for blank rows, notes or more headers.
    if sum(numeric) < 2:
        rows = enumerate(map(_texts, cells[layout.start :]), layout.start + 1)
        return table_of(rows, layout, options.decimal)
    arrays = (
        np.array(column) if is_numeric else np.array(_texts(column), object)
        for column, is_numeric in zip(columns, numeric, strict=True)
    )
    return without_totals(
        Table(list(map(Column, layout.headings, arrays)), options.decimal, layout.findings)
    )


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
