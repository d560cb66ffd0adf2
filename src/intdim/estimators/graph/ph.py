from dataclasses import replace

import numpy as np

from intdim.arrays import Array
from intdim.estimators.graph._growth import Growth, sampled_lengths, subsample_sizes, tree_length
from intdim.estimators.registry import Fit, register
from intdim.findings import require_between, require_integer
from intdim.neighbors.graphs import spanning_tree, tree_edges
from intdim.neighbors.sample import Sample

# Lists this deep hold nearly every edge of a tree on a quarter of the points.
_DEPTH = 64
# Up to this many points, the trees come from the matrix of all distances.
_FEW_POINTS = 600
_TURNS = 8


@register(
    citation="Schweinhart (2020), Fractal dimension and the persistent homology of random "
    "geometric complexes, Advances in Mathematics",
    needs="distances",
    depth=1,
    least_rows=20,
    most_rows=100_000,
)
def ph(
    sample: Sample,
    *,
    power: float = 1.0,
    smallest: float = 0.25,
    sizes: int = 6,
    draws: int | None = None,
) -> Fit:
    """The persistent-homology dimension: how the minimum spanning tree grows with the points.

    The tree's edges are the lifetimes of 0-dimensional homology, and their sum to the `power`
    grows as n^(1 - power / d). It is averaged over `draws` subsamples at each of `sizes` sizes,
    from the share `smallest` of the points up to all of them. The estimate cannot fall below
    `power`, so lower that for a dust of dimension under 1. By default there are 8 draws on large
    sets, and up to 2,048 on small ones such as a short text, where each draw says little.

    The trees are exact, and memory is linear in n. Unlike in the paper, the rare edges that reach
    a stray point or span a gap between clusters are cut short.
    """
    power = require_between("power", power, 0, 10)
    counts = subsample_sizes(len(sample), smallest, sizes, 5 + 4 * sample.reference.window)
    size = len(sample)
    has_matrix = size <= _FEW_POINTS and not sample.reference.window
    if draws is None:
        draws = int(np.clip(8e6 / size**1.8 if has_matrix else 20_000 / size, 8, 2048))
    if has_matrix:
        lengths = _from_matrix(sample, counts, require_integer("draws", draws, 1), power)
        return Growth(counts, lengths, power).fit(sample.unit)
    lists = sample.neighbors(min(_DEPTH, sample.deepest))
    quiet = replace(sample, runtime=replace(sample.runtime.local(), n_jobs=1))

    def length(kept: Array) -> float:
        return tree_length(spanning_tree(quiet, lists, kept)[2], power)

    return Growth(counts, sampled_lengths(sample, length, counts, draws, 1), power).fit(sample.unit)


def _from_matrix(sample: Sample, counts: Array, draws: int, power: float) -> Array:
    """As `sampled_lengths`. Each random order is read from several starts, so that every point is
    drawn about equally often, which cancels most of the noise that unusual points make."""
    matrix, size = sample.distances(), len(sample)
    orders = sample.rng().random((-(-draws // _TURNS), size)).argsort(axis=1)
    turned = (np.arange(size) + np.arange(_TURNS)[:, None] * size // _TURNS) % size
    orders = orders[:, turned].reshape(-1, size)[:draws]

    def lengths(count: int) -> Array:
        subsets = np.ascontiguousarray(orders[: 1 if count == size else draws, :count])
        return np.broadcast_to(tree_length(tree_edges(matrix, subsets), power), draws)

    return np.column_stack(sample.runtime.map(lengths, counts[::-1].tolist())[::-1])[None]
