import numpy as np

from intdim.arrays import Array
from intdim.estimators.registry import Fit, register
from intdim.estimators.shared.flatness import not_converged, not_flat, too_few_rows
from intdim.estimators.shared.spectrum import spectrum_of
from intdim.findings import Finding, InputError, require_between
from intdim.neighbors.sample import Sample

_MOST_COMPONENTS = 128
_ROUNDS = 1000


@register(
    citation="Zou, Hastie and Tibshirani (2006), Sparse principal component analysis, "
    "Journal of Computational and Graphical Statistics",
    needs="coordinates",
    integer=True,
    reads_low=False,
    costly=True,
    sensitive_to=("rotation", "columns"),
)
def sparse_pca(sample: Sample, *, penalty: float = 0.05, ridge: float = 1.0) -> Fit:
    """The number of principal components that survive a lasso on their loadings.

    With the covariance scaled to a largest variance of 1, it minimises the error of X B A' plus
    `ridge` |B|^2 plus 2 `penalty` |B|_1 / sqrt(D) over orthonormal A, and counts the columns of B
    that are not zero. An axis spread evenly over the columns survives if its variance exceeds
    `penalty`; a sparser one needs less. So the penalty sets the answer, and rotation changes it.

    Proximal gradient steps on all the elastic nets at once alternate with Procrustes steps on A,
    within the first 128 principal directions. `details` has each component's number of columns
    and its share of the variance, adjusted for overlap with the earlier ones.
    """
    penalty, ridge = require_between("penalty", penalty, 0), require_between("ridge", ridge, 0)
    spectrum = spectrum_of(sample, axes=_MOST_COMPONENTS)
    assert spectrum.axes is not None
    variances = spectrum.variances / spectrum.variances[0]
    axes, leading = np.ascontiguousarray(spectrum.axes), variances[: spectrum.axes.shape[1]]
    loadings, settled = sparse_loadings(axes, leading, penalty / np.sqrt(len(axes)), ridge)
    count = loadings.shape[1]
    if count == 0:
        raise InputError(f"No component survives a penalty of {penalty:g}; choose one below 1.")
    findings = spectrum.findings + (() if settled else not_converged(_ROUNDS))
    findings += not_flat(sample, variances, count)
    findings += too_few_rows(count, spectrum.rows, spectrum.columns)
    if count == _MOST_COMPONENTS < spectrum.rank:
        message = f"All {count} components examined survived, so this is a lower bound."
        findings += (Finding("lower_bound", message, doubt=True),)
    scores = np.sqrt(leading)[:, None] * (axes.T @ loadings) / np.linalg.norm(loadings, axis=0)
    details = {
        "columns_used": np.count_nonzero(loadings, axis=0).tolist(),
        "shares": (np.diag(np.linalg.qr(scores, "r")) ** 2 / variances.sum()).tolist(),
    }
    return Fit(count, details=details, findings=findings)


def sparse_loadings(axes: Array, variances: Array, cut: float, ridge: float) -> tuple[Array, bool]:
    """The columns of B that are not zero, and whether they settled."""
    weights = variances[:, None]
    # A and `inside`, which is B, are held as coordinates along the axes.
    frame, inside = np.eye(len(variances)), np.diag(variances / (variances + ridge))
    loadings, before = axes @ inside, np.inf
    for _ in range(_ROUNDS):
        for _ in range(4):
            loadings += axes @ (weights * (frame - inside))
            loadings = (loadings - np.clip(loadings, -cut, cut)) / (1 + ridge)
            inside = axes.T @ loadings
        alive = loadings.any(axis=0)
        loadings, inside = loadings[:, alive], inside[:, alive]
        left, singular, right = np.linalg.svd(weights * inside, full_matrices=False)
        frame = left @ right
        loss = np.sum(weights * inside**2) - 2 * singular.sum()
        loss += ridge * np.sum(loadings**2) + 2 * cut * np.abs(loadings).sum()
        if alive.all() and abs(before - loss) <= 2e-5 * abs(loss):
            return loadings, True
        before = loss
    return loadings, False
