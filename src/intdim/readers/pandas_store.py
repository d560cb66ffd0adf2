"""A frame that pandas saved in HDF5. pandas' own reader would unpickle parts of the file."""

import re
from typing import Any

import numpy as np

from intdim.findings import Finding, InputError, listed
from intdim.readers._hdf5 import attribute, require_readable, whole
from intdim.tables.table import Column, Table, uniform


def is_frame(node: Any) -> bool:
    kind = attribute(node, "pandas_type") if hasattr(node, "keys") else None
    return kind in ("frame", "frame_table", "series_table")


def shape(group: Any) -> tuple[int, int]:
    if "table" in group:
        return len(group["table"]), len(group["table"].dtype.names)
    return len(group.get("axis1", group.get("axis1_label0"))), len(group.get("axis0", "--"))


def as_table(group: Any) -> Table:
    """Columns of one type are stored together, in a block."""
    if "axis0" not in group:
        raise InputError(
            "This is a pandas store in table format or with several rows of names, which holds "
            "pickles. If you trust it, convert it: pandas.read_hdf(FILE).to_parquet(NEW)"
        )
    names = uniform(whole(group["axis0"])).tolist()
    columns: dict[Any, Any] = {}
    for block in range(int(group.attrs["nblocks"])):
        stored, items = group[f"block{block}_values"], uniform(whole(group[f"block{block}_items"]))
        if getattr(stored, "ndim", 0) == 2:  # others are pickled
            values, kind = _block(stored), attribute(stored, "value_type") or ""
            if kind.startswith(("datetime64", "timedelta64")):
                unit = re.search(r"\[(\w+)", kind)
                values = values.view(f"{kind.partition('[')[0]}[{unit[1] if unit else 'ns'}]")
            columns |= dict(zip(items.tolist(), values.T, strict=True))
    findings: tuple[Finding, ...] = ()
    if pickled := [name for name in names if name not in columns]:
        message = f"Left out {listed(pickled)}: pandas pickles text, and pickles are never loaded."
        findings = (Finding("columns_left_out", message),)
    unnamed = names == list(range(len(names)))
    kept = [Column(None if unnamed else str(n), columns[n]) for n in names if n in columns]
    return Table(kept, findings=findings, index=_index(group))


def _block(stored: Any) -> Any:
    """True and false are stored as bit fields, which HDF5 converts to no other type."""
    from h5py import h5s, h5t

    kind = stored.id.get_type()
    if kind.get_class() != h5t.BITFIELD or kind.get_size() != 1:
        return whole(stored)
    require_readable(stored)
    values = np.empty(stored.shape, np.uint8)
    stored.id.read(h5s.ALL, h5s.ALL, values, kind)
    return values != 0


def _index(group: Any) -> dict[str, Any]:
    if "axis1" not in group or attribute(group["axis1"], "kind") not in ("string", "integer"):
        return {}
    index = whole(group["axis1"])
    is_count = index.dtype.kind == "i" and np.array_equal(index, np.arange(len(index)))
    return {} if is_count else {"index": index}
