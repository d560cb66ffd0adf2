"""HDF5, where the layout of ann-benchmarks keeps the points in `train`."""

import math
from dataclasses import replace
from pathlib import Path
from typing import Any

from intdim.data.dataset import Dataset
from intdim.findings import InputError, require_extra
from intdim.readers._arrays import with_labels
from intdim.readers._options import Options

_METRICS = {"angular": "cosine", "hamming": "hamming", "jaccard": "jaccard"}


def load(path: Path, options: Options) -> Dataset:
    with open_file(path) as file:
        if file.attrs.get("type") == "sparse":
            raise InputError("Sets in the sparse ann-benchmarks layout are not read; use .npz.")
        shapes = {name: node.shape or () for name, node in nodes(file).items() if is_array(node)}
        dataset = with_labels(shapes, options.key, lambda name: whole(file[name]))
        return replace(dataset, metric=named_metric(file))


def named_metric(file: Any) -> str | None:
    return _METRICS.get(str(file.attrs.get("distance")))


def open_file(path: Path) -> Any:
    return require_extra("h5py", "formats").File(path, "r")


def nodes(file: Any) -> dict[str, Any]:
    found: dict[str, Any] = {}
    file.visititems(found.__setitem__)
    return found


def is_array(node: Any) -> bool:
    return hasattr(node, "dtype")


def whole(array: Any) -> Any:
    require_written(array)
    return array[()]


def require_written(array: Any) -> None:
    """HDF5 reads what was never written as zeros, however much the header claims."""
    if array.is_virtual or not array.size:
        return
    if array.chunks is None:
        complete = array.id.get_storage_size() > 0
    else:
        along = zip(array.shape, array.chunks, strict=True)
        complete = array.id.get_num_chunks() >= math.prod(-(-size // step) for size, step in along)
    if not complete:
        raise InputError(
            f"The header of {array.name!r} claims the shape {array.shape}, but not all of its "
            "values were written."
        )
