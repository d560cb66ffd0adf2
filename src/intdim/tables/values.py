"""Turn an array-like into numbers that the kernels can read."""

from functools import cache
from typing import Any

import numpy as np

from intdim.arrays import Array
from intdim.data.points import frozen
from intdim.findings import InputError


def as_values(data: Any) -> Any:
    """A read-only array in C order, or a canonical CSR array for sparse input."""
    # Only once a Dask array is computed does it show whether it is sparse.
    data = data.compute() if hasattr(data, "to_delayed") else from_tensors(data)
    if hasattr(data, "tocsr"):
        return _sparse(data)
    if isinstance(data, np.ma.MaskedArray):
        data = np.ma.filled(data.astype(np.float64), np.nan)
    try:
        values = np.asarray(data)
        if values.dtype == object:
            values = values.astype(np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"The data is not a rectangular array of numbers: {error}") from error
    _require_real(values)
    if values.ndim == 1:
        values = values[:, None]
    refuse_rounded_integers(values, "Some integers")
    return frozen(np.asarray(values, dtype=narrowest(values.dtype), order="C"))


def from_tensors(data: Any) -> Any:
    """A PyTorch tensor, or a list of them, in a form that NumPy takes; anything else as it is."""
    if isinstance(data, list | tuple) and data and hasattr(data[0], "detach"):
        return [from_tensors(row) for row in data]
    return _from_tensor(data) if hasattr(data, "detach") else data


@cache
def narrowest(*dtypes: Any) -> Any:
    """The narrowest of three types that holds every value of these exactly."""
    kinds = (np.uint8, np.float32)
    return next((k for k in kinds if all(np.can_cast(d, k) for d in dtypes)), np.float64)


def refuse_rounded_integers(values: Array, subject: str) -> None:
    """Timestamps in nanoseconds pass 2**53, where float64 would merge nearby values."""
    if values.dtype.kind not in "iu" or values.itemsize < 8 or not values.size:
        return
    least, most = values.min(axis=0), values.max(axis=0)
    low, high = least.astype(float), most.astype(float)
    size = np.maximum(-low, high)
    if np.any((size > 2.0**53) & (high - low < size * 2.0**-24) & (least != most)):
        raise InputError(
            f"{subject} are too large to tell apart as floats; subtract each column's minimum."
        )


def _require_real(values: Any) -> None:
    if values.dtype.kind not in "biuf":
        raise InputError(f"The data must be real numbers, not {values.dtype}.")


def _from_tensor(tensor: Any) -> Any:
    tensor = tensor.detach().cpu()
    if tensor.is_floating_point() and tensor.element_size() < 4:  # NumPy has no bfloat16
        tensor = tensor.float()
    if "sparse" not in str(tensor.layout):
        return tensor
    from scipy.sparse import coo_array

    entries = tensor.to_sparse_coo().coalesce()
    return coo_array((entries.values().numpy(), tuple(entries.indices().numpy())), entries.shape)


def _sparse(matrix: Any) -> Any:
    """Shares the caller's memory only if nothing in it has to change."""
    from scipy.sparse import csr_array

    _require_real(matrix)
    if matrix.ndim == 1:
        matrix = matrix.reshape((-1, 1))
    if matrix.ndim != 2:
        raise InputError(f"Sparse data must have rows and columns, not the shape {matrix.shape}.")
    dtype = np.float32 if np.can_cast(matrix.dtype, np.float32) else np.float64
    rows = csr_array(matrix, dtype=dtype)
    if not (rows.has_canonical_format and rows.data.all()):
        rows = rows.copy()
        rows.sum_duplicates()
        rows.eliminate_zeros()
    return rows
