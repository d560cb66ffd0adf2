"""R's .rds and .rda: a matrix, an array or a data frame, also inside a list."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from intdim.arrays import Array
from intdim.findings import InputError, require_extra
from intdim.readers._arrays import leaves, verified, with_labels
from intdim.readers._options import Options
from intdim.tables.frames import column_of
from intdim.tables.keys import choose
from intdim.tables.table import Column, Table


def load(path: Path, options: Options) -> Any:
    rdata = require_extra("rdata", "r")
    classes = dict(rdata.conversion.DEFAULT_CLASS_MAP) | _CLASSES
    try:
        parsed = rdata.parser.parse_file(path)
        stored = rdata.conversion.convert(parsed, classes, default_encoding="utf-8")
    except (AssertionError, NotImplementedError) as error:
        raise _other_objects() from error
    arrays = dict(leaves(stored))
    if not arrays:
        raise _other_objects()
    shapes = {name: tuple(array.shape) for name, array in arrays.items()}
    chosen = arrays[choose(shapes, options.key)]
    if isinstance(chosen, _Frame):
        return chosen.table
    dataset = with_labels(shapes, options.key, arrays.__getitem__)
    if not hasattr(chosen, "coords") or chosen.ndim != 2:
        return dataset
    rows, columns = (_names(chosen.coords.get(axis)) for axis in chosen.dims)
    if rows is not None:
        labels = {"row_names": rows, **dataset.labels}
        dataset = replace(dataset, labels=labels, id_column="row_names")
    return dataset if columns is None else replace(dataset, columns=tuple(columns))


def _names(along: Any) -> Array | None:
    is_named = along is not None and along.dtype.kind == "U"
    return np.asarray(along, object) if is_named else None


def _other_objects() -> InputError:
    return InputError(
        "The file holds R objects other than matrices and data frames, such as a Seurat object or "
        "a model. In R, save the matrix alone, with a row for each point: saveRDS(x, FILE)"
    )


@dataclass(frozen=True)
class _Frame:
    table: Table

    @property
    def shape(self) -> tuple[int, int]:
        return self.table.rows, len(self.table.columns)


def _frame(parts: Any, attributes: Any) -> _Frame:
    """The library's own would refuse durations and matrices among the columns."""
    import pandas as pd

    columns = [
        column_of(str(name), pd.Series(cells))
        if isinstance(cells, pd.Categorical)
        else Column(
            str(name),
            np.asanyarray(cells) if hasattr(cells, "shape") else np.fromiter(cells, object),
        )
        for name, cells in parts.items()
    ]
    names = attributes["row.names"]
    is_counted = np.ma.is_masked(names) or np.array_equal(names, np.arange(1, len(names) + 1))
    return _Frame(Table(columns, index={} if is_counted else {"row_names": np.asarray(names)}))


def _sparse(slots: Any, attributes: Any) -> Any:
    from scipy.sparse import csc_array

    return verified(csc_array((slots.x, slots.i, slots.p), tuple(slots.Dim)))


def _times(unit: str, per_unit: int) -> Any:
    """R holds dates as numbers, which would pass for features."""
    return lambda numbers, _: (np.ma.filled(numbers.astype(float), np.nan) * per_unit).astype(unit)


def _durations(numbers: Any, attributes: Any) -> Any:
    seconds = {"secs": 1, "mins": 60, "hours": 3600, "days": 86400, "weeks": 604800}
    return _times("m8[ms]", 1000 * seconds[attributes["units"][0]])(numbers, attributes)


_CLASSES = {
    "data.frame": _frame,
    "ts": lambda numbers, attributes: numbers,
    "dgCMatrix": _sparse,
    "Date": _times("M8[s]", 86400),
    "POSIXct": _times("M8[ms]", 1000),
    "difftime": _durations,
}
