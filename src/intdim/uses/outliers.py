"""Outlier scores that allow for the local dimension."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from intdim.arrays import Array
from intdim.data.rows import RowMap
from intdim.estimators.diagnostics import ties
from intdim.estimators.shared.guards import TIED
from intdim.estimators.tail.mle import hill
from intdim.findings import Finding, InputError, counted
from intdim.memo import Memo
from intdim.neighbors.lists import Neighbors
from intdim.neighbors.near_copies import SCREEN_DEPTH
from intdim.neighbors.sample import PointSample, Sample
from intdim.neighbors.screen import screen
from intdim.neighbors.stream.sample import StreamedSample
from intdim.results import mask_missing
from intdim.runtime import Runtime, spans
from intdim.settings import draw_rows
from intdim.uses.results import OutlierScores

_ENTRIES_PER_SEARCH = 1 << 23
_ENTRIES_PER_TASK = 1 << 16


class Sizes(NamedTuple):
    k: int
    local_k: int | None


#: Each method's defaults.
METHODS = {"dao": Sizes(30, 50), "idos": Sizes(50, 100), "knn": Sizes(10, None)}


class _Reference(NamedTuple):
    """The points that rows are judged against, with what is known of each."""

    sample: Sample
    sizes: Sizes
    radius: Array
    dimension: Array
    scores: Array
    findings: tuple[Finding, ...]


def score_outliers(
    sample: Sample, *, method: str, k: int | None, local_k: int | None, reference: int | None
) -> OutlierScores:
    if isinstance(sample, PointSample):
        most = min(reference or sample.size, sample.size)
        asked = (method, k, local_k, most, sample.seed, sample.approximate)
        known = sample.searcher.memo.get(
            "outliers",
            lambda: (asked, _judged(_points_of(sample, most), method, k, local_k)),
            lambda made: made[0] == asked,
        )[1]
        is_own = sample.queries is None and most == sample.size
        scores, findings = (
            known.scores if is_own else _against(known, sample, method),
            known.findings,
        )
        if most < sample.size:
            message = (
                f"Each row was judged against a random {most:,} of the {sample.size:,} points; "
                "reference (--reference) sets how many."
            )
            findings += (Finding("subsample", message),)
        if sample.known is not None:  # the caller reports these
            findings = tuple(f for f in findings if f not in sample.known.findings)
    elif sample.lists_itself:
        known = _judged(sample, method, k, local_k)
        scores, findings = known.scores, known.findings
    else:
        raise InputError(
            "An outlier score compares a row with its neighbours, so it needs the lists of all "
            "the rows among themselves, with their indices. Pass the points instead."
        )
    if missing := int(np.isnan(scores).sum()):
        message = f"No score for {counted(missing, 'point')}, for want of neighbours."
        findings += (Finding("no_estimate", message, doubt=missing > len(scores) / 10),)
    return OutlierScores(
        scores=mask_missing(sample.rows.spread(scores * (sample.unit if method == "knn" else 1))),
        method=method,
        options=known.sizes._asdict() | {"reference": reference},
        n_used=known.sample.size,
        findings=findings,
    )


def _points_of(sample: PointSample, most: int) -> PointSample:
    """At most `most` of the points, as their own centres."""
    own = replace(sample, queries=None, members=True)
    if most < sample.size or isinstance(sample, StreamedSample):
        part = own.subset(draw_rows(sample.size, most, sample.seed))
        return replace(part, approximate=sample.approximate)
    return own if sample.queries is None else replace(own, memo=Memo())


def _judged(sample: Sample, method: str, k: int | None, local_k: int | None) -> _Reference:
    # A default size shrinks to fit the sample; a chosen one never does.
    usual, room = METHODS[method], max(min(sample.deepest, max(sample.size // 3, 10)), 2)
    fitting = Sizes(min(usual.k, room), usual.local_k and min(usual.local_k, room))
    sizes, findings = Sizes(k or fitting.k, local_k or fitting.local_k), tuple[Finding, ...]()
    if sizes != (k or usual.k, local_k or usual.local_k):
        message = f"The data is too small for the default number of neighbours; {room} were used."
        findings += (Finding("k_reduced", message),)
    lists = _lists(sample, sizes)
    radius, own = lists.distances[:, sizes.k - 1].copy(), np.ones(len(sample))
    if sizes.local_k:
        own, near_copies = _dimensions(sample, sizes.local_k)
        findings += near_copies + ties(lists.distances)
    # One neighbour of infinite dimension would decide a score, so it takes the typical value.
    is_measured = own < 1 / TIED
    dimension = np.where(
        is_measured, own, np.median(own[is_measured]) if is_measured.any() else 1 / TIED
    )
    if isinstance(sample, PointSample):
        findings += sample.known.findings if sample.known else ()
        sample = replace(sample, memo=Memo())  # the lists need not be kept
    known = _Reference(
        sample, sizes, np.where(radius < np.inf, radius, np.nan), dimension, own, findings
    )
    return known._replace(scores=_scores(method, known, lists, own, sample.runtime))


def _against(known: _Reference, sample: PointSample, method: str) -> Array:
    """The scores of the sample's centres, a batch at a time to bound the memory."""
    assert isinstance(known.sample, PointSample)
    reference, scores = replace(known.sample, runtime=sample.runtime), []
    sizes = known.sizes if method == "idos" else Sizes(known.sizes.k, None)
    for span in spans(len(sample), _ENTRIES_PER_SEARCH // max(sizes.k, sizes.local_k or 0)):
        batch = reference.at(sample.centres.take(span), members=sample.members)
        lists = _lists(batch, sizes)
        own = _dimensions(batch, sizes.local_k)[0] if sizes.local_k else np.ones(len(batch))
        scores.append(_scores(method, known, lists, own, sample.runtime))
    return np.concatenate(scores)


def _lists(sample: Sample, sizes: Sizes) -> Neighbors:
    screened = min(SCREEN_DEPTH, sample.deepest) if sizes.local_k else 0
    return sample.neighbors(max(sizes.k, sizes.local_k or 0, screened))


def _dimensions(sample: Sample, k: int) -> tuple[Array, tuple[Finding, ...]]:
    """Infinite where all neighbours tie. Near-copies add to the density, but not to this."""
    screened, findings = screen(replace(sample, rows=RowMap()), k)
    distances = screened.neighbors(max(min(k, screened.deepest), 2)).distances
    tasks = spans(len(distances), _ENTRIES_PER_TASK // k)
    with np.errstate(all="ignore"):
        local = np.abs(np.concatenate(sample.runtime.map(lambda s: hill(distances[s]), tasks)))
    message = (
        "Near-copies count as one point in the local dimensions, and as several in the density."
    )
    findings = (Finding("near_copies", message),) if findings else ()
    return screened.rows.spread(np.where(distances[:, -1] < np.inf, local, np.nan)), findings


def _scores(
    method: str, known: _Reference, lists: Neighbors, own: Array, runtime: Runtime
) -> Array:
    """NaN where a list is too short. `own` holds the centres' dimensions."""
    k = known.sizes.k
    radius = np.where(lists.distances[:, k - 1] < np.inf, lists.distances[:, k - 1], np.nan)
    if method == "knn":
        return radius

    def score(span: slice) -> Array:
        neighbors = lists.numbers[span, :k]
        if method == "idos":
            return np.minimum(own[span], 1 / TIED) * (1 / known.dimension[neighbors]).mean(axis=1)
        # The powers overflow on real data, so they are summed as logarithms.
        logs = known.dimension[neighbors] * np.log(radius[span, None] / known.radius[neighbors])
        largest = logs.max(axis=1)
        return largest + np.log(np.exp(logs - largest[:, None]).mean(axis=1))

    scores = np.concatenate(runtime.map(score, spans(len(lists), _ENTRIES_PER_TASK // k)))
    return np.where(np.isnan(radius), np.nan, scores)
