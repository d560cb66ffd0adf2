from collections.abc import Sequence
from itertools import count

import numpy as np

from intdim.arrays import Array
from intdim.estimators.fractal._pairs import given_lengths
from intdim.estimators.registry import Fit, register
from intdim.estimators.shared.guards import outlier_fence
from intdim.estimators.shared.lines import slope
from intdim.findings import Finding, InputError, require_between, require_integer
from intdim.neighbors.sample import Sample
from intdim.runtime import spans

_AXES, _ROWS_FOR_AXES = 24, 1000
_POINTS_PER_BOX, _MOST_SCALES = 4, 7
_FINEST_DIVISION = 2.0**50


@register(
    citation="Ashkenazy (1999), The use of generalized information dimension in measuring "
    "fractal dimension of time series, Physica A",
    needs="coordinates",
    depth=1,
    least_rows=50,
    most_rows=200_000,
)
def information(
    sample: Sample, *, order: float = 1.0, grids: int = 8, sides: Sequence[float] | None = None
) -> Fit:
    """The information dimension: how fast the entropy of a grid's boxes grows as they shrink.

    It is the slope of the Renyi entropy of `order` against ln(1 / side): order 0 counts boxes, 1
    is Shannon's entropy and 2 gives the correlation dimension. At each side the best of `grids`
    shifted grids is kept, the one with the fewest boxes in use.

    By default the grid follows the leading 24 principal axes, so that a rotation changes nothing,
    and the fit takes the finest seven sides, from halving and taking thirds of the data's extent,
    that leave four points to a box. `sides`, in the data's units, are laid along its own columns.
    Boxes run out of points beyond three or four dimensions, which gives a finding or a refusal.
    This is a reconstruction from the paper's outline.
    """
    order = 0.0 if order == 0 else require_between("order", order, 0, 100)
    grids, rng = require_integer("grids", grids, 1), sample.rng()
    positions = _along_principal_axes(sample) if sides is None else sample.coordinates()
    positions -= positions.min(axis=0)
    if sides is None:
        scales, occupancies = _usable_scales(positions, grids, rng)
    else:
        scales = given_lengths("sides", sides, sample)
        if positions.max() > _FINEST_DIVISION * scales[0]:
            raise InputError("The smallest of sides is below the precision of the data.")
        occupancies = [box_counts(positions, side, grids, rng) for side in scales]
    entropies = np.array([renyi_entropy(counts, order) for counts in occupancies])
    dimension, half = -float(slope(np.log(scales), entropies)), len(scales) // 2 + 1
    finest = np.argsort(scales)[:half]
    fine = -float(slope(np.log(scales[finest]), entropies[finest]))

    findings: tuple[Finding, ...] = ()
    if scales.max() < 5 * scales.min() or max(map(len, occupancies)) > len(sample) / 2:
        message = (
            "The boxes hold enough points over only a short range of sizes, so the estimate may "
            "be far off; box counting needs over ten times as many points for each dimension."
        )
        findings = (Finding("few_scales", message, doubt=True),)
    elif abs(fine - dimension) > 0.15 * dimension:
        message = f"The estimate depends on the boxes' size: the finer ones alone give {fine:.2f}."
        findings = (Finding("scale_dependent", message, doubt=True),)
    details = {"sides": scales * sample.unit, "entropies": entropies}
    return Fit(dimension, details=details, findings=findings)


def renyi_entropy(counts: Array, order: float) -> float:
    shares = counts / counts.sum()
    if order == 1:
        return -float(shares @ np.log(shares))
    return float(np.logaddexp.reduce(order * np.log(shares)) / (1 - order))


def box_counts(positions: Array, side: float, grids: int, rng: np.random.Generator) -> Array:
    """The points in each box in use, on the best grid; the first grid starts at zero."""
    cut = positions[:, positions.max(axis=0) >= side] / side
    # A box is named by a random 64-bit hash of its place, which is safe for any feasible n.
    hashes = rng.integers(2**64, size=cut.shape[1], dtype=np.uint64)
    shifts = np.r_[np.zeros((1, cut.shape[1])), rng.random((grids - 1, cut.shape[1]))]
    boxes = ((cut + shift).astype(np.uint64) @ hashes for shift in shifts)
    return min((np.unique(names, return_counts=True)[1] for names in boxes), key=len)


def _usable_scales(
    positions: Array, grids: int, rng: np.random.Generator
) -> tuple[Array, list[Array]]:
    extent = positions.max() * (1 + 1e-9)  # keeps the farthest point inside the last box
    sides: list[float] = []
    occupancies: list[Array] = []
    for step in count():
        division = (2 + step % 2) * 2.0 ** (step // 2)
        counts = box_counts(positions, extent / division, grids, rng)
        if len(counts) * _POINTS_PER_BOX > len(positions) or division > _FINEST_DIVISION:
            break
        # While the boxes only tell clusters apart, the entropy stands still.
        if occupancies and len(counts) <= len(occupancies[-1]):
            sides, occupancies = [], []
        sides.append(extent / division)
        occupancies.append(counts)
    if len(sides) < 2:
        raise InputError(
            "Even the coarsest grids leave under four points to a box: box counting needs far "
            "more points for data of this dimension. Try the default method."
        )
    return np.array(sides[-_MOST_SCALES:]), occupancies[-_MOST_SCALES:]


def _along_principal_axes(sample: Sample) -> Array:
    """Stray points are left out, since one would set the axes and the extent."""
    nearest = sample.neighbors(1).distances[:, 0]
    usual = sample.subset(np.flatnonzero(nearest <= outlier_fence(nearest)))
    drawn = usual.draw(_ROWS_FOR_AXES)
    scores, _, axes = np.linalg.svd(usual.subset(drawn).coordinates(), full_matrices=False)
    axes = (axes * np.where(np.sum(scores**3, axis=0) < 0, -1, 1)[:, None])[:_AXES]
    points = usual.reference
    origin = points.take(drawn[:1]).coordinates()
    blocks = spans(len(points), (1 << 22) // points.columns)
    return np.concatenate([(points.take(span).coordinates() - origin) @ axes.T for span in blocks])
