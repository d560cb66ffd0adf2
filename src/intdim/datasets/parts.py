"""How a mixture is described: parts, each a smooth map of uniform parameters."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from intdim.arrays import Array
from intdim.datasets.recipe import Chart


class Part(NamedTuple):
    """`chart` maps the unit cube of `parameters` (by default `dimension`) onto the part."""

    dimension: int
    chart: Chart
    weight: float = 1.0
    parameters: int | None = None


Design = Callable[[Generator], list[Part]]


@dataclass(frozen=True)
class MixtureRecipe:
    """`design(rng)` draws the parts' shapes and places. `noise` is a deviation in every column."""

    design: Design
    rows: int = 5000
    standardize: bool = False
    noise: float = 0.0


def mixed(rows: int = 5000, noise: float = 0.0) -> Callable[[Design], MixtureRecipe]:
    return lambda design: MixtureRecipe(design, rows, noise=noise)


def mixtures_in(namespace: dict[str, object]) -> dict[str, MixtureRecipe]:
    return {name: value for name, value in namespace.items() if isinstance(value, MixtureRecipe)}


def frame(rng: Generator, count: int, columns: int) -> Array:
    """`count` orthonormal rows, uniformly at random."""
    q, r = np.linalg.qr(rng.standard_normal((columns, count)))
    return (q * np.sign(np.diag(r))).T


def placed(part: Part, axes: Array, centre: Array | float = 0.0) -> Part:
    """The part with its coordinates laid along the first of `axes`, about `centre`."""

    def chart(u: Array) -> Array:
        points = part.chart(u)
        return points @ axes[: points.shape[1]] + centre

    return part._replace(chart=chart)
