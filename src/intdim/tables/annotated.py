"""Single-cell data: a matrix with the data frames that describe its rows and columns."""

from collections.abc import Mapping
from typing import Any

from intdim.data.dataset import Dataset
from intdim.findings import InputError
from intdim.tables.frames import cells_of
from intdim.tables.keys import choose
from intdim.tables.table import as_label, uniform


def is_annotated(data: Any) -> bool:
    """Whether it is an AnnData object, or the `raw` part of one."""
    return all(hasattr(type(data), name) for name in ("X", "var", "obs_names"))


def from_annotated(cells: Any, key: str | None = None) -> Dataset:
    """`X`, or the matrix that `key` names. One that is backed by a file is read whole."""
    raw = getattr(cells, "raw", None)
    matrices = {"X": cells.X, "raw/X": None if raw is None else raw.X}
    for folder in ("layers", "obsm"):
        entries = getattr(cells, folder, {})
        matrices |= {f"{folder}/{name}": entries[name] for name in entries if name is not None}
    name = chosen_matrix({n: m.shape for n, m in matrices.items() if m is not None}, key)
    values = matrices[name]
    if hasattr(values, "to_memory"):
        values = values.to_memory()
    rows = cells.obs if hasattr(cells, "obs") else cells.obs_names.to_frame()[[]]
    owner: Any = raw if name == "raw/X" else cells
    return annotated(values, rows, None if name.startswith("obsm/") else owner.var)


def chosen_matrix(shapes: Mapping[str, tuple[int, ...]], key: str | None) -> str:
    """A map of the cells never stands in for a missing `X` unasked."""
    if key is None and shapes and all(name.startswith("obsm/") for name in shapes):
        raise InputError(
            f"There is no matrix X. Choose another with --key: {', '.join(map(repr, shapes))}."
        )
    return choose(shapes, "raw/X" if key == "raw" and "layers/raw" not in shapes else key)


def annotated(values: Any, rows: Any, variables: Any = None) -> Dataset:
    names = tuple(map(str, values.columns)) if hasattr(values, "columns") else None
    if variables is not None:
        names = tuple(map(str, variables.index))
    id_column = str(rows.index.name or "obs_names")
    labels = {id_column: rows.index, **dict(rows.items())}
    plain = {str(name): as_label(uniform(cells_of(cells))) for name, cells in labels.items()}
    return Dataset(values, names, plain, id_column)
