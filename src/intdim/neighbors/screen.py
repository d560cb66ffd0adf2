"""Search a sample and clear its lists of near-copies, before any estimator sees them."""

from dataclasses import dataclass, replace

import numpy as np

from intdim.arrays import Array
from intdim.findings import Finding, counted
from intdim.neighbors.lists import Neighbors
from intdim.neighbors.near_copies import SCREEN_DEPTH, echoes, near_copy_counts, near_copy_leaders
from intdim.neighbors.sample import Sample
from intdim.neighbors.twins import has_twins, without_twins


@dataclass(frozen=True, eq=False)
class Screened:
    """`centre_of` gives, for each centre before screening, the one that now stands for it."""

    sample: Sample
    centre_of: Array
    findings: tuple[Finding, ...] = ()


def screen(sample: Sample, k: int) -> Screened:
    findings: tuple[Finding, ...] = ()
    lists = sample.neighbors(min(max(k, SCREEN_DEPTH), sample.deepest))
    if sample.queries is not None and has_twins(sample, lists):
        sample = replace(sample, known=without_twins(sample, lists.k))
        lists = sample.neighbors(lists.k)
        findings = (Finding("near_copies", "Near-copies among the neighbours count as one point."),)
    counts = near_copy_counts(lists.distances, sample.size)
    everyone = np.arange(len(sample), dtype=np.int32)
    if not counts.any():
        return Screened(sample, everyone, findings)
    stored = sample.known if sample.points is None else None
    if sample.queries is None and (stored is None or stored.first_rows is not None):
        return _merge(sample, lists, counts)

    message = (
        f"Skipped neighbours far closer than the rest, as near-copies, for "
        f"{counted(np.count_nonzero(counts), 'row')}."
    )
    if stored is None:
        affected = np.flatnonzero(counts)
        deeper = sample.neighbors(min(lists.k + counts.max(), sample.deepest), affected)
        deeper = deeper.keeping(np.arange(deeper.k) >= counts[affected, None])
        lists = _patched(lists, affected, deeper)
    else:
        is_far = np.arange(stored.k) >= counts[:, None]
        lists = stored.keeping(is_far & ~echoes(stored.distances, counts))
    findings = findings or (Finding("near_copies", message),)
    return Screened(replace(sample, known=lists), everyone, findings)


def _merge(sample: Sample, lists: Neighbors, counts: Array) -> Screened:
    """Keep one point of each group, and search again only for those whose lists lost an entry."""
    assert lists.indices is not None and sample.known is not None
    leaders = near_copy_leaders(counts, lists.indices)
    kept = leaders == np.arange(len(leaders))
    renumbered = np.append(np.where(kept, np.cumsum(kept) - 1, -1), -1).astype(np.int32)
    centre_of = renumbered[leaders]
    merged = sample.subset(np.flatnonzero(kept))
    merged.counts = np.bincount(centre_of, sample.counts).astype(np.int64)

    if sample.points is None:
        lists = sample.known
    lists = lists.cut(min(lists.k, merged.deepest), kept)
    assert lists.indices is not None
    indices = renumbered[lists.indices]
    lists = Neighbors(lists.distances, indices, None, int(kept.sum()), sample.columns)
    affected = np.flatnonzero((indices < 0).any(axis=1))
    if sample.points is None:
        merged.known = lists.keeping(indices >= 0)
    elif len(affected):
        merged.known = _patched(lists, affected, merged.neighbors(lists.k, affected))
    message = (
        f"Found {counted(len(kept) - len(merged), 'row')} far closer to an earlier row than to "
        "any other; such near-copies count as one point."
    )
    return Screened(merged, centre_of, (Finding("near_copies", message),))


def _patched(lists: Neighbors, rows: Array, patch: Neighbors) -> Neighbors:
    assert lists.indices is not None and patch.indices is not None
    distances, indices, k = lists.distances.copy(), lists.indices.copy(), min(lists.k, patch.k)
    distances[rows], indices[rows] = np.inf, -1
    distances[rows, :k], indices[rows, :k] = patch.distances[:, :k], patch.indices[:, :k]
    return replace(lists, distances=distances, indices=indices)
