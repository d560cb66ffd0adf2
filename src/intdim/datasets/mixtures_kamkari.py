"""The mixtures of Kamkari et al. (NeurIPS 2024), at the sizes of Osada (ICML 2026) too.

As in Osada's runs, every column of the whole set is standardised, except in the doughnut.
"""

from collections.abc import Callable
from functools import partial

import numpy as np
from numpy import cos, pi, sin
from numpy.random import Generator

from intdim.arrays import Array
from intdim.datasets.parts import MixtureRecipe, Part, frame, mixed
from intdim.datasets.recipe import Chart, normal

_FREQUENCY, _ROUNDS, _PILOT_ROWS = 10, 5, 128


def _uniform(u: Array) -> Array:
    return 2 * u - 1


def _squiggle(rng: Generator, columns: int) -> Chart:
    """A random smooth bijection, which all but stalls once in every period of a bent column."""
    rounds = [
        (rng.random(columns) < 0.5, rng.choice([-1, 1], columns), frame(rng, columns, columns))
        for _ in range(_ROUNDS)
    ]

    def bend(x: Array) -> Array:
        for bent, signs, rotation in rounds:
            x = (signs * (x + bent * 0.9999 * sin(_FREQUENCY * x) / _FREQUENCY)) @ rotation
        return x

    return bend


def _component(
    rng: Generator, place: int, d: int, columns: int, base: Chart, squiggly: bool
) -> Part:
    axes = frame(rng, d, columns)
    bend: Callable[[Array], Array] = _squiggle(rng, columns) if squiggly else np.asarray
    pilot = bend(base(rng.random((_PILOT_ROWS, d))) @ axes)
    mean, spread = pilot.mean(axis=0), np.maximum(pilot.std(axis=0, ddof=1), 1)
    centre = 10 / np.sqrt(2) * ((np.arange(columns) == place) - 0.5)
    return Part(d, lambda u: (bend(base(u) @ axes) - mean) / spread + centre)


def _design(
    dimensions: tuple[int, ...], columns: int, base: Chart, squiggly: bool, rng: Generator
) -> list[Part]:
    return [_component(rng, j, d, columns, base, squiggly) for j, d in enumerate(dimensions)]


@mixed()
def string_in_doughnut(rng: Generator) -> list[Part]:
    def doughnut(u: Array, thickness: float) -> Array:
        around, across = 2 * pi * u[:, 0], 2 * pi * u[:, -1]
        radius = 10 + thickness * cos(across)
        return np.column_stack(
            [radius * cos(around), radius * sin(around), thickness * sin(across)]
        )

    return [Part(2, partial(doughnut, thickness=1)), Part(1, partial(doughnut, thickness=0))]


RECIPES = {"string_in_doughnut": string_in_doughnut} | {
    f"{family}_{'_'.join(map(str, dimensions))}_in_{columns}": MixtureRecipe(
        partial(
            _design,
            dimensions,
            columns,
            normal if family == "normal" else _uniform,
            family == "squiggly",
        ),
        standardize=True,
    )
    for family, dimensions, columns in [
        ("flat", (2, 4, 8), 10),
        ("squiggly", (2, 4, 8), 10),
        ("normal", (90,), 100),
        ("flat", (10, 30, 90), 100),
        ("normal", (10, 25, 50), 100),
        ("squiggly", (10, 25, 50), 100),
        ("flat", (10, 80, 200), 1024),
        ("squiggly", (10, 80, 200), 1024),
        ("flat", (900,), 1024),
    ]
}
