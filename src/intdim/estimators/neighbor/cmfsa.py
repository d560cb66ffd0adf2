import numpy as np

from intdim.arrays import Array
from intdim.estimators.neighbor._ratios import doubling_dimensions
from intdim.estimators.neighbor._references import MOST_ROWS, Reference
from intdim.estimators.registry import Fit, register
from intdim.estimators.shared.guards import at_most_columns, present
from intdim.findings import Finding
from intdim.neighbors.sample import Sample

_DIMENSIONS = np.array([1, 2, 3, 4, 6, 8, 12, 16, 22, 30, 40, 50, 60, 70, 80])
_POWERS = np.array([-1.0, 1.0, 2.0, 3.0])


def _median(sample: Sample, k: int) -> Array:
    local = doubling_dimensions(sample.neighbors(k).distances, k)
    return np.median(present(local), keepdims=True)


CUBES = Reference("cubes", lambda rng, size, dimension: rng.random((size, dimension)), _median)


@register(
    citation="Benko, Stippinger, Rehus, Bencze, Fabo, Hajnal, Eross, Telcs and Somogyvari (2022), "
    "Manifold-adaptive dimension estimation revisited, PeerJ Computer Science",
    needs="neighbors",
    reads_low=False,
    most_rows=MOST_ROWS,
)
def cmfsa(sample: Sample, *, k: int = 10) -> Fit:
    """The median of Farahmand's local estimates, corrected for the edges of a cube.

    The median m of ln 2 / ln(r_k / r_(k/2)) is multiplied by exp(a/m + b m + c m^2 + e m^3),
    fitted by least squares to cubes of as many points in 1 to 80 dimensions. The paper's k is
    half of ours. The cubes come from a shipped table for k = 10, and are simulated otherwise.
    Outside their range the factor is held at its last value. The answer is at most the number
    of columns.
    """
    median = float(_median(sample, k)[0])
    medians = CUBES.statistics(_DIMENSIONS, sample, k)
    largest = medians.max()
    terms = (medians / largest) ** _POWERS
    weights = np.linalg.lstsq(terms, np.log(_DIMENSIONS / medians[:, 0]))[0]
    factor = np.exp((np.clip(median, medians.min(), largest) / largest) ** _POWERS @ weights)
    findings: tuple[Finding, ...] = ()
    if median > largest:
        message = "The correction is calibrated up to 80 dimensions; take this as a lower bound."
        findings = (Finding("lower_bound", message, doubt=True),)
    dimension = at_most_columns(median * factor, sample)
    return Fit(dimension, details={"uncorrected": median}, findings=findings)
