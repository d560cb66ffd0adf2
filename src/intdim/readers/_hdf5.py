"""What the formats that are built on HDF5 share."""

import math
from collections import deque
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any

from intdim.findings import InputError, require_extra


def open_file(path: Path) -> Any:
    return require_extra("h5py", "formats").File(path, "r")


def nodes(file: Any) -> dict[str, Any]:
    """Every group and array by path, links followed. None stands for a link that leads nowhere."""
    found: dict[str, Any] = {}
    waiting, seen = deque([("", file)]), {file.id}
    while waiting:
        prefix, group = waiting.popleft()
        for name in group:
            node = found[f"{prefix}{name}"] = group.get(name)
            if hasattr(node, "keys") and node.id not in seen:
                seen.add(node.id)
                waiting.append((f"{prefix}{name}/", node))
    return found


def is_array(node: Any) -> bool:
    return hasattr(node, "shape")


def attribute(node: Any, name: str) -> str | None:
    """As text, however it is stored."""
    value = node.attrs.get(name)
    value = value.item() if getattr(value, "size", None) == 1 else value
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    return None if value is None else str(value)


def whole(array: Any) -> Any:
    require_readable(array)
    return array[()]


def require_readable(array: Any) -> None:
    """HDF5 reads what was never written as zeros, however much the header claims."""
    if array.is_virtual or not array.size:
        return
    require_filters(array)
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


def require_filters(array: Any) -> None:
    from h5py.h5z import filter_avail

    settings = array.id.get_create_plist()
    for number, _, _, name in map(settings.get_filter, range(settings.get_nfilters())):
        if not filter_avail(number):
            with suppress(ImportError):
                import_module("hdf5plugin")  # importing it registers its filters
        if not filter_avail(number):
            named = _FILTERS.get(number) or name.decode(errors="replace") or number
            raise InputError(
                f"The array {array.name!r} is compressed with the HDF5 filter {named}. To read "
                "it, run: pip install hdf5plugin"
            )


_FILTERS = {32001: "Blosc", 32004: "LZ4", 32008: "Bitshuffle", 32015: "Zstandard", 32026: "Blosc2"}
