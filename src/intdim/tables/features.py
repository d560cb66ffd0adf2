"""Split a table's columns into features and labels."""

from dataclasses import replace
from itertools import takewhile
from typing import Any

import numpy as np

from intdim.arrays import Array
from intdim.data.dataset import Dataset
from intdim.findings import Finding, InputError, listed
from intdim.runtime import spans
from intdim.tables import cells as text
from intdim.tables import roles
from intdim.tables.selection import kept_positions
from intdim.tables.table import Column, Table, as_label, uniform, unique_names
from intdim.tables.values import narrowest, refuse_rounded_integers
from intdim.tables.vectors import as_matrix

_ORDERED = "ordered categories"


def from_table(table: Table, columns: Any = None, exclude: Any = None) -> Dataset:
    return split_table(table, columns, exclude)[0]


def split_table(table: Table, columns: Any, exclude: Any) -> tuple[Dataset, dict[str, int]]:
    """Also the columns that became features, with how many values each gave to a row."""
    if not table.rows:
        raise InputError("The table has no rows of data.")
    names = unique_names(table.columns)
    source = {
        name: replace(column, cells=uniform(column.cells))
        for name, column in zip(names, table.columns, strict=True)
    }
    kept = (names[index] for index in kept_positions(columns, exclude, names, table.index))
    candidates = {name: source[name] for name in kept}
    features, reasons = _numbers(candidates, table.decimal, guess=columns is None)
    if columns is None and all(values.ndim == 1 for values in features.values()):
        # A saved index of several levels leaves as many headings blank.
        leading = {names[0], *takewhile(lambda name: source[name].name == "", names)}
        found = _roles(table, candidates, features, leading)
        reasons |= found if reasons or len(found) < len(features) else {}
    features = {name: values for name, values in features.items() if name not in reasons}
    if not features:  # as in a questionnaire
        ordered = {name: source[name] for name in reasons if reasons[name] == _ORDERED}
        features = _numbers(ordered, None, guess=False)[0]
    # A separator at the end of each line makes a column that nobody meant.
    meant = (name for name in reasons if reasons[name] != "empty" or source[name].name)
    reasons = {name: reasons[name] for name in meant if name not in features}
    if not features:
        raise InputError(
            f"No columns of numbers are left; left out {_explained(reasons)}. "
            "Name the features with --columns."
        )
    labels = _labels(table, source, features)
    is_array = table.columns[0].name is None and len(features) == len(names)
    dataset = Dataset(
        _stacked(features),
        None if is_array else _headings(features),
        {name: uniform(cells) for name, cells in table.index.items()} | labels,
        findings=table.findings + _findings(source, features, reasons),
    )
    widths = {name: 1 if values.ndim == 1 else values.shape[1] for name, values in features.items()}
    return replace(dataset, id_column=_id_column(dataset, table, names[0], reasons)), widths


def numbers_in(name: str, column: Column) -> Any:
    """A column that is known to be a feature, as numbers; None if all of it is missing."""
    return _numbers({name: replace(column, cells=uniform(column.cells))}, None, False)[0].get(name)


def _numbers(
    candidates: dict[str, Column], decimal: str | None, guess: bool
) -> tuple[dict[str, Any], dict[str, str]]:
    """The columns whose type allows them to be features, and why each other one is left out."""
    samples = {
        name: text.sample_of(column.cells)
        for name, column in candidates.items()
        if _holds_text(column.cells)
    }
    decimal = decimal or text.decimal_mark(c for cells in samples.values() for c in cells[:50])
    reasons, vectors, ranked = {}, {}, {}
    for name, column in candidates.items():
        if (rows := as_matrix(name, column.cells, samples.get(name), guess)) is not None:
            vectors[name] = rows
        elif not guess and column.ranks is not None and name in samples:
            ranked[name] = column.ranks
        elif reason := _reason(column, samples.get(name), guess):
            reasons[name] = reason
    if not guess and (wrong := [name for name in reasons if reasons[name] != "empty"]):
        raise InputError(f"Column {wrong[0]!r} holds {reasons[wrong[0]]}, not numbers.")
    if guess and vectors:
        if len(vectors) > 1:
            raise InputError(f"Several columns hold vectors: {listed(vectors)}. Give --columns.")
        width = next(iter(vectors.values())).shape[1]
        if width < 8 and width <= len(candidates) - len(reasons) - 1:
            raise InputError(
                f"The features may be the short vectors in column {listed(vectors)}, or the "
                "columns of numbers beside it. Give --columns or --exclude."
            )
        beside = {name: "not the vectors" for name in candidates if name not in vectors}
        return vectors, beside | reasons
    ready = vectors | ranked
    features = {
        name: text.parse_numbers(column.cells, name, decimal)
        if name in samples and name not in ready
        else ready.get(name, column.cells)
        for name, column in candidates.items()
        if name not in reasons
    }
    return features, reasons


def _reason(column: Column, sample: list[str] | None, guess: bool) -> str | None:
    """Why a column cannot be a feature, judging by its type."""
    cells = column.cells
    if column.role and (guess or cells.dtype.kind in "Mm"):
        return column.role if column.ranks is None else _ORDERED
    if cells.dtype.kind in "Mm":
        return "dates" if cells.dtype.kind == "M" else "durations"
    if sample is None:
        if cells.dtype == object:
            return "lists"
        return "empty" if np.isnan(cells[0]) and np.isnan(cells).all() else None
    if not sample:
        return "empty"
    if not text.holds_numbers(sample):
        return "text"
    is_id = guess and (roles.is_id_name(column.name or "") or _are_codes(cells, sample))
    return "ids" if is_id else None


def _are_codes(cells: Array, sample: list[str]) -> bool:
    """Digits padded with zeros to one length. Few may need the padding, so all are looked at."""
    return text.have_one_length(sample) and any(cell[:1] == "0" for cell in cells)


def _roles(
    table: Table, candidates: dict[str, Column], features: dict[str, Array], leading: set[str]
) -> dict[str, str]:
    """The columns of numbers that name or order the rows."""
    numbers, found = list(features.values()), {}
    if _is_distance_matrix(numbers):
        return {}
    for name, values in features.items():
        heading, is_first = candidates[name].name, name in leading
        role = roles.numeric_role(heading, values, numbers, is_first, table.typed is not None)
        is_open = role or is_first or roles.is_telling(name) or _holds_text(candidates[name].cells)
        if table.whole is not None and is_open:
            whole = Column(heading, uniform(table.whole(name)))
            found_whole, reasons = _numbers({name: whole}, table.decimal, guess=True)
            role = reasons.get(name) or roles.numeric_role(
                heading, found_whole[name], numbers, is_first, False
            )
        if role:
            found[name] = role
    return found


def _is_distance_matrix(columns: list[Array]) -> bool:
    """Square with a zero diagonal. Its columns can pass for row numbers or ids, and are neither."""
    is_square = bool(columns) and len(columns) == len(columns[0]) > 2
    return is_square and all(column[row] == 0 for row, column in enumerate(columns))


def _labels(table: Table, source: dict[str, Column], features: dict[str, Any]) -> dict[str, Array]:
    """What is no feature, and any feature whose numbers would merge labels, as 1.1 and 1.10 do."""
    cells = {
        name: column.cells
        for name, column in source.items()
        if not hasattr(column.cells, "toarray")
        and (name not in features or _merges(column.cells, features[name]))
    }
    if table.typed is not None:
        parsed = {
            name: place
            for place, name in enumerate(source)
            if name in cells and not _holds_text(cells[name]) and not _measures(cells[name])
        }
        if parsed:
            cells |= zip(parsed, table.typed(list(parsed.values())), strict=True)
    return {name: as_label(values) for name, values in cells.items()}


def _merges(cells: Array, numbers: Array) -> bool:
    if not _holds_text(cells) or numbers.ndim > 1 or not roles.repeats(numbers):
        return False
    filled = ~np.isnan(numbers)
    return len(set(cells[filled])) > len(np.unique(numbers[filled]))


def _measures(numbers: Array) -> bool:
    """Fractions that seldom repeat label nothing, and as text they would take far more room."""
    return not roles.is_whole(numbers) and not roles.repeats(numbers)


def _id_column(dataset: Dataset, table: Table, first: str, reasons: dict[str, str]) -> str | None:
    """The label that tells rows apart. A few blank or repeated ids do not disqualify it."""
    labels = dataset.labels
    ids = [name for name in labels if roles.names_rows(name) or name in (*table.index, first)]
    ids += [name for name in reasons if reasons[name] in ("ids", "row numbers", "row labels")]
    ids.sort(key=lambda name: not roles.is_id_name(name))
    single = (
        name for name in dict.fromkeys(ids) if name in labels and np.ndim(labels[name][0]) == 0
    )
    for name in single:
        cells = labels[name]
        if table.whole is not None and name not in table.index:
            cells = uniform(table.whole(name))
        if roles.tells_rows_apart(cells):
            return name
    return None


def _findings(
    source: dict[str, Column], features: dict[str, Any], reasons: dict[str, str]
) -> tuple[Finding, ...]:
    findings = []
    if reasons:
        message = f"Left out {_explained(reasons)}; --columns chooses the features."
        findings.append(Finding("columns_left_out", message))
    if ranked := [name for name, values in features.items() if values is source[name].ranks]:
        message = f"Counted the ordered categories in {listed(ranked)} as 0, 1, 2 and so on."
        findings.append(Finding("ranks", message))
    return tuple(findings)


def _holds_text(cells: Array) -> bool:
    return cells.dtype == object and isinstance(cells[0], str)


def _stacked(features: dict[str, Any]) -> Any:
    for name, values in features.items():
        refuse_rounded_integers(values, f"The integers in column {name!r}")
    parts = list(features.values())
    if len(parts) == 1 and parts[0].ndim == 2:
        return parts[0]
    if any(part.ndim == 2 for part in parts):
        return np.column_stack([np.asarray(Dataset(part)) for part in parts])
    matrix = np.empty((len(parts[0]), len(parts)), narrowest(*{part.dtype for part in parts}))
    # Turning a block at a time is several times faster than filling whole columns. The odd
    # length keeps the block's rows from competing for the same lines of the cache.
    block = np.empty((len(parts), min(len(matrix), 4104)), matrix.dtype)
    for rows in spans(len(matrix), block.shape[1]):
        filled = np.stack([part[rows] for part in parts], out=block[:, : rows.stop - rows.start])
        matrix[rows] = filled.T
    return matrix


def _headings(features: dict[str, Array]) -> tuple[str, ...] | None:
    if len(features) == 1 and next(iter(features.values())).ndim == 2:
        return None
    return tuple(
        heading
        for name, values in features.items()
        for heading in (
            [name] if values.ndim == 1 else [f"{name}[{i}]" for i in range(values.shape[1])]
        )
    )


def _explained(reasons: dict[str, str]) -> str:
    by_reason = {r: [n for n in reasons if reasons[n] == r] for r in reasons.values()}
    return " and ".join(
        f"column{'s' * (len(names) > 1)} {listed(names)} ({reason})"
        for reason, names in by_reason.items()
    )
