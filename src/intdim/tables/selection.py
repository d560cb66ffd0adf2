"""The options `columns` and `exclude`."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from numbers import Integral
from typing import Any

from intdim.data.dataset import Dataset
from intdim.findings import InputError, counted, listed, suggestion

_MOST_SPARSE_LABELS = 100


def positions(wanted: Any, names: Sequence[str], others: Collection[str] = ()) -> list[int]:
    """Where the wanted columns are. Names among `others` are known, and have no position.

    Each is a name, a position, a range such as "2:10", a pattern such as "pc_*", or several of
    these with commas between them. A column's own name always wins.
    """
    place = {name: index for index, name in enumerate(names)}

    def find(item: Any) -> Iterable[int]:
        if isinstance(item, slice):
            return range(len(names))[item]
        if isinstance(item, Integral) and not isinstance(item, bool):
            is_position = -len(names) <= int(item) < len(names)
            if (named := place.get(str(item), int(item))) != item:
                if not is_position:
                    return [named]
                raise InputError(
                    f"{item} is one column's name and another's position. "
                    f"Write '{item}' for the name, or '{item}:{int(item) + 1}' for the position."
                )
            if not is_position:
                raise InputError(
                    f"There is no column {item} among {counted(len(names), 'column')}, "
                    "counting from 0."
                )
            return [int(item) % len(names)]
        if not isinstance(item, str):
            if not isinstance(item, Iterable):
                raise InputError(f"Columns are chosen by name or position, not by {item!r}.")
            return [index for part in item for index in find(part)]
        if item in place or item in others:
            return [place[item]] if item in place else []
        if "," in item:
            return find([part.strip() for part in item.split(",")])
        if re.fullmatch(r"-?\d+", item):
            return find(int(item))
        if ends := re.fullmatch(r"(-?\d+)?:(-?\d+)?", item):
            return find(slice(*(end and int(end) for end in ends.groups())))
        if matches := [index for index, name in enumerate(names) if fnmatchcase(name, item)]:
            return matches
        known = [*others, *names]
        hint = suggestion(item, known, f"There are {listed(known)}.")
        raise InputError(f"There is no column {item!r}. {hint}")

    return [] if wanted is None else list(dict.fromkeys(find(wanted)))


def kept_positions(
    columns: Any, exclude: Any, names: Sequence[str], others: Collection[str] = ()
) -> list[int]:
    """Of the columns that the two options leave."""
    unwanted = set(positions(exclude, names, others))
    chosen = range(len(names)) if columns is None else positions(columns, names)
    if not (kept := [index for index in chosen if index not in unwanted]):
        raise InputError("No columns are left; check --columns and --exclude.")
    return kept


def select(dataset: Dataset, columns: Any, exclude: Any) -> Dataset:
    """Choose among the columns of an array; the rest become labels."""
    if columns is None and exclude is None:
        return dataset
    values = dataset.values
    names = dataset.columns or [str(i) for i in range(values.shape[1] if values.ndim == 2 else 0)]
    kept = kept_positions(columns, exclude, names, dataset.labels) if names else []
    if kept == list(range(len(names))):
        return dataset
    unwanted = set(positions(exclude, names, dataset.labels))
    rest = sorted(set(range(len(names))).difference(kept), key=lambda i: i not in unwanted)
    if hasattr(values, "toarray"):  # labels are dense
        rest = rest[:_MOST_SPARSE_LABELS]
        left = list(values[:, rest].toarray().T)
    else:
        left = [values[:, index] for index in rest]
    return replace(
        dataset,
        values=values[:, kept],
        columns=tuple(names[index] for index in kept),
        labels={**{names[i]: cells for i, cells in zip(rest, left, strict=True)}, **dataset.labels},
    )
