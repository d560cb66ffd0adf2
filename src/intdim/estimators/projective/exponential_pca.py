from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from intdim.arrays import Array
from intdim.estimators.projective._noise_models import (
    fit_order,
    laplace_evidence,
    no_structure,
    noise_variances,
)
from intdim.estimators.registry import Fit, register
from intdim.estimators.shared.flatness import not_converged
from intdim.estimators.shared.guards import affordable
from intdim.estimators.shared.spectrum import Spectrum, spectrum_of
from intdim.findings import Finding, InputError, require_choice, require_integer
from intdim.neighbors.sample import Sample

_ROUNDS = 200


@dataclass(frozen=True)
class Family:
    """The log-partition function, its derivative the mean, and the mean's variance and inverse."""

    partition: Callable[[Array], Array]
    mean: Callable[[Array], Array]
    variance: Callable[[Array], Array]
    link: Callable[[Array], Array]


FAMILIES = {
    "bernoulli": Family(
        lambda t: np.maximum(t, 0) + np.log1p(np.exp(-abs(t))),
        lambda t: (1 + np.tanh(t / 2)) / 2,
        lambda m: m * (1 - m),
        lambda m: np.log(m / (1 - m)),
    ),
    "poisson": Family(np.exp, np.exp, lambda m: m, np.log),
}


@register(
    citation="Li and Tao (2010), Simple exponential family PCA, AISTATS",
    needs="coordinates",
    integer=True,
    reads_low=False,
    costly=True,
    sensitive_to=("columns",),
)
def exponential_pca(
    sample: Sample, *, family: str = "auto", prior: str = "balanced", max_dimension: int = 30
) -> Fit:
    """PCA for bits and counts, with priors that switch off unneeded factors.

    Each entry follows `family` ("bernoulli", "poisson" or "gaussian"; "auto" takes the first for
    bits, else the last) with natural parameters Y W' plus an offset per column. Rows of Y are
    standard normal, and column j of W has the precision c / |w_j|^2. Newton steps on Y and W
    alternate from `max_dimension` factors, and those that stay away from zero are counted.

    The paper has c = D (`prior="published"`), which keeps pure noise once n exceeds about D. The
    default is c = n + D, which removes it, but also factors under four times the noise variance.
    The Gaussian case is solved in closed form, with the noise taken from `ppca` rather than fixed
    at 1. Bits and counts use at most 2,000 rows and 2,048 columns. This is a reconstruction.
    """
    require_choice("family", family, ("auto", "gaussian", *FAMILIES))
    balanced = require_choice("prior", prior, ("balanced", "published")) == "balanced"
    most = require_integer("max_dimension", max_dimension, 1)
    few, findings = affordable(sample, min(2000, max(500, (1 << 20) // sample.reference.columns)))
    points = few.reference
    table, raw = points.coordinates() * points.unit, points.metric == "euclidean"
    bits = raw and bool(np.all((table == 0) | (table == 1)))
    if family == "gaussian" or (family == "auto" and not bits):
        return fit_order(sample, spectrum_of(sample), partial(_gaussian_count, balanced))
    if family != "poisson" and not bits:
        raise InputError("The bernoulli family needs zeros and ones, and the euclidean metric.")
    if not raw or np.any((table < 0) | (table > 2**53) | (table % 1 != 0)):
        raise InputError("The poisson family needs counts from 0 up, and the euclidean metric.")
    table = table[:, np.ptp(table, axis=0) > 0]
    rows, columns = table.shape
    if columns > 2048:
        raise InputError(f"For bits and counts the limit is 2,048 columns, not {columns:,}.")
    chosen = FAMILIES["bernoulli" if family == "auto" else family]
    count, settled = _factors(table, chosen, columns + balanced * rows, most)
    findings += () if settled else not_converged(_ROUNDS)
    if count == most:
        message = f"All {most} factors survived, so this is a lower bound; raise max_dimension."
        findings += (Finding("lower_bound", message, doubt=True),)
    directions = min(rows - 1, columns)
    return Fit(count or directions, findings=findings + (() if count else no_structure(directions)))


def _gaussian_count(balanced: bool, spectrum: Spectrum) -> int:
    """A factor of singular value s settles at a size t with t (s - t) = c, which needs s^2 > 4c."""
    noise = noise_variances(spectrum)[np.argmax(laplace_evidence(spectrum))]
    least = 4 * (spectrum.columns / spectrum.rows + balanced) * noise
    return int(np.count_nonzero(spectrum.variances > least))


def _factors(table: Array, family: Family, strength: float, most: int) -> tuple[int, bool]:
    means = table.mean(axis=0)
    spread = np.sqrt(family.variance(means))
    left, singular, right = np.linalg.svd((table - means) / spread, full_matrices=False)
    count = min(most, min(table.shape) - 1)
    # The first factor is the offset: its scores stay 1 and its loadings have no prior.
    scores = np.column_stack([np.ones(len(table)), left[:, :count] * np.sqrt(strength)])
    loadings = right[:count].T * singular[:count] / spread[:, None] / np.sqrt(strength)
    loadings /= max(1, np.abs(scores[:, 1:] @ loadings.T).max(initial=0) / 10)
    loadings, before = np.column_stack([family.link(means), loadings]), np.zeros(0)
    for _ in range(_ROUNDS):
        # Turning and rescaling factors leaves the likelihood alone, so do it exactly: the priors
        # favour orthogonal factors with |y_j|^2 = c.
        basis, triangle = np.linalg.qr(scores[:, 1:])
        axes, sizes, turn = np.linalg.svd(loadings[:, 1:] @ triangle.T, full_matrices=False)
        kept = sizes**2 > 1e-6 * strength / np.max(spread**2)
        sizes = sizes[kept]
        if len(sizes) == 0 or (len(sizes) == len(before) and np.allclose(sizes, before, 2e-3, 0)):
            return len(sizes), True
        before, lengths = sizes, sizes / np.sqrt(strength)
        scores = np.column_stack([scores[:, 0], basis @ turn[kept].T * np.sqrt(strength)])
        loadings = np.column_stack([loadings[:, 0], axes[:, kept] * lengths])
        precisions = np.append(0, strength / lengths**2)
        loadings = newton_step(table.T, family, loadings, scores, 0.0, precisions)
        scores[:, 1:] = newton_step(
            table, family, scores[:, 1:], loadings[:, 1:], loadings[:, 0], np.ones(len(sizes))
        )
    return len(before), False


def newton_step(
    table: Array, family: Family, own: Array, other: Array, offset: Array | float, precisions: Array
) -> Array:
    """Raise the log posterior of each row of `own`, halving steps that overshoot."""

    def posterior(rows: Array, trial: Array) -> Array:
        natural = trial @ other.T + offset
        likelihood = np.sum(table[rows] * natural - family.partition(natural), axis=1)
        return likelihood - trial**2 @ precisions / 2

    size, means = own.shape[1], family.mean(own @ other.T + offset)
    slopes = (table - means) @ other - own * precisions
    pairs = (other[:, :, None] * other[:, None, :]).reshape(len(other), -1)
    curvatures = (family.variance(means) @ pairs).reshape(-1, size, size)
    curvatures += np.diag(np.where(precisions > 0, precisions, 1e-9))
    steps = np.linalg.solve(curvatures, slopes[..., None])[..., 0]
    pending, own = np.arange(len(own)), own.copy()
    start = posterior(pending, own)
    for halvings in range(20):
        trial = own[pending] + steps[pending] / 2**halvings
        better = posterior(pending, trial) >= start[pending]
        own[pending[better]], pending = trial[better], pending[~better]
        if len(pending) == 0:
            break
    return own
