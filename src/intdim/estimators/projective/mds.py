import numpy as np

from intdim.estimators.projective import _stress
from intdim.estimators.registry import Fit, register
from intdim.estimators.shared.flatness import far_rows, not_flat, too_few_rows
from intdim.estimators.shared.guards import affordable
from intdim.estimators.shared.patches import centred_spectra
from intdim.estimators.shared.rules import fukunaga_olsen, knee
from intdim.estimators.shared.scaling import (
    classical_coordinates,
    dot_products,
    eigenvalues,
    no_knee,
)
from intdim.findings import require_between, require_choice, require_integer
from intdim.neighbors.sample import Sample

_STRESSES = {
    "kruskal": _stress.kruskal,
    "sammon": _stress.sammon,
    "curvilinear": _stress.curvilinear,
}
_NEGLIGIBLE = 1e-4
_ITERATED_ROWS = 400


@register(
    citation="Torgerson (1952), Psychometrika; Kruskal (1964), Psychometrika; Sammon (1969); "
    "Bennett (1969); Demartines and Herault (1997), IEEE Transactions on Neural Networks",
    needs="distances",
    integer=True,
    reads_low=False,
    most_rows=1500,
    costly=True,
)
def mds(
    sample: Sample, *, stress: str = "classical", max_dimension: int = 12, tolerance: float = 0.05
) -> Fit:
    """The fewest dimensions in which the distances can be reproduced.

    The points are embedded in 1, 2, ... dimensions, and the estimate is the first that gains all
    but `tolerance` of the fall in loss. With e a distance and f its image, `stress` is:

        classical    the share of the positive eigenvalues left out, in every dimension at once
        kruskal      sum (f - g)^2 / sum f^2, with g the best increasing function of e
        sammon       sum (e - f)^2 / e, over sum e
        curvilinear  sum (e - f)^2 / sum e^2, over the pairs that end up close
        bennett      no curve: the cloud is flattened by spreading its distances while those to
                     eight neighbours are restored, then counted as by `pca`

    The papers read the knee by eye, and Bennett's steps are a reconstruction. All but the first
    start from classical scaling of at most 400 points and take a fixed number of steps at most;
    the three curves stop at `max_dimension`. Closed sets need more dimensions than they have.
    """
    require_choice("stress", stress, ("classical", *_STRESSES, "bennett"))
    most = require_integer("max_dimension", max_dimension, 2)
    tolerance = require_between("tolerance", tolerance, 0, 1)
    sample, findings = affordable(sample, sample.size if stress == "classical" else _ITERATED_ROWS)
    distances = sample.distances()
    distances /= distances.mean()
    products = dot_products(distances)
    variances, findings = eigenvalues(products), findings + far_rows(np.diag(products))
    losses = np.zeros(0)
    if stress == "classical":
        losses = np.maximum(1 - np.cumsum(variances[variances > 0]) / variances.sum(), 0)
        count = knee(losses, tolerance, _NEGLIGIBLE)
    elif stress == "bennett":
        near = distances <= np.sort(distances, axis=1)[:, min(8, sample.size - 1), None]
        flat = _stress.bennett(distances, classical_coordinates(distances, 100), near | near.T)
        variances = centred_spectra(flat)
        count = int(fukunaga_olsen(variances, 0.05, len(variances)))
    else:
        start = classical_coordinates(distances, most)
        for size in range(1, start.shape[1] + 1):
            losses = np.append(losses, _STRESSES[stress](distances, start[:, :size], sample.rng()))
            if losses[-1] <= _NEGLIGIBLE:
                break
        count = knee(losses, tolerance, _NEGLIGIBLE)
        findings += no_knee(losses, count, most, acceptable=0.01)
    findings += not_flat(sample, variances, count)
    findings += too_few_rows(count, sample.size, sample.columns)
    return Fit(count, details={"losses": losses.tolist()}, findings=findings)
