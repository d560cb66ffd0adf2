"""The columns of an Arrow table, which is how Parquet, Feather and Polars data arrive."""

import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
from pyarrow import types

from intdim.arrays import Array
from intdim.tables.table import Column, Table

_SPARK_VECTOR = ["type", "size", "indices", "values"]
#: Longer binary cells are pictures or sounds, not labels.
_LONGEST_BINARY_LABEL = 256


def from_arrow(table: Any) -> Table:
    """Takes a table or a record batch. The fields of structs become columns `outer.inner`."""
    table = pa.Table.from_batches([table]) if isinstance(table, pa.RecordBatch) else table
    columns = [
        column
        for name, cells in zip(table.column_names, table.columns, strict=True)
        for column in _columns(name, cells)
    ]
    declared = _declared_by_pandas(table.schema)
    return Table([_as_declared(column, *declared.get(column.name, ())) for column in columns])


def field_names(schema: Any, prefix: str = "") -> list[str]:
    """Those of the columns that `from_arrow` makes, so that a reader can fetch no others."""
    names = []
    for field in schema:
        if _has_fields(field.type):
            names += field_names(field.type, f"{prefix}{field.name}.")
        elif not (prefix and _is_binary(field.type)):
            names.append(prefix + field.name)
    return names


def _columns(name: str, cells: Any) -> Iterator[Column]:
    kind = _without_views(cells.type)
    cells = cells if kind == cells.type else cells.cast(kind)
    if isinstance(kind, pa.BaseExtensionType):
        if kind.extension_name == "arrow.uuid":
            yield Column(name, np.fromiter(cells.to_pylist(), object))
        else:
            stored = [chunk.storage for chunk in cells.chunks]
            yield from _columns(name, pa.chunked_array(stored, kind.storage_type))
    elif _has_fields(kind):
        for field, inner in zip(kind, cells.flatten(), strict=True):
            if not _is_binary(field.type):
                yield from _columns(f"{name}.{field.name}", inner)
    elif types.is_struct(kind):
        yield Column(name, _spark_vectors(cells.combine_chunks()))
    elif types.is_dictionary(kind):
        coded = cells.combine_chunks()
        ranks = _plain(coded.indices.cast(pa.float64())) if kind.ordered else None
        yield Column(name, _plain(coded.dictionary_decode()), "categories", ranks)
    elif _is_binary(kind) and cells.nbytes > _LONGEST_BINARY_LABEL * len(cells):
        yield Column(name, np.full(len(cells), "", object), "binary data")
    else:
        matrix = _matrix(cells) if _is_list(kind) and len(cells) else None
        yield Column(name, _plain(cells) if matrix is None else matrix)


def _without_views(kind: Any) -> Any:
    """Polars saves text as views, which Arrow cannot decode inside categories or lists."""
    if types.is_string_view(kind):
        return pa.large_string()
    if types.is_binary_view(kind):
        return pa.large_binary()
    if not (types.is_dictionary(kind) or _is_list(kind)):
        return kind
    if (inner := _without_views(kind.value_type)) == kind.value_type:
        return kind
    if _is_list(kind):
        return pa.large_list(inner)
    return pa.dictionary(kind.index_type, inner, kind.ordered)


def _has_fields(kind: Any) -> bool:
    return types.is_struct(kind) and [field.name for field in kind] != _SPARK_VECTOR


def _is_binary(kind: Any) -> bool:
    return types.is_binary(kind) or types.is_large_binary(kind) or types.is_binary_view(kind)


def _is_list(kind: Any) -> bool:
    return types.is_list(kind) or types.is_large_list(kind) or types.is_fixed_size_list(kind)


def _plain(cells: Any) -> Array:
    kind = cells.type
    if types.is_time(kind):
        cells = cells.cast(pa.large_string())
    elif types.is_decimal(kind):  # by way of text, which rounds once and keeps long ids whole
        cells = cells.cast(pa.string())
        cells = cells.cast(pa.float64()) if kind.scale else cells
    elif cells.null_count and (types.is_integer(kind) or types.is_boolean(kind)):
        filled = cells.fill_null(False if types.is_boolean(kind) else 0)
        return np.ma.masked_array(_plain(filled), _plain(cells.is_null()))
    return cells.to_numpy(zero_copy_only=False)


def _matrix(cells: Any) -> Array | None:
    """Whole lists of one length need no array for each row. None for any others."""
    from pyarrow import compute

    rows = len(cells)
    while _is_list(cells.type):
        if cells.null_count or not len(cells):
            return None
        is_fixed = types.is_fixed_size_list(cells.type)
        if not is_fixed and np.ptp(_plain(compute.list_value_length(cells))):
            return None
        cells = compute.list_flatten(cells)
    are_numbers = types.is_floating(cells.type) or types.is_integer(cells.type)
    if not are_numbers or not len(cells):
        return None
    return cells.combine_chunks().to_numpy(zero_copy_only=False).reshape(rows, -1)


def _spark_vectors(vectors: Any) -> Any:
    """Each has all its values, or a size and the places of those that are not zero."""
    from pyarrow import compute
    from scipy.sparse import csr_array

    _, size, indices, values = vectors.flatten()
    if indices.null_count == len(indices):
        return next(_columns("", pa.chunked_array([values]))).cells
    counts = _plain(compute.list_value_length(values).fill_null(0))
    is_sparse, is_absent = _plain(indices.is_valid()), _plain(values.is_null())
    widths = np.where(is_sparse, _plain(size.fill_null(0)), counts)[~is_absent]
    if np.ptp(widths):
        raise ValueError(f"its vectors have from {widths.min():,} to {widths.max():,} entries")
    starts = np.r_[0, np.cumsum(counts)]
    places = np.arange(starts[-1]) - np.repeat(starts[:-1], counts)
    places[np.repeat(is_sparse, counts)] = _plain(indices.flatten())
    shape = len(vectors), widths[0]
    matrix = csr_array((_plain(values.flatten()), places, starts), shape)
    matrix.check_format(full_check=True)
    absent = np.flatnonzero(is_absent)
    return matrix + csr_array((np.full(len(absent), np.nan), (absent, 0 * absent)), shape)


def _declared_by_pandas(schema: Any) -> dict[str | None, tuple[str, bool]]:
    """What a file's types no longer show: each column's role, and whether its values have order."""
    roles = {"categorical": "categories", "timedelta": "durations", "period": "dates"}
    declared: dict[str | None, tuple[str, bool]] = {}
    with suppress(KeyError, TypeError, ValueError):
        described = json.loads((schema.metadata or {})[b"pandas"])
        declared |= {n: ("row labels", False) for n in described["index_columns"] if type(n) is str}
        for column in described["columns"]:
            name, kinds = column["field_name"], (column["pandas_type"], column["numpy_type"])
            for word, role in roles.items():
                if any(kind.startswith(word) for kind in kinds):
                    declared.setdefault(
                        name, (role, bool((column["metadata"] or {}).get("ordered")))
                    )
    return declared


def _as_declared(column: Column, role: str | None = None, is_ordered: bool = False) -> Column:
    if role is None:
        return column
    if is_ordered and column.cells.dtype.kind in "biuf":
        return replace(column, role=role, ranks=np.ma.filled(column.cells.astype(float), np.nan))
    return replace(column, role=role)
