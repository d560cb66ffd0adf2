from functools import partial

from intdim.arrays import Array
from intdim.estimators.registry import Fit, register
from intdim.estimators.tail._moments import MomentPivot
from intdim.estimators.tail._tail import CITATION, Tail, batched, depth, fit_tail
from intdim.findings import require_between
from intdim.neighbors.sample import Sample


def _tail(order: float, **options: int) -> Tail:
    order = require_between("order", order, 0)
    pivot = MomentPivot(1 / order, partial(_inflation, order))
    return Tail(partial(by_moments, order), pivot.mean, pivot.quantile)


@register(citation=CITATION, needs="neighbors", local=True, depth=depth, batch=batched(_tail))
def mom(sample: Sample, *, k: int = 100, radius: float | None = None, order: float = 1) -> Fit:
    """Method of moments on the distances to the nearest neighbours.

    With m the mean of (r_i / r_k)^order, the estimate is order * m / (1 - m). The variance printed
    in the paper has a stray d^2; the one used here agrees with simulation.
    """
    return fit_tail(sample, _tail(order), k, radius)


def by_moments(order: float, distances: Array) -> Array:
    moment = ((distances[..., :-1] / distances[..., -1:]) ** order).mean(axis=-1)
    return order * moment / (1 - moment)


def _inflation(order: float, dimension: Array) -> Array:
    ratio = order / dimension
    return 1 + ratio**2 / (1 + 2 * ratio)
