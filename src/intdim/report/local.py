"""The dimension at each point, the parts, the map and the rows at either end."""

from collections.abc import Callable, Hashable
from copy import copy
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import numpy as np

from intdim.arrays import Array
from intdim.calls.estimate_local import estimate_local
from intdim.calls.segment import segment
from intdim.data.groups import Grouping
from intdim.findings import InputError, IntdimWarning, filtered
from intdim.index import Index
from intdim.neighbors.sample import Sample
from intdim.neighbors.screen import screen
from intdim.report.labels import as_typed
from intdim.report.projection import Projection, project
from intdim.results import LocalEstimate
from intdim.segmentation import Segmentation
from intdim.settings import draw_rows
from intdim.tables.source import Source

#: Past the first number of points, the parts that search for every point take the second.
MOST_WHOLE, SAMPLED = 20_000, 5_000
MOST_MAPPED = 3_000
_EXTREMES = 8
# Each sampled row is searched among all, so very long sets get fewer.
_MOST_PAIRS, _LEAST_SAMPLED = 5 * 10**9, 1_000

Part = TypeVar("Part")


@dataclass(frozen=True)
class Row:
    number: int
    id: str | None
    group: Hashable
    dimension: float


@dataclass(frozen=True, eq=False)
class Local:
    """`values`, and `labels` if there are several `parts`, have an entry for each distinct point.

    `sampled` counts the rows that those points came from, unless that is all of them. `mapped` are
    the places among `values` of the points on the map. `ranking` is the result that orders rows.
    """

    result: LocalEstimate
    values: Array
    sampled: int | None
    parts: Segmentation | None
    labels: Array | None
    mapped: Array
    projection: Projection | str
    ranking: LocalEstimate
    highest: list[Row]
    lowest: list[Row]


def or_reason(make: Callable[..., Part], *arguments: Any, **options: Any) -> Part | str:
    try:
        return make(*arguments, **options)
    except InputError as error:
        return str(error)


def measure_local(index: Index, k: int | None) -> Local:
    whole = copy(index)
    whole.grouping, whole.settings = None, replace(index.settings, groups=None, sample=None)
    rows = _sampled_rows(whole, index)
    asked = whole if rows is None else Index.of(whole, {"sample": rows})
    with filtered("ignore", IntdimWarning):  # the page shows them
        result = estimate_local(asked, k=k)
        # The default may give a whole part one value, which would rank no rows.
        ranking = result if result.method == "mle" else estimate_local(asked, "mle")
        parts = or_reason(segment, asked)

    sample = asked.view(whole=True).sample
    sample = screen(sample, ranking.options["k"]).sample if sample.points is not None else sample
    points, places = _first_rows(sample, len(result.dimension))
    values, scores = (np.ma.filled(r.dimension, np.nan)[places] for r in (result, ranking))
    valid = ~np.isnan(values)
    # In random order, so that no part of the file is painted over the rest.
    mapped = sample.rng().permutation(np.count_nonzero(valid))[:MOST_MAPPED]

    def row(place: int) -> Row:
        number = int(places[place] if rows is None else rows[places[place]])
        return Row(number, *_identity(index.grouping, number), float(scores[place]))

    ranked = np.argsort(scores, kind="stable")[: np.count_nonzero(~np.isnan(scores))]
    count = max(min(_EXTREMES, len(ranked) // 2), 1)
    several = parts if isinstance(parts, Segmentation) and len(parts.by_group) > 1 else None
    return Local(
        result=result,
        values=values[valid],
        sampled=None if rows is None else len(rows),
        parts=several,
        labels=np.ma.filled(several.labels, -1)[places[valid]] if several else None,
        mapped=mapped,
        projection=or_reason(project, sample, points[valid][mapped]),
        ranking=ranking,
        highest=[row(place) for place in ranked[::-1][:count]],
        lowest=[row(place) for place in ranked[:count]],
    )


def _sampled_rows(whole: Index, index: Index) -> Array | None:
    """None for all rows, which cost so little on a small set that `sample` is no limit there."""
    if not isinstance(getattr(whole.data, "values", None), Source):
        sample = whole.view().sample
        if sample.points is None or sample.size <= MOST_WHOLE:
            return None
    rows, total = index.settings.sampled_rows(len(index)), len(index)
    if rows is None:
        count = min(SAMPLED, max(_MOST_PAIRS // total, _LEAST_SAMPLED))
        return draw_rows(total, count, index.settings.seed)
    rows = np.unique(rows)
    return rows[draw_rows(len(rows), SAMPLED, index.settings.seed)]


def _first_rows(sample: Sample, rows: int) -> tuple[Array, Array]:
    """Each point's number and its first row, so that copies and near-copies count once."""
    points, places = np.unique(sample.rows.renumber(np.arange(rows)), return_index=True)
    return points[points >= 0], places[points >= 0]


def _identity(grouping: Grouping | None, row: int) -> tuple[Any, Hashable]:
    """The row's id and its group's label, or None."""
    if grouping is None:
        return None, None
    data = grouping.data
    name = None if data.id_column is None else data.labels[data.id_column][row]
    name = as_typed(name) or None
    groups = grouping.rows | grouping.too_small
    return name, next((label for label, rows in groups.items() if row in rows), None)
