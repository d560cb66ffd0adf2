"""Open a large file, or a folder of shards, without reading its rows."""

import math
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from intdim.arrays import Array
from intdim.data.dataset import Dataset
from intdim.findings import InputError
from intdim.readers import _hdf5
from intdim.readers._files import blamed_on, faults_named, loaded
from intdim.readers._formats import BY_SUFFIX, identify
from intdim.readers._listing import ARRAYS, ARROW, Listing, list_folder
from intdim.readers._options import Options
from intdim.tables.convert import checked_axis
from intdim.tables.selection import kept_positions
from intdim.tables.source import Shard, Source, StoredLabel, mapped_source

# A file this many times smaller than the budget is taken to fit, however well it is compressed.
_MOST_EXPANSION = 100


def open_source(
    path: Path, options: Options, budget: int, columns: Any, exclude: Any, feature_axis: int | None
) -> Dataset | None:
    """The data with a `Source` for its values; None if it fits, or can only be read whole."""
    if path.is_dir():
        listing = list_folder(path, options.key)
    elif path.is_file() and path.suffix.lower() in BY_SUFFIX:
        listing = Listing(identify(path).module, [path], {}, key=options.key)
    else:
        return None
    if listing.kind not in (*ARRAYS, *ARROW, "images"):
        return None
    if sum(file.stat().st_size for file in listing.files) * _MOST_EXPANSION <= budget:
        return None
    if listing.kind in ARROW:
        from intdim.readers._batches import open_tables

        is_plain = listing.key is feature_axis is None
        opened = open_tables(listing, options, budget, columns, exclude) if is_plain else None
    elif listing.kind == "images":
        from intdim.readers.images import open_images

        if listing.key is not None or feature_axis is not None:
            return None
        source = Source((open_images(listing.files, options.runtime),))
        opened = with_columns(one_per_file(listing, source), columns, exclude)
    else:
        try:
            opened = open_arrays(listing, replace(options, key=listing.key), feature_axis)
        except _NoPlainArray:
            return None
        opened = with_columns(opened, columns, exclude)
    return None if opened is None or opened.values.fits(budget) else opened


class _NoPlainArray(InputError):
    """No shard, though the file may be read whole."""


def open_arrays(listing: Listing, options: Options, feature_axis: int | None = None) -> Dataset:
    """Files of one array each, labelled by their paths."""
    parts: list[Dataset] = []
    for file in listing.files:
        with blamed_on(file.name) if len(listing.files) > 1 else nullcontext():
            parts.append(_open_array(file, options, feature_axis))
        own, like = parts[-1].values, parts[0].values
        if (own.shape[1], own.layers) != (like.shape[1], like.layers):
            raise InputError(
                f"{file.name} has {own.shape[1]} columns; the shards before have {like.shape[1]}."
            )
    shards = tuple(shard for part in parts for shard in part.values.shards if shard.rows)
    if not shards:
        raise _NoPlainArray("There are no rows of data.")
    return replace(
        parts[0],
        values=replace(parts[0].values, shards=shards),
        labels=path_labels(listing, [len(part.values) for part in parts]),
        findings=listing.findings,
    )


def one_per_file(listing: Listing, values: Any) -> Dataset:
    labels = {name: np.array(cells, object) for name, cells in listing.labels.items()}
    return Dataset(values, None, labels, "file", listing.findings)


def path_labels(listing: Listing, counts: list[int]) -> dict[str, Any]:
    ends = np.cumsum(counts)

    def by_file(values: list[str]) -> Callable[[Array], Array]:
        return lambda rows: np.array(values, object)[np.searchsorted(ends, rows, "right")]

    return {name: StoredLabel(sum(counts), by_file(v)) for name, v in listing.labels.items()}


def with_columns(dataset: Dataset, columns: Any, exclude: Any) -> Dataset | None:
    """Choose among the columns of an array, which are named by their positions."""
    if columns is exclude is None:
        return dataset
    if dataset.values.layers:
        return None
    names = [str(index) for index in range(dataset.values.shape[1])]
    kept = kept_positions(columns, exclude, names, dataset.labels)
    return replace(dataset, values=replace(dataset.values, kept=kept))


def _open_array(path: Path, options: Options, feature_axis: int | None) -> Dataset:
    form = BY_SUFFIX.get(path.suffix.lower())
    if form is not None and form.module == "hdf5":
        with faults_named(identify(path), options):
            return _open_hdf5(path, options.key, feature_axis)
    with loaded(path, options) as values:
        if not isinstance(values, np.ndarray):
            raise _NoPlainArray("A shard must hold rows and columns of numbers.")
        axis = _require_plain(values, feature_axis)
        return Dataset(mapped_source(values, axis))


def _require_plain(array: Any, feature_axis: int | None) -> int | None:
    """The axis of the features; None where each item is a point, in layers."""
    if (
        array.ndim < 1
        or array.dtype.kind not in "biuf"
        or (array.ndim > 3 and feature_axis is None)
    ):
        raise _NoPlainArray("A shard must hold rows and columns of numbers.")
    if feature_axis is not None:
        return checked_axis(feature_axis, array.shape)
    return None if array.ndim == 3 and len(array) != 1 else array.ndim - 1


@dataclass(frozen=True, eq=False)
class _Hdf5Shard(Shard):
    """Each item on the array's first axis gives `per_item` rows."""

    path: Path
    name: str
    axis: int | None
    per_item: int

    def read(self, start: int, stop: int) -> Array:
        first, last = start // self.per_item, -(-stop // self.per_item)
        with _hdf5.open_file(self.path) as file:
            array = file[self.name]
            _hdf5.require_filters(array)
            if self.axis == 0:
                return array[:, start:stop].T
            if len(array) == 1 and array.ndim == 3 and self.axis == 2:
                return array[0, start:stop]
            items = array[first:last]
        rows = items if self.axis is None else np.moveaxis(items, self.axis, -1)
        return rows.reshape(-1, self.columns)[start - first * self.per_item :][: stop - start]


def _open_hdf5(path: Path, key: str | None, feature_axis: int | None) -> Dataset:
    from intdim.readers import h5ad, hdf5

    with _hdf5.open_file(path) as file:
        name = None if h5ad.is_anndata(file) else hdf5.chosen(file, key)[0]
        if name is None or not _hdf5.is_array(array := file[name]) or hdf5.is_loom(file, name):
            raise _NoPlainArray("A shard must hold rows and columns of numbers.")
        axis = _require_plain(array, feature_axis)
        if axis == 0 and array.ndim != 2:
            raise _NoPlainArray("A shard must hold rows and columns of numbers.")
        _hdf5.require_readable(array)
        width = math.prod(array.shape[1:]) if axis is None else array.shape[axis]
        rows = array.size // max(width, 1)
        per_item = max(rows // max(len(array), 1), 1)
        shard = _Hdf5Shard(rows, width, array.dtype, path, name, axis, per_item)
        layers = array.shape[1] if axis is None else 0
        return Dataset(Source((shard,), layers=layers), metric=hdf5.named_metric(file))
