"""Split a table's columns into features and labels."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from itertools import takewhile
from typing import Any

import numpy as np

from intdim.arrays import Array
from intdim.data.dataset import Dataset
from intdim.findings import Finding, InputError, listed
from intdim.runtime import spans
from intdim.tables import cells as text
from intdim.tables.roles import all_distinct, is_id_name, is_whole, names_rows, numeric_role
from intdim.tables.selection import kept_positions
from intdim.tables.values import from_tensors, narrowest, refuse_rounded_integers
from intdim.tables.vectors import as_matrix


@dataclass(frozen=True, eq=False)
class Column:
    """`name` is None without a header. `role` says why the source holds it to be no feature."""

    name: str | None
    cells: Array
    role: str | None = None


@dataclass(frozen=True, eq=False)
class Table:
    """`decimal` is the decimal mark of numbers held as text, where it is known."""

    columns: list[Column]
    decimal: str | None = None
    findings: tuple[Finding, ...] = ()
    #: Row labels that stand outside the columns, as a pandas index does.
    index: Mapping[str, Array] = field(default_factory=dict)


def from_table(table: Table, columns: Any = None, exclude: Any = None) -> Dataset:
    if not table.columns or not len(table.columns[0].cells):
        raise InputError("The table has no rows of data.")
    names = _unique_names(table.columns)
    source = {
        name: replace(column, cells=uniform(column.cells))
        for name, column in zip(names, table.columns, strict=True)
    }
    kept = (names[index] for index in kept_positions(columns, exclude, names, table.index))
    candidates = {name: source[name] for name in kept}
    # A saved index of several levels leaves as many headings blank.
    leading = {names[0], *takewhile(lambda name: source[name].name == "", names)}
    features, reasons = _features(candidates, table.decimal, leading, guess=columns is None)
    if not features:
        raise InputError(
            f"No columns of numbers are left; left out {_explained(reasons)}. "
            "Name the features with --columns."
        )
    labels = {name: as_label(source[name].cells) for name in names if name not in features}
    unnamed = table.columns[0].name is None and not labels
    labels = {name: uniform(cells) for name, cells in table.index.items()} | labels
    findings = table.findings
    if reasons:
        message = f"Left out {_explained(reasons)}; --columns chooses the features."
        findings += (Finding("columns_left_out", message),)
    ids = [name for name in labels if names_rows(name) or name in (*table.index, names[0])]
    ids += [
        name for name, reason in reasons.items() if reason in ("ids", "row numbers", "row labels")
    ]
    ids.sort(key=lambda name: not is_id_name(name))
    ids = [name for name in ids if np.ndim(labels[name][0]) == 0]
    id_column = next((name for name in ids if all_distinct(labels[name])), None)
    return Dataset(
        _stacked(features), None if unnamed else _headings(features), labels, id_column, findings
    )


def uniform(cells: Array) -> Array:
    """Numbers with NaN for missing ones, dates, or objects that are all text or all lists."""
    if isinstance(cells, np.ma.MaskedArray):
        missing, cells = np.ma.getmaskarray(cells), cells.data
        if missing.any() and cells.dtype.kind in "biuf":
            cells = np.where(missing, np.nan, cells)
        elif missing.any():
            cells = np.where(missing, np.array(None), cells.astype(object))
    if cells.dtype.kind == "c":
        raise InputError(f"The data must be real numbers, not {cells.dtype}.")
    if cells.dtype.kind in "biufMm":
        return cells
    cells = np.char.decode(cells) if cells.dtype.kind == "S" else cells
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
    return np.array([_as_text(cell) for cell in cells], object)


def as_label(cells: Array) -> Array:
    """Ids and classes read as floats go back to being integers."""
    if cells.ndim > 1:
        return cells
    if cells.dtype.kind == "f" and np.all(np.abs(cells, dtype=float) < 2**53) and is_whole(cells):
        return cells.astype(np.int64)
    return cells


def _as_text(cell: Any) -> str:
    if isinstance(cell, bytes):
        return cell.decode(errors="backslashreplace")
    return "" if cell is None or str(cell) in ("nan", "<NA>", "NaT") else str(cell)


def _features(
    candidates: dict[str, Column], decimal: str | None, leading: set[str], guess: bool
) -> tuple[dict[str, Array], dict[str, str]]:
    """The features' numbers, and why each other column is left out."""
    samples = {
        name: text.sample_of(column.cells)
        for name, column in candidates.items()
        if _holds_text(column.cells)
    }
    decimal = decimal or text.decimal_mark(c for cells in samples.values() for c in cells[:50])
    reasons = {}
    vectors = {}
    for name, column in candidates.items():
        if (rows := as_matrix(name, column.cells, samples.get(name), guess)) is not None:
            vectors[name] = rows
        elif reason := _reason(column, samples.get(name), guess):
            reasons[name] = reason
    if not guess and (wrong := [name for name in reasons if reasons[name] != "empty"]):
        raise InputError(f"Column {wrong[0]!r} holds {reasons[wrong[0]]}, not numbers.")
    if guess and vectors:
        if len(vectors) > 1:
            raise InputError(f"Several columns hold vectors: {listed(vectors)}. Give --columns.")
        width = next(iter(vectors.values())).shape[1]
        if width < 8 and width <= len(candidates) - len(reasons) - 1:
            raise InputError(
                f"The features may be the short vectors in column {listed(vectors)}, or the "
                "columns of numbers beside it. Give --columns or --exclude."
            )
        beside = {name: "not the vectors" for name in candidates if name not in vectors}
        return vectors, beside | reasons
    features = {
        name: text.parse_numbers(column.cells, name, decimal)
        if name in samples and name not in vectors
        else vectors.get(name, column.cells)
        for name, column in candidates.items()
        if name not in reasons
    }
    if guess and not _is_distance_matrix(list(features.values())):
        numbers = list(features.values())
        roles = {
            name: role
            for name, values in features.items()
            if (role := numeric_role(candidates[name].name, values, numbers, name in leading))
        }
        if reasons or len(roles) < len(features):
            reasons |= roles
    # A separator at the end of each line makes a column that nobody meant.
    told = {n: r for n, r in reasons.items() if r != "empty" or candidates[n].name}
    return {name: values for name, values in features.items() if name not in reasons}, told


def _is_distance_matrix(columns: list[Array]) -> bool:
    """Square with a zero diagonal. Its columns can pass for row numbers or ids, and are neither."""
    is_square = bool(columns) and len(columns) == len(columns[0]) > 2
    return is_square and all(column[row] == 0 for row, column in enumerate(columns))


def _reason(column: Column, sample: list[str] | None, guess: bool) -> str | None:
    """Why a column cannot be a feature, judging by its type."""
    cells = column.cells
    if guess and column.role:
        return column.role
    if cells.dtype.kind in "Mm":
        return "dates"
    if sample is None:
        if cells.dtype == object:
            return "lists"
        return "empty" if np.isnan(cells[0]) and np.isnan(cells).all() else None
    if not sample:
        return "empty"
    if not text.holds_numbers(sample):
        return "text"
    padded = len({len(c) for c in sample}) == 1 and any(c[:1] == "0" for c in sample)
    is_code = padded and len(sample[0]) > 2 and all(c.isdigit() for c in sample)
    return "ids" if guess and (is_code or is_id_name(column.name or "")) else None


def _holds_text(cells: Array) -> bool:
    return cells.dtype == object and isinstance(cells[0], str)


def _stacked(features: dict[str, Array]) -> Array:
    for name, values in features.items():
        refuse_rounded_integers(values, f"The integers in column {name!r}")
    parts = list(features.values())
    if any(part.ndim == 2 for part in parts):
        return parts[0] if len(parts) == 1 else np.column_stack(parts)
    matrix = np.empty((len(parts[0]), len(parts)), narrowest(*{part.dtype for part in parts}))
    # Turning a block at a time is several times faster than filling whole columns. The odd
    # length keeps the block's rows from competing for the same lines of the cache.
    block = np.empty((len(parts), min(len(matrix), 4104)), matrix.dtype)
    for rows in spans(len(matrix), block.shape[1]):
        filled = np.stack([part[rows] for part in parts], out=block[:, : rows.stop - rows.start])
        matrix[rows] = filled.T
    return matrix


def _headings(features: dict[str, Array]) -> tuple[str, ...] | None:
    if len(features) == 1 and next(iter(features.values())).ndim == 2:
        return None
    return tuple(
        heading
        for name, values in features.items()
        for heading in (
            [name] if values.ndim == 1 else [f"{name}[{i}]" for i in range(values.shape[1])]
        )
    )


def _unique_names(columns: Iterable[Column]) -> list[str]:
    names: dict[str, None] = {}
    for position, column in enumerate(columns):
        name = str(position) if column.name is None else column.name or f"unnamed {position}"
        while name in names:
            name = f"{name}.{position}"
        names[name] = None
    return list(names)


def _explained(reasons: dict[str, str]) -> str:
    by_reason = {r: [n for n in reasons if reasons[n] == r] for r in reasons.values()}
    return " and ".join(
        f"column{'s' * (len(names) > 1)} {listed(names)} ({reason})"
        for reason, names in by_reason.items()
    )
