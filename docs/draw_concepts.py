"""The pictures of concepts.md, saved in the current folder. `refresh.py` calls this."""

import numpy as np
from matplotlib import pyplot
from matplotlib.patches import Circle

import intdim


def shapes(rng: np.random.Generator):
    turn, height = rng.uniform(4.7, 14, 1500), rng.uniform(-9, 9, 1500)
    sets = {
        "a wire": np.c_[np.cos(1.5 * turn), np.sin(1.5 * turn), turn / 4],
        "a rolled sheet": np.c_[turn * np.cos(turn), turn * np.sin(turn), height],
        "a solid block": rng.random((1500, 3)),
    }
    figure = pyplot.figure(figsize=(7.5, 2.6), layout="constrained")
    for place, (name, points) in enumerate(sets.items(), 1):
        ax = figure.add_subplot(1, 3, place, projection="3d")
        ax.scatter(*points.T, c=points[:, 0] if "block" in name else turn, s=3, depthshade=False)
        ax.view_init(elev=62 if "sheet" in name else 18)
        ax.set_title(f"{name}: dimension {intdim.estimate(points).dimension:.0f}", size="medium")
        ax.set_axis_off()
    return figure


def neighbours(rng: np.random.Generator):
    along = np.linspace(-2.6, 2.6, 26) + rng.normal(0, 0.02, 26)
    grid = np.mgrid[-2.6:2.7:0.4, -2.2:2.3:0.4].reshape(2, -1).T
    sets = {
        "on a line": np.c_[along, 0.3 * np.sin(along)],
        "on a surface": grid + rng.normal(0, 0.07, grid.shape),
    }
    figure, axes = pyplot.subplots(1, 2, figsize=(6.4, 2.8), layout="constrained")
    for ax, (name, points) in zip(axes, sets.items(), strict=True):
        ring = np.digitize(np.hypot(*points.T), [1, 2])
        ax.scatter(*points.T, c=np.array(["C1", "C0", "0.75"])[ring], s=12)
        for radius, colour in ((1, "C1"), (2, "C0")):
            ax.add_patch(Circle((0, 0), radius, fill=False, color=colour))
        ax.set_title(f"{name}: {np.sum(ring < 1)} points, then {np.sum(ring < 2)}", size="medium")
        ax.set(aspect="equal", ylim=(-2.4, 2.4))
        ax.set_axis_off()
    return figure


def scale(rng: np.random.Generator):
    angle = rng.uniform(0, 2 * np.pi, 3000)
    ring = np.c_[np.cos(angle), np.sin(angle), 0 * angle] + rng.normal(0, 0.025, (3000, 3))
    figure, (left, right) = pyplot.subplots(
        1, 2, figsize=(7.5, 2.8), width_ratios=(2, 3), layout="constrained"
    )
    left.scatter(*ring[:, :2].T, s=1)
    left.set_aspect("equal")
    intdim.profile(ring).plot(right)
    return figure


def parts(rng: np.random.Generator):
    radius, angle = np.sqrt(rng.random(1200)), rng.uniform(0, 2 * np.pi, 1200)
    disc = np.c_[radius * np.cos(angle), radius * np.sin(angle)]
    points = np.vstack([disc, np.c_[rng.uniform(1, 3, 300), np.zeros(300)]])
    figure, axes = pyplot.subplots(1, 2, figsize=(7.5, 2.1), layout="constrained")
    for ax, k in zip(axes, (None, 20), strict=True):
        values = intdim.estimate_local(points, k=k).dimension
        dots = ax.scatter(*points.T, c=values, s=4, vmin=0.5, vmax=3)
        ax.set_title(f"estimate_local(X{f', k={k}' if k else ''})", size="medium")
        ax.set_aspect("equal")
        ax.set_axis_off()
    figure.colorbar(dots, ax=axes, label="local dimension", ticks=[1, 2, 3])
    return figure


def bias(rng: np.random.Generator):
    cubes = {size: rng.random((1000, size)) for size in (2, 10, 20, 30, 40)}
    figure, ax = pyplot.subplots(figsize=(5, 3), layout="constrained")
    ax.axline((0, 0), slope=1, color="0.6", linewidth=1, label="the truth")
    for method in ("auto", "twonn", "mle"):
        found = intdim.estimate_each(cubes, method).dimension
        ax.plot(list(cubes), found, "o-", markersize=4, label=method)
    ax.set(xlabel="true dimension", ylabel="estimate")
    ax.legend(frameon=False)
    return figure


def draw_concepts() -> None:
    for draw in (shapes, neighbours, scale, parts, bias):
        draw(np.random.default_rng(0)).savefig(f"concepts-{draw.__name__}.png")
