from collections.abc import Callable
from dataclasses import replace

import numpy as np

from intdim.arrays import Array
from intdim.estimators.projective._noise_models import (
    fit_order,
    laplace_evidence,
    log_likelihoods,
    noise_variances,
    order_of,
    running_sum,
)
from intdim.estimators.registry import Fit, register
from intdim.estimators.shared.flatness import not_converged, too_few_rows
from intdim.estimators.shared.guards import affordable
from intdim.estimators.shared.patches import codebook, nearest_cells
from intdim.estimators.shared.spectrum import Spectrum, spectrum_of
from intdim.findings import InputError, require_choice, require_integer
from intdim.neighbors.sample import Sample

_ROUNDS = 30


@register(
    citation="Tipping and Bishop (1999), Probabilistic principal component analysis, JRSS B; "
    "Minka (2000), NIPS; Rajan and Rayner (1997); Bouveyron, Celeux and Girard (2011)",
    needs="coordinates",
    integer=True,
    reads_low=False,
    sensitive_to=("columns",),
)
def ppca(sample: Sample, *, rule: str = "minka", models: int = 1) -> Fit:
    """The best number of directions for a Gaussian model with equal noise in every column.

    `rule` scores each number q, up to half the rows:

        minka         the Laplace approximation to the evidence
        bic, aic      the likelihood, less a penalty on its D q - q (q - 1) / 2 + 1 parameters
        isotropic     the likelihood when the q directions share one variance
        rajan_rayner  the evidence for that model; a reconstruction, with Jeffreys priors on both
                      variances and a BIC penalty on the subspace

    With several `models` a mixture is fitted from a k-means start, each point going wholly to its
    likeliest model and each model choosing its own q; the estimate is the mean over points.

    Data without noise gives its rank, and so does data in which no direction stands out, with a
    finding. Unequal noise inflates it. The cost is that of `pca`, per model and round.
    """
    score = SCORES[require_choice("rule", rule, SCORES)]

    def choose(spectrum: Spectrum) -> int:
        return int(np.argmax(score(spectrum)))

    if require_integer("models", models, 1) == 1:
        return fit_order(sample, spectrum_of(sample), choose)
    if sample.size < 10 * models:
        raise InputError(f"{models:,} models take at least {10 * models:,} distinct rows.")
    columns = sample.reference.columns
    sample, findings = affordable(sample, max(10 * models, min(20_000, 1_000_000 // columns)))
    fit = _mixture(sample, models, choose)
    return replace(fit, findings=findings + fit.findings)


def _penalised(spectrum: Spectrum, price: float) -> Array:
    likelihoods = log_likelihoods(spectrum)
    q = np.arange(len(likelihoods))
    return likelihoods - price * (spectrum.columns * q - q * (q - 1) / 2)


def _isotropic(spectrum: Spectrum) -> Array:
    noise = noise_variances(spectrum)
    q = np.arange(len(noise))
    signal = np.append(1, running_sum(spectrum.variances)[q[1:]] / q[1:])
    scores = -spectrum.rows / 2 * (q * np.log(signal) + (spectrum.columns - q) * np.log(noise))
    # Some split always fits better than none, even in pure noise.
    return scores if np.argmax(laplace_evidence(spectrum)) else scores[:1]


def _rajan_rayner(spectrum: Spectrum) -> Array:
    from scipy.special import gammaln

    scores = _isotropic(spectrum)
    q = np.arange(len(scores))
    for directions in (q, spectrum.columns - q):
        shape = np.maximum(spectrum.rows * directions / 2, 1)
        scores = scores + gammaln(shape) - shape * (np.log(shape) - 1)
    return scores - q * (spectrum.columns - q) / 2 * np.log(spectrum.rows)


SCORES: dict[str, Callable[[Spectrum], Array]] = {
    "minka": laplace_evidence,
    "bic": lambda spectrum: _penalised(spectrum, np.log(spectrum.rows) / 2),
    "aic": lambda spectrum: _penalised(spectrum, 1),
    "isotropic": _isotropic,
    "rajan_rayner": _rajan_rayner,
}


def _mixture(sample: Sample, models: int, choose: Callable[[Spectrum], int]) -> Fit:
    owner = nearest_cells(sample, sample.reference, codebook(sample, models))[:, 0]
    points = sample.coordinates()
    for _ in range(_ROUNDS):
        alive = np.flatnonzero(np.bincount(owner) >= 5)
        orders, densities = zip(*(_model(points, owner == m, choose) for m in alive), strict=True)
        best = np.argmax(densities, axis=0)
        settled, owner = np.mean(alive[best] != owner) < 0.01, alive[best]
        if settled:
            break
    sizes = np.bincount(best, minlength=len(alive))
    dimension = float(np.average(orders, weights=sizes))
    findings = () if settled else not_converged(_ROUNDS)
    findings += too_few_rows(dimension, sample.size // len(alive), sample.columns)
    return Fit(dimension, details={"orders": orders, "sizes": sizes.tolist()}, findings=findings)


def _model(points: Array, members: Array, choose: Callable[[Spectrum], int]) -> tuple[int, Array]:
    """One model's order, and every point's log density under it, times its weight."""
    columns = points.shape[1]
    spectrum = spectrum_of(Sample.of(points[members]), axes=columns)
    order, values = order_of(spectrum, choose)[0], spectrum.variances
    assert spectrum.axes is not None
    offsets = points - points[members].mean(axis=0)
    along = offsets @ spectrum.axes[:, :order]
    across = offsets - along @ spectrum.axes[:, :order].T
    noise = max(values[order:].sum() / max(columns - order, 1), 1e-12 * values[0])
    misfit = along**2 @ (1 / values[:order]) + np.vecdot(across, across) / noise
    volume = np.log(values[:order]).sum() + (columns - order) * np.log(noise)
    return order, np.log(members.mean()) - (misfit + volume) / 2
