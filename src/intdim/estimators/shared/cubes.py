"""Tables of a statistic on uniform cubes, by sample size and dimension."""

import json
from functools import cache
from pathlib import Path

import numpy as np

from intdim.arrays import Array
from intdim.findings import Finding


def on_cubes(table: Path, statistic: str, size: int) -> tuple[Array, Array]:
    """The tabulated dimensions, and the statistic at each for this size, linear in ln size."""
    columns = _read(table)
    sizes = np.log(columns["sizes"])
    values = [np.interp(np.log(size), sizes, row) for row in columns[statistic]]
    return columns["dimensions"], np.array(values)


def beyond_table(largest: float) -> Finding:
    message = (
        f"The data looks like a cube of dimension {largest:g} or more, where the calibration "
        "ends, so the estimate cannot go higher."
    )
    return Finding("lower_bound", message, doubt=True)


@cache
def _read(table: Path) -> dict[str, Array]:
    return {name: np.array(values) for name, values in json.loads(table.read_bytes()).items()}
