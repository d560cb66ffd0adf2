"""Records that repeat themselves exactly, but for round-off."""

from typing import NamedTuple

import numpy as np

from intdim.arrays import Array

_ROUND_OFF, _PROBES = 1e-5, 64


class Cycle(NamedTuple):
    """From step `start` on, a record repeats every `period` steps.

    `is_curve` says that its states are many and even enough to trace a closed curve.
    """

    period: int
    start: int
    is_curve: bool


def find_cycle(values: Array) -> tuple[Cycle | None, Array]:
    """Any cycle that fills the later half, and the values with its repeats made exact copies."""
    backwards = values[::-1].astype(np.float64)
    later = backwards[: len(values) // 2]
    tolerance = _ROUND_OFF * np.ptp(later, axis=0) + 1e-15 * np.abs(backwards).max(axis=0)

    def differs(first: Array, second: Array) -> Array:
        return np.any(np.abs(first - second) > tolerance, axis=-1)

    periods = np.arange(1, len(later))
    for step in np.linspace(0, len(later) - 1, _PROBES).astype(int):
        periods = periods[~differs(backwards[step + periods], backwards[step])]
    for period in periods[:_PROBES].tolist():
        places = np.arange(len(values)) % period
        off = np.flatnonzero(differs(backwards, backwards[places]))
        if (length := off[0] if len(off) else len(values)) >= max(len(later), 2 * period):
            exact = values.copy()
            exact[::-1][:length] = values[::-1][places[:length]]
            return Cycle(period, int(len(values) - length), _is_curve(later[:period])), exact
    return None, values


def _is_curve(states: Array) -> bool:
    """Few harmonics make up its waveform, and its values leave no wide gap."""
    channel = states[:, np.argmax(np.ptp(states, axis=0))]
    if len(channel) < 12:
        return False
    channel = (channel - channel.min()) / np.ptp(channel)
    power = np.sort(np.abs(np.fft.rfft(channel)[1:]) ** 2)
    is_smooth = power[-len(channel) // 4 :].sum() > 0.99 * power.sum()
    return bool(is_smooth and np.diff(np.sort(channel)).max() < 0.3)
