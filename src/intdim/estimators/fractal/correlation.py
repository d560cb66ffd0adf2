from collections.abc import Sequence

import numpy as np

from intdim.estimators.fractal._pairs import (
    crowding,
    given_lengths,
    median_radii,
    pair_counts,
    spacing,
)
from intdim.estimators.registry import Fit, register
from intdim.estimators.shared.lines import slope
from intdim.findings import InputError
from intdim.neighbors.sample import Sample


@register(
    citation="Grassberger and Procaccia (1983), Measuring the strangeness of strange attractors, "
    "Physica D",
    needs="distances",
    depth=lambda options: options["k"] or 1,
    least_rows=10,
)
def correlation(
    sample: Sample,
    *,
    k: int | None = None,
    k_min: int | None = None,
    radii: Sequence[float] | None = None,
) -> Fit:
    """The correlation dimension: how fast the number of close pairs grows with the radius.

    It is the slope of ln C(r) against ln r, where C counts the pairs nearer than r. The radii
    decide the answer. By default they are those of Hein's program, which the published
    benchmarks use: m + 0.2 j s for j = 0..4, weighted 1 / (5 - j), with m and s the mean and
    deviation of the nearest-neighbour distance (here without stray points). With `k`, they are
    the median distances to neighbours `k_min` (half of k by default) and `k`; k = 20 is
    scikit-dimension's rule. Or give `radii` in the data's units. For a time series set
    `time_window`. `details` holds the radii and their counts.
    """
    if k is None and k_min is not None:
        raise InputError("k_min is the bottom of a range of neighbours; give its top, k, as well.")
    if radii is not None:
        if k is not None:
            raise InputError("Give k or radii, not both.")
        scales, weights = given_lengths("radii", radii, sample), None
    elif k is not None:
        scales, weights = median_radii(sample, k // 2 if k_min is None else k_min, k), None
    else:
        mean, deviation = spacing(sample)
        scales, weights = mean + 0.2 * deviation * np.arange(5), 1 / np.arange(5, 0, -1)

    counts = pair_counts(sample, scales)
    used = counts > 0
    if len(np.unique(counts[used])) < 2:
        raise InputError(
            "The number of close pairs does not grow between the radii: the data has too few "
            "points or tied distances, or the radii miss its scale."
        )
    weights = None if weights is None else weights[used]
    dimension = slope(np.log(scales[used]), np.log(counts[used]), weights)
    return Fit(
        float(dimension),
        details={"radii": scales * sample.unit, "pairs": counts},
        findings=crowding(sample, scales[0], k or 0) if radii is None else (),
    )
