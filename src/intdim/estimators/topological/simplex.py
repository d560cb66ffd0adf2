from functools import partial

import numpy as np

from intdim.arrays import Array
from intdim.estimators.registry import Fit, register
from intdim.estimators.shared.patches import products
from intdim.findings import Finding, require_between, require_choice
from intdim.neighbors.sample import Sample


@register(
    citation="Li, Guo and Xiao (2009), Intrinsic dimensionality estimation within neighborhood "
    "convex hull, International Journal of Pattern Recognition and Artificial Intelligence",
    needs="coordinates",
    local=True,
    integer=True,
    costly=True,
)
def simplex(
    sample: Sample,
    *,
    k: int = 30,
    threshold: float = 0.01,
    thickness: float = 0.05,
    variant: str = "mode",
) -> Fit:
    """One less than the number of neighbours needed to rebuild a point as their weighted mean.

    Each point is approximated by a convex combination of its `k` neighbours, and weights above
    `threshold` mark the corners of a simplex, which has d + 1. With `variant="mode"` the commonest
    count wins; with "weights", the sorted weights are averaged over the points and then counted.

    Any noise, even rounding, would add corners, so we first drop the directions in which a
    neighbourhood is thinner than `thickness` times its widest; more noise still inflates the
    count. In high dimension most points lie outside their neighbours' hull, which lowers it. This
    is a reconstruction. The cost is a search and n small non-negative least-squares problems.
    """
    threshold = require_between("threshold", threshold, 0, 0.5)
    require_choice("variant", variant, ("mode", "weights"))
    solve = partial(convex_weights, thickness=require_between("thickness", thickness, 0, 1))
    weights = sample.map_offsets(solve, sample.neighbors(k).numbers)
    outside = np.mean(weights.sum(axis=1) < 1 - 1e-9)
    weights /= weights.sum(axis=1, keepdims=True)
    local = np.maximum(np.count_nonzero(weights > threshold, axis=1) - 1, 1)
    if variant == "mode":
        count = int(np.argmax(np.bincount(local)))
    else:
        count = max(int(np.sum(np.sort(weights, axis=1).mean(axis=0) > threshold)) - 1, 1)
    if outside < 0.5 or count < 4:
        return Fit(count, local.astype(float))
    message = (
        f"{outside:.0%} of the points lie outside the hull of their neighbours, as in noisy, "
        "curved or high-dimensional data, so the count of corners is unreliable."
    )
    return Fit(count, local.astype(float), findings=(Finding("outside_hull", message, doubt=True),))


def convex_weights(offsets: Array, thickness: float) -> Array:
    """For each centre, the weights of the point of its neighbours' hull that is nearest to it.

    They sum to 1 / (1 + r^2), with r the distance to the hull over that to the last neighbour.
    """
    from scipy.optimize import nnls

    # Minimising |A w|^2 + (1 - sum w)^2 gives a multiple of the constrained solution, and an
    # active-set solver gives one with the fewest corners where there are many.
    centres, k, columns = offsets.shape
    offsets = offsets / np.linalg.norm(offsets[:, -1], axis=1)[:, None, None]
    values, vectors = np.linalg.eigh(products(offsets))
    systems = (offsets @ vectors if k > columns else vectors * np.sqrt(abs(values))[:, None]).mT
    systems = systems * (values > thickness**2 * values[:, -1:])[..., None]
    systems = np.concatenate([np.ones((centres, 1, k)), systems], axis=1)
    target = np.eye(systems.shape[1])[0]
    return np.array([nnls(system, target, maxiter=50 * k)[0] for system in systems])
