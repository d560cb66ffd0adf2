from math import lgamma

import numpy as np

from intdim.estimators.neighbor._ranks import mean_distances
from intdim.estimators.registry import Fit, register
from intdim.estimators.shared.guards import present, untied
from intdim.findings import InputError, require_choice
from intdim.neighbors.sample import Sample

_MOST_ROUNDS, _SETTLED = 100, 1e-9


@register(
    citation="Pettis, Bailey, Jain and Dubes (1979), An intrinsic dimensionality estimator from "
    "near-neighbor information, IEEE TPAMI",
    needs="neighbors",
)
def pettis(sample: Sample, *, k: int = 20, form: str = "regression") -> Fit:
    """The growth of the mean distance to the j-th neighbour with j.

    That mean R_j is proportional to Gamma(j + 1/d) / Gamma(j), nearly j^(1/d). "regression" fits
    ln R_j to ln j for j up to k, corrects for the gamma ratio at that d, and repeats until d
    settles. `form="ratio"` takes the last step alone: R_j / (j (R_k - R_j)) with j = k - 1.
    Points whose k-th distance is past ten times the 95th percentile are left out as outliers.
    """
    means = mean_distances(sample, k)
    if require_choice("form", form, ("regression", "ratio")) == "ratio":
        return Fit(1 / ((k - 1) * present(untied(means[-1:] / means[-2] - 1))[0]))
    log_ranks = np.log(np.arange(1, k + 1))
    centred, slope = log_ranks - log_ranks.mean(), 0.0
    for _ in range(_MOST_ROUNDS):
        gammas = np.array([lgamma(j) - lgamma(j + slope) for j in range(1, k + 1)])
        corrected = np.log(means) + slope * log_ranks + gammas
        before, slope = slope, float(centred @ corrected / (centred @ centred))
        if not slope > 0:
            break
        if abs(slope - before) < _SETTLED * slope:
            return Fit(1 / slope)
    raise InputError("The regression did not settle on this data; try a larger k.")
