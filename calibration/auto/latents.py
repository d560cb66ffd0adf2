"""Random laws of known dimension, before any embedding. Each gives n rows of d or more columns."""

import numpy as np
from scipy.stats import qmc


def log_uniform(rng, low, high):
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def unit_rows(points, power=2):
    return points / np.linalg.norm(points, power, axis=1, keepdims=True)


def cube(rng, n, d):
    return rng.random((n, d))


def gaussian(rng, n, d):
    return rng.standard_normal((n, d))


def ball(rng, n, d):
    inner = rng.choice([0, 0, rng.uniform(0.2, 0.7)])
    radii = rng.uniform(inner**d, 1, (n, 1)) ** (1 / d)
    return unit_rows(gaussian(rng, n, d)) * radii


def sphere(rng, n, d):
    pull = rng.choice([0, 0, log_uniform(rng, 0.1, 2)])
    return unit_rows(gaussian(rng, n, d + 1) + pull)


def norm_sphere(rng, n, d):
    """The surface of a ball in another norm: flat faces or sharp corners."""
    source = cube(rng, n, d + 1) - 0.5 if rng.random() < 0.6 else gaussian(rng, n, d + 1)
    return unit_rows(source, log_uniform(rng, 1, 30))


def polytope_surface(rng, n, d):
    normals = gaussian(rng, int(rng.integers(d + 1, 3 * d + 4)), d + 1)
    normals = unit_rows(np.eye(len(normals), d + 1) + normals * rng.uniform(0.1, 1) / np.sqrt(d))
    rays = cube(rng, n, d + 1) - 0.5
    return rays / np.abs(rays @ normals.T).max(axis=1, keepdims=True)


def simplex(rng, n, d):
    return rng.dirichlet(np.full(d + 1, log_uniform(rng, 0.6, 5)), n)


def skewed(rng, n, d):
    kind = rng.integers(4)
    if kind == 0:
        return rng.beta(log_uniform(rng, 0.5, 6), log_uniform(rng, 0.5, 6), (n, d))
    if kind == 1:
        return rng.gamma(log_uniform(rng, 0.8, 6), size=(n, d))
    if kind == 2:
        return rng.lognormal(0, rng.uniform(0.2, 0.9), (n, d))
    return rng.standard_t(log_uniform(rng, 2.5, 12), (n, d))


def uneven_norms(rng, n, d):
    """One random size per row, which also makes the columns dependent."""
    base = (gaussian, cube, skewed)[rng.integers(3)](rng, n, d)
    base -= base.mean(axis=0) * rng.integers(2)
    return base * rng.lognormal(0, rng.uniform(0.1, 0.8), (n, 1))


def blobs(rng, n, d):
    count = int(rng.integers(2, max(3, min(20, n // 40))))
    labels = rng.choice(count, n, p=rng.dirichlet(np.full(count, 3)))
    sizes = rng.lognormal(0, rng.uniform(0, 0.6), (count, 1))
    centres = gaussian(rng, count, d) * log_uniform(rng, 0.7, 8)
    return centres[labels] + sizes[labels] * gaussian(rng, n, d)


def far_blobs(rng, n, d):
    """A few classes, well apart, each round or with a covariance of its own."""
    count = int(rng.integers(2, max(3, min(12, n // 40))))
    labels, points = rng.integers(count, size=n), gaussian(rng, n, d)
    spread = log_uniform(rng, 2, 25)
    if rng.random() < 0.5:
        maps, spread = gaussian(rng, count * d, d).reshape(count, d, d) / np.sqrt(d), spread / 4
        points = np.einsum("ij,ijk->ik", points, maps[labels])
    return points + spread * gaussian(rng, count, d)[labels]


def crowded(rng, n, d):
    """Most rows press against a wall or a corner, as amounts and proportions do."""
    kind = rng.integers(3)
    if kind == 0:
        return rng.lognormal(0, rng.uniform(0.7, 1.7), (n, d))
    if kind == 1:
        return rng.gamma(log_uniform(rng, 0.4, 1.2), size=(n, d))
    return rng.dirichlet(np.full(d + 1, log_uniform(rng, 0.4, 1)), n)


def product(rng, n, d):
    """Closed factors, such as circles and spheres, beside open ones."""
    largest, closed_share = rng.choice([1, 2, 4, max(1, d // 2)]), rng.choice([0.5, 1])
    spread, factors = rng.choice([0, 0.4]), []
    while d:
        size = min(d, int(rng.integers(1, largest + 1)))
        law = sphere if rng.random() < closed_share else (cube, gaussian, skewed)[rng.integers(3)]
        factor = law(rng, n, size)
        factors.append(factor / factor.std(axis=0).mean() * rng.lognormal(0, spread))
        d -= size
    return np.hstack(factors)


def frames(rng, n, d):
    """Pairs of orthonormal vectors: closed and curved in every direction."""
    if d < 3:
        return sphere(rng, n, d)
    first, second = (gaussian(rng, n, (d + 3) // 2) for _ in range(2))
    first = unit_rows(first)
    second = unit_rows(second - first * np.sum(first * second, axis=1, keepdims=True))
    return np.hstack([first, second, cube(rng, n, 1 - d % 2)])


def regular(rng, n, d):
    """Designed rather than drawn: grids and low-discrepancy sequences, open or wrapped."""
    side = int(np.ceil(n ** (1 / d)))
    if side < 4:
        return cube(rng, n, d)
    if rng.random() < 0.75:
        cells = np.unravel_index(rng.choice(side**d, n, replace=False), (side,) * d)
        jitter = rng.choice([0, 0, rng.uniform(0, 0.7)])
        points = (np.column_stack(cells) + jitter * cube(rng, n, d)) / side
    else:
        points = qmc.Halton(d, rng=rng).random(n)
    wrapped = 2 * np.pi * points[:, : rng.choice([0, 0, 1, d])]
    return np.hstack([np.cos(wrapped) / 3, np.sin(wrapped) / 3, points[:, wrapped.shape[1] :]])


SMOOTH = {
    cube: 5,
    gaussian: 4,
    ball: 1.2,
    sphere: 2,
    norm_sphere: 0.8,
    polytope_surface: 0.6,
    simplex: 0.6,
    skewed: 3,
    uneven_norms: 1.2,
    blobs: 1.2,
    product: 3,
    frames: 0.6,
    regular: 1.8,
}


def self_similar(rng, n, axes=None):
    """Points of a random self-similar measure, and its information dimension.

    The pieces lie in distinct cells of a grid, so they do not overlap and the formula is exact.
    """
    axes = axes or int(rng.choice([1, 1, 2, 2, 2, 3, 3, 4]))
    side = int(rng.integers(2, (6, 5, 4, 3)[axes - 1]))
    pieces = int(rng.integers(max(2, side**axes // 4), side**axes + 1))
    shrink = (
        rng.choice([1, 1, rng.uniform(0.6, 1)]) if pieces < side**axes else rng.uniform(0.5, 0.95)
    )
    if axes == 1 and rng.random() < 0.4:
        shrink *= log_uniform(rng, 0.05, 1)
    ratios = shrink * rng.uniform(rng.choice([1, 0.7]), 1, pieces) / side
    chances = ratios**axes * rng.lognormal(0, rng.choice([0, 0, 0.4]), pieces)
    chances /= chances.sum()
    varies, flips = rng.random() < 0.4, rng.random() < 0.5
    points = cube(rng, n, axes)
    for level in range(int(13 / -np.log(ratios.max())) + 2):
        if level == 0 or varies:
            cells = np.unravel_index(rng.choice(side**axes, pieces, replace=False), (side,) * axes)
            corners = np.column_stack(cells) / side
            corners += cube(rng, pieces, axes) * (1 / side - ratios[:, None])
            mirrored = (cube(rng, pieces, axes) < 0.5) & flips
        piece = rng.choice(pieces, n, p=chances)
        points = corners[piece] + ratios[piece, None] * np.where(
            mirrored[piece], 1 - points, points
        )
    if np.ptp(points, axis=0).min() < 0.05:
        return self_similar(rng, n)
    return points, float(chances @ np.log(chances) / (chances @ np.log(ratios)))


def fractal(rng, n):
    """A self-similar set, alone or times another or times a smooth factor, as attractors are."""
    points, dimension = self_similar(rng, n)
    kind = rng.random()
    if kind < 0.12:
        other, extra = self_similar(rng, n)
    elif kind < 0.5 or dimension < 0.5:
        extra = int(rng.choice([1, 1, 1, 2, 2, 3, 4]))
        other = (cube, sphere, product)[rng.integers(3)](rng, n, extra)
        other *= log_uniform(rng, 0.3, 1) / other.std(axis=0).mean()
    else:
        return points, dimension
    return np.hstack([points, other]), dimension + extra
