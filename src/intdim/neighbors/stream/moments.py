"""The pass that finds each column's mean and spread, for the option `standardize`."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from intdim.arrays import Array
from intdim.neighbors.stream.survey import Reading
from intdim.neighbors.stream.sweep import swept
from intdim.runtime import Runtime
from intdim.tables.source import Source


class _Moments(NamedTuple):
    """`scatter` is the root of the summed squared deviations, which stays in range."""

    rows: int
    mean: Array
    scatter: Array


def standardized(source: Source, reading: Reading, runtime: Runtime) -> Source:
    """The same rows, brought to unit variance as they are read."""
    columns = source.shape[1]
    as_floats = replace(source, standard=(np.zeros(columns), np.ones(columns)))  # sizes the blocks
    rows, mean, scatter = swept(as_floats, _Measuring(reading), runtime, "Standardizing")
    spread = np.where(scatter > 0, scatter / np.sqrt(max(rows, 1)), np.where(mean, abs(mean), 1))
    return replace(source, standard=(mean, spread))


@dataclass(frozen=True, eq=False)
class _Measuring:
    reading: Reading

    def prepare(self, first: int, stored: Array) -> tuple[int, Array]:
        return first, self.reading.complete(first, stored)[0]

    def measure(self, prepared: tuple[int, Array], so_far: Any) -> _Moments:
        first, values = prepared
        if not len(values):
            return _Moments(0, np.zeros(values.shape[1]), np.zeros(values.shape[1]))
        low, high = self.reading.ranges(values, first)
        extent = np.where(high > low, high - low, 1)
        scaled = (values - low) / extent
        scatter = scaled.std(axis=0) * extent * np.sqrt(len(values))
        return _Moments(len(values), low + scaled.mean(axis=0) * extent, scatter)

    @staticmethod
    def merge(earlier: _Moments, later: _Moments) -> _Moments:
        rows, gap = earlier.rows + later.rows, later.mean - earlier.mean
        share = later.rows / max(rows, 1)
        within = np.hypot(earlier.scatter, later.scatter)
        scatter = np.hypot(within, gap * np.sqrt(earlier.rows * share))
        return _Moments(rows, earlier.mean + gap * share, scatter)
