"""Offer the data without its noise, under each model of noise that fits.

Noise in many columns can be far longer than the gaps between neighbours, and so hide a shape from
every neighbourhood. The spectrum of the whole set still shows it, as a floor. Whether to believe a
model is for the network to say, from the facts measured here.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from operator import call

import numpy as np

from intdim.arrays import Array
from intdim.data.points import Points
from intdim.estimators.default._counts import as_counts, stabilized
from intdim.estimators.default._whitening import FEW_DIRECTIONS, Split, split_even, split_uneven
from intdim.estimators.default._whole import are_typical
from intdim.neighbors.sample import Sample
from intdim.runtime import Runtime

MODELS = ("even", "by column", "adjacent", "counts")
#: The length of `Floor.facts`.
FACTS = 23

_LEAST_ROWS, _MOST_ROWS = 50, 4000
_MOST_COLUMNS, _MOST_READ = 1200, 6000
_REACH = 8
# Lighter noise, as a share of the distance between neighbours, is left for them to show.
_LEAST_BLUR = 0.45
# Rows whose residuals are this much more alike than chance allows hold structure, not noise.
_MOST_LIKENESS = 2.2


@dataclass(frozen=True, eq=False)
class Floor:
    """`signal` holds the rows along the directions above the floor, in deviations of the noise.

    `share` of the variance is noise. It has `directions` of its own, and moves two copies of a
    point `blur` apart, in the sample's unit; counts have no such distance.
    """

    model: str
    signal: Points
    directions: int
    share: float
    blur: float | None
    evened_totals: bool
    facts: Array


def find_floors(sample: Sample, order: Array, radius: float) -> list[Floor]:
    """`order` ranks the points for use, and `radius` is the usual distance between neighbours."""
    points = sample.points
    if points is None or not points.euclidean or sample.size < _LEAST_ROWS:
        return []
    points = points.take(order[:_MOST_ROWS])
    table = _table(points)
    if table.shape[1] <= FEW_DIRECTIONS:
        return []
    if floor := _of_counts(table * sample.unit, points):
        return [floor]
    step = -(-table.shape[1] // _MOST_COLUMNS)
    part = table[:, ::step] - table[0, ::step]
    typical = are_typical(part)
    ranges = np.ptp(part[typical], axis=0)
    part = part[typical][:, ranges > 1e-7 * ranges.max()]
    part -= part.mean(axis=0)
    unseen = table.shape[1] / part.shape[1] if step > 1 else 1.0
    floors = []
    for model, split in _splits(part, sample.runtime.local()):
        floor = _described(model, points.take(typical), part, split, unseen)
        if floor and (floor.blur or 0) > _LEAST_BLUR * radius:
            floors.append(floor)
    return floors


def may_be_counts(sample: Sample, order: Array) -> bool:
    """From a glance at a few rows."""
    if (points := sample.points) is None or not points.euclidean:
        return False
    return as_counts(_table(points.take(order[:_LEAST_ROWS])) * sample.unit) is not None


def _splits(table: Array, runtime: Runtime) -> Iterator[tuple[str, Split]]:
    """Even noise, and the freer model that leaves the least signal if that is less."""
    if table.shape[1] <= FEW_DIRECTIONS:
        return
    fits = (
        {"adjacent": partial(split_uneven, table, _REACH)} if _adjacent_share_noise(table) else {}
    )
    fits |= {"by column": partial(split_uneven, table, 0), "even": partial(split_even, table)}
    splits = dict(zip(fits, runtime.map(call, list(fits.values())), strict=True))
    even, freer = splits["even"], None
    least = even.signal if even else table.shape[1]
    for model in ("by column", "adjacent"):
        if (split := splits.get(model)) and split.signal < least:
            least, freer = split.signal, (model, split)
    if even and even.signal <= 2 * least + 10:
        yield "even", even
    if freer:
        yield freer


def _of_counts(table: Array, points: Points) -> Floor | None:
    if (counts := as_counts(table)) is None:
        return None
    stable = stabilized(counts, _MOST_COLUMNS)
    values = stable.values - stable.values.mean(axis=0)
    if len(values) < _LEAST_ROWS / 2 or values.shape[1] <= FEW_DIRECTIONS:
        return None
    if (split := split_uneven(values, 0)) is None:
        return None
    dispersion = float(np.median(_noise_variances(values, split) / stable.chance))
    if dispersion < 0.7:  # whole numbers, such as ratings, but steadier than counts
        return None
    points = points.take(stable.rows)
    return _described("counts", points, values, split, None, stable.evened_totals, dispersion)


def _described(
    model: str,
    points: Points,
    table: Array,
    split: Split,
    unseen: float | None,
    evened_totals: bool = False,
    dispersion: float = 1.0,
) -> Floor | None:
    """`unseen` is the number of columns for each one in `table`, if those are the data's own."""
    rest = _residuals(split.white, split.scores)
    squares = np.einsum("ij,ij->i", rest, rest) + 1e-300
    if (likeness := _likeness(rest / np.sqrt(squares)[:, None], split.directions)) > _MOST_LIKENESS:
        return None
    noise, variances = _noise_variances(table, split), table.var(axis=0)
    share, signal = min(noise.sum() / variances.sum(), 0.999), split.signal
    floor, rows = split.variances[signal:], len(table) - 1 - signal
    noisiest = np.argsort(noise)[-3:]
    logged = [
        *(rows, split.directions, signal, split.edge, likeness, dispersion, share, 1 - share),
        *(split.variances[[0, max(signal - 2, 0), signal - 1, signal]] / split.edge),
        # John's statistic, which is 1 for equal variances.
        split.directions * (floor @ floor) / floor.sum() ** 2 / (1 + (split.directions + 1) / rows),
        squares.var() / squares.mean() ** 2 * split.directions / 2,
        # A column far noisier than the rest, with little signal, may be a dimension of its own.
        *(np.quantile(noise, [0.1, 0.9, 1]) / np.median(noise)),
        noise.max() / (variances.sum() * (1 - share) / signal),
        1.01 - np.max(noise[noisiest] / variances[noisiest]).clip(0, 1),
    ]
    facts = np.r_[[model == name for name in MODELS], np.log(np.clip(logged, 1e-6, 1e6))]
    blur = None if unseen is None else float(np.sqrt(2 * noise.sum() * unseen))
    projected = _in_place_of(points, split.scores)
    return Floor(model, projected, split.directions, float(share), blur, evened_totals, facts)


def _in_place_of(points: Points, scores: Array) -> Points:
    """The distinct scores as points, at the times of those that they stand for."""
    rows = np.unique(scores[:, 0].astype(np.float32), return_index=True)[1]
    rows = rows[np.argsort(points.times[rows])]
    window = points.window if 4 * points.window <= len(rows) else 0
    return replace(Points.of(scores[rows]), window=window, clock=points.times[rows])


def _residuals(table: Array, scores: Array) -> Array:
    return table - scores @ (scores.T @ table / np.sum(scores**2, axis=0)[:, None])


def _noise_variances(table: Array, split: Split) -> Array:
    """For each column, with the part of the noise that lies along the signal put back."""
    kept = split.directions / (split.directions + split.signal) * (1 - split.signal / len(table))
    return _residuals(table, split.scores).var(axis=0) / kept + 1e-300


def _likeness(units: Array, directions: int) -> float:
    """The usual cosine between a residual and the one most like it, over that of pure noise."""
    cosines = units[:200] @ units.T
    np.fill_diagonal(cosines, 0)
    by_chance = np.sqrt(1 - len(units) ** (-1.5 / directions))
    return float(np.mean(cosines.max(axis=1)) / by_chance)


def _adjacent_share_noise(table: Array) -> bool:
    """Whether columns are more like the next one than like any other, as smoothing makes them."""
    if table.shape[1] < 3 * _REACH:
        return False
    units = table[:500] / (np.linalg.norm(table[:500], axis=0) + 1e-300)
    lags = (1, table.shape[1] // 3)
    near, far = (np.einsum("ij,ij->j", units[:, lag:], units[:, :-lag]).mean() for lag in lags)
    return bool(1 - near < 0.95 * (1 - far))


def _table(points: Points) -> Array:
    """Dense rows. Of very many columns it holds evenly spaced ones, or the fullest if sparse."""
    values = points.values[points.rows]
    if points.columns > _MOST_READ:
        filled = np.asarray((values != 0).sum(axis=0)).ravel()
        spread = np.arange(points.columns) % -(-points.columns // _MOST_READ)
        values = values[:, np.sort(np.lexsort((spread, -filled))[:_MOST_READ])]
    table = (values.toarray() if points.sparse else values) * points.scale[points.rows, None]
    return table if points.shift is None else table - points.shift[points.rows, None]
