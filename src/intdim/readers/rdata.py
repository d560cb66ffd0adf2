"""R's .rds and .rda: a matrix, an array or a data frame, also inside a list."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from intdim.findings import InputError, require_extra
from intdim.readers._arrays import leaves, verified, with_labels
from intdim.readers._options import Options
from intdim.tables.keys import choose


def load(path: Path, options: Options) -> Any:
    rdata = require_extra("rdata", "r")
    classes = dict(rdata.conversion.DEFAULT_CLASS_MAP) | _CLASSES
    try:
        parsed = rdata.parser.parse_file(path)
        stored = rdata.conversion.convert(parsed, classes, default_encoding="utf-8")
    except NotImplementedError as error:
        raise _other_objects() from error
    arrays = dict(leaves(stored))
    if not arrays:
        raise _other_objects()
    shapes = {name: tuple(array.shape) for name, array in arrays.items()}
    chosen = arrays[choose(shapes, options.key)]
    if hasattr(chosen, "iloc"):
        is_numbered = np.array_equal(chosen.index, np.arange(1, len(chosen) + 1))
        return chosen.reset_index(drop=True) if is_numbered else chosen
    dataset = with_labels(shapes, options.key, arrays.__getitem__)
    if not hasattr(chosen, "coords") or chosen.ndim != 2:
        return dataset
    rows, columns = (chosen.coords.get(axis) for axis in chosen.dims)
    if rows is not None:
        labels = {"row_names": np.asarray(rows, object), **dataset.labels}
        dataset = replace(dataset, labels=labels, id_column="row_names")
    return dataset if columns is None else replace(dataset, columns=tuple(map(str, columns.data)))


def _other_objects() -> InputError:
    return InputError(
        "The file holds R objects other than matrices and data frames, such as a Seurat object or "
        "a model. In R, save the matrix alone, with a row for each point: saveRDS(x, FILE)"
    )


def _sparse(slots: Any, attributes: Any) -> Any:
    from scipy.sparse import csc_array

    return verified(csc_array((slots.x, slots.i, slots.p), tuple(slots.Dim)))


def _times(unit: str, per_unit: int) -> Any:
    """R holds dates as numbers, which would pass for features."""
    return lambda numbers, _: (np.ma.filled(numbers.astype(float), np.nan) * per_unit).astype(unit)


def _durations(numbers: Any, attributes: Any) -> Any:
    seconds = {"secs": 1, "mins": 60, "hours": 3600, "days": 86400, "weeks": 604800}
    return _times("m8[ms]", 1000 * seconds[attributes["units"][0]])(numbers, attributes)


_CLASSES = {
    "dgCMatrix": _sparse,
    "Date": _times("M8[s]", 86400),
    "POSIXct": _times("M8[ms]", 1000),
    "difftime": _durations,
}
