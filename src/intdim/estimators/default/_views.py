"""The ways of looking at one sample: as it is, thinned, and without a floor of noise."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from intdim.estimators.default._draws import thinned
from intdim.estimators.default._evidence import (
    LEAST_FOR_GEOMETRY,
    Evidence,
    gather_evidence,
    usual_radius,
)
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
    ways = (_as_it_is, _denoised, _thinner)  # the slowest start first
    first, denoised, thinner = sample.runtime.local().map(
        lambda way: list(way(sample, probes)), ways
    )
    return [*first, *thinner, *denoised]


def _as_it_is(sample: Sample, probes: Probes) -> Iterator[View]:
    yield View(sample, probes, gather_evidence(sample, probes))


def _thinner(sample: Sample, probes: Probes) -> Iterator[View]:
    """Down to two thousand points, whose wider gaps may outreach the noise."""
    if sample.points is not None and sample.size >= 3 * _COARSEST:
        steps = 1 if sample.size < 20 * _COARSEST else 2
        for size in np.geomspace(sample.size, _COARSEST, steps + 1)[1:]:
            yield View.of(thinned(sample, round(size), probes.order))


def _denoised(sample: Sample, probes: Probes) -> Iterator[View]:
    for floor in find_floors(sample, probes.order, usual_radius(probes)):
        signal = PointSample.among(floor.signal, sample.runtime)
        if signal.deepest >= LEAST_FOR_GEOMETRY:
            yield View.of(signal, floor)
