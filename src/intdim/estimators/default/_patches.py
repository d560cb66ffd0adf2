"""Cover a set with small Gaussian patches, each of which comes to lie on one manifold.

A patch that holds a single manifold is thin where a mixed one is thick, and so far likelier. Moving
each point to the patch that explains it best therefore parts manifolds even where they cross, or
lie in each other's span.
"""

from dataclasses import dataclass
from functools import partial
from statistics import median
from typing import Any

import numpy as np

from intdim.arrays import Array
from intdim.neighbors.sample import Sample
from intdim.runtime import Runtime

_NEIGHBORS = 12
_USUAL_SIZE, _LEAST_SIZE = 64, 14
_ROUNDS = 14
# The gain in mean log density, for each dimension, at which points only swap between equals.
_SETTLED = 0.025
_RIDGES = np.geomspace(1e-7, 1, 11)
_OVERSHADOWED, _LAYERS = 0.7, 4


@dataclass(frozen=True, eq=False)
class Patch:
    """A Gaussian with the variance `ridge` in all directions, and more along `axes`."""

    mean: Array
    axes: Array
    ridge: float
    peak: float

    def log_density(self, points: Array) -> Array:
        offsets = points - self.mean
        along = offsets @ self.axes
        squares = np.einsum("ij,ij->i", offsets, offsets) - np.einsum("ij,ij->i", along, along)
        return self.peak - squares / (2 * self.ridge)


@dataclass(frozen=True, eq=False)
class Cover:
    """`owners` gives each point's patch, and `fits` its log density under the patches near it.

    `graph` links neighbours. `slopes` are each point's rough estimate of 1 / dimension.
    """

    patches: list[Patch]
    owners: Array
    fits: Array
    graph: Any
    slopes: Array


def cover(points: Array, runtime: Runtime) -> Cover:
    """For distinct points in random order."""
    distances, numbers, nearest = _lists_by_density(points, runtime)
    graph = _links(np.hstack([numbers, nearest]), 1.0)
    graph = graph + graph.T
    fit_patch = partial(_fitted, points, linked=np.split(graph.indices, graph.indptr[1:-1]))
    owners, made = _first_owners(distances, numbers), dict[bytes, tuple[Patch, Array, Array]]()
    slopes, before = np.log(distances[:, -1:] / distances[:, :-1]).mean(axis=1), -np.inf
    for _ in range(_ROUNDS):
        groups = [np.flatnonzero(owners == number) for number in np.unique(owners)]
        groups = [group for group in groups if len(group) >= _LEAST_SIZE] or [owners.argsort()]
        new = {group.tobytes(): group for group in groups if group.tobytes() not in made}
        made.update(zip(new, runtime.local().map(fit_patch, list(new.values())), strict=True))
        fits = np.full((len(groups), len(points)), -np.inf)
        for row, members in zip(fits, groups, strict=True):
            _, near, densities = made[members.tobytes()]
            row[near] = densities
        patches = [made[members.tobytes()][0] for members in groups]
        # The points that their surroundings explain worst may belong to a patch farther off.
        usual = np.array([median(fit[g].tolist()) for fit, g in zip(fits, groups, strict=True)])
        owners, best = fits.argmax(axis=0), fits.max(axis=0)
        shortfall = usual[owners] - best
        lost = np.flatnonzero(shortfall >= np.quantile(shortfall, 0.97, method="lower"))
        strays = points[lost]
        farther = [patch.log_density(strays) for patch in patches]
        fits[:, lost] = np.where(np.isinf(fits[:, lost]), farther, fits[:, lost])
        owners[lost], best[lost] = fits[:, lost].argmax(axis=0), fits[:, lost].max(axis=0)
        gain, before = np.clip(best - before, -100, 100).mean(), best
        if gain * slopes.mean() < _SETTLED:
            break
    return Cover(patches, owners, fits, graph, slopes)


def _lists_by_density(points: Array, runtime: Runtime) -> tuple[Array, Array, Array]:
    """Distances and numbers of neighbours of like density, and the numbers of the truly nearest.

    In many dimensions, a wide cloud's points are all nearer to a tight cloud than to each other.
    Such points are searched again among themselves.
    """
    lists = Sample.of(points, runtime).neighbors(_NEIGHBORS)
    distances, numbers, rows = lists.distances.copy(), lists.numbers.copy(), np.arange(len(points))
    for _ in range(_LAYERS):
        radii = distances[:, -1]
        rows = rows[np.median(radii[numbers[rows]], axis=1) < _OVERSHADOWED * radii[rows]]
        if len(rows) < max(_USUAL_SIZE, len(points) / 20):
            break
        again = Sample.of(points[rows], runtime).neighbors(_NEIGHBORS)
        distances[rows], numbers[rows] = again.distances, rows[again.numbers]
    return distances, numbers, lists.numbers


def _links(numbers: Array, weights: Array | float) -> Any:
    from scipy.sparse import csr_array

    starts = np.arange(len(numbers) + 1) * numbers.shape[1]
    entries = np.broadcast_to(weights, numbers.shape).ravel().copy(), numbers.ravel(), starts
    return csr_array(entries, shape=(len(numbers),) * 2)


def _first_owners(distances: Array, numbers: Array) -> Array:
    """The nearest seed along the graph, where steps across a change of density count long."""
    from scipy.sparse.csgraph import dijkstra

    radii = distances[:, -1]
    ratios = radii[:, None] / radii[numbers]
    costs = _links(
        numbers, (0.3 + distances / radii[:, None]) * np.maximum(ratios, 1 / ratios) ** 3
    )
    seeds = np.arange(max(len(radii) // _USUAL_SIZE, 1))
    while True:
        _, _, owners = dijkstra(
            costs, directed=False, indices=seeds, return_predecessors=True, min_only=True
        )
        unreached = np.flatnonzero(owners < 0)
        if len(unreached) < _LEAST_SIZE:
            return owners
        seeds = np.r_[seeds, unreached[: len(unreached) // _USUAL_SIZE + 1]]


def _fitted(points: Array, members: Array, linked: list[Array]) -> tuple[Patch, Array, Array]:
    """The patch, the points in or beside it, and their log densities.

    Each member is judged by the fit without it, which also chooses the ridge.
    """
    cloud, count = points[members], len(members)
    mean, columns = cloud.mean(axis=0), points.shape[1]
    cloud -= mean
    squares, vectors = np.linalg.eigh(cloud.T @ cloud if count > columns else cloud @ cloud.T)
    kept = squares > 1e-11 * squares[-1]
    squares, vectors = squares[kept], vectors[:, kept]
    axes = vectors if count > columns else cloud.T @ (vectors / np.sqrt(squares))
    ridges = _RIDGES * squares.sum() / columns
    leverages = np.square(cloud @ axes) @ (1 / (squares[:, None] + ridges)) * count / (count - 1)
    spare = np.maximum(1 - leverages, 1e-12)
    volumes = np.log(squares[:, None] + ridges).sum(axis=0) + (columns - len(squares)) * np.log(
        ridges
    )
    peaks = np.log(count) - (volumes - columns * np.log(count)) / 2
    left_out = peaks - (np.log(spare) + count * leverages / spare) / 2
    # The worst few may belong to another manifold, and must not make this patch thick.
    best = np.sort(left_out, axis=0)[count // 10 :].sum(axis=0).argmax()
    scaled = axes * np.sqrt(squares / (squares + ridges[best]))
    patch = Patch(mean, scaled, ridges[best] / count, peaks[best])

    is_beside = np.zeros(len(points), bool)
    is_beside[np.concatenate([linked[member] for member in members.tolist()])] = True
    is_beside[members] = False
    beside = np.flatnonzero(is_beside)
    return (
        patch,
        np.concatenate([members, beside]),
        np.concatenate([left_out[:, best], patch.log_density(points[beside])]),
    )
