"""Recognise counts, also once normalised or logged, and give their noise one size everywhere."""

from dataclasses import dataclass

import numpy as np

from intdim.arrays import Array
from intdim.data.points import Points

_SHALLOW_SHARE = 0.12
_LEAST_FILLED = 0.01


@dataclass(frozen=True, eq=False)
class Stabilized:
    """`chance` is each column's variance from Poisson noise alone, the least that counts have."""

    values: Array
    rows: Array
    chance: Array
    evened_totals: bool


def as_counts(table: Array) -> Array | None:
    """The whole numbers behind a table that holds them, or a multiple for each row, or its log."""
    if table.min() < 0:
        return None
    inverses = [np.asarray]
    if table.max() < 30:
        inverses += [np.expm1, lambda logs: np.exp2(logs) - 1]  # type: ignore[list-item]
    for inverse in inverses:
        for divides in (False, True):
            if _are_whole(_in_steps(inverse(table[:50]), divides)):
                return np.rint(_in_steps(inverse(table), divides))
    return None


def _in_steps(values: Array, divides: bool) -> Array:
    """A normalised row's smallest entry above zero was a count of one."""
    if not divides:
        return values
    return values / np.min(values, axis=1, where=values > 0, initial=np.inf, keepdims=True)


def _are_whole(values: Array) -> bool:
    telling = values[(values > 0) & (values < 2**31)]
    if len(telling) <= 2 * len(values) or len(telling) < np.count_nonzero(values):
        return False
    return bool(np.mean(np.abs(telling - np.rint(telling)) < 0.01) > 0.97)


def stabilized(counts: Array, most_columns: int) -> Stabilized:
    """Square roots, which give Poisson noise one variance, of the most telling columns.

    The total of a cell or a document is how deeply it was read, not what it is. Dividing by it
    would leave a trace in the roots of small counts, so counts are dropped at random until the
    rows have one total. Where columns form a picture or a spectrum, brightness is signal and stays.
    """
    evens, rows = not _are_in_order(counts), np.arange(len(counts))
    if evens:
        totals = counts.sum(axis=1)
        depth = max(np.quantile(totals, _SHALLOW_SHARE), 1)
        rows = rows[totals >= depth]
        counts, chances = counts[rows], depth / totals[rows]
        cells = np.nonzero(counts)
        kept = counts[cells].clip(0, 2**31).astype(np.int64)
        counts[cells] = np.random.default_rng(0).binomial(kept, chances[cells[0]])
    filled = np.count_nonzero(counts != counts.min(axis=0), axis=0)
    counts = counts[:, filled > max(_LEAST_FILLED * len(counts), 5)]
    dispersions = counts.var(axis=0) / counts.mean(axis=0)
    counts = counts[:, np.sort(np.argsort(-dispersions, kind="stable")[:most_columns])]
    # Of sqrt(x + 3/8): 1/4 for large counts, and that of the step from 0 to 1 for small ones.
    chance = 0.25 * np.minimum(1.25 * counts, 1).mean(axis=0) ** 1.25
    return Stabilized(np.sqrt(counts + 3 / 8), rows, chance, evens)


def rooted_shares(points: Points) -> Points:
    """The roots of each row's shares of its total, in which depth is gone and noise is even."""
    roots = abs(points.values[points.rows].astype(np.float64)) ** 0.5
    totals = np.maximum((roots * roots).sum(axis=1), 1e-300)
    return Points(roots, np.arange(len(points)), totals**-0.5)


def _are_in_order(counts: Array) -> bool:
    """Whether the mean of a column is much like that of the next."""
    means = np.sqrt(counts.mean(axis=0))
    return bool(np.mean(np.diff(means) ** 2) < 0.8 * means.var())
