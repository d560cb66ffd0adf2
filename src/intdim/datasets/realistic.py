"""Pictures, counts and spectra of known dimension, with the noise that such data really has.

The calibration of `auto` shares no generator with these. Whatever is fixed about a model, such as
its genes or its pure spectra, is drawn anew with each sample.
"""

from collections.abc import Callable

import numpy as np
from numpy import cos, exp, pi
from numpy.random import Generator

from intdim.arrays import Array
from intdim.datasets.recipe import Recipe, between, pixels, recipes_in, sampled, smooth


def _near_segment(x: Array, y: Array, start: Array, end: Array, width: Array | float) -> Array:
    """A soft stroke between two places, given as complex numbers."""
    offset, along = x + 1j * y - start, end - start
    share = np.clip((offset / along).real, 0, 1)
    return exp(-((np.abs(offset - share * along) / width) ** 2))


# Pictures


@smooth(5)
def lit_ball(u: Array) -> Array:
    """Pictures of a matt ball: its place, its size, and the direction of the light."""
    left, top, radius, east, north = between(
        u, (-0.25, 0.25), (-0.25, 0.25), (0.45, 0.7), (-0.8, 0.8), (-0.8, 0.8)
    )
    x, y = pixels(28)
    x, y = (x - left) / radius, (y - top) / radius
    depth = 1 - x * x - y * y
    facing = east * x + north * y + np.sqrt(np.logaddexp(0, 10 * depth) / 10)
    return (1 + np.tanh(4 * depth)) / 2 * np.logaddexp(0, 4 * facing) / 4


@smooth(3)
def robot_arm(u: Array) -> Array:
    """Pictures of an arm with three joints."""
    bends = np.cumsum(between(u, (0.6, 2.5), (-1.2, 1.2), (-1.4, 1.4)), axis=0)
    joints = -0.6j + np.cumsum([0 * bends[0], *(0.5 * exp(1j * bends))], axis=0)
    x, y = pixels(32)
    return sum(_near_segment(x, y, joints[i], joints[i + 1], 0.14) for i in range(3))  # type: ignore[return-value]


@smooth(7)
def handwriting(u: Array) -> Array:
    """Pictures of a Z: the places of two corners and an end, and the width of the pen."""
    moves = between(u[:, :6], *[(-0.22, 0.22)] * 6)
    corners = (moves[::2] + 1j * moves[1::2]).T + 0.55 * np.array([-1 + 1j, 1 + 1j, -1 - 1j])
    path, width = [*corners.T, np.full((len(u), 1), 0.55 - 0.55j)], 0.13 + 0.1 * u[:, 6:]
    x, y = pixels(28)
    return np.tanh(sum(_near_segment(x, y, path[i], path[i + 1], width) for i in range(3)))


@smooth(6)
def cartoon_faces(u: Array) -> Array:
    """Pictures of a face: its width, turn and nod, the size of the eyes, a smile and a blush."""
    width, turn, nod, eyes, smile, blush = between(
        u, (0.65, 0.9), (-0.15, 0.15), (-0.12, 0.12), (0.1, 0.22), (-1.5, 1.5), (0, 0.8)
    )
    x, y = pixels(32)
    head = (1 + np.tanh(6 * (1 - (x / width) ** 2 - (y / 0.9) ** 2))) / 2
    x, y = x - turn, y - nod
    marks = exp(-((np.abs(x) - 0.3) ** 2 + (y + 0.3) ** 2) / eyes**2)
    marks += exp(-(((y - 0.45 + smile * (x * x - 0.05)) / 0.1) ** 2) - (x / 0.4) ** 4)
    return head - marks - blush * exp(-((np.abs(x) - 0.42) ** 2 + (y - 0.12) ** 2) / 0.04)


@smooth(4)
def coloured_room(u: Array) -> Array:
    """Colour pictures of a pillar in a room: three hues and the pillar's place."""
    x, y = pixels(16)
    hues = 0.5 + 0.5 * cos(2 * pi * (u[:, :3, None] + np.arange(3) / 3))
    floor = (1 + np.tanh(8 * (y - 0.3))) / 2
    pillar = exp(-(((x - 0.9 * (u[:, 3:] - 0.5)) / 0.35) ** 4) - (y / 0.65) ** 8)
    parts = np.stack([(1 - pillar) * floor, (1 - pillar) * (1 - floor), pillar], axis=2)
    return (parts @ hues).reshape(len(u), -1)


@smooth(10)
def swelling_spots(u: Array) -> Array:
    """Pictures of ten fixed spots, each with a width of its own (after Stanczuk et al. 2024)."""
    x, y = pixels(32)
    places = np.sqrt(np.linspace(0.04, 0.64, 10)) * exp(2.4j * np.arange(10))
    squares, widths = np.abs(x + 1j * y - places[:, None]) ** 2, between(u, *[(0.07, 0.3)] * 10)
    return sum(exp(-s / (2 * w * w)) / w for s, w in zip(squares, widths, strict=True))  # type: ignore[return-value]


PICTURES = recipes_in(globals())

# Counts


def _read_cells(rng: Generator, log_rates: Array, depth: float, shape: float) -> Array:
    """Negative binomial counts, with a total for each cell that varies as in droplet data."""
    shares = exp(log_rates + np.log(rng.gamma(0.6, size=log_rates.shape[1])))
    totals = rng.gamma(5, depth / 5, (len(shares), 1))
    means = totals * shares / shares.sum(axis=1, keepdims=True)
    return rng.negative_binomial(shape, shape / (shape + means)).astype(float)


def _programmes(rng: Generator, n: int, d: int, genes: int) -> Array:
    return rng.standard_normal((n, d)) @ rng.laplace(0, 0.25, (d, genes))


def _log_normalized(counts: Array) -> Array:
    return np.log1p(1e4 * counts / counts.sum(axis=1, keepdims=True))


@sampled(3)
def gene_programmes(rng: Generator, n: int) -> Array:
    """Raw counts of 1,000 genes under three programmes."""
    return _read_cells(rng, _programmes(rng, n, 3, 1000), 2500, 5)


@sampled(8)
def logged_genes(rng: Generator, n: int) -> Array:
    """Log-normalised counts of 600 genes under eight programmes."""
    return _log_normalized(_read_cells(rng, _programmes(rng, n, 8, 600), 3000, 10))


@sampled(5)
def gene_components(rng: Generator, n: int) -> Array:
    """Fifty principal components of log-normalised counts under five programmes."""
    logs = _log_normalized(_read_cells(rng, _programmes(rng, n, 5, 800), 6000, 8))
    logs -= logs.mean(axis=0)
    return logs @ np.linalg.eigh(logs.T @ logs)[1][:, :-51:-1]


@sampled(1)
def maturing_cells(rng: Generator, n: int) -> Array:
    """Raw counts of 500 genes that switch on or off, each at its own stage of one process."""
    stage = rng.random((n, 1))
    return _read_cells(rng, rng.normal(0, 1, 500) * np.tanh(6 * (stage - rng.random(500))), 1500, 8)


@sampled(6)
def motor_spikes(rng: Generator, n: int) -> Array:
    """Spike counts of 150 neurons whose rates are rectified mixtures of six commands."""
    drive = rng.uniform(-1, 1, (n, 6)) @ rng.standard_normal((6, 150))
    return rng.poisson(0.1 + rng.gamma(3, 0.4, 150) * np.maximum(drive + 1, 0)).astype(float)


@sampled(2)
def grid_cells(rng: Generator, n: int) -> Array:
    """Spike counts of 120 grid cells of one module, whose states form a torus."""
    a, b = rng.uniform(0, 2 * pi, (2, n, 1)) - rng.uniform(0, 2 * pi, (2, 1, 120))
    return rng.poisson(exp(0.7 * (cos(a) + cos(b) + cos(a + b)))).astype(float)


@sampled(4)
def word_counts(rng: Generator, n: int) -> Array:
    """Counts of 700 words in documents of unequal length that mix five topics."""
    topics = np.array([rng.permutation(1 / np.arange(5, 705)) for _ in range(5)])
    chances = rng.dirichlet(np.ones(5), n) @ topics / topics[0].sum()
    return rng.multinomial(rng.integers(150, 900, n), chances).astype(float)


@sampled(3)
def dim_light(rng: Generator, n: int) -> Array:
    """Photon counts in pictures of a fluorescent bead, which moves and goes out of focus."""
    left, top, width = between(rng.random((n, 3)), (-0.3, 0.3), (-0.3, 0.3), (0.25, 0.5))
    x, y = pixels(16)
    glow = exp(-((x - left) ** 2 + (y - top) ** 2) / (2 * width**2)) / width**2
    return rng.poisson(0.5 + 2 * glow).astype(float)


COUNTS = {name: recipe for name, recipe in recipes_in(globals()).items() if name not in PICTURES}

# Spectra


def _lines(rng: Generator, count: int, bands: int) -> Array:
    """Pure spectra, each of six Lorentzian lines."""
    places, heights = rng.random((2, count, 6, 1))
    return np.sum((0.3 + heights) / (1 + ((np.linspace(0, 1, bands) - places) / 0.02) ** 2), axis=1)


def _noisy(clean: Callable[[Generator, int], Array], rng: Generator, n: int, size: float) -> Array:
    """With a level for each band that rises towards both ends, and a few bad bands."""
    spectra = clean(rng, n)
    levels = 1 + 3 * np.linspace(-1, 1, spectra.shape[1]) ** 4
    levels *= np.where(rng.random(len(levels)) < 0.05, 4, 1)
    return spectra + size * levels * rng.standard_normal(spectra.shape)


@sampled(5)
def land_cover(rng: Generator, n: int) -> Array:
    """Reflectance in 180 bands of six materials, mixed and scattered twice, with uneven noise."""

    def clean(rng: Generator, n: int) -> Array:
        once = rng.dirichlet(np.ones(6), n) @ _lines(rng, 6, 180)
        return once + 0.2 * once**2

    return _noisy(clean, rng, n, 0.04)


@sampled(3)
def titration(rng: Generator, n: int) -> Array:
    """Light through three dyes in 100 bands, by Beer's law, with uneven noise."""
    return _noisy(lambda rng, n: exp(-rng.random((n, 3)) @ _lines(rng, 3, 100)), rng, n, 0.02)


@sampled(4)
def infrared(rng: Generator, n: int) -> Array:
    """Mixtures of four compounds in 250 bands, whose noise is a moving average over five."""
    noise = np.cumsum(rng.standard_normal((n, 255)), axis=1)
    return rng.gamma(4, 0.25, (n, 4)) @ _lines(rng, 4, 250) + 0.05 * (noise[:, 5:] - noise[:, :-5])


@sampled(2)
def redshifts(rng: Generator, n: int) -> Array:
    """Photon counts in 200 bands of emission lines, shifted, over a continuum that tilts."""
    shift, tilt = between(rng.random((n, 2)), (-0.04, 0.04), (-0.8, 0.8))
    bands = np.linspace(0, 1, 200)
    lines = sum(exp(-(((bands - place - shift) / 0.025) ** 2)) for place in (0.2, 0.55, 0.7))
    return rng.poisson(30 * (exp(tilt * (bands - 0.5)) + 1.5 * lines)).astype(float)


@sampled(7)
def raman(rng: Generator, n: int) -> Array:
    """Mixtures of seven compounds in 300 bands, with noise that grows with the signal."""
    spectra = rng.lognormal(0, 0.4, (n, 7)) @ _lines(rng, 7, 300)
    return spectra + 0.15 * np.sqrt(spectra) * rng.standard_normal(spectra.shape)


RECIPES: dict[str, Recipe] = recipes_in(globals())
SPECTRA = {name: recipe for name, recipe in RECIPES.items() if name not in PICTURES | COUNTS}
