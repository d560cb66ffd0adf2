import numpy as np

from intdim.arrays import Array
from intdim.estimators.registry import Fit, register
from intdim.estimators.shared.flatness import not_flat, too_few_rows
from intdim.estimators.shared.parallel import above_noise
from intdim.estimators.shared.rules import (
    RULES,
    counting_rule,
    is_whole,
    least_that_matters,
    require_some,
)
from intdim.estimators.shared.spectrum import Spectrum, floored, moments, spectrum_of
from intdim.findings import InputError, require_between, require_choice, require_flag
from intdim.neighbors.sample import Sample


@register(
    citation="Jolliffe (1986), Principal Component Analysis, Springer",
    needs="coordinates",
    advice="How many straight directions hold the data: the size for a linear projection.",
    integer=is_whole,
    reads_low=False,
)
def pca(
    sample: Sample,
    *,
    rule: str = "fukunaga_olsen",
    threshold: float | None = None,
    center: bool = True,
) -> Fit:
    """The number of principal components that pass a counting rule.

    With l_1 >= l_2 >= ... the variances along the principal axes, `rule` counts:

        fukunaga_olsen  those above `threshold` (0.05) times l_1; never 0
        share           those above `threshold` (0.025) times the total
        variance        the fewest that hold `threshold` (0.95) of the total
        gap             up to the largest ratio l_j / l_(j+1); never all the columns
        difference      up to the largest l_j - l_(j+1), with a zero after the last
        kaiser          those above the mean
        broken_stick    the leading run above the pieces of a randomly broken stick
        participation   (sum l)^2 / sum l^2, a real number
        fan             less the noise, up to a tenfold gap or `threshold` (0.8) of the total
        parallel        the leading run that shuffled columns fall short of, with probability
                        `threshold` (0.95); it takes each column at unit variance

    With `center=False` the l_j are mean squares about the origin, so an offset is a direction too.
    A rule that counts none is refused. PCA measures the linear span, so a d-sphere gives d + 1;
    far rows, separate clusters and marked curvature give findings. The cost is
    O(n D min(n, D)); if both n and D exceed 4,096, that many rows are used.
    """
    center = require_flag("center", center)
    if require_choice("rule", rule, [*RULES, "parallel"]) == "parallel":
        return _parallel(sample, 0.95 if threshold is None else threshold, center)
    count_of = counting_rule(rule, threshold, sample.reference.columns)
    if center:
        spectrum = spectrum_of(sample, least=least_that_matters(rule, threshold))
    else:
        spectrum = spectrum_of(sample, axes=sample.reference.columns)
    variances = spectrum.variances if center else _about_origin(sample, spectrum)
    count = require_some(count_of(variances), rule)
    findings = spectrum.findings + (not_flat(sample, variances, count) if center else ())
    findings += too_few_rows(count, spectrum.rows, spectrum.columns)
    return Fit(count, details=_shares(variances), findings=findings)


def _parallel(sample: Sample, threshold: float, center: bool) -> Fit:
    if not center:
        raise InputError("The rule parallel works on correlations, which are always centred.")
    count, findings = above_noise(sample, require_between("threshold", threshold, 0, 1))
    if not count:
        raise InputError("No direction stands above the noise: the columns look uncorrelated.")
    spectrum = spectrum_of(sample)
    findings += spectrum.findings + too_few_rows(count, spectrum.rows, spectrum.columns)
    return Fit(count, details=_shares(spectrum.variances), findings=findings)


def _about_origin(sample: Sample, spectrum: Spectrum) -> Array:
    """The covariance plus the mean's outer product, on the principal axes and one more."""
    mean, axes = moments(sample)[0], spectrum.axes
    assert axes is not None
    along = mean @ axes
    offset = np.append(along, np.linalg.norm(mean - axes @ along))
    products = np.diag(np.append(spectrum.variances[: len(along)], 0)) + np.outer(offset, offset)
    values = np.linalg.eigvalsh(products)[::-1]
    values = np.pad(values, (0, spectrum.columns))[: min(spectrum.rows, spectrum.columns)]
    return floored(values, max(spectrum.rows, spectrum.columns))


def _shares(variances: Array) -> dict[str, list[float]]:
    return {"shares": (variances / variances.sum()).tolist()}
