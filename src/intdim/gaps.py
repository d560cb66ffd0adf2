"""Fill scattered missing values, so that their rows need not be dropped."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from intdim.arrays import Array
from intdim.data.dataset import Dataset
from intdim.data.points import frozen, is_sparse
from intdim.findings import Finding, InputError, counted
from intdim.index import Index
from intdim.keywords import Seed
from intdim.loading import load
from intdim.runtime import Runtime, single_threaded_blas, spans
from intdim.settings import generator_from

#: Each round's noise level, as a share of the variance. It falls as the filled values improve.
_GLOBAL_ROUNDS, _LOCAL_ROUNDS = (1e-2, 1e-2, 1e-3), (1e-3, 1e-3, 1e-4, 1e-4, 1e-5)
_NEIGHBORS, _BLOCK_VALUES, _MOST_AXIS_ROWS, _LEAST_VALUES = 60, 2**20, 2000, 10
#: Past this share of missing values, the filling can show in the answer.
_MOST_TRUSTED_SHARE = 0.05


def fill_gaps(X: Any, *, rng: Seed | None = None, n_jobs: int | None = None) -> Dataset:
    """The data with each missing value drawn from what its row and the nearby rows imply.

    For tables where so many rows have a gap that `drop_missing` would leave few. It assumes that
    values are missing at random. Rows that lack most of their values keep their gaps.

    >>> X = intdim.datasets.manifold("m7", D=20).points.copy()
    >>> X[::2, 3] = float("nan")
    >>> round(intdim.estimate(intdim.fill_gaps(X), "mle", k=20).dimension)
    2
    """
    data, runtime, generator = load(X), Runtime(n_jobs), generator_from(rng)
    if not isinstance(data, Dataset) or is_sparse(data.values) or data.values.ndim != 2:
        raise InputError("fill_gaps needs a dense table, with one row per point.")
    values = np.array(data.values, float)
    known = ~np.isnan(values)
    if np.isinf(values).any():
        raise InputError("An infinite value is no gap; set it to NaN, or use drop_missing.")
    usable = 2 * known.sum(axis=1) > known.shape[1]
    if not (gaps := np.count_nonzero(~known[usable])):
        return data
    if len(empty := np.flatnonzero(known[usable].sum(axis=0) < _LEAST_VALUES)):
        raise InputError(f"There are too few values in {data.column_name(empty[0])} to fill it.")
    with single_threaded_blas():
        values[usable] = _filled(values[usable], known[usable], generator, runtime)
    share, rows = gaps / known[usable].size, np.count_nonzero(~known[usable].all(axis=1))
    message = (
        f"Filled {counted(gaps, 'missing value')} ({share:.1%} of all) in {counted(rows, 'row')}, "
        "from the other columns and the nearby rows."
    )
    if doubt := share > _MOST_TRUSTED_SHARE:
        message += " They lie a little off a curved shape, so the estimate may be too high."
    findings = (*data.findings, Finding("filled", message, doubt))
    return replace(data, values=frozen(values), findings=findings)


def _filled(values: Array, known: Array, rng: np.random.Generator, runtime: Runtime) -> Array:
    """First from the whole's principal axes, then from each row's neighbours, which can bend."""
    given = np.ma.masked_array(values, ~known)
    centre, spread = given.mean(axis=0).filled(0), given.std(axis=0).filled(0)
    scaled = ((given - centre) / np.where(spread > 0, spread, 1)).filled(0)
    rows, k = np.flatnonzero(~known.all(axis=1)), _NEIGHBORS
    blocks = [rows[span] for span in spans(len(rows), _BLOCK_VALUES // (k * max(k, len(centre))))]

    def redraw(model: Callable[[Array], tuple[Array, Array]], noise: float) -> Array:
        def draw(task: tuple[Array, np.random.Generator]) -> Array:
            own, generator = task
            return _drawn(scaled[own], known[own], *model(own), noise, generator)

        return np.vstack(runtime.map(draw, list(zip(blocks, rng.spawn(len(blocks)), strict=True))))

    for noise in _GLOBAL_ROUNDS:
        some = scaled[rng.permutation(len(scaled))[:_MOST_AXIS_ROWS]]
        _, sizes, axes = np.linalg.svd(some / np.sqrt(len(some)), full_matrices=False)
        scaled[rows] = redraw(partial(_around_centre, sizes[:k, None] * axes[:k]), noise)
    for noise in _LOCAL_ROUNDS:
        depth = min(k, len(np.unique(scaled, axis=0)) - 1)
        near = Index(scaled, n_jobs=runtime.n_jobs, copy=False).query(k=depth).indices
        scaled[rows] = redraw(partial(_around_neighbors, scaled, near), noise)
    return np.where(known, values, scaled * spread + centre)


def _around_centre(axes: Array, rows: Array) -> tuple[Array, Array]:
    return np.zeros(axes.shape[1]), axes


def _around_neighbors(points: Array, near: Any, rows: Array) -> tuple[Array, Array]:
    cloud = points[near[rows]]
    mean = cloud.mean(axis=1)
    return mean, (cloud - mean[:, None]) / np.sqrt(cloud.shape[1])


def _drawn(
    rows: Array, known: Array, mean: Array, shape: Array, noise: float, rng: np.random.Generator
) -> Array:
    """A draw given the known values, if a row is `mean + w @ shape` for standard normal `w`.

    The most likely values would put the filled rows on a thinner set, of too low a dimension.
    """
    seen = shape * known[:, None]
    gram = seen @ seen.mT
    ridge = noise * np.trace(gram, axis1=1, axis2=2) + 1e-30
    gram += ridge[:, None, None] * np.eye(gram.shape[1])
    weights = rng.standard_normal((len(rows), 1, gram.shape[1]))
    weights += np.linalg.solve(gram, seen @ ((rows - mean)[:, None] - weights @ seen).mT).mT
    return np.where(known, rows, mean + (weights @ shape)[:, 0])
