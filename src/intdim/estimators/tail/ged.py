import numpy as np

from intdim.arrays import Array
from intdim.estimators.registry import Fit, register
from intdim.estimators.tail._tail import CITATION, Tail, batched, depth, fit_tail
from intdim.neighbors.sample import Sample


def _tail(**options: int) -> Tail:
    return Tail(_estimate, _pivot_mean, _pivot_quantile)


@register(citation=CITATION, needs="neighbors", local=True, depth=depth, batch=batched(_tail))
def ged(sample: Sample, *, k: int = 100, radius: float | None = None) -> Fit:
    """Generalised expansion dimension, from the distances at ranks k / 2 and k.

    With a = k // 2 the estimate is ln(k / a) / ln(r_k / r_a). The interval is exact, since
    (r_a / r_k)^d is Beta(a, k - a).
    """
    return fit_tail(sample, _tail(), k, radius)


def _estimate(distances: Array) -> Array:
    k = distances.shape[-1]
    return np.log(k / (k // 2)) / np.log(distances[..., -1] / distances[..., k // 2 - 1])


def _pivot_mean(dimension: Array, k: int) -> float:
    return float(np.sum(1 / np.arange(k // 2, k)) / np.log(k / (k // 2)))


def _pivot_quantile(dimension: Array, k: int, probability: float) -> float:
    from scipy.special import betaincinv

    return float(-np.log(betaincinv(k // 2, k - k // 2, 1 - probability)) / np.log(k / (k // 2)))
