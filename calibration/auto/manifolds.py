"""Random sets of known dimension, one for each generator. No benchmark generator is used."""

import latents
import numpy as np
from embeddings import CURVED_EMBEDDINGS, EMBEDDINGS, flat, graph, textured, twisted
from latents import log_uniform
from steps import (
    Simulated,
    embed,
    folded,
    pick,
    scattered,
    spacing,
    spoiled,
    standard,
    thickest_noise,
)


def ordinary(rng):
    sizes = [(50, 400), (400, 4000), (4000, 12_000), (12_000, 100_000)]
    n = int(log_uniform(rng, *sizes[rng.choice(4, p=[0.25, 0.69, 0.055, 0.005])]))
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
    points, blur = spoiled(rng, points, rng.random())
    return Simulated(points, dimension, embedding.__name__, blur)


def curved(rng):
    """Middle and high dimensions, strongly bent, where neighbours lie far off the tangent space."""
    n = int(log_uniform(rng, *((100, 500) if rng.random() < 0.12 else (500, 4000))))
    dimension = round(log_uniform(rng, 2.5, 75))
    law = pick(rng, latents.SMOOTH | {latents.cube: 9, latents.gaussian: 7, latents.product: 6})
    embedding = pick(rng, CURVED_EMBEDDINGS)
    if law in (latents.product, latents.frames) and rng.random() < 0.3:
        embedding = flat
    points = embed(rng, law(rng, n, dimension), embedding, least_share=0.55)
    points, blur = spoiled(rng, points, rng.random())
    return Simulated(points, dimension, embedding.__name__, blur)


def cramped(rng):
    """Low dimensions in few columns, often noisy, where noise and folds leave little free room."""
    n = int(log_uniform(rng, 250, 4000))
    dimension = round(log_uniform(rng, 0.8, 12))
    law, embedding = pick(rng, latents.SMOOTH), pick(rng, EMBEDDINGS | {flat: 2, twisted: 5})
    points = embed(rng, law(rng, n, dimension), embedding, least_share=0.2)
    columns = dimension + int(log_uniform(rng, 1, dimension + 3))
    if points.shape[1] > columns:
        # A generic projection keeps the dimension while it leaves more columns than that.
        narrow = points @ np.linalg.qr(rng.standard_normal((points.shape[1], columns)))[0]
        points = points if folded(points, narrow) else narrow
    points, blur = spoiled(rng, points, rng.uniform(0, 0.68))
    return Simulated(points, dimension, embedding.__name__, blur)


def related(rng):
    """Rows in small families, as repeated takes of one item are: close, but not near-copies."""
    case = (ordinary, ordinary, curved)[rng.integers(3)](rng)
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


def large(rng):
    n, dimension = int(log_uniform(rng, 10_000, 120_000)), round(log_uniform(rng, 0.9, 24))
    law, embedding = pick(rng, latents.SMOOTH), pick(rng, EMBEDDINGS | {flat: 12})
    if rng.random() < 0.1:
        law, embedding = latents.fractal, flat
        latent, dimension = law(rng, n)
    else:
        latent = law(rng, min(n, 400_000 // dimension), dimension)
    points, blur = spoiled(rng, embed(rng, latent, embedding), rng.random())
    return Simulated(points, dimension, embedding.__name__, blur)


def detailed(rng):
    """Few dimensions in many columns, with detail down to the gaps between the points."""
    n = int(log_uniform(rng, *((50, 300) if rng.random() < 0.3 else (300, 3500))))
    dimension = round(log_uniform(rng, 0.7, min(12, n / 12)))
    uneven = {latents.uneven_norms: 4, latents.blobs: 4, latents.skewed: 4, latents.regular: 4}
    law = pick(rng, latents.SMOOTH | uneven)
    latent = standard(rng, law(rng, n, dimension))
    step = spacing(latent, 2) / np.sqrt(latent.shape[1])
    points = textured(rng, latent, log_uniform(rng, 0.7, 3) / step)
    blur = rng.choice([0, rng.uniform(0, 0.5)]) * spacing(points, 3)
    sizes = blur / np.sqrt(2) * rng.lognormal(0, 0.3, (n, 1))
    profile = latents.unit_rows(points.std(axis=0)[None] ** rng.uniform(0, 1))
    points = points + sizes * profile * rng.standard_normal(points.shape)
    return Simulated(points, dimension, "textured", blur)


def layered(rng):
    """Smooth sheets stacked in a thin fractal pattern, as the attractors of chaos are."""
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
    points, blur = spoiled(rng, embedding(rng, points, 0.7), rng.uniform(0.1, 1) ** 0.5)
    return Simulated(points, dimension + extra, embedding.__name__, blur)


def stored(rng):
    """Simple shapes as files hold them: rounded, faintly noisy, or with a few rows off the set."""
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
    kind, blur = rng.random(), log_uniform(rng, 1e-5, 0.2) * spacing(points)
    deviation = blur / np.sqrt(2 * points.shape[1])
    if kind < 0.35:
        points = points + deviation * rng.standard_normal(points.shape)
    elif kind < 0.55:
        points = np.round(points / (deviation * np.sqrt(12))) * deviation * np.sqrt(12)
    elif kind < 0.7:
        strays = points[: int(log_uniform(rng, 1, 2 + len(points) / 30))]
        strays += deviation * rng.standard_normal(strays.shape)
    blur *= kind < 0.55
    return Simulated(rng.permutation(points), dimension, embedding.__name__, blur)


def lopsided(rng):
    """Directions of very unequal size, as correlated columns have, and crowded or parted laws."""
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
    blur = 0.0
    if rng.random() < 0.25:
        points = np.hstack([points, np.zeros((n, int(log_uniform(rng, 3, 60))))])
        blur = log_uniform(rng, 1e-4, 0.5) * spacing(points)
        deviation = blur / np.sqrt(2 * points.shape[1])
        points = points + deviation * rng.standard_normal(points.shape)
    return Simulated(points, dimension, embedding.__name__, blur)


def uneven_noise(rng):
    """Each column has its own level of noise, from light to far more than the spacing."""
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
    blur = np.sqrt(2 * levels @ levels)
    points = points + levels * rng.standard_normal(points.shape)
    return Simulated(points, dimension, embedding.__name__, blur)


def mesh(rng):
    """Every site of a lattice, as a sweep over parameters or a mesh has."""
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
    points, blur = spoiled(rng, points, rng.choice([1, 1, 1, 0.3]))
    return Simulated(points, dimension, embedding.__name__, blur)


def thin(rng):
    """A few directions that are thin but not small, in one cloud or in several."""
    n, strong = int(log_uniform(rng, 100, 4000)), round(log_uniform(rng, 0.7, 10))
    dimension, count = strong + int(rng.integers(1, 6)), int(rng.choice([1, 1, 2, 2, 3, 5]))
    law = pick(rng, {latents.gaussian: 4, latents.cube: 1, latents.skewed: 1})
    least, pieces = 1.3 * thickest_noise(strong), []
    sizes = np.where(np.arange(dimension) < strong, 1, log_uniform(rng, least, 0.9))
    for _ in range(count):
        piece = law(rng, n // count, dimension)
        piece = (piece - piece.mean(axis=0)) / piece.std(axis=0)
        own = rng.permutation(sizes) if rng.random() < 0.3 else sizes
        own = own * rng.lognormal(0, rng.choice([0, 0.15]), dimension)
        pieces.append(piece * own + rng.normal(0, log_uniform(rng, 0.5, 8), dimension))
    return Simulated(np.vstack(pieces), dimension, "flat")


def phases(rng):
    """Many free angles, which fill twice as many columns almost as evenly as a sphere would."""
    n, dimension = int(log_uniform(rng, 300, 4000)), round(log_uniform(rng, 3, 70))
    angles = rng.uniform(0, 2 * np.pi, (n, dimension))
    if rng.random() < 0.25:
        angles = rng.vonmises(0, log_uniform(rng, 0.2, 3), (n, dimension))
    radii = np.tile(rng.lognormal(0, rng.choice([0, 0.25]), dimension), 2)
    points = np.hstack([np.cos(angles), np.sin(angles)]) * radii
    if rng.random() < 0.3:  # its look-alikes
        law = pick(rng, {latents.sphere: 2, latents.norm_sphere: 1, latents.ball: 1})
        points = law(rng, n, dimension := 2 * dimension - 1)
    if rng.random() < 0.6:
        width = int(points.shape[1] * rng.uniform(1, 2.5))
        points = points @ np.linalg.qr(rng.standard_normal((width, points.shape[1])))[0].T
        points = np.arctan(points / points.std() * log_uniform(rng, 0.1, 1.3))
    points, blur = spoiled(rng, points, rng.uniform(0.1, 1.5))
    return Simulated(points, dimension, "phases", blur)


def pixelated(rng):
    """The lit cells of a self-similar picture."""
    axes = int(rng.choice([2, 2, 2, 3]))
    side = int(rng.integers(2, 7 - axes))
    lit = int(rng.integers(side + 1, side**axes))
    corners = np.column_stack(np.unravel_index(rng.permutation(side**axes)[:lit], (side,) * axes))
    points = corners
    while len(points) * lit <= 20_000 and len(points) < log_uniform(rng, 600, 5000):
        points = (side * points[:, None] + corners).reshape(-1, axes)
    return Simulated(points.astype(float), np.log(lit) / np.log(side), "flat")


def vast(rng):
    """Hundreds of dimensions, flat or gently bent, from enough rows to span them or too few."""
    dimension = round(log_uniform(rng, 120, 1250))
    n = int(min(dimension * log_uniform(rng, 0.3, 20), 5000))
    laws = {latents.cube: 3, latents.gaussian: 3, latents.sphere: 1, latents.skewed: 1}
    points = standard(rng, pick(rng, laws)(rng, n, dimension))
    spare = min(int(dimension * rng.choice([0, rng.uniform(0.1, 1.5)])), 1270 - dimension)
    blur = 0.0
    if spare:
        width = points.shape[1] + spare
        points = points @ np.linalg.qr(rng.standard_normal((width, points.shape[1])))[0].T
        if rng.random() < 0.4:
            points += np.sin(points * log_uniform(rng, 1, 10)) * log_uniform(rng, 0.02, 0.25)
        if rng.random() < 0.4:
            deviation = log_uniform(rng, 0.005, 0.3) * np.sqrt(points.var(axis=0).mean())
            points += deviation * rng.standard_normal(points.shape)
            blur = deviation * np.sqrt(2 * width)
    return Simulated(points, dimension, "flat", blur)


def broad(rng):
    """Tens of dimensions under an uneven linear map, at times above a rough remainder."""
    dimension = round(log_uniform(rng, 5, 220))
    n = int(min(dimension * log_uniform(rng, 6, 100) + 100, 3000))
    points = pick(rng, {latents.cube: 1, latents.gaussian: 1})(rng, n, dimension)
    points = (points - points.mean(axis=0)) / points.std()
    width = dimension + int(log_uniform(rng, 1, 150))
    points = points @ np.linalg.qr(rng.standard_normal((width, dimension)))[0].T
    blur = 0.0
    if rng.random() < 0.45:  # no floor, since its spectrum falls, but well below the shape's
        sizes = log_uniform(rng, 0.03, 0.28) * log_uniform(rng, 1, 30) ** -rng.random(width)
        rest = rng.standard_normal((n, width)) * sizes
        points += rest @ np.linalg.qr(rng.standard_normal((width, width)))[0]
        blur = np.sqrt(2 * sizes @ sizes)
    scales = rng.lognormal(0, rng.uniform(0, 0.3), width)
    scales[: rng.integers(0, 5)] *= log_uniform(rng, 0.1, 4)
    return Simulated(points * scales, dimension, "flat", blur)


def coiled(rng):
    """A curve or a sheet wound so tightly that its turns are only a few neighbours apart."""
    n, dimension = int(log_uniform(rng, 400, 4000)), int(rng.choice([1, 1, 2, 2, 2, 3]))
    latent, step = rng.random((n, dimension)), n ** (-1 / dimension)
    turns = log_uniform(rng, 1, np.clip(1 / step / 7, 1.5, 25))
    angle = 2 * np.pi * turns * latent[:, :1]
    pitch = log_uniform(rng, 1.5, 25) * step * (2 * np.pi * turns) ** (1 / dimension)
    radius, height = np.ones((n, 1)), latent[:, 1:] * log_uniform(rng, 1, 6)
    if dimension > 1 and rng.random() < 0.5:  # a ramp rather than a ribbon
        radius, height = rng.uniform(0, 0.5) + latent[:, 1:2], height[:, 1:]
    advance = min(pitch, 2) * turns * latent[:, :1]
    if rng.random() < 0.35 and height.shape[1] == dimension - 1:  # outwards rather than along
        radius, advance = radius + advance, advance[:, :0]
    points = np.hstack([radius * np.cos(angle), radius * np.sin(angle), advance, height])
    points, blur = spoiled(rng, points, rng.uniform(0, 0.62))
    return Simulated(points, dimension, "coiled", blur)
