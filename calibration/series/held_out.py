"""The systems that are scored. Training sees none of these equations, at any parameters."""

import numpy as np
from dynamics import System, delayed_step, polynomial, rule


@rule
def _chua(s, p, out):
    diode = -5 / 7 * s[0] - 3 / 14 * (abs(s[0] + 1) - abs(s[0] - 1))
    out[0], out[1], out[2] = 15.6 * (s[1] - s[0] - diode), s[0] - s[1] + s[2], -28 * s[1]


@rule
def _thomas(s, p, out):
    for i in range(3):
        out[i] = np.sin(s[(i + 1) % 3]) - 0.18 * s[i]


@rule
def _duffing(s, p, out):
    out[0], out[1], out[2] = s[1], s[0] - s[0] ** 3 - 0.25 * s[1] + 0.4 * np.sin(s[2]), 1


@rule
def _lorenz96(s, p, out):
    for i in range(len(s)):
        out[i] = (s[(i + 1) % len(s)] - s[i - 2]) * s[i - 1] - s[i] + 8


@rule
def _van_der_pols(s, p, out):
    """Oscillators of the given frequencies; the first variable follows their sum."""
    out[0] = 5 * (s[1::2].sum() - s[0])
    for i in range(len(p)):
        x, v = s[2 * i + 1], s[2 * i + 2]
        out[2 * i + 1], out[2 * i + 2] = p[i] * v, p[i] * ((1 - x * x) * v - x)


@rule
def _ikeda(s, p, out):
    turn = 0.4 - 6 / (1 + s[0] ** 2 + s[1] ** 2)
    out[0] = 1 + 0.9 * (s[0] * np.cos(turn) - s[1] * np.sin(turn))
    out[1] = 0.9 * (s[0] * np.sin(turn) + s[1] * np.cos(turn))


@rule
def _lozi(s, p, out):
    out[0], out[1] = 1 - 1.7 * abs(s[0]) + 0.5 * s[1], s[0]


@rule
def _mackey_glass(s, p, out):
    older, newer = 0.1 * s[-1] / (1 + s[-1] ** 10), 0.1 * s[-2] / (1 + s[-2] ** 10)
    delayed_step(s, 0.05, older, newer, out)  # in steps of 0.5


def _mackey_glass_with(delay):
    return System(_mackey_glass, [], np.linspace(0.9, 1.1, 2 * delay + 1), observed=1, smooth=True)


def _oscillators(*frequencies):
    return System(_van_der_pols, frequencies, np.linspace(0.5, 1, 2 * len(frequencies) + 1), 0.05)


#: Each system, and how many of its steps lie between two readings.
SYSTEMS = {
    "Lorenz": (
        polynomial(
            lambda x, y, z: (10 * (y - x), x * (28 - z) - y, x * y - 8 / 3 * z), [1, 1, 9], 0.01
        ),
        4,
    ),
    "Rössler": (
        polynomial(lambda x, y, z: (-y - z, x + 0.2 * y, 0.2 + z * (x - 5.7)), [1, 1, 0], 0.05),
        6,
    ),
    "Rucklidge": (
        polynomial(lambda x, y, z: (-2 * x + 6.7 * y - y * z, x, y * y - z), [1, 0, 4.5], 0.04),
        5,
    ),
    "Halvorsen": (
        polynomial(
            lambda x, y, z: [
                -1.27 * a - 4 * b - 4 * c - b * b for a, b, c in ((x, y, z), (y, z, x), (z, x, y))
            ],
            [-5, 0, 0],
            0.01,
        ),
        7,
    ),
    "Chua": (System(_chua, [], [0.7, 0, 0], 0.01), 8),
    "Thomas": (System(_thomas, [], [0.1, 0, 0], 0.1), 8),
    "Duffing, forced": (System(_duffing, [], [0.2, 0, 0], 0.05, observed=2), 6),
    "Rössler, hyperchaotic": (
        polynomial(
            lambda x, y, z, w: (-y - z, x + 0.25 * y + w, 3 + x * z, 0.05 * w - 0.5 * z),
            [-10, -6, 0, 10],
            0.01,
        ),
        30,
    ),
    "Lorenz-96, 5 variables": (System(_lorenz96, [], np.linspace(1, 2, 5), 0.01), 8),
    "Lorenz-96, 10 variables": (System(_lorenz96, [], np.linspace(1, 2, 10), 0.01), 8),
    "Mackey-Glass, delay 17": (_mackey_glass_with(17), 6),
    "Mackey-Glass, delay 30": (_mackey_glass_with(30), 6),
    "logistic map": (polynomial(lambda x: (3.9 * x * (1 - x),), [0.3]), 1),
    "Hénon map": (polynomial(lambda x, y: (1 - 1.4 * x * x + 0.3 * y, x), [0.1, 0.1]), 1),
    "Hénon map, 3 variables": (
        polynomial(lambda x, y, z: (1.76 - y * y - 0.1 * z, x, y), [0.1, 0.2, 0.1]),
        1,
    ),
    "Ikeda map": (System(_ikeda, [], [0.1, 0.1]), 1),
    "Lozi map": (System(_lozi, [], [0.1, 0.1]), 1),
    "van der Pol cycle": (_oscillators(1), 5),
    "two van der Pol cycles": (_oscillators(1, 0.618034), 5),
    "three van der Pol cycles": (_oscillators(1, 0.754878, 0.569840), 5),
}
