"""What `auto` has to say about its answer, in plain words."""

import numpy as np

from intdim.estimators import diagnostics
from intdim.estimators.default._growth import Probes
from intdim.estimators.default._profile import octave_rows
from intdim.estimators.default._views import View
from intdim.findings import Finding, counted
from intdim.neighbors.sample import Sample

HIGHEST_CALIBRATED, FEWEST_CALIBRATED = 230, 50


def noise(best: View, judged: list[View]) -> tuple[Finding, ...]:
    through_noise = best.dimension < judged[0].dimension
    inflated = judged[0].rough > 1.1 * best.dimension
    if best.posterior.noisy < (0.5 if inflated else 0.9) and not through_noise:
        return ()
    rows = octave_rows(best.sample, best.probes, 0)
    if not rows:
        return ()
    peak = int(np.argmax([dimension for _, dimension, _ in rows[:4]]))
    clear = [scale for scale, dimension, _ in rows[peak:] if dimension <= 1.2 * best.dimension]
    if best.discounted and not clear:
        message = (
            f"The nearest neighbours read about {best.rough:.1f} dimensions. The estimate takes "
            "the excess for noise, but no scale or tangent space confirms it; rely on the interval."
        )
        return (Finding("noise_or_dimension", message, doubt=True),)
    return (blurred_below((clear or [rows[-1][0]])[0]),)


def blurred_below(distance: float) -> Finding:
    message = (
        f"Noise blurs the data below a distance of about {distance:.2g}; "
        "the estimate is for the shape above that scale."
    )
    return Finding("noise", message)


def regional_range(probes: Probes, size: int) -> tuple[float, float] | None:
    """The usual low and high local dimension, if they differ by more than edges and chance make.

    The inner and outer halves of a list err independently, so their covariance is real variation.
    """
    k = min(probes.deep.k, 48, size // 8)
    lists = probes.deep.distances[:, :k]
    lists = lists[np.isfinite(lists[:, -1])] if k >= 16 else lists[:0]
    if len(lists) < 50:
        return None
    steps = np.diff(np.log(lists), axis=1) * np.arange(1, k)
    inner, outer = (np.log(half.mean(axis=1) + 1e-3) for half in np.array_split(steps, 2, axis=1))
    inner, outer = (half.clip(*np.quantile(half, [0.03, 0.97])) for half in (inner, outer))
    if np.cov(inner, outer)[0, 1] < 0.3**2:
        return None
    low, high = np.quantile(np.exp(-(inner + outer) / 2), [0.15, 0.85])
    return float(low), float(high)


def varies_by_region(low: float, high: float) -> Finding:
    message = (
        f"No single dimension: it varies by region. Uncorrected local estimates run from about "
        f"{low:.1f} to {high:.1f}; see estimate_local, or estimate each group."
    )
    return Finding("varies_by_region", message, doubt=True)


def scale_range(best: View, judged: list[View]) -> tuple[float, float] | None:
    """The dimension at small and at large scales, where neither noise nor edges explain the gap."""
    if best is not judged[0] or best.posterior.support > 0.8:
        return None
    low, high = best.posterior(0.95)
    if not low / 1.1 <= judged[-1].dimension <= high * 1.1:
        return best.rough, judged[-1].rough
    rows = octave_rows(best.sample, best.probes, 0)[:-1]
    if len(rows) < 5:
        return None
    small, large = (float(np.mean([row[1] for row in part])) for part in (rows[:3], rows[-2:]))
    return (small, large) if not 0.6 < small / large < 2 else None


def varies_with_scale(small: float, large: float) -> Finding:
    message = (
        f"No single dimension: it varies with scale. Uncorrected, it reads about {small:.1f} at "
        f"small scales and {large:.1f} at large ones; see profile."
    )
    return Finding("varies_with_scale", message, doubt=True)


def lower_bound(best: View) -> tuple[Finding, ...]:
    size, high = best.sample.size, best.posterior.quantile(0.975)
    settled = best.posterior.integer is not None
    beyond = best.dimension > HIGHEST_CALIBRATED or (high > HIGHEST_CALIBRATED and not settled)
    if not beyond and size >= FEWEST_CALIBRATED and (settled or 2 * high < size):
        return ()
    message = (
        f"{counted(size, 'point')} are too few to pin down this many dimensions, "
        "so take the estimate as a lower bound."
    )
    return (Finding("too_few_points", message, doubt=True),)


def unfamiliar(best: View) -> tuple[Finding, ...]:
    low, high = best.posterior(0.95)
    if best.posterior.novelty < 2 and high < 4 * low:
        return ()
    message = "The lines of evidence do not agree on one dimension; rely on the interval."
    return (Finding("uncertain", message, doubt=True),)


def ties_or_discrete(sample: Sample, probes: Probes) -> tuple[Finding, ...]:
    findings = diagnostics.ties(probes.shallow.distances)
    if not findings or sample.points is None or sample.points.metric == "precomputed":
        return findings
    rows = sample.points.values[sample.points.rows[sample.draw(200)]]
    rows = np.sort(rows.data[:, None] if sample.points.sparse else rows, axis=0)
    if np.count_nonzero(rows[1:] != rows[:-1], axis=0).max() >= 4:
        return findings
    message = (
        "The data is discrete, with few values per column, so it has no manifold dimension. "
        "binary_correlation suits bits, and i3d whole numbers."
    )
    return (Finding("discrete", message, doubt=True),)
