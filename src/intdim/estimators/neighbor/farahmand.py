import numpy as np

from intdim.estimators.neighbor._ratios import doubling_dimensions
from intdim.estimators.registry import Fit, register
from intdim.estimators.shared.guards import guarded_mean, present
from intdim.findings import require_choice
from intdim.neighbors.sample import Sample


@register(
    citation="Farahmand, Szepesvari and Audibert (2007), Manifold-adaptive dimension estimation, "
    "ICML",
    needs="neighbors",
    local=True,
    integer=lambda options: options.get("aggregate") is None,
    sensitive_to=("columns",),
)
def farahmand(sample: Sample, *, k: int = 20, rule: str = "average") -> Fit:
    """The growth of the radius as the number of neighbours doubles, averaged or put to a vote.

    A point's estimate is ln(k / h) / ln(r_k / r_h) with h = ceil(k / 2). `rule="average"` rounds
    their mean, each capped at the number of columns; "vote" takes the commonest rounded value.
    A few local values are huge, so their mean is too high; `aggregate="median"` is not.
    """
    local = doubling_dimensions(sample.neighbors(k).distances, k)
    capped = np.minimum(present(local), sample.columns or np.inf)
    if require_choice("rule", rule, ("average", "vote")) == "average":
        return Fit(max(np.round(guarded_mean(capped)), 1), local)
    values, votes = np.unique(np.maximum(capped.round(), 1), return_counts=True)
    return Fit(values[np.argmax(votes)], local)
