"""What an answer sets aside as noise, and whether the data can say that it is noise."""

from dataclasses import dataclass

import numpy as np

from intdim.estimators.default._geometry import NOTHING, SPECTRA
from intdim.estimators.default._posterior import Posterior
from intdim.estimators.default._views import View

# A floor is plainly noise if it is thin beside the signal. With many directions it may be thicker.
_MANY_DIRECTIONS = 30
_THIN, _THIN_IF_MANY = 0.25, 0.6


@dataclass(frozen=True)
class Noise:
    """`share` of the variance, which raises the dimension to `dimension` if it is counted.

    `blur` is the distance that it puts between two copies of a point, in the data's units.
    """

    model: str
    share: float | None
    dimension: float
    blur: float | None
    is_undecided: bool = False
    evened_totals: bool = False


def noise_of(posterior: Posterior, seen: list[View]) -> Noise | None:
    view, unit = seen[posterior.view], seen[0].sample.unit
    if not (view.floor or posterior.blur):
        return None
    span = max(_span(seen[0]), posterior.dimension)
    if (floor := view.floor) is None:
        blur, share = posterior.blur * view.evidence.radius, None
        if geometry := view.evidence.geometry:
            total = np.nansum(np.exp(geometry.spectra[SPECTRA.index("whole")]))
            share = min(float(blur**2 / 2 / total), 0.99)
        return Noise("light", share, span, blur * unit)
    weakest = np.sort(floor.signal.coordinates().std(axis=0))[::-1][: round(posterior.dimension)]
    thickness = 1 / weakest.min(initial=np.inf)
    limit = _THIN if floor.directions < _MANY_DIRECTIONS else _THIN_IF_MANY
    is_undecided = floor.model != "counts" and thickness > limit
    blur_length = floor.blur and floor.blur * unit
    return Noise(floor.model, floor.share, span, blur_length, is_undecided, floor.evened_totals)


def _span(view: View) -> float:
    """The number of directions in which the data varies at all; noise fills every one."""
    if (geometry := view.evidence.geometry) is None:
        return view.evidence.effective.dimension
    logs = geometry.spectra[SPECTRA.index("whole")]
    logs = logs[~np.isnan(logs)]
    rank = np.count_nonzero(logs > logs[0] + NOTHING + 1)
    is_cut_short = rank >= min(len(logs), geometry.spectra.shape[1] - 1)
    return float(view.sample.reference.columns if is_cut_short else rank)
