"""The general regularly varying family: weighted log counts over weighted log radii."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from intdim.arrays import Array
from intdim.estimators.tail._tail import Tail, gamma_quantile
from intdim.findings import InputError, require_choice, require_integer

Weights = Sequence[float] | str | None


def by_ranks(ranks: Sequence[int], weights: Weights, k: int) -> Tail:
    """Radii at the given neighbours, each compared with the last."""
    numbers = np.array([require_integer("Each rank", rank, 1) for rank in np.ravel(ranks)])
    if not len(numbers) or numbers.max() >= k or len(set(numbers)) < len(numbers):
        raise InputError(f"ranks must be distinct and below k = {k}.")
    family = _Ranks(numbers, _weights(weights, numbers / k - 1))
    return Tail(family.estimate, family.mean, family.quantile, least_k=int(numbers.max()) + 1)


def by_offsets(offsets: Sequence[float], weights: Weights) -> Tail:
    """Radii (1 + offset) x, each compared with x, which is set so that all fit in the tail."""
    shifts = _numbers("offsets", offsets)
    if np.any(shifts <= -1) or not shifts.all() or len(set(shifts)) < len(shifts):
        raise InputError("offsets must be distinct, above -1 and not 0.")
    alpha = _weights(weights, shifts)
    radii = np.append(1 + shifts, 1)
    family = _Radii(radii / radii.max(), np.append(alpha, -alpha.sum()))
    return Tail(family.estimate, family.mean, family.quantile)


def least_variance_weights(offsets: Array) -> Array:
    """S^-1 tau, with S_ab = min(|tau_a|, |tau_b|) where the signs agree (the paper's Lemma 2)."""
    sizes = np.abs(offsets)
    covariance = np.minimum.outer(sizes, sizes) * (np.outer(offsets, offsets) > 0)
    return np.linalg.solve(covariance, offsets)


def _weights(weights: Weights, offsets: Array) -> Array:
    if weights is None or isinstance(weights, str):
        choice = require_choice("weights", weights or "equal", ("equal", "least_variance"))
        return np.ones(len(offsets)) if choice == "equal" else least_variance_weights(offsets)
    alpha = _numbers("weights", weights)
    if len(alpha) != len(offsets) or not alpha.any():
        raise InputError(f"weights must be {len(offsets)} numbers, not all zero.")
    return alpha


def _numbers(name: str, values: Sequence[float]) -> Array:
    numbers = np.ravel(values)
    if numbers.dtype.kind not in "iuf" or not len(numbers) or not np.isfinite(numbers).all():
        raise InputError(f"{name} must be a list of finite numbers.")
    return numbers.astype(float)


@dataclass(frozen=True, eq=False)
class _Ranks:
    """The pivot is a weighted sum of independent exponentials; a gamma law matches two moments."""

    ranks: Array
    weights: Array

    def estimate(self, distances: Array) -> Array:
        radii = np.log(distances[..., -1:] / distances[..., self.ranks - 1])
        return self.weights @ np.log(distances.shape[-1] / self.ranks) / (radii @ self.weights)

    def _terms(self, k: int) -> Array:
        below = np.cumsum(np.bincount(self.ranks, self.weights, minlength=k))[1:]
        return below / np.arange(1, k) / (self.weights @ np.log(k / self.ranks))

    def mean(self, dimension: Array, k: int) -> float:
        return float(self._terms(k).sum())

    def quantile(self, dimension: Array, k: int, probability: float) -> Array:
        terms = self._terms(k)
        return terms.sum() * gamma_quantile(terms.sum() ** 2 / (terms @ terms), probability)


@dataclass(frozen=True, eq=False)
class _Radii:
    """Counts are multinomial; the interval is the paper's Theorem 4 at finite offsets."""

    radii: Array
    weights: Array

    def estimate(self, distances: Array) -> Array:
        ratios = distances[..., :-1] / distances[..., -1:]
        counts = np.stack([(ratios <= radius).sum(axis=-1) for radius in self.radii], axis=-1)
        return np.log(counts) @ self.weights / (self.weights @ np.log(self.radii))

    def _relative_variance(self, dimension: Array, k: int) -> Array:
        larger = np.maximum.outer(self.radii, self.radii).ravel()
        # No count that gave an estimate was below one.
        shares = np.maximum(larger ** dimension[:, None], 1 / k)
        variance = (1 / shares - 1) @ np.outer(self.weights, self.weights).ravel() / (k - 1)
        return variance / (dimension * (self.weights @ np.log(self.radii))) ** 2

    def mean(self, dimension: Array, k: int) -> Array:
        return 1 + self._relative_variance(dimension, k)

    def quantile(self, dimension: Array, k: int, probability: float) -> Array:
        return gamma_quantile(1 / self._relative_variance(dimension, k), probability)
