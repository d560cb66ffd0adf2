"""Noise with a series' own values and spectrum, and the test against it."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import fft

from intdim.arrays import Array
from intdim.estimators.series._embedding import SIZES, Neighborhoods, Signal
from intdim.runtime import Runtime

COUNT = 19
_ROUNDS, _CENTRES = 15, 150
_MOST_STEPS, _STEPS_PER_LAG = 20_000, 4


@dataclass(frozen=True, eq=False)
class Comparison:
    """Dimension by (size, density) for the series, and by (surrogate, size, density).

    `density` numbers the one at which the series stands out most.
    """

    own: Array
    surrogates: Array
    density: int
    p_value: float


def compare(signal: Signal, rng: np.random.Generator, runtime: Runtime) -> Comparison:
    """A rank test of whether the series has a lower dimension than its surrogates."""
    signal = _excerpt(signal)

    def curves(source: np.random.Generator | None) -> Array:
        values = signal.values if source is None else surrogate(signal.values, source)
        return Neighborhoods.of(replace(signal, values=values), _CENTRES, Runtime(1)).curves()

    table = np.array(runtime.map(curves, [None, *rng.spawn(COUNT)], "Testing against noise"))
    levels = np.log(table[:, SIZES >= 4]).mean(axis=1)
    # Every series takes its own best density, so that the choice favours none of them.
    standing = (levels - np.median(levels, axis=0)) / levels.std(axis=0)
    lowest = standing.min(axis=1)
    density = int(np.argmin(levels[0] - levels[1:].mean(axis=0)))
    return Comparison(table[0], table[1:], density, float(np.mean(lowest <= lowest[0])))


def surrogate(values: Array, rng: np.random.Generator) -> Array:
    """Impose the spectrum and the values in turn (Schreiber and Schmitz, 1996).

    All channels turn by one phase at each frequency, which keeps their cross-spectra too.
    """
    channels = np.ascontiguousarray(values.T, np.float32)
    target, ordered = fft.rfft(channels), np.sort(channels)
    made = rng.permutation(channels, axis=1)
    for _ in range(_ROUNDS):
        turn = np.sum(fft.rfft(made) * target.conj(), axis=0)
        turn /= np.abs(turn).clip(np.finfo(np.float32).tiny)
        np.put_along_axis(made, fft.irfft(target * turn, len(values)).argsort(), ordered, axis=1)
    return made.T.astype(np.float64)


def _excerpt(signal: Signal) -> Signal:
    """A bounded stretch whose ends meet, since a Fourier transform takes a jump there for noise."""
    stride = max(min(signal.lag // _STEPS_PER_LAG, -(-len(signal.values) // _MOST_STEPS)), 1)
    blocks = min(len(signal.values) // stride, _MOST_STEPS)
    first = (len(signal.values) - blocks * stride) // 2
    values = signal.values[first : first + blocks * stride].reshape(blocks, stride, -1).mean(axis=1)
    lag = signal.lag // stride
    length = fft.prev_fast_len(blocks - blocks // 20, real=True)
    if blocks - length > 2 * lag and length > 10 * SIZES[-1]:
        jumps = np.square(values[length:] - values[:-length]).sum(axis=1)
        start = int(np.argmin(np.convolve(jumps, np.ones(2 * lag), "valid"))) + lag
        values = values[start : start + length]
    lag = min(lag, len(values) // (4 * int(SIZES[-1])))
    return Signal(values, lag, signal.memory // stride)
