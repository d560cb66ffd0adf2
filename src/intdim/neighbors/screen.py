"""Search a sample and clear its lists of near-copies, before any estimator sees them."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from intdim.arrays import Array
from intdim.data.rows import RowMap
from intdim.findings import Finding, counted
from intdim.neighbors.lists import Neighbors
from intdim.neighbors.near_copies import SCREEN_DEPTH, echoes, near_copy_counts, near_copy_leaders
from intdim.neighbors.sample import Sample
from intdim.neighbors.stored import StoredSample
from intdim.neighbors.twins import has_twins, without_twins


class Screened(NamedTuple):
    sample: Sample
    findings: tuple[Finding, ...] = ()


def screen(sample: Sample, k: int) -> Screened:
    findings: tuple[Finding, ...] = ()
    lists = sample.neighbors(min(max(k, SCREEN_DEPTH), sample.deepest))
    if sample.queries is not None and has_twins(sample, lists):
        sample = sample.with_lists(without_twins(sample, lists.k))
        lists = sample.neighbors(lists.k)
        findings = (Finding("near_copies", "Near-copies among the neighbours count as one point."),)
    counts = near_copy_counts(lists.distances, sample.size)
    if not counts.any():
        return Screened(sample, findings)
    if sample.lists_itself:
        return _merge(sample, lists, counts)

    if isinstance(sample, StoredSample):
        is_far = np.arange(sample.deepest) >= counts[:, None]
        lists = sample.lists.keeping(is_far & ~echoes(sample.lists.distances, counts))
    else:
        affected = np.flatnonzero(counts)
        deeper = sample.neighbors(min(lists.k + counts.max(), sample.deepest), affected)
        deeper = deeper.keeping(np.arange(deeper.k) >= counts[affected, None])
        lists = _patched(lists, affected, deeper)
    message = (
        f"Skipped neighbours far closer than the rest, as near-copies, for "
        f"{counted(np.count_nonzero(counts), 'row')}."
    )
    return Screened(sample.with_lists(lists), findings or (Finding("near_copies", message),))


def _merge(sample: Sample, lists: Neighbors, counts: Array) -> Screened:
    """Keep one point of each group, and search again only for those whose lists lost an entry."""
    leaders = near_copy_leaders(counts, lists.numbers)
    kept, merging = leaders == np.arange(len(leaders)), RowMap.merging(leaders)
    merged = sample.subset(np.flatnonzero(kept))
    merged = replace(merged, rows=sample.rows.then(merging), counts=merging.counts(sample.counts))

    lists = sample.lists if isinstance(sample, StoredSample) else lists
    lists = lists.cut(min(lists.k, merged.deepest), kept)
    indices, size = RowMap.keeping(kept).renumber(lists.numbers), len(merged)
    lists = Neighbors(lists.distances, indices, np.arange(size), size, sample.columns)
    if isinstance(sample, StoredSample):
        lists = lists.keeping(indices >= 0)
    elif len(affected := np.flatnonzero((indices < 0).any(axis=1))):
        lists = _patched(lists, affected, merged.neighbors(lists.k, affected))
    message = (
        f"Found {counted(len(kept) - size, 'row')} far closer to an earlier row than to "
        "any other; such near-copies count as one point."
    )
    return Screened(merged.with_lists(lists), (Finding("near_copies", message),))


def _patched(lists: Neighbors, rows: Array, patch: Neighbors) -> Neighbors:
    distances, indices, k = lists.distances.copy(), lists.numbers.copy(), min(lists.k, patch.k)
    distances[rows], indices[rows] = np.inf, -1
    distances[rows, :k], indices[rows, :k] = patch.distances[:, :k], patch.numbers[:, :k]
    return replace(lists, distances=distances, indices=indices)
