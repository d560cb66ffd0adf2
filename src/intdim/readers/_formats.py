"""Which format a file is in: its name says so, and its first bytes must agree."""

import re
from dataclasses import dataclass
from pathlib import Path

from intdim.findings import InputError
from intdim.readers._foreign import refuse_foreign

_ZIP, _HDF5 = b"PK\x03\x04", b"\x89HDF\r\n\x1a\n"
_GZIP, _XZ, _BZIP2 = b"\x1f\x8b\x08", b"\xfd7zXZ", b"BZh91AY"
_OLD_OFFICE, _PICKLES = b"\xd0\xcf\x11\xe0", tuple(bytes([128, v]) for v in range(2, 6))


@dataclass(frozen=True)
class Format:
    name: str
    module: str
    suffixes: str
    #: What such a file may start with.
    starts: tuple[bytes, ...] = ()
    has_keys: bool = False
    #: Whether the first bytes are arbitrary numbers, which prove nothing.
    raw: bool = False


_TEXT = Format("a text table", "delimited", ".csv .tsv")
_LIBSVM = Format("LIBSVM text", "libsvm", ".libsvm .svm .svmlight")
_FORMATS = (
    _TEXT,
    _LIBSVM,
    Format("Parquet", "parquet", ".parquet .pq", (b"PAR1",)),
    Format("Feather or Arrow", "feather", ".feather .arrow .arrows .ipc", (b"ARROW1",)),
    Format("JSON", "jsonl", ".jsonl .ndjson .json"),
    Format("a spreadsheet", "spreadsheet", ".xlsx .xlsm .xls .ods", (_ZIP, _OLD_OFFICE), True),
    Format("ARFF", "arff", ".arff"),
    Format("Matrix Market", "mtx", ".mtx", (b"%%MatrixMarket",)),
    Format("a NumPy array", "npy", ".npy", (b"\x93NUMPY",)),
    Format("a NumPy archive", "npz", ".npz", (_ZIP,), True),
    Format("HDF5", "hdf5", ".h5 .hdf5 .hdf .loom", (_HDF5,), True),
    Format("AnnData", "h5ad", ".h5ad", (_HDF5,), True),
    Format("a MATLAB file", "matlab", ".mat", (b"MATLAB", _HDF5), True),
    Format("R data", "rdata", ".rds .rda .rdata", (_GZIP, _XZ, _BZIP2), True),
    Format("WAV sound", "wav", ".wav", (b"RIFF",)),
    Format("safetensors", "safetensors", ".safetensors", (), True, raw=True),
    Format("a PyTorch file", "pytorch", ".pt .pth", (_ZIP, *_PICKLES), True),
    Format("a vector file", "vecs", ".fvecs .bvecs .ivecs .fbin .ibin .u8bin .i8bin", raw=True),
)
BY_SUFFIX = {suffix: form for form in _FORMATS for suffix in form.suffixes.split()}
_SIGNATURES = {
    b"PAR1": "Parquet; rename it to .parquet",
    b"\x93NUMPY": "a NumPy array; rename it to .npy",
    _HDF5: "HDF5; rename it to .h5 or .h5ad",
    b"MATLAB ": "MATLAB data; rename it to .mat",
    _ZIP: "a zip archive; rename it to .xlsx, .npz, .pt or .zip, whichever it is",
    _OLD_OFFICE: "an old Office document; rename it to .xls",
    _GZIP: "gzip data; add .gz to its name",
    _XZ: "xz data; add .xz to its name",
    b"\x28\xb5\x2f\xfd": "Zstandard data; add .zst to its name",
    _BZIP2: "bzip2 data; add .bz2 to its name",
    b"%%MatrixMarket": "Matrix Market; rename it to .mtx",
    b"ARROW1": "Arrow data; rename it to .arrow",
    b"version https://git-lfs": "a Git LFS pointer; fetch the data with git lfs pull",
    b"<!DOCTYPE": "a web page; download the data again",
    b"<!doctype": "a web page; download the data again",
    b"<html": "a web page; download the data again",
} | dict.fromkeys(_PICKLES, "a pickle, which can run code when read; save it as .npy or Parquet")
_LIBSVM_ROW = re.compile(
    rb"[-+\d.,eE]*+(?:[ \t]++(?:qid|\d++):[-+\d.eE]*+)++[ \t]*+\d*+\s*(?:#.*)?"
)
_START_BYTES = 2**14


def identify(path: Path) -> Format:
    suffix = path.suffix.lower()
    form = BY_SUFFIX.get(suffix, _TEXT)
    with path.open("rb") as stream:
        start = stream.read(_START_BYTES)
    if not start:
        raise InputError("The file is empty.")
    if start.startswith(form.starts):
        return form
    if not form.raw:
        refuse_foreign(suffix, start)
    if form.module == "hdf5" and start.startswith(b"MATLAB"):  # whose arrays are transposed
        return BY_SUFFIX[".mat"]
    for signature, content in _SIGNATURES.items():
        if start.startswith(signature) and not (form.raw and len(signature) < 4):
            raise InputError(f"The file is not {form.name} but {content}.")
    if suffix in (".npy", ".npz"):
        raise InputError(f"The file is named {suffix} but is not {form.name}.")
    return _LIBSVM if form is _TEXT and _is_libsvm(start) else form


def _is_libsvm(start: bytes) -> bool:
    lines = [line for line in start.splitlines() if line.strip() and not line.startswith(b"#")]
    return 2 * sum(bool(_LIBSVM_ROW.fullmatch(line)) for line in lines) > len(lines)
