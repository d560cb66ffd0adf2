"""One small module per file format.

Each has a function `load(path, options)` that returns a `Table`, a `Dataset` or an array.
"""

import os
from typing import Any

import numpy as np

from intdim.data.dataset import Dataset
from intdim.files import located
from intdim.findings import InputError, require_choice
from intdim.readers._files import blamed_on, loaded
from intdim.readers._options import Options
from intdim.readers.folders import loaded_folder
from intdim.readers.shards import open_source
from intdim.runtime import Runtime
from intdim.tables.convert import along, as_dataset


def read(
    path: str | os.PathLike[str],
    *,
    key: str | None = None,
    columns: Any = None,
    exclude: Any = None,
    feature_axis: int | None = None,
    header: bool | None = None,
    decimal: str | None = None,
    encoding: str = "utf-8",
) -> Dataset:
    """Read a file or a folder of points. The result is accepted wherever points are.

    - `key`: the array, layer or sheet, where the file holds several; a folder's split
    - `columns`: the features, as names, positions, ranges such as "2:10" or patterns such as "pc_*"
    - `exclude`: columns to leave out, besides the text, date, row-number and id columns
    - `feature_axis`: the axis that holds the features; each place on the other axes is then a point
    - `header`: whether a text file or sheet has a row of names; worked out by default
    - `decimal`: "." or ",", for numbers such as 1,234 that read either way
    - `encoding`: of a text file

    Columns that are not features are in the result's `labels`.
    """
    choice = {"columns": columns, "exclude": exclude, "feature_axis": feature_axis}
    text: dict[str, Any] = {"header": header, "decimal": decimal, "encoding": encoding}
    return open_path(path, Runtime(), None, key=key, **choice, **text)


def open_path(
    path: str | os.PathLike[str],
    runtime: Runtime,
    budget: int | None,
    *,
    columns: Any = None,
    exclude: Any = None,
    feature_axis: int | None = None,
    **reading: Any,
) -> Dataset:
    """As `read`, but data past the budget is only opened, as a `Source`, if its format allows."""
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"read takes a path, not {type(path).__name__}.")
    options = Options(runtime=runtime, **reading)
    if options.decimal is not None:
        require_choice("decimal", options.decimal, (".", ","))
    with blamed_on(path):
        place = located(path)
        if budget is not None:
            opened = open_source(place, options, budget, columns, exclude, feature_axis)
            if opened is not None:
                return opened
        with (loaded_folder if place.is_dir() else loaded)(place, options) as stored:
            is_mapped = isinstance(stored, np.memmap) and stored.ndim in (2, 3)
            if is_mapped and columns is exclude is feature_axis is None:
                return along(Dataset(stored), None)  # stays on disk until its rows are needed
            return as_dataset(stored, columns=columns, exclude=exclude, feature_axis=feature_axis)
