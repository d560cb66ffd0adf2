"""Delay vectors of every size at once, and their neighbours at three densities."""

from dataclasses import dataclass

import numpy as np

from intdim.arrays import Array
from intdim.data.series import autocorrelation, standardized, time_scales
from intdim.neighbors.prefixes import nearest_in_prefixes
from intdim.runtime import Runtime

SIZES = np.array([1, 2, 3, 4, 6, 8, 12, 16, 24])
DEPTH = 32
LEAST_STEPS, MOST_POINTS = 200, 30_000
_FEWEST_POINTS, _MOST_CHANNELS = 128, 6
# Far below any scale that is read, and far above float32's rounding.
_LEAST_NOISE = 1e-4


@dataclass(frozen=True, eq=False)
class Signal:
    """A record in standard form, as (step, channel), with its time scales in steps."""

    values: Array
    lag: int
    memory: int

    @classmethod
    def of(cls, record: Array) -> "Signal":
        values = _dithered(standardized(record))
        if values.shape[1] > _MOST_CHANNELS:
            values = values @ np.linalg.eigh(values.T @ values)[1][:, -_MOST_CHANNELS:]
        values /= np.sqrt(values.var(axis=0).sum())
        correlation = autocorrelation(values)
        lag, memory = time_scales(correlation)
        # A fast oscillation on a slow one shows as an early, steep fall. White noise does not,
        # since it only affects the first step.
        steepest = 2 + int(np.argmin(np.diff(correlation[1 : lag + 2])))
        lag = min(max(steepest, lag // 4), lag, len(values) // (4 * int(SIZES[-1])))
        return cls(values, max(lag, 1), memory)

    @property
    def window(self) -> int:
        return min(int(SIZES[-1]) * self.lag + self.memory, len(self.values) // 8)


@dataclass(frozen=True, eq=False)
class Neighborhoods:
    """Lists by (centre, size, density, rank), sparsest first, among points in a random order.

    `readings` is (step, channel), `columns` holds the longest vectors as (column, point), and
    `times` their first steps. The centres are the last points.
    """

    signal: Signal
    readings: Array
    columns: Array
    times: Array
    distances: Array
    numbers: Array

    @classmethod
    def of(cls, signal: Signal, centres: int, runtime: Runtime) -> "Neighborhoods":
        lag, channels = signal.lag, signal.values.shape[1]
        # Each reading is the mean over one lag, which lessens noise and keeps the dimension.
        totals = np.cumsum(signal.values, axis=0)
        readings = ((totals[lag:] - totals[:-lag]) / lag).astype(np.float32)
        starts = len(readings) - (SIZES[-1] - 1) * lag
        # A regular stride could keep step with a cycle, and see only a section of it.
        times = np.random.default_rng(0).choice(starts, min(starts, MOST_POINTS), replace=False)
        columns = np.concatenate([readings[times + delay * lag].T for delay in range(SIZES[-1])])
        columns = np.ascontiguousarray(columns)
        counts = np.geomspace(_FEWEST_POINTS, len(times), 3).round().astype(int)
        lists = nearest_in_prefixes(
            columns,
            times,
            signal.window,
            widths=SIZES * channels,
            counts=counts,
            centres=centres,
            k=DEPTH,
            runtime=runtime,
        )
        return cls(signal, readings, columns, times, *lists)

    def inverse_dimensions(self, inner: int, outer: int) -> Array:
        """Each list's estimate of 1 / d from two ranks, by (centre, size, density)."""
        near, far = (self.log_radii(rank) for rank in (inner, outer))
        return (far - near) / np.sum(1 / np.arange(inner, outer))

    def log_radii(self, rank: int) -> Array:
        return np.log(self.distances[..., rank - 1] + _LEAST_NOISE / 100)

    def curves(self) -> Array:
        """The dimension by (size, density), from the 8th neighbour to the last."""
        return 1 / self.inverse_dimensions(8, DEPTH).mean(axis=0)

    def recurrence(self) -> float:
        """How far in time near neighbours lie past the window, over what chance would make it."""
        own, window = self.times[-len(self.numbers) :, None], self.signal.window
        near = np.abs(self.times[self.numbers[:, -3, -1, :4]] - own)
        anywhere = np.abs(self.times[:DEPTH] - own)
        return float((np.median(near) - window) / (np.median(anywhere[anywhere > window]) - window))


def _dithered(values: Array) -> Array:
    """Spread rounded values over their step, since tied distances have no growth to measure."""
    widths = np.full(values.shape[1], _LEAST_NOISE * 12**0.5)
    for number, channel in enumerate(values.T):
        if 2 * len(levels := np.unique(channel)) < len(channel):
            widths[number] = max(widths[number], np.median(np.diff(levels)))
    return values + widths * np.random.default_rng(0).uniform(-0.5, 0.5, values.shape)
