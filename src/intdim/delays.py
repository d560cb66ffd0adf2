"""Delay embedding, with its lag and size chosen from the series."""

from contextlib import suppress
from typing import Any

import numpy as np

from intdim.arrays import Array
from intdim.data.clocks import is_clock, is_even, resampled
from intdim.data.cycles import find_cycle
from intdim.data.dataset import Dataset, Record
from intdim.data.series import (
    autocorrelation,
    channels_of,
    delay_vectors,
    standardized,
    time_scales,
)
from intdim.findings import Finding, InputError, counted, require_integer
from intdim.index import Index
from intdim.loading import load
from intdim.neighbors.search import Searcher
from intdim.tables.roles import names_rows

_LARGEST_SIZE = 12
_TESTED_ROWS = 1000
_SEARCHED_STEPS = 200_000
_FALSE_STRETCH, _FALSE_REACH = 15.0, 2.0
_UNFOLDED_SHARE = 0.01
_LEAST_ROWS = 10


def delay_embedding(
    series: Any, lag: int | None = None, size: int | None = None, blocks: bool = False
) -> Dataset:
    """Points that rebuild a system's state from its record: `size` readings, `lag` steps apart.

    `series` has one row per time step and one column per channel. By default `lag` is the step at
    which the autocorrelation falls below 1 - 1/e, and `size` is one more than it takes to part
    false nearest neighbours (Kennel, Brown and Abarbanel, 1992). A finding states the choices.

    With `blocks`, the vectors do not overlap, and a given `size` means that many consecutive
    steps unless `lag` is given too. The result carries a `time_window`, so that points close in
    time are not each other's neighbours. It also keeps the series: `estimate` by default follows
    that through all sizes and tests it against noise, whatever `lag` and `size` are.
    """
    lag = None if lag is None else require_integer("lag", lag, 1)
    size = None if size is None else require_integer("size", size, 1)
    record = load(series)
    if not isinstance(record, Dataset):
        raise InputError("delay_embedding needs a series, not neighbour lists.")
    values, findings = _without_clocks(record)
    cycle, values = find_cycle(values)
    natural_lag, memory = time_scales(autocorrelation(standardized(values)))
    # A drifting series never forgets. It still gets its points, and then the doubt that it earns.
    natural_lag = min(natural_lag, max(len(values) // 50, 1))
    memory = min(memory, len(values) // 10)
    chosen = lag is None or size is None
    if lag is None:
        lag = 1 if blocks and size is not None else natural_lag
    # The repeats of a cycle are copies, so its points have no neighbours but those close in time.
    apart = None if cycle else memory
    if size is None:
        size = _unfolding_size(values[:_SEARCHED_STEPS], lag, apart)

    stride = size * lag if blocks else 1
    window = (apart or 0) // stride if blocks else _window(lag, size, apart)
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
    return Dataset(
        delay_vectors(values, lag, size, stride),
        findings=findings,
        time_window=window,
        record=Record(values.copy(), lag, size, cycle, is_whole=not blocks),
    )


def _without_clocks(record: Dataset) -> tuple[Array, tuple[Finding, ...]]:
    """The measured channels, at even times where that can be done."""
    values, findings = channels_of(record), record.findings
    clocks = [number for number, column in enumerate(values.T) if is_clock(column)]
    times = _labelled_times(record)
    if clocks and np.any((others := np.delete(values, clocks, axis=1)) != others[0]):
        names = " and ".join(record.column_name(number) for number in clocks)
        message = f"Left out {names}: what only rises or only falls is a clock, not a channel."
        findings += (Finding("clock", message),)
        times = values[:, 0].astype(np.float64) if times is None and clocks[0] == 0 else times
        values = others
    if times is None or is_even(times):
        return values, findings
    even = resampled(values, times)
    done = "counted as equal" if even is None else "made even by interpolation"
    message = f"The time steps are uneven, and were {done}."
    return values if even is None else even, (*findings, Finding("uneven_steps", message))


def _labelled_times(record: Dataset) -> Array | None:
    """A clock that was set aside when the table was read."""
    for name, cells in record.labels.items():
        with suppress(TypeError, ValueError):
            if not names_rows(name) and is_clock(times := np.asarray(cells).astype(np.float64)):
                return times
    return None


def _window(lag: int, size: int, memory: int | None) -> int:
    """Vectors are related while their spans overlap, and until the series forgets."""
    return 0 if memory is None else (size - 1) * lag + memory


def _unfolding_size(values: Array, lag: int, memory: int | None) -> int:
    """One more than the first size that leaves no false neighbours, or else about the fewest."""
    values = values / np.abs(values.astype(np.float64)).max(initial=np.finfo(float).tiny)
    shares: list[float] = []
    for size in range(1, _LARGEST_SIZE + 1):
        if (share := _false_share(values, lag, size, memory)) is None:
            break
        if share <= _UNFOLDED_SHARE:
            return size + 1
        shares.append(share)
    if not shares:
        raise InputError(
            f"The series is too short to choose a size at a lag of {lag:,}. "
            "Give a longer record, or the size."
        )
    return int(np.argmax(np.array(shares) <= min(shares) + _UNFOLDED_SHARE)) + 2


def _false_share(values: Array, lag: int, size: int, memory: int | None) -> float | None:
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
