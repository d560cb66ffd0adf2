"""DANCo's three statistics of a data set, and the divergence between two such triples."""

from collections.abc import Callable
from functools import partial

import numpy as np

from intdim.arrays import Array
from intdim.estimators.neighbor._ratios import most_likely
from intdim.estimators.neighbor._references import Reference, ball
from intdim.estimators.registry import Fit
from intdim.estimators.shared.guards import at_most_columns
from intdim.findings import Finding
from intdim.neighbors.sample import Sample

CITATION = (
    "Ceruti, Bassis, Rozza, Lombardi, Casiraghi and Campadelli (2014), DANCo: an intrinsic "
    "dimensionality estimator exploiting angle and norm concentration, Pattern Recognition"
)
LEAST_DIMENSION, MOST_DIMENSION = 3, 1024

# Below this the distances alone are accurate, and the angles are not von Mises.
_ANGLES_MATTER = 5
_MOST_CONCENTRATED = 20
_LADDER_STEP, _MOST_LADDERS = 0.08, 20


def describe(sample: Sample, k: int) -> Array:
    """The MiND dimension, and the mean direction and concentration of the angles."""
    lists = sample.neighbors(k)
    first, second = np.triu_indices(k - 1, 1)

    def mean_angle(grams: Array) -> Array:
        lengths = np.sqrt(np.einsum("ijj->ij", grams))
        cosines = np.clip(grams[:, first, second] / (lengths[:, first] * lengths[:, second]), -1, 1)
        return cosines.mean(axis=1) + 1j * np.sqrt(1 - cosines**2).mean(axis=1)

    means = sample.map_grams(mean_angle, lists.numbers[:, :-1])
    taus = concentration(np.abs(means), len(first))
    # A far outlier sees all its neighbours in one direction, so its concentration has no bound.
    tau = np.minimum(taus, _MOST_CONCENTRATED * np.median(taus)).mean()
    nu = np.angle(np.exp(1j * np.angle(means)).sum())
    return np.array([most_likely(lists.distances, 1, k), nu, tau])


BALLS = Reference("balls", ball, describe)


def concentration(resultant: Array, angles: int) -> Array:
    """Fisher's approximation to the von Mises concentration, shrunk for fewer than 15 angles."""
    e = np.clip(resultant, 1e-12, 1 - 1e-12)
    tau = np.select(
        [e < 0.53, e < 0.85],
        [2 * e + e**3 + 5 * e**5 / 6, -0.4 + 1.39 * e + 0.43 / (1 - e)],
        1 / (e * (1 - e) * (3 - e)),
    )
    if angles >= 15:
        return tau
    weak = np.maximum(tau - 2 / (angles * tau), 0)
    return np.where(tau < 2, weak, tau * (angles - 1) ** 3 / (angles**3 + angles))


def distance_divergence(ratio: Array, k: int) -> Array:
    """Between two laws of r_1 / r_k, the second with `ratio` times the first's dimension.

    The paper's alternating sum loses every digit near k = 50, so this integrates over
    y ~ Beta(1, k - 1), by the trapezoid rule in the logit of y.
    """
    logits = np.linspace(-30, 12, 85)
    log_y, log_rest = -np.logaddexp(0, -logits), -np.logaddexp(0, logits)
    weights, u = np.exp(log_y + (k - 1) * log_rest), ratio[:, None]
    terms = (1 - u) * log_y + (k - 2) * (log_rest - np.log(-np.expm1(u * log_y)))
    return terms @ weights / weights.sum() - np.log(ratio)


def angle_divergence(nu: float, tau: float, nus: Array, taus: Array) -> Array:
    """From one von Mises law to each of several."""
    from scipy.special import i0e, i1e

    log_norms = np.log(i0e(taus) / i0e(tau)) + taus - tau
    return log_norms + i1e(tau) / i0e(tau) * (tau - taus * np.cos(nus - nu))


def closest(
    data: Array, references: Callable[[Array], Array], k: int, low: float, high: float
) -> float:
    """The real dimension between the bounds whose reference statistics diverge least."""
    for _ in range(3):
        candidates = np.geomspace(low, high, 64)
        minds, nus, taus = references(candidates).T
        divergences = distance_divergence(minds / data[0], k)
        best = int(np.argmin(divergences + angle_divergence(data[1], data[2], nus, taus)))
        low, high = candidates[max(best - 1, 0)], candidates[min(best + 1, len(candidates) - 1)]
    return float(candidates[best])


def fit_danco(sample: Sample, k: int, *, simulate: bool) -> Fit:
    mind = at_most_columns(most_likely(sample.neighbors(k).distances, 1, k), sample)
    if mind < _ANGLES_MATTER:
        return Fit(mind, details={"mind_ml": mind})
    data, top = describe(sample, k), highest_candidate(sample)
    dimension = closest(data, lambda d: BALLS.tabulated(d, sample.size, k), k, LEAST_DIMENSION, top)
    findings: tuple[Finding, ...] = ()
    if simulate or not BALLS.is_tabulated(sample.size, k):
        dimension, findings = _closest_simulated(data, sample, k, dimension)
    details = dict(zip(("mind_ml", "mean_angle", "concentration"), data.tolist(), strict=True))
    return Fit(dimension, details=details, findings=findings + beyond_references(dimension))


def highest_candidate(sample: Sample) -> int:
    return int(at_most_columns(MOST_DIMENSION, sample))


def beyond_references(dimension: float) -> tuple[Finding, ...]:
    if dimension < MOST_DIMENSION:
        return ()
    message = f"The calibration ends at {MOST_DIMENSION:,} dimensions; take that as a lower bound."
    return (Finding("lower_bound", message, doubt=True),)


def _closest_simulated(
    data: Array, sample: Sample, k: int, start: float
) -> tuple[float, tuple[Finding, ...]]:
    """Simulate five balls around `start`, and move on while the best lies at their edge."""
    top, dimension = highest_candidate(sample), start
    for _ in range(_MOST_LADDERS):
        step = max(1, round(_LADDER_STEP * dimension))
        ladder = max(round(dimension), LEAST_DIMENSION + 2) + step * np.arange(-2, 3)
        # Neighbouring dimensions differ by less than the noise, so smooth across them.
        curves = np.polyfit(np.log(ladder), np.log(BALLS.simulated(ladder, sample, k)), 2)
        low, high = float(ladder[0]), float(min(ladder[-1], top))
        dimension = closest(data, partial(_on_curves, curves), k, low, high)
        if low < dimension < high or dimension in (LEAST_DIMENSION, top):
            return dimension, ()
    message = "No simulated ball was a clear best match for the data; the estimate is rough."
    return dimension, (Finding("not_converged", message, doubt=True),)


def _on_curves(curves: Array, dimensions: Array) -> Array:
    return np.exp(np.vander(np.log(dimensions), len(curves)) @ curves)
