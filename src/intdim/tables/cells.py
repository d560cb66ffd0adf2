"""Read numbers that were written as text, or say which cell cannot be read."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress

import numpy as np

from intdim.arrays import Array
from intdim.findings import InputError

MISSING = frozenset(
    {"", "na", "n/a", "n.a.", "nan", "null", "none", "missing", "?", ".", "-", "--", "\\n"}
    | {"<na>", "#n/a", "#div/0!", "#value!", "#num!", "\N{EN DASH}", "\N{EM DASH}"}
)
_TRUTH = {"true": "1", "false": "0"}
_TIDY = str.maketrans(
    {"\N{MINUS SIGN}": "-", "\xa0": " ", "\u202f": " ", "\u2009": " ", "\u2019": "'"}
    | dict.fromkeys('$€£¥"\u200b\ufeff')
)
_EXPONENT = r"(?:[eEdD][+-]?\d+)?"
#: For each decimal mark, the numbers that need no tidying.
PLAIN = {
    mark: re.compile(rf"[+-]?(?:(?:\d++[{mark}]?\d*+|[{mark}]\d++){_EXPONENT}|(?i:inf(?:inity)?))")
    for mark in ".,"
}
_GROUPED = {
    mark: re.compile(rf"[+-]?[1-9]\d{{0,2}}(?:[{other} ']\d{{3}})+(?:[{mark}]\d*)?")
    for mark, other in (".,", ",.")
}
#: A number with a unit, which is refused by name rather than left out as text.
_MEASURED = re.compile(r"\s*[+-]?\d+[.,]\d+ ?[^\d\s.]{1,6}\s*")
_PYTHON_WRAPPING = re.compile(r"[\w.]*\(|\w+=[^,)]+|\)")  # as in np.float32(0.5)
_SAMPLE = 500


def is_missing(cell: str) -> bool:
    return _tidy(cell) in MISSING


def is_number(cell: str) -> bool:
    return bool(PLAIN["."].fullmatch(cell) or _marks(_tidy(cell).removesuffix("%").rstrip()))


def is_vector(cell: str) -> bool:
    """Whether it is a bracketed list of numbers, as tables hold embeddings."""
    cell = cell.strip()
    # A short tuple is more often a place or a colour than the data.
    is_list = cell.startswith(("[", "array([", "tensor([")) or (
        cell.startswith("(") and cell.count(", ") >= 15
    )
    return is_list and cell.endswith(("]", ")")) and holds_numbers(parse_vector(cell[:200]))


def is_value(cell: str) -> bool:
    return is_number(cell) or is_vector(cell)


def sample_of(cells: Sequence[str] | Array) -> list[str]:
    """Filled cells from the whole length of a column."""
    spread = [cell for cell in cells[:: len(cells) // _SAMPLE + 1] if not is_missing(cell)]
    return spread or [cell for cell in dict.fromkeys(cells) if not is_missing(cell)][:_SAMPLE]


def holds_numbers(sample: list[str]) -> bool:
    """Mostly numbers, or many different numbers beside a few words such as "unknown"."""
    words = [cell for cell in sample if not (is_number(cell) or _MEASURED.fullmatch(cell))]
    return 2 * len(words) < len(sample) or len(set(words)) <= 3 < len(set(sample)) - 10


def have_one_length(cells: Sequence[str]) -> bool:
    """Whether all are runs of as many digits, three or more, as codes are."""
    return len(set(map(len, cells))) == 1 and len(cells[0]) > 2 and all(map(str.isdigit, cells))


def decimal_mark(cells: Iterable[str]) -> str | None:
    """The mark that these cells prove, if they prove one alone: 1,5 does and 1,500 does not."""
    proven = {marks for cell in cells if len(marks := _marks(_tidy(cell))) == 1}
    return proven.pop() if len(proven) == 1 else None


def parse_numbers(cells: Array, name: str, decimal: str | None) -> Array:
    """A column's numbers, NaN where missing. `decimal` settles cells that read either way."""
    written = "".join(cells)
    if not ("_" in written or "," in written or (decimal == "," and "." in written)):
        for dtype in (np.int64, np.float64):
            with suppress(ValueError, OverflowError):
                return cells.astype(dtype)
    tidied = [_tidy(cell) for cell in cells]
    bare = [cell.removesuffix("%").rstrip() for cell in tidied]
    marks = [".," if cell in MISSING else _marks(cell) for cell in bare]
    proven = max(".,", key=marks.count) if "." in marks or "," in marks else decimal
    mark = proven or "."
    for row, allowed in enumerate(marks):
        if mark not in allowed:
            problem = "uses another decimal mark than the rest" if allowed else "is not a number"
            raise InputError(
                f"Row {row} (counting from 0) of column {name!r} holds {cells[row][:40]!r}, which "
                f"{problem}. Correct or empty the cell, or leave the column out with --exclude."
            )
        if proven is None and "," in bare[row]:
            raise InputError(
                f"In column {name!r}, the comma in {cells[row]!r} may mark decimals or thousands. "
                "Name the decimal mark with --decimal , or --decimal ."
            )
    plain = str.maketrans({" ": "", "'": "", ",": "", ".": "", "d": "e"} | {mark: "."})
    values = np.array([np.nan if c in MISSING else float(c.translate(plain)) for c in bare])
    return values / [100 if cell.endswith("%") else 1 for cell in tidied]


def parse_vector(cell: str) -> list[str]:
    if "(" in cell:
        cell = _PYTHON_WRAPPING.sub(" ", cell)
    return [] if is_missing(cell) else re.findall(r"""[^][,\s"']+""", cell)


def _tidy(cell: str) -> str:
    cell = cell.translate(_TIDY).strip().removeprefix("'").lower()
    if cell.startswith("(") and cell.endswith(")"):  # an accountant's minus
        cell = "-" + cell[1:-1].strip()
    return _TRUTH.get(cell, cell)


def _marks(cell: str) -> str:
    """The decimal marks under which the cell is a number."""
    return "".join(m for m in ".," if PLAIN[m].fullmatch(cell) or _GROUPED[m].fullmatch(cell))
