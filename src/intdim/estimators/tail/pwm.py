from functools import partial

import numpy as np

from intdim.arrays import Array
from intdim.estimators.registry import Fit, register
from intdim.estimators.tail._moments import MomentPivot
from intdim.estimators.tail._tail import CITATION, Tail, batched, depth, fit_tail
from intdim.findings import require_integer
from intdim.neighbors.sample import Sample


def _tail(order: int, **options: int) -> Tail:
    order = require_integer("order", order, 0)
    pivot = MomentPivot(order + 1, partial(_inflation, order))
    return Tail(partial(_estimate, order), pivot.mean, pivot.quantile, least_k=order + 2)


@register(
    citation=CITATION, needs="neighbors", local=True, depth=depth, least_k=3, batch=batched(_tail)
)
def pwm(sample: Sample, *, k: int = 100, radius: float | None = None, order: int = 1) -> Fit:
    """Probability-weighted moments of the distances to the nearest neighbours.

    The paper leaves the weights open. These are the unbiased ones, which make (order + 1) times the
    moment the mean, over all sets of order + 1 neighbours, of the largest r_i / r_k. The paper
    gives no variance; this one is Hoeffding's for that U-statistic.
    """
    return fit_tail(sample, _tail(order), k, radius)


def _estimate(order: int, distances: Array) -> Array:
    n = distances.shape[-1] - 1
    steps = np.arange(order)[:, None]
    weights = np.prod(np.maximum(np.arange(n) - steps, 0) / (n - 1 - steps), axis=0)
    moment = np.einsum("...j,j->...", distances[..., :-1], weights) / (n * distances[..., -1])
    return moment / (1 - (order + 1) * moment)


def _inflation(order: int, dimension: Array) -> Array:
    return ((order + 1) * dimension + 1) ** 2 / (dimension * ((2 * order + 1) * dimension + 2))
