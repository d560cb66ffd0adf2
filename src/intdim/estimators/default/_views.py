"""The ways of looking at one sample: as it is, thinned, and without a floor of noise."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from intdim.estimators.default._draws import thinned
from intdim.estimators.default._evidence import LEAST_FOR_GEOMETRY, Evidence, gather_evidence
from intdim.estimators.default._floor import Floor, find_floors
from intdim.estimators.default._growth import Probes, probe
from intdim.neighbors.sample import PointSample, Sample

_COARSEST = 2000


@dataclass(frozen=True, eq=False)
class View:
    sample: Sample
    probes: Probes
    evidence: Evidence
    floor: Floor | None = None

    @classmethod
    def of(cls, sample: Sample, floor: Floor | None = None) -> "View":
        probes = probe(sample)
        return cls(sample, probes, gather_evidence(sample, probes), floor)


def views(sample: Sample, probes: Probes) -> list[View]:
    """The first is of all the points, as they are."""
    first = View(sample, probes, gather_evidence(sample, probes))
    return [first, *_thinner(first), *_denoised(first)]


def _thinner(first: View) -> Iterator[View]:
    """Down to two thousand points, whose wider gaps may outreach the noise."""
    sample = first.sample
    if sample.points is not None and sample.size >= 3 * _COARSEST:
        steps = 1 if sample.size < 20 * _COARSEST else 2
        for size in np.geomspace(sample.size, _COARSEST, steps + 1)[1:]:
            yield View.of(thinned(sample, round(size), first.probes.order))


def _denoised(first: View) -> Iterator[View]:
    for floor in find_floors(first.sample, first.probes.order, first.evidence.radius):
        sample = PointSample.among(floor.signal, first.sample.runtime)
        if sample.deepest >= LEAST_FOR_GEOMETRY:
            yield View.of(sample, floor)
