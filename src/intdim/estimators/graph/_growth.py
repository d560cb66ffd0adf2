"""The growth of a graph's length with the number of points: L = c n^(1 - power / d)."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from intdim.arrays import Array
from intdim.estimators.registry import Fit
from intdim.estimators.shared.guards import outlier_fence
from intdim.estimators.shared.lines import slope
from intdim.findings import Finding, InputError, require_between, require_integer
from intdim.neighbors.sample import Sample

_NOISY = 0.1


@dataclass(frozen=True)
class Growth:
    """`lengths` has the axes (repeat, draw, size)."""

    sizes: Array
    lengths: Array
    power: float

    def fit(self, unit: float, log_constant: Callable[[int], float] | None = None) -> Fit:
        """The mean of the repeats' estimates. `log_constant(d)` is ln c at unit density."""
        logs = np.log(self.sizes)
        shortfalls = 1 - slope(logs, np.log(self.lengths.mean(axis=1)))
        if not np.all(shortfalls > 1e-6):
            raise InputError(
                "The graph's length grows as fast as the number of points, so it gives no "
                "dimension: the distances are tied, or the subsamples too few or too alike in size."
            )
        dimension = float(np.mean(self.power / shortfalls))
        mean_lengths = self.lengths.mean(axis=(0, 1))
        details = {
            "sizes": self.sizes,
            "log_lengths": np.log(mean_lengths) + self.power * np.log(unit),
        }
        if log_constant is not None:
            # The paper's entropy is that of a manifold, so of the nearest whole dimension.
            whole = max(round(dimension), 1)
            order = 1 - self.power / whole
            intercept = details["log_lengths"][-1] - order * logs[-1]
            entropy = (intercept - log_constant(whole)) / (1 - order)
            details |= {"entropy": float(entropy), "entropy_order": order}
        return Fit(dimension, details=details, findings=self._noise())

    def _noise(self) -> tuple[Finding, ...]:
        shortfalls = 1 - slope(np.log(self.sizes), np.log(self.lengths)).ravel()
        if len(shortfalls) < 2:
            return ()
        error = shortfalls.std(ddof=1) / np.sqrt(len(shortfalls)) / abs(shortfalls.mean())
        if error < _NOISY:
            return ()
        message = (
            f"The choice of subsamples alone moves the estimate by about {error:.0%}; "
            "raise draws, or lower smallest."
        )
        return (Finding("not_converged", message, doubt=True),)


def subsample_sizes(n: int, smallest: float, count: int, least: int) -> Array:
    """At most `count` geometric sizes, from the share `smallest` of n, or `least`, up to n."""
    start = max(require_between("smallest", smallest, 0, 1) * n, least)
    if start > n - 1:
        raise InputError(
            f"Subsamples from {start:,.0f} to all {n:,} points do not differ in size; this takes "
            f"at least {least + 1} distinct rows, and a lower value of smallest."
        )
    count = min(require_integer("sizes", count, 2), n)
    return np.unique(np.geomspace(start, n, count).round().astype(np.int64))


def sampled_lengths(
    sample: Sample, length: Callable[[Array], float], sizes: Array, draws: int, repeats: int
) -> Array:
    """`length(kept)` on random subsamples, drawn without replacement.

    The subsamples of one draw are nested, which leaves the mean lengths as they are and cancels
    much of the noise in their slope.
    """
    shape = require_integer("repeats", repeats, 1), require_integer("draws", draws, 1)
    whole = length(np.ones(len(sample), bool))

    def draw(rng: np.random.Generator) -> list[float]:
        places = rng.permutation(len(sample))
        return [length(places < size) for size in sizes[:-1]] + [whole]

    streams = sample.rng().spawn(shape[0] * shape[1])
    return np.reshape(sample.runtime.map(draw, streams, "Subsampling"), (*shape, -1))


def tree_length(edges: Array, power: float) -> Any:
    """Edges to strays and between clusters are cut short, or they alone would set the length."""
    return np.sum(np.minimum(edges, outlier_fence(edges)[..., None]) ** power, axis=-1)


@lru_cache(maxsize=64)
def rank_weights(n: int, sizes: tuple[int, ...], k: int, depth: int) -> Array:
    """With axes (rank, size), what turns total distances by rank into expected graph lengths.

    A point's j-th neighbour is one of its k nearest in a subsample if both are drawn, and fewer
    than k of the j - 1 before it. Ranks past `depth` are given the last one's distance.
    """
    drawn = np.array(sizes)
    # The chance that 0..k-1 of the neighbours so far were drawn, given that the point was.
    before, so_far = np.zeros((k, len(drawn))), np.arange(k)[:, None]
    before[0], weights = 1, np.empty((depth, len(drawn)))
    for rank in range(depth):
        taken = before * (drawn - 1 - so_far) / (n - 1 - rank)
        weights[rank] = taken.sum(axis=0)
        before -= taken
        before[1:] += taken[:-1]
    weights[-1] += k - weights.sum(axis=0)
    return weights * drawn / n


def log_ball_volume(dimension: int) -> float:
    from scipy.special import gammaln

    return float(dimension / 2 * np.log(np.pi) - gammaln(dimension / 2 + 1))
