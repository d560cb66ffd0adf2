"""What there is to say about a series, in plain words."""

from dataclasses import replace

from intdim.data.cycles import Cycle
from intdim.data.dataset import Record
from intdim.estimators.default import measure_profile
from intdim.estimators.series._embedding import LEAST_STEPS, SIZES, Signal
from intdim.findings import Finding, InputError, counted
from intdim.neighbors.sample import Sample

_ENOUGH_READINGS, _WIDEST_SURE = 200, 2

RISES = "its dimension does not level off as the embedding grows"
DRIFTS = "it does not come back to its earlier states"
LIKE_NOISE = "noise with the same values and spectrum reads the same"


def followed(signal: Signal, record: Record) -> Finding:
    message = (
        f"Followed the series through embedding sizes 1 to {SIZES[-1]} at lag {signal.lag:,}, and "
        "compared it with noise of the same values and spectrum."
    )
    if record.values.shape[1] > 1:
        message += " Each channel was scaled to unit variance."
    return Finding("embedding", message)


def no_attractor(causes: tuple[str, ...], signal: Signal) -> tuple[Finding, ...]:
    meaning = "is noise, or has more dimensions than this record can show"
    if DRIFTS in causes:
        meaning = "may be drifting, or still settling"
    message = (
        f"The series shows no attractor: {', and '.join(causes)}. It {meaning}, so do not quote a "
        "dimension for it."
    )
    return Finding("no_attractor", message, doubt=True), *short_record(signal)


def untestable(steps: int) -> tuple[Finding, ...]:
    message = (
        f"With {counted(steps, 'step')} an attractor cannot be told from noise, and the estimate "
        f"may only be the embedding size. That takes at least {LEAST_STEPS} steps."
    )
    return (Finding("no_attractor", message, doubt=True),)


def short_record(signal: Signal) -> tuple[Finding, ...]:
    """A likely cause of another doubt. It never stands alone."""
    if (readings := len(signal.values) // signal.memory) >= _ENOUGH_READINGS:
        return ()
    message = (
        f"The record is short: it holds about {counted(readings, 'independent reading')}. "
        "Record for longer; sampling faster does not help."
    )
    return (Finding("short_record", message, doubt=True),)


def uncertain(low: float, high: float, signal: Signal) -> tuple[Finding, ...]:
    if high < _WIDEST_SURE * low:
        return ()
    message = (
        f"The series can be read as having anything from {low:.3g} to {high:.3g} dimensions; "
        "quote the interval rather than the single number."
    )
    return Finding("uncertain", message, doubt=True), *short_record(signal)


def few_states(cycle: Cycle) -> Finding:
    since = f"From step {cycle.start:,} on, the" if cycle.start else "The"
    if cycle.period == 1:
        return Finding("few_states", f"{since} series is constant: dimension 0.", doubt=True)
    message = f"{since} series repeats every {cycle.period:,} steps, so only that many states occur"
    if cycle.is_curve:
        return Finding("few_states", f"{message}. They lie along a closed curve.")
    message += ". That is dimension 0, or 1 if they are readings of a continuous cycle."
    return Finding("few_states", message, doubt=True)


def small_embedding(record: Record, dimension: float) -> tuple[Finding, ...]:
    if record.size * record.values.shape[1] > 0.97 * dimension:
        return ()
    message = (
        f"An embedding of size {record.size} cannot hold this attractor, whose dimension is about "
        f"{dimension:.2g}, so a dimension read from it is too low. Choose a larger size."
    )
    return (Finding("not_unfolded", message, doubt=True),)


def against_profile(
    sample: Sample, record: Record, dimension: float, low: float, high: float
) -> tuple[Finding, ...]:
    """Why the profile of the delay vectors has no plateau within the interval, if it has none."""
    try:
        profile = measure_profile(replace(sample, record=None))
    except InputError:
        return ()
    plateau = profile.plateau
    if plateau is not None and low / 1.04 <= plateau.dimension <= high * 1.04:
        return ()
    if record.size * record.values.shape[1] <= dimension:
        cause = "that size is too small to hold the attractor"
    elif (plateau.dimension if plateau else profile.dimension[:3].mean()) > dimension:
        cause = "noise and folds raise what it reads"
    else:
        cause = "the attractor's edges and thin layers lower what it reads"
    shows = "no plateau" if plateau is None else f"a plateau at {plateau.dimension:.2f}"
    message = (
        f"The profile at lag {record.lag:,} and size {record.size} has {shows}, most likely "
        f"because {cause}. The estimate allows for that, and the profile does not."
    )
    return (Finding("profile_differs", message),)
