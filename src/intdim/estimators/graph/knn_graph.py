from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np

from intdim.arrays import Array
from intdim.estimators.graph._growth import (
    Growth,
    log_ball_volume,
    rank_weights,
    sampled_lengths,
    subsample_sizes,
)
from intdim.estimators.registry import Fit, register
from intdim.estimators.shared.guards import outlier_fence
from intdim.findings import InputError, require_between
from intdim.neighbors.sample import Sample


def _depth(options: Mapping[str, Any]) -> int:
    """Deep enough that the smallest subsample keeps k entries in all but about 1 list in 1,000."""
    k, share = options["k"], require_between("smallest", options["smallest"], 0, 1)
    return int(np.ceil((k + 3.3 * np.sqrt(k * (1 - share)) + 3 * (1 - share)) / share))


@register(
    citation="Costa and Hero (2004), Learning intrinsic dimension and intrinsic entropy of "
    "high-dimensional datasets, EUSIPCO",
    needs="neighbors",
    depth=_depth,
    least_k=1,
    least_rows=10,
)
def knn_graph(
    sample: Sample,
    *,
    k: int = 5,
    power: float = 1.0,
    smallest: float = 0.5,
    sizes: int = 8,
    draws: int | None = None,
    repeats: int = 1,
) -> Fit:
    """How the total length of the k-nearest-neighbour graph grows with the number of points.

    The sum of edge lengths to the `power` grows as n^(1 - power / d). It is fitted over `sizes`
    subsample sizes, from the share `smallest` of the points up to all of them; the authors' last
    ten sizes below n make the slope erratic. The intercept gives the Renyi entropy of order
    1 - power / d, which `details` holds in nats, for the nearest whole d and a Euclidean metric.

    By default each length is its exact mean over all subsamples, read from one deeper search.
    The papers average `draws` random subsamples, and then `repeats` such estimates: kNNG1 is
    draws=10, and kNNG2 is draws=1, repeats=10. Edges from stray points are left out, and the
    estimate is not rounded.
    """
    power, n = require_between("power", power, 0, 10), sample.size
    lists = sample.neighbors(min(_depth({"k": k, "smallest": smallest}), sample.deepest))
    counts = subsample_sizes(n, smallest, sizes, k + 1)
    usual = lists.distances[:, k - 1] <= outlier_fence(lists.distances[:, k - 1])
    edges = lists.distances**power

    def length(kept: Array) -> float:
        rows = np.flatnonzero(kept & usual)
        present, lengths = kept[lists.numbers[rows]], edges[rows]
        present &= np.cumsum(present, axis=1, dtype=np.int32) <= k
        total = np.sum(lengths, where=present) + (k - present.sum(axis=1)) @ lengths[:, -1]
        return float(total * kept.sum() / len(rows))

    if draws is None:
        if repeats != 1:
            raise InputError("repeats counts random estimates, so give draws as well.")
        weights = rank_weights(n, tuple(counts), k, lists.k)
        lengths = (n * edges.mean(axis=0, where=usual[:, None]) @ weights)[None, None]
    elif sample.points is None:
        raise InputError("Random draws need the points; leave draws out for neighbour lists.")
    else:
        lengths = sampled_lengths(sample, length, counts, draws, repeats)
    # Lists that do not say how many points were searched leave the density unknown.
    constant = partial(_log_constant, k, power) if sample.is_counted else None
    return Growth(counts, lengths, power).fit(sample.unit, constant)


def _log_constant(k: int, power: float, dimension: int) -> float:
    """At unit density the ball out to the j-th neighbour has a Gamma(j) volume."""
    from scipy.special import poch

    moments = poch(np.arange(1, k + 1), power / dimension).sum()
    return float(np.log(moments) - power / dimension * log_ball_volume(dimension))
