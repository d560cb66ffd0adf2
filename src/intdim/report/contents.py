"""Measure what the report shows. A part that cannot be made holds the reason in its place."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import numpy as np

from intdim.arrays import Array
from intdim.calls.estimate import estimate
from intdim.data.groups import Grouping
from intdim.data.rows import RowMap
from intdim.estimators.default import measure_profile
from intdim.estimators.registry import find_method
from intdim.estimators.run import run_global, run_local, settle_options
from intdim.findings import InputError, require_integer
from intdim.index import Index
from intdim.neighbors.sample import Sample
from intdim.neighbors.stored import StoredSample
from intdim.report.projection import Projection, project
from intdim.results import Estimate, LocalEstimate, Profile
from intdim.settings import SHARED, Settings

#: Past the first number of points, the parts that search for every point take the second.
MOST_WHOLE, SAMPLED = 20_000, 5_000
MOST_MAPPED = 3_000
COMPARED = {
    "auto": "the default, calibrated on simulations",
    "fast_danco": "distances and angles, matched to those in balls",
    "twonn": "the two nearest neighbours, noise included",
    "mle": "the growth of wider neighbourhoods",
    "pca": "straight directions; curved data needs more",
}
MOST_COMPARED_CELLS, LEAST_COMPARED = 4_000_000, 1_000
_EXTREMES = 8

Part = TypeVar("Part")


@dataclass(frozen=True)
class Row:
    number: int
    id: Any
    group: Hashable
    dimension: float
    low: float
    high: float


@dataclass(frozen=True, eq=False)
class Local:
    """`result` has one value for each of some distinct points: all of them unless `sampled`."""

    result: LocalEstimate
    sampled: bool
    highest: list[Row]
    lowest: list[Row]
    mapped: Array
    projection: Projection | str


@dataclass(frozen=True, eq=False)
class Contents:
    answer: Estimate
    rows: int
    columns: int | None
    metric: Any
    id_column: str | None
    settings: Settings
    profile: Profile | str
    local: Local | str
    comparison: dict[str, Estimate | str]
    compared_on: int | None


def gather(X: Any, method: str, local_k: int | None, options: dict[str, Any]) -> Contents:
    if "queries" in options:
        raise InputError("A report describes the data's own rows; for queries use estimate_local.")
    if local_k is not None:
        require_integer("local_k", local_k, find_method("mle").least_k)
    find_method(method)  # a misspelt name should not wait for a large file
    index = Index.of(X, options)
    answer = estimate(index, method, **{k: v for k, v in options.items() if k not in SHARED})
    sample, grouping = index.view(whole=True).sample, index.grouping
    # The local values come first: theirs is the deep search that the other parts reuse.
    local = _or_reason(_local, sample, local_k, grouping)
    compared = _comparable(sample)
    others = (name for name in COMPARED if name != answer.method)
    comparison = {name: _or_reason(run_global, find_method(name), compared, {}) for name in others}
    return Contents(
        answer=answer,
        rows=len(index),
        columns=sample.columns,
        metric=None if sample.points is None else sample.points.metric,
        id_column=None if grouping is None else grouping.data.id_column,
        settings=index.settings,
        profile=_or_reason(measure_profile, sample),
        local=local,
        comparison={answer.method: answer, **comparison},
        compared_on=None if compared is sample else compared.size,
    )


def _or_reason(make: Callable[..., Part], *arguments: Any) -> Part | str:
    try:
        return make(*arguments)
    except InputError as error:
        return str(error)


def _comparable(sample: Sample) -> Sample:
    """Each method is rerun many times for its interval, which is slow on wide data."""
    affordable = max(MOST_COMPARED_CELLS // (sample.columns or 1), LEAST_COMPARED)
    if sample.size <= min(affordable, MOST_WHOLE):
        return sample
    return sample.thinned(min(affordable, SAMPLED))


def _local(sample: Sample, k: int | None, grouping: Grouping | None) -> Local:
    searched = replace(sample, rows=RowMap())
    k = k or settle_options(find_method("mle"), sample, {})[0]["k"]
    points = np.arange(len(sample))
    if sample.points is not None and sample.size > MOST_WHOLE:
        points = sample.draw(SAMPLED)
        lists = replace(sample.neighbors(k, points), reference_size=sample.size)
        searched = StoredSample(lists=lists, unit=sample.unit, runtime=sample.runtime)
    result = run_local(find_method("mle"), searched, {"k": k})

    values, interval = np.ma.filled(result.dimension, np.nan), result.confidence_interval()
    valid = np.flatnonzero(~np.isnan(values))
    ranked = valid[np.argsort(values[valid], kind="stable")]

    def row(place: int) -> Row:
        if sample.points is None:
            number = int(np.argmax(sample.rows.spread(points, -1) == place))
        else:  # a point's time is its row in the input, also where only some rows were taken
            number = int(sample.points.times[points[place]])
        measures = (float(column[place]) for column in (values, interval.low, interval.high))
        return Row(number, *_identity(grouping, number), *measures)

    count = max(min(_EXTREMES, len(ranked) // 2), 1)
    # In random order, so that no part of the file is painted over the rest.
    mapped = sample.rng().permutation(valid)[:MOST_MAPPED]
    return Local(
        result=result,
        sampled=len(points) < len(sample),
        highest=[row(place) for place in ranked[::-1][:count]],
        lowest=[row(place) for place in ranked[:count]],
        mapped=values[mapped],
        projection=_or_reason(project, sample, points[mapped]),
    )


def _identity(grouping: Grouping | None, row: int) -> tuple[Any, Hashable]:
    """The row's id and its group's label, or None."""
    if grouping is None:
        return None, None
    data = grouping.data
    name = None if data.id_column is None else data.labels[data.id_column][row]
    return name, next((label for label, rows in grouping.rows.items() if row in rows), None)
