"""Data of known dimension, for tests."""

import numpy as np
from scipy.spatial.distance import cdist


def rotated(points, columns, seed=1):
    basis = np.linalg.qr(np.random.default_rng(seed).normal(size=(columns, points.shape[1])))[0]
    return points @ basis.T


def gaussian(dimension=3, n=1000, columns=20, seed=0):
    return rotated(np.random.default_rng(seed).normal(size=(n, dimension)), columns)


def cube(dimension, n=1000, columns=10, seed=0):
    return rotated(np.random.default_rng(seed).random((n, dimension)), columns)


def sphere(dimension, n=1000, columns=12, seed=0):
    points = np.random.default_rng(seed).normal(size=(n, dimension + 1))
    return rotated(points / np.linalg.norm(points, axis=1, keepdims=True), columns)


def lattice(*sides):
    return np.indices(sides).reshape(len(sides), -1).T.astype(float)


def exact_law(dimension, k, rows, seed=0):
    """Lists whose first k - 1 distances follow P(r <= x) = x^dimension, and whose last is 1."""
    inner = np.sort(np.random.default_rng(seed).random((rows, k - 1)), axis=1) ** (1 / dimension)
    return np.column_stack([inner, np.ones(rows)])


def codes(result):
    return {finding.code for finding in result.findings}


def true_distances(a, b, metric):
    if metric == "periodic":
        gaps = (np.abs(row - b) % (2 * np.pi) for row in a)
        return np.array([np.linalg.norm(np.minimum(g, 2 * np.pi - g), axis=1) for g in gaps])
    if metric in ("cosine", "correlation"):
        a, b = (x - (metric == "correlation") * x.mean(axis=1, keepdims=True) for x in (a, b))
        return cdist(*(x / np.linalg.norm(x, axis=1, keepdims=True) for x in (a, b)))
    if metric == "jaccard":
        a, b = a != 0, b != 0
    return cdist(a, b, "cityblock" if metric == "manhattan" else metric)


def gene_counts(seed, programmes=4, cells=800, genes=300):
    rng = np.random.default_rng(seed)
    drive = rng.normal(size=(cells, programmes)) @ rng.normal(0, 0.35, (programmes, genes))
    means = np.exp(drive + rng.normal(0.5, 1, genes) + rng.normal(0, 0.4, (cells, 1)))
    return rng.negative_binomial(6, 6 / (6 + means))


def log_normalized(counts):
    return np.log1p(1e4 * counts / counts.sum(axis=1, keepdims=True))
