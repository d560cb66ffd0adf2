"""Samples with a known dimension at each row."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from intdim.arrays import Array
from intdim.datasets import mixtures_kamkari, mixtures_tempczyk, mixtures_unstudied
from intdim.findings import InputError, require_integer, suggestion
from intdim.settings import generator_from

MIXTURES = mixtures_kamkari.RECIPES | mixtures_tempczyk.RECIPES | mixtures_unstudied.RECIPES
MIXTURE_SUITES: dict[str, tuple[str, ...]] = {
    "kamkari": tuple(mixtures_kamkari.RECIPES),
    "tempczyk": tuple(mixtures_tempczyk.RECIPES),
} | {
    f"mixtures-{kind}": tuple(name for name in mixtures_unstudied.RECIPES if name.startswith(kind))
    for kind in ("plain", "hard")
}


@dataclass(frozen=True, eq=False)
class Mixture:
    """Points, with each row's true `dimension` and the number of its part in `labels`."""

    name: str
    points: Array = field(repr=False)
    dimension: Array = field(repr=False)
    labels: Array = field(repr=False)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return np.array(self.points, dtype=dtype, copy=copy)


def mixture(name: str, n: int | None = None, rng: Any = 0) -> Mixture:
    """`n` independent points of a set from `MIXTURE_SUITES`; by default 2,000 to 5,000.

    `rng` also draws the parts' orientations and bends, which do not depend on `n`.
    """
    if not isinstance(name, str) or name.lower() not in MIXTURES:
        hint = suggestion(str(name).lower(), MIXTURES, "`datasets.MIXTURE_SUITES` lists them.")
        raise InputError(f"There is no mixture {name!r}. {hint}")
    recipe, generator = MIXTURES[name.lower()], generator_from(rng)
    n = recipe.rows if n is None else require_integer("n", n, 2)
    parts = recipe.design(generator)
    weights = np.array([part.weight for part in parts])
    labels = generator.choice(len(parts), n, p=weights / weights.sum())
    blocks = [
        part.chart(generator.random((count, part.parameters or part.dimension)))
        for part, count in zip(parts, np.bincount(labels, minlength=len(parts)), strict=True)
    ]
    points = np.empty((n, blocks[0].shape[1]))
    points[np.argsort(labels, kind="stable")] = np.vstack(blocks)
    if recipe.noise:
        points += recipe.noise * generator.standard_normal(points.shape)
    if recipe.standardize:
        points = (points - points.mean(axis=0)) / points.std(axis=0)
    dimensions = np.array([part.dimension for part in parts], dtype=float)
    return Mixture(name.lower(), points, dimensions[labels], labels)
