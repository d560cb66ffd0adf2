"""What the tail estimators share: neighbourhoods by count or radius, intervals and pooling.

Within a radius w the model is P(r <= x) = (x / w)^d. A neighbourhood reaches an estimator as a
row of k distances whose last is w, so the first k - 1 are a sample of that law.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from intdim.arrays import Array
from intdim.estimators.diagnostics import is_local
from intdim.estimators.registry import Fit
from intdim.estimators.shared.guards import TIED
from intdim.findings import Finding, InputError, counted, require_between
from intdim.neighbors.sample import Sample
from intdim.neighbors.stored import StoredSample
from intdim.runtime import spans

CITATION = (
    "Amsaleg, Chelly, Furon, Girard, Houle, Kawarabayashi and Nett (2015), "
    "Estimating local intrinsic dimensionality, KDD"
)
_TOO_WIDE = Finding(
    "not_local",
    "The radius holds much of the data, or reaches past the edge of a cluster, which pulls the "
    "estimate down; try a smaller radius, or give k instead.",
    doubt=True,
)


@dataclass(frozen=True)
class Tail:
    """An estimator, and the law of its pivot d / estimate when the model holds.

    `estimate` is a pure function of an array whose last axis is the neighbours.
    `pivot_mean(d, k)` and `pivot_quantile(d, k, probability)` take an array of dimensions.
    """

    estimate: Callable[[Array], Array]
    pivot_mean: Callable[[Array, int], Array | float]
    pivot_quantile: Callable[[Array, int, float], Array | float]
    least_k: int = 2

    def local(self, distances: Array) -> Array:
        """The estimate from each list along the last axis; NaN where there is none."""
        values = self.estimate(distances)
        return np.where((values > 0) & (values < 1 / TIED), values, np.nan)


def batched(tail_for: Callable[..., Tail]) -> Callable[..., tuple[Array, Array]]:
    """A `Method.batch` that pools as `fit_tail` does. `tail_for` takes the method's options."""

    def batch(distances: Array, **options: Any) -> tuple[Array, Array]:
        tail, k = tail_for(**options), distances.shape[-1]
        local = tail.local(distances) if k >= tail.least_k else distances[..., 0] * np.nan
        typical = 1 / np.mean(1 / local, axis=-1)
        return typical * tail.pivot_mean(typical, k), local

    return batch


def depth(options: dict) -> int:
    return int(options["k"]) if options["radius"] is None else 1


def fit_tail(sample: Sample, tail: Tail, k: int, radius: float | None) -> Fit:
    """Local estimates, pooled by a harmonic mean that is unbiased on the exact law."""
    local, sizes = np.full(len(sample), np.nan), np.zeros(len(sample), np.int32)
    outreached = 0
    if radius is not None:
        radius = require_between("radius", radius, 0) / sample.unit

    for rows, distances in _neighborhoods(sample, k, radius):
        sizes[rows] = distances.shape[1]
        outreached += 0 if radius is None else _outreached(distances)
        if distances.shape[1] >= tail.least_k:
            blocks = [distances[s] for s in spans(len(distances), (1 << 17) // distances.shape[1])]
            local[rows] = np.concatenate(sample.runtime.map(tail.local, blocks))

    valid = ~np.isnan(local)
    if not valid.any():
        raise InputError(
            f"No point has an estimate: each needs {counted(tail.least_k - 1, 'neighbour')} nearer "
            "than the edge of its neighbourhood, and untied. Raise k or the radius."
        )
    sizes[~valid] = 0
    inverse_sums = np.bincount(sizes, 1 / local)[1:]  # by size, since the bias depends on it
    typical = np.array([valid.sum() / inverse_sums.sum()])
    unbiased = sum(
        inverse_sums[size - 1] / np.mean(tail.pivot_mean(typical, int(size)))
        for size in np.flatnonzero(inverse_sums) + 1
    )
    dimension, bounds = float(valid.sum() / unbiased), partial(_bounds, tail, local, sizes)
    findings = _cut_short(sample, radius)
    if radius is not None and not findings:
        is_wide = sample.is_counted and not is_local(int(np.median(sizes[valid])), sample.size)
        findings = (_TOO_WIDE,) * bool(is_wide or outreached > valid.sum() / 10)
    return Fit(dimension, local, bounds, findings=findings)


def gamma_quantile(shape: Array | float, probability: float) -> Array:
    """The quantile of a gamma law of mean 1."""
    from scipy.special import gammaincinv

    if np.size(shape) <= 256:
        return gammaincinv(shape, probability) / shape
    logs = np.log(shape)  # smooth in the shape, and slow to compute a million times
    grid = np.linspace(logs.min(), logs.max(), 256)
    return np.interp(logs, grid, gamma_quantile(np.exp(grid), probability))


def _neighborhoods(
    sample: Sample, k: int, radius: float | None
) -> Iterator[tuple[Array | slice, Array]]:
    if radius is None:
        distances = sample.neighbors(k).distances
        if np.isfinite(distances[:, -1]).all():
            yield slice(None), distances
            return
        for size, rows in _by_size(np.isfinite(distances).sum(axis=1), 2):
            yield rows, distances[rows, :size]
        return
    for centres, lists in sample.within(radius):
        for size, rows in _by_size((lists.distances < radius).sum(axis=1), 1):
            edge = np.full((len(rows), 1), radius)
            yield centres[rows], np.hstack([lists.distances[rows, :size], edge])


def _outreached(distances: Array) -> int:
    """How many neighbourhoods end in an empty rim that would hold 20 points if the data went on."""
    if (count := distances.shape[1] - 1) < 10:
        return 0
    rim, outer_half = (
        np.log(distances[:, a] / distances[:, b]) for a, b in ((-1, -2), (-2, count // 2 - 1))
    )
    return int(np.count_nonzero(rim * count * np.log(2) > 20 * outer_half))


def _by_size(sizes: Array, least: int) -> Iterator[tuple[int, Array]]:
    for size in np.flatnonzero(np.bincount(sizes)):
        if size >= least:
            yield int(size), np.flatnonzero(sizes == size)


def _bounds(tail: Tail, local: Array, sizes: Array, level: float) -> tuple[Array, Array]:
    low, high = np.full((2, len(local)), np.nan)
    for size, rows in _by_size(sizes, tail.least_k):
        for bound, probability in ((low, (1 - level) / 2), (high, (1 + level) / 2)):
            # The pivot's law depends a little on d, so take it at the bound itself.
            first = local[rows] * tail.pivot_quantile(local[rows], size, probability)
            at = np.maximum(first, local[rows] / 2)
            bound[rows] = local[rows] * tail.pivot_quantile(at, size, probability)
    return low, high


def _cut_short(sample: Sample, radius: float | None) -> tuple[Finding, ...]:
    if radius is None or not isinstance(sample, StoredSample):
        return ()
    short = np.count_nonzero(sample.lists.distances[:, -1] < radius)
    if not short or sample.deepest + 1 == sample.lists.reference_size:
        return ()
    message = f"The stored neighbours of {counted(short, 'row')} end inside the radius"
    if sample.is_counted:
        raise InputError(f"{message}; search with a larger k, or pass the points.")
    message += "; if more lie within it, those rows' estimates are too low."
    return (Finding("lists_cut_short", message, doubt=True),)
