"""What the models of "a few directions plus equal noise in every column" share."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from intdim.arrays import Array
from intdim.estimators.registry import Fit
from intdim.estimators.shared.flatness import not_flat, too_few_rows
from intdim.estimators.shared.spectrum import Spectrum
from intdim.findings import Finding
from intdim.kernels import kernel
from intdim.neighbors.sample import Sample


def fit_order(sample: Sample, spectrum: Spectrum, choose: Callable[[Spectrum], int]) -> Fit:
    count, findings = order_of(spectrum, choose)
    findings += not_flat(sample, spectrum.variances, count)
    findings += too_few_rows(count, spectrum.rows, spectrum.columns)
    return Fit(count, findings=spectrum.findings + findings)


def order_of(
    spectrum: Spectrum, choose: Callable[[Spectrum], int]
) -> tuple[int, tuple[Finding, ...]]:
    """`choose` the number of directions, except where the data has no noise or nothing else."""
    rank = spectrum.rank
    if rank == len(spectrum.variances) > 1:
        count = choose(spectrum)
        return (count, ()) if count else (rank, no_structure(rank))
    inside = replace(spectrum, variances=spectrum.variances[:rank], columns=rank)
    count = int(np.argmax(laplace_evidence(inside)))
    if not 0 < count < rank - 4:
        return rank, ()
    # Constant columns, and a few that others determine, are no sign that the rest lack noise.
    if rank >= 0.9 * (spectrum.columns - spectrum.constant_columns - 1):
        return choose(inside) or count, ()
    message = (
        f"The data spans exactly {rank} directions, so the model sees no noise and counts them "
        f"all; only {count} stand out from the others."
    )
    return rank, (Finding("no_noise", message, doubt=True),)


def no_structure(directions: int) -> tuple[Finding, ...]:
    message = (
        f"No direction stands out from the rest, so all {directions} are counted; "
        "the model cannot tell such data from pure noise."
    )
    return (Finding("no_structure", message),)


def largest_order(spectrum: Spectrum) -> int:
    """Past half the rows, what is left over says nothing of the noise."""
    return min(len(spectrum.variances) - 1, spectrum.rows // 2)


def noise_variances(spectrum: Spectrum) -> Array:
    """The mean variance left over by 0, 1, ..., `largest_order` directions."""
    left = np.cumsum(spectrum.variances[::-1])[::-1][: largest_order(spectrum) + 1]
    return left / (spectrum.columns - np.arange(len(left)))


def log_likelihoods(spectrum: Spectrum) -> Array:
    """Tipping and Bishop's maximum for each order, less a constant."""
    noise = noise_variances(spectrum)
    signal = running_sum(np.log(spectrum.variances[: len(noise) - 1]))
    left = spectrum.columns - np.arange(len(noise))
    return -spectrum.rows / 2 * (signal + left * np.log(noise))


def laplace_evidence(spectrum: Spectrum) -> Array:
    """Minka's approximate log evidence for each order."""
    from scipy.special import gammaln

    values, rows, columns = spectrum.variances, spectrum.rows, spectrum.columns
    noise = noise_variances(spectrum)
    order = np.arange(len(noise))
    halves = (columns - order[:-1]) / 2
    prior = running_sum(gammaln(halves) - halves * np.log(np.pi) - np.log(2))
    angles = columns * order - order * (order + 1) / 2
    curvature = _log_curvatures(np.ascontiguousarray(values), noise, columns)
    width = np.log(2 * np.pi / rows) / 2
    # The share of orientations that fit. The approximation lets it pass 1, without bound, where
    # variances are equal, as in whitened data.
    orientations = np.fmin(prior + angles * width - curvature / 2, 0)
    return log_likelihoods(spectrum) + orientations + order * width


@kernel
def _log_curvatures(values: Array, noise: Array, columns: int) -> Array:
    curvature, settled = np.zeros(len(noise)), 0.0
    for q in range(1, len(noise)):
        newest, against_noise = values[q - 1], 0.0
        settled += (columns - len(values)) * np.log(newest)
        for i in range(len(values)):
            if i >= q:
                settled += np.log(newest - values[i])
                continue
            against_noise += np.log(1 / noise[q] - 1 / values[i])
            if i < q - 1:
                settled += np.log(1 / newest - 1 / values[i])
        curvature[q] = settled + (columns - q) * against_noise
    return curvature


def running_sum(terms: Array) -> Array:
    """The sums of the first 0, 1, 2, ... terms."""
    return np.append(0.0, np.cumsum(terms))
