"""The held-out half of the stress suite. Score it at milestones; never tune against it.

Its fields and dimensions mirror the studied half's, and the same tests check its dimensions.
"""

from itertools import product

import numpy as np
from numpy import cos, exp, pi, sin
from numpy.random import Generator

from intdim.arrays import Array
from intdim.datasets.fractals import self_similar
from intdim.datasets.recipe import between, normal, pixels, recipes_in, sampled, smooth, unit

# Physics


@smooth(3)
def binary_orbits(u: Array) -> Array:
    """Positions of a star at twelve epochs of its orbit: eccentricity, orientation and phase."""
    eccentricity, turn, phase = between(u, (0.1, 0.8), (0, 2 * pi), (0, 2 * pi))
    mean = phase + np.linspace(0, 2 * pi, 12, endpoint=False)
    anomaly = mean + eccentricity * sin(mean)
    for _ in range(8):  # Newton's method on Kepler's equation
        anomaly -= (anomaly - eccentricity * sin(anomaly) - mean) / (
            1 - eccentricity * cos(anomaly)
        )
    place = cos(anomaly) - eccentricity + 1j * np.sqrt(1 - eccentricity**2) * sin(anomaly)
    place *= exp(1j * turn)
    return np.hstack([place.real, place.imag])


@smooth(6)
def dipole_fields(u: Array) -> Array:
    """The field of a magnetic dipole at 40 three-axis sensors: its position and its moment."""
    height, angle = np.linspace(-0.975, 0.975, 40), pi * (3 - 5**0.5) * np.arange(40)
    ring = np.sqrt(1 - height**2)
    sensors = np.column_stack([ring * cos(angle), ring * sin(angle), height])
    offsets = sensors - 0.5 * (u[:, None, :3] - 0.5)
    moment = 0.3 * normal(u[:, None, 3:]) + [0, 0, 1]
    distance, direction = np.linalg.norm(offsets, axis=2, keepdims=True), unit(offsets)
    field = 3 * direction * (direction * moment).sum(axis=2, keepdims=True) - moment
    return (field / distance**3).reshape(len(u), -1)


@smooth(21, parameters=36)
def spin_correlations(u: Array) -> Array:
    """Products of 12 classical unit spins: two angles each, less a common rotation."""
    spins = unit(normal(u).reshape(-1, 12, 3))
    return (spins @ spins.mT)[:, *np.triu_indices(12, 1)]


@sampled(1.6)
def levy_flight(rng: Generator, n: int) -> Array:
    """A Levy flight in five coordinates at random times; its range's dimension is its index."""
    half = 0.8
    # Kanter's formula for the one-sided stable law, which serves as a Brownian motion's clock.
    angle, wait = rng.uniform(0, pi, (n, 1)), rng.exponential(size=(n, 1))
    stable = sin(half * angle) / sin(angle) ** (1 / half)
    stable *= (sin((1 - half) * angle) / wait) ** (1 / half - 1)
    clock = rng.exponential(1 / n, (n, 1)) ** (1 / half) * stable
    return rng.permutation(np.cumsum(np.sqrt(clock) * rng.standard_normal((n, 5)), axis=0))


# Geometry


@smooth(1)
def coupler_curve(u: Array) -> Array:
    """The moving joints of a four-bar linkage, through a full turn of its crank."""
    crank = exp(2j * pi * u)
    gap = 2.2 - crank
    along = (2.0**2 - 1.5**2 + abs(gap) ** 2) / (2 * abs(gap))
    coupler = gap / abs(gap) * (along + 1j * np.sqrt(2.0**2 - along**2))
    joints = np.hstack([crank, crank + coupler, crank + coupler * (0.5 + 1.5j)])
    return np.hstack([joints.real, joints.imag])


@smooth(12, parameters=21)
def subspaces(u: Array) -> Array:
    """Projectors onto random 3-planes of seven-dimensional space: 3 (7 - 3) degrees of freedom."""
    basis = np.linalg.qr(normal(u).reshape(-1, 7, 3)).Q
    return (basis @ basis.mT).reshape(len(u), -1)


@sampled(1 + np.log(2) / np.log(5))
def kaplan_yorke_map(rng: Generator, n: int) -> Array:
    """The Kaplan-Yorke attractor, which doubles in length and shrinks by 5 across."""
    angle = rng.random(n)
    past, height = angle, np.zeros(n)
    for age in range(23):
        past = (past + rng.integers(2, size=n)) / 2
        height += 0.2**age * cos(4 * pi * past)
    return np.column_stack([cos(2 * pi * angle), sin(2 * pi * angle), height])


# Imaging


@smooth(2)
def lit_sphere(u: Array) -> Array:
    """Images of a glossy ball under a light that moves in two angles."""
    azimuth, elevation = between(u, (-1.4, 1.4), (-1, 1))
    x, y = pixels(20)
    z = np.sqrt(np.maximum(1 - x**2 - y**2, 0))
    front = cos(azimuth) * cos(elevation)
    facing = x * sin(azimuth) * cos(elevation) + y * sin(elevation) + z * front
    return (z > 0) * (np.maximum(facing, 0) + 0.6 * exp(12 * (2 * facing * z - front - 1)))


@smooth(5)
def gabor_patches(u: Array) -> Array:
    """Images of a grating under a window: its position, angle, frequency and phase."""
    left, top, angle, frequency, phase = between(
        u, (-0.4, 0.4), (-0.4, 0.4), (0, pi), (3.5, 7), (0, 2 * pi)
    )
    x, y = pixels(18)
    x, y = x - left, y - top
    return exp(-3 * (x**2 + y**2)) * cos(frequency * (x * cos(angle) + y * sin(angle)) + phase)


@smooth(18)
def warped_checks(u: Array) -> Array:
    """Images of a chequered cloth, pulled at a 3 x 3 grid of control points."""
    x, y = pixels(20)
    knots_x, knots_y = (knots[:, None] for knots in pixels(3))
    tents = np.maximum(1 - abs(x - knots_x), 0) * np.maximum(1 - abs(y - knots_y), 0)
    pull = 0.09 * normal(u)
    return np.tanh(2 * sin(5 * (x + pull[:, :9] @ tents)) * sin(5 * (y + pull[:, 9:] @ tents)))


# Signals


@smooth(8)
def vowels(u: Array) -> Array:
    """Log spectra of vowels: the frequency and bandwidth of four formants."""
    angles = np.array([0.4, 1.1, 1.8, 2.5]) + 0.3 * (u[:, :4] - 0.5)
    radii = 1 - 0.03 * 10 ** u[:, 4:]
    poles = np.hstack([radii * exp(1j * angles), radii * exp(-1j * angles)])
    delay = exp(-1j * np.linspace(0, pi, 128))
    return -np.log(abs(1 - poles[..., None] * delay)).sum(axis=1)


@smooth(30, parameters=32)
def array_covariances(u: Array) -> Array:
    """Normalised covariances of 16 antennas: a complex channel, less its gain and its phase."""
    channel = unit(normal(u)).view(complex)
    products = (channel[:, :, None] * channel[:, None].conj())[:, *np.triu_indices(16)]
    return np.hstack([products.real, products.imag])


@sampled(3 * np.log(2) / np.log(1 / 0.45))
def echo_channel(rng: Generator, n: int) -> Array:
    """Three bit streams, each with an echo of 0.45, heard by eight receivers."""
    received = self_similar(rng, n, np.array(list(product((-1, 1), repeat=3))), 0.45)
    return received @ cos(pi * np.outer([1, 2, 3], np.arange(8) + 0.5) / 8)


# Machine learning


@smooth(4)
def classifier_scores(u: Array) -> Array:
    """Scores of a two-class logistic model on 125 fixed inputs: three weights and a bias."""
    inputs = np.array(list(product(np.linspace(-1.5, 1.5, 5), repeat=3)))
    weights = normal(u)
    return (1 + np.tanh((weights[:, :3] @ inputs.T + weights[:, 3:]) / 2)) / 2


@smooth(56, parameters=64)
def attention_maps(u: Array) -> Array:
    """Attention among 8 tokens, rolled out over two layers: eight rows that each sum to one."""
    weights = exp(0.7 * normal(u)).reshape(-1, 8, 8)
    weights /= weights.sum(axis=2, keepdims=True)
    return np.hstack([weights, weights @ weights]).reshape(len(u), -1)


RECIPES = recipes_in(globals())
