"""Text tables: CSV and its kin, with commas, semicolons, tabs, bars or spaces between cells.

The first lines decide the dialect, the layout and which columns are fetched as numbers. The size
of the file decides nothing.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from intdim.arrays import Array
from intdim.readers._body import without_totals
from intdim.readers._dialects import choose_dialect, first_lines, refuse_ragged
from intdim.readers._layout import Layout, Row, find_layout
from intdim.readers._options import Options
from intdim.readers._scan import Scanner
from intdim.readers._text import is_utf8, open_lines
from intdim.tables.cells import MISSING, PLAIN, decimal_mark, have_one_length, is_missing
from intdim.tables.roles import is_telling
from intdim.tables.table import Column, Table

_INTEGER = re.compile(r"[+-]?\d+")


def load(path: Path, options: Options) -> Table:
    with open_lines(path, options) as stream:
        lines = first_lines(stream)
    dialect = choose_dialect(lines)
    numbered = dialect.head(lines)
    head = [row for _, row in numbered]
    refuse_ragged(head)
    layout = find_layout(head, options.header)
    body = [r for r in head[layout.start :] if len(r) == layout.width and not layout.skips(r)]
    decimal = options.decimal or decimal_mark({c for row in body[:30] for c in row[:2000]})
    mark = decimal or "."
    is_aligned = dialect.separator == " " and any(re.search(r"^ |  |\t", x) for x in lines[-3:])
    # Versions of DuckDB differ on whether they skip rows or lines.
    is_line_per_row = not layout.start or numbered[layout.start - 1][0] == layout.start
    is_regular = is_line_per_row and is_utf8(options) and not is_aligned
    scanner = Scanner(path, options, dialect, layout, mark, is_regular)

    samples = _plain_columns(body, layout, mark)
    cells, passed = scanner.scan(samples)
    # What only the whole column shows: a word among the numbers, or digits that floats lose.
    again = [p for p in samples if cells[p] is None or _lost_digits(cells[p], samples[p])]
    for place, typed in zip(again, scanner.texts(again), strict=True):
        cells[place] = typed
    table = without_totals(Table(list(map(Column, layout.headings, cells)), decimal))
    totals = len(cells[0]) - table.rows

    def as_typed(places: Sequence[int]) -> list[Array]:
        return [column[: table.rows] for column in scanner.texts(places)]

    findings = (*layout.findings, *passed.findings(totals), *table.findings)
    return replace(table, findings=findings, typed=as_typed)


def _plain_columns(body: list[Row], layout: Layout, mark: str) -> dict[int, list[str]]:
    """The columns to fetch as numbers, with their first cells and any spellings of "missing".

    Those that look like labels are fetched as text at once, which spares a second reading.
    """
    plain, likely_labels = {}, set()
    for place, column in enumerate(zip(*body, strict=True)):
        cells = list(dict.fromkeys(column))
        numbers = [cell for cell in cells if PLAIN[mark].fullmatch(cell.strip())]
        if not numbers or not all(map(is_missing, set(cells).difference(numbers))):
            continue
        if _are_versions(numbers, column, mark):
            continue
        plain[place] = cells
        name = layout.headings[place]
        is_serial = not place and len(cells) == len(body) and all(map(str.isdigit, numbers))
        if is_serial or (name is not None and is_telling(name)):
            likely_labels.add(place)
    return {
        p: plain[p] for p in plain if p not in likely_labels or len(likely_labels) == len(plain)
    }


def _are_versions(spellings: list[str], column: Sequence[str], mark: str) -> bool:
    """Whether a few values repeat, and two of them differ in spelling alone, as 1.1 and 1.10 do."""
    if 2 * len(spellings) > len(column):
        return False
    fractions = {cell.strip() for cell in spellings if mark in cell}
    return len({cell.rstrip("0") for cell in fractions}) < len(fractions)


def _lost_digits(numbers: Array, first_cells: list[str]) -> bool:
    """Whether integers may have had leading zeros, as codes do, or were too long for a float."""
    filled = [cell.strip() for cell in first_cells if cell.strip().lower() not in MISSING]
    if not all(map(_INTEGER.fullmatch, filled)):
        return False
    is_padded = have_one_length(filled) and (numbers < float(f"1e{len(filled[0]) - 1}")).any()
    return bool(is_padded or (abs(numbers) >= 2**53).any())
