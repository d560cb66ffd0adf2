from functools import partial

import numpy as np

from intdim.arrays import Array
from intdim.estimators.neighbor.twonn import pareto_exponent
from intdim.estimators.registry import Fit, register
from intdim.estimators.shared.guards import TIED
from intdim.findings import Finding, InputError, require_between
from intdim.neighbors.sample import Sample
from intdim.runtime import spans

# The share of the outer ball's volume that gives the binomial estimate its least variance.
_BEST_SHARE, _WIDEST_RATIO = 0.2032, 0.975
_LEAST_SIZE, _CELLS_PER_BLOCK = 3, 1 << 17
_MOST_ROUNDS, _SETTLED, _UNSETTLED = 12, 1e-3, 0.03


@register(
    citation="Di Noia, Macocco, Glielmo, Laio and Mira (2024), Beyond the noise: intrinsic "
    "dimension estimation with optimal neighbourhood identification, arXiv:2405.15132",
    needs="distances",
    least_k=5,
    least_rows=6,
)
def abide(sample: Sample, *, k: int = 100, alpha: float = 1e-6) -> Fit:
    """The binomial estimate in the largest neighbourhoods of even density.

    A point's neighbourhood grows, to below k, until a likelihood-ratio test at level `alpha` tells
    its density from that around the next neighbour. Of its points a share tau^d should lie within
    tau times its radius, so d = ln(sum inner / sum outer) / ln tau. The test needs d, so the two
    steps alternate, starting from `twonn`, with tau = 0.2032^(1/d).
    """
    lists = sample.neighbors(k)
    distances, alpha = lists.distances, require_between("alpha", alpha, 0, 1)
    blocks = spans(len(lists), _CELLS_PER_BLOCK // k)
    limits = sample.runtime.map(partial(_passing_limits, distances, lists.numbers, alpha), blocks)
    dimension = pareto_exponent(distances)
    for _ in range(_MOST_ROUNDS):
        ratio = min(_BEST_SHARE ** (1 / dimension), _WIDEST_RATIO)
        count = partial(_count, distances, dimension, ratio)
        inner, outer = np.sum(sample.runtime.map(count, list(zip(blocks, limits, strict=True))), 0)
        if not 0 < inner < outer:
            raise InputError("The neighbours are all about equally far, so abide has no estimate.")
        before, dimension = dimension, float(np.log(inner / outer) / np.log(ratio))
        if abs(dimension / before - 1) < _SETTLED:
            break
    findings: tuple[Finding, ...] = ()
    if abs(dimension / before - 1) > _UNSETTLED:
        message = f"The estimate did not settle: its last step was from {before:.3g}."
        findings = (Finding("not_converged", message, doubt=True),)
    return Fit(
        dimension, details={"mean_neighbors": float(outer / len(lists) + 1)}, findings=findings
    )


def _count(
    distances: Array, dimension: float, ratio: float, block: tuple[slice, Array]
) -> tuple[int, int]:
    """The points within `ratio` of these neighbourhoods' radii, and those within the radii."""
    lists, limits = distances[block[0]], block[1]
    inside = _LEAST_SIZE - 1 + np.count_nonzero(limits > dimension, axis=1)
    radii = lists[np.arange(len(lists)), inside, None]
    return int(np.count_nonzero(lists < ratio * (1 - TIED) * radii)), int(inside.sum())


def _passing_limits(distances: Array, indices: Array, alpha: float, rows: slice) -> Array:
    """For each point and size, the dimension below which the tests so far all pass.

    With t the log ratio of the two j-th distances, the statistic is 4 j ln cosh(d t / 2).
    """
    from scipy.special import chdtri

    sizes = np.arange(_LEAST_SIZE, distances.shape[1] - 1)
    logs = np.abs(np.log(distances[indices[rows, sizes], sizes - 1] / distances[rows, sizes - 1]))
    limits = 2 * np.arccosh(np.exp(chdtri(1, alpha) / (4 * sizes))) / logs
    return np.minimum.accumulate(limits.astype(np.float32), axis=1)
