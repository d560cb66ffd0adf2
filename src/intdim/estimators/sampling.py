"""Sampling intervals for global estimates."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from intdim.arrays import Array
from intdim.findings import InputError
from intdim.neighbors.sample import Sample

_PART_ROWS = 1000
_MOST_PARTS = 4
_DEGREES_OF_FREEDOM = 12


@dataclass(frozen=True)
class Spread:
    """A Student interval on the log scale. A whole number also stands for a half each way."""

    dimension: float
    log_error: float
    degrees_of_freedom: int
    integer: bool = False

    def __call__(self, level: float) -> tuple[float, float]:
        from scipy.special import stdtrit

        if self.degrees_of_freedom == 0:
            return 0.0, np.inf
        reach = stdtrit(self.degrees_of_freedom, (1 + level) / 2) * self.log_error
        factor, rounding = np.exp(min(reach, 700)), 0.5 * self.integer
        return max(self.dimension / factor - rounding, 0.0), self.dimension * factor + rounding


def spread_of_local(dimension: float, local: Array, sample: Sample, integer: bool) -> Spread:
    """From the scatter of the local values, where the sample cannot be split and searched again."""
    logs = np.log(local[~np.isnan(local)])
    variance = np.var(logs, ddof=min(1, len(logs) - 1)) * sample.overlap / len(logs)
    return Spread(dimension, float(np.sqrt(variance)), len(logs) - 1, integer)


class Resampled:
    """The spread between estimates on disjoint parts of the sample, scaled to its full size.

    Parts share no point, so overlap between neighbourhoods is allowed for, whatever the method.
    The work waits until an interval is asked for, on a private copy of a bounded number of rows.
    """

    def __init__(
        self,
        dimension: float,
        rerun: Callable[[Sample], float],
        sample: Sample,
        *,
        depth: int,
        integer: bool,
        costly: bool,
    ) -> None:
        self._dimension, self._rerun, self._integer = dimension, rerun, integer
        self._rows, self._costly = len(sample), costly
        size = max(_PART_ROWS, 20 * depth)
        self._parts = int(np.clip(len(sample) // size, 2, _MOST_PARTS))
        if costly or sample.points is None or sample.points.window:
            self._parts = _MOST_PARTS
        self._inflation = 1.0 if sample.points is not None else sample.overlap
        self._sample = sample.subset(sample.draw((self._parts + 1) * size)).detached()

    def __call__(self, level: float) -> tuple[float, float]:
        return self._spread(level)

    def __reduce__(self) -> Any:
        """A stored result holds the interval, never the user's rows."""
        return self._spread.__reduce_ex__(1)

    @cached_property
    def _spread(self) -> Spread:
        sample, squares, freedom = self._sample, 0.0, 0
        # Rows of a time series depend on those near them, so its parts are stretches of time.
        in_order = sample.points is not None and sample.points.window > 0
        splits = 1 if self._costly or in_order else _DEGREES_OF_FREEDOM // (self._parts - 1)
        rng = sample.rng()
        for _ in range(splits):
            order = np.arange(len(sample)) if in_order else rng.permutation(len(sample))
            logs = np.array([self._log_estimate(p) for p in np.array_split(order, self._parts)])
            logs = logs[np.isfinite(logs)]
            if len(logs) > 1:
                squares += np.sum((logs - logs.mean()) ** 2)
                freedom += len(logs) - 1
        share = len(sample) / self._parts / self._rows
        error = np.sqrt(squares / max(freedom, 1) * share * self._inflation)
        return Spread(self._dimension, float(error), freedom, self._integer)

    def _log_estimate(self, rows: Array) -> float:
        part = replace(self._sample.subset(np.sort(rows)), seed=self._sample.seed + int(rows.sum()))
        try:
            return float(np.log(self._rerun(part)))
        except InputError:
            return np.nan
