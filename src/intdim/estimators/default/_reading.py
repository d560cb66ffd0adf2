"""Judge a sample as one set, of one dimension."""

from dataclasses import dataclass

import numpy as np

from intdim.estimators.default import _explanations as explain
from intdim.estimators.default._features import Features, features
from intdim.estimators.default._growth import Probes, probe
from intdim.estimators.default._network import load_weights
from intdim.estimators.default._noise import noise_of
from intdim.estimators.default._posterior import Law, Posterior, infer
from intdim.estimators.default._views import View, views
from intdim.estimators.registry import Fit
from intdim.neighbors.sample import Sample


@dataclass(frozen=True)
class Bounds:
    """A law's interval, stretched to other readings of the data and cut at its columns."""

    law: Law
    lowest_reading: float
    highest_reading: float
    most: float

    def __call__(self, level: float) -> tuple[float, float]:
        low, high = self.law(level)
        return min(low, self.lowest_reading), min(max(high, self.highest_reading), self.most)


@dataclass(frozen=True, eq=False)
class Reading:
    """`counted_axes` is the number of directions above the noise, if the values are counts."""

    fit: Fit
    bounds: Bounds
    is_gapless: bool
    counted_axes: int = 0


def read(sample: Sample, probes: Probes | None = None) -> Reading:
    seen = views(sample, probes or probe(sample))
    posterior = _judge(seen)
    view, most = seen[posterior.view], float(sample.columns or np.inf)
    dimension, noise = min(posterior.dimension, most), noise_of(posterior, seen)

    # Other readings of the data, which the interval must reach.
    readings = [dimension]
    doubts = explain.ties_or_discrete(view.sample, view.probes)
    if noise and noise.is_undecided:
        doubts += (explain.noise_or_dimension(dimension, noise),)
        readings.append(noise.dimension)
    if not doubts and (regions := explain.regional_range(view.probes, view.sample.size, dimension)):
        doubts = (explain.varies_by_region(regions[0], min(regions[1], most)),)
        readings += regions
    too_few = explain.lower_bound(posterior, view.sample.size)
    bounds = Bounds(posterior.law, min(readings), most if too_few else max(readings), most)
    findings = (explain.set_aside(noise),) if noise and not noise.is_undecided else ()
    doubts = doubts + too_few or explain.uncertain(*bounds(0.95))

    details = {
        "kind": "signal" if noise else posterior.kind,
        "smooth_manifold": posterior.kind == "whole",
        "effective": min(seen[0].evidence.effective.dimension, most),
        "noise_model": noise and noise.model,
    }
    fit = Fit(
        dimension,
        bounds=bounds,
        details=details,
        findings=findings + doubts,
        noise=noise.share if noise else 0.0,
        with_noise=noise.dimension if noise else dimension,
    )
    axes = view.floor.signal.columns if view.floor and view.floor.model == "counts" else 0
    return Reading(fit, bounds, posterior.kind == "effective", axes)


def features_of(seen: list[View]) -> list[Features]:
    first = seen[0].evidence
    return [features(v.evidence, first, v.floor.facts if v.floor else None) for v in seen]


def _judge(seen: list[View]) -> Posterior:
    weights = load_weights("distances" if seen[0].evidence.geometry is None else "points")
    return infer(features_of(seen), [view.evidence.effective.error for view in seen], weights)
