"""Records as instruments give them: of attractors, of cycles and tori, and of noise."""

import numpy as np
from scipy import ndimage
from scipy import signal as filters

from intdim.estimators.series._surrogates import surrogate


def log_uniform(rng, low, high):
    return np.exp(rng.uniform(np.log(low), np.log(high)))


def length(rng):
    ranges = [(200, 1000), (1000, 6000), (6000, 14_000), (14_000, 30_000), (30_000, 120_000)]
    return int(log_uniform(rng, *ranges[rng.choice(5, p=[0.1, 0.33, 0.5, 0.05, 0.02])]))


def steps_per_turn(rng):
    return log_uniform(rng, 8, 80) if rng.random() < 0.75 else log_uniform(rng, 4, 400)


def observe(rng, system, turn, steps):
    """One variable, a mixture of them or several, at some rate."""
    stride = turn / steps_per_turn(rng) if system.is_continuous else 1
    stride = min(stride, 300_000 / steps)
    seen, _ = system.orbit(int(stride * steps) + 20)
    if not np.isfinite(seen).all() or seen[-len(seen) // 4 :].std(axis=0).min() < 1e-3:
        return None
    kind, count = rng.random(), seen.shape[1]
    if kind < 0.12:
        seen = seen / seen.std(axis=0) @ rng.normal(size=(count, 1))
    else:
        seen = seen[:, rng.permutation(count)[: 1 if kind < 0.82 else rng.integers(2, 9)]]
    if not system.is_continuous:
        return seen[:steps]
    times = 10 + stride * np.arange(steps)
    return np.column_stack([ndimage.map_coordinates(c, [times], order=5) for c in seen.T])


def torus(rng, steps):
    """A random waveform of one to five phases, and their number."""
    phases = rng.choice([1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 4, 5])
    period = min(steps_per_turn(rng), steps / 6)
    if phases == 1 and period > 16 and rng.random() < 0.4:
        period = round(period)
    rates = np.r_[1, np.exp(rng.uniform(-1.2, 0.7, phases - 1))] * 2 * np.pi / period
    angles = np.arange(steps)[:, None] * rates + rng.uniform(0, 7, phases)
    channels = []
    for _ in range(1 if rng.random() < 0.85 else rng.integers(2, 5)):
        extra = rng.choice([0, 2, 6])
        orders = rng.integers(-2, 4, (extra, phases)) * (rng.random((extra, phases)) < 0.7)
        orders = np.r_[np.eye(phases), orders]
        heights = np.r_[rng.uniform(0.4, 1, phases), rng.normal(0, 0.2, extra)]
        channels.append(np.cos(angles @ orders.T + rng.uniform(0, 7, len(orders))) @ heights)
    return np.column_stack(channels), phases


def measured(rng, values):
    """Through a sensor that may bend, add noise and round."""
    values = (values - values.mean(axis=0)) / values.std(axis=0)
    if rng.random() < 0.12:
        bend = rng.uniform(0.2, 0.8)
        values = np.exp(bend * values.clip(-5, 5)) if rng.random() < 0.6 else np.tanh(bend * values)
        values /= values.std(axis=0)
    kind = rng.random()
    level = (
        0 if kind < 0.3 else log_uniform(rng, *((0.004, 0.025) if kind < 0.65 else (0.001, 0.25)))
    )
    noise = rng.normal(size=values.shape)
    if rng.random() < 0.15:
        noise = filters.lfilter([1], [1, -rng.uniform(0.2, 0.9)], noise, axis=0)
    values = values + level * noise / noise.std()
    if rng.random() < 0.1:
        step = np.ptp(values) / log_uniform(rng, 60, 2000)
        values = np.round(values / step)
    return values, level


def white(rng, steps):
    laws = (rng.normal, rng.uniform, rng.exponential, rng.laplace)
    return laws[rng.integers(len(laws))](size=steps)


def power_law(rng, steps):
    spectrum = np.fft.rfft(rng.normal(size=4 * steps))
    spectrum[1:] *= np.arange(1, len(spectrum)) ** -rng.uniform(0.2, 1.7)
    return np.fft.irfft(spectrum)[:steps]


def low_pass(rng, steps):
    source = rng.normal(size=steps + 2000)
    if rng.random() < 0.3:
        return ndimage.gaussian_filter1d(source, log_uniform(rng, 1, 40))[1000:-1000]
    sections = filters.butter(rng.integers(1, 9), log_uniform(rng, 0.008, 0.5), output="sos")
    return filters.sosfilt(sections, source)[2000:]


def resonant(rng, steps):
    """Noise through one or two resonators, or through a band filter."""
    source, angle = rng.normal(size=steps + 5000), 2 * np.pi / log_uniform(rng, 4, 120)
    if rng.random() < 0.25:
        band = angle / np.pi * (1 + log_uniform(rng, 0.04, 0.5) * np.array([-1, 1]))
        sections = filters.butter(rng.integers(1, 5), band, "bandpass", output="sos")
        return filters.sosfilt(sections, source)[5000:]
    for _ in range(rng.choice([1, 1, 2])):
        radius = np.exp(-angle * log_uniform(rng, 0.004, 0.4))
        source = filters.lfilter([1], [1, -2 * radius * np.cos(angle), radius**2], source)
        angle *= rng.uniform(0.3, 1)
    return source[5000:]


def nonlinear_noise(rng, steps):
    """Chance that no surrogate imitates: bursts, shots, switches, hops and a wandering phase."""
    kind, kicks, time = rng.integers(6), rng.normal(size=steps), log_uniform(rng, 2, 40)
    slow = filters.lfilter([(2 / time) ** 0.5], [1, 1 / time - 1], rng.normal(size=steps))
    events = rng.random(steps) < max(1 / (3 * time), 20 / steps)
    if kind == 0:
        return kicks * np.exp(slow * rng.uniform(0.3, 1))
    if kind == 1:
        shots = events * rng.exponential(size=steps)
        return filters.lfilter([1], np.poly([1 - 1 / time] * rng.integers(1, 3)), shots)
    if kind == 2:
        return np.cumsum(events) % 2 + kicks * log_uniform(rng, 0.03, 0.5)
    if kind == 3:
        return np.tanh(3 * slow) + 0.2 * slow
    if kind == 4:
        return np.sin(np.cumsum(1.5 / time + kicks * log_uniform(rng, 0.15, 0.6) / time**0.5))
    return np.resize(rng.normal(size=rng.integers(2, 9)), steps) + kicks * log_uniform(
        rng, 0.01, 0.3
    )


NOISES = (white, power_law, power_law, low_pass, low_pass, *[resonant] * 3, *[nonlinear_noise] * 3)


def noise(rng, steps):
    kind = NOISES[rng.integers(len(NOISES))]
    count = 1 if rng.random() < 0.85 else rng.integers(2, 7)
    values = np.column_stack([kind(rng, steps) for _ in range(count)])
    values = values / values.std(axis=0) @ (np.eye(count) + rng.normal(0, 0.5, (count, count)))
    return values, kind.__name__


def imitation(rng, values):
    return surrogate((values - values.mean(axis=0)) / values.std(axis=0), rng)
