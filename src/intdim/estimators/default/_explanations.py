"""What `auto` has to say about its answer, in plain words."""

import numpy as np

from intdim.arrays import Array
from intdim.estimators import diagnostics
from intdim.estimators.default._growth import Probes
from intdim.estimators.default._noise import Noise
from intdim.estimators.default._posterior import Posterior
from intdim.findings import Finding, counted
from intdim.neighbors.sample import Sample

HIGHEST_CALIBRATED, FEWEST_CALIBRATED = 1200, 50
# Up to this ratio of an interval's ends, held-out simulations were seldom far off.
_WIDEST_SURE = 3

_KINDS_OF_NOISE = {
    "by column": " Its level was fitted for each column.",
    "adjacent": " It was fitted column by column, and is shared between adjacent ones.",
}


def set_aside(noise: Noise) -> Finding:
    if noise.blur is not None:
        message = (
            f"Noise blurs the data below a distance of about {noise.blur:.2g}; the estimate is "
            f"for the shape above that scale.{_KINDS_OF_NOISE.get(noise.model, '')}"
        )
        return Finding("noise", message)
    message = (
        "The values are counts. Their chance variation was fitted for each column and set aside"
    )
    if noise.evened_totals:
        message += ", and so were the differences between the rows' totals"
    return Finding("noise", f"{message}.")


def noise_or_dimension(dimension: float, noise: Noise) -> Finding:
    message = (
        f"The data has two readings. It has dimension {dimension:.3g} if what each column does on "
        f"its own, {noise.share:.0%} of the variance, is noise, and {noise.dimension:.0f} if that "
        "is real. The numbers cannot tell which; go by what the columns measure."
    )
    return Finding("noise_or_dimension", message, doubt=True)


def regional_range(probes: Probes, size: int, typical: float) -> tuple[float, float] | None:
    """The usual low and high local dimension, if they differ by more than edges and chance make.

    The inner and outer halves of a list err independently, so their covariance is real variation.
    Their bias is taken to be that which puts the median list at `typical`.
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
    low, middle, high = np.quantile(np.exp(-(inner + outer) / 2), [0.15, 0.5, 0.85])
    return float(typical * low / middle), float(typical * high / middle)


def varies_by_region(low: float, high: float) -> Finding:
    message = (
        f"The dimension differs from one region of the data to another, mostly between {low:.1f} "
        f"and {high:.1f}; see estimate_local, or estimate each group."
    )
    return Finding("varies_by_region", message, doubt=True)


def has_parts(shares: Array, dimensions: Array) -> Finding:
    parts = [f"{d:.3g} for {share:.0%}" for share, d in zip(shares, dimensions, strict=True)]
    message = (
        f"The data has parts of different dimension: {parts[0]} of the points, "
        f"{', '.join(parts[1:-1]) + ', ' * (len(parts) > 2)}and {parts[-1]}. The estimate is that "
        "of the median point; segment tells which rows belong to which part."
    )
    return Finding("varies_by_region", message, doubt=True)


def lower_bound(posterior: Posterior, size: int) -> tuple[Finding, ...]:
    is_reached = posterior.kind == "whole" or 2 * posterior.law.quantile(0.975) < size
    if is_reached and size >= FEWEST_CALIBRATED and posterior.dimension <= HIGHEST_CALIBRATED:
        return ()
    message = (
        f"{counted(size, 'point')} are too few to pin down this many dimensions, "
        "so take the estimate as a lower bound."
    )
    return (Finding("too_few_points", message, doubt=True),)


def uncertain(low: float, high: float) -> tuple[Finding, ...]:
    if high < _WIDEST_SURE * low:
        return ()
    message = (
        "The data can be read in more than one way, so the interval is wide; "
        "quote it rather than the single number."
    )
    return (Finding("uncertain", message, doubt=True),)


def ties_or_discrete(sample: Sample, probes: Probes) -> tuple[Finding, ...]:
    findings = diagnostics.ties(probes.shallow.distances)
    if not findings or sample.points is None or sample.points.metric == "precomputed":
        return findings
    rows = sample.points.values[sample.points.rows[probes.order[:200]]]
    rows = np.sort(rows.data[:, None] if sample.points.sparse else rows, axis=0)
    if np.count_nonzero(rows[1:] != rows[:-1], axis=0).max() >= 4:
        return findings
    message = (
        "The data is discrete, with few values per column, so it has no manifold dimension. "
        "binary_correlation suits bits, and i3d whole numbers."
    )
    return (Finding("discrete", message, doubt=True),)
