import numpy as np

from intdim.estimators.projective._noise_models import fit_order, largest_order, noise_variances
from intdim.estimators.registry import Fit, register
from intdim.estimators.shared.spectrum import Spectrum, spectrum_of
from intdim.neighbors.sample import Sample


@register(
    citation="Bishop (1999), Bayesian PCA, NIPS",
    needs="coordinates",
    integer=True,
    reads_low=False,
    sensitive_to=("columns",),
)
def bayesian_pca(sample: Sample) -> Fit:
    """Probabilistic PCA whose priors switch off the directions that the data does not need.

    Started from the maximum-likelihood fit, Bishop's EM steps stay on the principal axes. At
    their fixed point a direction of variance l has a squared length u that solves
    n u (l - u - v) = D (u + v)^2, with v the noise variance, or is switched off if there is no
    root. We solve for u and v in turn rather than take the thousands of EM steps, and start from
    at most n / 2 directions.

    Data without noise gives its rank, and so does data in which no direction stands out, with a
    finding. The cost is that of `pca`.
    """
    return fit_order(sample, spectrum_of(sample), surviving_directions)


def surviving_directions(spectrum: Spectrum) -> int:
    count, leftovers = largest_order(spectrum), noise_variances(spectrum)
    columns, ratio = spectrum.columns, spectrum.columns / spectrum.rows
    noise, previous = leftovers[count], 0.0
    # The noise only grows and the count only falls, so this ends.
    while count and noise > previous * (1 + 1e-7):
        slack = spectrum.variances[:count] / noise - 1 - 2 * ratio
        slack = slack[slack >= 2 * np.sqrt(ratio * (1 + ratio))]
        lengths = (slack + np.sqrt(abs(slack**2 - 4 * ratio * (1 + ratio)))) / (2 * (1 + ratio))
        count, previous = len(slack), noise
        noise = leftovers[count] + noise * ratio * np.sum(1 / lengths) / (columns - count)
    return count
