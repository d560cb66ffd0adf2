"""Which format a file is in: its name says so, and its first bytes must agree."""

import lzma
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any

from intdim.findings import InputError, listed, require_extra

_ZIP, _HDF5 = b"PK\x03\x04", b"\x89HDF\r\n\x1a\n"


@dataclass(frozen=True)
class Format:
    name: str
    module: str
    suffixes: str
    #: The entries of `_SIGNATURES` that such a file may start with.
    starts: tuple[bytes, ...] = ()
    has_keys: bool = False
    #: Whether the first bytes are arbitrary numbers, which prove nothing.
    raw: bool = False


_OLD_OFFICE, _PICKLES = b"\xd0\xcf\x11\xe0", tuple(bytes([128, v]) for v in range(2, 6))
_TEXT = Format("a text table", "delimited", "")
_FORMATS = (
    Format("Parquet", "parquet", ".parquet .pq", (b"PAR1",)),
    Format("JSON Lines", "jsonl", ".jsonl .ndjson .json"),
    Format("a spreadsheet", "spreadsheet", ".xlsx .xlsm .xls .ods", (_ZIP, _OLD_OFFICE), True),
    Format("ARFF", "arff", ".arff"),
    Format("a NumPy array", "npy", ".npy", (b"\x93NUMPY",)),
    Format("a NumPy archive", "npz", ".npz", (_ZIP,), True),
    Format("HDF5", "hdf5", ".h5 .hdf5 .hdf", (_HDF5, b"MATLAB"), True),
    Format("AnnData", "h5ad", ".h5ad", (_HDF5,), True),
    Format("a MATLAB file", "matlab", ".mat", (b"MATLAB", _HDF5), True),
    Format("safetensors", "safetensors", ".safetensors", (), True, raw=True),
    Format("a PyTorch file", "pytorch", ".pt .pth", (_ZIP, *_PICKLES), True),
    Format("a vector file", "vecs", ".fvecs .bvecs .ivecs .fbin .ibin .u8bin .i8bin", raw=True),
)
_SIGNATURES = {
    b"PAR1": "Parquet; rename it to .parquet",
    b"\x93NUMPY": "a NumPy array; rename it to .npy",
    _HDF5: "HDF5; rename it to .h5 or .h5ad",
    b"MATLAB ": "MATLAB data; rename it to .mat",
    _ZIP: "a zip archive; rename it to .xlsx, .npz, .pt or .zip, whichever it is",
    _OLD_OFFICE: "an old Office document; rename it to .xls",
    b"\x1f\x8b\x08": "gzip data; add .gz to its name",
    b"\xfd7zXZ": "xz data; add .xz to its name",
    b"\x28\xb5\x2f\xfd": "Zstandard data; add .zst to its name",
    b"BZh91AY": "bzip2 data; add .bz2 to its name",
    b"%%MatrixMarket": "Matrix Market; read it with scipy.io.mmread, one row per point",
    b"ARROW1": "Arrow data; save it as Parquet",
    b"version https://git-lfs": "a Git LFS pointer; fetch the data with git lfs pull",
    b"<!DOCTYPE": "a web page; download the data again",
    b"<!doctype": "a web page; download the data again",
    b"<html": "a web page; download the data again",
} | dict.fromkeys(_PICKLES, "a pickle, which can run code when read; save it as .npy or Parquet")
_STREAMS = {".gz": "gzip", ".bz2": "bz2", ".xz": "lzma"}


def identify(path: Path) -> Format:
    suffix = path.suffix.lower()
    form = next((f for f in _FORMATS if suffix in f.suffixes.split()), _TEXT)
    with path.open("rb") as stream:
        start = stream.read(64)
    if not start:
        raise InputError("The file is empty.")
    for signature, content in _SIGNATURES.items():
        by_chance = form.raw and len(signature) < 4
        if start.startswith(signature) and not (start.startswith(form.starts) or by_chance):
            raise InputError(f"The file is not {form.name} but {content}.")
    if suffix in (".npy", ".npz") and not start.startswith(form.starts):
        raise InputError(f"The file is named {suffix} but is not {form.name}.")
    return form


@contextmanager
def unpacked(path: Path) -> Iterator[Path]:
    """The file itself, or for a compressed one its content, with the checksum verified."""
    if path.exists() and not path.is_file():
        raise InputError("This is a folder or a pipe; give one file.")
    suffix = path.suffix.lower()
    if suffix not in (*_STREAMS, ".zip", ".zst") or not path.stat().st_size:
        yield path
        return
    with tempfile.TemporaryDirectory(prefix="intdim-", ignore_cleanup_errors=True) as folder:
        try:
            name, packed = _open(path, suffix)
            content = Path(folder, f"content{Path(name).suffix}")
            with packed, content.open("wb") as stream:
                shutil.copyfileobj(packed, stream, 2**20)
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
        return path.stem, require_extra("pyarrow", "formats").input_stream(str(path), "zstd")
    if suffix in _STREAMS:
        return path.stem, import_module(_STREAMS[suffix]).open(path)
    with zipfile.ZipFile(path) as archive:
        names = [n for n in archive.namelist() if not (n.endswith("/") or "__MACOSX" in n)]
        if len(names) != 1:
            raise InputError(f"The archive must hold one file; it holds {listed(names) or 'none'}.")
        return names[0], archive.open(names[0])
