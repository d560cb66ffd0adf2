from contextlib import suppress

import numpy as np

from intdim.estimators.neighbor._ranks import lowest_rank
from intdim.estimators.neighbor._ratios import most_likely
from intdim.estimators.registry import Fit, register
from intdim.findings import InputError
from intdim.neighbors.sample import Sample


@register(
    citation="Denti, Doimo, Laio and Mira (2022), The generalized ratios intrinsic dimension "
    "estimator, Scientific Reports",
    needs="neighbors",
    advice="TwoNN at a larger scale: raise k to see past noise.",
)
def gride(sample: Sample, *, k: int = 16, k_min: int | None = None) -> Fit:
    """Maximum likelihood on the ratio of two neighbour distances of any ranks.

    With a = `k_min` (half of k by default), (r_a / r_k)^d is Beta(a, k - a). Points whose two
    distances tie are left out. `details["curve"]` holds the estimates from the ranks (1, 2),
    (2, 4), ... up to k, each with the median distance to its outer neighbour.
    """
    inner, distances = lowest_rank(k_min, k, 1, spare=1), sample.neighbors(k).distances
    dimension, curve = most_likely(distances, inner, k), []
    for outer in (2**power for power in range(1, k.bit_length())):
        ranks, scale = (outer // 2, outer), float(np.median(distances[:, outer - 1])) * sample.unit
        with suppress(InputError):  # these two ranks may tie everywhere
            value = dimension if ranks == (inner, k) else most_likely(distances, *ranks)
            curve.append({"k": outer, "scale": scale, "dimension": value})
    return Fit(dimension, details={"curve": curve})
