"""The calibrated model: from a series' evidence to its kind and a law for its dimension.

`forward` uses only operations that NumPy and PyTorch share, so training runs this same code.
"""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from scipy.special import ndtri, softmax

from intdim.arrays import Array
from intdim.estimators.series._embedding import SIZES
from intdim.estimators.series._evidence import OCTAVES, PER_CELL

KINDS = ("noise", "regular", "chaos")
#: The model gives the log dimension's quantiles at these probabilities.
PROBABILITIES = np.array([0.025, 0.1, 0.25, 0.5, 0.75, 0.9, 0.975])
MIDDLE = len(PROBABILITIES) // 2
CELLS = 3 * len(SIZES)
WEIGHTS = Path(__file__).with_name("weights.npz")

_CELL = np.arange(CELLS)
# Each cell with those of the next smaller and larger size and the next lower and higher density.
_AROUND = np.c_[
    _CELL,
    np.where(_CELL < 3, _CELL, _CELL - 3),
    np.where(_CELL >= CELLS - 3, _CELL, _CELL + 3),
    _CELL - (_CELL % 3 > 0),
    _CELL + (_CELL % 3 < 2),
]


@dataclass(frozen=True, eq=False)
class Belief:
    """The chance of each kind, and the quantiles of the log dimension if it is an attractor."""

    chances: dict[str, float]
    quantiles: Array

    @property
    def kind(self) -> str:
        if self.chances["noise"] > 0.5:
            return "noise"
        return max(KINDS[1:], key=self.chances.__getitem__)

    def quantile(self, probability: float) -> float:
        """Straight lines against the normal quantile, which go on past the outermost."""
        known, asked = ndtri(PROBABILITIES), ndtri(probability)
        at = int(np.clip(np.searchsorted(known, asked), 1, len(known) - 1))
        slope = (self.quantiles[at] - self.quantiles[at - 1]) / (known[at] - known[at - 1])
        return float(np.exp(self.quantiles[at] + slope * (asked - known[at])))


def inputs(evidence: Array, weights: dict[str, Array]) -> tuple[Array, Array, Array]:
    """For rows of evidence: all of it and each cell's surroundings, scaled; the log dimensions."""
    cells = evidence[:, : CELLS * PER_CELL].reshape(-1, CELLS, PER_CELL)
    scaled = ((cells - weights["cell_mean"]) / weights["cell_spread"]).clip(-5, 5)
    around = scaled[:, _AROUND].reshape(len(cells), CELLS, -1)
    whole = ((evidence - weights["mean"]) / weights["spread"]).clip(-5, 5)
    return whole, around, cells[..., :OCTAVES].clip(-2, 3)


def forward(
    weights: dict[str, Any], whole: Any, around: Any, readings: Any, xp: Any = np
) -> tuple[Any, Any]:
    """The kinds' logits and the quantiles, for each row.

    Each size, density and octave offers its own reading with a correction, and the median is
    their weighted mean. So the model learns where the plateau is, not the dimensions by heart.
    """

    def linear(name: str, values: Any) -> Any:
        return values @ weights[name] + weights[name + "_bias"]

    context = linear("whole", whole).clip(0)
    hidden = linear("around", around) + weights["place"] + linear("context", context)[:, None]
    hidden = hidden.clip(0) + linear("hidden", hidden.clip(0)).clip(0)
    offers = linear("offer", hidden)
    trust = xp.exp(offers[..., :OCTAVES].clip(-15, 15))
    trust = trust / trust.sum((1, 2))[:, None, None]
    median = (trust * (readings + 0.2 * offers[..., OCTAVES:])).sum((1, 2))[:, None]
    trusted = (trust.sum(2)[..., None] * hidden).sum(1)
    last = linear("last", xp.concatenate([context, trusted, hidden.mean(1), median], 1)).clip(0)
    head = linear("head", last)
    steps = xp.exp(head[:, len(KINDS) + 1 :].clip(-5, 3) - 3)
    median = median + 0.1 * head[:, len(KINDS), None]
    below = [median - steps[:, i:MIDDLE].sum(1)[:, None] for i in range(MIDDLE)]
    above = median + steps[:, MIDDLE:].cumsum(1)
    return head[:, : len(KINDS)], xp.concatenate([*below, median, above], 1)


def believe(evidence: Array, members: list[dict[str, Array]] | None = None) -> list[Belief]:
    """Pool the members, and widen their law as much as their errors on new families asked."""
    members = members or _load()
    logits, quantiles = zip(*(forward(m, *inputs(evidence, m)) for m in members), strict=True)
    chances, medians = softmax(logits, -1).mean(axis=0), np.array(quantiles)[..., MIDDLE, None]
    is_regular = (chances[:, 1] > chances[:, 2]) & (chances[:, 0] <= 0.5)
    widening = members[0]["widening"][is_regular.astype(int)]
    offsets = np.sort(np.mean(quantiles - medians, axis=0) * widening, axis=1)
    # The median of the members is not swayed by the one that never saw this kind of system.
    rows = zip(chances.tolist(), np.median(medians, axis=0) + offsets, strict=True)
    return [Belief(dict(zip(KINDS, shares, strict=True)), law) for shares, law in rows]


@cache
def _load() -> list[dict[str, Array]]:
    with np.load(WEIGHTS, allow_pickle=False) as stored:
        stacked = {name: stored[name].astype(np.float32) for name in stored.files}
    return [dict(zip(stacked, parts, strict=True)) for parts in zip(*stacked.values(), strict=True)]
