"""Follow a system, and find its true dimension from its Lyapunov exponents."""

from dataclasses import dataclass, replace
from functools import cache
from itertools import combinations_with_replacement

import numpy as np
from numba import float64, int64, njit, types

_VECTOR = float64[::1]
_SIGNATURE = types.void(_VECTOR, _VECTOR, _VECTOR)
_RULE = types.FunctionType(_SIGNATURE)
_NUDGE = 1e-7
# E-foldings over the whole run: fewer than the first is a zero exponent, more than the second not.
_ZERO, _CLEAR = 5, 20

#: For `rule(state, parameters, out)`, which writes a flow's velocity or a map's next state.
rule = njit(_SIGNATURE, cache=True, error_model="numpy")


@dataclass(frozen=True)
class System:
    """`step` is 0 for a map. A delay equation is a `smooth` map of its recent past."""

    rule: object
    parameters: object
    start: object
    step: float = 0.0
    observed: int | None = None
    smooth: bool = False

    @property
    def is_continuous(self):
        return self.smooth or self.step > 0

    def orbit(self, steps):
        """The observed variables, as (step, variable), and the system where that leaves it."""
        state = np.array(self.start, float)
        seen = np.full((steps, self.observed or len(state)), np.nan)
        _follow(self.rule, np.array(self.parameters, float), state, self.step, seen)
        return seen, replace(self, start=state)

    def settled(self):
        """The system on its attractor, and its steps per turn; None if it escapes or rests."""
        seen, system = self.orbit(3000)
        for _ in range(2):
            if not np.isfinite(seen).all() or seen[-1000:].std(axis=0).min() < 1e-3:
                return None
            seen, system = system.orbit(6000)
        if not np.isfinite(seen).all() or seen[-3000:].std(axis=0).min() < 1e-3:
            return None
        if not self.is_continuous:
            return system, 1.0
        return system, 2 * np.pi * np.median(seen.std(axis=0) / np.diff(seen, axis=0).std(axis=0))

    def dimension(self, steps, most=14):
        """Kaplan and Yorke's dimension and whether it is chaos; None if the run leaves a doubt."""
        state, parameters = np.array(self.start, float), np.array(self.parameters, float)
        frame = np.linalg.qr(np.random.default_rng(0).normal(size=(len(state), len(state))))[0]
        frame, every = frame[:most].copy(), 4 if self.is_continuous else 1
        _, *halves = (
            _stretch(self.rule, parameters, state, self.step, frame, length // every, every)
            for length in (steps // 10, steps // 2, steps // 2)
        )
        growth = np.sort(sum(halves))[::-1]
        if not np.isfinite(growth).all():
            return None
        if growth[0] < _ZERO:
            neutral = int(np.sum(growth > -_ZERO))
            return (neutral, False) if 0 < neutral == np.sum(growth > -_CLEAR) else None
        if min(half.max() for half in halves) < _CLEAR / 2 or abs(growth.sum()) < _CLEAR:
            return None
        if growth.sum() > 0 and len(frame) < len(state):
            return None
        first, second = map(kaplan_yorke, halves)
        return (kaplan_yorke(growth), True) if abs(first / second - 1) < 0.05 else None


def kaplan_yorke(exponents):
    exponents = np.sort(exponents)[::-1]
    whole = int(np.sum(np.cumsum(exponents) >= 0))
    return whole if whole == len(exponents) else whole - exponents[:whole].sum() / exponents[whole]


def polynomial(equations, start, step=0.0):
    """A system from a function of its variables, of degree at most 3, with nothing to compile."""
    return System(sum_of_terms, _terms(equations, len(start)).ravel(), start, step)


@cache
def _terms(equations, size):
    """Rows of (coefficient, equation, three variables), in which variable -1 is the number one."""
    powers = np.array(list(combinations_with_replacement(range(-1, size), 3)))
    points = np.c_[np.random.default_rng(0).normal(size=(2 * len(powers), size + 1))]
    points[:, -1] = 1
    values = np.column_stack(equations(*points.T[:-1]))
    fitted = np.linalg.lstsq(points[:, powers].prod(axis=2), values)[0].round(10)
    term, equation = np.nonzero(fitted)
    return np.c_[fitted[term, equation], equation, powers[term]]


@rule
def sum_of_terms(state, terms, out):
    out[:] = 0
    for at in range(0, len(terms), 5):
        product = terms[at]
        for factor in range(at + 2, at + 5):
            if terms[factor] >= 0:
                product *= state[int(terms[factor])]
        out[int(terms[at + 1])] += product


@njit(cache=True, inline="always")
def _advance(rule, parameters, state, step, slope, trial, total):
    """One step of a map, or of the classical Runge-Kutta method."""
    rule(state, parameters, slope)
    if step == 0:
        for i in range(len(state)):
            state[i] = slope[i]
        return
    for i in range(len(state)):
        total[i] = slope[i]
    for reach, weight in ((0.5, 2.0), (0.5, 2.0), (1.0, 1.0)):
        for i in range(len(state)):
            trial[i] = state[i] + reach * step * slope[i]
        rule(trial, parameters, slope)
        for i in range(len(state)):
            total[i] += weight * slope[i]
    for i in range(len(state)):
        state[i] += step / 6 * total[i]


@njit(types.void(_RULE, _VECTOR, _VECTOR, float64, float64[:, ::1]), cache=True)
def _follow(rule, parameters, state, step, seen):
    slope, trial, total = state.copy(), state.copy(), state.copy()
    for at in range(len(seen)):
        _advance(rule, parameters, state, step, slope, trial, total)
        if not abs(state[0]) < 1e6:
            return
        for i in range(seen.shape[1]):
            seen[at, i] = state[i]


@njit(
    _VECTOR(_RULE, _VECTOR, _VECTOR, float64, float64[:, ::1], int64, int64),
    cache=True,
    error_model="numpy",
    fastmath={"reassoc"},
)
def _stretch(rule, parameters, state, step, frame, rounds, every):
    """Benettin's method: the log growth of nudged orbits, made orthogonal again and again."""
    slope, trial, total = state.copy(), state.copy(), state.copy()
    growth = np.zeros(len(frame))
    for _ in range(rounds):
        for a in range(len(frame)):
            axis = frame[a]
            for i in range(len(state)):
                axis[i] = state[i] + _NUDGE * axis[i]
            for _ in range(every):
                _advance(rule, parameters, axis, step, slope, trial, total)
        for _ in range(every):
            _advance(rule, parameters, state, step, slope, trial, total)
        for a in range(len(frame)):
            for i in range(len(state)):
                frame[a, i] = (frame[a, i] - state[i]) / _NUDGE
            for b in range(a + 1):
                dot = 0.0
                for i in range(len(state)):
                    dot += frame[a, i] * frame[b, i]
                if b < a:
                    for i in range(len(state)):
                        frame[a, i] -= dot * frame[b, i]
            length = np.sqrt(dot) + 1e-12
            growth[a] += np.log(length)
            for i in range(len(state)):
                frame[a, i] /= length
    return growth


@njit(cache=True, inline="always")
def delayed_step(past, decay, older, newer, out):
    """x' = drive - rate x by the trapezoid rule. `past` is newest first, and all is per step."""
    out[0] = (past[0] * (1 - decay / 2) + (older + newer) / 2) / (1 + decay / 2)
    for i in range(1, len(past)):
        out[i] = past[i - 1]
