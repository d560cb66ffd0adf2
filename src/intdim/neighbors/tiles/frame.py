"""Fit the integers to the data, and choose the stages and the guide that will pay their way."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from intdim.arrays import Array
from intdim.data.points import Points
from intdim.neighbors import distance
from intdim.neighbors.distance import DISCRETE, Metric, distances_from, metric_of
from intdim.neighbors.tiles.gaps import JACCARD_STEP
from intdim.runtime import Runtime

# Half the squared distance between two points this far from the centre still fits in an int32.
# The other metrics subtract coordinates within 16 bits, and so get half the range.
_RADIUS = 32000.0
_FINEST_STEP = 1e-305
_GUIDE_AXES, _MOST_PLAIN_AXES, _PIVOTS = 12, 8, 16
_STAGE_WIDTHS = (16, 48, 128)
_LEAST_FOR_PAIRS, _NEARLY_ALL = 256, 0.97


@dataclass(frozen=True, eq=False)
class Frame:
    """The map from points to sketches: subtract `centre`, divide by `step`, round, project.

    `radius`, in steps, holds every point. `widths` counts each stage's 16-bit coordinates. The
    guide is the first `guide_axes` coordinates, after projection on any `axes`; or else the
    distances to `pivots`. Either way, distances in the guide are lower bounds.
    """

    metric: Metric
    centre: Array
    step: float
    radius: float
    widths: tuple[int, ...]
    guide_axes: int = 0
    axes: Array | None = None
    pivots: Array | None = None
    #: Whether the last stage compares single pairs, rather than tiles.
    by_pairs: bool = False

    @property
    def can_shrink(self) -> bool:
        return not isinstance(self.metric, DISCRETE) and self.step > _finest_step(self.metric)

    @cached_property
    def stage_starts(self) -> Array:
        return np.cumsum([0, *(1 + (width + 1) // 2 for width in self.widths)])

    @property
    def tiled_words(self) -> int:
        return int(self.stage_starts[-2] + 1 if self.by_pairs else self.stage_starts[-1])

    @property
    def stage_slack(self) -> float:
        """How far rounding can lift an early stage's or the guide's distance above the last's."""
        return 1.0 + max(self.widths[:-1], default=0) ** 0.5 + 2e-6 * self.radius

    @property
    def guide_power(self) -> float:
        """The p of the norm that measures distances in the guide."""
        if self.pivots is not None or isinstance(self.metric, distance.Chebyshev):
            return np.inf
        return 1.0 if isinstance(self.metric, distance.Manhattan) else 2.0

    @cached_property
    def periods(self) -> Array:
        """In whole steps, rounded up far enough that no two sketches differ by more."""
        return np.minimum(np.ceil(self.metric.period / self.step) + 1, 65535)

    def holds(self, points: Points, runtime: Runtime) -> Array:
        """Which of the points can be sketched without overflow."""
        bounds = [(points, self.radius)]
        if isinstance(self.metric, distance.Manhattan):
            bounds.append((replace(points, metric="chebyshev"), _RADIUS / 2))
        held = np.ones(len(points), bool)
        for measured, steps in bounds:
            lengths = distances_from(measured, self.centre[None], runtime)[:, 0]
            held &= lengths <= steps * self.step * (1 + 1e-9)
        return held


class Effort(NamedTuple):
    """What pays for a number of queries: a tree, projections on so many axes, and pivots."""

    ordered: bool
    axes: int
    pivots: bool

    @classmethod
    def worth(cls, reference: Points, queries: int) -> "Effort":
        size, columns = len(reference), reference.columns
        if columns <= 4 and min(queries, size) > 400:
            return cls(True, 0, False)
        if queries * (columns + 16) <= 50_000 or size <= 1000:
            return cls(False, 0, False)
        is_small = size <= 4000 and min(queries, size) < 2000
        if not reference.euclidean or columns <= 4 or is_small:
            return cls(True, 0, not reference.euclidean and min(queries, size) > 4000)
        # An axis costs about as much as scanning for twenty queries. The guide pays for a few.
        most = min(min(queries, size) // 80, columns / 2.5)
        return cls(True, max(_STAGE_WIDTHS[0], *(w * (w <= most) for w in _STAGE_WIDTHS)), False)


def choose_frame(
    reference: Points, queries: Points, effort: Effort, headroom: float, runtime: Runtime
) -> Frame:
    """It holds both sets, and anything up to `headroom` times as far from their centre."""
    columns, metric = reference.columns, metric_of(reference)
    size = int(np.clip(len(reference) // 10, 250, 1000)) if effort.axes else 64
    size = min(1000 if effort.pivots else size, 4_000_000 // columns + 1)
    sample = reference.take(slice(None, None, max(1, len(reference) // size)))
    frame = _fitted(metric, sample.coordinates(), {reference, queries}, headroom, runtime)
    if effort.axes:
        return _projected(frame, (sample.coordinates() - frame.centre) / frame.step, effort.axes)
    is_narrow = columns <= (24 if isinstance(metric, distance.Euclidean) else _MOST_PLAIN_AXES)
    if effort.ordered and is_narrow and not isinstance(metric, DISCRETE):
        return replace(frame, guide_axes=min(columns, _GUIDE_AXES))
    if effort.pivots:
        return replace(frame, guide_axes=_PIVOTS, pivots=_far_apart(sample, runtime))
    return frame


def period_rounding(metric: Metric) -> float:
    """Going round a period costs digits in proportion to the period, not to the distance."""
    return (
        1e-15 * float(metric.period[np.isfinite(metric.period)].sum())
        if len(metric.period)
        else 0.0
    )


def _finest_step(metric: Metric) -> float:
    return max(_FINEST_STEP, period_rounding(metric))


def _fitted(
    metric: Metric, sample: Array, sets: set[Points], headroom: float, runtime: Runtime
) -> Frame:
    columns = sample.shape[1]
    if isinstance(metric, distance.Jaccard):
        return Frame(metric, sample[0], JACCARD_STEP, 1 / JACCARD_STEP, (2 * columns,))
    if isinstance(metric, DISCRETE):
        return Frame(metric, sample[0], 1.0, 32.0 * columns, (2 * columns,))
    centre = sample[0]
    if not isinstance(metric, distance.Periodic):  # a mean of angles may lie far from them all
        centre = centre + (sample - centre).mean(axis=0)

    def extent(in_metric: str) -> float:
        sides = (replace(points, metric=in_metric) for points in sets)
        farthest = max(distances_from(side, centre[None], runtime).max() for side in sides)
        return headroom * float(farthest)

    radius = extent(next(iter(sets)).metric)
    step = radius / (_RADIUS if isinstance(metric, distance.Euclidean) else _RADIUS / 2)
    if isinstance(metric, distance.Manhattan):  # each coordinate must fit, and so must their sum
        step = max(2 * extent("chebyshev") / _RADIUS, radius / 2**29)
    step = max(step, _finest_step(metric))
    return Frame(metric, centre, step, max(radius / step, _RADIUS / 2), (columns,))


def _projected(frame: Frame, sample: Array, affordable: int) -> Frame:
    columns = sample.shape[1]
    widths = [w for w in _STAGE_WIDTHS if 2.5 * w <= columns and w <= affordable]
    axes, shares = _principal_axes(sample, max([_GUIDE_AXES, *widths]))
    if shares[-1] < 0.5 and columns > 24:  # too even a spectrum to order or prune by
        return frame
    # A stage prunes only if it holds most of the variance, and more than the one before it.
    kept: list[int] = []
    for width in widths:
        if width <= len(shares) and shares[width - 2] > 0.5:
            kept.append(width)
            if shares[width - 2] > _NEARLY_ALL:
                break
    guide_axes = min(_GUIDE_AXES, int(np.searchsorted(shares, 0.999)) + 1, len(shares))
    axes = np.ascontiguousarray(axes[:, : max([guide_axes, *kept])].T)
    # After a stage that holds nearly all, those that pass lie together and fill their tiles.
    by_pairs = bool(kept and columns >= _LEAST_FOR_PAIRS and shares[kept[-1] - 2] <= _NEARLY_ALL)
    frame = replace(frame, widths=(*kept, columns), by_pairs=by_pairs)
    return replace(frame, guide_axes=guide_axes, axes=axes)


def _principal_axes(sample: Array, count: int) -> tuple[Array, Array]:
    """Orthonormal leading axes, by subspace iteration, and their cumulative share of variance."""
    axes = np.linalg.qr(sample[:count].T)[0]
    for _ in range(2):
        axes = np.linalg.qr(sample.T @ (sample @ axes))[0]
    projected = sample @ axes
    variances, rotation = np.linalg.eigh(projected.T @ projected)
    total = max(float(np.vdot(sample, sample)), 1e-300)
    return axes @ rotation[:, ::-1], np.cumsum(variances[::-1]) / total


def _far_apart(sample: Points, runtime: Runtime) -> Array:
    """Pivots, each the sample's farthest point from those before it."""
    positions, nearest, chosen = sample.coordinates(), np.full(len(sample), np.inf), [0]
    for _ in range(_PIVOTS):
        apart = distances_from(sample, positions[chosen[-1], None], runtime)[:, 0]
        nearest = apart if len(chosen) <= 2 else np.minimum(nearest, apart)
        chosen.append(int(np.argmax(nearest)))
    return positions[chosen[1:]]
