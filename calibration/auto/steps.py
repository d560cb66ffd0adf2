"""What the simulations share: their result, and the steps that embed and spoil a law."""

from dataclasses import dataclass

import numpy as np
from embeddings import flat
from latents import log_uniform
from scipy.spatial.distance import cdist

from intdim.estimators.default._whitening import FEW_DIRECTIONS


@dataclass
class Simulated:
    """`blur` is the distance that noise puts between two copies of a point.

    A `dimension` of infinity marks data whose truth is its effective dimension. Each network is
    trained without some of the families, which then test it.
    """

    points: np.ndarray
    dimension: float
    family: str
    blur: float = 0.0


def pick(rng, weights):
    chances = np.array(list(weights.values()))
    return list(weights)[rng.choice(len(weights), p=chances / chances.sum())]


def spacing(points, rank=10):
    probes = points[:: len(points) // 24 + 1]
    return float(np.median(np.partition(cdist(probes, points), rank, axis=1)[:, rank]))


def stretched(rng, points):
    """A decaying spectrum, along the columns or along random axes."""
    columns = points.shape[1]
    ratio = log_uniform(rng, 1.2, 12)
    positions = np.arange(columns) / max(columns - 1, 1)
    if rng.random() < 0.5:
        positions = np.log1p(np.arange(columns)) / np.log(max(columns, 2))
    elif rng.random() < 0.5:
        positions = rng.random(columns)
    if rng.random() < 0.5:
        points = points @ np.linalg.qr(rng.standard_normal((columns, columns)))[0]
    return points * ratio**-positions


def standard(rng, latent):
    if rng.random() < 0.3:
        latent = stretched(rng, latent)
    latent = latent - latent.mean(axis=0)
    return latent / np.sqrt(latent.var(axis=0).mean())


def embed(rng, latent, embedding, most_bend=25, least_share=None):
    latent = standard(rng, latent)
    # Bend no faster than the sample can follow, or the label could not be learned.
    step = spacing(latent) / np.sqrt(latent.shape[1])
    top = min(most_bend, 1.5 / step)
    bend = top * log_uniform(rng, least_share or min(0.3, 0.3 / top), 1)
    for _ in range(5):
        points = embedding(rng, latent, bend)
        if embedding is flat or not folded(latent, points):
            break
        bend /= 2
    if embedding is not flat and rng.random() < 0.15:
        points = stretched(rng, points)
    return points


def folded(latent, points, rank=4):
    """Whether many points' neighbours lie on another fold than their own."""
    probes = slice(None, None, len(points) // 24 + 1)
    before = cdist(latent[probes], latent)
    after = np.argpartition(cdist(points[probes], points), rank, axis=1)[:, : rank + 1]
    reach = np.partition(before, min(60, len(points) // 3), axis=1)[:, min(60, len(points) // 3)]
    return np.mean(np.take_along_axis(before, after, axis=1) > 1.5 * reach[:, None]) > 0.2


def scattered(rng, pieces):
    """Separate pieces of one dimension, each turned its own way."""
    width = max(piece.shape[1] for piece in pieces) + int(rng.integers(0, 30))
    distance, placed = log_uniform(rng, 0.3, 10) / np.sqrt(width), []
    for piece in pieces:
        piece = (piece - piece.mean(axis=0)) / np.sqrt(piece.var(axis=0).sum())
        basis = np.linalg.qr(rng.standard_normal((width, piece.shape[1])))[0]
        placed.append(piece @ basis.T * rng.lognormal(0, 0.3) + rng.normal(0, distance, width))
    return np.vstack(placed)


def thickest_noise(columns):
    """Few directions are noise up to this share of the others' deviation, and dimensions beyond."""
    return 0.15 + 0.15 * min(columns / 20, 1)


def spoiled(rng, points, kind):
    """Add noise, rounding and outliers. Returns the points and their blur."""
    n, columns = points.shape
    spare, blur, spread = 0, 0.0, np.sqrt(points.var(axis=0).mean())
    if kind < 0.45:
        if rng.random() < 0.5:
            spare = rng.choice([1, int(log_uniform(rng, 1, 10)), int(log_uniform(rng, 5, 200))])
        share = rng.uniform(0.1, 0.75) if rng.random() < 0.7 else log_uniform(rng, 0.003, 1.6)
        blur = share * spacing(points)
    elif kind < 0.54:  # enough to hide the nearest neighbours, so that the shape shows from afar
        spare = int(log_uniform(rng, 2, 150))
        blur = spacing(points, int(n * log_uniform(rng, 0.02, 0.25)) + 1) * rng.uniform(0.3, 1.2)
    spare = spare if n < 12_000 else min(spare, 10)
    points = np.hstack([points, np.zeros((n, spare))])
    root = np.sqrt(2 * points.shape[1])
    if spare < FEW_DIRECTIONS:
        blur = min(blur, thickest_noise(columns) * spread * root)
    if kind < 0.04:
        if rng.random() < 0.7:
            points = points @ np.linalg.qr(rng.standard_normal((points.shape[1],) * 2))[0]
        grid = blur / root * np.sqrt(12)
        points = np.round(points / grid) * grid
    elif blur:
        uneven = rng.lognormal(0, 0.35, (n, 1) if kind < 0.07 else points.shape[1]) ** (kind < 0.11)
        points = points + blur / root * uneven * rng.standard_normal(points.shape)
    if rng.random() < 0.04:
        count = int(log_uniform(rng, 1, 1 + n / 50))
        reach = np.sqrt(points.var(axis=0).mean()) * log_uniform(rng, 1, 100)
        points[:count] += reach * rng.standard_normal((count, points.shape[1]))
    return points, blur
