"""One small module per file format.

Each has a function `load(path, options)` that returns a `Table`, a `Dataset` or an array.
"""

import os
import warnings
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

from intdim.data.dataset import Dataset
from intdim.findings import InputError, require_choice
from intdim.readers._formats import identify, unpacked
from intdim.readers._options import Options
from intdim.tables.convert import as_dataset


def read(
    path: str | os.PathLike[str],
    *,
    key: str | None = None,
    columns: Any = None,
    exclude: Any = None,
    header: bool | None = None,
    decimal: str | None = None,
    encoding: str = "utf-8",
) -> Dataset:
    """Read a file of points. The result is accepted wherever points are.

    key       the array, layer or sheet, where the file holds several
    columns   the features: names, positions, ranges such as "2:10" or patterns such as "pc_*"
    exclude   columns to leave out, besides the text, date, row-number and id columns
    header    whether a text file or sheet has a row of names; worked out by default
    decimal   "." or ",", for numbers such as 1,234 that read either way
    encoding  of a text file

    Columns that are not features are in the result's `labels`.
    """
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"read takes a path, not {type(path).__name__}.")
    if decimal is not None:
        require_choice("decimal", decimal, (".", ","))
    try:
        with unpacked(Path(path).expanduser().absolute()) as file:
            stored = _load(file, Options(key, header, decimal, encoding))
            if isinstance(stored, np.memmap) and stored.ndim == 2 and columns is exclude is None:
                return Dataset(stored)  # stays on disk until its rows are needed
            return as_dataset(stored, columns=columns, exclude=exclude)
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror or error}.") from error


def _load(path: Path, options: Options) -> Any:
    form = identify(path)
    if options.key is not None and not form.has_keys:
        raise InputError("This format holds one table or array, so --key does not apply.")
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # the libraries' remarks on old layouts
            stored = import_module(f"intdim.readers.{form.module}").load(path, options)
    except (InputError, MemoryError, PermissionError):
        raise
    except UnicodeError as error:
        raise InputError(
            f"The file is not {options.encoding} text, nor named as a known binary format. Save "
            "text as UTF-8, or name its encoding, as in --encoding cp1252 or --encoding utf-16."
        ) from error
    except Exception as error:  # each library has its own errors for a damaged file
        cause = str(error).strip().partition("\n")[0][:200] or type(error).__name__
        raise InputError(f"The file is cut short, damaged or not {form.name}: {cause}") from error
    if isinstance(stored, np.memmap) and stored.dtype.kind not in "biuf":
        return np.asarray(stored)
    return stored
