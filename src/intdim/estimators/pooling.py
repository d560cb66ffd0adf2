"""Smoothing of local values, and ways from them to one dimension, open to every local method."""

from dataclasses import replace

import numpy as np

from intdim.arrays import Array
from intdim.estimators.registry import Fit
from intdim.estimators.sampling import spread_of_local
from intdim.findings import InputError, require_choice, require_integer
from intdim.neighbors.blocks import distance_block
from intdim.neighbors.sample import Sample
from intdim.runtime import spans

DEFAULTS = {"aggregate": None, "smooth": None}

_DEPTH_ANCHORS = 500
_CELLS_PER_BLOCK = 1 << 21


def repool(fit: Fit, sample: Sample, *, aggregate: str | None, smooth: int | None = None) -> Fit:
    """`aggregate=None` keeps the method's own pooling; smoothed values pool by their mean.

    `aggregate="depth"` averages over the deeper half of the points, away from the edge that pulls
    estimates down (Carter, Hero and Raich 2007). `smooth=m` filters each value with those of its
    m nearest neighbours (Carter and Hero 2008), which voids the method's per-point intervals.
    """
    if aggregate is None and smooth is None:
        return fit
    assert fit.local is not None
    pools = ("harmonic", "mean", "median", "depth")
    pool = "mean" if aggregate is None else require_choice("aggregate", aggregate, pools)
    if np.isnan(fit.local).all():
        return replace(fit, dimension=np.nan)
    if smooth is None:
        return replace(fit, dimension=_pooled(fit.local, sample, pool), bounds=None)

    local = smoothed(fit.local, sample, require_integer("smooth", smooth, 1))
    dimension = _pooled(local, sample, pool)
    # Stored lists cannot be split and rerun, and smoothed values scatter too little to judge by.
    bounds = spread_of_local(dimension, fit.local, sample, False) if sample.points is None else None
    return replace(fit, dimension=dimension, local=local, local_bounds=None, bounds=bounds)


def smoothed(local: Array, sample: Sample, k: int) -> Array:
    """The majority among a point and its k nearest for whole numbers, else their median.

    Both keep the border between two manifolds sharp. A point without a value stays without one.
    The neighbours are the nearest in the metric, not along the graph as in the paper.
    """
    if not sample.lists_itself:
        raise InputError(
            "smooth needs the values at each point's neighbours, so it takes no queries, and "
            "only neighbour lists of rows searched among themselves, with their indices."
        )
    indices = sample.neighbors(k).numbers
    valid, padded, result = np.flatnonzero(~np.isnan(local)), np.append(local, np.nan), local.copy()
    whole = np.array_equal(local[valid], np.round(local[valid]))
    for span in spans(len(valid), _CELLS_PER_BLOCK // (k + 1)):
        rows = valid[span]
        votes = np.column_stack([local[rows], padded[indices[rows]]])
        result[rows] = _majority(votes) if whole else np.nanmedian(votes, axis=1)
    return result


def spatial_depth(sample: Sample) -> Array:
    """One less the length of the mean unit vector from each centre to the points.

    It is 1 in the middle of a symmetric cloud and nears 0 outside it. A seeded 500 points stand
    for a larger set.
    """
    if sample.points is None or not sample.points.euclidean:
        raise InputError('aggregate="depth" needs coordinates, in the Euclidean or cosine metric.')
    count = min(sample.size, _DEPTH_ANCHORS)
    anchors = sample.points.take(np.sort(sample.rng().choice(sample.size, count, replace=False)))
    origin = np.median(anchors.coordinates(), axis=0)
    positions, depth = anchors.coordinates() - origin, np.empty(len(sample))
    for span in spans(len(sample), _CELLS_PER_BLOCK // max(count, anchors.columns)):
        centres = sample.centres.take(span)
        lengths = distance_block(centres, anchors, sample.runtime)
        apart = lengths > anchors.rounding
        weights = np.divide(1, lengths, out=np.zeros_like(lengths), where=apart)
        pull = weights @ positions - weights.sum(axis=1)[:, None] * (centres.coordinates() - origin)
        depth[span] = 1 - np.maximum(np.linalg.norm(pull, axis=1) - (~apart).sum(axis=1), 0) / count
    return depth


def _pooled(local: Array, sample: Sample, pool: str) -> float:
    valid = ~np.isnan(local)
    values = local[valid]
    if pool == "depth":
        depth = spatial_depth(sample)[valid]
        values = values[depth >= np.median(depth)]
        return float(np.minimum(values, 10 * np.median(values)).mean())
    if pool == "harmonic":
        return float(1 / np.mean(1 / values))
    return float(np.mean(values) if pool == "mean" else np.median(values))


def _majority(votes: Array) -> Array:
    """Each row's commonest value, the smallest on a tie; NaN equals nothing, so it never wins."""
    votes, places = np.sort(votes, axis=1), np.arange(votes.shape[1])
    starts = np.where(np.diff(votes, axis=1, prepend=np.nan) == 0, 0, places)
    run_lengths = places - np.maximum.accumulate(starts, axis=1)
    return votes[np.arange(len(votes)), run_lengths.argmax(axis=1)]
