import numpy as np

from intdim.estimators.registry import Fit, register
from intdim.estimators.shared.flatness import far_rows, not_flat
from intdim.estimators.shared.rules import knee
from intdim.estimators.shared.scaling import classical_coordinates, no_knee
from intdim.findings import InputError, require_between, require_integer
from intdim.neighbors.graphs import geodesic_distances
from intdim.neighbors.sample import Sample

_MOST_PAIRS = 50_000


@register(
    citation="Tenenbaum, de Silva and Langford (2000), A global geometric framework for nonlinear "
    "dimensionality reduction, Science",
    needs="distances",
    integer=True,
    reads_low=False,
    least_rows=5,
    most_rows=2500,
    costly=True,
)
def isomap(sample: Sample, *, k: int = 10, max_dimension: int = 30, tolerance: float = 0.05) -> Fit:
    """The knee of the error in embedding distances measured along the data.

    Shortest paths in the graph of `k` neighbours are embedded by classical scaling in 1 to
    `max_dimension` dimensions. The residual variance is 1 - R^2 between path lengths and embedded
    distances, over at most 50,000 pairs. The estimate is the first dimension that gains all but
    `tolerance` of its fall; the paper reads the knee by eye.

    It suits sheets that can be unrolled: a d-sphere gives d + 1, and one short cut between two
    folds adds a dimension. A graph in pieces is joined, with a finding. The cost is O(n^3).
    """
    most = require_integer("max_dimension", max_dimension, 2)
    tolerance = require_between("tolerance", tolerance, 0, 1)
    paths, findings = geodesic_distances(sample, k)
    if not np.isfinite(paths).all():
        raise InputError("The time_window leaves some points with no path between them.")
    coordinates = classical_coordinates(paths, min(most, sample.columns or most))
    if sample.size**2 <= 2 * _MOST_PAIRS:
        first, second = np.triu_indices(sample.size, 1)
    else:
        first, second = sample.rng().integers(sample.size, size=(2, _MOST_PAIRS))
        first, second = first[first != second], second[first != second]
    lengths, squares, fits = paths[first, second], np.zeros(len(first)), []
    for axis in np.ascontiguousarray(coordinates.T):
        squares += (axis[first] - axis[second]) ** 2
        fits.append(np.corrcoef(lengths, np.sqrt(squares))[0, 1] ** 2)
    losses = 1 - np.nan_to_num(fits)
    count = knee(losses, tolerance, negligible=1e-3)
    findings += far_rows(np.vecdot(coordinates, coordinates))
    findings += no_knee(losses, count, most, acceptable=0.1)
    findings = findings or not_flat(sample, np.var(coordinates, axis=0), count)
    return Fit(count, details={"losses": losses.tolist()}, findings=findings)
