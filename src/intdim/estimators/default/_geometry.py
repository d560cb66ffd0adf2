"""Evidence from coordinates: angles, and spectra whose gaps mark the tangent space."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain
from operator import call
from typing import Any

import numpy as np

from intdim.arrays import Array
from intdim.estimators.default._growth import Probes
from intdim.estimators.default._positions import MOST_COLUMNS, positions
from intdim.estimators.default._tangents import principal_coordinates, tangent_spectrum
from intdim.estimators.default._whole import (
    UNEXPLAINED_AXES,
    WHOLE_AXES,
    direction_moments,
    unexplained_variances,
    without_outliers,
)
from intdim.neighbors.sample import Sample

#: The log of the smallest share of a spectrum's first variance that is not rounding.
NOTHING = float(np.log(1e-10))

_Fits = tuple[tuple[float, float], ...]
# (points, neighbourhoods, how many of them are also fitted, the fits' kernel widths and nuggets)
_NEIGHBORHOODS = (
    (12, 96, 0, ()),
    (40, 24, 12, ((3.0, 1e-7),)),
    (96, 6, 0, ()),
    (200, 4, 4, ((2.0, 1e-9), (2.0, 1e-4), (2.0, 1e-2))),
)
_WIDE_POINTS, _WIDE_FITS = 1000, ((6.0, 1e-10), (2.0, 1e-4))
_FITTED_AXES, _LOCAL_AXES = 72, 257
_WHOLE_POINTS = (1200, 2500)

#: The rows of `Geometry.spectra`, in order. A "tangent" one has its curvature taken out.
SPECTRA = (
    *("chords", "12", "40", "40 tangent", "96", "200", *["200 tangent"] * 3),
    *("wide", *["wide tangent"] * 2, "whole", "unexplained"),
)


@dataclass(frozen=True, eq=False)
class Geometry:
    """`spectra` are rows of log variances, in the sample's unit where they have one.

    A row ends in NaN where too few points tell, and is level where nothing is left but rounding.
    """

    angles: Array
    moments: Array
    spectra: Array


def measure_geometry(sample: Sample, probes: Probes, rough_dimension: float) -> Geometry:
    at = positions(sample.reference)
    lists, centres = probes.deep, probes.deep_centres
    indices = lists.indices
    assert indices is not None
    radii = lists.distances[:, :16][:, -1]
    # The sparsest centres are outliers and corners, which say little about a tangent space.
    typical = np.flatnonzero(radii <= np.quantile(radii, 0.8))

    def of_offsets() -> tuple[Array, Array]:
        near, origins = indices[:, :16], at(centres)[:, None]
        far = indices[:, np.linspace(lists.k // 16, lists.k - 1, near.shape[1]).astype(int)]
        offsets = [at(each) - origins for each in (near, far)]
        near_grams, far_grams = (block @ block.mT for block in offsets)
        angles = [*_angles(near_grams[:, :6, :6]), *_angles(near_grams), *_angles(far_grams)]
        angles += _extent(origins[:, 0], radii)
        chords = offsets[1][:, -min(near.shape[1], 6) :].reshape(-1, origins.shape[2])
        chords = chords[:: 1 + 5 * (chords.shape[1] > _LOCAL_AXES)]
        chords = chords / np.maximum(np.linalg.norm(chords, axis=1, keepdims=True), 1e-300)
        return np.array(angles), _mean_logs([_variances(chords)], min(len(chords), sample.size - 1))

    def of_neighborhoods(size: int, count: int, fitted: int, fits: _Fits) -> list[Array]:
        rows = typical[: count if size < sample.size / 2 else max(1, count // 3)]
        clouds = [at(_before_jump(lists.distances[i, :size], indices[i])) for i in rows]
        return _cloud_spectra(clouds, fitted, fits)

    def of_wide() -> list[Array]:
        # Beyond the axes that are fitted, it shows no more than the whole set does.
        size = int(np.clip(130 * rough_dimension, 400, _WIDE_POINTS))
        size = min(size if rough_dimension < 2 * _FITTED_AXES else 400, sample.deepest)
        centre = centres[typical[np.argsort(radii[typical])[len(typical) // 3]], None]
        wide = sample.neighbors(size, centre)
        assert wide.indices is not None
        return _cloud_spectra([at(_before_jump(wide.distances[0], wide.indices[0]))], 1, _WIDE_FITS)

    def of_whole() -> tuple[Array, list[Array], int]:
        rows = at(probes.order[: _WHOLE_POINTS[rough_dimension > _FITTED_AXES]])
        variances, scores = principal_coordinates(without_outliers(rows), WHOLE_AXES)
        spectra = [
            _mean_logs([variances / len(scores)], len(scores) - 1, MOST_COLUMNS + 1),
            _mean_logs([unexplained_variances(scores)], min(len(scores) - 1, UNEXPLAINED_AXES)),
        ]
        return direction_moments(scores), spectra, min(rows.shape[1], len(scores))

    tasks: list[Callable[[], Any]] = [of_wide, of_whole, of_offsets]
    tasks += [partial(of_neighborhoods, *each) for each in _NEIGHBORHOODS]
    wide, (moments, whole, axes), (angles, chords), *local = sample.runtime.local().map(call, tasks)
    spectra = [chords, *chain(*local), *wide, *whole]
    table = np.full((len(spectra), max(_LOCAL_AXES, axes + 1)), np.nan)
    for row, logs in zip(table, spectra, strict=True):
        row[: len(logs)] = logs[: len(row)]
    return Geometry(angles, moments, table)


def _before_jump(distances: Array, indices: Array) -> Array:
    """A neighbourhood without what lies across a gap, which would swamp its spectrum."""
    jumps = np.flatnonzero(distances[11:] > 4 * distances[10:-1])
    return indices[: 11 + jumps[0] if len(jumps) else len(distances)]


def _angles(grams: Array) -> list[float]:
    """Moments of the cosines between offsets, and between chords that share no point."""
    k = grams.shape[1]
    cosines = _cosines(grams)
    first, second = np.arange(k // 2), np.arange(k // 2) + k // 2
    halves = grams[:, first] - grams[:, second]
    across = _cosines(halves[:, :, first] - halves[:, :, second])
    local_mean, local_square = cosines.mean(axis=1), np.mean(cosines**2, axis=1) + 1e-3
    centred = cosines - local_mean[:, None]
    variance, square = np.mean(centred**2) + 1e-3, np.mean(across**2) + 1e-3
    return [
        -np.log(square),
        -np.log(variance),
        -np.log(local_square.mean()),
        3 * local_mean.mean(),
        5 * local_mean.std(),
        np.log(local_square).std(),
        np.log(np.mean(across**4) / square**2 + 0.1),
        np.mean(centred**2 * centred) / variance**1.5,
    ]


def _cosines(grams: Array) -> Array:
    lengths = np.sqrt(np.maximum(np.diagonal(grams, axis1=1, axis2=2), 1e-300))
    rows, columns = np.triu_indices(grams.shape[1], 1)
    return np.clip(grams[:, rows, columns] / lengths[:, rows] / lengths[:, columns], -1, 1)


def _extent(centres: Array, radii: Array) -> list[float]:
    """The whole set's size against its neighbourhoods, and the spread of its distances."""
    pairs = [np.linalg.norm(centres - np.roll(centres, lag, axis=0), axis=1) for lag in (1, 2, 3)]
    low, middle, high = np.log(np.quantile(pairs, [0.1, 0.5, 0.9]) + 1e-300)
    sizes = np.array([middle - np.log(np.median(radii)), middle - low, high - middle])
    return list(np.log(np.clip(sizes, 0.01, 10)))


def _cloud_spectra(clouds: list[Array], fitted: int, fits: _Fits) -> list[Array]:
    """The mean principal spectrum, then each fit's mean spectrum with curvature taken out."""
    principal, tangent = [], []
    for number, cloud in enumerate(clouds):
        cloud = cloud - cloud[0]
        cloud -= cloud.mean(axis=0)
        if number < fitted:
            variances, coordinates = principal_coordinates(cloud, _FITTED_AXES)
            tangent.append([tangent_spectrum(coordinates, *fit) for fit in fits])
        else:
            variances = _variances(cloud)
        principal.append(variances / len(cloud))
    known = int(np.median([len(cloud) for cloud in clouds])) - 1
    by_fit = [_mean_logs(rows, min(known, _FITTED_AXES)) for rows in zip(*tangent, strict=True)]
    return [_mean_logs(principal, known), *by_fit]


def _variances(rows: Array) -> Array:
    gram = rows.T @ rows if len(rows) > rows.shape[1] else rows @ rows.T
    return np.linalg.eigvalsh(gram)[::-1]


def _mean_logs(spectra: Sequence[Array], known: int, most: int = _LOCAL_AXES) -> Array:
    table = np.zeros((len(spectra), min(known, most)))
    for row, spectrum in zip(table, spectra, strict=True):
        row[: len(spectrum)] = spectrum[: len(row)]
    least = np.maximum(table[:, :1] * np.exp(NOTHING), 1e-300)
    return np.log(np.maximum(table, least)).mean(axis=0)
