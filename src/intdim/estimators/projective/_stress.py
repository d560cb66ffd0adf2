"""Iterative scalings. Each stress improves a starting embedding and returns its squared loss."""

import numpy as np

from intdim.arrays import Array
from intdim.estimators.shared.scaling import embedded_distances


def kruskal(distances: Array, start: Array, rng: np.random.Generator) -> float:
    """Only the order of the distances matters."""
    from sklearn.manifold import smacof

    options = {"n_components": start.shape[1], "n_init": 1, "max_iter": 40, "eps": 1e-5}
    return smacof(distances, metric=False, init=start, normalized_stress=True, **options)[1] ** 2


def sammon(distances: Array, start: Array, rng: np.random.Generator) -> float:
    """Each squared error is divided by its distance."""
    from scipy.optimize import minimize

    weights = _ratio(np.full_like(distances, 1 / distances.sum()), distances)

    def loss(flat: Array) -> tuple[float, Array]:
        points = flat.reshape(start.shape)
        embedded = embedded_distances(points)
        errors = embedded - distances
        pulls = weights * errors
        return np.vdot(pulls, errors), 4 * _pushed(_ratio(pulls, embedded), points).ravel()

    options = {"maxiter": 60, "gtol": 0, "ftol": 1e-7}
    return float(minimize(loss, start.ravel(), jac=True, method="L-BFGS-B", options=options).fun)


def curvilinear(distances: Array, start: Array, rng: np.random.Generator) -> float:
    """Only pairs that are close in the embedding matter, so that a set may unroll or tear."""
    points, sweeps = start.copy(), 25
    reaches = np.geomspace(distances.max(), np.quantile(distances[distances > 0], 0.1), sweeps)
    for step, reach in zip(np.geomspace(0.5, 0.02, sweeps), reaches, strict=True):
        for pinned in rng.permutation(len(points)):
            offsets = points - points[pinned]
            lengths = np.sqrt(np.vecdot(offsets, offsets))
            stretch = _ratio(distances[pinned] - lengths, lengths) * (lengths <= reach)
            points += step * stretch[:, None] * offsets
    embedded = embedded_distances(points)
    near = embedded <= reaches[-1]
    return float(np.sum((distances - embedded)[near] ** 2) / np.sum(distances[near] ** 2))


def bennett(distances: Array, points: Array, near: Array) -> Array:
    """Flatten `points`: spread their distances, then restore those of the `near` pairs."""
    links = near.astype(float)
    # Restoring moves points as little as it can, or it would undo the spreading.
    inertia = 0.05 * links.sum(axis=1).mean()
    relax = np.linalg.inv(np.diag(links.sum(axis=1) + inertia) - links)
    pairs, best, step = distances > 0, 0.0, 0.2
    for _ in range(300):
        embedded = embedded_distances(points)
        mean = embedded[pairs].mean()
        variation = embedded[pairs].std() / mean
        if variation < best * (1 + 1e-5):
            break
        best = variation
        # Spreading faster than the links recover would stretch any set into a line.
        strain = np.linalg.norm((embedded - distances)[near]) / np.linalg.norm(distances[near])
        step *= 0.7 if strain > 0.05 else 1
        points = points + step * _pushed(_ratio(embedded - mean, embedded), points) / len(points)
        for _ in range(4):
            wanted = _ratio(links * distances, embedded_distances(points))
            points = relax @ (_pushed(wanted, points) + inertia * points)
    return points


def _pushed(weights: Array, points: Array) -> Array:
    """For each i, the sum over j of weights[i, j] (y_i - y_j)."""
    return weights.sum(axis=1, keepdims=True) * points - weights @ points


def _ratio(above: Array, below: Array) -> Array:
    return np.divide(above, below, out=np.zeros_like(above), where=below > 0)
