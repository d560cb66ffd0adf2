from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from intdim.arrays import Array
from intdim.data.points import Points
from intdim.estimators.registry import Fit, register
from intdim.findings import Finding, InputError, require_between, require_integer
from intdim.neighbors.sample import Sample
from intdim.runtime import spans

_RADIUS_RANK, _RADIUS_CENTRES, _LEAST_PAIRS = 20, 500, 20
_MOST_DIMENSION, _MOST_ROWS = 1e4, 200_000
# Where a ball holds this share of the points, measuring all pairs beats listing neighbours.
_CROWDED = 0.02
# Shells this far out are thin enough to count as a continuum.
_FAR = 2000


@register(
    citation="Macocco, Glielmo, Grilli and Laio (2023), Intrinsic dimension estimation for "
    "discrete metrics, Physical Review Letters",
    needs="distances",
    advice="Whole-number data on a lattice, such as counts, where distances tie.",
    reads_low=False,
    sensitive_to=("continuous", "scale", "rotation"),
)
def i3d(sample: Sample, *, radius: int | None = None, ratio: float = 0.5) -> Fit:
    """The binomial estimate for whole-number data, from counts in two Manhattan balls.

    Of the rows within `radius` of a row, the share within `ratio` times that radius (rounded down)
    is the ratio of the numbers of lattice sites in the two balls, which depends on d. Repeated
    rows count here. The distance is always the Manhattan one, so leave `metric` out. The radius is
    in lattice steps: the greatest common divisor of the differences within columns. By default it
    is the median distance to the 20th nearest other row, and at least 2.

    The lattice is taken to be endless, so columns with few values, such as bits, lower it. The cost
    is quadratic, and it refuses more than 200,000 distinct rows.
    """
    if sample.size > _MOST_ROWS:  # a subsample of the distinct rows would overweigh the copies
        raise InputError(
            f"i3d takes at most {_MOST_ROWS:,} distinct rows, not {sample.size:,}; "
            "pass a random sample of the rows."
        )
    ratio = require_between("ratio", ratio, 0, 1)
    step, span = _lattice(sample.reference)
    sample = sample.with_points(replace(sample.reference, metric="manhattan"))
    length = step / sample.unit
    outer = (
        _usual_radius(sample, length) if radius is None else require_integer("radius", radius, 1)
    )
    inner = int(ratio * outer)
    near, far = _count_pairs(sample, (inner + 0.5) * length, (outer + 0.5) * length)
    if near < _LEAST_PAIRS or near == far:
        raise InputError(
            f"Only {near // 2:,} pairs of rows lie within {inner:,} steps, and {far // 2:,} within "
            f"{outer:,}: too few to compare. Raise the radius or the ratio."
        )
    findings: tuple[Finding, ...] = ()
    if span < 2 * outer:
        message = (
            f"A ball of radius {outer:,} is wider than any column's range, so the edges of the "
            "lattice pull the estimate down; take it as a lower bound."
        )
        findings = (Finding("lower_bound", message, doubt=True),)
    details = {"radius": outer, "inner_radius": inner, "step": step}
    return Fit(_solve(np.log(far / near), inner, outer), details=details, findings=findings)


def log_volume_ratio(dimension: float, inner: int, outer: int) -> float:
    """ln(V(outer) / V(inner)), where V(t) counts the lattice sites within t steps.

    V(t) is a Delannoy number, so (t + 1) V(t + 1) = (2 d + 1) V(t) + t V(t - 1) for any real d.
    """
    growth, growths = 1.0, []
    for t in range(min(outer, _FAR)):
        growth = (2 * dimension + 1 + t / growth) / (t + 1)
        growths.append(growth)
    beyond = (max(outer, _FAR) + 0.5) / (max(inner, _FAR) + 0.5)
    return float(np.log(growths[inner:]).sum() + dimension * np.log(beyond))


def _solve(observed: float, inner: int, outer: int) -> float:
    from scipy.optimize import brentq

    if log_volume_ratio(_MOST_DIMENSION, inner, outer) < observed:
        return np.inf
    return brentq(lambda d: log_volume_ratio(d, inner, outer) - observed, 0, _MOST_DIMENSION)


def _lattice(points: Points) -> tuple[int, int]:
    """The lattice's step, and the widest range of a column in steps."""
    if points.metric not in ("euclidean", "manhattan"):
        raise InputError("i3d always measures Manhattan distances; it cannot honour this metric.")
    step, origin = 0, points.take(slice(1)).coordinates() * points.unit
    low, high = np.zeros((2, points.columns))
    for rows in spans(len(points), (1 << 20) // points.columns):
        values = points.take(rows).coordinates() * points.unit
        if np.any(values != values.round()) or np.abs(values).max() > 2**52:
            raise InputError("i3d is for whole numbers, and this data is not; try twonn or abide.")
        values -= origin
        if step != 1:
            step = int(np.gcd.reduce(values.astype(np.int64), axis=None, initial=step))
        low, high = np.minimum(low, values.min(axis=0)), np.maximum(high, values.max(axis=0))
    return step, int(np.max(high - low)) // step


def _usual_radius(sample: Sample, length: float) -> int:
    rank = min(_RADIUS_RANK, max(sample.deepest // 4, 1))
    distances = sample.neighbors(rank, sample.draw(_RADIUS_CENTRES)).distances
    return max(round(np.median(distances[:, -1]) / length), 2)


def _count_pairs(sample: Sample, inner: float, outer: float) -> tuple[int, int]:
    """The ordered pairs of rows within each radius, copies of one point included."""
    counts = np.ones(len(sample), np.int64) if sample.counts is None else sample.counts.astype(int)
    crowded = np.mean(sample.distances(sample.draw(32), sample.draw(2000)) < outer) > _CROWDED
    count = _count_in_blocks if crowded else _count_in_lists
    near, far = counts @ (counts - 1) + sum(count(sample, counts, (inner, outer)))
    return int(near), int(far)


def _count_in_lists(sample: Sample, counts: Array, radii: tuple[float, float]) -> Iterator[Array]:
    for centres, lists in sample.within(radii[1]):
        weights = counts[centres, None] * counts[lists.numbers]
        yield np.array([weights.sum(where=lists.distances < radius) for radius in radii])


def _count_in_blocks(sample: Sample, counts: Array, radii: tuple[float, float]) -> Iterator[Array]:
    """Each pair is measured once, from its earlier point, and counted twice."""
    times, window = sample.reference.times, sample.reference.window
    numbers = np.arange(len(sample))
    for span in spans(len(sample), max(256, (1 << 20) // len(sample))):
        later = numbers[span.start :]
        block, copied = sample.distances(numbers[span], later), counts[later] > 1
        close = np.searchsorted(times[later], times[span].max() + window, side="right")
        block[:, :close][times[later[:close]] <= times[span, None] + window] = np.inf
        extra = counts[later[copied]] - 1
        insides = (block < radius for radius in radii)
        yield np.array([2 * counts[span] @ (i.sum(axis=1) + i[:, copied] @ extra) for i in insides])
