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
        splits = 1 if self._costly else _DEGREES_OF_FREEDOM // (self._parts - 1)
        squares, freedom = pooled_squares(part_logs(self._rerun, self._sample, self._parts, splits))
        share = len(self._sample) / self._parts / self._rows
        error = np.sqrt(squares / max(freedom, 1) * share * self._inflation)
        return Spread(self._dimension, float(error), freedom, self._integer)


def part_logs(rerun: Callable[[Sample], float], sample: Sample, parts: int, splits: int) -> Array:
    """With axes (split, part), the log estimates on disjoint parts; NaN where there is none."""
    # Rows of a time series depend on those near them, so its parts are stretches of time.
    in_order = sample.points is not None and sample.points.window > 0
    orders = [np.arange(len(sample))] if in_order else [shuffled(sample, s) for s in range(splits)]
    rows = [part for order in orders for part in np.array_split(order, parts)]
    return log_estimates(rerun, sample, rows).reshape(-1, parts)


def log_estimates(rerun: Callable[[Sample], float], sample: Sample, parts: list[Array]) -> Array:
    """Each part has a seed of its own, so that a method's own draws count as error too."""

    def log_estimate(number: int) -> float:
        part = replace(sample.subset(np.sort(parts[number])), seed=sample.seed + 1 + number)
        try:
            return float(np.log(rerun(part)))
        except InputError:
            return np.nan

    return np.array([log_estimate(number) for number in range(len(parts))])


def shuffled(sample: Sample, draw: int) -> Array:
    """A random order that goes by the input's row numbers, so that paired sets share it."""
    rows = np.arange(len(sample)) if sample.points is None else sample.points.times
    keys = np.random.default_rng([sample.seed, draw]).integers(1 << 64, size=3, dtype=np.uint64)
    bits = rows.astype(np.uint64)
    for key in keys:
        bits = (bits + key) * np.uint64(0xBF58476D1CE4E5B9)
        bits ^= bits >> np.uint64(31)
    return np.argsort(bits)


def pooled_squares(values: Array) -> tuple[float, int]:
    """The summed squares of each row's finite values about their mean, and its freedom."""
    rows = [row for row in (row[np.isfinite(row)] for row in values) if len(row) > 1]
    return sum(float(row.var()) * len(row) for row in rows), sum(len(row) - 1 for row in rows)
