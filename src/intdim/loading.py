"""Read whatever the user passed, and decide what is too large to hold in memory."""

import os
from dataclasses import replace
from typing import Any

import numpy as np

from intdim.data.dataset import Dataset
from intdim.findings import InputError, counted
from intdim.neighbors.archive import is_archive
from intdim.neighbors.lists import Neighbors
from intdim.neighbors.stream.sweep import fetch
from intdim.runtime import Runtime
from intdim.settings import Settings
from intdim.tables.convert import as_dataset
from intdim.tables.frames import is_table
from intdim.tables.source import Source, as_source


def load(data: Any, settings: Settings | None = None) -> Dataset | Neighbors:
    """Read or convert the data, with the settings' choice of array and columns.

    Data that is to be searched in blocks comes back with a `Source` for its values.
    """
    names = ("key", "columns", "exclude", "feature_axis") if settings else ()
    choice = {name: value for name in names if (value := getattr(settings, name)) is not None}
    is_path = isinstance(data, str | os.PathLike)
    if settings and isinstance(settings.groups, str) and (is_path or is_table(data)):
        # As a feature it would be read as numbers, and labels such as 1.1 and 1.10 would merge.
        choice["exclude"] = [choice.get("exclude", ()), settings.groups]
    if is_path:
        data, choice = read_path(data, settings, **choice), {}
    _refuse_layers(data)
    if isinstance(data, Neighbors):
        return data
    if settings is not None:
        if not choice and (stored := _left_in_place(data, settings)):
            return stored
        data = in_memory(data, settings)
    return as_dataset(data, **choice)


def read_path(path: Any, settings: Settings | None, **reading: Any) -> Dataset | Neighbors:
    """As `read`, but a saved search is loaded, and shards and large files are only opened."""
    from intdim.readers import open_path

    if is_archive(path):
        return Neighbors.load(path)
    if settings is None:
        return open_path(path, Runtime(), None, **reading)
    budget = None if settings.metric == "precomputed" else settings.runtime.budget
    if budget and settings.runtime.client is not None and settings.groups is None:
        budget = 0  # the workers read it
    return open_path(path, settings.runtime, budget, **reading)


def load_queries(queries: Any, data: Dataset, settings: Settings) -> Dataset:
    """Queries may come with the data's chosen columns alone, or with all that it had."""
    # Queries with more axes than the data's rows have are laid out as the data was.
    asked = load(queries)
    if settings.feature_axis is not None and isinstance(asked, Dataset) and asked.values.ndim > 2:
        queries = asked = as_dataset(asked, feature_axis=settings.feature_axis)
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
    chosen = load(queries, replace(settings, key=None, groups=None, feature_axis=None))
    assert isinstance(chosen, Dataset)
    return chosen


def _differs_only_in_roles(asked: Dataset, data: Dataset) -> bool:
    """Whether some columns that both tables have are features in one and labels in the other."""
    if not (wanted := set(data.columns or ())):
        return False
    read = set(asked.columns or map(str, range(asked.values.shape[-1])))
    are_shared = read <= {*wanted, *data.labels} and wanted <= {*read, *asked.labels}
    return wanted != read and are_shared


def _refuse_layers(data: Any) -> None:
    """A sequence of tables could be layers or items. A long list of small ones is items."""
    shape: Any = getattr(data[0], "shape", ()) if isinstance(data, list | tuple) and data else ()
    if len(shape) >= 2 and (isinstance(data, tuple) or len(data) < shape[0] or len(shape) > 2):
        raise InputError(
            f"The data is {counted(len(data), 'array')}, the first of shape {tuple(shape)}. If "
            "they are layers or separate sets, use estimate_each, or np.stack(X, axis=1) for "
            "layers of the same items. If each is one item, pass np.stack(X)."
        )


def in_memory(data: Any, settings: Settings) -> Any:
    if not isinstance(data, Dataset) or not isinstance(data.values, Source):
        return data
    if settings.groups is not None:
        require_fit(data.values, settings, "groups needs it whole; leave that out")
    rows = fetch(data.values, np.arange(len(data.values)), settings.runtime)
    return replace(data, values=data.values.items(rows))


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
            f"the budget is {budget / 1e6:,.1f} MB, and {remedy}, or raise --memory."
        )
