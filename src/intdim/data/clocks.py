"""Find the time among a record's columns, and put uneven readings on an even clock."""

import numpy as np

from intdim.arrays import Array
from intdim.data.series import autocorrelation, standardized, time_scales

_EVEN_WITHIN, _SMOOTHER = 0.01, 0.8


def is_clock(column: Array) -> bool:
    """It never falls, or never rises, and seldom stands still for long."""
    steps = np.diff(column.astype(np.float64))
    is_monotonic = np.all(steps >= 0) or np.all(steps <= 0)
    return bool(is_monotonic and np.count_nonzero(steps) >= max(len(steps) / 100, 10))


def is_even(times: Array) -> bool:
    steps = np.diff(times)
    return bool(np.ptp(steps) <= _EVEN_WITHIN * abs(steps.mean()))


def resampled(values: Array, times: Array) -> Array | None:
    """The record at even times, if it is one of a smooth signal and the times are its own.

    That shows in a smoother result. A map's steps, or rounded time stamps, would only be blurred.
    """
    from scipy.interpolate import CubicSpline

    elapsed = np.abs(times - times[0])
    steps, scaled = np.diff(elapsed), standardized(values)
    lag = time_scales(autocorrelation(scaled))[0]
    if lag < 2 or steps.min() <= 0 or steps.max() > 4 * lag * steps.mean():
        return None
    even = CubicSpline(elapsed, values)(np.linspace(0, elapsed[-1], len(values)))
    before, after = (np.abs(np.diff(x, 2, axis=0)).mean() for x in (scaled, standardized(even)))
    return even if after < _SMOOTHER * before else None
