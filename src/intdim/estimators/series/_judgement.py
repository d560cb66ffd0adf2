"""Judge a series: follow its dimension as the embedding grows, and test it against noise."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from intdim.data.dataset import Record
from intdim.estimators.series import _explanations as explain
from intdim.estimators.series._embedding import LEAST_STEPS, SIZES, Neighborhoods, Signal
from intdim.estimators.series._evidence import evidence
from intdim.estimators.series._model import Belief, believe
from intdim.estimators.series._surrogates import COUNT, Comparison, compare
from intdim.findings import Finding
from intdim.neighbors.sample import Sample
from intdim.results import Estimate, LocalEstimate, Profile, Result
from intdim.runtime import Runtime, single_threaded_blas

_CENTRES, _SIGNIFICANCE, _LEAST_RECURRENCE = 1500, 0.05, 0.2
# In these the delay vectors have the dimension that they have in the Euclidean metric.
_NORMS = ("euclidean", "manhattan", "chebyshev")
# A fractal this close to a whole number could not be told from it.
_LEAST_REACH = 0.02


class Reading(NamedTuple):
    """`objections` speak against an attractor, and `highest` is the top of the curve."""

    signal: Signal
    belief: Belief
    objections: tuple[str, ...]
    highest: float
    points: int


@dataclass(frozen=True)
class Between:
    """The same ends at every level."""

    low: float
    high: float

    def __call__(self, level: float) -> tuple[float, float]:
        return self.low, self.high


@dataclass(frozen=True)
class Around:
    """The model's interval, which always holds the answer."""

    belief: Belief
    dimension: float

    def __call__(self, level: float) -> tuple[float, float]:
        low, high = (self.belief.quantile(p) for p in ((1 - level) / 2, (1 + level) / 2))
        reach = 1 + _LEAST_REACH * level
        return min(low, self.dimension / reach), max(high, self.dimension * reach)


@dataclass(frozen=True)
class OpenAbove:
    bounds: Callable[[float], tuple[float, float]]

    def __call__(self, level: float) -> tuple[float, float]:
        return self.bounds(level)[0], np.inf


def estimate_series(sample: Sample, of_points: Callable[[Sample], Estimate]) -> Estimate:
    """The default answer for delay vectors. `of_points` measures them as they are."""
    record = sample.record
    assert record is not None
    is_plain = record.is_whole and sample.reference.metric in _NORMS
    if is_plain and record.cycle is not None:
        return _of_cycle(sample, record)
    if is_plain and len(record.values) >= LEAST_STEPS:
        with single_threaded_blas():
            return _of_attractor(sample, record)
    estimate = of_points(replace(sample, record=None))
    if any(finding.code == "no_attractor" for finding in _doubts(record, sample.runtime)):
        return replace(estimate, bounds=OpenAbove(estimate.bounds))
    return estimate


def about_record(sample: Sample, result: Result, known: tuple[Finding, ...]) -> tuple[Finding, ...]:
    """What is `known` of the delay vectors, with what any dimension read from them must add."""
    assert sample.record is not None
    if isinstance(result, Estimate) and "curve" in result.details:
        return tuple(finding for finding in known if finding.code not in ("embedding", "copies"))
    if isinstance(result, Estimate | LocalEstimate | Profile):
        return known + _doubts(sample.record, sample.runtime)
    return known


def _doubts(record: Record, runtime: Runtime) -> tuple[Finding, ...]:
    """From the curve alone, since the surrogates cost far more than a named method does."""
    if record.cycle is not None:
        return (explain.few_states(record.cycle),)
    if len(record.values) < LEAST_STEPS:
        return explain.untestable(len(record.values))
    signal, belief, objections, *_ = _read(record, runtime)
    if objections:
        return explain.no_attractor(objections, signal)
    return explain.small_embedding(record, belief.quantile(0.5))


def _read(record: Record, runtime: Runtime) -> Reading:
    def read() -> Reading:
        with single_threaded_blas():
            signal = Signal.of(record.values)
            found = Neighborhoods.of(signal, _CENTRES, runtime)
            (belief,) = believe(evidence(found)[None])
        # A cycle whose period is nearly whole passes closest to itself one turn later.
        drifts = found.recurrence() < _LEAST_RECURRENCE and _answer(belief)[1] != "cycle"
        objections = (explain.RISES,) * (belief.kind == "noise") + (explain.DRIFTS,) * drifts
        return Reading(signal, belief, objections, float(found.curves().max()), len(found.times))

    return record.memo.get("reading", read)


def _answer(belief: Belief) -> tuple[float, str]:
    """Only regular motion is rounded, and only to a whole number that the model finds likely."""
    whole = max(round(middle := belief.quantile(0.5)), 1)
    is_likely = middle < 1 or belief.quantile(0.1) / 1.03 < whole < belief.quantile(0.9) * 1.03
    if belief.kind == "regular" and is_likely:
        return float(whole), "cycle" if whole == 1 else "torus"
    return middle, "attractor"


def _of_cycle(sample: Sample, record: Record) -> Estimate:
    assert record.cycle is not None
    is_curve = record.cycle.is_curve
    return Estimate(
        dimension=float(is_curve),
        bounds=Between(float(is_curve), 1.0),
        covers="true dimension",
        method="auto",
        options={},
        n_used=record.cycle.period,
        details={"kind": "cycle" if is_curve else "states", "period": record.cycle.period},
    )


def _of_attractor(sample: Sample, record: Record) -> Estimate:
    reading = _read(record, sample.runtime)
    signal, belief = reading.signal, reading.belief
    test = record.memo.get(sample.seed, lambda: compare(signal, sample.rng(), sample.runtime))
    stands_out = test.p_value <= _SIGNIFICANCE
    dimension, kind = _answer(belief)
    bounds: Callable[[float], tuple[float, float]] = Around(belief, dimension)
    # The surrogates of a cycle or a torus are themselves one, so they cannot speak against it.
    causes = reading.objections + (explain.LIKE_NOISE,) * (
        not stands_out and belief.kind != "regular"
    )
    findings: tuple[Finding, ...] = (explain.followed(signal, record),)
    if causes:
        dimension = min(dimension, reading.highest)
        kind, bounds = "no_attractor", OpenAbove(Around(belief, dimension))
        findings += explain.no_attractor(causes, signal)
    else:
        low, high = bounds(0.95)
        findings += explain.uncertain(low, high, signal)
        findings += explain.against_profile(sample, record, dimension, low, high)
    return Estimate(
        dimension=dimension,
        bounds=bounds,
        covers="true dimension",
        method="auto",
        options={},
        n_used=reading.points,
        findings=findings,
        details={
            "kind": kind,
            "curve": _curve(test, signal.lag) | {"levels_off": belief.kind != "noise"},
            "test": {"surrogates": COUNT, "p_value": test.p_value, "stands_out": stands_out},
        },
    )


def _curve(test: Comparison, lag: int) -> dict[str, object]:
    noise = test.surrogates[:, :, test.density]
    return {
        "lag": lag,
        "size": SIZES.copy(),
        "dimension": test.own[:, test.density],
        "surrogate_low": noise.min(axis=0),
        "surrogate_high": noise.max(axis=0),
    }
