import numpy as np

from intdim.arrays import Array
from intdim.estimators.registry import Fit, register
from intdim.estimators.shared.guards import TIED
from intdim.findings import Finding, InputError, require_choice, require_integer
from intdim.neighbors.sample import Sample

_BINS, _RADII, _LEAST_PAIRS = 25, 200, 50
# A peak of the histogram is marked once the density has fallen to this share of it.
_FALL = 0.6
_LARGEST_RATIO, _SIGNIFICANCE = 1000, 0.01


@register(
    citation="Fan, Qiao and Zhang (2009), Intrinsic dimension estimation of manifolds by incising "
    "balls, Pattern Recognition",
    needs="distances",
    integer=lambda options: options["form"] == "test",
    depth=2,
    most_rows=2500,
)
def incising_ball(sample: Sample, *, degree: int = 10, form: str = "nonnegative") -> Fit:
    """The degree of the polynomial that counts the pairs within a radius.

    R is the first marked peak of the histogram of all pair distances. `form="test"` is the paper's
    rule, reconstructed from an outline: on radii up to R, the highest degree up to `degree` whose
    top coefficient is positive, at least a thousandth of the others, and significant at 1%. That
    test is not valid for cumulative counts, and its answers are erratic.

    The default therefore departs from the paper. It fits non-negative coefficients b_j on radii up
    to R / 2 and returns sum(j b_j) / sum(b_j). The cost is quadratic. These radii are not
    local, so tight folds and uneven density throw it off.
    """
    degree = require_integer("degree", degree, 1)
    tested = require_choice("form", form, ("nonnegative", "test")) == "test"
    points = sample.reference
    pairs = np.sort(sample.distances()[points.times[:, None] > points.times + points.window])
    top = first_peak(pairs) / (1 if tested else 2)
    ends = np.searchsorted(pairs, [pairs[0] * (1 + TIED), top * (1 - TIED)])
    if ends[1] - ends[0] < _LEAST_PAIRS:
        raise InputError(
            "Too few pairs are much closer than the typical distance for incising_ball: the "
            "dimension is too high for so few points, or distances tie. Try the default method."
        )
    radii = np.linspace(pairs[0], top, _RADII + 1)[1:]
    counts = np.searchsorted(pairs, radii * (1 - TIED)) / len(pairs)
    dimension = (tested_degree if tested else mean_degree)(radii / top, counts, degree)
    findings: tuple[Finding, ...] = ()
    if dimension > degree - 0.5:
        message = f"The fit reached its highest degree, {degree}, so that is a lower bound."
        findings = (Finding("lower_bound", message, doubt=True),)
    return Fit(dimension, findings=findings)


def first_peak(pairs: Array) -> float:
    """Bins of equal counts, unlike bins of equal width, are not squeezed by far outliers."""
    edges = pairs[np.linspace(0, len(pairs) - 1, _BINS + 1).astype(int)]
    widths = np.diff(edges)
    fallen = np.append(np.minimum.accumulate(widths) < _FALL * widths, True)
    peak = np.argmin(widths[: np.argmax(fallen)])
    return float(edges[peak] + edges[peak + 1]) / 2


def mean_degree(radii: Array, counts: Array, degree: int) -> float:
    from scipy.optimize import nnls

    powers = np.vander(radii, degree + 1, increasing=True)
    weights = nnls(powers, counts / counts[-1], maxiter=100 * (degree + 1))[0]
    return float(weights @ np.arange(degree + 1) / weights.sum())


def tested_degree(radii: Array, counts: Array, degree: int) -> float:
    from scipy.special import stdtr

    for tried in range(min(degree, len(radii) - 2), 0, -1):
        powers, freedom = np.vander(radii, tried + 1, increasing=True), len(radii) - tried - 1
        basis, triangle = np.linalg.qr(powers)
        weights = np.linalg.solve(triangle, basis.T @ counts)
        noise = np.sqrt(np.sum((counts - powers @ weights) ** 2) / freedom)
        chance = 2 * stdtr(freedom, -abs(weights[-1] * triangle[-1, -1]) / noise)
        if np.abs(weights[:-1]).max() < _LARGEST_RATIO * weights[-1] and chance < _SIGNIFICANCE:
            return tried
    raise InputError("No polynomial passed the test on this data; try form='nonnegative'.")
