"""Read whatever the user passed, and decide what is too large to hold in memory."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from intdim.data.dataset import Dataset
from intdim.findings import InputError
from intdim.neighbors.archive import is_archive
from intdim.neighbors.lists import Neighbors
from intdim.neighbors.stream.sweep import fetch
from intdim.settings import Settings
from intdim.tables.convert import as_dataset
from intdim.tables.source import Source, as_source


def load(data: Any, settings: Settings | None = None) -> Dataset | Neighbors:
    """Read or convert the data, with the settings' choice of array and columns.

    Data that is to be searched in blocks comes back with a `Source` for its values.
    """
    names = ("key", "columns", "exclude") if settings else ()
    choice = {name: value for name in names if (value := getattr(settings, name)) is not None}
    if isinstance(data, str | os.PathLike):
        data, choice = read_path(data, settings, **choice), {}
    if "key" in choice:
        raise InputError("key names an array in a file, but the data is not a path.")
    if isinstance(data, Neighbors):
        return data
    if settings is not None:
        if not choice and (stored := _left_in_place(data, settings)):
            return stored
        data = in_memory(data, settings)
    return as_dataset(data, **choice)


def read_path(path: Any, settings: Settings | None, **reading: Any) -> Dataset | Neighbors:
    """As `read`, but a saved search is loaded, and shards and large files are only opened."""
    from intdim.readers import read
    from intdim.readers.shards import open_shards

    if is_archive(path):
        return Neighbors.load(path)
    if settings is not None and settings.metric != "precomputed":
        choice = {name: reading.get(name) for name in ("key", "columns", "exclude")}
        is_shared = settings.runtime.client is not None and settings.groups is None
        if opened := open_shards(Path(path), 0 if is_shared else settings.runtime.budget, **choice):
            return opened
    return read(path, **reading)


def load_queries(queries: Any, data: Dataset, settings: Settings) -> Dataset:
    """Queries may come with the data's chosen columns alone, or with all that it had."""
    asked = load(queries)
    if isinstance(asked, Neighbors):
        raise InputError("The queries must be points, not neighbour lists.")
    if _differs_only_in_roles(asked, data):
        # A few rows may not show that a column is an id, so go by the data's choice.
        settings = replace(settings, columns=data.columns, exclude=None)
    if settings.columns is None and settings.exclude is None:
        return asked
    same_names = asked.columns is None or asked.columns == data.columns
    if same_names and asked.values.shape[1:] == data.values.shape[1:]:
        return asked
    chosen = load(queries, replace(settings, key=None))
    assert isinstance(chosen, Dataset)
    return chosen


def _differs_only_in_roles(asked: Dataset, data: Dataset) -> bool:
    """Whether some columns that both tables have are features in one and labels in the other."""
    wanted = set(data.columns or ())
    read = set(asked.columns or map(str, range(asked.values.shape[-1])))
    are_shared = read <= {*wanted, *data.labels} and wanted <= {*read, *asked.labels}
    return bool(wanted) and wanted != read and are_shared


def in_memory(data: Any, settings: Settings) -> Any:
    if not isinstance(data, Dataset) or not isinstance(data.values, Source):
        return data
    if settings.groups is not None:
        require_fit(data.values, settings, "groups needs it whole; leave that out")
    return replace(data, values=fetch(data.values, np.arange(len(data.values)), settings.runtime))


def _left_in_place(data: Any, settings: Settings) -> Dataset | None:
    """The data as a `Source` if it may be searched in blocks; None if it is to be held whole."""
    runtime = settings.runtime
    stored = as_source(data, runtime.memory is not None or runtime.client is not None)
    if stored is None or settings.metric == "precomputed":
        return None
    is_shared = runtime.client is not None and settings.groups is None
    return stored if is_shared or not stored.values.fits(runtime.budget) else None


def require_fit(source: Source, settings: Settings, remedy: str) -> None:
    if not source.fits(budget := settings.runtime.budget):
        raise InputError(
            f"Searching this data in memory takes {len(source) * source.row_bytes / 1e6:,.1f} MB, "
            f"the budget is {budget / 1e6:,.1f} MB, and {remedy}, or raise memory (--memory)."
        )
