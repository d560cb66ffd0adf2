"""What `segment` returns."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from intdim.arrays import Array
from intdim.results import Estimate, Interval, Result, mask_missing


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Segmentation(Result):
    """A part for each row, in the order given: a masked array if some rows have none.

    Parts are numbered from 0, the largest first, and `by_group` holds each one's `Estimate`.
    """

    labels: Array
    by_group: Mapping[Hashable, Estimate]

    @property
    def shares(self) -> Array:
        """Each part's share of the rows that have a part."""
        sizes = np.bincount(np.ma.compressed(self.labels), minlength=len(self.by_group))
        return sizes / sizes.sum()

    @property
    def dimension(self) -> Array:
        """For each row, the dimension of its part."""
        return self._for_rows([part.dimension for part in self.by_group.values()])

    def confidence_interval(self, level: float = 0.95) -> Interval[Array]:
        """For each row, the interval of its part."""
        ends = [part.confidence_interval(level) for part in self.by_group.values()]
        low, high = [end.low for end in ends], [end.high for end in ends]
        return Interval(self._for_rows(low), self._for_rows(high), level)

    def _for_rows(self, values: list[float]) -> Array:
        return mask_missing(np.array([*values, np.nan])[np.ma.filled(self.labels, -1)])

    def _verdict(self) -> str:
        source = self._source()
        figures = [part._figures()[0] for part in self.by_group.values()]
        if len(figures) == 1:
            return f"One part, of dimension {figures[0]}, {source}."
        parts = [
            f"{share_text(share)} of the rows have dimension {figure}"
            for share, figure in zip(self.shares, figures, strict=True)
        ]
        return f"{len(parts)} parts, {source}: {'; '.join(parts)}."

    def _fields(self) -> dict[str, Any]:
        parts = {label: part.to_dict() for label, part in self.by_group.items()}
        return {"labels": self.labels, "shares": self.shares, "by_group": parts}

    def __repr__(self) -> str:
        return f"Segmentation(parts={len(self.by_group)}, method={self.method!r})"


def share_text(share: float) -> str:
    return f"{share:.0%}" if 0.01 <= share <= 0.99 or share in (0, 1) else f"{share:.1%}"
