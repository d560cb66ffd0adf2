"""Find equal noise in every column, and project it away.

Such noise can be far longer than the gaps between neighbours, and so hide a shape from every
neighbourhood. The whole set's spectrum still shows it, as a flat floor.
"""

from dataclasses import dataclass, replace

import numpy as np

from intdim.arrays import Array
from intdim.data.points import Points
from intdim.estimators.shared.spectrum import principal_scores, spectrum_of
from intdim.neighbors.sample import Sample

_MOST_ROWS, _MOST_SIDE, _MOST_PROJECTED = 4000, 512, 30_000
_LEAST_FLOOR, _LEAST_ROWS = 3, 50
# In standard errors, and as a relative spread of the columns' variances.
_CHANCE, _UNEVENNESS = 3.0, 0.05


@dataclass(frozen=True)
class Floor:
    """`signal` directions stand above noise that moves two copies of a point `blur` apart."""

    signal: int
    blur: float


def find_floor(sample: Sample) -> Floor | None:
    points = sample.points
    if points is None or points.sparse or not points.euclidean or sample.size < _LEAST_ROWS:
        return None
    spectrum = spectrum_of(_examined(sample))
    values = spectrum.variances[: spectrum.rank]
    # Directions without any variance are constant columns, unless the rows ran out first.
    columns = spectrum.columns if spectrum.rank == spectrum.rows - 1 else spectrum.rank
    if (signal := _above_floor(values, spectrum.rows - 1, columns)) is None:
        return None
    variance = values[signal:].sum() / (columns - signal)
    return Floor(signal, float(np.sqrt(2 * columns * variance)) * sample.unit)


def projected(sample: Sample, floor: Floor) -> Sample:
    """The points, or a bounded part of them, along the signal's directions alone."""
    axes, part = spectrum_of(_examined(sample), floor.signal).axes, sample.thinned(_MOST_PROJECTED)
    scores = Points.of(principal_scores(part, axes))
    points = replace(scores, window=part.reference.window, clock=part.reference.times)
    distinct = np.sort(np.unique(scores.values[:, 0], return_index=True)[1])
    return part.with_points(points).subset(distinct)


def _examined(sample: Sample) -> Sample:
    return sample.thinned(_MOST_ROWS if sample.reference.columns <= _MOST_SIDE else _MOST_SIDE)


def _above_floor(values: Array, rows: int, columns: int) -> int | None:
    """The fewest leading directions that leave the rest equal but for chance; None if that is none.

    This is John's test: for p equal variances seen in n rows, p sum l^2 / (sum l)^2 is near
    1 + (p + 1) / n, with a deviation of 2 / n. The largest must also stay near the edge of the
    Marchenko-Pastur law.
    """
    signal = np.arange(len(values) - _LEAST_FLOOR + 1)
    n, p = rows - signal, columns - signal
    sums, squares = (np.cumsum(v[::-1])[::-1][signal] for v in (values, values**2))
    is_even = p * squares / sums**2 < 1 + (p + 1 + 2 * _CHANCE) / n + _UNEVENNESS**2
    edge = sums / p * (1 + np.sqrt(p / n)) ** 2
    flat = np.flatnonzero(is_even & (values[signal] < (1 + 3 * _UNEVENNESS) * edge))
    return int(flat[0]) if len(flat) and flat[0] else None
