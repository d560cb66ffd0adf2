"""Parallel analysis (Horn 1965): the components that stand above those of shuffled columns."""

import numpy as np

from intdim.arrays import Array
from intdim.findings import Finding
from intdim.neighbors.sample import Sample

_MOST_CELLS, _LEAST_ROWS = 1 << 23, 1000
# In large tables the eigenvalues hardly vary between shuffles, so few are needed.
_CELLS_SHUFFLED, _SHUFFLES = 1 << 21, (5, 100)


def above_noise(sample: Sample, level: float = 0.95) -> tuple[int, tuple[Finding, ...]]:
    """The leading eigenvalues of the correlations that independent columns would seldom reach."""
    from scipy.special import stdtrit

    rows = sample.draw(max(_MOST_CELLS // sample.reference.columns, _LEAST_ROWS))
    findings: tuple[Finding, ...] = ()
    if len(rows) < sample.size:
        message = f"Parallel analysis used a random {len(rows):,} of the {sample.size:,} points."
        findings = (Finding("subsample", message),)
    columns = sample.reference.take(rows).coordinates().T
    columns = columns[np.ptp(columns, axis=1) > 0]
    if len(columns) < 2:
        return len(columns), findings
    weights = sample.counts[rows] if sample.counts is not None and _few_values(columns) else None
    observed = _eigenvalues(_standardized(columns, weights))

    columns = _standardized(columns)
    count = int(np.clip(_CELLS_SHUFFLED // columns.size, *_SHUFFLES))

    def shuffled(rng: np.random.Generator) -> Array:
        return _eigenvalues(rng.permuted(columns, axis=1))

    chance = np.array(sample.runtime.map(shuffled, sample.rng().spawn(count), "Shuffling"))
    # Student's bound for one more shuffle holds its level however few there were.
    reach = stdtrit(count - 1, level) * np.sqrt(1 + 1 / count) * chance.std(axis=0, ddof=1)
    stands_out = observed > chance.mean(axis=0) + reach + 1e-5 * observed[0]
    return int(np.cumprod(stands_out).sum()), findings


def _few_values(columns: Array) -> bool:
    """Whether rows repeat by chance, as in a short survey. Merging those erases correlation."""
    possible = 1
    for column in columns:
        if (possible := possible * len(np.unique(column))) >= columns.shape[1] ** 2:
            return False
    return True


def _standardized(columns: Array, weights: Array | None = None) -> Array:
    columns = columns - columns[:, :1]
    columns -= np.average(columns, axis=1, weights=weights, keepdims=True)
    columns /= np.abs(columns).max(axis=1, keepdims=True)  # keeps the squares in range
    if weights is not None:
        columns *= np.sqrt(weights)
    return np.ascontiguousarray(columns / np.linalg.norm(columns, axis=1, keepdims=True), "f4")


def _eigenvalues(columns: Array) -> Array:
    narrow = columns if columns.shape[0] <= columns.shape[1] else columns.T
    return np.linalg.eigvalsh(narrow @ narrow.T)[::-1]
