"""Clear a sample of what would pass for structure: near-copies, and strands of a trajectory."""

import numpy as np

from intdim.estimators import diagnostics
from intdim.estimators.default._draws import shuffled, thinned
from intdim.estimators.default._growth import Probes, probe
from intdim.findings import Finding
from intdim.neighbors.near_copies import SCREEN_DEPTH, near_copy_counts
from intdim.neighbors.sample import Sample
from intdim.neighbors.screen import screen

_MOST_SCREENED = 30_000
_LEAST_THINNED = 250
_STRANDED = 0.12


def cleaned(sample: Sample) -> tuple[Sample, Probes, tuple[Finding, ...]]:
    findings: tuple[Finding, ...] = ()
    if diagnostics.is_trajectory(sample):
        sample, findings = _unstranded(sample)
    probes = probe(sample)
    counts = near_copy_counts(probes.shallow.distances[:, :SCREEN_DEPTH], sample.size)
    if sample.size > _MOST_SCREENED and np.mean(counts > 0) < 0.002:
        return sample, probes, findings  # too few to matter
    if counts.any():
        # Merging needs every point's list, so bound the points to keep the cost linear.
        screened = screen(thinned(sample, _MOST_SCREENED, probes.order), 1)
        sample, findings = screened.sample, findings + screened.findings
        probes = probe(sample)
    return sample, probes, findings


def _unstranded(sample: Sample) -> tuple[Sample, tuple[Finding, ...]]:
    """Thin a densely sampled trajectory until its neighbours no longer come in runs.

    A time window removes a point's own strand, but each passing strand still looks like a curve.
    """
    findings, size = diagnostics.trajectory(sample), sample.size
    own, stranded = _strands(sample)
    if not sample.reference.window and own > 0.5:
        return sample, findings  # a curve that does not come back near itself
    while stranded > _STRANDED and size >= 2 * _LEAST_THINNED:
        size //= 2
        stranded = _strands(thinned(sample, size))[1]
    if stranded <= _STRANDED:
        return thinned(sample, size), findings
    if not sample.reference.window:
        return sample, findings
    message = (
        "The record is too short: the trajectory does not return often enough to fill the set it "
        "moves on, so the estimate describes little more than the path itself."
    )
    return thinned(sample, size).without_window(), (Finding("short_record", message, doubt=True),)


def _strands(sample: Sample) -> tuple[float, float]:
    """The shares of neighbours on the centre's own strand, and next in time to another."""
    centres, k = shuffled(sample)[:300], min(8, sample.size - 1)
    indices = sample.without_window().neighbors(k, centres).indices
    assert indices is not None
    runs = np.diff(np.sort(np.column_stack([centres, indices]), axis=1), axis=1) == 1
    return float(np.mean(np.abs(indices - centres[:, None]) <= k) ** 2), float(runs.mean())
