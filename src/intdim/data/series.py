"""Time series: check one, find how long it remembers, and cut it into delay vectors."""

import numpy as np

from intdim.arrays import Array
from intdim.data.dataset import Dataset
from intdim.findings import InputError

# Delayed copies this well correlated neither repeat each other nor have lost touch
# (Rosenstein, Collins and De Luca, 1993).
_LAG_CORRELATION = 1 - 1 / np.e
_MEMORY_CORRELATION = 1 / np.e
_LEAST_STEPS = 20


def channels_of(record: Dataset) -> Array:
    """The record as (step, channel), or a refusal."""
    values = np.asarray(record)
    if values.ndim != 2:
        raise InputError(f"A series has one row per time step, but the shape is {values.shape}.")
    values = values.T if len(values) == 1 else values
    if len(values) < _LEAST_STEPS or not values.size:
        raise InputError(
            f"The series is too short: its shape is {values.shape}, and it needs at least "
            f"{_LEAST_STEPS} time steps, one to a row."
        )
    for finding in record.findings:
        if finding.code == "empty_rows":
            raise InputError(
                f"{finding.message} In a series they are gaps: fill them, or delete them from the "
                "file if no step is missing."
            )
    if not np.isfinite(values).all():
        step, channel = np.argwhere(~np.isfinite(values))[0]
        raise InputError(
            f"Step {step}, {record.column_name(channel)} of the series is {values[step, channel]} "
            "(counting from 0). Fill the gap, or use a stretch without one."
        )
    if np.all(values == values[0]):
        raise InputError("The series is constant; an embedding needs values that vary.")
    return values


def standardized(values: Array) -> Array:
    """The channels that vary, each with mean 0 and variance 1."""
    varying = values[:, np.any(values != values[0], axis=0)].astype(np.float64)
    varying /= np.abs(varying).max(axis=0)
    return (varying - varying.mean(axis=0)) / varying.std(axis=0)


def autocorrelation(centred: Array) -> Array:
    """Of all the channels together, at each lag from 0."""
    length = 2 << (len(centred) - 1).bit_length()
    power = sum(np.abs(np.fft.rfft(channel, length)) ** 2 for channel in centred.T)
    products = np.fft.irfft(power)[: len(centred)]
    return products / products[0]


def time_scales(correlation: Array) -> tuple[int, int]:
    """A lag, and the steps over which a series with this autocorrelation remembers."""
    lag, memory = (int(np.argmax(correlation < c)) for c in (_LAG_CORRELATION, _MEMORY_CORRELATION))
    return lag, memory


def delay_vectors(values: Array, lag: int, size: int, stride: int = 1) -> Array:
    """Row `i` holds every channel at step `i * stride`, then one lag later, `size` times over."""
    windows = np.lib.stride_tricks.sliding_window_view(values, (size - 1) * lag + 1, axis=0)
    return np.array(windows[::stride, :, ::lag].mT, order="C").reshape(-1, size * values.shape[1])
