"""Choose the points, and their labels, among the arrays of a file."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np

from intdim.data.dataset import Dataset
from intdim.findings import InputError
from intdim.tables.keys import Shapes, choose
from intdim.tables.table import as_label, uniform


def with_labels(shapes: Shapes, key: str | None, fetch: Callable[[str], Any]) -> Dataset:
    """The chosen array, labelled by the vectors beside it that have one entry per row."""
    name = choose(shapes, key)
    values, folder = verified(fetch(name)), name.rpartition("/")[0]
    labels = {}
    for other, shape in shapes.items():
        place, _, label = other.rpartition("/")
        if (
            other != name
            and place == folder
            and values.shape[:1] == tuple(s for s in shape if s != 1)
        ):
            try:
                labels[label] = as_label(uniform(np.asarray(fetch(other)).ravel()))
            except (TypeError, ValueError):
                continue  # pickled or complex: no label, and no reason to refuse the points
    id_column = next((label for label in labels if label.lower() in ("id", "ids")), None)
    return Dataset(values, labels=labels, id_column=id_column)


def leaves(tree: Any, path: str = "") -> Iterator[tuple[str, Any]]:
    """The arrays in nested dictionaries and lists, by path."""
    if isinstance(tree, Mapping | list | tuple):
        for name, branch in tree.items() if isinstance(tree, Mapping) else enumerate(tree):
            yield from leaves(branch, f"{path}/{name}" if path else str(name))
    elif hasattr(tree, "shape"):
        yield path or "X", tree


def verified(matrix: Any) -> Any:
    """SciPy trusts a sparse matrix's indices, and a damaged file's would crash it."""
    if hasattr(matrix, "check_format"):
        matrix.check_format(full_check=True)
    return matrix


def require_bytes(claimed: int, held: int) -> None:
    if claimed > held:
        raise InputError(
            f"The file is cut short: its header claims {claimed:,} bytes, and it holds {held:,}."
        )
