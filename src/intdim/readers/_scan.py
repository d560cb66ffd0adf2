"""Fetch the cells of a text table whose layout is known. No rule about their meaning is here.

DuckDB is several times faster, so it goes first. Its result stands only where it must equal that
of going row by row, which can pass over comments and name a faulty line.
"""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import chain, islice
from operator import itemgetter
from pathlib import Path
from typing import Any

import numpy as np

from intdim.arrays import Array
from intdim.files import plain_name
from intdim.findings import InputError
from intdim.readers._body import Passed
from intdim.readers._dialects import Dialect
from intdim.readers._layout import COMMENT_MARKS, Layout, Row
from intdim.readers._options import Options
from intdim.readers._text import open_lines
from intdim.readers.database import connect
from intdim.tables.cells import PLAIN, is_missing

#: DuckDB sets aside 2,048 rows of every column, several times over.
_MOST_DATABASE_COLUMNS = 4096
_BLOCK_CELLS, _CHUNK_BYTES = 2**17, 2**20
_CONVERSION = re.compile(r'Could not convert string "(?P<cell>.*)" to')


@dataclass
class Scanner:
    """`is_regular` says whether DuckDB may still be tried."""

    path: Path
    options: Options
    dialect: Dialect
    layout: Layout
    mark: str
    is_regular: bool
    _missing: set[str] = field(default_factory=lambda: {""})

    def scan(self, numeric: Mapping[int, list[str]]) -> tuple[list[Any], Passed]:
        """Every column: as floats where `numeric` has its first cells, and else as text.

        A column is None if a later cell is neither a plain number nor missing.
        """
        firsts = {cell for cells in numeric.values() for cell in cells}
        self._missing |= {c for c in firsts if not PLAIN[self.mark].fullmatch(c.strip())}
        places, passed = range(self.layout.width), Passed()
        is_suited = len(numeric) > 0 and len(places) <= _MOST_DATABASE_COLUMNS
        if self.is_regular and is_suited and self.mark != self.dialect.separator:
            underscores = self._underscores()
            cells = None if underscores is None else self._by_database(numeric, places)
            if cells is not None and self._stands(cells, numeric, underscores):
                return [np.ma.filled(column, np.nan) for column in cells], passed
        self.is_regular = False
        return self._by_rows(numeric, places, passed), passed

    def texts(self, places: Sequence[int]) -> list[Array]:
        """These columns again, as they were typed."""
        if not places:
            return []
        cells = self._by_database((), places) if self.is_regular else None
        return cells or self._by_rows((), places, Passed())

    def _by_rows(
        self, numeric: Collection[int], places: Sequence[int], passed: Passed
    ) -> list[Any]:
        as_numbers = [place for place in places if place in numeric]
        texts: dict[int, list[str]] = {place: [] for place in places if place not in numeric}
        blocks, spoilt = [np.empty((0, len(as_numbers)))], set[int]()
        for block in self._blocks(passed):
            for place, cells in texts.items():
                cells += map(itemgetter(place), block)
            if as_numbers:
                blocks.append(self._numbers(block, as_numbers, spoilt))
        columns: dict[int, Any] = dict(zip(as_numbers, np.concatenate(blocks).T, strict=True))
        columns |= {place: np.array(cells, object) for place, cells in texts.items()}
        return [None if place in spoilt else columns[place] for place in places]

    def _blocks(self, passed: Passed) -> Iterator[list[Row]]:
        with open_lines(self.path, self.options) as lines:
            below = islice(self.dialect.rows(lines), self.layout.start, None)
            rows = map(itemgetter(1), passed.data_rows(below, self.layout))
            while block := list(islice(rows, _BLOCK_CELLS // self.layout.width + 1)):
                yield block

    def _numbers(self, block: list[Row], places: list[int], spoilt: set[int]) -> Array:
        """Adds to `spoilt` the columns that hold anything else."""
        if len(places) < self.layout.width:
            block = [[row[place] for place in places] for row in block]
        cells = list(chain.from_iterable(block))
        with suppress(ValueError):
            return self._floats(cells).reshape(len(block), -1)
        words = {cell for cell in set(cells) - self._missing if not self._is_float(cell)}
        self._missing |= set(filter(is_missing, words))
        words -= self._missing
        spoilt |= {places[at % len(places)] for at, cell in enumerate(cells) if cell in words}
        return self._floats(["" if c in words else c for c in cells]).reshape(len(block), -1)

    def _floats(self, cells: list[str]) -> Array:
        if not self._missing.isdisjoint(cells):
            cells = ["nan" if cell in self._missing else cell for cell in cells]
        written = "".join(cells)
        if "_" in written or (self.mark == "," and "." in written):
            raise ValueError("Python reads these, but not as the table means them")
        if self.mark == ",":
            cells = [cell.replace(",", ".") for cell in cells]
        return np.array(cells, float)

    def _is_float(self, cell: str) -> bool:
        with suppress(ValueError):
            float(cell.replace(self.mark, "."))
            return "_" not in cell and (self.mark == "." or "." not in cell)
        return False

    def _by_database(self, numeric: Collection[int], places: Sequence[int]) -> list[Array] | None:
        """None if the file is not as regular as its first rows."""
        import duckdb

        types = {f"c{p}": "DOUBLE" if p in numeric else "VARCHAR" for p in range(self.layout.width)}
        texts = [name for name, kind in types.items() if kind == "VARCHAR"]
        quote = '"' * self.dialect.quoted
        for _ in range(4):
            try:
                with (
                    plain_name(self.path, as_pattern=True) as name,
                    connect(self.options.runtime) as database,
                ):
                    relation = database.read_csv(
                        name,
                        auto_detect=False,
                        header=False,
                        columns=types,
                        skiprows=self.layout.start,
                        sep=self.dialect.separator,
                        quotechar=quote,
                        escapechar=quote,
                        decimal=self.mark,
                        na_values=sorted(self._missing),
                        hive_partitioning=False,
                        **({"force_not_null": texts} if texts else {}),
                    )
                    if len(places) < len(types):
                        relation = relation.project(", ".join(f"c{place}" for place in places))
                    return list(relation.fetchnumpy().values())
            except duckdb.Error as error:
                failed = _CONVERSION.search(str(error))
                if not failed or not is_missing(failed["cell"]):
                    self._refuse_if_cut_short()
                    return None
                self._missing.add(failed["cell"])
        return None

    def _underscores(self) -> int | None:
        """How many the file holds below its header.

        None if it has a long stretch without data or without a line's end, on which DuckDB would
        spend gigabytes.
        """
        with open_lines(self.path, self.options) as lines:
            count = -sum(line.count("_") for line in islice(lines, self.layout.start))
        with self.path.open("rb") as stream:
            while chunk := stream.read(_CHUNK_BYTES):
                is_usual = b"\n" in chunk and chunk.lstrip(b'\r\n\t ,;|"')
                if len(chunk) == _CHUNK_BYTES and not is_usual:
                    return None
                if b"_" in chunk:
                    count += int(np.count_nonzero(np.frombuffer(chunk, np.uint8) == ord("_")))
        return count

    def _stands(self, cells: list[Array], numeric: Collection[int], underscores: Any) -> bool:
        """Whether going row by row would keep the same rows, and give the same cells."""
        masks = [np.ma.getmask(cells[place]) for place in numeric]
        if not any(mask is np.ma.nomask for mask in masks) and np.logical_and.reduce(masks).any():
            return False  # only its text tells a blank row from a row of missing values
        for place in set(range(len(cells))).difference(numeric):
            joined = "\0".join(["", *cells[place]])
            underscores -= joined.count("_")
            if "\0 " in joined:  # a space after a separator is no part of the cell
                return False
            if not place and any(f"\0{mark}" in joined for mark in COMMENT_MARKS):
                marked = (at for at, cell in enumerate(cells[0]) if cell.startswith(COMMENT_MARKS))
                if any(self.layout.skips([str(column[at]) for column in cells]) for at in marked):
                    return False
        # DuckDB reads 1_2 as 12, and a header of numbers that comes again as data.
        return not underscores and not self._repeats_header(cells, numeric)

    def _repeats_header(self, cells: list[Array], numeric: Collection[int]) -> bool:
        if self.layout.names is None or self.layout.names_may_be_data:
            return False
        rows: Any = slice(None)
        for place in numeric:
            if not self._is_float(name := self.layout.names[place]):
                return False
            is_same = np.ma.filled(cells[place][rows] == float(name.replace(",", ".")), False)
            rows = np.flatnonzero(is_same) if isinstance(rows, slice) else rows[is_same]
        return bool(len(rows))

    def _refuse_if_cut_short(self) -> None:
        """Spares the wait for the row-by-row reader to reach the end of a large file."""
        with self.path.open("rb") as stream:
            stream.seek(max(0, self.path.stat().st_size - _CHUNK_BYTES))
            newline, last = stream.read().rpartition(b"\n")[1:]
        width = self.layout.width
        for _, row in self.dialect.head([last.decode(errors="replace")] if newline else []):
            if (
                1 < len(row) < width
                and PLAIN["."].fullmatch(row[-2])
                and not self.layout.skips(row)
            ):
                raise InputError(
                    f"The file is cut short: its last line has {len(row)} cells, and most have "
                    f"{width}."
                )
