"""Pictures drawn from a few continuous factors: shapes that move, turn, grow and change tone."""

import numpy as np
from latents import log_uniform
from scipy import ndimage
from sources import training_sources
from steps import Simulated, spoiled

POSE = ("x", "y", "size", "angle", "stretch", "shear", "tone", "hue", "form")


def ellipse(rng):
    return lambda x, y, form, soft: edge(1 - np.hypot(x, y * (1 + 0.5 * form * np.tanh(x))), soft)


def box(rng):
    return lambda x, y, form, soft: (
        edge(1 - np.abs(x), soft) * edge(1 + 0.5 * form * x - np.abs(y), soft)
    )


def spot(rng):
    power = np.float32(rng.uniform(0.7, 2))
    return lambda x, y, form, soft: np.exp(-((x * x + y * y + 1e-3) ** (power * (1 + form / 3))))


def ring(rng):
    return lambda x, y, form, soft: edge(0.3 + 0.15 * form - np.abs(np.hypot(x, y) - 0.9), soft)


def polygon(rng):
    turns = 2 * np.pi * np.arange(sides := rng.integers(3, 7)) / sides
    normals = np.float32([np.cos(turns), np.sin(turns)]).T

    def paint(x, y, form, soft):
        reach = np.maximum.reduce([a * x + b * y for a, b in normals[1:]])
        return edge(0.7 - np.maximum(reach, x * (1 + form / 2)), soft)

    return paint


def grating(rng):
    waves = np.float32(rng.uniform(1.5, 4))
    return lambda x, y, form, soft: np.exp(-(x * x + y * y) / 2) * np.cos(waves * x + 2 * form)


def photograph(rng):
    patches = training_sources()["grey patches"]
    contrast = patches[rng.integers(len(patches), size=8)]
    patch = ndimage.gaussian_filter(contrast[contrast.std(axis=1).argmax()].reshape(16, 16), 0.8)
    patch = ndimage.zoom((patch - patch.min()) / np.ptp(patch), 6).astype(np.float32)

    def paint(x, y, form, soft):
        shown = ndimage.map_coordinates(patch, [48 + 24 * x, 48 + 24 * y], order=1, mode="nearest")
        return np.abs(shown) ** (1 + form / 2) * edge(1.7 - np.hypot(x, y), soft)

    return paint


def edge(depth, soft):
    return (1 + np.tanh(depth / soft)) / 2


FIGURES = (ellipse, box, spot, ring, polygon, grating, photograph)


def random_scene(rng, dimension, side):
    """A function from factors between -1 and 1 to pictures, and the name of its figure."""
    figure = FIGURES[rng.integers(len(FIGURES))]
    count = int(np.clip(np.ceil(dimension / rng.uniform(1.5, 7)), -(-dimension // 6), 5))
    colours = 3 if side <= 18 and rng.random() < 0.3 else 1
    chances = np.tile([4, 4, 3, 3, 1.5, 0.4, 2, 2 * (colours > 1), 1], count)
    chances = np.append(chances, 0.7)  # the background's tone
    varied = rng.choice(len(chances), dimension, replace=False, p=chances / chances.sum())
    painters = [figure(rng) for _ in range(count)]
    size = log_uniform(rng, 0.22, 0.6) / count**0.3
    travel = min(size * log_uniform(rng, 0.4, 3), 1.05 - size)
    turn = rng.choice([rng.uniform(0.4, 1.5), np.pi / 2, np.pi])
    reach = np.r_[np.tile([travel, travel, 1, turn, 1, 1, 1, 1, 1], count), 1]
    reach[2::9] *= rng.uniform(0.2, 0.6)
    reach[4::9] *= rng.uniform(0.2, 0.5)
    homes = rng.uniform(-1, 1, (count, 2)) * (count > 1) * max(0.9 - size - travel / 2, 0.2)
    aspects, starts = rng.uniform(0, 0.5, count), rng.uniform(0, 7, count)
    soft = log_uniform(rng, 0.25, 1.6) * 2 / side / size
    tints = rng.uniform(0, 7, (count, 1)) + 2 * np.pi / 3 * np.arange(colours)
    overlay, shading = rng.random() < 0.5, rng.choice([0, 0, rng.uniform(0.1, 0.5)])
    across, down = (axis.ravel() for axis in np.meshgrid(*[np.linspace(-1, 1, side)] * 2))

    def render(factors):
        settings = np.zeros((len(reach), len(factors), 1), np.float32)
        settings[varied] = (factors * reach[varied]).T[..., None]
        picture = np.zeros((colours, len(factors), side * side), np.float32) + 0.12 * settings[-1]
        for number, paint in enumerate(painters):
            pose = dict(zip(POSE, settings[9 * number :], strict=False))
            x = np.float32(across - homes[number, 0]) - pose["x"]
            y = np.float32(down - homes[number, 1]) - pose["y"]
            angle = pose["angle"] + np.float32(starts[number])
            x, y = np.cos(angle) * x + np.sin(angle) * y, np.cos(angle) * y - np.sin(angle) * x
            scale = np.exp(-pose["size"]) / np.float32(size)
            stretch = np.exp(pose["stretch"] + np.float32(aspects[number]))
            x, y = (x + pose["shear"] / 2 * y) * scale / stretch, y * scale * stretch
            cover = paint(x, y, pose["form"], np.float32(soft))
            tone = (1 + 0.45 * pose["tone"]) * (1 + np.float32(shading) * np.tanh(x))
            for layer, tint in zip(picture, np.float32(tints[number]), strict=True):
                colour = tone * (1 + (colours > 1) * 0.8 * np.cos(tint + 2 * pose["hue"]))
                layer += cover * (colour - layer * overlay)
        return np.hstack(picture)

    return render, figure.__name__


def shows_every_factor(rng, render, dimension):
    """By the Jacobian at a few places: no factor may repeat another, or hardly move a pixel."""
    places = rng.uniform(-1, 1, (7, 1, dimension))
    moved = places + 0.01 * np.eye(dimension + 1, dimension, -1)
    pictures = render(moved.reshape(-1, dimension)).reshape(7, dimension + 1, -1)
    sizes = np.linalg.svd(pictures[:, 1:] - pictures[:, :1], compute_uv=False)
    return sizes[:, 0].min() > 1e-3 and np.median(sizes[:, -1] / sizes[:, 0]) > 0.07


def pictures(rng):
    n = int(log_uniform(rng, *((70, 700) if rng.random() < 0.2 else (700, 4000))))
    dimension = round(log_uniform(rng, 1, min(14, n / 40)) if rng.random() < 0.6 else 0)
    dimension = dimension or int(rng.integers(2, 8))
    side = int(rng.integers(12, 21) if rng.random() < 0.93 else rng.integers(24, 33))
    while True:
        render, family = random_scene(rng, dimension, side)
        if shows_every_factor(rng, render, dimension):
            break
    factors = rng.uniform(-1, 1, (n, dimension))
    if rng.random() < 0.15:
        factors = rng.normal(0, 0.45, factors.shape)
    points, blur, kind = render(factors).astype(float), 0.0, rng.random()
    if kind < 0.25:
        step = np.ptp(points) / rng.choice([255, 255, 63])
        points = np.round(points / step) * step
    elif kind < 0.4:
        points, blur = spoiled(rng, points, rng.uniform(0.11, 0.45))
    return Simulated(points, dimension, family, blur)
