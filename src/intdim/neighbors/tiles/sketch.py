"""Round points to 16-bit integers, with a measured bound on what the rounding does to distances.

If no point moves by more than `error`, no distance changes by more than twice that, and distances
between the rounded points are exact in integer arithmetic. Discrete codes need no rounding.

A sketch has stages. The last holds every coordinate. Earlier ones hold the leading principal
coordinates and the norm of the rest, so their distances are cheap lower bounds of the last's.
Each stage is a run of 32-bit words: its norm, then its coordinates in pairs.
"""

from dataclasses import dataclass

import numpy as np

from intdim.arrays import Array
from intdim.data.points import Points
from intdim.kernels import inner_kernel, kernel, summing_kernel
from intdim.neighbors import distance
from intdim.neighbors.distance import Metric, distances_from, is_a, offset
from intdim.neighbors.tiles.frame import Frame, period_rounding
from intdim.runtime import Runtime, spans

_CELLS_PER_TASK = 1 << 19


@dataclass(frozen=True, eq=False)
class Sketch:
    words: Array
    guide: Array
    error: float


def make_sketch(frame: Frame, points: Points, runtime: Runtime) -> Sketch:
    starts, metric = frame.stage_starts, frame.metric
    words = np.zeros((len(points), starts[-1]), np.int32)
    guide = np.empty((len(points), frame.guide_axes), np.float32)
    halves = words.view(np.int16)

    def fill(span: slice) -> float:
        if frame.pivots is not None:
            guide[span] = distances_from(points.take(span), frame.pivots, Runtime(1)) / frame.step
        if isinstance(metric, distance.DISCRETE):
            return _copy_codes(metric, points.values[points.rows[span]], words[span])
        source = points.values, points.rows[span], points.scale
        error = _round(metric, *source, frame.centre, 1 / frame.step, halves[span], starts[-2])
        rounded: Array = halves[span, 2 * starts[-2] + 2 :][:, : points.columns]
        if frame.axes is not None:
            rounded = rounded.astype(np.float64) @ frame.axes.T
        if frame.pivots is None:
            guide[span] = rounded[:, : frame.guide_axes]
        for start, width in zip(starts, frame.widths[:-1], strict=False):
            _fill_stage(rounded, width, halves[span], start, starts[-2])
        _fill_norms(metric, halves[span], words[span], starts)
        return float(error) + 1e-3

    tasks = spans(len(points), _CELLS_PER_TASK // points.columns)
    error = max(runtime.map(fill, tasks, "Preparing"))
    if isinstance(metric, distance.Periodic):  # each period is up to two steps too long
        wrapping = np.count_nonzero(frame.periods < 65535)
        error += wrapping**0.5 + period_rounding(metric) / frame.step
    return Sketch(words, guide, error)


def _copy_codes(metric: Metric, codes: Array, words: Array) -> float:
    words[:, 1:] = codes
    if not isinstance(metric, distance.Jaccard):
        return 0.0
    words[:, 0] = np.bitwise_count(codes.view(np.uint32)).sum(axis=1)
    return 1.0  # the ratio is rounded


@summing_kernel
def _round(
    metric: Metric,
    values: Array,
    rows: Array,
    scale: Array,
    centre: Array,
    gain: float,
    halves: Array,
    start: int,
) -> float:
    worst = 0.0
    for i in range(len(rows)):
        source, factor, target = values[rows[i]], scale[rows[i]], halves[i, 2 * start + 2 :]
        moved = 0.0
        for column in range(len(source)):
            exact = offset(metric, source[column], factor, centre, column) * gain
            rounded = np.rint(exact)
            target[column] = np.int32(rounded)
            moved += (
                abs(exact - rounded) if is_a(metric, distance.Manhattan) else (exact - rounded) ** 2
            )
        worst = max(worst, moved)
    if is_a(metric, distance.Chebyshev):
        return 0.5
    return worst if is_a(metric, distance.Manhattan) else np.sqrt(worst)


@summing_kernel
def _fill_stage(projected: Array, width: int, halves: Array, start: int, full: int) -> None:
    for i in range(len(projected)):
        rest = float(_power_sum(halves[i, 2 * full + 2 :], True))
        target = halves[i, 2 * start + 2 :]
        for axis in range(width - 1):
            target[axis] = np.int32(np.rint(projected[i, axis]))
            rest -= projected[i, axis] ** 2
        target[width - 1] = np.int32(np.rint(np.sqrt(max(rest, 0.0))))


@kernel
def _fill_norms(metric: Metric, halves: Array, words: Array, starts: Array) -> None:
    if is_a(metric, distance.Euclidean) or is_a(metric, distance.Manhattan):
        for i in range(len(words)):
            for stage in range(len(starts) - 1):
                coordinates = halves[i, 2 * starts[stage] + 2 : 2 * starts[stage + 1]]
                total = _power_sum(coordinates, is_a(metric, distance.Euclidean))
                words[i, starts[stage]] = total // 2


@inner_kernel
def _power_sum(coordinates: Array, squared: bool) -> int:
    total = np.int32(0)
    for column in range(len(coordinates)):
        total = np.int32(total + coordinates[column] * (coordinates[column] if squared else 1))
    return int(total)
