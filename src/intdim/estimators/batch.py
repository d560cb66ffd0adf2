"""Run one method on many small sets at once. A set that needs more care is left to `run`."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from intdim.arrays import Array
from intdim.estimators import diagnostics
from intdim.estimators.registry import Method
from intdim.estimators.run import settle_options
from intdim.estimators.sampling import Spread
from intdim.findings import InputError
from intdim.neighbors.batch import squares_within
from intdim.neighbors.near_copies import SCREEN_DEPTH, has_close_entries, near_copy_counts
from intdim.neighbors.sample import Sample
from intdim.results import Estimate

#: Past this many rows, a set's own index is the quicker way.
MOST_ROWS = 400


def run_batch(
    method: Method, sets: Sequence[Array], given: Mapping[str, Any], settings: Mapping[str, Any]
) -> list[Estimate | None]:
    """For sets of equally many rows, in the Euclidean or cosine metric; None for any that is not
    plain, since it holds copies, ties or missing values, or would have a finding about its rows."""
    size, like = len(sets[0]), Sample.of(np.empty((len(sets[0]), 1)))
    try:
        options, findings = settle_options(method, like, given)
    except InputError:
        return [None] * len(sets)
    if method.batch is None or not 0 < (k := options["k"] or 0) < size or size < method.least_rows:
        return [None] * len(sets)
    squares, is_odd = squares_within(sets, settings["metric"] == "cosine")
    with np.errstate(all="ignore"):
        first, second, third = diagnostics.step_rows(size).T
        steps = np.sqrt(squares[:, first, second]), np.sqrt(squares[:, first, third])
        is_odd |= diagnostics.moves_on(*steps)
        squares.sort()
        lists = np.sqrt(squares[..., : min(max(k, SCREEN_DEPTH), size - 1)])
        is_odd |= ~((lists[..., 0] > 1e-140) & (squares[..., -2] < np.inf)).all(axis=1)
        is_odd |= diagnostics.tied_share(lists) >= diagnostics.TIED_SHARE
        for number in np.flatnonzero(has_close_entries(lists).any(axis=1) & ~is_odd):
            is_odd[number] = near_copy_counts(lists[number], size).any()
        own = {name: options[name] for name in method.defaults}
        dimensions, local = method.batch(lists[..., :k], **own)
        errors = np.sqrt(np.log(local).var(axis=1, ddof=1) * like.overlap / size)
    findings += diagnostics.not_local(k, size)
    common: dict[str, Any] = {
        "method": method.name,
        "options": options,
        "settings": settings,
        "n_used": size,
    }

    def estimate(dimension: float, error: float) -> Estimate:
        low = diagnostics.too_few_points(dimension, size) * method.reads_low
        bounds = Spread(dimension, error, size - 1)
        return Estimate(dimension=dimension, bounds=bounds, findings=findings + low, **common)

    outcomes = zip(
        (is_odd | np.isnan(dimensions)).tolist(), dimensions.tolist(), errors.tolist(), strict=True
    )
    return [None if odd else estimate(dimension, error) for odd, dimension, error in outcomes]
