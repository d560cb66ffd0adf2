"""Samples of known dimension."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from intdim.arrays import Array
from intdim.datasets import fractals, realistic, stress_studied, stress_unstudied, survey, variants
from intdim.datasets.noise import add_noise
from intdim.datasets.recipe import Recipe
from intdim.findings import InputError, require_between, require_integer, require_level, suggestion
from intdim.settings import generator_from

RECIPES = (
    survey.RECIPES
    | variants.RECIPES
    | fractals.RECIPES
    | stress_studied.RECIPES
    | stress_unstudied.RECIPES
    | realistic.RECIPES
)


@dataclass(frozen=True, eq=False)
class Manifold:
    """Points of known dimension. `plain` marks a cube, a sphere or a Gaussian."""

    name: str
    points: Array = field(repr=False)
    dimension: float
    plain: bool

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return np.array(self.points, dtype=dtype, copy=copy)


def manifold(
    name: str,
    n: int = 2500,
    rng: Any = 0,
    *,
    d: int | None = None,
    D: int | None = None,
    noise: float = 0.0,
    column_noise: float = 0.0,
) -> Manifold:
    """`n` independent points of a set from `list_manifolds()`.

    `d` changes the dimension, where the definition allows. `D` sets the number of columns: m4, m6
    and m8 repeat theirs, m13 extends its formula, and what is left is filled with zeros.
    `noise` adds to each column a Gaussian of deviation noise x median 10th-neighbour distance /
    sqrt(2 D); `column_noise` adds one of that share of the column's own deviation. The same `rng`
    gives the same points under any noise.
    """
    recipe, generator = find_recipe(name), generator_from(rng)
    n = require_integer("n", n, 1)
    noise, column_noise = require_level("noise", noise), require_level("column_noise", column_noise)
    dimension = recipe.dimension if d is None else require_integer("d", d, 1)
    if dimension != recipe.dimension and not recipe.free:
        raise InputError(f"{name} has dimension {recipe.dimension:.3g} by definition; drop d.")
    D = None if D is None else require_integer("D", D, 1)
    points = recipe.draw(generator, n, int(dimension), D)
    if D is not None:
        if points.shape[1] > D:
            raise InputError(f"{name} needs at least {points.shape[1]} columns, not D = {D}.")
        points = np.pad(points, ((0, 0), (0, D - points.shape[1])))
    points = add_noise(points, generator, noise, column_noise)
    return Manifold(name.lower(), np.ascontiguousarray(points), dimension, recipe.plain)


def exact_distances(d: float, k: int = 100, n: int = 2500, rng: Any = 0) -> Array:
    """`n` sorted lists of k neighbour distances that obey P(r <= x) = x^d exactly.

    The last of each list is 1, the edge of the neighbourhood, and the rest are independent draws.
    Pass them to `Neighbors.from_distances(..., squared=False)`.
    """
    shape = require_integer("n", n, 1), require_integer("k", k, 2) - 1
    inner = np.sort(1 - generator_from(rng).random(shape), axis=1) ** (
        1 / require_between("d", d, 0)
    )
    return np.column_stack([inner, np.ones(n)])


def list_manifolds() -> dict[str, Recipe]:
    """Every synthetic set by name, each with its `dimension`, `summary`, `free` and `plain`."""
    return dict(RECIPES)


def find_recipe(name: str) -> Recipe:
    if not isinstance(name, str) or name.lower() not in RECIPES:
        hint = suggestion(str(name).lower(), RECIPES, "`intdim generate --list` lists them.")
        raise InputError(f"There is no set {name!r}. {hint}")
    return RECIPES[name.lower()]
