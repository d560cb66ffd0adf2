"""Choose columns by information imbalance (Glielmo et al. 2022).

The imbalance of some columns is the mean rank, in the full data or the target, of each row's
nearest neighbour in those columns, over half the number of rows.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from intdim.arrays import Array
from intdim.data.points import Points
from intdim.findings import Finding, InputError, counted
from intdim.kernels import kernel
from intdim.neighbors.blocks import distance_block
from intdim.neighbors.nested import ColumnSearch
from intdim.neighbors.sample import Sample
from intdim.runtime import Runtime, spans
from intdim.uses.results import ColumnSelection
from intdim.uses.targets import Target

_MOST_ROWS, _MOST_CELLS, _MOST_CENTRES, _LEAST_ROWS = 10_000, 1 << 22, 2000, 20
# By default a neighbour may lie this many places down, on average, and no imbalance may pass this.
_PLACES, _TOLERANCE = 10, 0.02
# Sets up to this size are improved by exchanges, and tables up to this wide are searched for pairs.
_MOST_EXCHANGED, _MOST_PAIRED = 6, 64
_MOST_NEIGHBOURS, _PAIRS = 5, 6000
# The search goes on for this many columns that add nothing.
_PATIENCE = 2


class _Imbalance:
    """Each centre's part in the imbalance, for any set of columns."""

    def __init__(self, points: Points, truth: Points, runtime: Runtime) -> None:
        centres, times = min(len(points), _MOST_CENTRES), points.times
        self._search = ColumnSearch(points, centres, runtime)
        self._ranks = np.empty((centres, len(points)), np.float32)

        def rank(span: slice) -> None:
            distances = distance_block(truth.take(span), truth, Runtime(1))
            distances[np.abs(times[span, None] - times) <= points.window] = np.inf
            _fill_ranks(distances, np.argsort(distances, axis=1), self._ranks[span])

        runtime.map(rank, spans(centres, 32), "Ranking")

    def best(self, chosen: list[int], candidates: list[int], k: int = 1) -> tuple[int, Array]:
        """The candidate that does most for the chosen columns, and the parts over k neighbours."""
        nearest = self._search.nearest(chosen, candidates, k)
        parts = np.take_along_axis(self._ranks[..., None], nearest, axis=1).mean(1, dtype=float)
        place = int(np.argmin(parts.mean(axis=0)))
        return candidates[place], parts[:, place]


@kernel
def _fill_ranks(distances: Array, order: Array, ranks: Array) -> None:
    """As twice a share of the rows. Ties take their mean rank; infinite distances do not count."""
    for i in range(len(order)):
        row, rising, count, start = distances[i], order[i], np.isfinite(distances[i]).sum(), 0
        while start < len(row):
            stop = start + 1
            while stop < len(row) and row[rising[stop]] <= row[rising[start]] * (1 + 1e-12):
                stop += 1
            for j in range(start, stop):
                ranks[i, rising[j]] = (start + 1 + stop) / (count + 1)
            start = stop


def choose_columns(
    sample: Sample,
    *,
    names: Sequence[str | int] | None,
    target: Target | None,
    most: int,
    tolerance: float | None,
) -> ColumnSelection:
    points, findings = _rows_to_use(sample, target)
    varies = np.ptp(points.coordinates(), axis=0) > 0
    varies[list(target.places if target else ())] = False
    if not (candidates := np.flatnonzero(varies).tolist()):
        raise InputError("There is no column to choose from that takes more than one value.")
    k = _neighbours_to_average(len(points) - 2 * points.window) if target else 1
    imbalance = _Imbalance(points, _truth(points, target), sample.runtime)
    if tolerance is None:
        tolerance = _TOLERANCE if target else min(_TOLERANCE, 2 * _PLACES / len(points))
    sets, curve, size = [list[int]()], list[Array](), 0
    with sample.runtime.bar("Choosing", min(most, len(candidates))) as advance:
        for found, parts in _growing_sets(imbalance, candidates, k):
            sets.append(found)
            curve.append(parts)
            advance()
            is_enough = parts.mean() <= tolerance
            size = _sufficient(curve, tolerance, len(candidates)) if target else len(curve)
            if is_enough or len(curve) in (most, size + _PATIENCE):
                break
    chosen = sets[size]
    if not is_enough and size == most < len(candidates):
        message = (
            f"The search stopped at {counted(most, 'column')}, and more would carry more. "
            "Raise most (--most) to go on."
        )
        findings += (Finding("more_columns", message),)
    order, remaining = _ordered(imbalance, chosen, candidates)
    named: list[str | int] = [place if names is None else names[place] for place in order]
    return ColumnSelection(
        columns=named[: len(chosen)],
        order=named,
        imbalance=remaining,
        candidates=points.columns - len(target.places if target else ()),
        method="imbalance",
        options={"has_target": target is not None, "most": most, "tolerance": tolerance},
        n_used=len(points),
        findings=findings,
    )


def _neighbours_to_average(rows: int) -> int:
    """A target holds noise, and with one neighbour to a row it hides all but the best column."""
    return max(1, min(_MOST_NEIGHBOURS, rows // 20, _PAIRS // rows))


def _rows_to_use(sample: Sample, target: Target | None) -> tuple[Points, tuple[Finding, ...]]:
    """In random order."""
    points = sample.reference
    if target is not None and target.points is not None:
        # Rows that differ in their target alone are no copies.
        every = replace(points, rows=np.arange(points.values.shape[0]))
        point = sample.rows.numbers
        point = every.rows if point is None else point[point >= 0]
        pairs = np.column_stack([point, target.points.values[every.times]])
        is_known = np.flatnonzero(np.isfinite(pairs).all(axis=1))
        first = np.unique(pairs[is_known], axis=0, return_index=True)[1]
        points = every.take(is_known[np.sort(first)])
    if len(points) < _LEAST_ROWS + 2 * points.window:
        raise InputError(
            f"The data has {counted(len(points), 'distinct row')}; choosing columns needs at "
            f"least {_LEAST_ROWS + 2 * points.window}."
        )
    count = min(len(points), int(np.clip(_MOST_CELLS // points.columns, _MOST_CENTRES, _MOST_ROWS)))
    message = f"The columns were chosen on a random {count:,} of the {len(points):,} points."
    findings = (Finding("subsample", message),) * (count < len(points))
    return points.take(sample.rng().choice(len(points), count, replace=False)), findings


def _truth(points: Points, target: Target | None) -> Points:
    """The space whose neighbourhoods are to be kept, row for row with the points."""
    if target is None:
        return points
    if target.points is not None:
        truth = target.points.take(points.times).detached()
    else:
        period = None if points.period is None else points.period[list(target.places)]
        own = Points.of(points.coordinates()[:, list(target.places)])
        truth = replace(own, metric=points.metric, period=period)
    if not np.ptp(truth.values, axis=0).any():
        raise InputError("The target is the same in every row, so no column can tell it.")
    return truth


def _growing_sets(
    imbalance: _Imbalance, candidates: list[int], k: int
) -> Iterator[tuple[list[int], Array]]:
    """The best set found of each size, with its parts."""
    chosen, is_informative = list[int](), False
    while rest := [column for column in candidates if column not in chosen]:
        added, parts = imbalance.best(chosen, rest, k)
        if len(chosen) == 1 and len(candidates) <= _MOST_PAIRED and not is_informative:
            # Two columns may tell together what neither tells alone.
            pairs = [
                (first, *imbalance.best([first], candidates[:place], k))
                for place, first in enumerate(candidates)
                if place
            ]
            first, added, parts = min(pairs, key=lambda pair: pair[2].mean())
            chosen = [first]
        chosen, unchanged = [*chosen, added], 1
        # An early choice can be one that later ones make needless, so each is made again in turn.
        while unchanged < len(chosen) <= min(_MOST_EXCHANGED, len(candidates) - 1):
            others = chosen[1:]
            other, tried = imbalance.best(others, [c for c in candidates if c not in others], k)
            if tried.mean() < parts.mean() - 1e-9:
                chosen, parts, unchanged = [*others, other], tried, 1
            else:
                chosen, unchanged = [*others, chosen[0]], unchanged + 1
        is_informative = _is_better(parts, np.ones(1), len(candidates))
        yield chosen, parts


def _is_better(parts: Array, than: Array, tries: int) -> bool:
    """By more than the best of so many tries would be by chance."""
    gains = than - parts
    chance = (1 + np.sqrt(2 * np.log(tries + 1))) * gains.std() / np.sqrt(len(gains))
    return bool(gains.mean() > chance)


def _sufficient(curve: list[Array], tolerance: float, tries: int) -> int:
    """The least size that no larger set improves on by a margin that is real and matters."""
    least = min(curve, key=np.mean)
    if not _is_better(least, np.ones(1), tries**2):
        return 0
    return next(
        size
        for size, parts in enumerate(curve, 1)
        if parts.mean() <= least.mean() + tolerance or not _is_better(least, parts, tries)
    )


def _ordered(
    imbalance: _Imbalance, chosen: list[int], candidates: list[int]
) -> tuple[list[int], Array]:
    """The chosen columns best first, then the next best few, and the imbalance after each."""
    order, curve = list[int](), []
    for _ in range(min(len(chosen) + _PATIENCE, len(candidates))):
        pool = chosen if len(order) < len(chosen) else candidates
        added, parts = imbalance.best(order, [column for column in pool if column not in order])
        order.append(added)
        curve.append(parts.mean())
    return order, np.array(curve)
