"""Data with no tangent gap, whose truth is its effective dimension.

Real sets come changed in the ways that must not change the kind of answer: other rows, other
columns, a smooth map, or new columns of their own.
"""

import latents
import numpy as np
from embeddings import bumps, network, normalised, textured, waves
from latents import log_uniform
from sources import training_sources
from steps import Simulated, pick


def real(rng):
    sources = training_sources()
    name = pick(rng, {name: min(len(values), 3000) for name, values in sources.items()})
    values = sources[name]
    n = int(log_uniform(rng, *((60, 500) if rng.random() < 0.25 else (500, 5000))))
    n = 12_000 if rng.random() < 0.03 else n
    rows = rng.permutation(len(values))
    if rng.random() < 0.4 and len(values) > 2 * n:  # one region, as a class is
        rows = rows[: n * int(rng.integers(2, 10))]
        offsets = values[rows, :96] - values[rows[0], :96]
        rows = rows[np.argsort(np.square(offsets).sum(axis=1) * rng.lognormal(0, 0.2, len(rows)))]
    points = np.array(values[np.sort(rows[:n])], float)
    points = narrowed(rng, points) if points.shape[1] > 100 and rng.random() < 0.88 else points
    return Simulated(changed(rng, points), np.inf, name.split()[0])


def narrowed(rng, points):
    width, kind = int(log_uniform(rng, 24, 260)), rng.random()
    if kind < 0.5:
        return points[:, np.sort(rng.permutation(points.shape[1])[:width])]
    if kind < 0.7:
        return points @ rng.standard_normal((points.shape[1], width))
    points = points[:, :384] - points[:, :384].mean(axis=0)
    return points @ np.linalg.eigh(points.T @ points)[1][:, : -width - 1 : -1]


def changed(rng, points):
    spreads = points.std(axis=0)
    if rng.random() < 0.2:
        points = (points - points.mean(axis=0)) / np.where(spreads > 0, spreads, 1)
    if rng.random() < 0.15:
        centred = (points - points.mean(axis=0)) / points.std(axis=0).mean()
        points = np.tanh(centred) if rng.random() < 0.5 else np.maximum(centred + rng.normal(), 0)
    if rng.random() < 0.15:
        points = latents.unit_rows(points + 1e-9)
    if rng.random() < 0.08:  # massive activations
        few = rng.integers(points.shape[1], size=rng.integers(1, 5))
        points[:, few] *= log_uniform(rng, 2, 15)
    if rng.random() < 0.3:
        spread = np.sqrt(np.linalg.eigvalsh(np.cov(points[:1000].T))[-int(rng.integers(2, 12))])
        law = latents.gaussian if rng.random() < 0.7 else latents.cube
        added = law(rng, len(points), int(rng.integers(1, 11)))
        points = np.hstack([points, added / added.std() * spread])
    return points


def decaying(rng):
    """Spectra that fall as a power or an exponential, in one cloud or in classes of their own."""
    n, columns = int(log_uniform(rng, 80, 5000)), int(log_uniform(rng, 16, 300))
    ranks = np.arange(columns)
    if rng.random() < 0.75:
        sizes = (ranks + log_uniform(rng, 1, 8)) ** -rng.uniform(0.25, 1.3)
    else:
        sizes = np.exp(-ranks / log_uniform(rng, 4, 60))
    laws = {latents.gaussian: 4, latents.cube: 1, latents.skewed: 2, latents.uneven_norms: 2}
    points = pick(rng, laws)(rng, n, columns)
    points = (points - points.mean(axis=0)) / points.std(axis=0)
    if rng.random() < 0.45:
        count = int(log_uniform(rng, 2, 30))
        labels, spread = rng.integers(count, size=n), log_uniform(rng, 0.3, 2)
        own = sizes * rng.lognormal(0, rng.uniform(0, 0.8), (count, columns))
        points = points * own[labels] + spread * sizes * rng.standard_normal(own.shape)[labels]
    else:
        points *= sizes
    points = points @ np.linalg.qr(rng.standard_normal((columns, columns)))[0]
    if rng.random() < 0.3:
        points = np.logaddexp(0, points / points.std() * log_uniform(rng, 0.5, 4) + rng.normal())
    return Simulated(points, columns, "decaying")


def decoded(rng):
    """Many factors of falling size through a curved map: real data is bent as well as gapless."""
    n, factors = int(log_uniform(rng, 200, 5000)), int(log_uniform(rng, 50, 110))
    sizes = (np.arange(factors) + log_uniform(rng, 1, 5)) ** -rng.uniform(0.6, 1.5)
    count = int(log_uniform(rng, 1, 20))
    labels = rng.integers(count, size=n)
    own = sizes * rng.lognormal(0, rng.uniform(0, 0.6), (count, factors))
    latent = pick(rng, {latents.gaussian: 3, latents.cube: 1, latents.skewed: 1})(rng, n, factors)
    latent = (latent - latent.mean(axis=0)) / latent.std(axis=0) * own[labels]
    latent *= rng.lognormal(0, rng.uniform(0, 0.3), (n, 1))
    latent += (rng.uniform(0.3, 1.5) * sizes * rng.standard_normal(own.shape))[labels]
    latent = latent @ np.linalg.qr(rng.standard_normal((factors, factors)))[0]
    latent = (latent - latent.mean(axis=0)) / latent.std()
    decoder = pick(rng, {network: 4, normalised: 2, bumps: 1, waves: 1, textured: 2})
    points = decoder(rng, latent, log_uniform(rng, 0.7, 3))
    return Simulated(points[:, : int(log_uniform(rng, 100, 320))], np.inf, "decoded")


def drawn(rng):
    """Pictures of a few kinds of scribble, which a shaky hand bends at every scale."""
    n, side = int(log_uniform(rng, 250, 5000)), int(rng.choice([12, 14, 16, 16, 18, 20, 26]))
    count, orders = int(log_uniform(rng, 1, 14)), np.arange(24)
    modes = np.cos(np.pi * orders[:, None] * np.linspace(0, 1, 40))
    kinds = rng.standard_normal((count, 2, len(orders))) * (orders > 0) * 0.5 ** (orders / 1.5)
    kinds *= 0.3 / (kinds @ modes).std(axis=2, keepdims=True)
    shakes = log_uniform(rng, 0.03, 0.12) * (orders + 1.0) ** -rng.uniform(0.6, 1.5)
    hands = rng.standard_normal((n, 3, len(orders))) * rng.lognormal(0, 0.25, (n, 1, 1))
    shaken = hands * shakes @ modes
    turns = np.eye(2) + rng.normal(0, rng.uniform(0.03, 0.2), (n, 2, 2))
    paths = turns @ ((kinds @ modes)[rng.integers(count, size=n)] + shaken[:, :2])
    paths -= paths.mean(axis=2, keepdims=True) * rng.integers(2)
    widths = log_uniform(rng, 0.9, 2.5) / side * np.exp(shaken[:, 2:])
    offsets = (paths[..., None] - np.linspace(-1, 1, side)) / widths[..., None]
    marks = np.exp(-np.minimum(np.float32(offsets) ** 2, 40) / 2)
    ink = np.tanh(log_uniform(rng, 0.2, 1.5) * (marks[:, 0].mT @ marks[:, 1])).reshape(n, -1)
    ink = np.maximum(ink - rng.choice([0, 0.2]), 0).astype(float)
    return Simulated(np.round(255 * ink) if rng.random() < 0.7 else ink, np.inf, "drawn")
