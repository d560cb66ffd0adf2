import numpy as np

from intdim.arrays import Array
from intdim.estimators.neighbor._ratios import log_ratios
from intdim.estimators.neighbor._references import MOST_ROWS, Reference
from intdim.estimators.registry import Fit, register
from intdim.estimators.shared.guards import at_most_columns, present
from intdim.findings import Finding
from intdim.neighbors.sample import Sample

_DIMENSIONS = np.arange(1, 21)


def _exp_statistic(sample: Sample, k: int) -> Array:
    logs = present(log_ratios(sample.neighbors(k).distances, 1, k))
    return np.exp(-np.log(logs).mean(keepdims=True))


GAUSSIANS = Reference(
    "gaussians", lambda rng, size, dimension: rng.standard_normal((size, dimension)), _exp_statistic
)


@register(
    citation="Ong, Bobrowski, Reinert and Skraba (2026), A universal nearest-neighbor estimator "
    "for intrinsic dimensionality, arXiv:2603.10493",
    needs="neighbors",
    reads_low=False,
    depth=2,
    most_rows=MOST_ROWS,
)
def l2n2(sample: Sample) -> Fit:
    """The mean double logarithm of the ratio of the two nearest distances, calibrated.

    With L = mean(-ln ln(r_2 / r_1)), the estimate is exp(a L + b), at most the number of columns.
    For an endless sample a = 1 and b is minus Euler's constant. The calibration is a
    reconstruction, not the paper's coefficients: a and b are the least-squares line through
    Gaussians of as many points in 1 to 20 dimensions, read from a shipped table. Points whose two
    distances tie are left out.
    """
    statistic = float(np.log(_exp_statistic(sample, 2)[0]))
    references = np.log(GAUSSIANS.statistics(_DIMENSIONS, sample, 2)[:, 0])
    slope, intercept = np.polyfit(references, np.log(_DIMENSIONS), 1).tolist()
    dimension = np.exp(slope * statistic + intercept)
    findings: tuple[Finding, ...] = ()
    if dimension > 1.5 * _DIMENSIONS[-1]:
        message = "The calibration ends at 20 dimensions; far beyond that, it underestimates."
        findings = (Finding("lower_bound", message, doubt=True),)
    details = {"statistic": statistic, "slope": slope, "intercept": intercept}
    return Fit(at_most_columns(dimension, sample), details=details, findings=findings)
