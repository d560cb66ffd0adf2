"""Find the parts of a sample that differ in dimension, and say to which a position belongs."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from operator import call
from typing import Any

import numpy as np

from intdim.arrays import Array
from intdim.data.points import Points
from intdim.estimators import diagnostics
from intdim.estimators.default._cleaning import cleaned
from intdim.estimators.default._counts import rooted_shares
from intdim.estimators.default._floor import may_be_counts
from intdim.estimators.default._growth import Probes
from intdim.estimators.default._patches import Patch, cover
from intdim.estimators.default._pieces import LEAST_POINTS, pieces_of
from intdim.estimators.default._positions import positions
from intdim.estimators.default._profile import require_rows
from intdim.estimators.default._reading import Reading, read
from intdim.estimators.default._tangents import principal_coordinates
from intdim.estimators.default._whole import are_typical
from intdim.findings import Finding
from intdim.neighbors.sample import PointSample, Sample
from intdim.runtime import Runtime, spans

_MOST_POINTS, _MOST_AXES = 4000, 256
_MOST_JUDGED = 20_000
# Two parts differ if their intervals at this level do not meet.
_APART, _FAR_APART = 0.8, 0.98
_ROWS_PER_TASK = 1024


@dataclass(frozen=True, eq=False)
class Sorter:
    """Patches in the coordinates of `axes`, each with the number of its part."""

    origin: Array
    axes: Array
    patches: list[Patch]
    parts: Array
    of_counts: bool

    def __call__(self, points: Points, runtime: Runtime) -> Array:
        def sort(span: slice) -> Array:
            places = (_table(points.take(span), self.of_counts) - self.origin) @ self.axes
            return self.parts[np.argmax([p.log_density(places) for p in self.patches], axis=0)]

        return np.concatenate(runtime.map(sort, spans(len(points), _ROWS_PER_TASK), "Sorting"))


@dataclass(frozen=True, eq=False)
class Partition:
    """The parts, with their shares of the points. `findings` are about them all."""

    readings: list[Reading]
    shares: Array
    sorter: Sorter | None = None
    findings: tuple[Finding, ...] = ()

    def labels(self, points: Points, runtime: Runtime) -> Array:
        return self.sorter(points, runtime) if self.sorter else np.zeros(len(points), int)


def partition(sample: Sample) -> Partition:
    """It depends on the points alone, so an index keeps it for later calls."""
    if not isinstance(sample, PointSample):
        return _partition(sample)
    return sample.searcher.memo.get(("parts", sample.points.window), lambda: _partition(sample))


def _partition(sample: Sample) -> Partition:
    require_rows(sample, "auto")
    sample, probes, findings = cleaned(sample)
    require_rows(sample, "auto")
    # Counts are parted above their noise, which the reading finds. Other data need not wait.
    jobs: list[Callable[[], Any]] = [partial(read, sample, probes)]
    if not may_be_counts(sample, probes.order):
        jobs.append(partial(_several_parts, sample, probes, 0))
    whole, *early = sample.runtime.local().map(call, jobs)
    is_done = early and not whole.counted_axes
    found = early[0] if is_done else _several_parts(sample, probes, whole.counted_axes)
    return replace(found or Partition([whole], np.ones(1)), findings=findings)


def _several_parts(sample: Sample, probes: Probes, counted_axes: int) -> Partition | None:
    points = sample.points
    if points is None or not points.euclidean or sample.size < 4 * LEAST_POINTS:
        return None
    if not counted_axes and diagnostics.ties(probes.shallow.distances):
        return None  # patches would settle on the planes of a grid
    rows = probes.order[:_MOST_POINTS]
    table = _table(points.take(rows), counted_axes > 0)
    origin, axes, places = _principal_frame(table, min(counted_axes or _MOST_AXES, _MOST_AXES))
    distinct = np.sort(np.unique(places, axis=0, return_index=True)[1])
    rows, places = rows[distinct], places[distinct]
    if len(rows) < 4 * LEAST_POINTS or places.shape[1] == 1:
        return None
    covered = cover(places, sample.runtime)
    pieces = pieces_of(covered, places.shape[1])
    numbers = np.unique(pieces[pieces >= 0])
    if len(numbers) < 2:
        return None

    parts = np.arange(len(numbers))
    if not counted_axes:  # a first look at each piece, in few columns, settles most cases
        look = replace(Points.of(places), window=points.window, clock=points.times[rows])
        members = [np.flatnonzero(pieces[covered.owners] == number) for number in numbers]
        parts = _grouped([_in_time(look, m, sample.runtime) for m in members])[0]
    patches = [patch for patch, piece in zip(covered.patches, pieces, strict=True) if piece >= 0]
    of_patches = parts[np.searchsorted(numbers, pieces[pieces >= 0])]
    sorter = Sorter(origin, axes, patches, of_patches, counted_axes > 0)
    rows = probes.order[:_MOST_JUDGED]
    labels = sorter(points.take(rows), sample.runtime) if parts.any() else parts
    while labels.any():
        numbers, labels = np.unique(labels, return_inverse=True)
        samples = [_in_time(points, rows[labels == n], sample.runtime) for n in range(len(numbers))]
        parts, readings = _grouped(samples)
        is_kept = np.isin(sorter.parts, numbers)
        patches = [patch for patch, kept in zip(sorter.patches, is_kept, strict=True) if kept]
        of_patches = parts[np.searchsorted(numbers, sorter.parts[is_kept])]
        sorter = replace(sorter, patches=patches, parts=of_patches)
        labels = parts[labels]
        if len(readings) == len(samples) > 1:
            return Partition(readings, np.bincount(labels) / len(labels), sorter)
    return None


def _table(points: Points, of_counts: bool) -> Array:
    return positions(rooted_shares(points) if of_counts else points)(np.arange(len(points)))


def _principal_frame(table: Array, most: int) -> tuple[Array, Array, Array]:
    """An origin and axes, and the rows' coordinates along them."""
    typical = table[are_typical(table)]
    origin = typical[0] + np.mean(typical - typical[0], axis=0)
    # Unit offsets keep the directions of a small part, and of a tight one near the middle.
    units = table - origin
    units /= np.linalg.norm(units, axis=1, keepdims=True) + 1e-300
    variances, scores = principal_coordinates(units, most)
    axes = units.T @ scores / variances[: scores.shape[1]]
    return origin, axes, (table - origin) @ axes


def _in_time(points: Points, numbers: Array, runtime: Runtime) -> Sample:
    """Some points as a sample. If they are sparse in time, a window would only cost neighbours."""
    part = points.take(numbers[np.argsort(points.times[numbers])]).detached()
    sample = PointSample.among(part, runtime)
    return sample.without_window() if 4 * points.window > len(part) else sample


def _grouped(samples: list[Sample]) -> tuple[Array, list[Reading]]:
    """Each sample's part, and the reading of each part's largest.

    A sample joins a larger one unless their intervals are apart. Where most points have no tangent
    gap, dimension changes by degrees and there is one part.
    """
    sizes = np.array([sample.size for sample in samples])
    parts, readings, gapless = np.zeros(len(samples), int), list[Reading](), 0
    for number in np.argsort(-sizes, kind="stable"):
        if sizes[number] < LEAST_POINTS:
            continue
        reading = read(samples[number])
        gapless += sizes[number] * reading.is_gapless
        if 2 * gapless > sizes.sum():
            return np.zeros_like(parts), [reading]
        gaps = [_gap(reading, other) for other in readings]
        if min(gaps, default=np.inf) < np.inf:
            parts[number] = np.argmin(gaps)
        else:
            parts[number] = len(readings)
            readings.append(reading)
    return parts, readings


def _gap(first: Reading, second: Reading) -> float:
    """Between two readings that could be of one dimension; else infinity.

    Fewer dimensions are the easier to resolve. So if only the higher reading shows a whole number,
    the lower is more often a crowded corner of the same manifold, and must be farther apart.
    """
    pair = sorted((first.fit, second.fit), key=lambda fit: fit.dimension)
    is_suspect = [fit.details["smooth_manifold"] for fit in pair] == [False, True]
    level = _FAR_APART if is_suspect else _APART
    lows, highs = np.transpose([reading.bounds.law(level) for reading in (first, second)])
    if lows.max() > highs.min() and not (first.is_gapless and second.is_gapless):
        return np.inf
    return abs(np.log(first.fit.dimension / second.fit.dimension))
