"""Products of random matrices under constraints: factorisations, frames, Gram matrices.

Such sets bend as much as they extend, in every direction at once, and their neighbourhoods grow
unlike those of a bent cube. Their dimension is the rank of the map that makes them.
"""

import numpy as np
from latents import log_uniform
from steps import Simulated, spoiled, stretched

THINNEST = 0.12


def free(matrices):
    return matrices


def unit_vectors(matrices):
    return matrices / np.linalg.norm(matrices, axis=2, keepdims=True)


def unit_norm(matrices):
    return matrices / np.linalg.norm(matrices, axis=(1, 2), keepdims=True)


def orthonormal(matrices):
    left, _, right = np.linalg.svd(matrices, full_matrices=False)
    return left @ right


def shares(matrices):
    odds = np.exp(0.7 * matrices.real)
    return odds / odds.sum(axis=1, keepdims=True) * len(odds[0])


CONSTRAINTS = (free, free, unit_vectors, unit_vectors, unit_norm, orthonormal, orthonormal, shares)


def factor(rng, rows, columns, is_complex):
    """The number of its Gaussian parameters, and the map from them to matrices."""
    constraint = CONSTRAINTS[rng.integers(len(CONSTRAINTS))]
    if constraint is unit_vectors and columns == 1 and not is_complex:
        constraint = unit_norm
    count = rows * columns * (1 + is_complex)
    mean = rng.standard_normal(count) * rng.choice([0, 0, log_uniform(rng, 0.2, 2)])

    def matrices(parameters):
        values = parameters + mean
        return constraint(
            (values.view(complex) if is_complex else values).reshape(-1, rows, columns)
        )

    return count, matrices


def block(rng, budget):
    """A product of one to three factors with about `budget` parameters, as `factor` gives it."""
    kind = rng.choice(["alone", "gram", "pair", "triple"], p=[0.15, 0.4, 0.35, 0.1])
    is_complex, rank = bool(rng.random() < 0.3), int(log_uniform(rng, 1, 5))
    sides = {"pair": 2, "triple": 3}.get(kind, 1)
    rows = budget / rank / sides / (1 + is_complex) * rng.lognormal(0, 0.25, sides)
    rows = np.maximum(rows.round().astype(int), rank + rng.integers(2)).clip(2)
    counts, maps = zip(*(factor(rng, size, rank, is_complex) for size in rows), strict=True)
    weights = rng.lognormal(0, rng.choice([0, 0, 0.5]), rank)

    def values(parameters):
        parts = np.split(parameters, np.cumsum(counts)[:-1], axis=1)
        factors = [make(part) for make, part in zip(maps, parts, strict=True)]
        if kind == "gram":
            factors.append(factors[0].conj())
        axes = "abc"[: len(factors)]
        formula = ",".join(f"n{axis}r" for axis in axes) + f",r->n{axes}" + "r" * (kind == "alone")
        product = np.einsum(formula, *factors, weights).reshape(len(parameters), -1)
        return np.hstack([product.real, product.imag]) if is_complex else product

    return sum(counts), values


def rank_of(rng, count, values):
    """0 if a direction is so thin that it could as well be called noise."""
    at, steps = rng.standard_normal(count), 1e-6 * np.eye(count)
    slopes = np.linalg.svd(values(at + steps) - values(at - steps), compute_uv=False)
    slopes = slopes[slopes > max(1e-6 * slopes[0], 1e-12)]
    return len(slopes) if len(slopes) and slopes[-1] > THINNEST * slopes[0] else 0


def algebraic(rng):
    n = int(log_uniform(rng, *((200, 700) if rng.random() < 0.12 else (700, 4000))))
    budget, blocks = log_uniform(rng, 6, 90), rng.choice([1, 1, 1, 1, 2, 4])
    pieces, dimension = [], 0
    while len(pieces) < blocks:
        count, values = block(rng, budget / blocks)
        if values(np.ones((1, count)) + np.arange(count) ** 2 % 7).size > 700 / blocks:
            budget *= 0.9
        elif rank := rank_of(rng, count, values):
            piece = values(rng.standard_normal((n, count)))
            pieces.append(piece / np.sqrt(piece.var(axis=0).sum() / rank))
            dimension += rank
    points = np.hstack(pieces)
    points = points[:, points.std(axis=0) > 1e-9]
    width = int(log_uniform(rng, 2 * dimension + 2, 6 * dimension + 2))
    if width < points.shape[1] and rng.random() < 0.3:
        points = points @ rng.standard_normal((points.shape[1], width))
    if rng.random() < 0.15:
        points = np.tanh(points / points.std() * log_uniform(rng, 0.2, 1))
    if rng.random() < 0.15:
        points = stretched(rng, points)
    points, blur = spoiled(rng, points, rng.uniform(0.1, 1.1))
    return Simulated(points, dimension, "products", blur)
