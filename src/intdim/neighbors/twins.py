"""Near-copies among a query's neighbours, which its own distances do not show.

Only the listed points are examined, so the cost and the answer are the same for a set of any size,
in memory or streamed.
"""

from dataclasses import replace

import numpy as np

from intdim.arrays import Array
from intdim.data.points import Points
from intdim.findings import InputError
from intdim.neighbors.distance import distances_within
from intdim.neighbors.lists import Neighbors
from intdim.neighbors.near_copies import SCREEN_DEPTH, near_copy_counts, near_copy_leaders
from intdim.neighbors.sample import PointSample, Sample
from intdim.runtime import spans

_GLANCE_LISTS, _GLANCE_DEPTH, _SUSPECT_SHARE = 16, 8, 0.02
_CELLS_PER_BATCH = 1 << 24


def has_twins(sample: Sample, lists: Neighbors) -> bool:
    """Whether a few of the lists hold any. Twins too rare for that do little harm."""
    few = lists.cut(SCREEN_DEPTH, slice(None, None, (len(lists) - 1) // _GLANCE_LISTS + 1))
    few = few.cut(few.k, np.isfinite(few.distances[:, -1]))
    if few.k < SCREEN_DEPTH or not len(few):
        return False
    inner = few.cut(_GLANCE_DEPTH)
    is_close = _apart(sample, inner.numbers) < _SUSPECT_SHARE * inner.distances[:, -1:]
    return bool(is_close.any() and _are_twins(sample, few.numbers).any())


def without_twins(sample: Sample, k: int) -> Neighbors:
    """Lists of at least k that hold only the first of each group."""
    depth, most_rows = k, _CELLS_PER_BATCH // (sample.reference.columns + 64)
    while depth < sample.deepest:
        depth = min(2 * depth + 2, sample.deepest)
        lists = sample.neighbors(depth)
        batches = spans(len(lists), len(lists) if sample.size <= most_rows else most_rows // depth)
        keep = ~np.concatenate([_are_twins(sample, lists.numbers[span]) for span in batches])
        if (least := int(keep.sum(axis=1).min())) > k:
            return lists.keeping(keep).cut(least)
    raise InputError(f"Once near-copies are merged, too few points are left for {k} neighbours.")


def _apart(sample: Sample, indices: Array) -> Array:
    """With axes (list, pair), the distances between each list's points."""
    points = sample.reference
    if type(points) is Points and points.tiled and points.euclidean:  # not a stream
        return distances_within(points, indices)
    listed, places = _listed(sample, indices)
    first, second = (places[:, side] for side in np.triu_indices(indices.shape[1], 1))
    return listed.distances()[first, second]


def _listed(sample: Sample, indices: Array) -> tuple[Sample, Array]:
    points, places = sample.listed(indices)
    return PointSample.among(replace(points, window=0), sample.runtime.local()), places


def _are_twins(sample: Sample, indices: Array) -> Array:
    listed, places = _listed(sample, indices)
    lists = listed.neighbors(min(SCREEN_DEPTH, listed.deepest))
    leaders = near_copy_leaders(near_copy_counts(lists.distances, listed.size), lists.numbers)
    return leaders[places] != places
