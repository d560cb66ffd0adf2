"""Signs that the data breaks the assumptions behind an estimate."""

from functools import lru_cache
from typing import Any

import numpy as np

from intdim.arrays import Array
from intdim.data.points import frozen
from intdim.findings import Finding, counted
from intdim.kernels import kernel
from intdim.neighbors.sample import Sample

_ROWS_EXAMINED = 2000
TIED_SHARE = 0.1
_SCANNED_ROWS, _LONGEST_LINE = 600, 2000


def tied_share(distances: Array) -> Any:
    """The share of the nearest neighbours that are no farther than the one before.

    The last two axes are the lists and their entries.
    """
    nearest = distances[..., :: distances.shape[-2] // _ROWS_EXAMINED + 1, :16]
    shares = _tied_shares(frozen(nearest if nearest.ndim == 3 else nearest[None]))
    return shares if nearest.ndim == 3 else shares[0]


@kernel
def _tied_shares(sets: Array) -> Array:
    shares = np.empty(len(sets))
    for number, lists in enumerate(sets):
        tied = listed = 0
        for row in range(len(lists)):
            for rank in range(1, lists.shape[1]):
                tied += lists[row, rank - 1] > lists[row, rank] * (1 - 1e-7)
                listed += lists[row, rank] < np.inf
        shares[number] = tied / max(listed, 1)
    return shares


def ties(distances: Array) -> tuple[Finding, ...]:
    share = tied_share(distances)
    if share < TIED_SHARE:
        return ()
    message = (
        f"{share:.0%} of neighbour distances are tied, as on a grid or with rounded or repeated "
        "rows; methods that assume continuous distances can be far off."
    )
    return (Finding("ties", message, doubt=True),)


def too_few_points(dimension: float, size: int) -> tuple[Finding, ...]:
    """Eckmann and Ruelle (1992): counting neighbours resolves a dimension up to 2 log10(n)."""
    bound, finding = _resolution(size)
    return () if dimension <= bound else (finding,)


@lru_cache
def _resolution(size: int) -> tuple[float, Finding]:
    bound = float(2 * np.log10(size))
    message = (
        f"With {counted(size, 'point')} this method underestimates any dimension above about "
        f"{bound:.1f}, so take the estimate as a lower bound."
    )
    return bound, Finding("too_few_points", message, doubt=True)


def is_local(k: int, size: int) -> bool:
    return 3 * k <= size or k < 30


def not_local(k: int, size: int) -> tuple[Finding, ...]:
    if is_local(k, size):
        return ()
    message = (
        f"Each neighbourhood holds {k} of the {size} points, so the edge of the data pulls the "
        "estimate down; try a smaller k."
    )
    return (Finding("not_local", message, doubt=True),)


@lru_cache
def step_rows(size: int) -> Array:
    """A few runs of three rows, with axes (run, row); none if there are too few rows to judge."""
    starts = np.linspace(0, size - 3, min(15, size // 3) * (size >= 24)).astype(int)
    return starts[:, None] + np.arange(3)


def moves_on(one: Array, two: Array) -> Any:
    """From the distances over one and over two of those steps, along the last axis."""
    return np.sum(two > 1.1 * one, axis=-1) >= max(0.75 * one.shape[-1], 1)


def is_trajectory(sample: Sample) -> bool:
    """Whether each row lies near the one before, and farther from the one before that."""
    if sample.points is None or not len(rows := step_rows(sample.size).ravel()):
        return False
    block = sample.distances(rows, rows)
    one, two = np.diagonal(block, 1)[::3], np.diagonal(block, 2)[::3]
    is_moving = moves_on(one, two) and np.median(one) < 0.35 * np.median(block)
    return bool(is_moving) and not is_grid(sample)


def is_grid(sample: Sample) -> bool:
    return _is_raster(sample) or _is_mesh(sample)


def _is_mesh(sample: Sample) -> bool:
    """Whether the rows come back beside themselves a line later, and move on so line by line."""
    reach = min(sample.size // 2, _LONGEST_LINE * 2)
    starts = np.linspace(0, sample.size - reach - 1, 9).astype(int)
    apart = np.median([sample.distances(s[None], s + np.arange(reach))[0] for s in starts], axis=0)
    lags = np.arange(3, reach // 2)
    is_dip = (apart[lags] < apart[lags - 1]) & (apart[lags] <= apart[lags + 1])
    lines = lags[is_dip & (apart[lags] < 4 * apart[1])]
    return bool(len(lines)) and bool(
        1.7 * apart[lines[0]] < apart[2 * lines[0]] < 2.3 * apart[lines[0]]
    )


def _is_raster(sample: Sample) -> bool:
    """Whether the rows scan a grid: many steps are equally long, and some jump to the next line."""
    rows = np.arange(min(sample.size, _SCANNED_ROWS)) + max(sample.size - _SCANNED_ROWS, 0) // 2
    steps = np.diagonal(sample.distances(rows, rows), 1)
    usual = np.quantile(steps, 0.25)
    return bool(np.mean(np.isclose(steps, usual, 1e-5, 0)) > 0.3 and steps.max() > 3 * usual)


def step_and_memory(sample: Sample) -> tuple[float, int]:
    """A trajectory's usual step, and the rows over which its correlation falls to 1 / e."""
    lags = np.unique(np.geomspace(1, sample.size // 2, 60).astype(int))
    starts = np.linspace(0, sample.size - 1 - lags[-1], 40).astype(int)
    apart = np.array([sample.distances(start[None], start + lags)[0] for start in starts])
    anywhere = np.linspace(0, sample.size - 1, 100).astype(int)
    shares = np.mean(apart**2, axis=0) / np.mean(sample.distances(anywhere, anywhere) ** 2)
    return float(np.median(apart[:, 0])), int(min(lags[shares > 1 - 1 / np.e], default=lags[-1]))


def trajectory(sample: Sample) -> tuple[Finding, ...]:
    if sample.queries is not None or not is_trajectory(sample) or sample.reference.window:
        return ()
    message = (
        "The rows form a trajectory, each close to the one before, so they are not independent "
        f"over about {2 * step_and_memory(sample)[1]:,} rows. For the dimension of the set it "
        "wanders over, set --time-window."
    )
    return (Finding("trajectory", message, doubt=True),)
