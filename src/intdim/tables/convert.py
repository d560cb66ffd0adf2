"""Turn any array or table into a `Dataset` of numbers that the kernels can read."""

import math
from dataclasses import replace
from numbers import Integral
from typing import Any

import numpy as np

from intdim.data.dataset import Dataset
from intdim.findings import InputError
from intdim.tables.annotated import from_annotated, is_annotated
from intdim.tables.features import from_table
from intdim.tables.frames import as_table
from intdim.tables.selection import select
from intdim.tables.values import as_values


def as_dataset(
    data: Any,
    *,
    key: str | None = None,
    columns: Any = None,
    exclude: Any = None,
    feature_axis: int | None = None,
) -> Dataset:
    """`columns` names the features and `exclude` what is none; the rest become labels.

    Without `columns`, a table's text, date, row-number and id columns are left out too.
    """
    if is_annotated(data):
        data = from_annotated(data, key)
    elif key is not None:
        raise InputError(
            "key names an array in a file or an AnnData object, but the data is neither."
        )
    if (table := as_table(data)) is not None:
        return along(_readable(from_table(table, columns, exclude)), feature_axis)
    dataset = along(_readable(data if isinstance(data, Dataset) else Dataset(data)), feature_axis)
    chosen = select(dataset, columns, exclude)
    return dataset if chosen is dataset else _readable(chosen)


def along(dataset: Dataset, feature_axis: int | None) -> Dataset:
    """A row for each place on the other axes, which become its labels `axis_0` and so on."""
    values = dataset.values
    if feature_axis is None:
        while values.ndim > 2 and len(values) == 1:  # a batch of one
            values = values[0]
            dataset = replace(dataset, values=values, labels={}, id_column=None)
        return dataset
    axis = checked_axis(feature_axis, values.shape)
    if values.ndim == 2 and axis == 1:
        return dataset
    if values.ndim == 2:
        ids = dataset.labels.get(dataset.id_column or "")
        labels = {} if dataset.columns is None else {"id": np.array(dataset.columns, object)}
        names = None if ids is None else tuple(map(str, ids))
        turned = {"columns": names, "labels": labels, "id_column": "id" if labels else None}
        return replace(dataset, values=as_values(values.T), **turned)  # type: ignore[arg-type]
    others = [other for other in range(values.ndim) if other != axis]
    shape = [values.shape[other] for other in others]
    places = np.indices(shape, np.int32).reshape(len(shape), -1)
    labels = {f"axis_{other}": place for other, place in zip(others, places, strict=True)}
    if axis:
        labels |= {name: np.asarray(cells)[places[0]] for name, cells in dataset.labels.items()}
    rows = np.moveaxis(values, axis, -1).reshape(math.prod(shape), values.shape[axis])
    return replace(dataset, values=as_values(rows), columns=None, labels=labels, id_column=None)


def checked_axis(axis: Any, shape: tuple[int, ...]) -> int:
    if (
        isinstance(axis, bool)
        or not isinstance(axis, Integral)
        or not -len(shape) <= int(axis) < len(shape)
    ):
        raise InputError(
            f"feature_axis must number an axis of the shape {shape}, from 0; not {axis!r}."
        )
    return int(axis) % len(shape)


def _readable(dataset: Dataset) -> Dataset:
    return replace(dataset, values=as_values(dataset.values))
