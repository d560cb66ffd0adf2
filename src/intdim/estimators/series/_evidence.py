"""What the neighbourhoods of a series show, as one row of numbers free of shift and scale."""

import numpy as np

from intdim.arrays import Array
from intdim.estimators.series._embedding import DEPTH, SIZES, Neighborhoods

OCTAVES = 5
#: The evidence starts with this many numbers for each size and density, the octaves first.
PER_CELL = OCTAVES + 6
_SHAPED_CENTRES, _SHAPED_SIZES, _AXES = 60, (5, 7), [0, 1, 2, 3, 4, 5, 7]
_FOLLOWED_SIZES, _FOLLOWED_LAGS = (1, 3, 5, 7), np.array([1, 2, 4, 8])


def evidence(found: Neighborhoods) -> Array:
    parts = (_growth(found), _shapes(found), _parting(found), _overall(found))
    return np.concatenate([np.ravel(part) for part in parts]).astype(np.float32)


def _growth(found: Neighborhoods) -> Array:
    """By size and density: the log dimension over each doubling of rank, and how even it is."""
    octaves = [found.inverse_dimensions(2**i, 2 ** (i + 1)).mean(axis=0) for i in range(OCTAVES)]
    slopes, radii = found.inverse_dimensions(4, DEPTH) + 1e-3, found.log_radii(DEPTH)
    mean, is_dense = slopes.mean(axis=0), radii <= np.median(radii, axis=0)
    # Neighbours that follow each other in time lie on one strand, which looks like a curve.
    gaps = np.diff(np.sort(found.times[found.numbers[:200, ..., :8]]))
    cells = [
        *(-np.log(octave + 1e-3) for octave in octaves),
        np.log(np.median(slopes, axis=0) / mean),
        np.log(slopes.std(axis=0) / mean + 0.05),
        np.log(slopes.mean(axis=0, where=is_dense) / mean),
        radii.mean(axis=0) - np.log(SIZES)[:, None] / 2,
        np.log(radii.std(axis=0) + 0.01),
        np.mean(gaps <= found.signal.lag, axis=(0, 3)),
    ]
    return np.stack(cells, axis=-1)


def _shapes(found: Neighborhoods) -> Array:
    """The log shares of a neighbourhood's principal axes: its thickness, and a floor of noise."""
    rows = []
    for size in _SHAPED_SIZES:
        points = found.columns[: SIZES[size] * found.readings.shape[1]].T
        patches = points[found.numbers[:_SHAPED_CENTRES, size, 1:]].astype(np.float64)
        patches -= patches.mean(axis=2, keepdims=True)
        products = patches.mT @ patches if points.shape[1] < DEPTH else patches @ patches.mT
        variances = np.linalg.eigvalsh(products)[..., ::-1]
        shares = variances[..., _AXES] / variances.sum(axis=-1, keepdims=True)
        rows.append(np.log(shares.clip(1e-7)).mean(axis=0))
    return np.array(rows)


def _parting(found: Neighborhoods) -> Array:
    """How far near neighbours are apart some lags later and earlier: stretching and shrinking."""
    rows, lag = [], found.signal.lag
    own = found.times[-len(found.numbers) :, None, None]
    for size in _FOLLOWED_SIZES:
        shifts = lag * np.r_[SIZES[size] - 1 + _FOLLOWED_LAGS, -_FOLLOWED_LAGS]
        others = found.times[found.numbers[:, size, -1, :4]][..., None]
        here, there = (found.readings.take(t + shifts, 0, mode="wrap") for t in (own, others))
        apart = np.log(np.square(here - there).sum(axis=-1) + 1e-10).mean(axis=(0, 1)) / 2
        later, earlier = np.split(apart, 2)
        near = found.log_radii(2)[:, size, -1].mean()
        rows.append([(later + earlier) / 2 - near, later - earlier])
    return np.array(rows)


def _overall(found: Neighborhoods) -> Array:
    values, lag, memory = found.signal.values, found.signal.lag, found.signal.memory
    scales = [
        len(found.times),
        min(len(values) / lag, 1e5 / 3),
        min(lag, 50),
        min(memory / lag, 50),
        values.shape[1],
        np.mean(np.square(values).sum(axis=1) ** 2),
        found.readings.var(axis=0).sum(),
        *(np.diff(values, order, axis=0).var(axis=0).sum() for order in (1, 2, 6)),
    ]
    return np.log(scales)
