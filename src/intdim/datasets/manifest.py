"""Local files with their accepted dimensions, listed in a TOML file.

[faces]
file = "faces.npz"   # relative to the manifest
key = "X"            # and any other option of `intdim.read`
dimension = 3        # or a range, [8, 11]
"""

import os
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from inspect import signature
from pathlib import Path
from typing import Any

from intdim.data.dataset import Dataset
from intdim.findings import InputError, require_between


@dataclass(frozen=True)
class LocalSet:
    """A file of your own, with the `accepted` range of its dimension and `options` for `read`."""

    name: str
    file: Path
    accepted: tuple[float, float]
    options: Mapping[str, Any]

    def read(self) -> Dataset:
        from intdim.readers import read

        try:
            signature(read).bind(self.file, **self.options)
        except TypeError as error:
            raise InputError(f"The manifest's entry {self.name!r} {error}.") from error
        return read(self.file, **self.options)


def read_manifest(path: str | os.PathLike[str]) -> list[LocalSet]:
    """The sets in a TOML file, which gives each one's `file` and `dimension`."""
    path = Path(path)
    try:
        entries = tomllib.loads(path.read_text(encoding="utf-8"))
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot read the manifest {path}: {error}") from error
    if not entries:
        raise InputError(f"The manifest {path} lists no sets.")
    return [_entry(name, entry, path.parent) for name, entry in entries.items()]


def _entry(name: str, entry: Any, folder: Path) -> LocalSet:
    options = dict(entry) if isinstance(entry, dict) else {}
    file, dimension = options.pop("file", None), options.pop("dimension", None)
    if not isinstance(file, str) or dimension is None:
        raise InputError(f"The manifest's entry {name!r} needs a file and a dimension.")
    ends = dimension if isinstance(dimension, list) else [dimension] * 2
    ends = [require_between(f"The dimension of {name!r}", end, 0) for end in ends]
    if len(ends) != 2 or ends[0] > ends[1]:
        raise InputError(f"The range of {name!r} must be [low, high], not {dimension}.")
    return LocalSet(name, (folder / file).resolve(), (ends[0], ends[1]), options)
