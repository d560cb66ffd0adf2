"""The table in rows of text, without the blank rows, notes and totals among them."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from intdim.findings import Finding, InputError, counted, listed
from intdim.readers import _limits
from intdim.readers._layout import Layout, Row
from intdim.tables.cells import is_number
from intdim.tables.table import Table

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


@dataclass
class Passed:
    """The lines that held no data, counted while `data_rows` gives the others."""

    notes: list[int] = field(default_factory=list)
    blanks: list[int] = field(default_factory=list)
    rows: int = 0
    last: int = 0

    def data_rows(
        self, rows: Iterable[tuple[int, Row]], layout: Layout
    ) -> Iterator[tuple[int, Row]]:
        """`rows` come with their line numbers."""
        width = layout.width
        for seen, (line, row) in enumerate(rows):
            _limits.require_data(seen, self.rows)
            if not (row and (row[-1].strip() or "".join(row).strip())):
                if max(len(row), 1) == width and (self.last or (layout.names and row)):
                    self.blanks.append(line)
            elif layout.skips(row):
                continue
            elif width > 2 and not "".join(row[width - 2 :]).strip() and _is_note(row, layout):
                is_gap = len(row) == width and re.search(r"\d", row[0])  # a date with no values
                (self.blanks if is_gap else self.notes).append(line)
            elif len(row) < width or "".join(row[width:]).strip():
                raise _uneven(line, len(row), width)
            else:
                self.rows, self.last = self.rows + 1, line
                yield line, row[:width]

    def findings(self, totals: int) -> Iterator[Finding]:
        """`totals` counts the last rows that turned out to be no data either."""
        if self.notes:
            lines = counted(len(self.notes), "line")
            yield Finding("notes", f"Passed over {lines} of text alone, from line {self.notes[0]}.")
        blanks = [line for line in self.blanks if line < self.last - totals]
        if 0 < len(blanks) < self.rows - 1:  # more are double spacing
            rows = counted(len(blanks), "row")
            yield Finding(
                "empty_rows", f"Passed over {rows} with no values, from line {blanks[0]}."
            )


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


def _is_note(row: Row, layout: Layout) -> bool:
    """Prose alone, or a caption such as "Source: ...", which may hold the separator."""
    if len(row) == layout.width and any(is_number(row[place]) for place in layout.numeric):
        return False
    is_alone = not "".join(row[1:]).strip() and not is_number(row[0])
    return bool(_CAPTION.match(row[0]) or (is_alone and _PROSE.search(row[0])))


def _uneven(line: int, cells: int, width: int) -> InputError:
    cause = "the file is cut short or cells are missing"
    if cells > width:
        cause = "a cell may hold the separator, such as a decimal comma, without quotes"
    return InputError(f"Line {line} has {counted(cells, 'cell')} and most have {width}: {cause}.")
