"""Columns that hold a whole vector in each cell."""

from contextlib import suppress
from typing import Any

import numpy as np

from intdim.arrays import Array
from intdim.findings import InputError, counted
from intdim.tables import cells as text
from intdim.tables.values import narrowest


def as_matrix(name: str, cells: Array, sample: list[str] | None, guess: bool) -> Array | None:
    """A column of equally long lists of numbers as a matrix; None for any other column."""
    if cells.dtype != object:
        return cells.reshape(cells.shape[0], -1) if cells.ndim > 1 else None
    rows: Any = cells
    if sample is not None:
        if not sample or not any(map(text.is_vector, sample[:5])):
            return None
        rows = [text.parse_vector(cell) for cell in cells]
    lengths = np.array([len(row) for row in rows])
    present = np.flatnonzero(lengths)
    width = int(np.bincount(lengths[present], minlength=1).argmax())
    odd = present[lengths[present] != width]
    if not width or (guess and 10 * len(odd) > len(present) and len(odd) > 1):
        return None  # lists of any length, such as tokens
    whole = [rows[row] for row in np.flatnonzero(lengths == width)]
    if np.ma.MaskedArray in set(map(type, whole)):
        whole = [row.tolist() if np.ma.isMaskedArray(row) else row for row in whole]
    try:
        flat = np.concatenate(whole)
    except (TypeError, ValueError):
        return None  # lists of uneven lists
    if flat.dtype.kind not in "biuf":
        if not text.holds_numbers(text.sample_of([str(cell) for cell in flat.ravel()[:1000]])):
            return None
        flat = _parsed(flat.ravel(), name, np.flatnonzero(lengths == width))
    if len(odd):
        raise InputError(
            f"Row {odd[0]} (counting from 0) of column {name!r} holds "
            f"{counted(lengths[odd[0]], 'number')}, and most rows hold {width:,}."
        )
    if len(present) == len(rows):
        return flat.reshape(len(rows), -1)
    matrix = np.full((len(rows), flat.size // len(present)), np.nan, narrowest(flat.dtype, "f4"))
    matrix[present] = flat.reshape(len(present), -1)
    return matrix


def _parsed(entries: Array, name: str, rows: Array) -> Array:
    with suppress(TypeError, ValueError):
        return entries.astype(np.float64)
    values = np.empty(len(entries))
    for place, entry in enumerate(map(str, entries)):
        try:
            values[place] = np.nan if text.is_missing(entry) else float(entry)
        except ValueError:
            raise InputError(
                f"Row {rows[place * len(rows) // len(entries)]} (counting from 0) of column "
                f"{name!r} holds {entry[:40]!r}, which is not a number."
            ) from None
    return values
