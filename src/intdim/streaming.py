"""Decide what is too large for memory, and check such a set for a search block by block."""

from dataclasses import replace
from typing import Any

import numpy as np

from intdim.arrays import Array
from intdim.data.check import Checked, check_queries, copies_finding, missing_finding, settle_window
from intdim.data.dataset import Dataset
from intdim.data.metrics import settle_metric
from intdim.findings import Finding, InputError
from intdim.neighbors.stream.moments import standardized
from intdim.neighbors.stream.points import Placing, Stream
from intdim.neighbors.stream.survey import MOST_COUNTED, Reading, Surveying
from intdim.neighbors.stream.sweep import fetch, swept
from intdim.settings import Settings, draw_rows
from intdim.tables.source import Source, as_source

_METRICS = ("euclidean", "cosine", "manhattan", "chebyshev", "hamming")
# A subsample leaves each row room for a list of 100 neighbours and a copy of it.
_LIST_BYTES, _SUBSAMPLE_ROWS = 2400, (1000, 1_000_000)


def left_in_place(data: Any, settings: Settings) -> Dataset | None:
    """The data as a `Source` if it may be searched in blocks; None if it is to be held whole."""
    runtime = settings.runtime
    stored = as_source(data, runtime.memory is not None or runtime.client is not None)
    if stored is None or settings.metric == "precomputed":
        return None
    fits = stored.values.fits(runtime.budget)
    if settings.groups is not None and not fits:
        raise _too_large(stored.values, settings, "groups needs it whole; leave that out")
    return None if fits and (runtime.client is None or settings.groups is not None) else stored


def in_memory(data: Any, settings: Settings) -> Any:
    if not isinstance(data, Dataset) or not isinstance(data.values, Source):
        return data
    return replace(data, values=fetch(data.values, np.arange(len(data.values)), settings.runtime))


def is_streamed(source: Source, settings: Settings, has_queries: bool) -> bool:
    """Whether to search in blocks. If not, the set fits, or a part of it will do."""
    obstacle = None
    if not has_queries:
        obstacle = "a result for every row needs it whole; give queries or sample=N (--sample N)"
    elif settle_metric(settings) not in _METRICS:
        obstacle = f"this metric needs it whole; choose among {', '.join(_METRICS)}"
    elif settings.approximate:
        obstacle = "approximate needs it whole; leave that out"
    must_search_all = has_queries or settings.purpose == "each row"
    if obstacle and must_search_all and not source.fits(settings.runtime.budget):
        raise _too_large(source, settings, obstacle)
    return obstacle is None


def affordable_rows(source: Source, settings: Settings) -> Array | None:
    """A random part that fits the budget; None if the whole does."""
    if source.fits(budget := settings.runtime.budget):
        return None
    count = int(np.clip(budget // (source.row_bytes + _LIST_BYTES), *_SUBSAMPLE_ROWS))
    return None if count >= len(source) else draw_rows(len(source), count, settings.seed)


def check_stream(
    data: Dataset, queries: Dataset | None, rows: Array | None, settings: Settings
) -> Checked:
    """As `check`, with either outside `queries` or the set's own `rows` as the centres."""
    source, runtime, metric = data.values, settings.runtime, settle_metric(settings)
    window = settle_window(data, settings)
    per_block = replace(settings, metric=metric, runtime=runtime.remote(), sample=None)
    reading = Reading(source.layout, per_block, data.columns)
    if settings.standardize:
        source = standardized(source, reading, runtime)
        reading = replace(reading, layout=source.layout)
    findings: tuple[Finding, ...] = ()
    sought, places = np.empty(0, np.uint64), np.empty(0, np.intp)
    if rows is None:
        assert queries is not None
        queries, centre_of_row = check_queries(data, queries, settings)
        asked, findings = np.asarray(queries), queries.findings
        if settings.standardize:
            asked = source.layout._replace(kept=None).readable(asked)
    else:
        asked, kept = reading.without_missing(fetch(source, rows, runtime), np.arange(len(rows)))
        centre_of_row = np.full(len(rows), -1)
        centre_of_row[kept] = np.arange(len(kept))
        if window:
            sought, places = np.unique(reading.identities(asked), return_inverse=True)

    share = min(1.0, MOST_COUNTED / len(source))
    survey = swept(source, Surveying(reading, share, sought), runtime, "Checking")
    if not survey.rows or not len(asked):
        raise InputError("Every row, or every sampled one, has missing or infinite values.")
    placing, distinct = Placing(reading, survey.low, survey.high), survey.distinct(share)
    centres = placing.queries(asked)
    if rows is not None:
        centres = replace(centres, clock=survey.firsts[places] if window else rows[kept])
    points = Stream(
        source,
        np.empty(0, np.int64),
        np.empty(0),
        centres.unit,
        metric,
        window,
        placing=placing,
        distinct=distinct,
        fingerprint=survey.fingerprint,
        runtime=runtime,
    )
    dropped = missing_finding(len(source) - survey.rows)
    copies = copies_finding(survey.rows, distinct, exactly=share == 1)
    findings = data.findings + dropped + copies + findings
    return Checked(points, None, centres, centre_of_row, findings)


def _too_large(source: Source, settings: Settings, remedy: str) -> InputError:
    needed, budget = len(source) * source.row_bytes, settings.runtime.budget
    return InputError(
        f"Searching this data in memory takes {needed / 1e6:,.1f} MB, the budget is "
        f"{budget / 1e6:,.1f} MB, and {remedy}, or raise memory (--memory)."
    )
