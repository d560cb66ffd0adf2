import numpy as np

from intdim.arrays import Array
from intdim.estimators.fractal._pairs import close_pairs, crowding, spacing
from intdim.estimators.registry import Fit, register
from intdim.estimators.shared.lines import slope
from intdim.kernels import kernel
from intdim.neighbors.sample import Sample

_SPLITS = np.arange(1, 6)
_LARGEST_CANDIDATE = 1000


@register(
    citation="Hein and Audibert (2005), Intrinsic dimensionality estimation of submanifolds in "
    "R^d, ICML",
    needs="distances",
    integer=True,
    depth=2,
    least_rows=15,
)
def hein(sample: Sample) -> Fit:
    """The whole dimension at which a kernel sum over pairs neither grows nor fades with n.

    The points are dealt at random into g = 1..5 groups of n_g. For a candidate q the bandwidth is
    h = h0 (n ln n_g / (n_g ln n))^(1/q), with h0 the mean nearest-neighbour distance, and U is the
    mean of max(0, 1 - r^2 / h^2) within and between the groups. The slope of ln(U / h^q) against
    ln h, weighted 1 / g, is near d - q; the estimate is the q with the flattest slope.

    Unlike the authors' program, it tries small q only until the slope turns positive. Far below
    d the bandwidth takes in every pair, at quadratic cost, and the slope can vanish a second time.
    """
    bandwidth, _ = spacing(sample)
    nearest = sample.neighbors(2).distances
    rough = np.log(2) / np.median(np.log(nearest[:, 1] / nearest[:, 0]))
    largest = min(sample.columns or _LARGEST_CANDIDATE, _LARGEST_CANDIDATE)
    smallest = min(rough, largest)
    while True:
        smallest = max(int(0.7 * smallest), 1)
        candidates = np.arange(smallest, largest + 1)
        slopes = convergence_slopes(sample, bandwidth, candidates)
        if smallest == 1 or not slopes[0] < 0:
            break
    if not np.isfinite(slopes).all():
        return Fit(np.nan)
    best = int(np.argmin(np.abs(slopes)))
    details = {"slope": float(slopes[best])}
    return Fit(float(candidates[best]), details=details, findings=crowding(sample, bandwidth))


def convergence_slopes(sample: Sample, bandwidth: float, candidates: Array) -> Array:
    n = len(sample)
    sizes = n // _SPLITS
    widths = bandwidth * (n * np.log(sizes) / (sizes * np.log(n))) ** (1 / candidates[:, None])
    groups = (sample.rng().permutation(n)[:, None] % _SPLITS).astype(np.uint8)
    shares = np.zeros((len(_SPLITS), _SPLITS[-1], _SPLITS[-1]))
    for column, count in enumerate(_SPLITS):
        members = np.bincount(groups[:, column])
        possible = np.outer(members, members) - np.diag(members * (members + 1) / 2)
        shares[column, :count, :count] = 1 / possible / (count * (count + 1) / 2)
    moments = np.zeros((2, *widths.shape))
    for pairs in close_pairs(sample, widths.max()):
        ends = pairs.first.astype(np.int64), pairs.second.astype(np.int64)
        _tally(*ends, pairs.lengths, groups, pairs.weight * shares, widths, moments)
    count, squares = np.cumsum(moments[:, ::-1], axis=1)[:, ::-1]
    sums = count - squares / widths**2
    return slope(np.log(widths), np.log(sums), 1 / _SPLITS) - candidates


@kernel
def _tally(
    first: Array,
    second: Array,
    lengths: Array,
    groups: Array,
    shares: Array,
    widths: Array,
    moments: Array,
) -> None:
    """Add each pair's share, and that times its squared length, to the narrowest width that holds
    it. Widths fall as the candidate rises, and rise with the number of groups."""
    for pair in range(len(lengths)):
        length, holding = lengths[pair], 0
        for split in range(len(shares)):
            if length < widths[-1, split]:
                holding = len(widths)
            while holding < len(widths) and length < widths[holding, split]:
                holding += 1
            if holding:
                share = shares[split, groups[first[pair], split], groups[second[pair], split]]
                moments[0, holding - 1, split] += share
                moments[1, holding - 1, split] += share * length * length
