"""Turn any array or table into a `Dataset` of numbers that the kernels can read."""

from dataclasses import replace
from typing import Any

from intdim.data.dataset import Dataset
from intdim.tables.frames import annotated, as_table
from intdim.tables.selection import select
from intdim.tables.table import from_table
from intdim.tables.values import as_values


def as_dataset(data: Any, *, columns: Any = None, exclude: Any = None) -> Dataset:
    """`columns` names the features and `exclude` what is none; the rest become labels.

    Without `columns`, a table's text, date, row-number and id columns are left out too.
    """
    if (table := as_table(data)) is not None:
        return _readable(from_table(table, columns, exclude))
    if hasattr(data, "obs") and hasattr(data, "var"):
        data = annotated(data.X, data.obs, data.var)
    dataset = _readable(data if isinstance(data, Dataset) else Dataset(data))
    chosen = select(dataset, columns, exclude)
    return dataset if chosen is dataset else _readable(chosen)


def _readable(dataset: Dataset) -> Dataset:
    return replace(dataset, values=as_values(dataset.values))
