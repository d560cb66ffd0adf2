"""Text tables: CSV and its kin, with commas, semicolons, tabs, bars or spaces between cells.

DuckDB reads a regular file, given its layout. Whatever it objects to, such as a comment among the
rows or a word among the numbers, is read row by row, which tolerates more and names the line.
"""

import csv
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from intdim.findings import InputError
from intdim.readers._body import table_of, without_totals
from intdim.readers._layout import Layout, Row, find_layout, usual_width
from intdim.readers._options import Options
from intdim.readers._text import is_utf8, open_text
from intdim.readers.database import connect, literal
from intdim.tables.cells import PLAIN, decimal_mark, is_missing, is_vector
from intdim.tables.table import Column, Table

_HEAD_LINES, _HEAD_CHARACTERS = 200, 2**17
#: Below this, reading row by row is over before DuckDB has started.
_SMALL_BYTES = 2**18
#: Codes with leading zeros, and integers too long for a float, must stay text.
_CODE = re.compile(r"0\d+|-?\d{16,}")
_LIBSVM = re.compile(r"[-+\d.,eE]+(?:\s+(?:qid|\d+):[-+\d.eE]+)+\s*(?:#.*\s*)?")
_CONVERSION = re.compile(r'column "(?P<column>c\d+)". Could not convert string "(?P<cell>.*)" to')


@dataclass(frozen=True)
class Dialect:
    separator: str
    quoted: bool

    def rows(self, lines: Iterable[str]) -> Iterator[tuple[int, Row]]:
        """Each row, with the number of its last line."""
        if self.separator == " ":
            lines = (line.replace("\t", " ").strip() for line in lines)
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


def load(path: Path, options: Options) -> Table:
    with open_text(path, options) as stream:
        lines = _first_lines(stream)
    if 2 * sum(bool(_LIBSVM.fullmatch(line)) for line in lines) > len(lines):
        raise InputError(
            "This is LIBSVM text; read it with sklearn.datasets.load_svmlight_file, and pass the "
            "matrix."
        )
    dialects = [Dialect(separator, True) for separator in ",;\t| "]
    # Words in tab- and space-separated files, such as GloVe's, may be bare quotes.
    bare = [Dialect(separator, False) for separator in "\t "]
    dialects = dialects + bare if any('"' in line for line in lines) else bare + dialects
    dialect = max(dialects, key=lambda candidate: _fit([row for _, row in candidate.head(lines)]))
    numbered = dialect.head(lines)
    head = [row for _, row in numbered]
    layout = find_layout(head, options.header)
    body = [row for row in head[layout.start :] if len(row) == layout.width]
    decimal = options.decimal or decimal_mark({cell for row in body[:30] for cell in row})
    is_aligned = dialect.separator == " " and any(re.search(r"^ |  |\t", x) for x in lines[-3:])
    # Versions of DuckDB differ on whether they skip rows or lines.
    is_line_per_row = not layout.start or numbered[layout.start - 1][0] == layout.start
    is_regular = is_line_per_row and is_utf8(options) and not is_aligned
    if is_regular and path.stat().st_size > _SMALL_BYTES:
        table = _regular(path, dialect, layout, body, decimal)
        if table is not None:
            return without_totals(table)
    with open_text(path, options) as stream:
        return table_of(islice(dialect.rows(stream), layout.start, None), layout, decimal)


def _first_lines(stream: Iterable[str]) -> list[str]:
    lines: list[str] = []
    size = filled = 0
    for line in stream:
        if line.count("\0") > 2 and not lines:
            raise InputError(
                "The file is neither UTF-8 text nor named as a known binary format. "
                "For UTF-16 text, give --encoding utf-16."
            )
        lines.append(line)
        size += len(line)
        filled += bool(line.strip()) and not line.startswith("#")
        if filled >= (12 if size > _HEAD_CHARACTERS else _HEAD_LINES):
            break
    return lines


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


def _regular(
    path: Path, dialect: Dialect, layout: Layout, body: list[Row], decimal: str | None
) -> Table | None:
    """The table, or None if the file is not as regular as its first rows."""
    import duckdb

    mark = "," if decimal == "," and dialect.separator != "," else "."
    # Only the spellings that number columns use, since DuckDB would blank a label "NA" too.
    types, spellings = {}, {""}
    for place in range(layout.width):
        cells = {row[place] for row in body}
        others = {cell for cell in cells if not PLAIN[mark].fullmatch(cell.strip())}
        is_plain = others != cells and all(map(is_missing, others))
        is_numeric = is_plain and not any(map(_CODE.fullmatch, cells))
        types[f"c{place}"] = "DOUBLE" if is_numeric else "VARCHAR"
        spellings |= others if is_numeric else set()
    retried = []
    for _ in range(4):
        texts = [name for name, kind in types.items() if kind == "VARCHAR"]
        try:
            with connect() as database:
                fetched = database.read_csv(
                    literal(path),
                    auto_detect=False,
                    header=False,
                    columns=types,
                    skiprows=layout.start,
                    sep=dialect.separator,
                    quotechar='"' * dialect.quoted,
                    escapechar='"' * dialect.quoted,
                    decimal=mark,
                    na_values=sorted(spellings),
                    hive_partitioning=False,
                    **({"force_not_null": texts} if texts else {}),
                ).fetchnumpy()
        except duckdb.Error as error:
            if not (failed := _CONVERSION.search(str(error))):
                _refuse_if_cut_short(path, dialect, layout.width)
                return None
            if is_missing(failed["cell"]) and failed["cell"] not in spellings:
                spellings.add(failed["cell"])
            else:
                types[failed["column"]] = "VARCHAR"
                retried.append(failed["column"])
            continue
        numbers = [fetched[name] for name in types if name not in texts]
        has_header_again = layout.names and any(
            np.any(fetched[name] == layout.names[int(name[1:])]) for name in retried
        )
        if has_header_again or (numbers and _has_row_without_numbers(numbers)):
            return None
        return Table(list(map(Column, layout.headings, fetched.values())), decimal, layout.findings)
    return None


def _has_row_without_numbers(columns: list[np.ndarray]) -> bool:
    """Only its text tells a blank row, which is passed over, from a row of missing values."""
    masks = [np.ma.getmask(column) for column in columns]
    if any(mask is np.ma.nomask for mask in masks):
        return False
    return bool(np.logical_and.reduce(masks).any())


def _refuse_if_cut_short(path: Path, dialect: Dialect, width: int) -> None:
    """Spares the wait for the row-by-row reader to reach the end of a large file."""
    with path.open("rb") as stream:
        stream.seek(max(0, path.stat().st_size - 8 * _HEAD_CHARACTERS))
        last = stream.read().rpartition(b"\n")[2].decode(errors="replace")
    for _, row in dialect.head([last]):
        if 1 < len(row) < width and PLAIN["."].fullmatch(row[-2]):
            raise InputError(
                f"The file is cut short: its last line has {len(row)} cells, and most have {width}."
            )
