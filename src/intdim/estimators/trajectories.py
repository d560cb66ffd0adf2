"""Rows that follow each other in time: find them, and thin them until they are a fair sample.

A time window removes a point's own strand, but each passing strand still looks like a curve. So
the rows are thinned until neighbours no longer come in runs.
"""

from dataclasses import replace

import numpy as np

from intdim.arrays import Array
from intdim.estimators import diagnostics
from intdim.findings import Finding, counted
from intdim.neighbors.lists import Neighbors
from intdim.neighbors.sample import Sample

_CENTRES, _RUN_DEPTH, _STRANDED = 300, 8, 0.12
_LEAST_THINNED, _MOST_ORDERED, _MOST_COMPARED = 50, 200_000, 3000
# Of the three gaps between the nearest four of random points, how often the second is widest.
_PAIRED_BY_CHANCE = 4 / 15


def unstranded(
    sample: Sample, lists: Neighbors, centres: Array
) -> tuple[Sample, tuple[Finding, ...]]:
    """The sample itself unless it is a trajectory. `lists` are those of some of its points."""
    if sample.points is None or sample.size < 24 or sample.columns == 1 or lists.k < 4:
        return sample, ()
    if diagnostics.is_trajectory(sample) or _follows_rows(sample, lists, centres):
        return _fair_part(sample, "The rows form a trajectory, each close to the one before")
    if sample.points.window or sample.size > _MOST_ORDERED or not _is_strung(sample, lists):
        return sample, ()
    if diagnostics.is_grid(sample):
        return sample, ()
    ordered = _on_clock(sample.subset(_along_strands(sample)), 0)
    part, findings = _fair_part(ordered, "The rows are steps of a trajectory, though out of order")
    return sample if part is ordered else part, findings


def _fair_part(sample: Sample, cause: str) -> tuple[Sample, tuple[Finding, ...]]:
    given, plain = sample.reference.window, sample.without_window()
    step, memory = diagnostics.step_and_memory(plain)
    window = given or min(2 * memory, sample.size // 10)
    gaps, lags = _returns(plain, min(window, sample.size // 4))
    if np.median(gaps) < 1e-9 * step:
        return _without_repeats(plain, 1e-7 * step)
    # On a spiral, the nearest other strand is always the turn before.
    early, late = np.quantile(lags, [0.25, 0.75])
    is_orderly = late < 2 * early and early < 10 * memory
    if (given or not is_orderly) and (stride := _least_stride(plain, memory)):
        part = _on_clock(_one_in(plain, stride), -(-window // stride))
        thinning = f", and one row in {stride:,} was used" * (stride > 1)
        message = f"{cause}. The time window was set to {counted(window, 'row')}{thinning}."
        return part, () if given else (Finding("trajectory", message),)
    is_closed = sample.distances(np.array([0]), np.array([sample.size - 1]))[0, 0] < 2 * step
    if is_closed or np.quantile(gaps, 0.25 if given else 0.5) < step:  # a cycle: more adds nothing
        return plain, ()
    message = (
        f"{cause}. It does not return often enough to fill a larger set, so the estimate describes "
        "the path itself. If it wanders over such a set, the record is too short to show it."
    )
    return plain, (Finding("short_record" if given else "trajectory", message, doubt=True),)


def _follows_rows(sample: Sample, lists: Neighbors, centres: Array) -> bool:
    """In many dimensions even long steps are far shorter than the way to any other row."""
    is_beside = np.abs(lists.numbers[:, :3] - centres[:, None]) == 1
    return np.mean(is_beside.sum(axis=1) == 2) > 0.5 and not diagnostics.is_grid(sample)


def _is_strung(sample: Sample, lists: Neighbors) -> bool:
    """Whether neighbours come in pairs along a line, as steps do and random points do not."""
    radii, numbers = lists.distances[:_CENTRES, :4], lists.numbers[:_CENTRES, :4]
    if not np.all(np.isfinite(radii) & (radii > 0)):
        return False
    gaps = np.diff(np.log(radii), axis=1)
    is_paired = gaps.argmax(axis=1) == 1
    if is_paired.mean() < _PAIRED_BY_CHANCE + 2.5 / len(gaps) ** 0.5:
        return False
    if np.median(gaps[:, 0]) < 1e-6:  # exact ties mean a grid
        return False

    def straightness(first: int, second: int) -> Array:
        """1 where the centre lies between these two neighbours."""
        ends = np.ix_(is_paired, [first, second])
        return np.diagonal(sample.distances(*numbers[ends].T)) / radii[ends].sum(axis=1)

    onwards = np.maximum(straightness(0, 2), straightness(1, 2))
    return bool(np.median(np.minimum(straightness(0, 1), onwards)) > 0.9)


def _along_strands(sample: Sample) -> Array:
    """The points in the order of the chains in which each is among the next one's two nearest."""
    pairs, own = sample.neighbors(2).numbers, np.arange(sample.size)
    links = np.where((pairs[pairs] == own[:, None, None]).any(axis=2), pairs, -1)
    sides, order = links.tolist(), dict[int, None]()
    for point in np.argsort(links.min(axis=1) >= 0, kind="stable").tolist():  # the ends first
        while point >= 0 and point not in order:
            order[point] = None
            point = max(side if side not in order else -1 for side in sides[point])
    return np.array(list(order))


def _returns(sample: Sample, window: int) -> tuple[Array, Array]:
    """How far, and how many rows away, the nearest points outside the window are."""
    centres = _spread(sample)
    lists = _on_clock(sample, window).neighbors(1, centres)
    return lists.distances[:, 0], np.abs(lists.numbers[:, 0] - centres)


def _least_stride(sample: Sample, memory: int) -> int | None:
    """The first at which few neighbours are next in time to another, while enough rows are left."""
    stride, longest = 1, sample.size // _LEAST_THINNED
    while stride <= longest:
        centres = _spread(part := _one_in(sample, stride))
        rows = np.column_stack([centres, part.neighbors(_RUN_DEPTH, centres).numbers])
        if np.mean(np.diff(np.sort(rows), axis=1) == 1) <= _STRANDED + _RUN_DEPTH / part.size:
            return stride
        stride = max(stride + 1, stride * 3 // 2)
    return longest if 3 * longest >= 2 * memory else None


def _one_in(sample: Sample, stride: int) -> Sample:
    """At random. Evenly spaced rows keep their distance, which reads as a higher dimension."""
    rows = np.random.default_rng(0).choice(sample.size, sample.size // stride, replace=False)
    return sample if stride == 1 else sample.subset(np.sort(rows))


def _spread(sample: Sample) -> Array:
    return np.unique(np.linspace(0, sample.size - 1, _CENTRES).astype(int))


def _on_clock(sample: Sample, window: int) -> Sample:
    """With each point's place in the sample as its time."""
    points = replace(sample.reference.detached(), clock=None)
    return sample.with_points(replace(points, window=min(window, sample.size // 4)))


def _without_repeats(sample: Sample, tolerance: float) -> tuple[Sample, tuple[Finding, ...]]:
    rows = np.arange(min(sample.size, _MOST_COMPARED))
    is_first = np.argmax(sample.distances(rows, rows) < tolerance, axis=0) == rows
    message = "The rows repeat themselves but for round-off; such copies count as one point."
    return sample.subset(rows[is_first]), (Finding("near_copies", message),)
