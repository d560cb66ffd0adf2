"""The table in rows of text, without the blank rows, notes and totals among them."""

import re
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from intdim.findings import Finding, InputError, counted, listed
from intdim.readers._layout import Layout, Row, is_title, names_in
from intdim.tables.cells import is_number
from intdim.tables.table import Column, Table

_BLOCK = 4096
_TOTALS = frozenset({"total", "totals", "grand total", "sum", "all", "mean", "average"})
#: These are summaries only beside one of the totals.
_STATISTICS = _TOTALS | {"count", "median", "min", "max", "minimum", "maximum", "variance", "se"}
_STATISTICS |= {
    "sem",
    "sd",
    "std",
    "stdev",
    "std dev",
    "standard deviation",
    "cv",
    "25%",
    "50%",
    "75%",
}
_PROSE, _CAPTION = re.compile(r"[^\W\d]{2}.* | .*[^\W\d]{2}"), re.compile(r"[^\W\d]+:( |$)")


def table_of(rows: Iterable[tuple[int, Row]], layout: Layout, decimal: str | None) -> Table:
    """`rows` come with their line numbers."""
    width, text = layout.width, np.dtypes.StringDType()
    names = [name for name in layout.names or () if name]
    blocks, block, notes, blanks, last = [], [], list[int](), list[int](), 0
    for line, row in rows:
        if not "".join(row).strip():
            if max(len(row), 1) == width and (last or (names and row)):
                blanks.append(line)
            continue
        if row[0].startswith(("#", "```")) and is_title(row, width):
            continue
        if (
            names
            and row[-1].strip() in (names[-1], "")
            and [*filter(None, names_in(row, width))] == names
        ):
            continue
        if width > 2 and not "".join(row[width - 2 :]).strip() and _is_note(row):
            is_gap = len(row) == width and re.search(r"\d", row[0])  # a date, say, with no values
            (blanks if is_gap else notes).append(line)
            continue
        if len(row) < width or "".join(row[width:]).strip():
            raise _uneven(line, len(row), width)
        block.append(row[:width])
        last = line
        if len(block) == _BLOCK:
            blocks.append(np.array(block, text))
            block = []
    cells = np.concatenate([*blocks, np.array(block, text).reshape(-1, width)])
    columns = [Column(name, cells[:, place]) for place, name in enumerate(layout.headings)]
    table = without_totals(Table(columns, decimal))
    last -= len(cells) - len(table.columns[0].cells)
    findings = [*layout.findings]
    if notes:
        message = f"Passed over {counted(len(notes), 'line')} of text alone, from line {notes[0]}."
        findings.append(Finding("notes", message))
    blanks = [line for line in blanks if line < last]
    if 0 < len(blanks) < len(cells) - 1:  # more are double spacing
        message = (
            f"Passed over {counted(len(blanks), 'row')} with no values, from line {blanks[0]}."
        )
        findings.append(Finding("empty_rows", message))
    return replace(table, findings=(*findings, *table.findings))


def without_totals(table: Table) -> Table:
    """Last rows that sum up the others are no points."""
    if table.columns[0].name is None:
        return table
    summaries = max((_summaries(column.cells) for column in table.columns[:3]), key=len)
    if not summaries:
        return table
    columns = [replace(column, cells=column.cells[: -len(summaries)]) for column in table.columns]
    message = (
        f"Left out {counted(len(summaries), 'row')} of totals at the end: {listed(summaries)}."
    )
    return replace(table, columns=columns, findings=(*table.findings, Finding("totals", message)))


def _summaries(cells: np.ndarray) -> list[str]:
    """The labels at the end of a column that name a statistic, and that no other row has."""
    labels: list[str] = []
    for cell in map(str, cells[:-12:-1]):
        if _word(cell) not in _STATISTICS or cell in cells[: -len(labels) - 1]:
            break
        labels.insert(0, cell)
    if labels and _word(labels[0]) == "max":  # a name too, and as a statistic it follows others
        del labels[0]
    return [] if _TOTALS.isdisjoint(map(_word, labels)) else labels


def _word(cell: str) -> str:
    return cell.strip(" :").replace(".", "").lower()


def _is_note(row: Row) -> bool:
    """Prose alone, or a caption such as "Source: ...", which may hold the separator."""
    is_alone = not "".join(row[1:]).strip() and not is_number(row[0])
    return bool(_CAPTION.match(row[0]) or (is_alone and _PROSE.search(row[0])))


def _uneven(line: int, cells: int, width: int) -> InputError:
    cause = "the file is cut short or cells are missing"
    if cells > width:
        cause = "a cell may hold the separator, such as a decimal comma, without quotes"
    return InputError(f"Line {line} has {counted(cells, 'cell')} and most have {width}: {cause}.")
