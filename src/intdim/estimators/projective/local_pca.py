from collections.abc import Callable
from itertools import groupby

import numpy as np

from intdim.arrays import Array
from intdim.estimators.registry import Fit, register
from intdim.estimators.shared.flatness import too_few_rows
from intdim.estimators.shared.patches import codebook, nearest_cells, neighborhood_spectra
from intdim.estimators.shared.rules import counting_rule, require_some
from intdim.estimators.shared.spectrum import spectrum_of
from intdim.findings import require_choice
from intdim.neighbors.sample import Sample

Count = Callable[[Array], Array]


@register(
    citation="Fukunaga and Olsen (1971), An algorithm for finding intrinsic dimensionality of "
    "data, IEEE Transactions on Computers; Verveer and Duin (1995), IEEE TPAMI",
    needs="coordinates",
    local=True,
    integer=True,
    reads_low=False,
    least_k=3,
    least_rows=4,
    costly=True,
)
def local_pca(
    sample: Sample,
    *,
    k: int = 50,
    variant: str = "neighbors",
    rule: str = "fukunaga_olsen",
    threshold: float | None = None,
) -> Fit:
    """PCA of small regions, in which a curved set is nearly flat.

    Each region is centred on its own mean and counted by `rule` and `threshold`, as in `pca`.

        neighbors     each point's `k` neighbours are a region; the counts are averaged
        cells         k-means cells of about `k` points (at most 500 cells) are the regions
        verveer_duin  for k / 8, k / 4, k / 2 and `k` neighbours, the spectra are scaled by their
                      largest values, averaged and counted; the longest run of equal counts wins

    Fukunaga and Olsen chose their regions by eye, and the last variant is a reconstruction.
    Small regions see noise and large ones curvature; `k` should be several times the dimension.
    The cost is a search and O(n k D min(k, D)).
    """
    variants = {"neighbors": _by_neighbors, "cells": _by_cells, "verveer_duin": _by_plateau}
    count_of = counting_rule(rule, threshold, sample.reference.columns)
    dimension, local = variants[require_choice("variant", variant, variants)](sample, k, count_of)
    findings = too_few_rows(require_some(dimension, rule), k, sample.columns)
    return Fit(dimension, local.astype(float), findings=findings)


def _by_neighbors(sample: Sample, k: int, count_of: Count) -> tuple[float, Array]:
    local = count_of(neighborhood_spectra(sample, sample.neighbors(k).numbers))
    return _mean_count(local), local


def _by_cells(sample: Sample, k: int, count_of: Count) -> tuple[float, Array]:
    centres = codebook(sample, int(np.clip(sample.size // k, 1, 500)))
    cell = nearest_cells(sample, sample.reference, centres)[:, 0]
    counts = np.zeros(len(centres))
    for number in np.flatnonzero(np.bincount(cell) > 2):
        members = sample.subset(np.flatnonzero(cell == number))
        counts[number] = count_of(spectrum_of(members).variances)
    if sample.queries is not None:
        cell = nearest_cells(sample, sample.queries, centres)[:, 0]
    return _mean_count(counts[cell]), counts[cell]


def _by_plateau(sample: Sample, k: int, count_of: Count) -> tuple[float, Array]:
    indices, steps = sample.neighbors(k).numbers, []
    for size in sorted({max(k >> halvings, 3) for halvings in range(4)}, reverse=True):
        spectra = neighborhood_spectra(sample, indices[:, :size])
        steps.append((float(count_of(np.mean(spectra / spectra[:, :1], 0))), count_of(spectra)))
    runs = [list(run) for _, run in groupby(steps, key=lambda step: round(step[0]))]
    return max(runs, key=len)[0]


def _mean_count(counts: Array) -> float:
    return float(counts.sum() / max(np.count_nonzero(counts), 1))
