"""Tell the numeric columns that name or order rows from those that measure them.

One such column among the features stretches the data into a line. But a count or a price is a
whole number too, so being whole and distinct is never enough.
"""

import re
from functools import lru_cache

import numpy as np

from intdim.arrays import Array

_ID_WORDS = {"id", "ids", "uid", "uuid", "guid", "identifier", "barcode", "accession"}
#: These name an id only where no value repeats: an index may be a UV index.
_SERIAL_NAME = re.compile(
    r"(|unnamed \d+|index level \d+|level \d+|index|idx|key|no|nr|name|serial"
    r"|(row|sample|record|case|serial|subject|patient|user|customer|item) ?"
    r"(id|names?|number|num|no|nr|index)?)"
)
_INDEX_NAME = re.compile(r"Unnamed: 0(\.\d+)?|__index_level_\d+__")
_TIME_NAME = re.compile(
    r"(t|(elapsed |unix )?time|time ?(stamp|step)|datetime|date|frame|step|elapsed|seconds)"
    r"( in)?( ([munpfµ]?s|m?secs?|seconds|min|minutes|h|hr|hours|d|days|utc))?"
)
_DATE_NAME = re.compile(r"(?!.* to date)(.* )?(date|datetime|time ?stamp)( of .*)?")
#: Spreadsheets count days from 1900, so their dates since 1928 are above this, as are Unix times.
_LEAST_DATE = 10_000
_CLASS_NAMES = {"label", "labels", "class", "cluster", "target"}
_GLANCE = 64


def names_rows(name: str) -> bool:
    """Whether a column of this name is likely to identify rows."""
    return is_id_name(name) or _SERIAL_NAME.fullmatch(" ".join(_words(name))) is not None


def is_id_name(name: str) -> bool:
    words = _words(name)
    return bool(words) and (words[-1] in _ID_WORDS or words[0] == "id")


def is_telling(name: str) -> bool:
    """Whether a column of this name may be no feature, given the right values."""
    plain = " ".join(_words(name))
    is_when = _TIME_NAME.fullmatch(plain) or _DATE_NAME.fullmatch(plain)
    return names_rows(name) or plain in _CLASS_NAMES or bool(is_when)


def numeric_role(
    name: str | None, column: Array, others: list[Array], first: bool, is_text: bool
) -> str | None:
    """Why the column is no feature, or None if it is one. `name` is None without a header.

    Instruments and simulations start each line of a text file with the time, and arrays do not.
    """
    if name is not None and is_id_name(name) and column.dtype.kind != "b":
        return "ids"
    is_suspect = first or is_whole(column[:_GLANCE]) or (name is not None and is_telling(name))
    if not is_suspect or column.dtype.kind == "b":
        return None
    plain, values = None if name is None else " ".join(_words(name)), column
    if first or (name is not None and is_telling(name)):
        values = _filled(column)  # one blank cell does not turn an id into a measurement
    if len(values) < 3:
        return None
    if name is not None and ((first and not name) or _INDEX_NAME.fullmatch(name)):
        return "row labels"  # as pandas and R save them
    if _TIME_NAME.fullmatch(plain or "") and values[-1] > values[0]:
        # T is a temperature too, and a sweep holds it still for many rows.
        rises = np.greater if plain == "t" else np.greater_equal
        if np.all(rises(values[1:], values[:-1])):
            return "times"
    if name is None and first and len(others) > 1 and _is_clock(values):
        return "times" if is_text else None
    if _DATE_NAME.fullmatch(plain or "") and values.min() > _LEAST_DATE:
        return "dates"
    if not is_whole(values[:_GLANCE]):
        return None
    if plain in _CLASS_NAMES and is_whole(values) and repeats(values):
        return "classes"
    if not _all_distinct(_filled(values[:_GLANCE])):
        return None
    if _counts_rows(column[:_GLANCE]) and _counts_rows(column):
        return "row numbers"
    serial = name is not None and names_rows(name)
    if not (serial or first) or not (is_whole(values) and _all_distinct(values)):
        return None
    # No measurement fills half of its range without one repeat.
    dense = len(values) >= 30 and float(values.max()) - float(values.min()) < 2 * len(values)
    if serial or dense:
        return "ids"
    # Without a name to go by: long numbers, far beyond every other column's.
    if name is None and values.min() >= 0:
        typical = float(np.median(values[:_GLANCE]))
        glances = (np.abs(other[:_GLANCE], dtype=float) for other in others if other is not column)
        if typical >= 10**5 and not any(np.any(100 * glance > typical) for glance in glances):
            return "ids"
    return None


def _counts_rows(values: Array) -> bool:
    offsets = _filled(values - np.arange(len(values)))
    return len(offsets) > 4 and bool(np.all(offsets == offsets[0]))


def _is_clock(values: Array) -> bool:
    """Equal steps other than those of row numbers."""
    step = (float(values[-1]) - float(values[0])) / (len(values) - 1)
    if len(values) < 30 or not 0 < step != 1:
        return False
    return all(np.ptp(np.diff(part)) < step / 100 for part in (values[:_GLANCE], values))


def is_whole(values: Array) -> bool:
    """Missing values count as whole."""
    return values.dtype.kind != "f" or not np.any(np.floor(values) < values)


def repeats(values: Array) -> bool:
    """Whether each value occurs twice on average, as those of a label do."""
    return 2 * _count_distinct(values) <= len(values)


def tells_rows_apart(cells: Array) -> bool:
    """Whether nine cells in ten are different."""
    distinct = len(set(cells)) if cells.dtype == object else _count_distinct(cells)
    return 10 * distinct >= 9 * len(cells)


def _filled(values: Array) -> Array:
    return values[~np.isnan(values)] if values.dtype.kind == "f" else values


def _all_distinct(values: Array) -> bool:
    return _count_distinct(values) == len(values)


def _count_distinct(values: Array) -> int:
    """Not counting missing ones. Sorting is far faster than the hashing of `np.unique`."""
    ordered = np.sort(values, axis=None)
    return min(len(ordered), 1) + int(np.count_nonzero(ordered[1:] > ordered[:-1]))


@lru_cache(maxsize=64)
def _words(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())
