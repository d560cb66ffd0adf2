from dataclasses import replace

import numpy as np

from intdim.estimators.projective._noise_models import fit_order, laplace_evidence, noise_variances
from intdim.estimators.registry import Fit, register
from intdim.estimators.shared.flatness import not_converged
from intdim.estimators.shared.spectrum import Spectrum, spectrum_of
from intdim.findings import InputError
from intdim.neighbors.sample import Sample

_ROUNDS = 500
# The entries of the D systems that a round solves.
_MOST_WORK = 1 << 22


@register(
    citation="Guan and Dy (2009), Sparse probabilistic principal component analysis, AISTATS",
    needs="coordinates",
    integer=True,
    reads_low=False,
    costly=True,
    sensitive_to=("rotation", "columns"),
)
def sparse_ppca(sample: Sample) -> Fit:
    """Probabilistic PCA with a Laplace prior on every loading.

    EM starts from the `ppca` fit with a few factors to spare. Loading W_ij has the precision
    t_j / |W_ij| with t_j = D / sum_i |W_ij|. Factors whose squared length stays above 1e-6 of
    the noise variance are counted.

    This finds the posterior mode; the paper uses variational inference. Data without noise gives
    its rank, as in `ppca`. A round costs O(D q^3) for q factors, and D q^2 above about four
    million is refused.
    """
    settled = True

    def choose(spectrum: Spectrum) -> int:
        nonlocal settled
        count, settled = _factors(spectrum)
        return count

    fit = fit_order(sample, spectrum_of(sample, axes=sample.reference.columns), choose)
    return fit if settled else replace(fit, findings=fit.findings + not_converged(_ROUNDS))


def _factors(spectrum: Spectrum) -> tuple[int, bool]:
    axes, rows, columns = spectrum.axes, spectrum.rows, spectrum.columns
    assert axes is not None
    axes, variances = np.ascontiguousarray(axes), spectrum.variances
    leftovers = noise_variances(spectrum)
    count = min(int(np.argmax(laplace_evidence(spectrum))) + 3, len(leftovers) - 1)
    if columns * count**2 > _MOST_WORK:
        raise InputError(
            f"sparse_ppca is too slow for {count:,} factors in {columns:,} columns; use ppca."
        )
    noise = leftovers[count]
    loadings = axes[:, :count] * np.sqrt(np.maximum(variances[:count] - noise, 0))
    before = np.zeros(0)
    for _ in range(_ROUNDS):
        loadings = loadings[:, np.sum(loadings**2, axis=0) > 1e-6 * noise]
        # Singular values ignore the slow turning of the factors, which leaves their number alone.
        lengths, identity = np.linalg.svd(loadings, compute_uv=False), np.eye(loadings.shape[1])
        # Factors this far above the noise go on shrinking for long, but never to zero.
        lengths = np.minimum(lengths, np.sqrt(20 * (1 + columns / rows) * noise))
        if len(lengths) == len(before) and np.allclose(lengths, before, 1e-3, 0):
            return len(lengths), True
        before = lengths
        inverse = np.linalg.inv(loadings.T @ loadings + noise * identity)
        cross = axes @ (variances[:, None] * (axes.T @ loadings)) @ inverse
        moments = noise * inverse + inverse @ loadings.T @ cross
        # Prior deviations rather than precisions, so that a zero loading divides nothing.
        spread = np.sqrt(abs(loadings) * abs(loadings).mean(axis=0))
        systems = spread[:, :, None] * moments * spread[:, None, :] + noise / rows * identity
        loadings = spread * np.linalg.solve(systems, (spread * cross)[..., None])[..., 0]
        explained = np.sum(loadings * (2 * cross - loadings @ moments))
        noise = max((variances.sum() - explained) / columns, leftovers[count])
    return len(before), False
