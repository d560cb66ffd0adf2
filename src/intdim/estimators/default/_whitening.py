"""Split a table into a few directions of signal and a floor of noise.

Once noise is independent and equally large in every column, its principal variances follow the
Marchenko-Pastur law, and signal is what stands above that law's edge. Noise with a level for each
column, or shared between adjacent columns, is first fitted and divided out.
"""

from dataclasses import dataclass

import numpy as np

from intdim.arrays import Array

#: Fewer thin directions than this are not taken for a floor.
FEW_DIRECTIONS = 6
_MOST_SIGNAL = 200
_ROUNDS, _STEADY_ROUNDS = 5, 3
_HOPELESS = 1.6


@dataclass(frozen=True, eq=False)
class Split:
    """`white` is the table with its noise evened, `variances` its spectrum over that of noise.

    `scores` are the rows along the signal's directions, where noise has a variance of 1.
    """

    white: Array
    scores: Array
    variances: Array
    #: The largest variance that the floor could hold, and the number of its directions.
    edge: float
    directions: int

    @property
    def signal(self) -> int:
        return int(self.scores.shape[1])


def split_even(table: Array) -> Split | None:
    """For a centred table whose noise is the same in all directions."""
    variances, gram = _spectrum(table)
    columns = _span(table, variances)
    signal, excess = _above_floor(variances, len(table) - 1, columns, 0.75)
    if not signal or excess > 1:
        return None
    # Any smooth spectrum runs into the edge of its last few directions.
    if 3 * signal > len(variances) and variances[signal - 1] < 1.5 * variances[signal]:
        return None
    return _split(table, gram, variances, signal, columns)


def split_uneven(table: Array, reach: int) -> Split | None:
    """Each column's noise has its own level, and depends on that of the `reach` columns before it.

    The noise and the signal are fitted in turn, each to what the other leaves.
    """
    rows = len(table)
    band, levels = _band(table, reach), _unshared_variances(table)
    noise, last = band if reach else levels[None], None
    for number in range(_ROUNDS + _STEADY_ROUNDS * bool(reach)):
        # Left free from the start, each column's own filter would predict the signal away too.
        is_steady = reach and number < _STEADY_ROUNDS
        white = _whitened(table, _steady(noise, levels) if is_steady else noise)
        variances, gram = _spectrum(white)
        if (columns := _span(table, variances)) < 0.9 * table.shape[1]:
            return None
        # With many more, the levels alone could flatten any spectrum.
        signal, excess = _above_floor(variances, rows - 1, columns, 1 / 3)
        if not signal or (excess > _HOPELESS and number and not is_steady):
            return None
        split = _split(white, gram, variances, signal, columns)
        if signal == last and not is_steady:
            break
        last, strengths = signal, split.variances[:signal]
        loadings = split.scores.T @ table * (np.sqrt(strengths - 1) / strengths)[:, None]
        noise = band - _band(loadings, reach) * signal / (rows - 1) / rows
    return split if excess <= 1 else None


def _steady(band: Array, levels: Array) -> Array:
    """The nearest band in which, these levels aside, every column is as like the next."""
    scales = _band(np.sqrt(levels)[None], len(band) - 1)
    ratios = np.divide(band, scales, out=np.zeros_like(band), where=scales > 0)
    return scales * ratios.mean(axis=1, keepdims=True)


def _spectrum(table: Array) -> tuple[Array, Array]:
    """The variances that are not rounding, and the products on the table's shorter side."""
    gram = table.T @ table if len(table) > table.shape[1] else table @ table.T
    variances = np.linalg.eigvalsh(gram)[::-1][: len(table) - 1] / (len(table) - 1)
    return variances[variances > 1e-12 * variances[0]], gram


def _span(table: Array, variances: Array) -> int:
    """Directions without any variance are repeated or derived columns, unless the rows ran out."""
    return table.shape[1] if len(variances) == len(table) - 1 else len(variances)


def _above_floor(values: Array, rows: int, columns: int, share: float) -> tuple[int, float]:
    """The fewest leading directions after which the next is within the edge of those that remain.

    Also that one's variance over the edge. It exceeds 1 if there is no such place, and the count
    is then of the directions that stand clear of the most that was tried.
    """
    most = min(int(share * len(values)), len(values) - FEW_DIRECTIONS, _MOST_SIGNAL)
    if most < 1:
        return 0, np.inf
    signal = np.arange(most + 1)
    levels = np.cumsum(values[::-1])[::-1][signal] * rows / (rows - signal) / (columns - signal)
    edges = levels * _edge(rows - signal, columns - signal) * (rows - signal) / rows
    excess = values[signal] / edges
    if (excess <= 1).any():
        return int(np.argmax(excess <= 1)), float(excess[np.argmax(excess <= 1)])
    return int(np.count_nonzero(values[:most] > 3 * edges[-1])), float(excess[-1])


def _edge(rows: Array | int, columns: Array | int) -> Array:
    """Of unit noise, with three Tracy-Widom deviations and a little for levels not quite even."""
    root = np.sqrt(rows) + np.sqrt(columns)
    return 1.04 * (root**2 + 3 * root * np.cbrt(rows**-0.5 + columns**-0.5)) / rows


def _split(table: Array, gram: Array, variances: Array, signal: int, columns: int) -> Split:
    from scipy.linalg import eigh

    rows, size = len(table) - 1, len(gram)
    level = variances[signal:].sum() * rows / (rows - signal) / (columns - signal)
    vectors = eigh(gram, subset_by_index=(size - signal, size - 1), check_finite=False)[1][:, ::-1]
    is_tall = len(table) > table.shape[1]
    scores = table @ vectors if is_tall else vectors * np.sqrt(rows * variances[:signal])
    edge, root = float(_edge(rows - signal, columns - signal)), np.sqrt(level)
    return Split(table / root, scores / root, variances / level, edge, columns - signal)


def _unshared_variances(table: Array) -> Array:
    """What the other columns cannot predict of each, or its whole variance if rows are too few."""
    variances = table.var(axis=0)
    if len(table) < 2 * table.shape[1]:
        return variances
    correlations = table.T @ table / np.sqrt(np.outer(variances, variances)) / len(table)
    return variances / np.diag(np.linalg.inv(correlations + 1e-10 * np.eye(len(variances))))


def _band(table: Array, reach: int) -> Array:
    """Entry (lag, j) is the mean product of column j and the one that many before it."""
    band = np.zeros((reach + 1, table.shape[1]))
    for lag, products in enumerate(band):
        products[lag:] = np.einsum("ij,ij->j", table[:, lag:], table[:, : table.shape[1] - lag])
    return band / len(table)


def _whitened(table: Array, band: Array) -> Array:
    """Each column less what the noise before it predicts, over the deviation that is left."""
    reach, columns = len(band) - 1, table.shape[1]
    padded = np.pad(band, ((0, 0), (reach, 0)))
    padded[0, :reach] = 1
    lags = np.arange(reach + 1)
    places = reach + np.arange(columns)[:, None, None] - np.minimum.outer(lags, lags)
    blocks = padded[np.abs(lags[:, None] - lags), places]
    blocks[:, lags, lags] = np.abs(blocks[:, lags, lags]) * (1 + 1e-7) + 1e-300
    filters = np.linalg.inv(blocks)[:, 0]
    filters /= np.sqrt(np.abs(filters[:, :1]))
    white = table * filters[:, 0]
    for column in range(1, columns if reach else 0):
        back = min(column, reach)
        white[:, column] += table[:, column - back : column] @ filters[column, back:0:-1].copy()
    return white
