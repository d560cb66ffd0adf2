"""The half of the stress suite that may be looked at while an estimator is being developed.

Each family is a concrete model. The tests check every smooth one's dimension by the rank of its
Jacobian, and that its weakest direction is thick enough to show in 2,500 points.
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
def double_pendulum(u: Array) -> Array:
    """Positions and velocities of a double pendulum: four state variables at one fixed energy."""
    a, b, share = between(u, (-pi, pi), (-pi, pi), (-pi, pi))
    kinetic = 4 + 2 * cos(a) + cos(b)
    spin_a, spin_b = cos(share), sin(share)
    speed = np.sqrt(kinetic / (spin_a**2 + spin_b**2 / 2 + spin_a * spin_b * cos(a - b)))
    upper = np.hstack([sin(a), -cos(a), speed * spin_a * cos(a), speed * spin_a * sin(a)])
    lower = np.hstack([sin(b), -cos(b), speed * spin_b * cos(b), speed * spin_b * sin(b)])
    return np.hstack([upper, upper + lower])


@smooth(6)
def stellar_spectra(u: Array) -> Array:
    """Spectra of stars: temperature, brightness, Doppler shift and three abundances."""
    heat, brightness, shift = between(u[:, :3], (0.7, 1.3), (0.8, 1.2), (-0.012, 0.012))
    wavelength = np.linspace(0.5, 2, 200)
    planck = wavelength**-5 / np.expm1(5 / (wavelength * heat))
    lines = np.linspace(0.6, 1.6, 9).reshape(3, 3)
    depth = sum(
        (0.2 + 1.5 * u[:, [3 + element]]) / (1 + ((wavelength * (1 + shift) - line) / 0.025) ** 2)
        for element in range(3)
        for line in lines[:, element]
    )
    return brightness * unit(planck) * exp(-depth)


@smooth(12)
def chain_molecule(u: Array) -> Array:
    """Distances between the 15 atoms of a chain with rigid bonds and 12 thermal torsions."""
    torsions = 1.2 + 0.45 * normal(u)
    along, across, up = np.broadcast_to(np.eye(3)[:, None], (3, len(u), 3))
    atoms = [0 * along, along]
    for twist in [0.0, *torsions.T[:, :, None]]:
        across, up = cos(twist) * across + sin(twist) * up, cos(twist) * up - sin(twist) * across
        # Tetrahedral bonds turn by arccos(1/3).
        along, across = (along + 8**0.5 * across) / 3, (across - 8**0.5 * along) / 3
        atoms.append(atoms[-1] + along)
    first, second = np.triu_indices(len(atoms), 3)
    positions = np.array(atoms)
    return (np.linalg.norm(positions[first] - positions[second], axis=2).T) / (second - first) ** 2


@sampled(2)
def brownian_path(rng: Generator, n: int) -> Array:
    """A Brownian path in six coordinates, seen at random times; its range has dimension 2."""
    steps = np.sqrt(rng.exponential(1 / n, (n, 1))) * rng.standard_normal((n, 6))
    return rng.permutation(np.cumsum(steps, axis=0))


# Geometry


@smooth(2)
def klein_bottle(u: Array) -> Array:
    """A Klein bottle, embedded in four coordinates."""
    a, b = between(u, (0, 2 * pi), (0, 2 * pi))
    radius = 2 + cos(b)
    return np.hstack([radius * cos(a), radius * sin(a), sin(b) * cos(a / 2), sin(b) * sin(a / 2)])


@smooth(15, parameters=36)
def rotations(u: Array) -> Array:
    """Uniformly random rotations of six-dimensional space: 6 x 5 / 2 degrees of freedom."""
    left, _, right = np.linalg.svd(normal(u).reshape(-1, 6, 6))
    matrices = left @ right
    matrices[:, 0] *= np.sign(np.linalg.det(matrices))[:, None]
    return matrices.reshape(len(u), -1)


@sampled(1.5)
def solenoid(rng: Generator, n: int) -> Array:
    """Smale's solenoid, which doubles in length and shrinks by 4 across: 1 + ln 2 / ln 4."""
    angle = rng.uniform(0, 2 * pi, n)
    past, section = angle, np.zeros(n, complex)
    for age in range(26):
        past = past / 2 + pi * rng.integers(2, size=n)
        section += 0.25**age * exp(1j * past) / 2
    radius = 1 + section.real
    return np.column_stack([radius * cos(angle), radius * sin(angle), section.imag])


@sampled(np.log(20) / np.log(3))
def menger_sponge(rng: Generator, n: int) -> Array:
    """The Menger sponge: 20 copies at a third of the size."""
    cells = [cell for cell in product((-1, 0, 1), repeat=3) if cell.count(0) <= 1]
    return self_similar(rng, n, np.array(cells), 1 / 3)


# Imaging


@smooth(1)
def turning_object(u: Array) -> Array:
    """Images of a pear-shaped object with a hole, through a full turn."""
    x, y = pixels(20)
    a, b = cos(2 * pi * u), sin(2 * pi * u)
    x, y = a * x + b * y, a * y - b * x
    body = np.tanh(6 * (1 - (x / 0.85) ** 2 - (y * (2 + x)) ** 2))
    return (1 + body) * (1 + np.tanh(30 * ((x + 0.3) ** 2 + (y - 0.1) ** 2 - 0.04))) / 4


@smooth(5)
def sprites(u: Array) -> Array:
    """Images of a soft-edged ellipse: position, length, width and angle."""
    left, top, length, width, angle = between(
        u, (-0.2, 0.2), (-0.2, 0.2), (0.5, 0.85), (0.2, 0.42), (0, pi)
    )
    x, y = pixels(20)
    x, y, a, b = x - left, y - top, cos(angle), sin(angle)
    reach = ((a * x + b * y) / length) ** 2 + ((a * y - b * x) / width) ** 2
    return (1 + np.tanh(2 * (1 - reach))) / 2


@smooth(20)
def hand_landmarks(u: Array) -> Array:
    """Tracked joints of a hand: five fingers, each with a spread and three flexions."""
    joints = u.reshape(-1, 5, 4)
    spread = np.linspace(-0.8, 0.8, 5)[:, None] + 0.5 * (joints[..., :1] - 0.5)
    bend = np.cumsum(joints[..., 1:] * [0.6, 1.0, 1.4], axis=2)
    bones = np.array([1.0, 0.8, 0.7])
    reach, drop = 1 + np.cumsum(bones * cos(bend), axis=2), np.cumsum(bones * sin(bend), axis=2)
    return np.stack([reach * cos(spread), reach * sin(spread), drop], -1).reshape(len(u), -1)


# Signals


@smooth(4)
def chirps(u: Array) -> Array:
    """Decaying chirps: pitch, sweep, phase and decay."""
    pitch, sweep, phase, decay = between(u, (5, 6), (0, 3), (0, 2 * pi), (0, 4))
    t = np.linspace(-0.5, 0.5, 96)
    return exp(-decay * t) * sin(2 * pi * (pitch * t + sweep * t**2) + phase)


@smooth(32)
def clipped_multitone(u: Array) -> Array:
    """A radio symbol of 32 carriers with free phases, through a saturating amplifier."""
    carriers = np.pad(exp(2j * pi * u), ((0, 0), (1, 0)))
    wave = np.fft.irfft(carriers, 128)
    return np.tanh(wave / (1.5 * 8 / 128))  # 8 / 128 is the wave's root mean square


# Machine learning


@smooth(9, parameters=10)
def topic_mixtures(u: Array) -> Array:
    """Log word frequencies of documents that mix ten topics, whose weights sum to one."""
    weights = -np.log1p(-u)
    words = np.arange(300)
    topics = 1 / (1 + (words - 30 * np.arange(10)[:, None]) % 300)
    return np.log(weights / weights.sum(axis=1, keepdims=True) @ topics)


@smooth(56, parameters=60)
def low_rank_updates(u: Array) -> Array:
    """Rank-2 updates of a 16 x 14 weight matrix: 2 (16 + 14 - 2) degrees of freedom."""
    factors = normal(u).reshape(-1, 30, 2)
    return (factors[:, :16] @ factors[:, 16:].mT).reshape(len(u), -1)


RECIPES = recipes_in(globals())
