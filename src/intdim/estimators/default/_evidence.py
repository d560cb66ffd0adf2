"""Everything `auto` measures on one sample. All of it is free of shift, rotation and scale."""

from dataclasses import dataclass

import numpy as np

from intdim.arrays import Array
from intdim.estimators.default._effective import Effective, effective_dimension
from intdim.estimators.default._geometry import Geometry, measure_geometry
from intdim.estimators.default._growth import Probes, growth_statistics
from intdim.neighbors.sample import Sample

LEAST_FOR_GEOMETRY = 20


@dataclass(frozen=True, eq=False)
class Evidence:
    """`radius` is the usual distance to the 8th neighbour, in the sample's unit."""

    size: int
    radius: float
    effective: Effective
    growth: Array
    geometry: Geometry | None


def gather_evidence(sample: Sample, probes: Probes) -> Evidence:
    growth, geometry = growth_statistics(probes), None
    effective = effective_dimension(growth, sample.size, len(probes.shallow))
    has_coordinates = sample.points is not None and sample.points.euclidean
    if has_coordinates and sample.deepest >= LEAST_FOR_GEOMETRY:
        geometry = measure_geometry(sample, probes, effective.dimension)
    return Evidence(sample.size, usual_radius(probes), effective, growth, geometry)


def usual_radius(probes: Probes) -> float:
    return float(np.median(probes.shallow.distances[:, :8][:, -1]))
