"""How the lines of a text table divide into cells, judging by which way shows most numbers."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from intdim.findings import InputError
from intdim.readers import _limits
from intdim.readers._layout import Row, usual_width
from intdim.tables.cells import PLAIN, is_number, is_vector

_HEAD_ROWS, _LEAST_HEAD_ROWS, _HEAD_CHARACTERS = 200, 12, 2**17
#: How far to look for the end of a quoted cell. The quote may be part of a word, and have none.
_QUOTED_HEAD_CHARACTERS, _QUOTED_HEAD_LINES = 2**23, 50_000
_OPENING_QUOTE = re.compile(r'^"\S|[,;\t|] ?"')


@dataclass(frozen=True)
class Dialect:
    separator: str
    quoted: bool = True

    def rows(self, lines: Iterable[str]) -> Iterator[tuple[int, Row]]:
        """Each row, with the number of its last line."""
        if self.separator == " ":
            lines = (line.replace("\t", " ").strip() for line in lines)
        # The limit is the whole process's, so it is never lowered.
        csv.field_size_limit(max(csv.field_size_limit(), _limits.LINE_CHARACTERS))
        quoting: Any = csv.QUOTE_MINIMAL if self.quoted else csv.QUOTE_NONE
        reader = csv.reader(
            lines, delimiter=self.separator, quoting=quoting, skipinitialspace=True, strict=True
        )
        try:
            for row in reader:
                yield reader.line_num, row
        except csv.Error as error:
            raise InputError(
                f"A quote is misplaced or never closed, at or before line {reader.line_num}."
            ) from error

    def head(self, lines: list[str]) -> list[tuple[int, Row]]:
        rows = []
        with suppress(InputError):  # the head may end inside a quoted cell
            for row in self.rows(lines):
                rows.append(row)
        return rows


_QUOTED = [Dialect(separator) for separator in ",;\t| "]
#: Words in tab- and space-separated files, such as GloVe's, may be bare quotes.
_BARE = [Dialect(separator, quoted=False) for separator in "\t "]


def first_lines(stream: Iterable[str]) -> list[str]:
    """Those that decide the dialect and the layout, whatever follows."""
    lines: list[str] = []
    size = filled = skipped = 0
    in_quotes = False
    for line in stream:
        if line.count("\0") > 2 and not lines:
            raise InputError(
                "The file is neither UTF-8 text nor named as a known binary format. "
                "For UTF-16 text, give --encoding utf-16."
            )
        if sum(map(line.count, ",;\t| ")) > 2 * _limits.COLUMNS:
            raise _too_wide()
        lines.append(line)
        size += len(line)
        is_row = in_quotes or (bool(line.strip()) and not line.startswith("#"))
        if is_row and line.count('"') % 2:  # a cell may run over many lines
            in_quotes = not in_quotes and _OPENING_QUOTE.search(line) is not None
        filled += is_row and not in_quotes
        skipped += not is_row
        if skipped > _limits.LINES_ABOVE_TABLE or (size > _limits.LINE_CHARACTERS and not is_row):
            if filled >= _LEAST_HEAD_ROWS:
                break
            what = "blank lines and comments above the table"
            raise _limits.past(_limits.LINES_ABOVE_TABLE, what, "Delete them.")
        if in_quotes and (size > _QUOTED_HEAD_CHARACTERS or len(lines) > _QUOTED_HEAD_LINES):
            break
        if filled >= (_LEAST_HEAD_ROWS if size > _HEAD_CHARACTERS else _HEAD_ROWS):
            break
    return lines


def choose_dialect(lines: list[str]) -> Dialect:
    # Without a quote to go by, those further down are more likely to be part of a word.
    candidates = _QUOTED + _BARE if any('"' in line for line in lines) else _BARE + _QUOTED
    fits = {dialect: _fit([row for _, row in dialect.head(lines)]) for dialect in candidates}
    dialect = max(fits, key=fits.__getitem__)
    if fits[dialect][-1] > _limits.COLUMNS:
        raise _too_wide()
    return dialect


def refuse_ragged(rows: list[Row]) -> None:
    """Lists of any length, such as sets of ids, are no table with a few faulty rows."""
    lengths = Counter(len(row) for row in rows if row and all(map(is_number, row[:20])))
    if len(lengths) > 3 and 2 * max(lengths.values()) < lengths.total():
        raise InputError(
            f"The rows are of unequal length, from {min(lengths):,} to {max(lengths):,} numbers, "
            "and points need the same columns. If each row is a set of ids, save a matrix with "
            "one column for each id, holding 0 or 1, and use --metric jaccard."
        )


def _fit(rows: list[Row]) -> tuple[int, bool, int]:
    """How much of the text a dialect explains as numbers; on a tie, whether the header fits."""
    width, covered, header_fits = usual_width(rows), 0, True
    for place, row in enumerate(rows):
        cells = [cell.strip() for cell in row] if len(row) == width else []
        found = sum(
            len(cell) + 1
            for cell in cells
            if PLAIN["."].fullmatch(cell) or PLAIN[","].fullmatch(cell) or is_vector(cell)
        )
        if found and not covered and place:
            header_fits = len(rows[place - 1]) in (0, width)
        covered += found
    return covered, header_fits, width


def _too_wide() -> InputError:
    remedy = "Put each point, or each step of a series, on a line of its own."
    return _limits.past(_limits.COLUMNS, "columns", remedy)
