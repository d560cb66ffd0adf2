import numpy as np

from intdim.arrays import Array
from intdim.estimators.registry import Fit, register
from intdim.estimators.shared.guards import guarded_mean, untied
from intdim.findings import Finding, require_flag
from intdim.neighbors.sample import Sample

# The most of the squared cosines that may come from their mean, which should be zero.
_ONE_SIDED = 0.15


@register(
    citation="Thordsen and Schubert (2020), ABID: angle based intrinsic dimensionality, SISAP",
    needs="coordinates",
    local=True,
)
def abid(sample: Sample, *, k: int = 100, raw: bool = False) -> Fit:
    """The inverse mean squared cosine between the directions to a point's neighbours.

    Between random directions in d dimensions the mean squared cosine is 1 / d. The estimate
    k^2 / sum cos^2 pairs each neighbour with itself too, which keeps it below both k and the
    number of columns, and makes it about k d / (k + d - 1). `raw=True` leaves those pairs out.

    In high dimension every point lies near the edge of the sample, with its neighbours to one side.
    The estimate then stalls, often below 10, and a finding says so.
    """
    own = k * require_flag("raw", raw)
    sums, squares = sample.map_offsets(_cosine_sums, sample.neighbors(k).numbers).T
    local = (k * k - own) / untied(squares - own)
    findings: tuple[Finding, ...] = ()
    if np.median((sums - k) ** 2 / (k * (k - 1) * squares)) > _ONE_SIDED:
        message = "Most points have their neighbours to one side, so take this as a lower bound."
        findings = (Finding("lower_bound", message, doubt=True),)
    return Fit(guarded_mean(local), local, findings=findings)


def _cosine_sums(offsets: Array) -> Array:
    """For each centre, the sums of the cosines and of their squares."""
    offsets /= np.sqrt(np.einsum("ijk,ijk->ij", offsets, offsets))[:, :, None]
    # The two products have the same sum of squares, so take the smaller.
    product = offsets @ offsets.mT if offsets.shape[1] < offsets.shape[2] else offsets.mT @ offsets
    sums = np.sum((np.ones(offsets.shape[1]) @ offsets) ** 2, axis=1)
    return np.column_stack([sums, np.einsum("ijk,ijk->i", product, product)])
