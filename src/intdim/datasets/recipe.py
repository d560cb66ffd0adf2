"""How a synthetic set is described."""

from collections.abc import Callable
from dataclasses import dataclass
from inspect import getdoc

import numpy as np
from numpy.random import Generator

from intdim.arrays import Array

Chart = Callable[[Array], Array]
Sampler = Callable[[Generator, int], Array]


@dataclass(frozen=True)
class Recipe:
    """`draw(rng, n, d, D)` gives the points. D may be None, and narrower output is zero-padded."""

    draw: Callable[[Generator, int, int, int | None], Array]
    dimension: float
    summary: str
    #: Whether the definition holds for any d.
    free: bool = False
    #: A cube, a sphere or a Gaussian: shapes that estimators are calibrated on.
    plain: bool = False
    #: For a smooth set, its map from the unit cube and that cube's dimension.
    chart: Chart | None = None
    parameters: int = 0


def smooth(
    dimension: int, parameters: int | None = None, *, plain: bool = False
) -> Callable[[Chart], Recipe]:
    """Make a recipe from a map of uniform parameters, whose Jacobian has rank `dimension`."""
    count = parameters or dimension

    def describe(chart: Chart) -> Recipe:
        def draw(rng: Generator, n: int, d: int, D: int | None) -> Array:
            return chart(rng.random((n, count)))

        return Recipe(draw, dimension, _summary(chart), plain=plain, chart=chart, parameters=count)

    return describe


def sampled(dimension: float) -> Callable[[Sampler], Recipe]:
    """Make a recipe from a function that draws the points, as fractals and noisy sets need."""

    def describe(sampler: Sampler) -> Recipe:
        return Recipe(lambda rng, n, d, D: sampler(rng, n), float(dimension), _summary(sampler))

    return describe


def recipes_in(namespace: dict[str, object]) -> dict[str, Recipe]:
    return {name: value for name, value in namespace.items() if isinstance(value, Recipe)}


def normal(u: Array) -> Array:
    """Standard normal values from uniform ones."""
    from scipy.special import ndtri

    return ndtri(np.maximum(u, np.finfo(float).tiny))


def between(u: Array, *ranges: tuple[float, float]) -> Array:
    """One column vector per range, ready to unpack and to broadcast against a grid."""
    low, high = np.array(ranges).T
    return (low + (high - low) * u).T[:, :, None]


def unit(vectors: Array) -> Array:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def pixels(side: int) -> tuple[Array, Array]:
    """The x and y of each pixel of an image that spans -1 to 1."""
    x, y = np.meshgrid(*[np.linspace(-1, 1, side)] * 2)
    return x.ravel(), y.ravel()


def _summary(function: Callable[..., Array]) -> str:
    return (getdoc(function) or "").partition("\n")[0]
