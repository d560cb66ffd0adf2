import numpy as np

from intdim.arrays import Array
from intdim.estimators.registry import Fit, register
from intdim.estimators.shared.guards import at_most_columns, present, untied
from intdim.findings import Finding, require_flag, require_integer
from intdim.neighbors.sample import Sample

_SHARES = np.arange(1, 10) / 10
_LEAST_SIZES, _MOST_CENTRES = 5, 2500


@register(
    citation="Rozza, Lombardi, Rosa, Casiraghi and Campadelli (2011), IDEA: intrinsic dimension "
    "estimation algorithm, ICIAP",
    needs="distances",
    costly=True,
)
def idea(sample: Sample, *, k: int = 11, correct: bool = True, repeats: int = 3) -> Fit:
    """The mean relative distance of the neighbours, extrapolated to an endless sample.

    In a d-ball the mean m of r_j / r_k is d / (d + 1), so the plain estimate (`correct=False`) is
    m / (1 - m). The paper's k is one less than ours.

    The correction repeats it on random shares of 0.1 to 0.9 of the points, `repeats` times each,
    and fits a0 - a1 / log2(n / a2 + a3) to the trend with their number n. It returns a0, at most
    the number of columns, if that is above the plain estimate. This is a reconstruction. The four
    numbers are barely identified, so a2 is kept between 1 and the least n, and a3 between 1 and 10.
    """
    repeats = require_integer("repeats", repeats, 1)
    plain = moment_estimate(sample.neighbors(k).distances)
    if not require_flag("correct", correct):
        return Fit(plain)
    # A subsample must be well larger than one neighbourhood.
    sizes = (_SHARES * sample.size).astype(int)
    sizes = sizes[sizes > 2 * (k + sample.reference.window)]
    if len(sizes) < _LEAST_SIZES:
        message = "There are too few points to subsample, so the estimate is not corrected."
        return Fit(plain, findings=(Finding("uncorrected", message),))
    rng = sample.rng()

    def on_subsample(size: int) -> float:
        part = sample.subset(np.sort(rng.choice(sample.size, size, replace=False)))
        centres = None if size <= _MOST_CENTRES else part.draw(_MOST_CENTRES)
        return moment_estimate(part.neighbors(k, centres).distances)

    trend = [np.mean([on_subsample(size) for _ in range(repeats)]) for size in sizes]
    limit = asymptote(np.r_[sizes, sample.size], np.r_[trend, plain])
    return Fit(max(plain, at_most_columns(limit, sample)), details={"uncorrected": plain})


def moment_estimate(distances: Array) -> float:
    mean = np.mean(distances[:, :-1] / distances[:, -1:], keepdims=True)
    return float(present(mean / untied(1 - mean))[0])


def asymptote(sizes: Array, estimates: Array) -> float:
    """The curve is linear in a0 and a1, so only a2 and a3 need a grid. Zero if it falls."""
    a2, a3 = np.meshgrid(np.geomspace(1, sizes[0], 40), np.geomspace(1, 10, 8))
    terms = -1 / np.log2(sizes / a2.reshape(-1, 1) + a3.reshape(-1, 1))
    centred = terms - terms.mean(axis=1, keepdims=True)
    slopes = centred @ estimates / np.sum(centred**2, axis=1)
    best = np.argmax(slopes * (centred @ estimates))
    return float(estimates.mean() - slopes[best] * terms[best].mean()) if slopes[best] > 0 else 0.0
