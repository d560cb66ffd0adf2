"""What a projection of each size keeps: of the variance, and of new rows' neighbours."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

import numpy as np

from intdim.arrays import Array
from intdim.estimators.registry import find_method
from intdim.estimators.run import run_global
from intdim.estimators.shared.parallel import above_noise
from intdim.estimators.shared.spectrum import moments, spectrum_of
from intdim.findings import Finding, InputError, counted
from intdim.neighbors.blocks import distance_block
from intdim.neighbors.nested import nearest_by_size
from intdim.neighbors.sample import PointSample, Sample
from intdim.runtime import single_threaded_blas
from intdim.uses.results import Reduction

_FOLDS, _LEAST_PROBES, _MOST_PROBES = 5, 400, 1000
_PROBE_CELLS = 1 << 25
_SIZES_PER_DOUBLING = 4


def measure_reduction(
    sample: Sample, *, k: int, recall: float, variance: float, reference: int | None
) -> Reduction:
    if not isinstance(sample, PointSample) or not sample.points.euclidean:
        raise InputError(
            "A projection needs coordinates, under the Euclidean, cosine or correlation metric."
        )
    whole, findings = sample, tuple[Finding, ...]()
    if reference is not None and sample.size > reference:
        sample = sample.subset(sample.draw(reference))
        message = (
            f"The sizes are for a random {reference:,} of the {whole.size:,} points; "
            "reference (--reference) sets how many."
        )
        findings = (Finding("subsample", message),)
    if sample.deepest < 2 * k + 2:
        raise InputError(
            f"The data has {counted(sample.size, 'distinct row')}, too few to judge by "
            f"{counted(k, 'neighbour')}; that takes {2 * k + 3 + sample.size - 1 - sample.deepest}."
        )
    columns, intrinsic = sample.points.columns, None
    sizes, measured = np.arange(1, columns + 1), _spaced(columns)
    with single_threaded_blas():
        spectrum, (count, sampled) = spectrum_of(sample), above_noise(sample)
        by_pca, by_first = _recalls(sample, measured, k)
    with suppress(InputError):
        intrinsic = run_global(find_method("auto"), whole, {})
    return Reduction(
        sizes=sizes,
        variance=_running_share(np.pad(spectrum.variances, (0, columns))[:columns]),
        recall=np.interp(sizes, measured, by_pca),
        first_variance=_running_share(moments(sample)[1]),
        first_recall=np.interp(sizes, measured, by_first),
        measured=measured,
        above_noise=count,
        intrinsic=intrinsic,
        method="pca",
        options={"k": k, "recall": recall, "variance": variance, "reference": reference},
        n_used=sample.size,
        findings=findings + tuple(map(_for_a_projection, spectrum.findings)) + sampled,
    )


def _for_a_projection(finding: Finding) -> Finding:
    """There is no other method to turn to here."""
    return replace(finding, message=finding.message.replace(", or use the default method", ""))


def _spaced(columns: int) -> Array:
    """1 to 8, then 10, 12, 14, 16, 20 and so on, which includes the usual round sizes."""
    sizes = [1]
    while sizes[-1] < columns:
        step = (1 << (sizes[-1].bit_length() - 1)) // _SIZES_PER_DOUBLING
        sizes.append(min(sizes[-1] + max(step, 1), columns))
    return np.array(sizes)


def _running_share(values: Array) -> Array:
    totals = np.cumsum(values)
    return totals / totals[-1]


def _recalls(sample: PointSample, sizes: Array, k: int) -> Array:
    """For both ways to cut. Probes take no part in the fit, which would flatter it."""
    order = sample.rng().permutation(sample.size)
    most = int(np.clip(_PROBE_CELLS // sample.points.columns, 100, _MOST_PROBES))
    share, recalls = min(-(-sample.size // _FOLDS), most), []
    for start in range(0, min(sample.size, _LEAST_PROBES), share):
        probes = order[start : start + share]
        rest = sample.subset(np.setdiff1d(order, probes))
        recalls.append(_recalls_of(rest.at(sample.points.take(probes), members=True), sizes, k))
    return np.concatenate(recalls).mean(axis=0)


def _recalls_of(sample: PointSample, sizes: Array, k: int) -> Array:
    """With axes (probe, way to cut, size)."""
    points, probes, runtime = sample.points, sample.centres, sample.runtime
    axes, origin = spectrum_of(sample, axes=points.columns).axes, moments(sample)[0]
    assert axes is not None
    axes = np.ascontiguousarray(axes)
    # Embeddings that are cut short are compared by their own angles again.
    by_angle = points.metric != "euclidean"
    cuts: list[tuple[Callable[[Array], Array], bool]] = [
        (lambda rows: (rows - origin) @ axes, False),
        (lambda rows: rows if by_angle else rows - origin, by_angle),
    ]
    found = np.stack(
        [nearest_by_size(points, probes, cut, sizes, k, runtime, angle) for cut, angle in cuts], 1
    )
    # A row that ties with the k-th neighbour is as good as it.
    reach = sample.neighbors(k).distances[:, -1] * (1 + 1e-9)

    def recall(probe: int) -> Array:
        named, places = np.unique(found[probe], return_inverse=True)
        pair = points.take(named), probes.take(slice(probe, probe + 1))
        is_near = distance_block(*pair, runtime.local())[:, 0] <= reach[probe]
        return is_near[places.reshape(found.shape[1:])].mean(axis=-1)

    return np.array([recall(probe) for probe in range(len(probes))])
