from typing import Any

import numpy as np

from intdim.arrays import Array
from intdim.estimators.registry import Fit, register
from intdim.estimators.tail._tail import CITATION, Tail, batched, depth, fit_tail, gamma_quantile
from intdim.neighbors.sample import Sample


def _tail(**options: int) -> Tail:
    return Tail(hill, _pivot_mean, _pivot_quantile)


@register(
    citation=CITATION,
    needs="neighbors",
    advice="The dimension at each point; the least noisy from neighbour distances alone.",
    local=True,
    depth=depth,
    batch=batched(_tail),
)
def mle(sample: Sample, *, k: int = 100, radius: float | None = None) -> Fit:
    """Maximum likelihood on the distances to the nearest neighbours (the Hill estimator).

    The estimate is (k - 1) / S with S = sum ln(r_k / r_i). S is Gamma(k - 1, rate d), so the
    interval is exact; the paper's normal interval is its limit.
    """
    return fit_tail(sample, _tail(), k, radius)


def hill(distances: Array, library: Any = np) -> Array:
    """`library` is NumPy, or PyTorch for tensors."""
    ratios = distances[..., :-1] / distances[..., -1:]
    return -ratios.shape[-1] / library.einsum("...j->...", library.log(ratios))


def _pivot_mean(dimension: Array, k: int) -> float:
    return 1.0


def _pivot_quantile(dimension: Array, k: int, probability: float) -> Array:
    return gamma_quantile(k - 1, probability)
