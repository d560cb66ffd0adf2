"""From whatever the user passed to a `Sample`."""

import os
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from intdim.arrays import Array
from intdim.data.check import Checked, check
from intdim.data.dataset import Dataset
from intdim.data.points import frozen
from intdim.findings import Finding, InputError
from intdim.neighbors.archive import is_archive
from intdim.neighbors.lists import Neighbors
from intdim.neighbors.sample import Sample
from intdim.neighbors.stream.sample import StreamedSample
from intdim.neighbors.stream.sweep import fetch
from intdim.settings import Settings
from intdim.streaming import affordable_rows, check_stream, in_memory, is_streamed, left_in_place
from intdim.tables.convert import as_dataset
from intdim.tables.source import Source


@dataclass(frozen=True, eq=False)
class Prepared:
    """`centre_of_row` numbers the centre of each input row; -1 for a row that was left out.

    Where the option `sample` chose the centres, it speaks of `rows` alone.
    """

    sample: Sample
    centre_of_row: Array
    findings: tuple[Finding, ...]
    rows: Array | None = None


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
        if not choice and (stored := left_in_place(data, settings)):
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


def load_queries(queries: Any, data: Dataset, settings: Settings) -> Dataset | None:
    """Queries may come with the data's chosen columns alone, or with all that it had."""
    if queries is None:
        return None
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


def prepare(
    data: Dataset | Neighbors, queries: Any, settings: Settings, clock: Array | None = None
) -> Prepared:
    """`clock` gives the rows' times, where they were taken from a longer record."""
    if isinstance(data, Neighbors):
        if settings.groups is not None:
            raise InputError("groups needs the points, since each group is searched on its own.")
        if queries is not None or settings.shapes_the_data:
            raise InputError(
                "Neighbour lists are already searched; give queries and options on the data to "
                "nearest_neighbors instead."
            )
        return _from_lists(data, settings)
    if settings.metric is None and data.metric is not None:
        message = (
            f"Used the {data.metric} metric, which the file names; metric (--metric) overrides it."
        )
        data = replace(data, findings=(*data.findings, Finding("file_metric", message)))
        settings = replace(settings, metric=data.metric)
    if not isinstance(queries, Dataset):
        queries = load_queries(queries, data, settings)
    rows, part = settings.sampled_rows(data.values.shape[0]), None
    if rows is not None and queries is not None:
        raise InputError("Give queries or sample, not both.")
    if rows is not None and settings.purpose == "whole":
        part = np.unique(rows)
        rows = None

    if isinstance(source := data.values, Source):
        if is_streamed(source, settings, has_queries=queries is not None or rows is not None):
            checked = check_stream(data, queries, rows, settings)
            return _from_points(StreamedSample, checked, rows, settings)
        part = affordable_rows(source, settings) if part is None else part
    if part is not None:
        data, clock = _random_part(data, part, settings), part
    checked = check(in_memory(data, settings), queries, settings, clock)
    return _from_points(Sample, checked if rows is None else _at(checked, rows), rows, settings)


def _from_points(
    kind: type[Sample], checked: Checked, rows: Array | None, settings: Settings
) -> Prepared:
    sample = kind(
        checked.points,
        checked.queries,
        unit=checked.points.unit,
        counts=checked.counts,
        seed=settings.seed,
        runtime=settings.runtime,
        own_queries=rows is not None,
        approximate=settings.approximate,
    )
    return Prepared(sample, checked.centre_of_row, checked.findings, rows)


def _at(checked: Checked, rows: Array) -> Checked:
    """With these of the set's own rows as the queries."""
    points = checked.centre_of_row[rows]
    if not (kept := points >= 0).any():
        raise InputError("Every sampled row has missing or infinite values.")
    centre_of_row = np.where(kept, np.cumsum(kept) - 1, -1)
    return replace(checked, queries=checked.points.take(points[kept]), centre_of_row=centre_of_row)


def _random_part(data: Dataset, rows: Array, settings: Settings) -> Dataset:
    values, total = data.values, data.values.shape[0]
    if len(rows) == total:
        return data
    if isinstance(values, Source):
        values = fetch(values, rows, settings.runtime)
    else:
        values = frozen(values[np.ix_(rows, rows) if settings.metric == "precomputed" else rows])
    message = f"Used a sample of {len(rows):,} of the {total:,} rows"
    if settings.sample is None:
        message += ", drawn at random, since the whole does not fit the memory budget"
    findings = (*data.findings, Finding("subsample", f"{message}."))
    return replace(data, values=values, labels={}, id_column=None, findings=findings)


def _from_lists(lists: Neighbors, settings: Settings) -> Prepared:
    centre_of_row, findings = np.arange(len(lists)), lists.findings
    distances, indices, counts = lists.distances, lists.indices, None
    if lists.first_rows is not None and np.any(lists.first_rows != centre_of_row):
        is_first = lists.first_rows == centre_of_row
        centre_of_row = np.append(np.cumsum(is_first) - 1, -1)[lists.first_rows]
        distances, counts = distances[is_first], np.bincount(centre_of_row[centre_of_row >= 0])
        indices = None if indices is None else np.append(centre_of_row, -1)[indices[is_first]]
    nearest = distances[:, 0]
    unit = float(np.ldexp(1.0, np.frexp(nearest[np.isfinite(nearest)].max())[1] - 1))
    own = None if lists.first_rows is None else np.arange(len(distances))
    known = replace(lists, distances=distances / unit, indices=indices, first_rows=own)
    sample = Sample(None, None, known, unit, counts, settings.seed, settings.runtime)
    return Prepared(sample, centre_of_row, findings, lists.rows)
