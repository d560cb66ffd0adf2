"""MATLAB's .mat, with the fields of structs named as paths and shapes as MATLAB shows them."""

from pathlib import Path
from typing import Any

import numpy as np

from intdim.data.dataset import Dataset
from intdim.findings import InputError
from intdim.readers._arrays import leaves, with_labels
from intdim.readers._hdf5 import is_array, nodes, open_file, whole
from intdim.readers._options import Options


def load(path: Path, options: Options) -> Dataset:
    from scipy.io.matlab import loadmat, matfile_version

    if matfile_version(str(path))[0] == 2:
        return _from_hdf5(path, options.key)
    variables = loadmat(str(path), simplify_cells=True)
    # Names such as __function_workspace__ are MATLAB's own, and no variable can have one.
    arrays = dict(leaves({name: v for name, v in variables.items() if not name.startswith("__")}))
    arrays = {name: array for name, array in arrays.items() if not _is_object(array)}
    if not arrays and "__function_workspace__" in variables:
        raise _objects()
    return with_labels({n: a.shape for n, a in arrays.items()}, options.key, arrays.__getitem__)


def _is_object(array: Any) -> bool:
    return type(array).__name__ in ("MatlabOpaque", "MatlabFunction", "MatlabObject")


def _objects() -> InputError:
    return InputError(
        "The file holds MATLAB objects, such as tables, and no plain array. In MATLAB, save "
        "table2array(T), or use writetable(T, 'table.csv')."
    )


def _from_hdf5(path: Path, key: str | None) -> Dataset:
    """Version 7.3 stores each array transposed."""
    with open_file(path) as file:
        shapes: dict[str, tuple[int, ...]] = {}
        has_objects = False
        for name, node in nodes(file).items():
            if name.startswith("#") or node is None or "MATLAB_empty" in node.attrs:
                continue
            if "MATLAB_object_decode" in node.attrs:  # its numbers only point to its contents
                has_objects = True
                continue
            if "MATLAB_sparse" in node.attrs:
                shapes[name] = (int(node.attrs["MATLAB_sparse"]), len(node["jc"]) - 1)
            elif is_array(node) and node.attrs.get("MATLAB_class") not in (None, b"char", b"cell"):
                shapes[name] = node.shape[::-1]
        if has_objects and not shapes:
            raise _objects()
        return with_labels(shapes, key, lambda name: _values(file[name], shapes[name]))


def _values(node: Any, shape: tuple[int, ...]) -> Any:
    if is_array(node):
        return np.squeeze(whole(node).T)  # MATLAB has no vectors, only matrices of one row
    from scipy.sparse import csc_array

    return csc_array(tuple(whole(node[part]) for part in ("data", "ir", "jc")), shape)
