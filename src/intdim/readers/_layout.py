"""Where the names and the data are in rows of text, judging by where the numbers are.

General-purpose sniffers cannot use that clue. DuckDB's takes a title padded with commas for the
header, takes pandas' numbered header for data, and drops leading rows of another length.
"""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from intdim.findings import Finding, InputError
from intdim.tables.cells import MISSING, PLAIN, holds_numbers, is_missing, is_value, is_vector
from intdim.tables.roles import names_rows

Row = list[str]
COMMENT_MARKS = ("#", "```")
#: These show that a comment is a sentence, even if it has a word for each column.
_PROSE = re.compile(r"(?i)by|of|the|from|with|for|and|is|are|on|this|using|=|.*:|[-=*#]{2,}")
#: A reading beyond an instrument's range.
_CENSORED = re.compile(r"(?i)[<>≤≥]=? ?(?:[\d.,e-]+|[a-z]{2,3})|n\.?d\.?|bdl|b?lo[dq]")


@dataclass(frozen=True)
class Layout:
    """`start` counts the rows above the data, and `numeric` lists the columns of numbers."""

    width: int
    start: int
    names: Row | None
    numeric: list[int]
    findings: tuple[Finding, ...] = ()
    #: Whether a row of data could read just as the header does, as 0,1,2 can among counts.
    names_may_be_data: bool = False

    @cached_property
    def headings(self) -> Sequence[str | None]:
        return [None] * self.width if self.names is None else self.names

    @cached_property
    def _repeatable(self) -> Row:
        return [] if self.names_may_be_data else _filled(self.names or [])

    def skips(self, row: Row) -> bool:
        """Whether a row among the data is a comment, or the header again."""
        if row[0].startswith(COMMENT_MARKS) and _is_comment(row, self.width, self.numeric):
            return True
        names = self._repeatable
        may_repeat = names and row[-1].strip() in (names[-1], "")
        return bool(may_repeat and _filled(names_in(row, self.width)) == names)


def usual_width(rows: list[Row]) -> int:
    """The commonest length of the rows that hold numbers."""
    rows = [row for row in rows if row and not row[0].startswith("#")] or rows
    numeric = [row for row in rows if any(map(is_value, row))] or [row for row in rows if row]
    return max(Counter(map(len, numeric)).items(), key=lambda pair: pair[::-1], default=(0, 0))[0]


def find_layout(rows: list[Row], header: bool | None) -> Layout:
    # GROMACS's plotting directives hold numbers, and the comments above them hold no names.
    directives = [i for i, row in enumerate(rows) if row[:1] in (["@"], ["@TYPE"])]
    if directives and all(row[0][:1] in "#@" for row in rows[: directives[-1]] if row):
        rows = [[] if i <= directives[-1] else row for i, row in enumerate(rows)]
    width = usual_width(rows)
    full = [row for row in rows if len(row) == width and _filled(row)]
    full = [row for row in full if not row[0].startswith("#")] or full
    body = full[len(full) // 2 :][:20] or [[""] * width]
    numeric = [
        place
        for place in range(width)
        if holds_numbers([row[place] for row in body if not is_missing(row[place])])
        or is_vector(body[0][place])
    ]
    if not numeric:
        raise InputError(_no_numbers(len(full)))
    comments = {
        i
        for i, row in enumerate(rows)
        if row and row[0].startswith(COMMENT_MARKS) and _is_comment(row, width, numeric)
    }

    def is_data(row: Row) -> bool:
        return len(row) == width and 2 * sum(is_value(row[p]) for p in numeric) > len(numeric)

    def names_at(index: int) -> Row:
        return _padded(rows[index], body, numeric)

    first = next(
        (i for i, row in enumerate(rows) if is_data(row) and i not in comments), rows.index(body[0])
    )
    above = [i for i in range(first) if _is_heading(names_at(i), width, numeric)]
    # A comment holds the names only where no other row does.
    above = [i for i in above if i not in comments] or [i for i in above if _lists_names(rows[i])]
    while above and above[0] < first - 1 and _is_reading(rows[first - 1], width, numeric):
        first -= 1
    above = [i for i in above if i < first]
    if not above and header is not False and (header or _is_numbered(rows[first], body, numeric)):
        above = [first]
    if header is False:
        above = []
    start = above[-1] + 1 if above else 0
    if first == 1 and 0 not in numeric and rows[0][1:] == [str(width - 1)] and width > 2:
        start = 1  # word2vec's count of words and their length
    # Below a header, a row of text alone may be a row with every value missing.
    while start < first and (
        start in comments
        or _is_units(rows[start], numeric)
        or (_is_title(rows[start], width) and not (above and _has_only_a_label(rows[start], width)))
    ):
        start += 1
    if not above:
        return Layout(width, start, None, numeric)
    # A row of units may follow the names.
    block = [i for i in above if all(j in above for j in range(i, above[-1]))]
    names = max(map(names_at, block), key=lambda row: len(set(row)))
    findings: tuple[Finding, ...] = ()
    if above == [first] and header is None and "0" not in names[:2]:
        message = "Took the first row of numbers for the column names; --no-header keeps it."
        findings = (Finding("header", message),)
    cells = (row[place].strip() for row in [names, *body] for place in numeric)
    are_counts = all(cell.lstrip("-").isdigit() or not cell for cell in cells)
    return Layout(width, start, names, numeric, findings, are_counts)


def _no_numbers(rows: int) -> str:
    if rows < 3:
        return "The file holds no rows of numbers."
    return (
        "The file holds text, and no rows of numbers. For words or sequences, save their "
        "embeddings, or a square matrix of the distances between them to read with "
        "--metric precomputed."
    )


def _is_comment(row: Row, width: int, numeric: list[int]) -> bool:
    """Of a row that starts with a comment mark, which may also start a word, an id or #N/A."""
    if is_missing(row[0]):
        return False
    if len(row) != width or 0 in numeric or (not row[0].strip("#") and 1 not in numeric):
        return True
    cells = [row[place] for place in numeric if not is_missing(row[place])]
    if row[0][1:2] in " #`!":  # the mark stands apart, so only a full row of numbers is data
        return not (cells and all(map(is_value, cells)))
    return bool(cells) and not any(map(is_value, cells))


def _lists_names(comment: Row) -> bool:
    words = [cell.strip() for cell in comment]
    is_prose = words[0] == "#" and any(map(_PROSE.fullmatch, words[1:]))
    return not (is_prose or words[0].startswith("##") or words[0].endswith(":"))


def _filled(row: Row) -> Row:
    return [cell for cell in row if cell.strip()]


def _is_title(row: Row, width: int) -> bool:
    filled = _filled(row)
    if len(row) > 1 and row[0] == "#" and not (is_value(row[1]) or is_missing(row[1])):
        return True  # a comment; before numbers, the sign may be a word of a vocabulary
    if len(row) != width:
        return 2 * sum(map(is_value, filled)) <= len(filled)
    return not any(is_value(cell) or is_missing(cell) for cell in filled)


def _has_only_a_label(row: Row, width: int) -> bool:
    return len(row) == width and not row[0].startswith("#")


def _is_reading(row: Row, width: int, numeric: list[int]) -> bool:
    """Whether a row with few numbers is data all the same. Names and units differ from these."""
    cells = [row[place].strip() for place in numeric] if len(row) == width else []
    words = [
        c for c in cells if not (is_value(c) or c.lower() in MISSING or _CENSORED.fullmatch(c))
    ]
    if not words:
        return any(cells)
    return len(set(words)) == 1 and any(map(is_value, cells)) and len(words) > 1


def _is_units(row: Row, numeric: list[int]) -> bool:
    cells = [row[place].strip().lower() for place in numeric if place < len(row)]
    return not any(map(is_value, row)) and not MISSING.issuperset(cells)


def names_in(row: Row, width: int) -> Row:
    """The row as a header, less any comment mark. PLUMED's other directives are none."""
    names = [cell.strip() for cell in row]
    if names[:2] == ["#!", "FIELDS"]:
        return names[2:]
    if not names or names[0] == "#!":
        return []
    if names[0].startswith("#") and (names[0] != "#" or len(names) > width):
        names = [name for name in [names[0].lstrip("# ")] if name] + names[1:]
    while len(names) > width and not names[-1]:
        names.pop()
    return names


def _padded(row: Row, body: list[Row], numeric: list[int]) -> Row:
    """A header is one short where the rows end in a separator, or start with R's row names."""
    names = names_in(row, len(body[0]))
    if names[:1] == ["#"] and 0 in numeric and not all(c[0].strip().isdigit() for c in body):
        return []  # a comment that happens to have as many words
    if not names or len(names) != len(body[0]) - 1 or row[0].startswith("#"):
        return names
    if not any(cells[-1].strip() for cells in body):
        return [*names, ""]
    labels = [cells[0].strip() for cells in body]
    are_names = 0 not in numeric or (
        all(map(str.isdigit, labels)) and len(set(labels)) == len(body)
    )
    return ["", *names] if are_names else names


def _is_heading(names: Row, width: int, numeric: list[int]) -> bool:
    if len(names) != width or len(_filled(names)) < min(2, width - (width == 2)):
        return False
    words = sum(bool(names[p]) and not is_value(names[p]) for p in numeric)
    return 2 * words >= len(numeric) and not all(is_missing(name) for name in names[1:] or names)


def _is_numbered(row: Row, body: list[Row], numeric: list[int]) -> bool:
    """Whether a row of numbers is a header: 0, 1, 2 from pandas, or wavelengths or years."""
    places = [place for place in numeric if PLAIN["."].fullmatch(row[place].strip())]
    steps = _steps([row[place] for place in places])
    others = [other for other in body if other is not row]
    may_be_axis = len(others) > 4 and len(steps) > 2 and (min(steps) > 0 or max(steps) < 0)
    if may_be_axis and _is_axis([[cells[p] for p in places] for cells in (row, *others)]):
        return True
    if not steps or min(steps) <= 0 or not others:
        return False
    if 0 not in places and names_rows(row[0]) and not all(names_rows(o[0]) for o in others):
        return True
    if len(set(steps)) > 1 or not all(row[place].strip().isdigit() for place in places):
        return False
    counts = steps[0] == 1 and row[places[0]].strip() == "0"
    whole = all(other[place].strip().lstrip("-").isdigit() for other in others for place in places)
    even = any(len(set(_steps([other[place] for place in places]))) == 1 for other in others)
    if len(steps) == 1:
        return counts and not whole
    return not even and (counts or not whole or len(steps) > 3)


def _is_axis(rows: list[Row]) -> bool:
    """Whether the first row, which runs one way, is far from the rest or far more even."""
    complete = [row for row in rows if all(PLAIN["."].fullmatch(cell.strip()) for cell in row)]
    if len(complete) < 5 or not all(map(_steps, complete)):
        return False
    table = np.array(complete, float)
    is_matrix = table[0, 0] == 0 and not table[1:].min(axis=1).any()  # of distances
    if is_matrix or not np.isfinite(table).all():
        return False
    steps = np.diff(table, axis=1) * np.sign(table[0, 1] - table[0, 0])
    unevenness, is_long = steps[0].max() / steps[0].min(), steps.shape[1] >= 10
    if np.all(np.abs(table[0] - table[1:].mean(axis=0)) > 5 * np.ptp(table[1:], axis=0)):
        return is_long or unevenness < 4
    is_saved_array = all("e" in cell for cell in rows[0])  # as by numpy.savetxt
    are_others_uneven = (steps[1:] > 0).mean(axis=1).max() < 0.95
    return bool(is_long and unevenness < 1.5 and are_others_uneven and not is_saved_array)


def _steps(cells: Row) -> list[float]:
    try:
        return [after - before for before, after in pairwise(map(float, cells))]
    except ValueError:
        return []
