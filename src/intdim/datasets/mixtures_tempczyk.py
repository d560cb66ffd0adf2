"""The stress tests of Tempczyk et al. (ICLR 2026).

The paper maps 30 coordinates to 784 pixels by an isometry. A random rotation of the 30 sets the
same task to any method that uses Euclidean geometry.
"""

import numpy as np
from numpy import cos, exp, pi, sin
from numpy.random import Generator

from intdim.arrays import Array
from intdim.datasets.parts import Part, frame, mixed, mixtures_in, placed
from intdim.datasets.recipe import Chart, normal, unit

_COLUMNS = 30
_CORNERS = np.array([(3, 3), (-3, -3), (3, -3), (-3, 3)])


def _alone(rng: Generator, dimension: int, chart: Chart) -> list[Part]:
    return [placed(Part(dimension, chart), frame(rng, _COLUMNS, _COLUMNS))]


def _at_corners(rng: Generator, part: Part, largest: float) -> list[Part]:
    axes = frame(rng, _COLUMNS, _COLUMNS)
    return [placed(part, largest / 3**j * axes, at @ axes[:2]) for j, at in enumerate(_CORNERS)]


@mixed()
def gaussians(rng: Generator) -> list[Part]:
    return _at_corners(rng, Part(5, normal), 1)


@mixed()
def spheres(rng: Generator) -> list[Part]:
    return _at_corners(rng, Part(5, lambda u: unit(normal(u)), parameters=6), 3)


@mixed()
def spaghetti(rng: Generator) -> list[Part]:
    return _alone(rng, 1, lambda u: sin(2 * pi * u * np.arange(2, 22)))


@mixed()
def uniform(rng: Generator) -> list[Part]:
    return _alone(rng, 20, lambda u: 6 * u - 3)


@mixed()
def moon(rng: Generator) -> list[Part]:
    def inner(angle: Array) -> Array:
        """The distance from the origin to the circle of radius 0.899 about (0, 0.1)."""
        return 0.1 * sin(angle) + np.sqrt(0.899**2 - (0.1 * cos(angle)) ** 2)

    grid = np.linspace(0, 2 * pi, 4097)
    area = np.r_[0, np.cumsum(1 - inner((grid[1:] + grid[:-1]) / 2) ** 2)]

    def chart(u: Array) -> Array:
        angle = np.interp(u[:, 0], area / area[-1], grid)
        radius = np.sqrt(u[:, 1] + (1 - u[:, 1]) * inner(angle) ** 2)
        return 3 * np.column_stack([radius * cos(angle), radius * sin(angle), 2 * u[:, 2] - 1])

    return _alone(rng, 3, chart)


@mixed()
def funnel(rng: Generator) -> list[Part]:
    def chart(u: Array) -> Array:
        t, angle = 8 * u[:, 0], 2 * pi * u[:, 1]
        return np.column_stack([t - 4, 3 * exp(-t) * sin(angle), 3 * exp(-t) * cos(angle)])

    return _alone(rng, 2, chart)


@mixed()
def spiral(rng: Generator) -> list[Part]:
    def chart(u: Array) -> Array:
        t = 1 + 99 * u
        return np.hstack([sin(t**2), cos(t**2)]) / t

    return _alone(rng, 1, chart)


RECIPES = mixtures_in(globals())
