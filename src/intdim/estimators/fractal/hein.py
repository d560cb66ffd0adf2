import numpy as np

from intdim.arrays import Array
from intdim.estimators.fractal._pairs import close_pairs, crowding, spacing
from intdim.estimators.registry import Fit, register
from intdim.estimators.shared.lines import slope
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
    places, sums = sample.rng().permutation(n), np.zeros_like(widths)
    for pairs in close_pairs(sample, widths.max()):
        order = np.argsort(pairs.lengths)
        lengths = pairs.lengths[order]
        first, second = places[pairs.first[order]], places[pairs.second[order]]
        for column, groups in enumerate(_SPLITS):
            members = np.bincount(places % groups)
            possible = np.outer(members, members) - np.diag(members * (members + 1) / 2)
            shares = pairs.weight / possible[first % groups, second % groups]
            shares /= groups * (groups + 1) / 2
            # Running sums give the kernel's total at every bandwidth at once.
            inside = np.searchsorted(lengths, widths[:, column])
            count, squares = (np.r_[0, np.cumsum(v)][inside] for v in (shares, shares * lengths**2))
            sums[:, column] += count - squares / widths[:, column] ** 2
    return slope(np.log(widths), np.log(sums), 1 / _SPLITS) - candidates
