"""Split a data set into groups: by a label for each row, or by the layers of a 3-D array."""

from collections.abc import Hashable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from intdim.arrays import Array
from intdim.data.dataset import Dataset
from intdim.data.points import frozen
from intdim.findings import Finding, InputError, counted, listed, suggestion

LEAST_GROUP_ROWS = 10


class Part(NamedTuple):
    """One group's data and queries. `clock` holds its rows' numbers in the whole."""

    label: Hashable
    data: Dataset
    queries: Dataset | None
    clock: Array | None = None


@dataclass(frozen=True, eq=False)
class Grouping:
    """`data` is the whole. Parts are cut one at a time, to bound the memory.

    `item_shape` is set for a 3-D array, and `column` where the labels came from one.
    """

    data: Dataset
    rows: dict[Hashable, Array] = field(default_factory=dict)
    layers: int = 0
    is_matrix: bool = False
    item_shape: tuple[int, int] | None = None
    column: str | None = None
    too_small: dict[Hashable, Array] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.rows) or self.layers

    def alike(self, queries: Dataset) -> Dataset:
        """The queries in the form that `split` gave the data."""
        if self.item_shape is None:
            return queries if self.column is None else _without(queries, self.column)
        if self.item_shape not in (queries.values.shape[1:], queries.values.shape):  # or just one
            raise InputError(
                f"The queries have the shape {queries.values.shape}, "
                f"but each item of the data has the shape {self.item_shape}."
            )
        return replace(queries, values=queries.values.reshape(-1, self.data.values.shape[1]))

    def parts(self, queries: Dataset | None = None) -> Iterator[Part]:
        for label, rows in self.rows.items():
            if self.is_matrix:
                asked = queries and _cut(queries, np.s_[:, rows])
                yield Part(label, _cut(self.data, np.ix_(rows, rows)), asked, rows)
            else:
                yield Part(label, _cut(self.data, rows), queries, rows)
        for layer in range(self.layers):
            width = self.data.values.shape[1] // self.layers
            columns = np.s_[:, layer * width : (layer + 1) * width]
            yield Part(layer, _cut(self.data, columns), queries and _cut(queries, columns))


def split(data: Dataset, groups: Any, is_matrix: bool = False) -> Grouping:
    """`groups` is None, a label for each row, or the name of a column that holds them."""
    if shape := None if is_matrix else item_shape(data.values):
        data = _items_whole(data, shape, by_layer=groups is None)
    if groups is None or data.values.ndim != 2:
        return Grouping(data, layers=shape[0] if shape else 0, item_shape=shape)
    if (column := groups if isinstance(groups, str) else None) is not None:
        groups, data = _column(data, column), _without(data, column)
    rows, findings = _rows_by_label(groups, data.values.shape[0])
    small = {label: rows.pop(label) for label in [*rows] if len(rows[label]) < LEAST_GROUP_ROWS}
    return Grouping(_noting(data, *findings), rows, 0, is_matrix, shape, column, small)


def require_same_order(frame: Any, groups: Any, name: str = "groups") -> None:
    """pandas would match a shuffled frame's rows by their index, and NumPy by their position."""
    if not (hasattr(frame, "iloc") and hasattr(groups, "iloc")) or frame.index.equals(groups.index):
        return
    if len(frame) == len(groups) and groups.index.isin(frame.index).all():
        raise InputError(
            f"{name} has the data's index in another order. To match rows by index, pass "
            f"{name}.loc[X.index]; to match them by position, {name}.to_numpy()."
        )


def item_shape(values: Any) -> tuple[int, int] | None:
    """The layers and width of a 3-D array, in memory or as a `Source`."""
    if layers := getattr(values, "layers", 0):
        return layers, values.shape[1] // layers
    return values.shape[1:] if values.ndim == 3 and values.size else None


def _items_whole(data: Dataset, shape: tuple[int, int], by_layer: bool) -> Dataset:
    items, (layers, width) = len(data.values), shape
    message = (
        f"Read the 3-D array as {counted(items, 'item')} of {counted(layers, 'layer')}, each "
        f"{width:,} wide. The overall figure takes each item whole."
    )
    if by_layer:
        message += (
            " Each group is one layer; if the items are images, that is only a row of pixels, "
            "and X.reshape(len(X), -1) skips the groups."
        )
    stored = data.values
    rows = stored.reshape(items, -1) if stored.ndim == 3 else replace(stored, layers=0)
    whole = replace(data, values=rows, columns=None)
    return _noting(whole, Finding("layers" if by_layer else "items_whole", message))


def _column(data: Dataset, name: str) -> Any:
    if name in data.labels:
        return data.labels[name]
    names = data.columns or ()
    if name in names:
        return np.asarray(Dataset(data.values[:, [names.index(name)]]))[:, 0]
    if not names and not data.labels:
        raise InputError(f"The data has no column names, so give a label per row, not {name!r}.")
    known = [*data.labels, *names]
    hint = suggestion(name, known, f"It has {listed(known)}.")
    raise InputError(f"The data has no column {name!r} to group by. {hint}")


def _without(data: Dataset, name: str) -> Dataset:
    if data.columns is None or name not in data.columns:
        return data
    kept = [index for index, column in enumerate(data.columns) if column != name]
    values = _cut(data, np.s_[:, kept]).values
    return replace(data, values=values, columns=tuple(data.columns[index] for index in kept))


def _rows_by_label(groups: Any, count: int) -> tuple[dict[Hashable, Array], list[Finding]]:
    labels = _as_labels(groups, count)
    found: dict[Hashable, list[int]] = {}
    try:
        for row, label in enumerate(labels):
            found.setdefault(label, []).append(row)
    except TypeError as error:
        raise InputError(f"Group labels must be numbers or text: {error}.") from error
    named: list[Any] = [label for label in found if not _is_missing(label)]
    with suppress(TypeError):  # labels of mixed types stay in the order met
        named = sorted(named)
    findings = []
    if unlabelled := count - sum(len(found[label]) for label in named):
        message = (
            f"No group label for {counted(unlabelled, 'row')}, used in the overall figure only."
        )
        findings.append(Finding("no_label", message))
    if small := [plain_label(label) for label in named if len(found[label]) < LEAST_GROUP_ROWS]:
        message = (
            f"Left out {counted(len(small), 'group')} too small for an estimate "
            f"(under {LEAST_GROUP_ROWS} rows): {listed(small)}."
        )
        findings.append(Finding("group_left_out", message))
    return {plain_label(label): np.array(found[label]) for label in named}, findings


def _as_labels(groups: Any, count: int) -> list[Any]:
    if isinstance(groups, list | tuple):  # NumPy would turn a mixture into text
        groups = np.fromiter(groups, object)
    labels = np.asanyarray(groups)
    if labels.shape not in ((count,), (count, 1)):
        raise InputError(
            f"groups must name a column, or give a label to each of the {counted(count, 'row')}; "
            f"its shape is {labels.shape}."
        )
    if labels.dtype.kind == "M":
        labels = np.ma.masked_where(np.isnat(labels), np.datetime_as_string(labels, unit="auto"))
    return labels.ravel().tolist()


def _is_missing(label: Any) -> bool:
    try:
        return label is None or bool(label != label) or (isinstance(label, str) and not label)
    except TypeError:  # pandas' NA has no truth value
        return True


def plain_label(label: Any) -> Hashable:
    """A plain Python value. Tables hold their whole numbers as floats."""
    label = label.item() if isinstance(label, np.generic) else label
    return int(label) if isinstance(label, float) and label.is_integer() else label


def _cut(data: Dataset, cells: Any) -> Dataset:
    values = data.values[cells]
    values = frozen(np.ascontiguousarray(values)) if isinstance(values, np.ndarray) else values
    return Dataset(values, data.columns, time_window=data.time_window, metric=data.metric)


def _noting(data: Dataset, *findings: Finding) -> Dataset:
    return replace(data, findings=data.findings + findings)
