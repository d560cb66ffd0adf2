"""Dimension against scale: the growth of neighbour counts over each doubling of rank."""

import numpy as np

from intdim.arrays import Array
from intdim.estimators import diagnostics
from intdim.estimators.default._cleaning import cleaned
from intdim.estimators.default._draws import thinned
from intdim.estimators.default._growth import OCTAVES, Probes, inverse_dimensions, probe
from intdim.findings import InputError, counted
from intdim.neighbors.sample import Sample
from intdim.results import Plateau, Profile
from intdim.runtime import single_threaded_blas

LEAST_ROWS = 10

_THINNING = 4  # octaves gained by each further search
_PLATEAU_OCTAVES, _PLATEAU_TOLERANCE = 3, 0.04


def measure_profile(sample: Sample) -> Profile:
    require_rows(sample, "a profile")
    with single_threaded_blas():
        sample, probes, findings = cleaned(sample)
        scale, dimension, error = curve(sample, probes)
    if not len(scale):
        raise InputError("All neighbour distances are tied, so there is no growth to measure.")
    return Profile(
        scale=scale,
        dimension=dimension,
        low=dimension * np.exp(-1.96 * error),
        high=dimension * np.exp(1.96 * error),
        plateau=find_plateau(scale, dimension, error),
        method="profile",
        options={},
        n_used=sample.size,
        findings=findings + diagnostics.ties(probes.shallow.distances),
    )


def require_rows(sample: Sample, purpose: str) -> None:
    if sample.size < LEAST_ROWS:
        raise InputError(
            f"The data has {counted(sample.size, 'distinct row')}; "
            f"{purpose} needs at least {LEAST_ROWS}."
        )
    sample.neighbors(2, np.arange(1))  # refuses a time window or lists that leave no two


def curve(sample: Sample, probes: Probes) -> tuple[Array, Array, Array]:
    """Scales, dimensions and their relative errors. Thinning the points reaches larger scales."""
    rows, first = octave_rows(sample, probes, 0), OCTAVES - _THINNING
    while sample.points is not None and sample.size >> _THINNING >= 4 << first:
        sample = thinned(sample, sample.size >> _THINNING)
        rows += octave_rows(sample, probe(sample), first)
    scale, dimension, error = np.array(sorted(rows)).reshape(-1, 3).T
    return scale, dimension, error


def octave_rows(sample: Sample, probes: Probes, first: int) -> list[tuple[float, float, float]]:
    rows = []
    for number in range(first, OCTAVES):
        inner, outer = probes.octave(number)
        if not len(inner) or 4 << number > sample.size:
            break
        slopes = inverse_dimensions(inner, outer, 2**number)
        if np.median(slopes) > 1e-7:  # else the octave lies within one shell of tied distances
            # Twice the variance of independent lists, since neighbourhoods overlap.
            independent = min(len(slopes), sample.size / 2)
            error = slopes.std() / slopes.mean() / np.sqrt(independent)
            scale = np.median(np.sqrt(inner) * np.sqrt(outer)) * sample.unit
            rows.append((scale, 1 / slopes.mean(), error))
    return rows


def find_plateau(scale: Array, dimension: Array, error: Array) -> Plateau | None:
    """The run of octaves, widest in scale, that one value fits within error and tolerance."""
    logs, slack = np.log(dimension), _PLATEAU_TOLERANCE + error
    # In a long curve, three octaves in a row are more likely the top of a hump.
    least = _PLATEAU_OCTAVES + (len(scale) > 6)
    runs = [
        slice(start, stop)
        for start in range(len(scale))
        for stop in range(start + least, len(scale) + 1)
        if (logs - slack)[start:stop].max() <= (logs + slack)[start:stop].min()
    ]
    if not runs:
        return None
    run = max(runs, key=lambda run: scale[run][-1] / scale[run][0])
    return Plateau(float(np.median(dimension[run])), float(scale[run][0]), float(scale[run][-1]))
