"""Classic fractals. Each row comes from an orbit of its own, so rows are independent."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from intdim.arrays import Array
from intdim.datasets.recipe import recipes_in, sampled


def self_similar(rng: Generator, n: int, corners: Array, ratio: float) -> Array:
    """The uniform measure on copies shrunk by `ratio` towards each corner, to full precision."""
    points = np.zeros((n, corners.shape[1]))
    for _ in range(int(np.log(np.finfo(float).eps) / np.log(ratio))):
        points = ratio * points + (1 - ratio) * corners[rng.integers(len(corners), size=n)]
    return points


def flow(velocity: Callable[[Array], Array], state: Array, step: float, steps: int) -> Array:
    """Classical Runge-Kutta on many orbits at once. A fixed step keeps the attractor sharp."""
    for _ in range(steps):
        a = velocity(state)
        b = velocity(state + step / 2 * a)
        c = velocity(state + step / 2 * b)
        state = state + step / 6 * (a + 2 * (b + c) + velocity(state + step * c))
    return state


def lorenz_velocity(state: Array) -> Array:
    x, y, z = state
    return np.array([10 * (y - x), x * (28 - z) - y, x * y - 8 / 3 * z])


def chua_velocity(state: Array) -> Array:
    x, y, z = state
    diode = -5 / 7 * x - 3 / 7 * np.clip(x, -1, 1)
    return np.array([15.6 * (y - x - diode), x - y + z, -28 * y])


@sampled(np.log(3) / np.log(2))
def sierpinski(rng: Generator, n: int) -> Array:
    """The Sierpinski triangle."""
    return self_similar(rng, n, np.array([[0, 0], [1, 0], [0.5, np.sqrt(0.75)]]), 0.5)


@sampled(1.26)
def henon(rng: Generator, n: int) -> Array:
    """The Henon attractor; its correlation dimension, 1.22, is below this Kaplan-Yorke one."""
    x, y = rng.uniform(-0.1, 0.1, (2, n))
    for _ in range(100):
        x, y = 1 - 1.4 * x**2 + y, 0.3 * x
    return np.column_stack([x, y])


@sampled(2.06)
def lorenz(rng: Generator, n: int) -> Array:
    """The Lorenz attractor."""
    start = rng.normal([[0], [0], [20]], 5, (3, n))
    return flow(lorenz_velocity, start, 0.025, 800).T


@sampled(2.10)
def chua(rng: Generator, n: int) -> Array:
    """Twenty successive voltages of a simulated Chua circuit on its double scroll."""
    states = [flow(chua_velocity, rng.uniform(-0.05, 0.05, (3, n)), 0.04, 800)]
    for _ in range(19):
        states.append(flow(chua_velocity, states[-1], 0.04, 3))
    return np.column_stack([state[0] for state in states])


RECIPES = recipes_in(globals())
