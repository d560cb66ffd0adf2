"""The stored form of searches and checkpoints: an .npz file that names its format and version."""

import json
import os
import zipfile
from typing import Any

import numpy as np

from intdim.arrays import Array
from intdim.files import replacing
from intdim.findings import InputError
from intdim.keywords import FilePath

_HEADER, _VERSION = "intdim", 1


def write_archive(path: FilePath, kind: str, facts: dict[str, Any], **arrays: Array | None) -> None:
    header = json.dumps({"format": kind, "version": _VERSION} | facts)
    given: dict[str, Any] = {name: array for name, array in arrays.items() if array is not None}
    given[_HEADER] = np.array(header)
    with replacing(path) as temporary, temporary.open("wb") as stream:
        np.savez(stream, **given)


def read_archive(path: FilePath, kind: str) -> tuple[dict[str, Any], dict[str, Any]]:
    """The facts and the arrays. The zip format's checksums reveal damage."""
    try:
        with open(path, "rb") as stream, np.lib.npyio.NpzFile(stream) as archive:
            facts = json.loads(str(archive[_HEADER]))
            found = facts["format"], facts["version"]
            arrays = {name: archive[name] for name in archive.files if name != _HEADER}
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror or error}.") from error
    except MemoryError:
        raise
    except Exception as error:  # a damaged flag can claim any compression, or a password
        raise InputError(f"{path} is damaged, or is no {kind} file of intdim.") from error
    if found != (kind, _VERSION):
        raise InputError(
            f"{path} is in the format {found[0]!r}, version {found[1]!r}; "
            f"expected {kind!r}, version {_VERSION}."
        )
    return facts, arrays


def is_archive(path: FilePath) -> bool:
    if not (os.path.isfile(path) and zipfile.is_zipfile(path)):
        return False
    try:
        with zipfile.ZipFile(path) as archive:
            return f"{_HEADER}.npy" in archive.namelist()
    except (NotImplementedError, OSError, ValueError, zipfile.BadZipFile):
        return False
