"""One random data set of known dimension per seed. No benchmark generator is used."""

from dataclasses import dataclass

import latents
import numpy as np
from embeddings import CURVED_EMBEDDINGS, EMBEDDINGS, flat, graph, textured, twisted
from latents import log_uniform
from scipy.spatial.distance import cdist


@dataclass
class Simulated:
    points: np.ndarray
    dimension: float
    law: str
    embedding: str
    noise: float


def simulate(seed):
    rng = np.random.default_rng([2027, seed])
    sizes = [(50, 400), (400, 4000), (4000, 12_000), (12_000, 100_000)]
    n = int(log_uniform(rng, *sizes[rng.choice(4, p=[0.25, 0.67, 0.07, 0.01])]))
    embedding = pick(rng, EMBEDDINGS)
    if rng.random() < 0.11:
        law, embedding = latents.fractal, flat if rng.random() < 0.5 else embedding
        latent, dimension = law(rng, n)
        points = embed(rng, latent, embedding, most_bend=2)
    else:
        high = rng.random() < 0.14 and n < 12_000
        dimension = round(log_uniform(rng, *((20, 230) if high else (0.9, 32))))
        law = pick(rng, latents.SMOOTH)
        if dimension > 40 and rng.random() < 0.4:
            embedding = flat
        count = 1 if rng.random() < 0.93 else int(rng.integers(2, max(3, min(8, n // 100))))
        pieces = [embed(rng, law(rng, n // count, dimension), embedding) for _ in range(count)]
        points = pieces[0] if count == 1 else scattered(rng, pieces)
    points, noise = spoiled(rng, points, rng.random())
    return Simulated(points, dimension, law.__name__, embedding.__name__, noise)


def simulate_curved(seed):
    """Middle and high dimensions, strongly bent, where neighbours lie far off the tangent space."""
    rng = np.random.default_rng([2028, seed])
    n = int(log_uniform(rng, *((100, 500) if rng.random() < 0.12 else (500, 4000))))
    dimension = round(log_uniform(rng, 2.5, 75))
    law = pick(rng, latents.SMOOTH | {latents.cube: 9, latents.gaussian: 7, latents.product: 6})
    embedding = pick(rng, CURVED_EMBEDDINGS)
    if law in (latents.product, latents.frames) and rng.random() < 0.3:
        embedding = flat
    points = embed(rng, law(rng, n, dimension), embedding, least_share=0.55)
    points, noise = spoiled(rng, points, rng.random())
    return Simulated(points, dimension, law.__name__, embedding.__name__, noise)


def simulate_cramped(seed):
    """Low dimensions in few columns, often noisy, where noise and folds leave little free room."""
    rng = np.random.default_rng([2029, seed])
    n = int(log_uniform(rng, 250, 4000))
    dimension = round(log_uniform(rng, 0.8, 12))
    law, embedding = pick(rng, latents.SMOOTH), pick(rng, EMBEDDINGS | {flat: 2, twisted: 5})
    points = embed(rng, law(rng, n, dimension), embedding, least_share=0.2)
    columns = dimension + int(log_uniform(rng, 1, dimension + 3))
    if points.shape[1] > columns:
        # A generic projection keeps the dimension while it leaves more columns than that.
        narrow = points @ np.linalg.qr(rng.standard_normal((points.shape[1], columns)))[0]
        points = points if folded(points, narrow) else narrow
    points, noise = spoiled(rng, points, rng.uniform(0, 0.68))
    return Simulated(points, dimension, law.__name__, embedding.__name__, noise)


def simulate_related(seed):
    """Rows in small families, as repeated takes of one item are: close, but not near-copies."""
    case = (simulate, simulate, simulate_curved)[seed % 3](seed)
    rng = np.random.default_rng([2030, seed])
    n = min(len(case.points), 12_000)
    founders = case.points[: max(40, int(n * rng.uniform(0.3, 0.92)))]
    size = rng.choice([1, 1, 2, 4])
    parents = rng.integers(max(1, min(len(founders), (n - len(founders)) // size)), size=n)
    parents = founders[parents[len(founders) :]]
    if rng.random() < 0.5:
        steps = rng.standard_normal(parents.shape)
    else:
        steps = founders[rng.integers(len(founders), size=len(parents))] - parents
    lengths = spacing(founders, 1) * log_uniform(rng, 0.1, 0.7) * rng.lognormal(0, 0.4, len(steps))
    steps *= (lengths / np.maximum(np.linalg.norm(steps, axis=1), 1e-300))[:, None]
    case.points = rng.permutation(np.vstack([founders, parents + steps]))
    return case


def simulate_large(seed):
    rng = np.random.default_rng([2031, seed])
    n, dimension = int(log_uniform(rng, 10_000, 120_000)), round(log_uniform(rng, 0.9, 24))
    law, embedding = pick(rng, latents.SMOOTH), pick(rng, EMBEDDINGS | {flat: 12})
    if rng.random() < 0.1:
        law, embedding = latents.fractal, flat
        latent, dimension = law(rng, n)
    else:
        latent = law(rng, min(n, 400_000 // dimension), dimension)
    points, noise = spoiled(rng, embed(rng, latent, embedding), rng.random())
    return Simulated(points, dimension, law.__name__, embedding.__name__, noise)


def simulate_textured(seed):
    """Wide data whose spectra decay without a gap, as those of real images and sounds do."""
    rng = np.random.default_rng([2032, seed])
    n = int(log_uniform(rng, *((50, 300) if rng.random() < 0.3 else (300, 3500))))
    dimension = round(log_uniform(rng, 0.7, min(30, n / 12)))
    uneven = {latents.uneven_norms: 4, latents.blobs: 4, latents.skewed: 4, latents.regular: 4}
    law = pick(rng, latents.SMOOTH | uneven)
    latent = standard(rng, law(rng, n, dimension))
    step = spacing(latent, 2) / np.sqrt(latent.shape[1])
    points = textured(rng, latent, log_uniform(rng, 0.7, 3.5) / step)
    noise = rng.choice([0, rng.uniform(0, 0.7)])
    sizes = noise * spacing(points, 3) / np.sqrt(2) * rng.lognormal(0, 0.3, (n, 1))
    profile = latents.unit_rows(points.std(axis=0)[None] ** rng.uniform(0, 1))
    points = points + sizes * profile * rng.standard_normal(points.shape)
    return Simulated(points, dimension, law.__name__, "textured", noise)


def simulate_layered(seed):
    """Smooth sheets stacked in a thin fractal pattern, as the attractors of chaos are."""
    rng = np.random.default_rng([2033, seed])
    n = int(log_uniform(rng, 400, 10_000))
    layers, dimension = latents.self_similar(rng, n, rng.choice([1, 1, 1, 2]))
    extra = int(rng.choice([1, 1, 1, 2, 2, 3]))
    law = (latents.cube, latents.skewed, latents.sphere)[rng.integers(3)]
    sheet = law(rng, n, extra)
    sheet = (sheet - sheet.mean(axis=0)) / sheet.std(axis=0).mean()
    reach = spacing(sheet, 1) ** (extra / (extra + dimension))
    layers = layers * min(3, reach * log_uniform(rng, 30, 1000))
    layers *= np.exp(rng.uniform(0, 1.5) * np.sin(sheet[:, :1] + rng.uniform(0, 7)) - 0.7)
    embedding = pick(rng, {flat: 1, twisted: 1, graph: 1})
    points = np.hstack([sheet, layers])
    points[:, -1] += rng.uniform(0, 1.5) * np.cos(sheet[:, 0] * rng.uniform(0.5, 2))
    points, noise = spoiled(rng, embedding(rng, points, 0.7), rng.uniform(0.1, 1) ** 0.5)
    return Simulated(points, dimension + extra, "layers", embedding.__name__, noise)


def simulate_stored(seed):
    """Simple shapes as files hold them: rounded, faintly noisy, or with a few rows off the set."""
    rng = np.random.default_rng([2034, seed])
    n, dimension = int(log_uniform(rng, 50, 4000)), round(log_uniform(rng, 0.9, 12))
    law = pick(rng, latents.SMOOTH | {latents.gaussian: 18, latents.cube: 9, latents.regular: 0})
    embedding = flat if rng.random() < 0.7 else pick(rng, EMBEDDINGS)
    points = embed(rng, law(rng, n, dimension), embedding)
    if embedding is flat and points.shape[1] == dimension and rng.random() < 0.35:
        grid = min(spacing(points) * log_uniform(rng, 0.15, 1.6), 0.8)
        coarse = np.unique(np.round(points / grid), axis=0) * grid
        points = coarse if len(coarse) >= 40 else points
    points = np.hstack([points, np.zeros((len(points), int(log_uniform(rng, 1, 40)) - 1))])
    points = points @ np.linalg.qr(rng.standard_normal((points.shape[1],) * 2))[0]
    kind, noise = rng.random(), log_uniform(rng, 1e-5, 0.2)
    deviation = noise * spacing(points) / np.sqrt(2 * points.shape[1])
    if kind < 0.35:
        points = points + deviation * rng.standard_normal(points.shape)
    elif kind < 0.55:
        points = np.round(points / (deviation * np.sqrt(12))) * deviation * np.sqrt(12)
    elif kind < 0.7:
        strays = points[: int(log_uniform(rng, 1, 2 + len(points) / 30))]
        strays += deviation * rng.standard_normal(strays.shape)
    noise *= kind < 0.55
    return Simulated(rng.permutation(points), dimension, law.__name__, embedding.__name__, noise)


def simulate_lopsided(seed):
    """Directions of very unequal size, as correlated columns have, and crowded or parted laws."""
    rng = np.random.default_rng([2035, seed])
    n, dimension = int(log_uniform(rng, 100, 4000)), round(log_uniform(rng, 1.5, 30))
    uneven = {latents.gaussian: 22, latents.cube: 8, latents.far_blobs: 10, latents.crowded: 8}
    law = pick(rng, latents.SMOOTH | uneven | {latents.regular: 0})
    points = law(rng, n, dimension)
    columns, kind = points.shape[1], rng.random()
    is_mapped = law not in (latents.far_blobs, latents.crowded) or rng.random() >= 0.7
    if is_mapped and kind < 0.65:
        spare = rng.choice([0, int(log_uniform(rng, 1, 4 * columns + 2))])
        points = points @ rng.standard_normal((columns, columns + spare))
    elif is_mapped:
        points = points * log_uniform(rng, 3, min(3.0**columns, 150)) ** -np.linspace(0, 1, columns)
    embedding = flat if rng.random() < 0.85 else pick(rng, EMBEDDINGS)
    points = points if embedding is flat else embed(rng, points, embedding, most_bend=1)
    noise = 0.0
    if rng.random() < 0.25:
        points = np.hstack([points, np.zeros((n, int(log_uniform(rng, 3, 60))))])
        noise = log_uniform(rng, 1e-4, 0.5)
        deviation = noise * spacing(points) / np.sqrt(2 * points.shape[1])
        points = points + deviation * rng.standard_normal(points.shape)
    return Simulated(points, dimension, law.__name__, embedding.__name__, noise)


def simulate_uneven_noise(seed):
    """Each column has its own level of noise, from light to far more than the spacing."""
    rng = np.random.default_rng([2036, seed])
    n, dimension = int(log_uniform(rng, 150, 4000)), round(log_uniform(rng, 0.9, 14))
    law = pick(rng, latents.SMOOTH)
    embedding = flat if rng.random() < 0.55 else pick(rng, EMBEDDINGS)
    points = embed(rng, law(rng, n, dimension), embedding)
    columns = points.shape[1] + int(log_uniform(rng, 4, 120))
    points = points @ np.linalg.qr(rng.standard_normal((columns, points.shape[1])))[0].T
    levels = rng.lognormal(0, rng.uniform(0.1, 0.5), columns)
    if rng.random() < 0.5:
        levels = rng.uniform(rng.uniform(0, 0.5), 1, columns)
    # Even the strongest noise stays well below the thinnest direction of the shape.
    weakest = np.linalg.svd(points - points.mean(axis=0), compute_uv=False)[dimension - 1]
    levels *= weakest / np.sqrt(n) * log_uniform(rng, 0.02, 0.35) / levels.max()
    noise = np.sqrt(2 * levels @ levels) / spacing(points)
    points = points + levels * rng.standard_normal(points.shape)
    return Simulated(points, dimension, law.__name__, embedding.__name__, noise)


def simulate_mesh(seed):
    """Every site of a lattice, as a sweep over parameters or a mesh has."""
    rng = np.random.default_rng([2037, seed])
    dimension = int(rng.choice([1, 2, 2, 2, 2, 3, 3, 4, 5]))
    side = log_uniform(rng, max(60, 4**dimension), 4000) ** (1 / dimension)
    sides = (side * rng.lognormal(0, rng.choice([0, 0.3]), dimension)).clip(4, 4000).astype(int)
    points = np.indices(sides).reshape(dimension, -1).T.astype(float)
    if rng.random() < 0.4:
        points *= rng.lognormal(0, 0.3, dimension)
    if rng.random() < 0.15:
        points[:, 0] += points[:, -1] / 2
    embedding = flat if rng.random() < 0.6 else pick(rng, EMBEDDINGS)
    points = points if embedding is flat else embed(rng, points, embedding, most_bend=2)
    points, noise = spoiled(rng, points, rng.choice([1, 1, 1, 0.3]))
    return Simulated(points, dimension, "mesh", embedding.__name__, noise)


MIXES = (
    simulate,
    simulate_curved,
    simulate_cramped,
    simulate_related,
    simulate_large,
    simulate_textured,
    simulate_layered,
    simulate_stored,
    simulate_lopsided,
    simulate_uneven_noise,
    simulate_mesh,
)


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


def smothered(rng, points):
    """Noise that hides the nearest neighbours, so that the shape shows only from afar."""
    n = len(points)
    spare = int(log_uniform(rng, 2, 150 if n < 12_000 else 10))
    points = np.hstack([points, np.zeros((n, spare))])
    reach = spacing(points, int(n * log_uniform(rng, 0.02, 0.25)) + 1)
    deviation = reach * rng.uniform(0.3, 1.2) / np.sqrt(2 * points.shape[1])
    noise = deviation * np.sqrt(2 * points.shape[1]) / max(spacing(points), 1e-9 * reach)
    return points + deviation * rng.standard_normal(points.shape), noise


def spoiled(rng, points, kind):
    """Add noise, rounding and outliers. Noise is the share of the neighbour spacing it moves."""
    n = len(points)
    noise = 0.0
    if kind < 0.45:
        if rng.random() < 0.5:
            spare = rng.choice([1, int(log_uniform(rng, 1, 10)), int(log_uniform(rng, 5, 200))])
            points = np.hstack([points, np.zeros((n, spare if n < 12_000 else 1))])
        noise = rng.uniform(0.1, 0.75) if rng.random() < 0.7 else log_uniform(rng, 0.003, 1.6)
        deviation = noise * spacing(points) / np.sqrt(2 * points.shape[1])
        if kind < 0.04:
            if rng.random() < 0.7:
                width = points.shape[1]
                points = points @ np.linalg.qr(rng.standard_normal((width, width)))[0]
            grid = deviation * np.sqrt(12) * rng.uniform(1, 2)
            points = np.round(points / grid) * grid
        else:
            uneven = rng.lognormal(0, 0.35, (n, 1) if kind < 0.07 else points.shape[1])
            points = points + deviation * rng.standard_normal(points.shape) * uneven ** (
                kind < 0.11
            )
    elif kind < 0.54:
        points, noise = smothered(rng, points)
    if rng.random() < 0.04:
        count = int(log_uniform(rng, 1, 1 + n / 50))
        spread = np.sqrt(points.var(axis=0).mean()) * log_uniform(rng, 1, 100)
        points[:count] += spread * rng.standard_normal((count, points.shape[1]))
    return points[rng.permutation(n)], noise
