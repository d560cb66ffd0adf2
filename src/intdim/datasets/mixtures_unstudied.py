"""Held-out mixtures. Score them at milestones; never tune against them.

They are numbered rather than named, so that a table of scores gives nothing of them away. In the
plain ones the parts lie apart.
"""

import numpy as np
from numpy import cos, exp, pi, sin
from numpy.random import Generator

from intdim.arrays import Array
from intdim.datasets.parts import Part, frame, mixed, mixtures_in, placed
from intdim.datasets.recipe import between, normal, unit


def _box(d: int, weight: float = 1.0, shortest: float = 1.0) -> Part:
    return Part(d, lambda u: (2 * u - 1) * np.geomspace(1, shortest, d), weight)


def _cloud(d: int, weight: float = 1.0, shortest: float = 1.0) -> Part:
    return Part(d, lambda u: normal(u) * np.geomspace(1, shortest, d) / 2, weight)


def _sphere(d: int, weight: float = 1.0) -> Part:
    return Part(d, lambda u: unit(normal(u)), weight, d + 1)


def _ball(d: int, weight: float = 1.0) -> Part:
    """All but two coordinates of a uniform point on a sphere are uniform in a ball."""
    return Part(d, lambda u: unit(normal(u))[:, :d], weight, d + 2)


def _simplex(d: int, weight: float = 1.0) -> Part:
    def chart(u: Array) -> Array:
        waits = -np.log1p(-u)
        return 3 * (waits / waits.sum(axis=1, keepdims=True) - 1 / (d + 1))

    return Part(d, chart, weight, d + 1)


def _torus(d: int, weight: float = 1.0) -> Part:
    return Part(d, lambda u: np.hstack([cos(2 * pi * u), sin(2 * pi * u)]) / d**0.5, weight)


def _frames(size: int, weight: float = 1.0) -> Part:
    """Pairs of orthonormal vectors."""

    def chart(u: Array) -> Array:
        first, second = unit(normal(u[:, :size])), normal(u[:, size:])
        second = unit(second - first * (first * second).sum(axis=1, keepdims=True))
        return np.hstack([first, second])

    return Part(2 * size - 3, chart, weight, 2 * size)


def _waved(rng: Generator, part: Part, extra: int, height: float = 0.4) -> Part:
    """The graph of `extra` random waves over a flat part."""
    waves = 2 * unit(rng.standard_normal((extra, part.dimension))).T
    phases = rng.uniform(0, 2 * pi, extra)

    def chart(u: Array) -> Array:
        flat = part.chart(u)
        return np.hstack([flat, height * (sin(flat @ waves + phases) - sin(phases))])

    return part._replace(chart=chart)


def _decoded(rng: Generator, d: int, columns: int, weight: float = 1.0) -> Part:
    """Gaussian codes through one layer of tanh units."""
    inner = 0.8 * frame(rng, d, columns) * (columns / d) ** 0.5
    bias = 0.3 * rng.standard_normal(columns)
    return Part(d, lambda u: 2 * np.tanh(normal(u) @ inner + bias) / columns**0.5, weight)


def _turned(rng: Generator, part: Part, columns: int, at: Array | float = 0.0) -> Part:
    return placed(part, frame(rng, columns, columns), at)


def _apart(rng: Generator, columns: int, parts: list[Part], gap: float = 5.0) -> list[Part]:
    centres = gap / 2**0.5 * frame(rng, len(parts), columns)
    return [_turned(rng, part, columns, at) for part, at in zip(parts, centres, strict=True)]


@mixed(2000)
def plain1(rng: Generator) -> list[Part]:
    """Two oblong boxes."""
    return _apart(rng, 12, [_box(3, 2, 0.5), _box(7, 3, 0.6)])


@mixed(4500)
def plain2(rng: Generator) -> list[Part]:
    """Three Gaussians with unequal axes."""
    return _apart(rng, 40, [_cloud(2, 1, 0.5), _cloud(5, 2, 0.5), _cloud(11, 2, 0.5)])


@mixed(3600)
def plain3(rng: Generator) -> list[Part]:
    """Simplices of nearly equal dimension."""
    return _apart(rng, 24, [_simplex(4), _simplex(5), _simplex(7)])


@mixed(5000)
def plain4(rng: Generator) -> list[Part]:
    """Balls of high dimension."""
    return _apart(rng, 120, [_ball(13, 3), _ball(21, 3), _ball(34, 4)], gap=3)


@mixed(4000)
def plain5(rng: Generator) -> list[Part]:
    """A knot, a flat torus and two spheres."""
    knot = Part(1, lambda u: cos(2 * pi * u * [2, 3, 5] + [0.3, 1.2, 0]) / 2, 1)
    return _apart(rng, 16, [knot, _torus(2, 2), _sphere(4, 3), _sphere(8, 3)], gap=4)


@mixed(3000)
def plain6(rng: Generator) -> list[Part]:
    """Orthonormal pairs in three and in five dimensions."""
    return _apart(rng, 20, [_frames(3, 2), _frames(5, 3)])


@mixed(4800)
def plain7(rng: Generator) -> list[Part]:
    """Three decoders."""
    return _apart(rng, 64, [_decoded(rng, d, 64) for d in (3, 8, 15)])


@mixed(2500)
def plain8(rng: Generator) -> list[Part]:
    """Recordings of a ringing tone, and of a pair of pulses, at 48 times."""
    t = np.linspace(0, 1, 48)

    def ringing(u: Array) -> Array:
        decay, frequency = between(u, (0.5, 3), (14, 17))
        return exp(-decay * t) * sin(frequency * t)

    def pulses(u: Array) -> Array:
        a, b, early, late, width = between(
            u, (0.7, 1.3), (0.7, 1.3), (0.25, 0.33), (0.67, 0.75), (0.06, 0.1)
        )
        return a * exp(-(((t - early) / width) ** 2)) + b * exp(-(((t - late) / width) ** 2))

    return [Part(2, ringing, 2), Part(5, pulses, 3)]


@mixed(4000)
def hard1(rng: Generator) -> list[Part]:
    """Touching: a sheet joins one face of a box, and a ball rests on the opposite face."""
    axes = frame(rng, 14, 14)
    ball_axes = axes[[0, 1, 6, 7, 8, 9, 10]]
    return [
        placed(_box(4, 4), axes),
        placed(_waved(rng, _box(2, 2), 2, 0.2), axes[[0, 1, 4, 5]], 2 * axes[0]),
        placed(_ball(7, 4), ball_axes, -2 * axes[0]),
    ]


@mixed(4500)
def hard2(rng: Generator) -> list[Part]:
    """Crossing: three flat parts through one centre."""
    return [_turned(rng, part, 15) for part in (_box(2), _cloud(5), _box(9))]


@mixed(3500)
def hard3(rng: Generator) -> list[Part]:
    """Crossing: a curved sheet cuts a sphere along a curve."""
    axes = frame(rng, 9, 9)
    sheet = _waved(rng, _box(3, 2), 2, 0.25)
    return [placed(_sphere(6, 3), axes), placed(sheet, 1.2 * axes[[0, 1, 7, 2, 8]])]


@mixed(4000)
def hard4(rng: Generator) -> list[Part]:
    """Nested: a flat part inside a Gaussian, in its span."""
    axes = frame(rng, 10, 30)
    return [placed(_box(4, 2), 0.8 * axes), placed(_cloud(10, 3), axes)]


@mixed(3000)
def hard5(rng: Generator) -> list[Part]:
    """Nested: a torus inside a box that fills every column."""
    return [placed(_torus(2, 1), 0.8 * frame(rng, 4, 6)), _box(6, 2)]


@mixed(4200)
def hard6(rng: Generator) -> list[Part]:
    """Density: the highest dimension is the most tightly packed, and one part thins out."""
    axes = frame(rng, 25, 25)
    thinning = Part(3, lambda u: np.hstack([-np.log1p(-0.99 * u[:, :1]) / 2, 2 * u[:, 1:] - 1]))
    return [
        placed(thinning, axes),
        placed(_sphere(5), 8 * frame(rng, 6, 25), -10 * axes[0]),
        placed(_cloud(8), 0.03 * frame(rng, 8, 25), 0.4 * axes[3]),
    ]


@mixed(5000)
def hard7(rng: Generator) -> list[Part]:
    """Two parts with 3% of the rows each, one above and one below the rest."""
    parts = [_waved(rng, _box(5, 94), 4), _cloud(9, 3), _sphere(2, 3)]
    return _apart(rng, 32, parts, gap=3)


@mixed(4500, noise=0.012)
def hard8(rng: Generator) -> list[Part]:
    """Noise in every column, with about 1% of each part's variance or less."""
    parts = [_waved(rng, _box(2), 3), _torus(4), _waved(rng, _cloud(7), 5, 0.25)]
    return _apart(rng, 50, parts, gap=4)


RECIPES = mixtures_in(globals())
