"""The columns of pandas, Polars, Arrow and NumPy tables, without importing those libraries."""

import json
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from intdim.arrays import Array
from intdim.data.dataset import Dataset
from intdim.findings import InputError
from intdim.tables.table import Column, Table, as_label, uniform
from intdim.tables.values import from_tensors


def as_table(data: Any) -> Table | None:
    """None for anything that is not a table."""
    if isinstance(data, Table):
        return data
    library = type(data).__module__.partition(".")[0]
    if hasattr(data, "iloc") and hasattr(data, "items"):
        data = data.compute() if library == "dask" else data
        return _from_pandas(data.to_frame() if data.ndim == 1 else data)
    if library == "polars":
        data = data.to_frame() if hasattr(data, "to_frame") else data.lazy().collect()
        return Table([_from_polars(series) for series in data.get_columns()])
    if library == "pyarrow" and hasattr(data, "column_names"):
        pairs = zip(data.column_names, data.columns, strict=True)
        table = Table([_column(n, c.to_numpy(zero_copy_only=False), c.type) for n, c in pairs])
        return with_index_marked(table, (data.schema.metadata or {}).get(b"pandas"))
    if isinstance(data, list) and data and all(isinstance(row, Mapping) for row in data):
        names = dict.fromkeys(name for row in data for name in row)
        data = {name: [row.get(name) for row in data] for name in names}
    if isinstance(data, np.ndarray) and data.dtype.names and data.ndim == 1:
        data = {name: data[name] for name in data.dtype.names}
    if isinstance(data, Mapping):
        columns = [Column(str(name), _cells(cells)) for name, cells in data.items()]
        if len({len(column.cells) for column in columns}) > 1:
            raise InputError("The columns differ in length.")
        return Table(columns)
    return None


def with_index_marked(table: Table, pandas_metadata: bytes | None) -> Table:
    """pandas stores a frame's index as columns, and names them in the metadata."""
    index = []
    with suppress(KeyError, TypeError, ValueError):
        index = list(json.loads(pandas_metadata or b"")["index_columns"])
    columns = [replace(c, role="row labels") if c.name in index else c for c in table.columns]
    return replace(table, columns=columns)


def annotated(values: Any, rows: Any, variables: Any = None) -> Dataset:
    """A matrix of single-cell data, with the data frames that describe its rows and columns."""
    names = tuple(map(str, values.columns)) if hasattr(values, "columns") else None
    if variables is not None:
        names = tuple(map(str, variables.index))
    id_column = str(rows.index.name or "obs_names")
    labels = {id_column: rows.index, **dict(rows.items())}
    plain = {str(name): as_label(uniform(np.asarray(cells))) for name, cells in labels.items()}
    return Dataset(values, names, plain, id_column)


def _cells(cells: Any) -> Array:
    try:
        return np.atleast_1d(np.asanyarray(from_tensors(cells)))
    except ValueError:  # lists of several lengths
        return np.fromiter(cells, object)


def _column(name: str | None, cells: Array, dtype: Any) -> Column:
    is_category = str(dtype).lower().startswith(("categor", "enum", "dictionary"))
    return Column(name, cells, "categories" if is_category else None)


def _from_polars(series: Any) -> Column:
    if str(series.dtype).startswith("Struct"):
        return Column(series.name, np.array(series.to_list(), object))
    return _column(series.name, series.to_numpy(), series.dtype)


def _from_pandas(frame: Any) -> Table:
    unnamed = list(frame.columns) == list(range(frame.shape[1]))
    columns = [
        _column(None if unnamed else str(name), np.asarray(series), series.dtype)
        for name, series in frame.items()
    ]
    index = frame.index
    counts_rows = index.names == [None] and np.array_equal(index, np.arange(len(index)))
    levels = {
        "index" if name is None else str(name): np.asarray(index.get_level_values(level))
        for level, name in enumerate(index.names)
    }
    return Table(columns, index={} if counts_rows else levels)
