from typing import Any

import numpy as np

from intdim.arrays import Array
from intdim.estimators.registry import Fit, register
from intdim.estimators.shared.guards import outlier_fence
from intdim.estimators.shared.lines import slope
from intdim.estimators.shared.patches import k_means_on
from intdim.findings import Finding, InputError, require_between, require_choice, require_integer
from intdim.neighbors.sample import Sample


@register(
    citation="Raginsky and Lazebnik (2005), Estimation of intrinsic dimensionality using "
    "high-rate vector quantization, NIPS",
    needs="coordinates",
    reads_low=False,
    depth=1,
    least_rows=40,
    most_rows=5000,
    costly=True,
)
def quantization(sample: Sample, *, order: float = 2.0, sizes: int = 6, error: str = "both") -> Fit:
    """How fast the error of a k-means codebook falls as the codebook grows.

    With m code vectors the error, a power mean of the points' distances to the nearest,
    falls as m^(-1/d). Codebooks of `sizes` geometric sizes, from a hundredth to a tenth
    of their training points, are fitted on one half of the data. Stray points are left out, since
    one would swamp the error.

    The paper scores on the other half, as `error="test"` does, which is too high; the training
    half is too low by about as much. The default takes the geometric mean of both errors.

    This is a reconstruction from the paper's outline. The codebook is k-means whatever the
    `order` of the mean, which alters the error's constant but not its exponent.
    """
    from sklearn.cluster import KMeans, kmeans_plusplus

    order, sizes = require_between("order", order, 0, 100), require_integer("sizes", sizes, 2)
    require_choice("error", error, ("both", "test"))
    nearest, rng = sample.neighbors(1).distances[:, 0], sample.rng()
    usual = rng.permutation(np.flatnonzero(nearest <= outlier_fence(nearest)))
    training, test = np.array_split(sample.subset(usual).coordinates(), 2)
    ends = max(len(training) / 100, 2), max(len(training) / 10, 6)
    codebooks = np.unique(np.geomspace(*ends, min(sizes, len(training))).round().astype(int))
    scored, errors = [test, training] if error == "both" else [test], []
    # On one thread k-means adds in one order, so it repeats exactly.
    with k_means_on(1):
        # The first m of these seeds are the k-means++ seeds for m.
        seeds, _ = kmeans_plusplus(training, codebooks[-1], random_state=int(rng.integers(2**31)))
        for size in codebooks:
            means = KMeans(size, init=seeds[:size], n_init=1, max_iter=30, tol=0).fit(training)
            errors.append(np.exp(np.mean([np.log(_error(means, half, order)) for half in scored])))
    decay = -float(slope(np.log(codebooks), np.log(errors)))
    if not decay > 0:
        raise InputError(
            "Larger codebooks fit the points no better: there are too few points for the "
            "data's dimension. Try the default method."
        )
    details = {"codebook_sizes": codebooks, "errors": np.array(errors) * sample.unit}
    return Fit(1 / decay, details=details, findings=_unresolved(1 / decay, codebooks[-1]))


def _error(means: Any, points: Array, order: float) -> float:
    gaps = np.linalg.norm(points - means.cluster_centers_[means.predict(points)], axis=1)
    return float(gaps.max() * np.mean((gaps / gaps.max()) ** order) ** (1 / order))


def _unresolved(dimension: float, largest: int) -> tuple[Finding, ...]:
    if dimension <= np.log2(largest):
        return ()
    message = (
        f"{largest} code vectors cannot even halve each of {dimension:.0f} dimensions, so they "
        "see the data's overall shape and the estimate may be far off either way."
    )
    return (Finding("too_few_points", message, doubt=True),)
