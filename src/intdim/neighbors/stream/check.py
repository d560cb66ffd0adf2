"""Check a set that is searched block by block."""

from dataclasses import dataclass, replace

import numpy as np

from intdim.arrays import Array
from intdim.data.check import Checked, copies_finding, missing_finding, settle_window
from intdim.data.dataset import Dataset
from intdim.data.metrics import Placing, settle_metric
from intdim.data.points import Points
from intdim.data.rows import RowMap
from intdim.findings import InputError
from intdim.neighbors.stream.moments import standardized
from intdim.neighbors.stream.points import Stream
from intdim.neighbors.stream.survey import MOST_COUNTED, Reading, Surveying
from intdim.neighbors.stream.sweep import fetch, swept
from intdim.settings import Settings

METRICS = ("euclidean", "cosine", "manhattan", "chebyshev", "hamming")


@dataclass(frozen=True, eq=False)
class CheckedStream(Checked):
    points: Stream

    def own_queries(self, rows: Array) -> tuple[Points, RowMap]:
        stream, reading = self.points, self.points.reading
        values = fetch(stream.values, rows, stream.runtime)
        values, kept = reading.without_missing(values, np.arange(len(rows)))
        if not len(kept):
            raise InputError("Every sampled row has missing or infinite values.")
        times = rows[kept]
        if stream.window:  # a point's time is that of its first copy, which takes a pass to find
            sought, places = np.unique(reading.identities(values), return_inverse=True)
            finding = Surveying(reading, 1 / len(stream.values), sought)
            times = swept(stream.values, finding, stream.runtime, "Checking").firsts[places]
        centres = replace(stream.placing.points(values), clock=times)
        return centres, RowMap.keeping(np.isin(np.arange(len(rows)), kept))


def check_stream(data: Dataset, settings: Settings) -> CheckedStream:
    """As `check`, in one pass over the rows, and one more for `standardize`."""
    source, runtime, metric = data.values, settings.runtime, settle_metric(settings)
    window, rescale = settle_window(data, settings), None
    per_block = replace(settings, metric=metric, runtime=runtime.remote(), sample=None)
    reading = Reading(source.layout, per_block, data.columns)
    if settings.standardize:
        source = standardized(source, reading, runtime)
        reading = replace(reading, layout=source.layout)
        rescale = source.layout._replace(kept=None).readable
    share = min(1.0, MOST_COUNTED / len(source))
    survey = swept(source, Surveying(reading, share, np.empty(0, np.uint64)), runtime, "Checking")
    if not survey.rows:
        raise InputError("Every row has missing or infinite values.")
    placing = Placing.fitted(per_block, survey.low, survey.high, source.shape[1])
    points = Stream(
        source,
        np.empty(0, np.int64),
        np.empty(0),
        placing.points(np.ones((1, source.shape[1]))).unit,
        metric,
        window,
        reading=reading,
        placing=placing,
        distinct=survey.distinct(share),
        fingerprint=survey.fingerprint,
        runtime=runtime,
    )
    findings = missing_finding(len(source) - survey.rows, len(source))
    findings += copies_finding(survey.rows, len(points), exactly=share == 1)
    return CheckedStream(points, RowMap(), replace(placing, rescale=rescale), findings)
