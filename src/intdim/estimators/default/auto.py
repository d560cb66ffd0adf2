from dataclasses import replace

import numpy as np

from intdim.estimators.default import _explanations as explain
from intdim.estimators.default._cleaning import cleaned
from intdim.estimators.default._effective import effective_dimension
from intdim.estimators.default._growth import growth_statistics
from intdim.estimators.default._parts import partition
from intdim.estimators.default._pointwise import at_each_point
from intdim.estimators.default._profile import require_rows
from intdim.estimators.registry import Fit, register
from intdim.neighbors.sample import Sample


@register(
    citation="This project; see docs/auto.md",
    needs="neighbors",
    advice="Start here: the most accurate, and the only interval for the true dimension.",
    covers="true dimension",
    at_each_point=at_each_point,
    reads_low=False,
    least_rows=0,
)
def auto(sample: Sample) -> Fit:
    """Distances, angles, tangent spaces and models of noise, weighed by a calibrated network.

    The answer is a whole number where a tangent space of that dimension shows, that of the signal
    where there is noise, and else an effective dimension. Where parts of the data differ, it is
    that of the median row. The interval includes bias. It examines a bounded number of rows, chosen
    without randomness, so its cost is linear. With distances alone it still answers, less sharply.
    """
    found = partition(sample)
    if len(found.readings) == 1:
        fit = found.readings[0].fit
        formula = _effective if fit.details["kind"] == "effective" else None
        return replace(fit, findings=found.findings + fit.findings, formula=formula)
    dimensions = np.array([reading.fit.dimension for reading in found.readings])
    order = np.argsort(dimensions)
    typical = found.readings[order[np.searchsorted(np.cumsum(found.shares[order]), 0.5)]]
    lowest = min(reading.bounds.lowest_reading for reading in found.readings)
    highest = max(reading.bounds.highest_reading for reading in found.readings)
    parts = [{"share": s, "dimension": d} for s, d in zip(found.shares, dimensions, strict=True)]
    own = tuple(f for f in typical.fit.findings if f.code != "varies_by_region")
    return replace(
        typical.fit,
        bounds=replace(typical.bounds, lowest_reading=lowest, highest_reading=highest),
        details={**typical.fit.details, "parts": parts},
        findings=(*found.findings, explain.has_parts(found.shares, dimensions), *own),
    )


def _effective(sample: Sample) -> float:
    require_rows(sample, "auto")
    sample, probes, _ = cleaned(sample)
    found = effective_dimension(growth_statistics(probes), sample.size, len(probes.shallow))
    return min(found.dimension, float(sample.columns or np.inf))
