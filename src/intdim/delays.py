"""Delay embedding, with its lag and size chosen from the series."""

from typing import Any

import numpy as np

from intdim.arrays import Array
from intdim.data.dataset import Dataset
from intdim.data.series import channels_of, delay_vectors, time_scales
from intdim.findings import Finding, InputError, counted, require_integer
from intdim.index import Index
from intdim.loading import load
from intdim.neighbors.search import Searcher

_LARGEST_SIZE = 12
_TESTED_ROWS = 1000
_SEARCHED_STEPS = 200_000
_FALSE_STRETCH, _FALSE_REACH = 15.0, 2.0
_UNFOLDED_SHARE, _NOISY_SHARE = 0.01, 0.1
_LEAST_ROWS = 10
_ENOUGH_LAGS = 200


def delay_embedding(
    series: Any, lag: int | None = None, size: int | None = None, blocks: bool = False
) -> Dataset:
    """Points that rebuild a system's state from its record: `size` readings, `lag` steps apart.

    `series` has one row per time step and one column per channel. By default `lag` is the step at
    which the autocorrelation falls below 1 - 1/e, and `size` is one more than it takes to part
    false nearest neighbours (Kennel, Brown and Abarbanel, 1992). A finding states the choices.

    With `blocks`, the vectors do not overlap, and a given `size` means that many consecutive
    steps unless `lag` is given too. The result carries a `time_window`, so that points close in
    time are not each other's neighbours.
    """
    lag = None if lag is None else require_integer("lag", lag, 1)
    size = None if size is None else require_integer("size", size, 1)
    record = load(series)
    if not isinstance(record, Dataset):
        raise InputError("delay_embedding needs a series, not neighbour lists.")
    values = channels_of(record)
    natural_lag, memory = time_scales(values)
    chosen, findings = lag is None or size is None, record.findings
    if lag is None:
        lag = 1 if blocks and size is not None else natural_lag
    if size is None:
        size, doubts = _unfolding_size(values[:_SEARCHED_STEPS], lag, memory)
        findings += doubts

    stride = size * lag if blocks else 1
    window = memory // stride if blocks else _window(lag, size, memory)
    needed = (size - 1) * lag + 1 + (2 * window + _LEAST_ROWS - 1) * stride
    if len(values) < needed:
        raise InputError(
            f"The series is too short: {counted(size, 'reading')} at a lag of {lag:,} need at "
            f"least {needed:,} steps, and it has {len(values):,}."
        )
    if chosen:
        message = (
            f"Embedded the series with lag {lag:,} and size {size:,}; "
            f"the time window is {counted(window, 'row')}."
        )
        findings += (Finding("embedding", message),)
    if len(values) < _ENOUGH_LAGS * natural_lag:
        message = (
            f"The record is too short to trust: it holds about {len(values) // natural_lag} "
            f"independent readings, and an attractor takes at least {_ENOUGH_LAGS}. "
            "Record for longer; sampling faster does not help."
        )
        findings += (Finding("short_record", message, doubt=True),)
    vectors, origin = delay_vectors(values, lag, size, stride), (len(values), values.shape[1], lag)
    return Dataset(vectors, findings=findings, time_window=window, series=origin)


def _window(lag: int, size: int, memory: int) -> int:
    """Vectors are related while their spans overlap, and until the series forgets."""
    return (size - 1) * lag + memory


def _unfolding_size(values: Array, lag: int, memory: int) -> tuple[int, tuple[Finding, ...]]:
    """One more than the first size that leaves no false neighbours, or else about the fewest."""
    values = values / np.abs(values.astype(np.float64)).max(initial=np.finfo(float).tiny)
    shares: list[float] = []
    for size in range(1, _LARGEST_SIZE + 1):
        if (share := _false_share(values, lag, size, memory)) is None:
            break
        if share <= _UNFOLDED_SHARE:
            return size + 1, ()
        shares.append(share)
    if not shares:
        raise InputError(
            f"The series is too short to choose a size at a lag of {lag:,}. "
            "Give a longer record, or the size."
        )
    size = int(np.argmax(np.array(shares) <= min(shares) + _UNFOLDED_SHARE)) + 2
    if min(shares) <= _NOISY_SHARE:
        return size, ()
    message = (
        f"No size up to {len(shares)} unfolds the series: {min(shares):.0%} of nearest neighbours "
        "stay false. It may be noise, too short or of high dimension, and then the estimate "
        "follows the size."
    )
    return size, (Finding("not_unfolded", message, doubt=True),)


def _false_share(values: Array, lag: int, size: int, memory: int) -> float | None:
    """The share of nearest neighbours that one more reading tears apart; None if untestable."""
    window = _window(lag, size, memory)
    if len(values) - size * lag < 2 * window + _LEAST_ROWS:
        return None
    vectors = Dataset(delay_vectors(values[:-lag], lag, size), time_window=window)
    sample = Index.of(vectors).view().sample
    if sample.size < _LEAST_ROWS:
        return 1.0
    points, centres = sample.reference, sample.draw(_TESTED_ROWS)
    found = Searcher.of(points).nearest(points.take(centres), 1, sample.runtime, members=True)
    listed = found.numbers[:, 0] >= 0
    if not listed.any():
        return None
    following = values[size * lag :][points.rows]
    near = found.distances[listed, 0] * sample.unit
    added = np.linalg.norm(following[centres[listed]] - following[found.numbers[listed, 0]], axis=1)
    too_far = np.hypot(near, added) > _FALSE_REACH * np.sqrt(values.var(axis=0).sum())
    return float(np.mean((added > _FALSE_STRETCH * near) | too_far))
