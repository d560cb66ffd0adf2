"""A table as its source holds it, before any column is given a meaning."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from intdim.arrays import Array
from intdim.findings import Finding, InputError
from intdim.tables.roles import is_whole
from intdim.tables.values import from_tensors


@dataclass(frozen=True, eq=False)
class Column:
    """`name` is None without a header. `role` says why the source holds it to be no feature.

    `cells` is a dense or sparse matrix for a column of vectors. `ranks` gives the place of each
    cell among ordered categories.
    """

    name: str | None
    cells: Any
    role: str | None = None
    ranks: Array | None = None


@dataclass(frozen=True, eq=False)
class Table:
    """`decimal` is the decimal mark of numbers held as text, where it is known."""

    columns: list[Column]
    decimal: str | None = None
    findings: tuple[Finding, ...] = ()
    #: Row labels that stand outside the columns, as a pandas index does.
    index: Mapping[str, Array] = field(default_factory=dict)
    #: Of a text file: the columns at these places as they were typed. Numbers lose their spelling.
    typed: Callable[[Sequence[int]], list[Array]] | None = None
    #: Where these are only the first rows: all cells of the column with this name.
    whole: Callable[[str], Array] | None = None

    @property
    def rows(self) -> int:
        return self.columns[0].cells.shape[0] if self.columns else 0


def uniform(cells: Any) -> Any:
    """Numbers with NaN for missing ones, dates, or objects that are all text or all lists."""
    if isinstance(cells, np.ma.MaskedArray):
        missing, cells = np.ma.getmaskarray(cells), cells.data
        if missing.any() and cells.dtype.kind in "biuf" and _fit_floats(cells[~missing]):
            cells = np.where(missing, np.nan, cells)
        elif missing.any():
            cells = np.where(missing, np.array(None), cells.astype(object))
    if cells.dtype.kind == "c":
        raise InputError(f"The data must be real numbers, not {cells.dtype}.")
    if cells.dtype.kind in "biufMm":
        return cells
    if cells.dtype.kind == "S" and cells.ndim == 1:
        return _decoded(cells)
    cells = cells.astype(object, copy=False)
    kinds = set(map(type, cells))
    if any(hasattr(kind, "detach") for kind in kinds):
        arrays = (np.asarray(from_tensors(c))[()] if hasattr(c, "detach") else c for c in cells)
        return uniform(np.fromiter(arrays, object, len(cells)))
    lists = {list, tuple, np.ndarray, np.ma.MaskedArray}
    if kinds == {str} or kinds <= lists:
        return cells
    if kinds & lists:
        return np.fromiter((c if type(c) in lists else () for c in cells), object, len(cells))
    if kinds == {str, type(None)}:
        return np.where(np.equal(cells, np.array(None)), "", cells)
    return np.array([_as_text(cell) for cell in cells], object)


def _decoded(cells: Array) -> Array:
    """ASCII bytes are their own code points, which spares a call for each cell."""
    codes = np.ascontiguousarray(cells).view(np.uint8)
    if codes.size and codes.max() < 128:
        return codes.astype(np.uint32).view(f"U{cells.itemsize}").astype(object)
    return np.fromiter(map(bytes.decode, cells.tolist()), object, len(cells))


def as_label(cells: Array) -> Array:
    """Ids and classes read as floats go back to being integers."""
    if cells.ndim > 1:
        return cells
    if cells.dtype.kind == "f" and np.all(np.abs(cells, dtype=float) < 2**53) and is_whole(cells):
        return cells.astype(np.int64)
    return cells


def _fit_floats(numbers: Array) -> bool:
    """Long ids would run together as floats."""
    return numbers.dtype.kind not in "iu" or bool(np.all(np.abs(numbers, dtype=float) < 2**53))


def _as_text(cell: Any) -> str:
    if isinstance(cell, bytes):
        return cell.decode(errors="backslashreplace")
    return "" if cell is None or str(cell) in ("nan", "<NA>", "NaT") else str(cell)


def unique_names(columns: Iterable[Column]) -> list[str]:
    names: dict[str, None] = {}
    for position, column in enumerate(columns):
        name = str(position) if column.name is None else column.name or f"unnamed {position}"
        while name in names:
            name = f"{name}.{position}"
        names[name] = None
    return list(names)
