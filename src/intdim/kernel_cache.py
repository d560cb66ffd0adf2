"""Keep compiled kernels on disk, and never run one that is stale or damaged."""

import hashlib
import pickle
import re
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from numba.core.caching import FunctionCache, IndexDataCacheFile
from numba.core.serialize import dumps

_IMPORT = re.compile(r"^from (intdim[\w.]*) import (\([^)]*|.*)", re.MULTILINE)


class KernelCache(FunctionCache):
    """Numba's cache, where a stale, damaged or unwritable entry only costs the compiling."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        stamp = _sources_digest(function.__code__.co_filename)
        self._cache_file = _CheckedFiles(self.cache_path, self._impl.filename_base, stamp)

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            return super().load_overload(signature, context)
        except Exception:  # unpickling what is damaged may raise anything
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(Exception):
            super().save_overload(signature, compiled)


class _CheckedFiles(IndexDataCacheFile):
    """Damaged machine code would crash, and a write that failed leaves older code in its file."""

    def save(self, key: Any, data: Any) -> None:
        stored = dumps((self._source_stamp, key, data))
        super().save(key, (zlib.crc32(stored), stored))

    def load(self, key: Any) -> Any:
        checksum, stored = super().load(key) or (None, b"")
        if checksum != zlib.crc32(stored):
            return None
        stamp, own_key, data = pickle.loads(stored)
        return data if (stamp, own_key) == (self._source_stamp, key) else None


@cache
def _sources_digest(file: str) -> bytes:
    """Of the file and all that it imports from this package. Numba looks at the file alone."""
    files, waiting = set[Path](), [Path(file)]
    while waiting:
        if (path := waiting.pop()) not in files:
            files.add(path)
            waiting += _source(path)[1]
    return hashlib.sha256(b"".join(sorted(_source(path)[0] for path in files))).digest()


@cache
def _source(path: Path) -> tuple[bytes, list[Path]]:
    """A file's digest, and the package's files that it imports as it loads."""
    text, package = path.read_bytes(), Path(__file__).parent
    imported: list[Path] = []
    for module, names in _IMPORT.findall(text.decode()):
        place = package.joinpath(*module.split(".")[1:])
        inner = (
            (place / f"{name}.py" for name in re.findall(r"\w+", names)) if place.is_dir() else ()
        )
        imported += filter(Path.is_file, (place.with_suffix(".py"), place / "__init__.py", *inner))
    return hashlib.sha256(text).digest(), imported
