"""Clear a sample of what would pass for structure: near-copies, and strands of a trajectory."""

import numpy as np

from intdim.estimators.default._draws import thinned
from intdim.estimators.default._growth import Probes, probe
from intdim.estimators.trajectories import unstranded
from intdim.findings import Finding
from intdim.neighbors.near_copies import SCREEN_DEPTH, near_copy_counts
from intdim.neighbors.sample import Sample
from intdim.neighbors.screen import screen

_MOST_SCREENED = 30_000


def cleaned(sample: Sample) -> tuple[Sample, Probes, tuple[Finding, ...]]:
    probes = probe(sample)
    fair, findings = unstranded(sample, probes.shallow, probes.order[: len(probes.shallow)])
    if fair is not sample:
        sample, probes = fair, probe(fair)
    counts = near_copy_counts(probes.shallow.distances[:, :SCREEN_DEPTH], sample.size)
    if sample.size > _MOST_SCREENED and np.mean(counts > 0) < 0.002:
        return sample, probes, findings  # too few to matter
    if counts.any():
        # Merging needs every point's list, so bound the points to keep the cost linear.
        screened = screen(thinned(sample, _MOST_SCREENED, probes.order), 1)
        sample, findings = screened.sample, findings + screened.findings
        probes = probe(sample)
    return sample, probes, findings
