import numpy as np

from intdim.estimators.registry import Fit, register
from intdim.estimators.shared.patches import codebook, nearest_cells, spectra
from intdim.estimators.shared.rules import counting_rule, require_some
from intdim.findings import Finding, require_integer
from intdim.neighbors.sample import Sample


@register(
    citation="Bruske and Sommer (1998), Intrinsic dimensionality estimation with optimally "
    "topology preserving maps, IEEE TPAMI",
    needs="coordinates",
    local=True,
    integer=True,
    reads_low=False,
    least_rows=20,
    costly=True,
)
def otpm_pca(
    sample: Sample,
    *,
    cells: int | None = None,
    rule: str = "fukunaga_olsen",
    threshold: float | None = None,
) -> Fit:
    """PCA of the edges of a topology-preserving map of the data.

    The data is quantised into `cells` (by default n / 20, from 10 to 500). Two centres are joined
    if they are some point's nearest two. The edges that leave a centre are counted by `rule` and
    `threshold`, as in `pca`, without centring them; points inherit their centre's count, and the
    estimate is the mean over points. Quantising averages noise away.

    k-means replaces the paper's neural quantiser. A count cannot exceed the centre's number of
    edges, so high dimensions are underestimated.
    """
    count_of = counting_rule(rule, threshold, sample.reference.columns)
    cells = int(np.clip(sample.size // 20, 10, 500)) if cells is None else cells
    centres = codebook(sample, require_integer("cells", cells, 2))
    first, second = nearest_cells(sample, sample.reference, centres).T
    joined = np.zeros((cells, cells), bool)
    joined[first, second] = joined[second, first] = True
    counts = np.zeros(cells)
    for cell in np.flatnonzero(joined.any(axis=1)):
        counts[cell] = count_of(spectra(centres[joined[cell]] - centres[cell]))
    if sample.queries is not None:
        first = nearest_cells(sample, sample.queries, centres)[:, 0]
    local = counts[first]
    dimension = require_some(local.sum() / max(np.count_nonzero(local), 1), rule)
    if dimension < np.log2(cells) or round(dimension) >= sample.reference.columns:
        return Fit(dimension, local)
    message = (
        f"A map of {cells} cells is too coarse for more than {np.log2(cells):.0f} dimensions, "
        "so take the estimate as a lower bound."
    )
    return Fit(dimension, local, findings=(Finding("too_few_points", message, doubt=True),))
