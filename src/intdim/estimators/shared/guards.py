"""Keep ties and outliers from deciding an estimate, and its size within what the data allows."""

from typing import Any

import numpy as np

from intdim.arrays import Array
from intdim.findings import Finding, InputError
from intdim.neighbors.sample import Sample

#: Distances this close in ratio differ by rounding alone.
TIED = 1e-10

_OUTLYING = 10


def untied(logs: Array) -> Array:
    """Log ratios of distances, with NaN for a tie."""
    return np.where(logs > TIED, logs, np.nan)


def present(values: Array) -> Array:
    """The finite values, of which there must be some."""
    values = values[np.isfinite(values)]
    if not len(values):
        raise InputError(
            "Every point's neighbours are equally far from it, or too few, so this method has "
            "nothing to measure. Try a larger k, or the default method."
        )
    return values


def ordinary(values: Array) -> Array:
    """Marks all but values past ten times the 95th percentile; one such would swamp a mean."""
    return values <= _OUTLYING * np.quantile(values, 0.95, method="lower")


def guarded_mean(local: Array) -> float:
    values = present(local)
    return float(values[ordinary(values)].mean())


def at_most_columns(dimension: float, sample: Sample) -> float:
    return float(min(dimension, sample.columns or np.inf))


def outlier_fence(lengths: Array) -> Any:
    """A length that neighbour distances pass only at a stray point or a gap between clusters."""
    low, high = np.quantile(lengths, [0.1, 0.9], axis=-1, method="lower")
    return high + 6 * (high - low)


def affordable(sample: Sample, rows: int) -> tuple[Sample, tuple[Finding, ...]]:
    """The sample, or a random part of it for a method that cannot take more than `rows`."""
    if sample.size <= rows:
        return sample, ()
    message = f"This method is too slow for {sample.size:,} points, so it used a random {rows:,}."
    return sample.subset(sample.draw(rows)), (Finding("subsample", message),)


def neighbor_reading(distances: Array) -> float:
    """The dimension that plain growth gives: the median Hill estimate, to check others by."""
    return float(
        (distances.shape[1] - 1) / np.median(np.log(distances[:, -1:] / distances).sum(axis=1))
    )
