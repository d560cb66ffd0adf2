"""Score the default answer on systems kept aside: python calibration/series/score.py

It takes about five minutes on one core. Each record is one channel of 10,000 steps.
"""

import warnings

import numpy as np
from held_out import SYSTEMS
from scipy import signal as filters

import intdim
from intdim.estimators.series._surrogates import surrogate

STEPS, TRIALS = 10_000, 20


def judged(series):
    result = intdim.estimate(intdim.delay_embedding(series))
    return result, any(finding.code == "no_attractor" for finding in result.findings)


def power_law(rng):
    spectrum = np.fft.rfft(rng.normal(size=STEPS))
    spectrum[1:] /= np.arange(1, len(spectrum)) ** rng.choice([0.5, 0.75, 1, 1.25])
    return np.fft.irfft(spectrum)


def filtered(rng, numerator, denominator):
    return filters.lfilter(numerator, denominator, rng.normal(size=2 * STEPS))[STEPS:]


def resonant(rng):
    radius, angle = rng.choice([0.9, 0.95, 0.98, 0.995]), 2 * np.pi / rng.uniform(8, 60)
    return filtered(rng, [1], [1, -2 * radius * np.cos(angle), radius**2])


def score_attractors(rng):
    """Print a row for each system, and return the chaotic series."""
    print("| system | truth | clean | 1% noise |\n| --- | --- | --- | --- |")
    chaotic, scores = [], []
    for name, (system, stride) in SYSTEMS.items():
        system, turn = system.settled()
        truth, is_chaos = system.dimension(int(5000 * turn) if system.is_continuous else 200_000)
        series, cells = system.orbit(STEPS * stride)[0][::stride, 0], []
        chaotic += [series] * is_chaos
        for level in (0, 0.01):
            result, is_denied = judged(series + level * series.std() * rng.normal(size=STEPS))
            span = result.confidence_interval()
            error = abs(result.dimension / truth - 1)
            scores.append((error, span.low <= truth <= span.high, is_denied))
            cells.append(f"{result.dimension:.2f} ({span.low:.2f} to {span.high:.2f})")
        print(f"| {name} | {truth:.2f} | {' | '.join(cells)} |", flush=True)
    for label, rows in (("clean", scores[::2]), ("1% noise", scores[1::2]), ("both", scores)):
        error, covered, denied = np.mean(rows, axis=0)
        print(f"{label}: error {error:.1%}, covered {covered:.0%}, no_attractor {denied:.0%}")
    return chaotic


if __name__ == "__main__":
    warnings.simplefilter("ignore", intdim.IntdimWarning)
    rng = np.random.default_rng(2**40)
    chaotic = iter(2 * score_attractors(rng))
    noises = {
        "white": lambda rng: rng.normal(size=STEPS),
        "power-law": power_law,
        "low-pass": lambda rng: filtered(rng, *filters.cheby1(4, 1, rng.uniform(0.02, 0.3))),
        "resonant": resonant,
        "surrogates of chaos": lambda rng: surrogate(next(chaotic)[:, None], rng)[:, 0],
    }
    for name, draw in noises.items():
        count = sum(judged(draw(rng))[1] for _ in range(TRIALS))
        print(f"{name}: no_attractor in {count} of {TRIALS}", flush=True)
