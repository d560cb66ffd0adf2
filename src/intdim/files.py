"""Find files by any name, and write them whole or not at all."""

import glob
import os
import re
import secrets
import shutil
import stat
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from intdim.findings import InputError


def located(path: str | os.PathLike[str]) -> Path:
    """A leading ~ stands for a home folder, unless there is a file of that very name."""
    return Path(path if os.path.lexists(path) else os.path.expanduser(path)).absolute()


@contextmanager
def plain_name(path: Path, as_pattern: bool = False) -> Iterator[str]:
    """A name for the file that no library refuses as bad UTF-8, or takes for another file's.

    DuckDB takes every name to read `as_pattern`, and a backslash in it for a separator.
    """
    if os.name == "nt":  # where a link takes a privilege, and no name has such characters
        yield glob.escape(str(path)) if as_pattern else str(path)
    elif not re.search(r"[][*?\\\ud800-\udfff]", str(path)):
        yield str(path)
    else:
        with tempfile.TemporaryDirectory(prefix="intdim-") as folder:
            link = Path(folder, "file" + _plain(path.suffix))
            link.symlink_to(path.absolute())
            yield str(link)


def check_output(path: Path, *inputs: Path | None) -> None:
    """Refuse before any long work what would fail, or destroy an input, after it."""
    with _writing(path):
        if path.is_dir() or not path.parent.is_dir():
            raise InputError(f"Cannot write {path}: it is a folder, or its folder does not exist.")
        if not os.access(os.path.dirname(os.path.realpath(path)), os.W_OK):
            raise InputError(f"Cannot write {path}: its folder is not writable.")
        _require_replaceable(path)
        files = [place for given in inputs if given and os.path.exists(place := located(given))]
        if path.exists() and any(map(path.samefile, files)):
            raise InputError(f"{path} is an input; choose another name for the output.")


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Give a temporary path with the same suffix, and move it into place on success."""
    target = Path(os.path.realpath(path))
    hidden = f".{_plain(target.stem)}.{secrets.token_hex(4)}.partial{_plain(Path(path).suffix)}"
    temporary = target.with_name(hidden)
    with _writing(path):
        _require_replaceable(Path(path))
        try:
            yield temporary
            with temporary.open("rb+") as written:
                os.fsync(written.fileno())
            if target.exists():
                shutil.copymode(target, temporary)  # a private file stays private
            temporary.replace(target)
        finally:
            temporary.unlink(missing_ok=True)


def _require_replaceable(path: Path) -> None:
    """Moving a file into place needs no leave from the one that it replaces."""
    try:
        mode = path.stat().st_mode
    except FileNotFoundError:
        return
    if not stat.S_ISREG(mode):
        raise InputError(f"Cannot write {path}: it is a folder, a pipe or a device, not a file.")
    if not (mode & 0o222 and os.access(path, os.W_OK)):
        raise InputError(f"Cannot write {path}: it is read-only.")


@contextmanager
def _writing(path: object) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror or error}.") from error


def _plain(name: str) -> str:
    return re.sub(r"[^\w.-]", "_", name[:40], flags=re.ASCII)
