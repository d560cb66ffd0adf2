"""HDF5: plain arrays, or the layouts of AnnData, 10x Genomics, pandas and ann-benchmarks."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from intdim.data.dataset import Dataset
from intdim.findings import InputError
from intdim.readers import h5ad, pandas_store, tenx
from intdim.readers._arrays import verified, with_labels
from intdim.readers._hdf5 import attribute, is_array, nodes, open_file, whole
from intdim.readers._options import Options
from intdim.tables.keys import CONVENTIONAL, Shapes, choose
from intdim.tables.table import uniform

_METRICS = {"angular": "cosine"} | {name: name for name in ("cosine", "hamming", "jaccard")}
_SPARSE_PARTS = ("data", "indices", "indptr")


def load(path: Path, options: Options) -> Any:
    with open_file(path) as file:
        if h5ad.is_anndata(file):
            return h5ad.load(path, options)
        name, shapes = chosen(file, options.key)
        node = file[name]
        if pandas_store.is_frame(node):
            return pandas_store.as_table(node)
        if "barcodes" in _members(node):
            return _from_10x(node)
        if is_loom(file, name):
            return _from_loom(file, node)
        if is_array(node) and node.dtype.names:
            return whole(node)
        dataset = with_labels(shapes, name, lambda part: _values(file[part]))
        return replace(dataset, metric=named_metric(file))


def chosen(file: Any, key: str | None) -> tuple[str, Shapes]:
    """The name of the points, and the shapes of all that the file offers."""
    if attribute(file, "type") == "sparse":
        raise InputError("Sets in the sparse ann-benchmarks layout are not read; use .npz.")
    found, shapes, wholes = nodes(file), {}, set[str]()
    for name, node in found.items():
        if name.rpartition("/")[0] in wholes or (shape := _shape(node)) is not None:
            wholes.add(name)  # the parts of a sparse matrix or a frame are no arrays to choose
            if name.rpartition("/")[0] not in wholes:
                shapes[name] = shape
    if key is None:
        # A link and its target are one array, under the more usual or the shorter name.
        names = sorted(shapes, key=lambda name: name not in CONVENTIONAL)
        firsts = {found[name].id: name for name in reversed(names)}
        shapes = {name: shapes[name] for name in shapes if firsts[found[name].id] == name}
        key = "matrix" if is_loom(file, "matrix") else None
    broken = [name for name, node in found.items() if node is None]
    if broken and (key.strip("/") in broken if key else shapes.keys().isdisjoint(CONVENTIONAL)):
        name = key.strip("/") if key else broken[0]
        link = file.get(name, getlink=True)
        raise InputError(
            f"{name!r} is a link to {getattr(link, 'filename', link.path)!r}, which is missing. "
            "Restore that, or choose another array with --key."
        )
    return choose(shapes, key), shapes


def named_metric(file: Any) -> str | None:
    return _METRICS.get((attribute(file, "distance") or "").strip().lower())


def is_loom(file: Any, name: str) -> bool:
    return name.partition("/")[0] in ("matrix", "layers") and {"matrix", "col_attrs"} <= {*file}


def _members(node: Any) -> set[str]:
    return set(node) if hasattr(node, "keys") else set()


def _shape(node: Any) -> Any:
    """None for a group that is no more than a folder."""
    if is_array(node):
        fields = node.dtype.names
        return (*node.shape, len(fields)) if fields and node.shape else node.shape or ()
    if pandas_store.is_frame(node):
        return pandas_store.shape(node)
    if not _members(node).issuperset(_SPARSE_PARTS):
        return None
    shape = (
        node["shape"][()]
        if "shape" in node
        else node.attrs.get("shape", node.attrs.get("h5sparse_shape"))
    )
    if shape is None:
        raise InputError(f"The sparse matrix {node.name!r} does not state its shape.")
    return tuple(map(int, shape))[:: -1 if "barcodes" in node else 1]


def _values(node: Any) -> Any:
    if is_array(node):
        return whole(node)
    from scipy.sparse import csc_array, csr_array

    parts, shape = tuple(whole(node[part]) for part in _SPARSE_PARTS), _shape(node)
    stated = attribute(node, "encoding-type") or attribute(node, "h5sparse_format") or ""
    is_by_column = stated.startswith("csc") or len(parts[2]) != shape[0] + 1
    return verified((csc_array if is_by_column else csr_array)(parts, shape))


def _from_10x(group: Any) -> Dataset:
    def listed(*names: str) -> Any:
        return next((whole(group[name]) for name in names if name in group), [])

    genes, kinds = listed("features/name", "gene_names"), listed("features/feature_type")
    return tenx.cells_as_rows(_values(group).T, listed("barcodes"), genes, kinds)


def _from_loom(file: Any, matrix: Any) -> Dataset:
    """Loom too has a column for each cell."""
    described = {n: a for n, a in file["col_attrs"].items() if is_array(a) and a.ndim == 1}
    labels = {name: uniform(whole(cells)) for name, cells in described.items()}
    return Dataset(whole(matrix).T, None, labels, "CellID" if "CellID" in labels else None)
