import numpy as np

from intdim.estimators.neighbor._likelihood import log_sums
from intdim.estimators.registry import Fit, register
from intdim.estimators.shared.guards import guarded_mean, present, untied
from intdim.findings import Finding, require_between
from intdim.neighbors.sample import Sample

_MOST_SWEEPS, _SETTLED = 1000, 1e-5


@register(
    citation="Das Gupta and Huang (2010), Regularized maximum likelihood for intrinsic dimension "
    "estimation, UAI",
    needs="distances",
    local=True,
    sensitive_to=("queries",),
)
def regularized_mle(sample: Sample, *, k: int = 10, weight: float = 2.0) -> Fit:
    """Levina and Bickel's local estimates, each drawn towards those of its neighbours.

    A point's likelihood is penalised by `weight` times the Poisson divergence from the mean m0 of
    its neighbours' estimates, so m = (k - 1 + weight m0) / (S + weight), swept until it settles.
    The update is a reconstruction from the paper's idea, not confirmed to be the paper's own.
    It blurs borders between parts of different dimension.
    """
    if weight != 0:
        require_between("weight", weight, 0)
    lists = sample.neighbors(k)
    sums = log_sums(lists.distances, k)[:, 0]
    local = np.full(len(sums), (k - 1) / present(untied(sums)).mean())
    for _ in range(_MOST_SWEEPS):
        before, local = (
            local,
            (k - 1 + weight * local[lists.numbers].mean(axis=1)) / (sums + weight),
        )
        if not weight or np.all(np.abs(local - before) <= _SETTLED * local):
            local[np.isnan(untied(sums + weight))] = np.nan
            return Fit(guarded_mean(local), local)
    message = "The local estimates were still changing after 1,000 sweeps; try a smaller weight."
    return Fit(guarded_mean(local), local, findings=(Finding("not_converged", message, True),))
