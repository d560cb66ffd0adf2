"""Values together with what their file or table said about them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from intdim.arrays import Array
from intdim.data.cycles import Cycle
from intdim.findings import Finding
from intdim.memo import Memo


@dataclass(frozen=True, eq=False)
class Record:
    """The series, as (step, channel), from which delay vectors of this `lag` and `size` were cut.

    Unless `is_whole`, the points are blocks or a sample of it, and are measured as they are.
    """

    values: Array
    lag: int
    size: int
    cycle: Cycle | None = None
    is_whole: bool = True
    memo: Memo = field(default_factory=Memo)


@dataclass(frozen=True, eq=False)
class Dataset:
    """Accepted wherever points are; `numpy.asarray` gives the values.

    `labels` holds the columns that are not features, one entry per row, and `id_column` names
    the one that identifies rows. `time_window` and `metric` are the defaults for those options.
    Delay vectors keep their `record`.
    """

    values: Any
    columns: tuple[str, ...] | None = None
    labels: Mapping[str, Array] = field(default_factory=dict)
    id_column: str | None = None
    findings: tuple[Finding, ...] = ()
    time_window: int | None = None
    metric: str | None = None
    record: Record | None = field(default=None, repr=False)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        dense = self.values.toarray() if hasattr(self.values, "toarray") else self.values
        return np.array(dense, dtype=dtype, copy=copy)

    def column_name(self, index: int) -> str:
        return f"column {index}" if self.columns is None else f"column {self.columns[index]!r}"
