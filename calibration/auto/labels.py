"""From measured cases to the features and truths that the networks learn from."""

from dataclasses import dataclass, replace

import numpy as np

from intdim.estimators.default._effective import effective_dimension
from intdim.estimators.default._features import Features, features
from intdim.estimators.default._geometry import SPECTRA

# Their noise is not measured as a distance.
_UNKNOWN_BLUR = ("counts", "survey")


@dataclass
class Example:
    """If `gapless` numbers a view, the truth is that view's effective dimension."""

    mix: str
    number: int
    family: str
    views: list[Features]
    errors: list[float]
    truth: float
    gapless: int | None
    blurs: list[float]


def example_of(case, model, rng):
    """None for a case that the model cannot be asked about."""
    views, gapless = case.views, gapless_view(case)
    first = views[0][0]
    if case.mix == "real" and rank_of(first) < 1.5 * first.effective.dimension + 2:
        return None  # with so few columns, their number would be as true
    if model == "distances":
        if case.mix in _UNKNOWN_BLUR or case.blur > 0.9 * first.radius:
            return None  # no distance shows such a signal
        views = [(replace(e, geometry=None), None) for e, facts in views if facts is None]
        if (octaves := rng.choice([1, 2, 3, 4, 4, 5, 6, 6, 7, 8, 8, 8])) < 8:
            views = [(cut(views[0][0], octaves), None)]
    first = views[0][0]
    blurs = [
        case.blur / e.radius if facts is None and case.mix not in _UNKNOWN_BLUR else np.nan
        for e, facts in views
    ]
    return Example(
        case.mix,
        case.number,
        case.family,
        [features(evidence, first, facts) for evidence, facts in views],
        [evidence.effective.error for evidence, _ in views],
        case.dimension if gapless is None else views[gapless][0].effective.dimension,
        gapless,
        blurs,
    )


def gapless_view(case):
    """A set has no gap if it is real, or if most of its directions are too thin to be reached."""
    first, has_floor = case.views[0][0], case.views[-1][1] is not None
    if case.dimension == np.inf:
        return len(case.views) - 1 if case.mix == "counts" and has_floor else 0
    if case.dimension <= 2 * first.effective.dimension + 8:
        return None
    whole = first.geometry.spectra[SPECTRA.index("whole")]
    last = whole[min(int(case.dimension), rank_of(first)) - 1]
    return 0 if last < whole[0] - np.log(25) else None


def rank_of(evidence):
    whole = evidence.geometry.spectra[SPECTRA.index("whole")]
    return int(np.sum(whole > whole[0] - 20))


def cut(evidence, octaves):
    """As from stored lists, which end early."""
    growth = evidence.growth.copy()
    growth[octaves:] = np.nan
    effective = effective_dimension(growth, evidence.size, min(evidence.size, 2500))
    return replace(evidence, growth=growth, effective=effective)
