"""The law of the true dimension given every view, and the answer and interval that it implies."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np

from intdim.arrays import Array
from intdim.estimators.default._features import Features
from intdim.estimators.default._network import BUMPS, forward, standardized

# A smooth manifold and a fractal this close to its dimension cannot be told apart.
_INTEGER_WIDTH = 0.008
# Where no whole number shows, this much belief in no gap decides for the steady, unlearned answer.
_PLAUSIBLE = 0.2
_LOGISTIC_PER_DEVIATION = np.sqrt(3) / np.pi
GRID = np.linspace(np.log(0.02), np.log(30_000), 5000)
_BETWEEN, _GAPLESS = 0, -1


@dataclass(frozen=True, eq=False)
class Law:
    """A mixture of logistic bumps in log dimension."""

    shares: Array
    centres: Array
    widths: Array

    @cached_property
    def below(self) -> Array:
        """The probability below each log dimension of `GRID`."""
        felt = self.shares > 1e-6 * self.shares.max()
        steps = np.tanh((GRID[:, None] - self.centres[felt]) / (2 * self.widths[felt]))
        return (1 + steps) @ self.shares[felt] / (2 * self.shares[felt].sum())

    def quantile(self, probability: float | Array) -> Array:
        return np.exp(np.interp(probability, self.below, GRID))

    def __call__(self, level: float) -> tuple[float, float]:
        low, high = self.quantile(np.array([1 - level, 1 + level]) / 2)
        return float(low), float(high)


@dataclass(frozen=True, eq=False)
class Posterior:
    """`view` numbers the view that most of the answer comes from.

    `blur` is the size of the noise that is believed in there, over the distance between neighbours.
    """

    law: Law
    dimension: float
    kind: Literal["whole", "effective", "fractional"]
    view: int
    blur: float


def infer(
    given: Sequence[Features], errors: Sequence[float], weights: dict[str, Array]
) -> Posterior:
    """Average the ensemble's laws, so that members that disagree widen the interval.

    `errors` are those of the views' effective dimensions.
    """
    anchors = np.array([view.anchor for view in given])[:, None]
    candidates = np.array([view.candidates for view in given])
    summary, rows = standardized(np.array([v.summary for v in given]), weights, "summary"), None
    if candidates.size:
        rows = standardized(np.array([view.rows for view in given]), weights, "rows")[None]
    outputs = forward(weights, summary[None], rows)
    shares = _softmax(outputs["trust"])[..., None] * _softmax(outputs["logits"])

    def by_part(bumps: Array | float, gapless: Array | float, whole: Array | float) -> Array:
        table = np.empty(shares.shape)
        table[..., :BUMPS], table[..., BUMPS : BUMPS + 1] = bumps, gapless
        table[..., BUMPS + 1 :] = whole
        return table

    spreads = _LOGISTIC_PER_DEVIATION * np.array(errors)[:, None] + _INTEGER_WIDTH / 2
    law = Law(
        shares / len(shares),
        by_part(anchors + outputs["centres"], anchors, np.log(candidates)),
        by_part(outputs["widths"], spreads, _INTEGER_WIDTH),
    )
    dimension, kind, backing = _decide(law, by_part(_BETWEEN, _GAPLESS, candidates).astype(int))
    view = int(backing.sum(axis=(0, 2)).argmax())
    is_noisy = kind != "effective" and outputs["noisy"][:, view].mean() > 0
    blur = float(np.exp(outputs["blur"][:, view].mean())) * is_noisy
    return Posterior(
        _with_surprise(law, dimension, *weights["surprise"]), dimension, kind, view, blur
    )


def _decide(
    law: Law, labels: Array
) -> tuple[float, Literal["whole", "effective", "fractional"], Array]:
    """The answer, its kind, and the shares that back it."""
    gapless = law.shares * (labels == _GAPLESS)
    rest = law.shares - gapless
    by_integer = np.bincount(labels.clip(0).ravel(), rest.ravel(), minlength=2)[1:]
    if by_integer.max() > max(rest.sum() / 2, gapless.sum()):
        whole = int(by_integer.argmax()) + 1
        return float(whole), "whole", rest * (labels == whole)
    if gapless.sum() > _PLAUSIBLE:
        view = gapless.sum(axis=(0, 2)).argmax()
        return float(np.exp(law.centres[0, view, BUMPS])), "effective", gapless
    # The value of least expected relative error is the median under weights 1 / d.
    tilted = replace(law, shares=law.shares * np.exp(-law.centres))
    return float(tilted.quantile(0.5)), "fractional", rest


def _with_surprise(law: Law, dimension: float, share: float, width: float) -> Law:
    """Keep belief back for unknown kinds of data, as much as held-out families showed a need of."""
    shares = np.append(law.shares * (1 - share), share)
    return Law(shares, np.append(law.centres, np.log(dimension)), np.append(law.widths, width))


def _softmax(logits: Array) -> Array:
    odds = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return odds / odds.sum(axis=-1, keepdims=True)
