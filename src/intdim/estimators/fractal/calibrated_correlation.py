from pathlib import Path

import numpy as np

from intdim.estimators.fractal.correlation import correlation
from intdim.estimators.registry import Fit, register
from intdim.estimators.shared.cubes import beyond_table, on_cubes
from intdim.neighbors.sample import Sample

TABLE = Path(__file__).with_name("correlation_cubes.json")


@register(
    citation="Camastra and Vinciarelli (2002), Estimating the intrinsic dimension of data with a "
    "fractal-based method, IEEE TPAMI",
    needs="distances",
    reads_low=False,
    depth=1,
    least_rows=30,
    most_rows=20_000,
)
def calibrated_correlation(sample: Sample) -> Fit:
    """The dimension of the uniform cube that has the data's correlation dimension.

    `correlation`, with its default radii, is read backwards through a table of its mean on cubes
    of as many points, for dimensions 1 to 200. The paper fits a neural network to such a curve;
    here it is interpolated. Cubes have much edge, so a set with none, such as a sphere, is
    over-corrected. `details` holds the uncorrected value.
    """
    fit = correlation(sample)
    raw = fit.dimension
    dimensions, readings = on_cubes(TABLE, "correlation", sample.size)
    return Fit(
        float(np.interp(raw, np.r_[0, readings], np.r_[0, dimensions])),
        details={"uncorrected": raw},
        findings=fit.findings + ((beyond_table(dimensions[-1]),) if raw > readings[-1] else ()),
    )
