"""Weka's ARFF, where nominal attributes are labels."""

from pathlib import Path

from intdim.findings import InputError
from intdim.readers._options import Options
from intdim.readers._text import open_text
from intdim.tables.table import Column, Table


def load(path: Path, options: Options) -> Table:
    from scipy.io.arff import loadarff

    with open_text(path, options) as stream:
        try:
            rows, meta = loadarff(stream)
        except NotImplementedError as error:
            raise InputError(f"{error}; save the table as CSV.") from error
    roles = ["categories" if kind == "nominal" else None for kind in meta.types()]
    return Table([Column(n, rows[n], role) for n, role in zip(meta.names(), roles, strict=True)])
