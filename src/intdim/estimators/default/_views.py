"""Judge a sample at a few densities, and choose the one that shows its shape."""

from dataclasses import dataclass, replace

import numpy as np

from intdim.estimators.default._evidence import gather_evidence
from intdim.estimators.default._features import features
from intdim.estimators.default._floor import Floor, find_floor, projected
from intdim.estimators.default._growth import Probes, probe
from intdim.estimators.default._network import load_weights
from intdim.estimators.default._posterior import Posterior, infer
from intdim.neighbors.sample import Sample

_COARSEST = 2000

# Belief kept back for kinds of data that no simulation resembles.
_BASE_DOUBT = 0.02


@dataclass(frozen=True, eq=False)
class View:
    """`rough` is the uncorrected estimate from the nearest 16 neighbours."""

    sample: Sample
    probes: Probes
    dimension: float
    rough: float
    posterior: Posterior
    #: Whether the estimate is well below `rough`, with no tangent space to bear that out.
    discounted: bool


def judge(sample: Sample, probes: Probes) -> View:
    evidence = gather_evidence(sample, probes)
    given = features(replace(evidence, geometry=None))
    posterior = by_distances = infer(given, load_weights("distances"))
    if evidence.geometry is not None:
        posterior = infer(features(evidence), load_weights("points"))
    dimension, rough = posterior.dimension, float(np.exp(given.anchor))
    low, high = by_distances(0.9)
    if not low <= dimension <= high:
        posterior = posterior.with_doubt(0.1, by_distances.dimension, 0.08)
    if discounted := posterior.integer is None and rough > 1.25 * dimension:
        # What was taken for noise may be dimensions.
        posterior = posterior.with_doubt(0.12, rough, 0.12)
    doubt = _BASE_DOUBT + float(np.clip(0.2 * (posterior.novelty - 1), 0, 0.3))
    posterior = posterior.with_doubt(doubt, np.sqrt(dimension * rough), 0.2)
    return View(sample, probes, dimension, rough, posterior, discounted)


def views(sample: Sample, probes: Probes) -> list[View]:
    """From all the points down to about two thousand, in at most three steps."""
    judged = [judge(sample, probes)]
    if sample.points is not None and sample.size >= 3 * _COARSEST:
        steps = 1 if sample.size < 20 * _COARSEST else 2
        for size in np.geomspace(sample.size, _COARSEST, steps + 1)[1:]:
            part = sample.thinned(round(size))
            judged.append(judge(part, probe(part)))
    return judged


def denoised(sample: Sample, best: View) -> tuple[list[View], Floor] | None:
    """Views without a floor of noise, where noise has hidden the tangents and these do better.

    The network allows for lighter noise more accurately than a projection does.
    """
    if best.posterior.integer is not None or best.rough <= 2 * best.dimension:
        return None
    if (floor := find_floor(sample)) is None:
        return None
    part = projected(sample, floor)
    judged = views(part, probe(part))
    is_better = clearest(judged).posterior.integer is not None or best.dimension > floor.signal
    return (judged, floor) if is_better else None


def clearest(judged: list[View]) -> View:
    """Dimension is a matter of small scales, so the densest view wins unless it sees only noise."""
    best = judged[0]
    for coarser in judged[1:]:
        lower = coarser.dimension < best.dimension and coarser.posterior.noisy > 0.5
        surer = (
            coarser.dimension == best.dimension
            and coarser.posterior.support > best.posterior.support
        )
        if surer or (lower and coarser.posterior.integer is not None):
            best = coarser
    return best
