import numpy as np

from intdim.estimators.registry import Fit, register
from intdim.estimators.shared.flatness import far_rows, not_flat
from intdim.estimators.shared.rules import counting_rule, is_whole, require_some
from intdim.estimators.shared.scaling import dot_products, double_centred, eigenvalues
from intdim.findings import Finding, require_between, require_choice
from intdim.neighbors.sample import Sample


@register(
    citation="Schoelkopf, Smola and Mueller (1998), Nonlinear component analysis as a kernel "
    "eigenvalue problem, Neural Computation",
    needs="coordinates",  # in other metrics these kernels have no feature space
    integer=is_whole,
    reads_low=False,
    most_rows=1500,
    costly=True,
)
def kernel_pca(
    sample: Sample,
    *,
    kernel: str = "gaussian",
    bandwidth: float = 6.0,
    rule: str = "fukunaga_olsen",
    threshold: float | None = None,
) -> Fit:
    """PCA in the feature space of a kernel.

    With s equal to `bandwidth` times the median distance, `kernel` is "gaussian",
    exp(-r^2 / 2 s^2); "polynomial", (1 + <x, y> / s^2)^2 on centred points; or "linear", which is
    PCA. `rule` and `threshold` are as in `pca`; the gap is sought among the first D + 1 values.

    This counts directions in feature space. They depend on the bandwidth and can outnumber the
    columns, so the count is not a consistent estimate of dimension. The default kernel is wide
    because at the median distance products of coordinates count too. The cost is O(n^3).
    """
    require_choice("kernel", kernel, ("gaussian", "polynomial", "linear"))
    bandwidth = require_between("bandwidth", bandwidth, 1e-3, 1e3)
    count_of = counting_rule(rule, threshold, sample.size - 1)
    distances = sample.distances()
    distances /= bandwidth * np.median(distances[distances > 0])
    products = dot_products(distances)
    findings = far_rows(np.diag(products))
    if kernel == "gaussian":
        products = double_centred(np.expm1(distances**2 / -2))
    elif kernel == "polynomial":
        products = double_centred(products * (2 + products))
    values, columns = eigenvalues(products), sample.reference.columns
    count = require_some(count_of(values[: columns + 1] if rule == "gap" else values), rule)
    if count > columns:
        message = "The count exceeds the number of columns, so take it as an upper bound."
        findings += (Finding("feature_space", message, doubt=True),)
    findings = findings or not_flat(sample, values, count)
    shares = (values[: columns + 1] / values.sum()).tolist()
    return Fit(count, details={"shares": shares}, findings=findings)
