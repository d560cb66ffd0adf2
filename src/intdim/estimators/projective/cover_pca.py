import numpy as np

from intdim.arrays import Array
from intdim.estimators.registry import Fit, register
from intdim.estimators.shared.flatness import too_few_rows
from intdim.estimators.shared.patches import neighborhood_spectra
from intdim.estimators.shared.rules import fan
from intdim.findings import require_between
from intdim.neighbors.sample import Sample


@register(
    citation="Fan, Gu, Qiao and Zhang (2010), Intrinsic dimension estimation of data by principal "
    "component analysis, arXiv:1002.2050",
    needs="coordinates",
    integer=True,
    reads_low=False,
    least_k=3,
    least_rows=4,
)
def cover_pca(
    sample: Sample, *, k: int = 30, ratio: float = 10.0, share: float = 0.95, signal: float = 0.95
) -> Fit:
    """PCA of a minimal set of neighbourhoods that covers the data.

    Each point and its `k` neighbours form a set; a set is dropped if all its points lie in others.
    The spectra of the rest are added rank by rank. The mean of the values from where `signal` of
    the total is reached is subtracted as noise, and the count stops at the first gap of `ratio`,
    or once it holds `share` of what is left.

    The paper's share is 0.8, which calls a flat 3-cube two-dimensional. We scale each spectrum to
    a sum of 1, so that one far row cannot decide the answer, always take it to have k values,
    and clip values at zero after subtracting the noise.
    """
    ratio, share = require_between("ratio", ratio, 1), require_between("share", share, 0, 1)
    signal = require_between("signal", signal, 0, 1)
    indices = sample.neighbors(k).numbers
    sets = np.column_stack([np.arange(len(indices)), indices])
    kept = minimal_cover(sets)
    spectra = neighborhood_spectra(sample, sets[kept].astype(indices.dtype), kept)
    pooled = np.sum(spectra / spectra.sum(axis=1, keepdims=True), axis=0)
    count = int(fan(pooled, share, k, ratio, signal))
    findings = too_few_rows(count, k + 1, sample.columns)
    return Fit(count, details={"sets": len(kept)}, findings=findings)


def minimal_cover(sets: Array) -> Array:
    """The numbers of some rows of `sets` that hold every point, none of them to spare."""
    holders, kept = np.bincount(sets.ravel()), []
    for number, members in enumerate(sets):
        if holders[members].min() > 1:
            holders[members] -= 1
        else:
            kept.append(number)
    return np.array(kept)
