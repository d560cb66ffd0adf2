"""The dimension at each point: that of its part or, where there is no gap, of its surroundings."""

from dataclasses import dataclass, replace

import numpy as np

from intdim.arrays import Array
from intdim.data.rows import RowMap
from intdim.estimators.default._effective import FIRST_RANK, LAST_RANK, sphere_dimension
from intdim.estimators.default._parts import Partition, partition
from intdim.estimators.default._reading import Bounds
from intdim.estimators.registry import Fit
from intdim.findings import Finding, InputError
from intdim.neighbors.sample import PointSample, Sample
from intdim.neighbors.screen import screen
from intdim.neighbors.stream.points import Stream
from intdim.runtime import single_threaded_blas, spans
from intdim.settings import draw_rows

_MOST_FETCHED = 30_000
# Neighbours share most of their own neighbours, so this many lists count as one.
_OVERLAP = 4


def at_each_point(sample: Sample) -> Fit:
    sample, found, findings = _partitioned(sample)
    labels = found.labels(sample.centres, sample.runtime)
    local = np.array([reading.fit.dimension for reading in found.readings])[labels]
    errors = np.full(len(local), np.nan)
    # Under noise, the neighbours of a point say nothing of the signal there.
    is_gradual = np.array([r.is_gapless and not r.fit.noise for r in found.readings])[labels]
    if is_gradual.any():
        values, spreads = _surroundings(sample)
        local, errors = np.where(is_gradual, values, local), np.where(is_gradual, spreads, errors)
    most = float(sample.points.columns)
    local = np.minimum(local, most)
    bounds = _LocalBounds(
        [reading.bounds for reading in found.readings], labels, local, errors, most
    )
    said = {f.code: f for reading in found.readings[::-1] for f in reading.fit.findings}
    if is_gradual.all():  # these are about one number for the whole
        said = {
            code: f for code, f in said.items() if code not in ("varies_by_region", "uncertain")
        }
    return Fit(float(np.median(local)), local, bounds, findings=findings + tuple(said.values()))


def find_parts(sample: Sample) -> tuple[Array, list[tuple[Fit, int]], tuple[Finding, ...]]:
    """Each centre's part, the parts' fits and sizes from the largest down, and common findings."""
    with np.errstate(all="ignore"), single_threaded_blas():
        sample, found, findings = _partitioned(sample)
        labels = found.labels(sample.centres, sample.runtime)
    sizes = np.bincount(labels, minlength=len(found.readings))
    order = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]
    ranks = np.argsort(np.argsort(-sizes, kind="stable"))
    return ranks[labels], [(found.readings[n].fit, int(sizes[n])) for n in order], findings


def _partitioned(sample: Sample) -> tuple[PointSample, Partition, tuple[Finding, ...]]:
    """The same centres among points in memory, and the parts of those points."""
    if not isinstance(sample, PointSample) or not sample.points.euclidean:
        raise InputError(
            "auto tells points apart by their coordinates, so it needs the points, in the "
            "Euclidean, cosine or correlation metric. Choose a method that needs only distances."
        )
    findings: tuple[Finding, ...] = ()
    if isinstance(stream := sample.points, Stream):
        part = stream.take(draw_rows(len(stream.values), min(_MOST_FETCHED, stream.most_rows), 0))
        part = part.take(np.sort(np.unique(part.coordinates(), axis=0, return_index=True)[1]))
        message = (
            f"Judged each point among {len(part):,} random rows of the {len(stream):,}, since the "
            "whole is not held in memory. To search them all, give k."
        )
        held = PointSample.among(replace(part, window=0), sample.runtime.local())
        sample, findings = held.at(sample.centres, sample.rows), (Finding("subsample", message),)
    found = partition(_own_centres(sample))
    return sample, found, findings + found.findings


def _own_centres(sample: PointSample) -> PointSample:
    own = PointSample(searcher=sample.searcher, unit=sample.unit, runtime=sample.runtime)
    return sample if sample.queries is None else own


def _surroundings(sample: PointSample) -> tuple[Array, Array]:
    """The effective dimension of each centre and its neighbours together, and its log's error."""
    last = min(LAST_RANK, max(sample.size // 4, 2 * FIRST_RANK), sample.deepest)
    screened = screen(replace(sample, rows=RowMap()), last).sample
    lists = screened.neighbors(last := min(last, screened.deepest))
    own = around = _rises(lists.distances)
    places = lists.numbers
    if sample.queries is not None:
        points, places = sample.listed(places)
        beside = screen(sample.at(points, members=True), last).sample
        around = _rises(beside.neighbors(last).distances)

    def pooled(span: slice) -> Array:
        rises = np.column_stack([own[span], around[places[span]]])
        return np.array([rises.mean(axis=1), rises.std(axis=1)])

    mean, scatter = np.hstack(sample.runtime.map(pooled, spans(len(own), 1 << 14)))
    values, lower = (
        sphere_dimension(rise, FIRST_RANK, last, screened.size)
        for rise in (mean, mean + scatter * np.sqrt(_OVERLAP / (last + 1)))
    )
    return screened.rows.spread(values), screened.rows.spread(np.log(values / lower))


def _rises(distances: Array) -> Array:
    """The growth of each radius, where a jump to a far cluster counts as that along a line."""
    last = distances.shape[1]
    rises = np.log(distances[:, -1] / distances[:, min(FIRST_RANK, last - 1) - 1])
    return np.clip(rises, 1e-9, 1.5 * np.log(last))


@dataclass(frozen=True, eq=False)
class _LocalBounds:
    """`errors` are NaN for the points that take their part's interval."""

    by_part: list[Bounds]
    labels: Array
    local: Array
    errors: Array
    most: float

    def __call__(self, level: float) -> tuple[Array, Array]:
        from scipy.special import ndtri

        low, high = np.transpose([bounds(level) for bounds in self.by_part])[:, self.labels]
        factors, is_own = np.exp(ndtri((1 + level) / 2) * self.errors), ~np.isnan(self.errors)
        own_high = np.minimum(self.local * factors, self.most)
        return np.where(is_own, self.local / factors, low), np.where(is_own, own_high, high)
