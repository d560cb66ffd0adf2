import numpy as np

from intdim.estimators.neighbor._ranks import lowest_rank, mean_distances
from intdim.estimators.registry import Fit, register
from intdim.estimators.shared.guards import present, untied
from intdim.neighbors.sample import Sample


@register(
    citation="Verveer and Duin (1995), An evaluation of intrinsic dimensionality estimators, "
    "IEEE TPAMI",
    needs="neighbors",
    least_k=3,
    least_rows=4,
)
def verveer_duin(sample: Sample, *, k: int = 20, k_min: int = 2) -> Fit:
    """Pettis's formula for mean neighbour distances, solved in one step over a range of ranks.

    With R_j the mean distance to the j-th neighbour and E_j = R_(j+1) - R_j, the estimate is
    sum(E_j R_j / j) / sum(E_j^2) for j from `k_min` to k - 1. Noise in E_j makes it too low on
    small samples. Far outliers are left out, as in `pettis`.
    """
    ranks = np.arange(lowest_rank(k_min, k, 1, spare=1), k)
    means = mean_distances(sample, k)[ranks[0] - 1 :]
    present(untied(np.log(means[-1:] / means[0])))
    steps = np.diff(means)
    return Fit(steps @ (means[:-1] / ranks) / (steps @ steps))
