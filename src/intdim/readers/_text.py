"""Open a text file."""

import codecs
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from intdim.findings import InputError
from intdim.readers import _limits
from intdim.readers._options import Options


@contextmanager
def open_lines(path: Path, options: Options) -> Iterator[Iterator[str]]:
    encoding = "utf-8-sig" if is_utf8(options) else options.encoding
    with path.open(encoding=encoding, newline="") as stream:
        yield map(_whole, iter(partial(stream.readline, _limits.LINE_CHARACTERS), ""))


def is_utf8(options: Options) -> bool:
    try:
        return codecs.lookup(options.encoding).name == "utf-8"
    except LookupError as error:
        raise InputError(f"There is no encoding {options.encoding!r}.") from error


def _whole(line: str) -> str:
    if len(line) == _limits.LINE_CHARACTERS:
        remedy = "Put each point on a line of its own, or save the data as .npy."
        raise _limits.past(_limits.LINE_CHARACTERS, "characters in one line", remedy)
    return line
