"""AnnData's .h5ad: `X`, `raw/X`, a layer or an entry of `obsm`, labelled by `obs`."""

from pathlib import Path
from typing import Any

from intdim.data.dataset import Dataset
from intdim.findings import InputError, require_extra
from intdim.readers._arrays import verified
from intdim.readers._hdf5 import (
    attribute,
    is_array,
    nodes,
    open_file,
    require_filters,
    require_readable,
)
from intdim.readers._options import Options
from intdim.tables.annotated import annotated, chosen_matrix


def load(path: Path, options: Options) -> Dataset:
    anndata = require_extra("anndata", "formats")
    with open_file(path) as file:
        for array in filter(is_array, nodes(file).values()):
            require_filters(array)
        if "encoding-type" in file.attrs:
            parts, fetch = _parts(file.get), anndata.io.read_elem
        else:  # the layout before 0.8 can only be read whole
            old = anndata.read_h5ad(path)
            parts, fetch = _parts(lambda name: _attribute(old, name)), lambda part: part
        arrays = {n: part for n, part in parts.items() if n not in ("obs", "var", "raw/var")}
        rows = fetch(parts["obs"])
        name = chosen_matrix(
            {n: _shape(part, len(rows)) for n, part in arrays.items()}, options.key
        )
        if hasattr(arrays[name], "is_virtual"):
            require_readable(arrays[name])
        genes = None if name.startswith("obsm/") else parts["raw/var" if name == "raw/X" else "var"]
        return annotated(
            verified(fetch(arrays[name])), rows, None if genes is None else fetch(genes)
        )


def is_anndata(file: Any) -> bool:
    if attribute(file, "encoding-type") == "MuData":
        raise InputError(
            "The file holds MuData. Save one modality: mudata.read(FILE)['rna'].write_h5ad(NEW)"
        )
    return attribute(file, "encoding-type") == "anndata" or {"X", "obs", "var"} <= set(file)


def _parts(get: Any) -> dict[str, Any]:
    parts = {name: get(name) for name in ("X", "obs", "var", "raw/X", "raw/var")}
    for folder in ("layers", "obsm"):
        parts |= {f"{folder}/{name}": part for name, part in (get(folder) or {}).items()}
    return {name: part for name, part in parts.items() if part is not None}


def _attribute(owner: Any, path: str) -> Any:
    for name in path.split("/"):
        owner = getattr(owner, name, None)
    return owner


def _shape(part: Any, rows: int) -> tuple[int, ...]:
    if hasattr(part, "shape"):
        return part.shape or ()
    return tuple(part.attrs.get("shape", (rows, len(part))))
