"""Unpack a compressed file."""

import lzma
import os
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import IO, Any

from intdim.findings import InputError, listed
from intdim.readers import _limits

_STREAMS = {".gz": "gzip", ".bz2": "bz2", ".xz": "lzma"}
_SUFFIXES = (*_STREAMS, ".zip", ".zst")


def inner_suffix(name: str) -> str:
    """That of the content, as far as the name shows it."""
    stem, suffix = os.path.splitext(name.lower())
    return os.path.splitext(stem)[1] if suffix in _SUFFIXES else suffix


@contextmanager
def unpacked(path: Path) -> Iterator[Path]:
    """The file itself, or for a compressed one its content, with the checksum verified."""
    if not path.is_file() and path.exists():
        raise InputError("This is a pipe or a device; give a file or a folder.")
    suffix = path.suffix.lower()
    if suffix not in _SUFFIXES or not path.stat().st_size:
        yield path
        return
    with tempfile.TemporaryDirectory(prefix="intdim-", ignore_cleanup_errors=True) as folder:
        try:
            name, packed = _open(path, suffix)
            content = Path(folder, f"content{Path(name).suffix}")
            with packed, content.open("wb") as stream:
                _copy(packed, stream, path.stat().st_size)
        except (
            EOFError,
            OSError,
            RuntimeError,
            lzma.LZMAError,
            zipfile.BadZipFile,
            zlib.error,
        ) as e:
            raise InputError(f"Cannot unpack the file as {suffix}: {e}.") from e
        yield content


def _open(path: Path, suffix: str) -> tuple[str, Any]:
    if suffix == ".zst":
        return path.stem, import_module("pyarrow").input_stream(path.open("rb"), "zstd")
    if suffix in _STREAMS:
        return path.stem, import_module(_STREAMS[suffix]).open(path)
    with zipfile.ZipFile(path) as archive:
        names = [n for n in archive.namelist() if not (n.endswith("/") or "__MACOSX" in n)]
        if len(names) != 1:
            raise InputError(f"The archive must hold one file; it holds {listed(names) or 'none'}.")
        return names[0], archive.open(names[0])


def _copy(packed: IO[bytes], target: IO[bytes], packed_size: int) -> None:
    most = max(_limits.UNPACKED_BYTES, _limits.UNPACKED_GROWTH * packed_size)
    while chunk := packed.read(2**20):
        if target.tell() > most:
            what = "times its packed size, as only endless repeats are"
            raise _limits.past(_limits.UNPACKED_GROWTH, what, "If it is sound, unpack it first.")
        target.write(chunk)
