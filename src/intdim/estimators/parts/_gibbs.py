"""Hidalgo's Gibbs sampler, on lists of links rather than a matrix of them."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from intdim.arrays import Array
from intdim.kernels import kernel


@dataclass(frozen=True, eq=False)
class Model:
    """`ratios` are ln(r2 / r1). A link joins a point to each of its k nearest, in both directions.

    `costs[m]` is what the normalising term loses when a class of m points gains one more.
    """

    ratios: Array
    links: sparse.csr_array
    coupling: float
    costs: Array

    @classmethod
    def of(cls, distances: Array, numbers: Array, xi: float) -> "Model":
        n, k = numbers.shape
        links = adjacency(numbers)
        costs = np.diff(np.arange(1, n + 1) * log_normalizers(n, k, xi), prepend=0)
        ratios = np.log(distances[:, 1] / distances[:, 0])
        return cls(ratios, (links + links.T).tocsr(), float(np.log(xi / (1 - xi))), costs)

    def votes(self, labels: Array, classes: int, sweeps: int, rng: np.random.Generator) -> Array:
        """How often each point held each label, in the second half of a chain from `labels`."""
        labels = labels.copy()
        votes, points = np.zeros((len(labels), classes), np.int32), np.arange(len(labels))
        links = self.links.indptr, self.links.indices, self.coupling * self.links.data
        for sweep in range(sweeps):
            sizes = np.bincount(labels, minlength=classes)
            dimensions = rng.gamma(1 + sizes) / (1 + np.bincount(labels, self.ratios, classes))
            priors = np.log(rng.dirichlet(1 + sizes) * dimensions)
            draws = rng.random(len(labels))
            _relabel(labels, sizes, self.ratios, *links, self.costs, priors, dimensions, draws)
            if 2 * sweep + 1 >= sweeps:
                votes[points, labels] += 1
        return votes


def adjacency(numbers: Array) -> sparse.csr_array:
    n, k = numbers.shape
    return sparse.csr_array((np.ones(n * k), numbers.ravel(), np.arange(0, n * k + 1, k)), (n, n))


def log_normalizers(n: int, k: int, xi: float) -> Array:
    """ln Z(m) for m = 1..n: the weight of all the ways to pick k neighbours, from a class of m."""
    from scipy.special import binom

    m = np.arange(1, n + 1)
    terms = (
        binom(m - 1, t) * binom(n - m, k - t) * xi**t * (1 - xi) ** (k - t) for t in range(k + 1)
    )
    return np.log(sum(terms))


@kernel
def _relabel(
    labels: Array,
    sizes: Array,
    ratios: Array,
    starts: Array,
    others: Array,
    pulls: Array,
    costs: Array,
    priors: Array,
    dimensions: Array,
    draws: Array,
) -> None:
    classes = len(sizes)
    weights = np.empty(classes)
    for point in range(len(labels)):
        sizes[labels[point]] -= 1
        for c in range(classes):
            weights[c] = priors[c] - dimensions[c] * ratios[point] - costs[sizes[c]]
        for link in range(starts[point], starts[point + 1]):
            weights[labels[others[link]]] += pulls[link]
        top, total = weights.max(), 0.0
        for c in range(classes):
            total += np.exp(weights[c] - top)
            weights[c] = total
        label = 0
        while weights[label] < draws[point] * total:
            label += 1
        labels[point] = label
        sizes[label] += 1
