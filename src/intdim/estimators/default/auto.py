from dataclasses import dataclass

import numpy as np

from intdim.estimators.default import _explanations as explain
from intdim.estimators.default._cleaning import cleaned
from intdim.estimators.default._posterior import Posterior
from intdim.estimators.default._profile import require_rows
from intdim.estimators.default._views import clearest, denoised, views
from intdim.estimators.registry import Fit, register
from intdim.neighbors.sample import Sample


@register(
    citation="This project; see docs/auto.md",
    needs="neighbors",
    advice="Start here: the most accurate, and the only interval for the true dimension.",
    reads_low=False,
    least_rows=0,
)
def auto(sample: Sample) -> Fit:
    """Distances, angles and tangent spaces, weighed by a network calibrated on simulations.

    It examines a bounded number of neighbourhoods, so its cost is linear in the rows. The answer
    is a whole number only where a tangent space of that dimension shows. The interval is for the
    true dimension, bias included. With distances alone it still answers, less sharply.
    """
    require_rows(sample, "auto")
    sample, probes, findings = cleaned(sample)
    require_rows(sample, "auto")
    judged = views(sample, probes)
    best = clearest(judged)
    noise = explain.noise(best, judged)
    if cleared := denoised(sample, best):
        judged, floor = cleared
        best, noise = clearest(judged), (explain.blurred_below(floor.blur),)
    posterior = best.posterior

    doubts = explain.ties_or_discrete(sample, probes)
    if not doubts and (regions := explain.regional_range(best.probes, best.sample.size)):
        doubts = (explain.varies_by_region(*regions),)
        posterior = _including(posterior, regions)
    if not doubts and (scales := explain.scale_range(best, judged)):
        doubts = (explain.varies_with_scale(*scales),)
        posterior = _including(posterior, scales)
    too_few = explain.lower_bound(best)
    findings += noise + (doubts + too_few or explain.unfamiliar(best))

    most = float(sample.columns or np.inf)
    dimension = min(best.dimension, most)
    details = {"smooth_manifold": best.posterior.integer is not None, "rough": best.rough}
    bounds = _Bounds(posterior, dimension, most, open_above=bool(too_few))
    return Fit(dimension, bounds=bounds, details=details, findings=findings)


def _including(posterior: Posterior, dimensions: tuple[float, float]) -> Posterior:
    for dimension in dimensions:
        posterior = posterior.with_doubt(0.06, dimension, 0.05)
    return posterior


@dataclass(frozen=True)
class _Bounds:
    posterior: Posterior
    dimension: float
    most: float
    open_above: bool

    def __call__(self, level: float) -> tuple[float, float]:
        low, high = self.posterior(level)
        high = self.most if self.open_above else min(high, self.most)
        return min(low, self.dimension), max(high, self.dimension)
