"""The columns of pandas, Polars, Arrow and NumPy tables, without importing those libraries."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from intdim.arrays import Array
from intdim.findings import InputError
from intdim.tables.table import Column, Table
from intdim.tables.values import from_tensors


def is_table(data: Any) -> bool:
    """Whether it is a frame of any library, or a dictionary of columns."""
    is_frame = hasattr(data, "schema") or hasattr(data, "iloc")
    return is_frame or isinstance(data, Mapping)


def as_table(data: Any) -> Table | None:
    """None for anything that is not a table."""
    if isinstance(data, Table):
        return data
    library = type(data).__module__.partition(".")[0]
    if hasattr(data, "iloc") and hasattr(data, "items"):
        data = data.compute() if library == "dask" else data
        return _from_pandas(data.to_frame() if data.ndim == 1 else data)
    if library == "polars":
        return _from_polars(data.to_frame() if hasattr(data, "to_frame") else data.lazy().collect())
    if library == "pyarrow" and hasattr(data, "column_names"):
        from intdim.tables.arrow import from_arrow

        return from_arrow(data)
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


def cells_of(series: Any) -> Array:
    """Of a pandas column or index. Integers stay integers beside a missing value."""
    stored = getattr(series.dtype, "numpy_dtype", None)
    if stored is not None and stored.kind in "biu" and series.hasnans:
        return np.ma.masked_array(series.to_numpy(stored, na_value=0), np.asarray(series.isna()))
    return np.asarray(series)


def _cells(cells: Any) -> Array:
    try:
        return np.atleast_1d(np.asanyarray(from_tensors(cells)))
    except ValueError:  # lists of several lengths
        return np.fromiter(cells, object)


def _from_polars(frame: Any) -> Table:
    from intdim.tables.arrow import from_arrow

    columns = []
    for series in frame.get_columns():
        if series.dtype.is_object():  # Arrow would get their addresses
            columns.append(Column(series.name, series.to_numpy()))
        else:
            is_long = str(series.dtype).endswith("Int128")  # which Arrow lacks
            columns += from_arrow(
                (series.cast(str) if is_long else series).to_frame().to_arrow()
            ).columns
    return Table(columns)


def _from_pandas(frame: Any) -> Table:
    unnamed = list(frame.columns) == list(range(frame.shape[1]))
    columns = [column_of(None if unnamed else str(name), series) for name, series in frame.items()]
    index = frame.index
    counts_rows = index.names == [None] and np.array_equal(index, np.arange(len(index)))
    levels = {
        "index" if name is None else str(name): cells_of(index.get_level_values(level))
        for level, name in enumerate(index.names)
    }
    return Table(columns, index={} if counts_rows else levels)


def column_of(name: str | None, series: Any) -> Column:
    """Of a pandas series."""
    cells, kind = cells_of(series), str(series.dtype)
    if not kind.startswith(("category", "dictionary")):
        return Column(name, cells)
    is_ordered = getattr(series.dtype, "ordered", False)
    ranks = np.where(series.isna(), np.nan, series.cat.codes) if is_ordered else None
    return Column(name, cells, "categories", ranks)
