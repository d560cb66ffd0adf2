"""The built-in metrics as the kernels see them, and the exact distance in each.

A metric is a type, so that each gets kernels of its own with the others' branches folded away.
"""

from collections import namedtuple
from dataclasses import replace
from typing import Any

import numpy as np
from numba import types
from numba.extending import intrinsic

from intdim.arrays import Array
from intdim.data.points import Points, frozen
from intdim.kernels import count_ones, inner_kernel, kernel, strict_inner_kernel
from intdim.runtime import Runtime, spans

Metric = Any
Euclidean = namedtuple("Euclidean", "period")
Periodic = namedtuple("Periodic", "period")
Manhattan = namedtuple("Manhattan", "period")
Chebyshev = namedtuple("Chebyshev", "period")
Hamming = namedtuple("Hamming", "period")
#: On dense rows, these two read 32 columns from each value.
HammingBits = namedtuple("HammingBits", "period")
Jaccard = namedtuple("Jaccard", "period")

DISCRETE = (Hamming, HammingBits, Jaccard)
_BY_NAME = {
    "periodic": Periodic,
    "manhattan": Manhattan,
    "chebyshev": Chebyshev,
    "hamming": Hamming,
    "hamming bits": HammingBits,
    "jaccard": Jaccard,
}
#: A sum of squares this small may have lost digits.
UNDERFLOW = 1e-280
_CELLS_PER_TASK = 1 << 21


def metric_of(points: Points) -> Metric:
    period = np.empty(0) if points.period is None else points.period
    return (Euclidean if points.euclidean else _BY_NAME[points.metric])(period)


def is_discrete(points: Points) -> bool:
    return points.metric in ("hamming", "jaccard")


def encoded(first: Points, second: Points) -> tuple[Points, Points]:
    """Dense rows in a discrete metric as 32-bit codes, or bits; any others as they are."""
    if not is_discrete(first):
        return first, second
    sets = [first] if second is first else [first, second]
    table, metric = np.concatenate([p.values[p.rows] for p in sets]), first.metric
    high = 1 if metric == "jaccard" else table.max()
    if metric == "jaccard" or np.all((table == high) | (table == table.min())):
        codes = np.zeros((len(table), -(-table.shape[1] // 32) * 4), np.uint8)
        codes[:, : -(-table.shape[1] // 8)] = np.packbits(table == high, axis=1)
        metric = "jaccard" if metric == "jaccard" else "hamming bits"
    elif np.array_equal(narrow := table.clip(-1e38, 1e38).astype(np.float32), table):
        codes = narrow + np.float32(0)  # adding zero makes -0.0 and 0.0 the same bits
    else:
        columns = [np.unique(column, return_inverse=True)[1] for column in table.T]
        codes = np.column_stack(columns).astype(np.int32, order="C")
    coded = [
        replace(Points.of(part, np.int32), metric=metric, clock=p.times, window=p.window)
        for p, part in zip(sets, np.split(codes.view(np.int32), [len(first)]), strict=False)
    ]
    return coded[0], coded[-1]


def distances_from(points: Points, positions: Array, runtime: Runtime) -> Array:
    """With axes (point, position), for dense rows that are `encoded`."""
    metric, distances = metric_of(points), np.empty((len(points), len(positions)))
    positions = frozen(positions)

    def measure(span: slice) -> None:
        _measure(metric, points.values, points.rows[span], points.scale, positions, distances[span])

    runtime.map(measure, spans(len(points), max(8, _CELLS_PER_TASK // max(positions.size, 1))))
    return distances


def distances_within(points: Points, numbers: Array) -> Array:
    """With axes (list, pair), between the points of each list, for rows that need no encoding."""
    size = numbers.shape[1]
    distances = np.empty((len(numbers), size * (size - 1) // 2))
    _measure_within(metric_of(points), points.values, points.rows[numbers], points.scale, distances)
    return distances


@intrinsic
def is_a(typing_context: Any, metric: Any, kind: Any) -> Any:
    """`isinstance` for metrics, as a constant."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return context.get_constant(types.boolean, metric.instance_class is kind.instance_class)

    return types.boolean(metric, kind), generate


@inner_kernel
def distance_to(metric: Metric, values: Array, row: int, scale: float, position: Array) -> float:
    total, count, union = 0.0, 0, 0
    for column in range(values.shape[1]):
        if is_a(metric, HammingBits) or is_a(metric, Jaccard):
            one, other = np.int32(values[row, column]), np.int32(position[column])
            count += count_ones(np.uint32(one ^ other))
            union += count_ones(np.uint32(one | other))
            continue
        gap = abs(offset(metric, values[row, column], scale, position, column))
        if is_a(metric, Hamming):
            count += gap > 0
        elif is_a(metric, Chebyshev):  # their bits are in order too, and integers vectorise
            count = max(count, int(np.float64(gap).view(np.int64)))
        else:
            total += gap if is_a(metric, Manhattan) else gap * gap
    if is_a(metric, Chebyshev):
        return np.int64(count).view(np.float64)
    if is_a(metric, Jaccard):
        return count / max(union, 1)
    if not (is_a(metric, Euclidean) or is_a(metric, Periodic)):
        return total + count
    if total > UNDERFLOW:
        return np.sqrt(total)
    total = 0.0  # the squares underflowed
    for column in range(values.shape[1]):
        total += (offset(metric, values[row, column], scale, position, column) * 1e140) ** 2
    return np.sqrt(total) * 1e-140


@strict_inner_kernel
def offset(metric: Metric, value: float, scale: float, origin: Array, column: int) -> float:
    """Compiled strictly: fusing or reordering this would lose small differences."""
    return short_way(metric, value * scale - origin[column], column)


@strict_inner_kernel
def short_way(metric: Metric, difference: float, column: int) -> float:
    if is_a(metric, Periodic):
        around = difference - np.copysign(metric.period[column], difference)
        return around if abs(around) < abs(difference) else difference
    return difference


@kernel
def _measure(
    metric: Metric, values: Array, rows: Array, scale: Array, positions: Array, out: Array
) -> None:
    for start in range(0, len(positions), 64):  # these positions stay in cache for every row
        for i in range(len(rows)):
            row = rows[i]
            for j in range(start, min(start + 64, len(positions))):
                out[i, j] = distance_to(metric, values, row, scale[row], positions[j])


@kernel
def _measure_within(metric: Metric, values: Array, lists: Array, scale: Array, out: Array) -> None:
    position = np.empty(values.shape[1])
    for number in range(len(lists)):
        rows, pair = lists[number], 0
        for i in range(len(rows)):
            for column in range(len(position)):
                position[column] = values[rows[i], column] * scale[rows[i]]
            for j in range(i + 1, len(rows)):
                out[number, pair] = distance_to(metric, values, rows[j], scale[rows[j]], position)
                pair += 1
