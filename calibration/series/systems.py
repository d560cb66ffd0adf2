"""Families of systems to learn from. Each draws one at random, which may prove to be of no use."""

from dataclasses import replace
from itertools import combinations_with_replacement

import numpy as np
from dynamics import System, delayed_step, polynomial, rule, sum_of_terms

# fmt: off
#: Equations, a starting point and a time step. Every coefficient is varied.
_FLOWS = [
    (lambda x, y, z: (35 * (y - x), -7 * x - x * z + 28 * y, x * y - 3 * z), [-10, 0, 37], 0.005),
    (lambda x, y, z: (36 * (y - x), 20 * y - x * z, x * y - 3 * z), [1, 1, 20], 0.005),
    (lambda x, y, z: (-10 * (x + y), -y - 10 * x * z, 10 * x * y + 4.27), [0.6, 0, 0], 0.01),
    (lambda x, y, z: (y, z, 5.5 * x - 3.5 * y - z - x**3), [0.2, 0.2, 0], 0.04),
    (lambda x, y, z: (y, z, -x - 1.1 * y - 0.44 * z + x * x), [0.1, 0.1, 0], 0.08),
    (lambda x, y, z: (y, z, -z - (6 + 20 * x * x) * y - 6 * x + 20 * y), [0.1, 0, 0], 0.02),
    (lambda x, y, z: (y - 3 * x + 2.7 * y * z, 1.7 * y - x * z + z, 2 * x * y - 9 * z),
     [1, 1, 0], 0.01),
    (lambda x, y, z: (2 - y * y - z * z - x / 4, x * y - 4 * x * z - y + 1, 4 * x * y + x * z - z),
     [1, 1, 0], 0.02),
    (lambda x, y, z: (z * y - 2 * x, (z - 5) * x - 2 * y, 1 - x * y), [1, 0, 1], 0.03),
    (lambda x, y, z: (y - 0.4 * x + 10 * y * z, 5 * x * z - x - 0.4 * y, 0.175 * z - 5 * x * y),
     [0.35, 0, -0.16], 0.05),
    (lambda x, y, z: (y * (z - 1 + x * x) + 0.87 * x, x * (3 * z + 1 - x * x) + 0.87 * y,
                      -2 * z * (1.1 + x * y)), [-1, 0, 0.5], 0.02),
    (lambda x, y, z: ((z - 0.7) * x - 3.5 * y, 3.5 * x + (z - 0.7) * y,
                      0.6 + 0.95 * z - z**3 / 3 - (x * x + y * y) * (1 + z / 4)),
     [0.1, 0, 0], 0.03),
    (lambda x, y, z: (y + 3 * x * x - x**3 - z + 3.25, 1 - 5 * x * x - y,
                      0.006 * (4 * x + 6.4 - z)), [-1, -5, 3], 0.1),
    (lambda x, y, z: (5 * x - y * z, x * z - 10 * y, x * y / 3 - 3.8 * z), [1, 1, 1], 0.01),
    (lambda x, y, z: (z + (y - 0.9) * x, 1 - 0.2 * y - x * x, -x - 1.2 * z), [1, 2, 0.5], 0.08),
    (lambda x, y, z: (0.2 * x + y * z, -0.01 * x - 0.4 * y - x * z, -z - x * y), [1, 1, 1], 0.08),
]
# Sprott's (1994) simplest chaotic flows.
_SIMPLEST = [
    lambda x, y, z: (y * z, x - y, 1 - x * y),
    lambda x, y, z: (y * z, x - y, 1 - x * x),
    lambda x, y, z: (-y, x + z, x * z + 3 * y * y),
    lambda x, y, z: (y * z, x * x - y, 1 - 4 * x),
    lambda x, y, z: (y + z, 0.5 * y - x, x * x - z),
    lambda x, y, z: (0.4 * x + z, x * z - y, y - x),
    lambda x, y, z: (z * z - y, x + 0.5 * y, x - z),
    lambda x, y, z: (-0.2 * y, x + z, x + y * y - z),
    lambda x, y, z: (2 * z, z - 2 * y, y + y * y - x),
    lambda x, y, z: (x * y - z, x - y, x + 0.3 * z),
    lambda x, y, z: (y + 3.9 * z, 0.9 * x * x - y, 1 - x),
    lambda x, y, z: (-z, -x * x - y, 1.7 + 1.7 * x + y),
    lambda x, y, z: (-2 * y, x + z * z, 1 + y - 2 * z),
    lambda x, y, z: (y, x - z, x + x * z + 2.7 * y),
    lambda x, y, z: (2.7 * y + z, y * y - x, x + y),
    lambda x, y, z: (-z, x - y, 3.1 * x + y * y + 0.5 * z),
    lambda x, y, z: (0.9 - y, 0.4 + z, x * y - z),
    lambda x, y, z: (-x - 4 * y, x + z * z, 1 + x),
]
_LARGER_FLOWS = [
    (lambda x, y, z, w: (35 * (y - x) + w, 7 * x - x * z + 12 * y, x * y - 3 * z, y * z + w / 2),
     [1, 1, 1, 1], 0.005),
    (lambda x, y, z, w: (36 * (y - x) + w, 20 * y - x * z, x * y - 3 * z, x * z + w),
     [1, 1, 20, 1], 0.005),
    (lambda x, y, z, w: (30 * (y - x) + y * z * w, 10 * (x + y) - x * z * w, x * y * w - z,
                         x * y * z - 10 * w), [1, 2, 1, 1], 0.004),
    (lambda x, y, z, w: (y, z, w, -w - 5.2 * z - 2.7 * y + 4.5 * (x * x - 1)),
     [-1, 0.1, 0, 0], 0.04),
    (lambda a, b, c, d, e: (4 * b * c + 4 * d * e - 2 * a, 3 * a * c - 9 * b,
                            34 - 5 * c - 7 * a * b, -5 * d - a * e, -e - 3 * a * d),
     [1, 1, 1, 1, 1], 0.008),
]
_MAPS = [
    (lambda x, y: (x * x - y * y + 0.9 * x - 0.6013 * y, 2 * x * y + 2 * x + 0.5 * y),
     [-0.7, -0.6]),
    (lambda x, y: (y, 2.75 * y - 0.2 * x - y**3), [0.1, 0.2]),
    (lambda x, y: (0.75 * x - y * y, 1.75 * y + x * y), [-0.1, 0.1]),
    (lambda x, y: (2.27 * x * (1 - y), x), [0.1, 0.1]),
    (lambda x, y: (3.8 * x * (1 - x) - x * y, 3.5 * x * y), [0.3, 0.3]),
    (lambda x: (2.8 * x - x**3,), [0.3]),
]
# fmt: on


def _varied(rng, system):
    terms = np.reshape(system.parameters, (-1, 5)).copy()
    terms[:, 0] *= np.exp(rng.normal(0, rng.choice([0.03, 0.1, 0.25]), len(terms)))
    start = system.start + rng.normal(0, 0.02, len(system.start))
    return replace(system, parameters=terms.ravel(), start=start)


def _one_of(rng, choices):
    return choices[rng.integers(len(choices))]


def named_flow(rng):
    return _varied(rng, polynomial(*_one_of(rng, _FLOWS)))


def simplest_flow(rng):
    return _varied(rng, polynomial(_one_of(rng, _SIMPLEST), [0.05] * 3, 0.06))


def larger_flow(rng):
    return _varied(rng, polynomial(*_one_of(rng, _LARGER_FLOWS)))


def named_map(rng):
    return _varied(rng, polynomial(*_one_of(rng, _MAPS)))


def coupled_flows(rng):
    """Two or three small flows in a ring, each pulled towards the one before."""
    count, pull, terms = rng.choice([2, 2, 3]), np.exp(rng.uniform(-3.5, -0.5)), []
    for i in range(0, 3 * count, 3):
        own = simplest_flow(rng).parameters.reshape(-1, 5)
        own[:, 1:] += i * (own[:, 1:] >= 0)
        terms += [*own, (pull, i, (i - 3) % (3 * count), -1, -1), (-pull, i, i, -1, -1)]
    return System(sum_of_terms, np.ravel(terms), rng.normal(0, 0.1, 3 * count), 0.06)


def fluid(rng):
    """Forced and damped modes that pass energy round in threes, as in a truncated fluid."""
    size, terms = rng.choice([4, 4, 5, 5, 6, 7, 8, 10, 12]), []
    force = np.exp(rng.uniform(1, 3))
    for i in range(size):
        terms += [(-rng.uniform(0.3, 1.5), i, i, -1, -1), (force * rng.normal(), i, -1, -1, -1)]
    for _ in range(size + rng.integers(size)):
        trio, rates = rng.choice(size, 3, replace=False), rng.normal(size=3)
        terms += [(rates[j] - rates.mean(), *np.roll(trio, -j), -1) for j in range(3)]
    return System(sum_of_terms, np.ravel(terms), rng.normal(size=size), 0.06 / force**0.5)


def quadratic_map(rng):
    size = rng.choice([2, 2, 3, 3, 4])
    powers = list(combinations_with_replacement(range(-1, size), 2))
    reach = 2.4 / size
    terms = [(rng.uniform(-reach, reach), i, *p, -1) for i in range(size) for p in powers]
    return System(sum_of_terms, np.ravel(terms), np.full(size, 0.05))


@rule
def _network(s, p, out):
    """Each variable's own multiple, plus a sum of sines or of saturating inputs."""
    n = len(s)
    for i in range(n):
        total = p[2 + i]
        for j in range(n):
            total += p[2 + n + i * n + j] * s[j]
        out[i] = p[1] * s[i] + (np.sin(total) if p[0] else total / np.sqrt(1 + total * total))


def _random_network(rng, size, is_sine, own, gain, step):
    links = rng.normal(0, gain / size**0.5, size * size)
    parameters = np.r_[is_sine, own, rng.normal(0, 1 if is_sine else 0.2, size), links]
    return System(_network, parameters, rng.normal(size=size), step)


def neural_flow(rng):
    return _random_network(rng, rng.integers(8, 20), False, -1, rng.uniform(5, 14), 0.1)


def sine_flow(rng):
    size = rng.choice([3, 3, 4, 4, 5, 6, 8])
    return _random_network(rng, size, True, -rng.uniform(0.1, 0.4), rng.uniform(1, 2), 0.15)


def sine_map(rng):
    size = rng.choice([1, 2, 2, 2, 3, 3, 4, 5, 6])
    return _random_network(rng, size, True, rng.uniform(-0.4, 0.6), rng.uniform(1.2, 3), 0)


@rule
def _recurrence(s, p, out):
    """A bent function of the last value, plus a little of the earlier ones."""
    x = s[0] - p[2]
    if p[0] == 0:
        bent = np.exp(-4 * x * x)
    elif p[0] == 1:
        bent = np.cos(2 * x)
    else:
        bent = np.exp(-p[3] * abs(x))  # a cusp
    out[0] = p[1] * bent + p[4]
    for i in range(1, len(s)):
        out[0] += p[4 + i] * s[i]
        out[i] = s[i - 1]


def recurrence(rng):
    size = rng.choice([1, 2, 2, 2, 2, 3, 3, 4])
    shape = [rng.integers(3), rng.uniform(1, 2), rng.normal(0, 0.3), rng.uniform(1.1, 3)]
    parameters = np.r_[shape, rng.uniform(-1, 1), rng.uniform(-0.5, 0.5, size - 1)]
    return System(_recurrence, parameters, rng.normal(0, 0.1, size), observed=1)


@rule
def _kicked(s, p, out):
    """A spiral towards the origin, and a kick that depends on where it has got to."""
    x, y = s[0], s[1] + p[2] * np.sin(p[3] * s[0] + p[4])
    out[0] = p[0] * (x * np.cos(p[1]) + y * np.sin(p[1]))
    out[1] = p[0] * (y * np.cos(p[1]) - x * np.sin(p[1]))


def kicked_map(rng):
    parameters = rng.uniform([0.2, 0.3, 1, 1, 0], [0.9, 2.8, 3, 2.5, 6.3])
    return System(_kicked, parameters, rng.normal(size=2))


@rule
def _forced(s, p, out):
    """A pendulum seen by its speed, a swing in a soft well, or Rayleigh's oscillator."""
    v, x, push = s[0], s[1], p[2] * np.sin(s[2])
    if p[0] == 0:
        out[0] = push - p[1] * v - np.sin(x)
    elif p[0] == 1:
        out[0] = push - p[1] * v / 2 - x + 2 * np.tanh(2 * x)
    else:
        out[0] = push + p[1] * (v - v**3) - x**3
    out[1], out[2] = v, p[3]


def forced_flow(rng):
    kind = rng.integers(3)
    parameters = np.r_[kind, rng.uniform([0.1, 0.4, 0.4], [0.6, 2, 1.3])]
    return System(_forced, parameters, rng.normal(size=3), 0.08, observed=2 if kind else 1)


@rule
def _jerk(s, p, out):
    """Circuits with one or several scrolls."""
    x = s[0]
    bend = abs(x) - 1 if p[0] == 0 else np.sin(x) if p[0] == 1 else np.tanh(p[4] * x) - x / 2
    out[0], out[1], out[2] = s[1], s[2], p[3] * bend - p[1] * s[2] - p[2] * s[1]
    if p[0] == 1:
        out[2] -= 0.08 * x


def circuit(rng):
    parameters = np.r_[rng.integers(3), rng.uniform([0.2, 0.7, 0.6, 1], [0.8, 1.3, 2.2, 6])]
    return System(_jerk, parameters, rng.normal(0, 0.2, 3), 0.1)


@rule
def _feedback(s, p, out):
    """Delayed feedback through a sine, as in an optical ring, or through Nicholson's hump."""
    if p[0]:
        older, newer = np.sin(s[-1] + p[3]), np.sin(s[-2] + p[3])
    else:
        older, newer = s[-1] * np.exp(-s[-1]), s[-2] * np.exp(-s[-2])
    delayed_step(s, p[1], p[1] * p[2] * older, p[1] * p[2] * newer, out)


def delay_equation(rng):
    is_sine = rng.random() < 0.6
    gain = rng.uniform(2.2, 6) if is_sine else rng.uniform(16, 60)
    delay = np.exp(rng.uniform(0, 1.7) if is_sine else rng.uniform(0.7, 2.2))
    parameters = [is_sine, delay / 40, gain, rng.uniform(0, 6.3)]
    return System(_feedback, parameters, rng.uniform(0.5, 1, 41), observed=1, smooth=True)


#: Each family, and its share of the systems.
FAMILIES = {
    named_flow: 12,
    simplest_flow: 9,
    larger_flow: 4,
    coupled_flows: 3,
    fluid: 10,
    neural_flow: 2,
    sine_flow: 6,
    forced_flow: 5,
    circuit: 5,
    delay_equation: 9,
    named_map: 4,
    quadratic_map: 5,
    sine_map: 5,
    recurrence: 7,
    kicked_map: 4,
}
