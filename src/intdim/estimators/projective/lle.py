from functools import partial

import numpy as np

from intdim.arrays import Array
from intdim.estimators.registry import Fit, register
from intdim.estimators.shared.flatness import not_flat
from intdim.findings import Finding, require_between
from intdim.neighbors.sample import Sample


@register(
    citation="Roweis and Saul (2000), Nonlinear dimensionality reduction by locally linear "
    "embedding, Science; Polito and Perona (2002), NIPS",
    needs="coordinates",
    integer=True,
    reads_low=False,
    least_k=3,
    least_rows=5,
    most_rows=1000,
    costly=True,
)
def lle(sample: Sample, *, k: int = 30, ridge: float = 1e-9) -> Fit:
    """The number of coordinates that locally linear reconstruction preserves.

    Row i of W rebuilds point i from its `k` neighbours, with weights that sum to 1 and a `ridge`
    relative to the trace of their Gram matrix. On a flat d-dimensional set, I - W has d + 1
    singular values near zero. The constant vector is dropped, and the count stops at the largest
    ratio between the next k values. Where the graph is in pieces, the largest is used.

    This is an upper bound, which reaches the linear span when k exceeds it. The ridge of 1e-3
    that is usual for embedding erases the gap. The cost is O(n^3).
    """
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import connected_components

    ridge = require_between("ridge", ridge, 1e-14, 1)
    indices, size = sample.neighbors(k).numbers, sample.size
    weights = sample.map_grams(partial(reconstruction_weights, ridge=ridge), indices)
    matrix = csr_array((weights.ravel(), indices.ravel(), np.arange(size + 1) * k), (size, size))
    pieces, piece = connected_components(matrix, directed=False)
    kept = np.flatnonzero(piece == np.argmax(np.bincount(piece)))
    residual = np.eye(len(kept)) - matrix[kept][:, kept].toarray()
    singular = np.linalg.svd(residual, compute_uv=False)[::-1]
    bottom = np.maximum(singular[1 : k + 1], singular[-1] * size * np.finfo(float).eps)
    gaps = bottom[1:] / bottom[:-1]
    count = int(np.argmax(gaps)) + 1
    findings: tuple[Finding, ...] = ()
    if pieces > 1:
        message = (
            f"The graph of {k} nearest neighbours falls into {pieces:,} pieces; "
            f"only the largest, of {len(kept):,} points, was used."
        )
        findings += (Finding("disconnected", message, doubt=True),)
    if gaps.max() < 10:
        message = "The spectrum has no clear gap, so the count is a guess; use the default method."
        findings += (Finding("no_gap", message, doubt=True),)
    findings = findings or not_flat(sample, np.ones(count), count)
    return Fit(count, details={"singular_values": bottom.tolist()}, findings=findings)


def reconstruction_weights(grams: Array, ridge: float) -> Array:
    size = grams.shape[1]
    grams = grams / np.trace(grams, axis1=1, axis2=2)[:, None, None] + ridge * np.eye(size)
    weights = np.linalg.solve(grams, np.ones(size))
    return weights / weights.sum(axis=1, keepdims=True)
