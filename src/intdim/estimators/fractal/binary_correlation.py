from collections.abc import Callable

import numpy as np

from intdim.arrays import Array
from intdim.estimators.registry import Fit, register
from intdim.estimators.sampling import Spread
from intdim.estimators.shared.lines import slope
from intdim.findings import InputError
from intdim.neighbors.sample import Sample
from intdim.runtime import spans

_PAIRS, _PARTS = 2_000_000, 8


@register(
    citation="Tatti, Mielikainen, Gionis and Mannila (2006), What is the dimension of your binary "
    "data?, ICDM",
    needs="coordinates",
    advice="Data of zeros and ones: the number of independent columns it amounts to.",
    reads_low=False,
    sensitive_to=("continuous", "rotation"),
)
def binary_correlation(sample: Sample, *, normalize: bool = True) -> Fit:
    """For 0/1 data, the number of independent columns with the same correlation dimension.

    With Z the Hamming distance between two rows, the raw dimension is the slope of ln P(Z < r)
    against ln r between Z's quartiles; `normalize=False` returns it. The reference columns share
    one density, chosen so that as many of them as the data has match the data's columns made
    independent. The unit is independent columns, not the dimension of a manifold.

    Each column may hold any two values; constant ones are left out. Repeated rows count as often
    as they occur. Past two million pairs of rows it takes that many at random, using every row.
    The reference distributions are exact, where the paper approximates them.
    """
    words, columns = _packed(sample)
    counts = np.ones(len(sample), np.int64) if sample.counts is None else sample.counts.astype(int)
    rows = sample.rng().permutation(np.repeat(np.arange(len(sample)), counts))

    def measure(rows: Array, pairs: int) -> tuple[float, float]:
        raw = raw_dimension(_hamming_law(sample, words, rows, pairs))
        if not normalize or not raw > 0:
            return raw, raw
        return _independent_columns(raw, _densities(words, rows, columns)), raw

    dimension, raw = measure(rows, _PAIRS)
    # Parts of the rows, not of the distinct points, so that repeats are split between them too.
    parts = np.array_split(rows, int(np.clip(len(rows) // 100, 2, _PARTS)))
    logs = np.log([measure(part, _PAIRS // len(parts))[0] for part in parts])
    logs = logs[np.isfinite(logs)]
    error = np.std(logs, ddof=1) / np.sqrt(len(parts)) if len(logs) > 1 else 0.0
    bounds = Spread(dimension, float(error), max(len(logs) - 1, 0))
    return Fit(dimension, bounds=bounds, details={"raw": raw})


def raw_dimension(law: Array) -> float:
    """From the probabilities of Z = 0, 1, 2, ..., with P(Z < r) linear between whole r."""
    below, whole = np.r_[0, np.cumsum(law)], np.arange(len(law) + 1)
    low, high = np.maximum(np.interp([0.25, 0.75], below, whole), 1)
    # On very sparse data both quartiles are 1, and the slope becomes the derivative there.
    radii = np.linspace(low, max(high, low * (1 + 1e-6)), 51)
    return float(slope(np.log(radii), np.log(np.interp(radii, whole, below))))


def _packed(sample: Sample) -> tuple[Array, int]:
    """Each point's differences from the first, as 64-bit words, and the number of columns."""
    points = sample.reference
    first = points.take(slice(1)).coordinates()[0]
    other = first.copy()
    packed = np.zeros((len(points), (points.columns + 63) // 64 * 8), np.uint8)
    for span in spans(len(points), (1 << 22) // points.columns):
        block = points.take(span).coordinates()
        bits = block != first
        seen = block[bits.argmax(axis=0), np.arange(points.columns)]
        other = np.where(other == first, seen, other)
        if np.any(bits & (block != other)):
            raise InputError(
                "binary_correlation needs binary data in the Euclidean metric, but a column "
                "holds more than two values. Use correlation or the default method."
            )
        packed[span, : (points.columns + 7) // 8] = np.packbits(bits, axis=1)
    return packed.view(np.uint64), points.columns


def _hamming_law(sample: Sample, words: Array, rows: Array, pairs: int) -> Array:
    """Pairs each of the shuffled rows with those that follow it round a circle."""
    n, points = len(rows), sample.reference
    bits, times, tally = words[rows], points.times[rows], np.zeros(64 * words.shape[1] + 1)
    for step in range(1, min(n // 2, max(pairs // n, 1)) + 1):
        distances = np.bitwise_count(bits ^ np.roll(bits, step, axis=0)).sum(axis=1, dtype=np.intp)
        if points.window:  # copies keep no times of their own
            distances = distances[
                (distances == 0) | (np.abs(times - np.roll(times, step)) > points.window)
            ]
        tally += np.bincount(distances, minlength=len(tally)) / (2 if 2 * step == n else 1)
    return tally / tally.sum()


def _densities(words: Array, rows: Array, columns: int) -> Array:
    """For each varying column, the chance that two rows differ in it."""
    ones = sum(
        np.unpackbits(words[rows[span]].view(np.uint8), axis=1, count=columns).sum(axis=0)
        for span in spans(len(rows), (1 << 24) // columns)
    )
    means = np.asarray(ones) / len(rows)
    return (2 * means * (1 - means))[(means > 0) & (means < 1)]


def _independent_columns(raw: float, chances: Array) -> float:
    law, longest = np.ones(1), _longest(chances.sum())
    for chance in chances:
        law = np.convolve(law, [1 - chance, chance])[:longest]
    independent = raw_dimension(law)
    common = _solve(lambda p: _reference(len(chances), p) - independent, chances.min() / 2, 0.5)
    most = float(len(chances))
    while _reference(most, common) < raw and most < 1000 * len(chances):
        most *= 2
    if _reference(most, common) < raw:
        return np.nan
    return _solve(lambda columns: _reference(columns, common) - raw, 0.0, most)


def _reference(columns: float, chance: float) -> float:
    """The raw dimension of independent columns; a fraction is one column that differs less."""
    from scipy.stats import binom

    whole, part = int(columns), columns % 1 * chance
    law = binom.pmf(np.arange(_longest(columns * chance)), whole, chance)
    return raw_dimension(np.convolve(law, [1 - part, part]))


def _longest(mean: float) -> int:
    """A distance safely past the upper quartile of a sum of independent bits."""
    return int(mean + 4 * np.sqrt(mean)) + 4


def _solve(rising: Callable[[float], float], low: float, high: float) -> float:
    from scipy.optimize import brentq

    if rising(low) >= 0:
        return low
    return high if rising(high) <= 0 else float(brentq(rising, low, high, rtol=1e-8))
