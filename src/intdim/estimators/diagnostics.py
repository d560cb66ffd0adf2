"""Signs that the data breaks the assumptions behind an estimate."""

import numpy as np

from intdim.arrays import Array
from intdim.findings import Finding, counted
from intdim.neighbors.sample import Sample

_ROWS_EXAMINED = 2000
_TIED_SHARE = 0.1


def tied_share(distances: Array) -> float:
    """The share of the nearest neighbours that are no farther than the one before."""
    nearest = distances[:: len(distances) // _ROWS_EXAMINED + 1, :16]
    inner, outer = nearest[:, :-1], nearest[:, 1:]
    listed = np.isfinite(outer)
    return np.count_nonzero((inner > outer * (1 - 1e-7)) & listed) / max(listed.sum(), 1)


def ties(distances: Array) -> tuple[Finding, ...]:
    share = tied_share(distances)
    if share < _TIED_SHARE:
        return ()
    message = (
        f"{share:.0%} of neighbour distances are tied, as on a grid or with rounded or repeated "
        "rows; methods that assume continuous distances can be far off."
    )
    return (Finding("ties", message, doubt=True),)


def too_few_points(dimension: float, size: int) -> tuple[Finding, ...]:
    """Eckmann and Ruelle (1992): counting neighbours resolves a dimension up to 2 log10(n)."""
    bound = 2 * np.log10(size)
    if dimension <= bound:
        return ()
    message = (
        f"With {counted(size, 'point')} this method reads low above about {bound:.1f} dimensions "
        "(the Eckmann-Ruelle bound), so take the estimate as a lower bound."
    )
    return (Finding("too_few_points", message, doubt=True),)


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


def is_trajectory(sample: Sample) -> bool:
    """Whether each row lies near the one before, and farther from the one before that."""
    if sample.points is None or sample.size < 24:
        return False
    starts = np.linspace(0, sample.size - 3, min(15, sample.size // 3)).astype(int)
    rows = (starts[:, None] + np.arange(3)).ravel()
    block = sample.distances(rows, rows)
    one, two = np.diagonal(block, 1)[::3], np.diagonal(block, 2)[::3]
    moving_on = np.count_nonzero(two > 1.1 * one) >= 0.75 * len(starts)
    return bool(moving_on and np.median(one) < 0.35 * np.median(block))


def trajectory(sample: Sample) -> tuple[Finding, ...]:
    if sample.queries is not None or not is_trajectory(sample) or sample.reference.window:
        return ()
    message = (
        "The rows form a trajectory, each close to the one before, so they are not independent. "
        "For the dimension of the set it wanders over, set time_window (--time-window)."
    )
    return (Finding("trajectory", message, doubt=True),)
