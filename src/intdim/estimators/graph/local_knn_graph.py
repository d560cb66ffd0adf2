import numpy as np

from intdim.arrays import Array
from intdim.estimators.graph._growth import rank_weights, subsample_sizes
from intdim.estimators.registry import Fit, register
from intdim.estimators.shared.lines import slope
from intdim.findings import InputError, require_between, require_integer
from intdim.neighbors.sample import Sample

# On uniform flat data, ln d moves by more than this over the root of the smaller patch's size in
# at most about 1 step in 100.
_CHANCE_CHANGE = 1.5


@register(
    citation="Costa, Girotra and Hero (2005), Estimating local intrinsic dimension with k-nearest "
    "neighbor graphs, IEEE SSP; Carter, Raich and Hero (2010), IEEE Transactions on Signal "
    "Processing",
    needs="coordinates",
    local=True,
    least_k=8,
    least_rows=12,
)
def local_knn_graph(
    sample: Sample,
    *,
    k: int = 60,
    k_min: int | None = None,
    graph_k: int = 3,
    power: float = 1.0,
) -> Fit:
    """The whole dimension at each point, from the growth of a neighbour graph on its patch.

    On a point's nearest neighbours, the length L of the graph of `graph_k` neighbours is averaged
    exactly over all subsamples of each size s from half the patch up. The value is the whole d for
    which c s^(1 - power / d) fits L best by least squares; the overall estimate is their mean.

    The patch adapts: it starts at `k_min` points (half of k by default) and grows by steps of
    about 1.4 towards `k`, stopping before a step that changes the dimension by more than chance
    would, as when it meets another manifold. This rule is a reconstruction; k_min = k gives the
    fixed patch. A patch is mostly edge, so values are too low past three dimensions. Carter's
    remedies for noise and bias are the options `smooth` and `aggregate="depth"`.
    """
    power, graph_k = require_between("power", power, 0, 10), require_integer("graph_k", graph_k, 1)
    least = graph_k + 3
    k_min = max(k // 2, least) if k_min is None else require_integer("k_min", k_min, least)
    if k_min > k:
        raise InputError(f"k must be at least k_min and graph_k + 3, so {k_min} here; not {k}.")
    steps = int(np.ceil(2 * np.log2(k / k_min) - 0.2))
    patches = np.unique(np.geomspace(k, k_min, steps + 1).round().astype(int))
    candidates = np.arange(1, min(sample.reference.columns, k) + 1)

    def estimate(offsets: Array) -> Array:
        squares = _squared_distances(offsets)
        chosen, previous = np.empty(len(offsets)), np.empty(len(offsets))
        growing = np.ones(len(offsets), bool)
        for step, patch in enumerate(patches):
            sizes, lengths = patch_lengths(squares[:, :patch, :patch], graph_k, power)
            shortfall = 1 - slope(np.log(sizes), np.log(lengths))
            if step:
                change = np.abs(np.log(shortfall / previous))
                growing &= ~(change > _CHANCE_CHANGE / np.sqrt(patches[step - 1]))
            best = best_whole_fit(sizes, lengths, 1 - power / candidates)
            chosen[growing] = np.where(shortfall > 1e-6, candidates[best], np.nan)[growing]
            previous = shortfall
        return chosen

    local = sample.map_offsets(estimate, sample.neighbors(k).numbers)
    found = local[~np.isnan(local)]
    return Fit(found.mean() if len(found) else np.nan, local)


def patch_lengths(squares: Array, graph_k: int, power: float) -> tuple[Array, Array]:
    """Subsample sizes, and each patch's mean graph length at them, from its squared distances."""
    n = squares.shape[1]
    sizes = subsample_sizes(n, 0.5, 5, graph_k + 1)
    # A half sample all but never reaches further down the ranks.
    depth = min(n - 1, 3 * graph_k + 12)
    nearest = np.sort(squares, axis=2)[:, :, 1 : depth + 1]
    totals = (nearest ** (power / 2)).sum(axis=1)
    return sizes, totals @ rank_weights(n, tuple(sizes), graph_k, depth)


def best_whole_fit(sizes: Array, lengths: Array, exponents: Array) -> Array:
    """The least-squares fit is the curve at the smallest angle to the lengths."""
    curves = sizes[:, None] ** exponents
    return np.argmax(lengths @ (curves / np.linalg.norm(curves, axis=0)), axis=1)


def _squared_distances(offsets: Array) -> Array:
    offsets -= offsets[:, :1].copy()  # a far centre would otherwise cost the patch its digits
    grams = offsets @ offsets.mT
    norms = np.einsum("ijj->ij", grams)
    return np.maximum(norms[:, :, None] + norms[:, None, :] - 2 * grams, 0)
