import numpy as np

from intdim.arrays import Array
from intdim.estimators.registry import Fit, register
from intdim.findings import Finding, require_between
from intdim.neighbors.sample import Sample

_MOST_CENTRES = 2500
# On flat data the angle one step short of d is about this over sqrt(d), in degrees.
_LAST_ANGLE = 46


@register(
    citation="Trunk (1976), Statistical estimation of the intrinsic dimensionality of a noisy "
    "signal collection, IEEE Transactions on Computers",
    needs="coordinates",
    integer=True,
    reads_low=False,
)
def trunk(sample: Sample, *, k: int = 25, angle: float = 20.0) -> Fit:
    """The fewest neighbours whose span nearly holds the next neighbour.

    For j = 1, 2, ... it takes the angle between the offset to neighbour j + 1 and the span of the
    first j, and stops when the mean over points (at most 2,500) is `angle` degrees or less. This
    is a reconstruction from an outline. No threshold suits all data: 20 degrees tells dimensions
    apart up to 5 and is too low beyond, while curvature and noise defeat a smaller one.
    """
    angle = require_between("angle", angle, 0, 90)
    centres = sample.draw(_MOST_CENTRES)
    angles = sample.map_offsets(_angles, sample.neighbors(k, centres).numbers, centres).mean(axis=0)
    details = {"mean_angles": angles.tolist()}
    if not np.any(angles <= angle):
        message = f"The angle stays above {angle:g} degrees, so k = {k} is a lower bound; raise k."
        return Fit(k, details=details, findings=(Finding("lower_bound", message, doubt=True),))
    dimension, findings = int(np.argmax(angles <= angle)) + 1, []
    # Had the dimension been one more, would the angle have been told from the threshold?
    if _LAST_ANGLE / np.sqrt(dimension + 1) < angle < 2 * angles[dimension - 1]:
        message = (
            f"A threshold of {angle:g} degrees underestimates this dimension; lower the angle."
        )
        findings.append(Finding("lower_bound", message, doubt=True))
    return Fit(dimension, details=details, findings=tuple(findings))


def _angles(offsets: Array) -> Array:
    """The diagonal of R in a QR factorisation is each offset's height above the earlier ones."""
    heights = np.abs(np.diagonal(np.linalg.qr(offsets.mT, mode="r"), axis1=1, axis2=2))
    sines = np.zeros(offsets.shape[:2])
    sines[:, : heights.shape[1]] = heights
    return np.degrees(np.arcsin(np.minimum(sines / np.linalg.norm(offsets, axis=2), 1)))[:, 1:]
