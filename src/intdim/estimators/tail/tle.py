import numpy as np

from intdim.arrays import Array
from intdim.estimators.registry import Fit, register
from intdim.kernels import summing_kernel
from intdim.neighbors.sample import Sample

# As shares of the squared radius, and of a mean log: anything smaller is rounding.
_COINCIDENT, _LEAST_LOG = 1e-13, 1e-7


@register(
    citation="Amsaleg, Chelly, Houle, Kawarabayashi, Radovanovic and Treeratanajaru (2019), "
    "Intrinsic dimensionality estimation within tight localities, SDM",
    needs="coordinates",
    advice="The dimension at each point from few neighbours, with less noise than mle.",
    local=True,
)
def tle(sample: Sample, *, k: int = 20) -> Fit:
    """Maximum likelihood on all distances within a neighbourhood (tight local estimation).

    The distance from neighbour i to neighbour j, and to j's mirror image in the point, is divided
    by the distance from i to the neighbourhood's edge in that direction. Each such ratio follows
    the model of `mle`, and a point's estimate is that of `mle` from all 2 k^2, as in the
    paper. Those of the k-th neighbour are always 1, so the harmonic mean over points is scaled by
    (k - 1) / k, which makes it unbiased on that model. The cost is k^2 per point.
    """
    lists = sample.neighbors(k)
    local = sample.map_grams(tight_estimates, lists.numbers)
    local[np.isinf(lists.distances[:, -1]) | ~((local > 0) & (local < 1 / _LEAST_LOG))] = np.nan
    valid = local[~np.isnan(local)]
    return Fit((k - 1) / k * len(valid) / np.sum(1 / valid), local)


def tight_estimates(grams: Array) -> Array:
    squares = np.einsum("ijj->ij", grams)
    radii = squares.max(axis=1, keepdims=True)
    squares = squares / radii
    grams /= radii[:, :, None]
    ratios = np.empty_like(grams)
    counts = _fill_ratios(grams, squares, ratios)
    return -counts / (np.log(ratios, out=ratios).sum(axis=(1, 2)) + np.log(squares).sum(axis=1))


@summing_kernel
def _fill_ratios(grams: Array, squares: Array, ratios: Array) -> Array:
    """Each pair's two ratios, multiplied, and each centre's number of ratios. The radius is 1."""
    k = grams.shape[1]
    counts = np.empty(len(grams))
    for centre in range(len(grams)):
        count = 2.0 * k
        for i in range(k):
            own = squares[centre, i]
            for j in range(k):
                dot, both = grams[centre, i, j], own + squares[centre, j]
                direct, mirrored = both - 2 * dot, both + 2 * dot
                # Each ratio is a quadratic's root, in the form that also holds at the edge.
                first = own - dot + np.sqrt(abs((own - dot) ** 2 + direct * (1 - own)))
                second = own + dot + np.sqrt(abs((own + dot) ** 2 + mirrored * (1 - own)))
                apart = (direct > _COINCIDENT) & (mirrored > _COINCIDENT)
                ratios[centre, i, j] = direct * mirrored / (first * second) if apart else 1.0
                count += 2.0 * apart
        counts[centre] = count
    return counts
