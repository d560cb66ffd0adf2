"""Levina and Bickel's likelihood over a range of ranks, for distances of any kind."""

import numpy as np

from intdim.arrays import Array
from intdim.estimators.neighbor._ranks import lowest_rank
from intdim.estimators.registry import Fit
from intdim.estimators.shared.guards import guarded_mean, present, untied
from intdim.findings import require_choice, require_flag


def log_sums(distances: Array, k_min: int) -> Array:
    """S_k = sum of ln(r_k / r_j) over j < k, in one column for each k from `k_min` up."""
    gaps = np.log(distances[:, 1:] / distances[:, :-1])
    gaps *= np.arange(1, distances.shape[1])
    return np.cumsum(gaps, axis=1)[:, k_min - 2 :]


def fit_range(distances: Array, k_min: int | None, unbiased: bool, pooling: str) -> Fit:
    inverse = require_choice("pooling", pooling, ("mean", "inverse")) == "inverse"
    # The inverse of the (k - 1) form is already unbiased.
    lost = 2 if require_flag("unbiased", unbiased) and not inverse else 1
    k = distances.shape[1]
    ranks = np.arange(lowest_rank(k_min, k, lost + 1), k + 1)
    sums = log_sums(distances, ranks[0])
    local = np.mean((ranks - lost) / untied(sums), axis=1)
    if not inverse:
        return Fit(guarded_mean(local), local)
    present(local)
    return Fit(float(np.mean((ranks - 1) / sums[np.isfinite(sums[:, -1])].mean(axis=0))), local)
