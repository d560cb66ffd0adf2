"""Load one file in the format that it is in, and say what is wrong if that fails."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

from intdim.findings import InputError, filtered
from intdim.readers._formats import Format, identify
from intdim.readers._options import Options
from intdim.readers._packing import unpacked


@contextmanager
def loaded(path: Path, options: Options) -> Iterator[Any]:
    """A table, a `Dataset` or an array. A text table can be read again until the block ends."""
    with unpacked(path) as file:
        form = identify(file)
        if options.key is not None and not form.has_keys:
            raise InputError("This format holds one table or array, so --key does not apply.")
        with faults_named(form, options):
            stored = reader(form).load(file, replace(options, origin=path))
        is_records = isinstance(stored, np.memmap) and stored.dtype.kind not in "biuf"
        yield np.asarray(stored) if is_records else stored


def reader(form: Format) -> Any:
    return import_module(f"intdim.readers.{form.module}")


@contextmanager
def faults_named(form: Format, options: Options) -> Iterator[None]:
    try:
        with filtered("ignore"):  # the libraries' remarks on old layouts
            yield
    except (InputError, MemoryError, PermissionError):
        raise
    except Exception as error:  # each library has its own errors for a damaged file
        if isinstance(error, UnicodeError) and form.module in ("delimited", "arff", "jsonl"):
            raise InputError(
                f"The file is not {options.encoding} text, nor named as a known binary format. "
                "Save text as UTF-8, or name its encoding, as in --encoding cp1252 or "
                "--encoding utf-16."
            ) from error
        cause = str(error).strip().partition("\n")[0][:200] or type(error).__name__
        if isinstance(error, NotImplementedError):
            raise InputError(
                f"The file is {form.name}, but holds something that is not read: "
                f"{cause.rstrip('.')}. Save its numbers again, as plain floats."
            ) from error
        raise InputError(f"The file is cut short, damaged or not {form.name}: {cause}") from error


@contextmanager
def blamed_on(path: object) -> Iterator[None]:
    """Start each refusal with the name of the file."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror or error}.") from error
