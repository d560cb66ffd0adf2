"""The difference between two sets' estimates, and how much of it sampling could explain.

Most estimates move with the number of points, so the larger set is cut into parts of the smaller
one's size. The error comes from reruns on disjoint parts, which share no neighbourhood.
"""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import replace
from functools import partial
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from intdim.arrays import Array
from intdim.estimators.sampling import log_estimates, part_logs, pooled_squares, shuffled
from intdim.findings import Finding, InputError
from intdim.memo import Memo
from intdim.neighbors.sample import Sample
from intdim.results import MOST_CONTRASTED, Difference, Estimate

_MOST_MATCHED, _OTHER_SEEDS = 4, 6
_PART_ROWS, _MOST_PARTS = 5000, 8
#: The rows of a group that are kept for comparing it with the others.
GROUP_ROWS = 4000


class Reading(NamedTuple):
    """A dimension, and rows of values whose scatter within each row is its error.

    `by_parts` holds the error of sampling, and `by_seeds` that of the method's own draws.
    """

    dimension: float
    by_parts: Array
    by_seeds: Array
    is_whole: bool


class Reruns:
    """One method on one set, ready to be run again on parts of it.

    `afresh` settles the default options anew for the part, and `alike` keeps those of the whole.
    The scatter falls as the root of the rows, up to the `most` that the method examines.
    """

    def __init__(
        self,
        estimate: Estimate,
        sample: Sample,
        afresh: Callable[[Sample], float],
        alike: Callable[[Sample], float],
        most: float = np.inf,
    ) -> None:
        self.estimate, self.size, self._sample = estimate, sample.size, sample
        #: The points behind the estimate, before any near-copies were merged.
        self.whole = sample.size
        self._afresh, self._alike, self._most, self._memo = afresh, alike, most, Memo()

    def detached(self) -> "Reruns":
        """For later, on a private copy of a bounded number of rows."""
        rows = np.sort(_in_order(self._sample)[:GROUP_ROWS])
        part = self._sample.subset(rows).detached()
        kept = Reruns(self.estimate, part, self._afresh, self._alike, self._most)
        kept.whole = self.whole
        return kept

    def reading(self, size: int, paired: bool, freedom: int) -> Reading:
        """The estimate from `size` points, with at least `freedom` degrees to its error."""
        count = 1 if paired else min(self.size // size, _MOST_MATCHED)
        dimension = self._memo.get((size, count), lambda: self._mean(size, count))
        by_parts, by_seeds = self._memo.get(freedom, lambda: self._scatter(freedom))
        share = min(self.size / by_parts.shape[1], self._most) / min(size, self._most)
        is_whole = dimension % 1 == 0 and self.estimate.dimension % 1 == 0
        # The parts drew with seeds of their own, so they show that share of the seeds' scatter.
        scales = np.sqrt(np.array([share, max(1 - share, 0)]) / count) * dimension
        return Reading(dimension, by_parts * scales[0], by_seeds * scales[1], is_whole)

    def _mean(self, size: int, count: int) -> float:
        if size == self.whole:
            return self.estimate.dimension
        parts = np.split(_in_order(self._sample)[: size * count], count)
        dimensions = np.exp(log_estimates(self._afresh, self._sample, parts)).round(12)
        if np.isnan(dimensions).all():
            raise InputError(f"{self.estimate.method} gives no estimate from {size:,} points.")
        return float(np.nanmean(dimensions))

    def _scatter(self, freedom: int) -> tuple[Array, Array]:
        sample = self._sample
        parts = int(np.clip(self.size // _PART_ROWS, 2, _MOST_PARTS))
        parts = _MOST_PARTS if sample.reference.window else parts
        by_parts = part_logs(self._alike, sample, parts, -(-freedom // (parts - 1)))

        def with_seed(step: int) -> float:
            return self._alike(replace(sample, seed=sample.seed + step))

        by_seeds = [with_seed(0), with_seed(-1 if sample.seed else 1 << 62)]
        if by_seeds[0] == by_seeds[1]:
            return by_parts, np.zeros((1, _OTHER_SEEDS))
        by_seeds += [with_seed(step) for step in range(1, _OTHER_SEEDS - 1)]
        return by_parts, np.log([by_seeds])


class Calibrated(Reruns):
    """An estimate whose own interval allows for its size, as that of `auto` does."""

    def __init__(self, estimate: Estimate) -> None:
        self.estimate, self.size, self.whole = estimate, estimate.n_used, estimate.n_used

    def detached(self) -> "Reruns":
        return self

    def reading(self, size: int, paired: bool, freedom: int) -> Reading:
        dimension, interval = self.estimate.dimension, self.estimate.confidence_interval()
        reach = min(interval.high - interval.low, 2 * dimension + 1) / 2
        scatter = np.linspace(-1, 1, 4 * freedom)[None]
        scatter *= reach / 1.96 / scatter.std(ddof=1)
        return Reading(dimension, scatter, np.zeros((1, _OTHER_SEEDS)), False)


def contrast(first: Reruns, second: Reruns, paired: bool, freedom: int = 24) -> Difference:
    """The first set's dimension less the second's. Unpaired sets each give half the `freedom`."""
    size, freedom = min(first.size, second.size), freedom if paired else freedom // 2
    a, b = (side.reading(size, paired, freedom) for side in (first, second))
    sources = [a.by_parts, b.by_parts, a.by_seeds, b.by_seeds]
    if paired and not isinstance(first, Calibrated) and a.by_parts.shape == b.by_parts.shape:
        sources = [a.by_parts - b.by_parts, a.by_seeds - b.by_seeds]
    squares, freedoms = np.transpose([pooled_squares(source) for source in sources])
    if not freedoms.all():
        raise InputError(
            f"With {size:,} points there are too few to judge a difference: "
            f"{first.estimate.method} gives no estimate on parts of them."
        )
    # A whole number that never changed in the reruns still might, so count half a change.
    squares[0] += 0.25 * (a.is_whole and b.is_whole)
    variances = squares / freedoms
    total = variances.sum()
    findings: tuple[Finding, ...] = ()
    larger = max(first, second, key=lambda side: side.whole)
    if size < 0.99 * (largest := larger.whole) and not isinstance(larger, Calibrated):
        message = (
            f"Estimates move with the number of points, so both sets were measured on {size:,} "
            f"at a time, though one has {largest:,}."
        )
        findings = (Finding("sizes_matched", message),)
    smaller = min(first, second, key=lambda side: side.size).estimate
    return Difference(
        dimensions=(a.dimension, b.dimension),
        standard_error=float(np.sqrt(total)),
        # Welch and Satterthwaite's, for a sum of variances.
        degrees_of_freedom=float(total**2 / np.sum(variances**2 / freedoms) if total else freedom),
        paired=paired,
        method=smaller.method,
        options=smaller.options,
        n_used=min(size, smaller.n_used),
        findings=findings,
    )


class Contrasts:
    """Every pair of groups, compared when first asked for. A pair with no answer is left out."""

    def __init__(self, groups: Mapping[Hashable, Reruns], paired: bool) -> None:
        self._groups, self._paired, self._memo = groups, paired, Memo()

    def __call__(self) -> dict[tuple[Hashable, Hashable], Difference]:
        return dict(self._memo.get("pairs", self._compare))

    def __reduce__(self) -> Any:
        """A stored result holds the outcome, never the user's rows."""
        return partial, (dict, self() if len(self._groups) <= MOST_CONTRASTED else {})

    def _compare(self) -> dict[tuple[Hashable, Hashable], Difference]:
        found = {}
        for (a, first), (b, second) in combinations(self._groups.items(), 2):
            try:
                found[a, b] = contrast(first, second, self._paired, 8 if self._paired else 12)
            except InputError:
                continue
        return found


def _in_order(sample: Sample) -> Array:
    """At random; but a time series is cut into stretches."""
    return np.arange(sample.size) if sample.reference.window else shuffled(sample, 1 << 20)
