"""Signs that a count of directions is not a dimension."""

import numpy as np

from intdim.arrays import Array
from intdim.findings import Finding, counted
from intdim.neighbors.batch import squares_within
from intdim.neighbors.sample import Sample

_PROBE_ROWS = 160
_INNER, _OUTER = 2, 8
# On the probe, a flat d-cube reads 1 / (1 / d + _EDGE_BIAS).
_EDGE_BIAS = 0.04


def far_rows(squares: Array) -> tuple[Finding, ...]:
    """`squares` are the rows' squared distances from the middle of the data."""
    typical = np.partition(squares, len(squares) // 2)[len(squares) // 2]
    far = squares[squares > 100 * typical]
    share = far.sum() / squares.sum()
    if not share > 0.3 or len(far) > len(squares) / 20:
        return ()
    message = (
        f"{share:.0%} of the variance comes from {counted(len(far), 'row')} far from the rest, "
        "which distorts the principal directions; leave such rows out, or use the default method."
    )
    return (Finding("outliers", message, doubt=True),)


def too_few_rows(count: float, rows: int, columns: int | None) -> tuple[Finding, ...]:
    if 3 * count <= rows or (columns is not None and round(count) >= columns):
        return ()
    message = (
        f"Sets of {rows} points cannot show many more than the {count:.0f} directions counted, "
        "so take the estimate as a lower bound."
    )
    return (Finding("too_few_points", message, doubt=True),)


def not_flat(sample: Sample, variances: Array, count: float) -> tuple[Finding, ...]:
    """Set a global count against the growth of neighbour distances among a few rows."""
    if sample.size < 100:
        return ()
    rows = sample.draw(_PROBE_ROWS)
    if sample.reference.sparse:
        distances = sample.distances(rows, rows)
    else:
        squares, _ = squares_within([sample.reference.take(rows).coordinates()], directions=False)
        distances = np.sqrt(squares[0])
        np.fill_diagonal(distances, 0)
    nearest = np.sort(distances, axis=1)
    growth = np.mean(np.log(nearest[:, _OUTER] / nearest[:, _INNER]))
    close_up = np.sum(1 / np.arange(_INNER, _OUTER)) / growth
    # Thin directions do not show at this scale, even on a flat set.
    kept = variances[: max(round(count), 1)]
    visible = kept.sum() ** 2 / np.sum(kept**2)
    bends = count > 1.5 and close_up < 0.82 / (1 / visible + _EDGE_BIAS)
    # But where most of the count is that thin, it is far more often curvature than dimension.
    is_thin = count > 5 and close_up < 0.6 / (1 / count + _EDGE_BIAS)
    if close_up > 0 and (bends or is_thin):
        message = (
            f"The data is curved, clustered or thin: neighbours suggest about {close_up:.1f} "
            "dimensions, so this count of straight directions is only an upper bound. "
            "Use the default method."
        )
        return (Finding("not_flat", message, doubt=True),)
    # Chance gaps break a curve apart too.
    if close_up > 1.5 and _falls_apart(distances, nearest[:, _OUTER]):
        message = (
            "The data falls into separate clusters, and the directions between them distort the "
            "count. Estimate each cluster alone, or use the default method."
        )
        return (Finding("clusters", message, doubt=True),)
    left_out = 1 - kept.sum() / variances.sum()
    if close_up > 1.3 * count and left_out > 0.25:
        message = (
            f"The directions not counted hold {left_out:.0%} of the variance, and neighbours "
            f"suggest about {close_up:.1f} dimensions; the count is right only if that is noise."
        )
        return (Finding("variance_left_out", message, doubt=True),)
    return ()


def not_converged(rounds: int) -> tuple[Finding, ...]:
    message = f"The fit was still changing after {counted(rounds, 'round')}; the count may be off."
    return (Finding("not_converged", message, doubt=True),)


def _falls_apart(distances: Array, reach: Array) -> bool:
    linked = distances <= reach
    linked = linked | linked.T
    reached = newest = linked[0]
    while not reached.all() and (newest := linked[newest].any(axis=0) > reached).any():
        reached = reached | newest
    return not reached.all()
