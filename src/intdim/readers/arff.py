"""Weka's ARFF, where nominal attributes, strings and dates are labels."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any

import arff
import numpy as np

from intdim.data.dataset import Dataset
from intdim.findings import InputError
from intdim.readers import _limits
from intdim.readers._options import Options
from intdim.readers._text import open_lines
from intdim.tables.table import Column, Table, uniform

_NAME = r"""("(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|[^\s{]+)"""
_ATTRIBUTE = re.compile(rf"(?i)\s*@attribute\s+{_NAME}\s*(\{{.*\}}|\w+)")
#: The library cuts integers' fractions off, and knows no dates.
_TYPES = {"integer": "numeric", "date": "string"}


def load(path: Path, options: Options) -> Table | Dataset:
    with open_lines(path, options) as lines:
        rows = _filled(lines)
        header = list(_header(rows))
        first = list(islice(rows, 1))
        is_sparse = bool(first) and first[0].lstrip().startswith("{")
        form = arff.LOD if is_sparse else arff.DENSE
        stored = arff.load(chain(header, first, rows), return_type=form)
    attributes, data = stored["attributes"], stored["data"]
    if is_sparse:
        return _from_sparse(attributes, data)
    columns = np.array(data, object).reshape(len(data), len(attributes)).T
    return Table([_column(a[0], a[1], cells) for a, cells in zip(attributes, columns, strict=True)])


def _filled(lines: Iterable[str]) -> Iterator[str]:
    kept = 0
    for seen, line in enumerate(lines):
        if line.lstrip()[:1] not in ("", "%"):
            kept += 1
            yield line
        else:
            _limits.require_data(seen, kept)


def _header(lines: Iterable[str]) -> Iterator[str]:
    """In the narrower spelling that the library takes."""
    for line in lines:
        if declared := _ATTRIBUTE.match(line):
            name, kind = declared.groups()
            if kind.lower() == "relational":
                raise InputError(
                    f"The ARFF attribute {name} is relational: each cell holds a table. Flatten "
                    "it with Weka's MultiInstanceToPropositional filter."
                )
            line = f"@attribute {name} {_TYPES.get(kind.lower(), kind)}"
        yield "@relation data" if line.lstrip().lower().startswith("@relation") else line
        if line.lstrip().lower().startswith("@data"):
            return


def _column(name: str, kind: Any, cells: Any) -> Column:
    if kind in ("NUMERIC", "REAL"):
        return Column(name, np.asarray(cells, float))
    return Column(name, np.asarray(cells, object), "text" if kind == "STRING" else "categories")


def _from_sparse(attributes: list[Any], rows: list[dict[int, Any]]) -> Dataset:
    """What a row leaves out is 0, or a nominal attribute's first value."""
    from scipy.sparse import csr_array

    labels = {}
    for place, (name, kind) in enumerate(attributes):
        if kind not in ("NUMERIC", "REAL"):
            absent = "" if kind == "STRING" else kind[0]
            labels[place] = _column(name, kind, [row.pop(place, absent) for row in rows])
    entries = np.array([value for row in rows for value in row.values()], float)
    places = np.fromiter(chain.from_iterable(rows), np.int64, len(entries))
    starts = np.cumsum([0, *map(len, rows)])
    matrix = csr_array((entries, places, starts), (len(rows), len(attributes)))
    numeric = [place for place in range(len(attributes)) if place not in labels]
    return Dataset(
        matrix[:, numeric] if labels else matrix,
        tuple(attributes[place][0] for place in numeric),
        {str(column.name): uniform(column.cells) for column in labels.values()},
    )
