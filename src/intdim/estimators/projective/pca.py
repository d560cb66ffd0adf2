from intdim.estimators.registry import Fit, register
from intdim.estimators.shared.flatness import not_flat, too_few_rows
from intdim.estimators.shared.rules import (
    counting_rule,
    is_whole,
    least_that_matters,
    require_some,
)
from intdim.estimators.shared.spectrum import spectrum_of
from intdim.neighbors.sample import Sample


@register(
    citation="Jolliffe (1986), Principal Component Analysis, Springer",
    needs="coordinates",
    advice="How many straight directions hold the data: the size for a linear projection.",
    integer=is_whole,
    reads_low=False,
)
def pca(sample: Sample, *, rule: str = "fukunaga_olsen", threshold: float | None = None) -> Fit:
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

    A rule that counts none is refused. PCA measures the linear span, so a d-sphere gives d + 1;
    far rows, separate clusters and marked curvature give findings. The cost is
    O(n D min(n, D)); if both n and D exceed 4,096, that many rows are used.
    """
    count_of = counting_rule(rule, threshold, sample.reference.columns)
    spectrum = spectrum_of(sample, least=least_that_matters(rule, threshold))
    variances = spectrum.variances
    count = require_some(count_of(variances), rule)
    findings = spectrum.findings + not_flat(sample, variances, count)
    findings += too_few_rows(count, spectrum.rows, spectrum.columns)
    return Fit(count, details={"shares": (variances / variances.sum()).tolist()}, findings=findings)
