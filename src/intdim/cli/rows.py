"""Write one line per input row, in the input's order."""

from pathlib import Path
from typing import Any

import numpy as np

from intdim.arrays import Array
from intdim.data.dataset import Dataset
from intdim.data.groups import split
from intdim.files import plain_name, replacing
from intdim.results import LocalEstimate
from intdim.runtime import Runtime
from intdim.segmentation import Segmentation
from intdim.tables.roles import is_whole
from intdim.uses.results import OutlierScores

PerRow = LocalEstimate | OutlierScores
SUFFIXES = (".csv", ".parquet", ".npy")
#: What a spreadsheet would take for a formula; a leading apostrophe keeps it text.
_FORMULA = r"^([=+\-@\t\r])"


def write_rows(path: Path, result: PerRow, source: Dataset, group: str | None) -> None:
    with replacing(path) as temporary:
        if path.suffix.lower() == ".npy":
            with temporary.open("wb") as stream:
                np.save(stream, np.ma.filled(_values(result), np.nan))
        else:
            _write_table(temporary, _columns(result, source, group))


def write_parts(path: Path, parts: Segmentation, source: Dataset) -> None:
    """A .npy file holds the labels alone, with -1 where a row has none."""
    with replacing(path) as temporary:
        if path.suffix.lower() == ".npy":
            with temporary.open("wb") as stream:
                np.save(stream, np.ma.filled(parts.labels, -1))
        else:
            measures, labels = part_measures(parts), parts.labels
            measures["part"] = _as_typed(measures["part"]) if np.ma.is_masked(labels) else labels
            _write_table(temporary, _named(measures, parts, source, None))


def part_measures(parts: Segmentation) -> dict[str, Array]:
    interval = parts.confidence_interval()
    measures = {"part": parts.labels.astype(float), "dimension": parts.dimension}
    measures |= {"low": interval.low, "high": interval.high}
    return {name: np.ma.filled(values, np.nan) for name, values in measures.items()}


def measures_of(result: PerRow, source: Dataset, group: str | None) -> dict[str, Array]:
    """With NaN where a row has none."""
    measures = {_heading(result): _values(result)}
    if isinstance(result, LocalEstimate) and result.bounds is not None:
        interval = result.confidence_interval()
        measures |= {"low": interval.low, "high": interval.high}
    measures |= _within_groups(result, source, group)
    return {name: np.ma.filled(values, np.nan) for name, values in measures.items()}


def _heading(result: PerRow) -> str:
    return "outlier_score" if isinstance(result, OutlierScores) else "dimension"


def _values(result: PerRow) -> Array:
    return result.scores if isinstance(result, OutlierScores) else result.dimension


def _columns(result: PerRow, source: Dataset, group: str | None) -> dict[str, Array]:
    return _named(measures_of(result, source, group), result, source, group)


def _named(
    measures: dict[str, Array], result: Any, source: Dataset, group: str | None
) -> dict[str, Array]:
    """After each row's number, id and group."""
    columns: dict[str, Array] = {"row": np.arange(len(next(iter(measures.values()))))}
    if (sampled := result.options.get("sample")) is not None:
        columns["row"] = sampled
    for name in dict.fromkeys((source.id_column, group)):
        cells: Any = source.labels.get(name or "", ())
        if name and len(cells) and (sampled is not None or len(cells) == len(columns["row"])):
            taken = name.lower() in (*columns, *measures)
            columns[f"input_{name}" if taken else name] = _as_typed(cells[columns["row"]])
    return columns | measures


def _as_typed(labels: Array) -> Array:
    """Integers are held as floats where one is missing."""
    if labels.dtype.kind != "f" or not is_whole(labels) or np.any(np.abs(labels) >= 2**53):
        return labels
    return np.array([f"{label:.0f}" if label == label else "" for label in labels], object)


def _within_groups(result: PerRow, source: Dataset, group: str | None) -> dict[str, Array]:
    """Layers, and groups asked by queries, answer for every row; other groups for their own."""
    parts = result.by_group
    if all(len(_values(part)) == len(_values(result)) for part in parts.values()):
        return {f"{_heading(result)}_{label}": _values(part) for label, part in parts.items()}
    values = np.full(len(_values(result)), np.nan)
    for label, rows in split(source, group).rows.items():
        if label in parts:
            values[rows] = np.ma.filled(_values(parts[label]), np.nan)
    return {f"{_heading(result)}_in_group": values}


def _storable(values: Array) -> Array:
    """In one of the types that DuckDB reads."""
    return values.astype(
        {"f": "f8", "M": "M8[us]", "m": "m8[us]"}.get(values.dtype.kind, values.dtype)
    )


def _write_table(path: Path, columns: dict[str, Array]) -> None:
    import duckdb

    from intdim.readers.database import connect

    is_csv = path.suffix.lower() == ".csv"
    fields = []
    for place, (name, values) in enumerate(columns.items()):
        cell = duckdb.ColumnExpression(f"c{place}")
        if values.dtype.kind == "f":
            cell = duckdb.SQLExpression(f"nullif(c{place}, 'nan')")
        elif is_csv and values.dtype.kind in "OU":
            cell = duckdb.SQLExpression(rf"regexp_replace(c{place}::VARCHAR, '{_FORMULA}', '''\1')")
        is_formula = is_csv and name.startswith(tuple("=+-@\t\r"))
        fields.append(cell.alias("'" + name if is_formula else name))
    with connect(Runtime()) as database, plain_name(path.parent) as folder:
        cells = {f"c{place}": _storable(values) for place, values in enumerate(columns.values())}
        table = database.register("cells", cells).sql("FROM cells").project(*fields)
        try:
            (table.write_csv if is_csv else table.write_parquet)(str(Path(folder, path.name)))
        except duckdb.IOException as error:
            raise OSError(str(error).rpartition(": ")[2]) from error
