"""Read what the chosen columns are to tell about: numbers or labels, given or named."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from intdim.arrays import Array
from intdim.data.dataset import Dataset
from intdim.data.metrics import unit_for
from intdim.data.points import Points
from intdim.findings import Finding, InputError, counted
from intdim.tables.selection import positions
from intdim.tables.values import from_tensors


@dataclass(frozen=True, eq=False)
class Target:
    """Columns of the data, or else points with a row for each of the input's, NaN if missing."""

    places: Sequence[int] = ()
    points: Points | None = None
    findings: tuple[Finding, ...] = ()
    labels: Sequence[str] = ()


def read_target(target: Any, data: Dataset, drop_missing: bool, keep_units: bool) -> Target:
    rows, width = data.values.shape
    is_list = isinstance(target, list | tuple) and 0 < len(target) != rows
    if not isinstance(target, str | int | np.integer) and not (is_list and len(target) <= width):
        return _given(target, rows, drop_missing, keep_units)
    names = target if is_list else [target]
    labels = [str(name) for name in names if str(name) in data.labels]
    if not labels:
        features = data.columns or [str(place) for place in range(width)]
        if not (places := positions(names, features, data.labels)):
            raise InputError(f"The target {target!r} names no column.")
        return Target(places)
    if len(labels) < len(names):
        raise InputError(f"The target {labels[0]!r} holds labels, so it cannot join measurements.")
    cells = np.ma.column_stack([data.labels[name] for name in labels])
    return replace(_given(cells, rows, drop_missing, keep_units), labels=labels)


def _given(target: Any, rows: int, drop_missing: bool, keep_units: bool) -> Target:
    cells = np.asanyarray(from_tensors(target))
    if cells.ndim not in (1, 2) or len(cells) != rows or not cells.size:
        raise InputError(
            f"target must name a column, or hold a value for each of the {counted(rows, 'row')}; "
            f"its shape is {cells.shape}."
        )
    columns = [_as_numbers(column) for column in cells.reshape(rows, -1).T]
    values, kinds = np.column_stack([column for column, _ in columns]), {k for _, k in columns}
    if len(kinds) > 1:
        raise InputError("The target mixes numbers and labels; give one kind at a time.")
    is_known = np.isfinite(values).all(axis=1)
    message = f"The target is missing or infinite in {counted(rows - is_known.sum(), 'row')}"
    if not is_known.any() or not (is_known.all() or drop_missing):
        raise InputError(f"{message}; drop_missing (--drop-missing) leaves such rows out.")
    known, metric = values[is_known], kinds.pop()
    if metric == "hamming" and all(len(np.unique(labels)) == len(known) for labels in known.T):
        raise InputError(
            "The target is text that differs in every row, so no two rows are alike in it. "
            "Give classes that repeat, or numbers."
        )
    unit: Any = unit_for(known.min(axis=0), known.max(axis=0))
    if metric == "euclidean" and not keep_units:  # else one target's units drown out the others
        spread = np.std(known / unit, axis=0)
        unit = unit * np.where(np.ptp(known, axis=0) > 0, spread, 1)
    findings = () if is_known.all() else (Finding("missing", f"{message}, left out."),)
    return Target((), replace(Points.of(values / unit), metric=metric), findings)


def _as_numbers(cells: Array) -> tuple[Array, str]:
    """With their metric: labels are numbered, and are only ever equal or not."""
    if cells.dtype.kind in "Mm":
        cells = np.ma.masked_where(np.isnat(cells), cells.astype(float))
    if cells.dtype.kind in "biuf":
        return np.ma.filled(cells.astype(float), np.nan), "euclidean"
    text = np.array(["" if cell is None else str(cell) for cell in cells.tolist()])
    is_missing = np.isin(text, ("", "nan", "<NA>"))
    with suppress(ValueError):
        return np.where(is_missing, "nan", text).astype(float), "euclidean"
    return np.where(is_missing, np.nan, np.unique(text, return_inverse=True)[1]), "hamming"
