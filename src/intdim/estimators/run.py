"""Run one method on one sample: settle its options, search, estimate and check the answer."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from intdim.arrays import Array
from intdim.data.rows import RowMap
from intdim.estimators import diagnostics, pooling
from intdim.estimators.contrast import Calibrated, Reruns
from intdim.estimators.registry import Fit, Method
from intdim.estimators.sampling import Resampled, spread_of_local
from intdim.estimators.shared.guards import affordable
from intdim.findings import Finding, InputError, counted, require_integer, suggestion
from intdim.neighbors.near_copies import SCREEN_DEPTH
from intdim.neighbors.sample import Sample
from intdim.neighbors.screen import screen
from intdim.neighbors.stored import StoredSample
from intdim.results import Estimate, LocalEstimate, mask_missing
from intdim.runtime import single_threaded_blas
from intdim.settings import SHARED

# A formula looks at the neighbours of 2,500 points, which hold all that this many do.
_MOST_EXAMINED = 5000


class _Run(NamedTuple):
    fit: Fit
    options: dict[str, Any]
    sample: Sample
    findings: tuple[Finding, ...]


def run_global(
    method: Method, sample: Sample, given: Mapping[str, Any], repeatable: bool = False
) -> Estimate:
    """With `repeatable`, the result holds the `reruns` by which it is compared with another."""
    if sample.record is not None and method.name == "auto" and sample.queries is None:
        from intdim.estimators.series import estimate_series

        estimate = estimate_series(sample, lambda points: run_global(method, points, given))
        return replace(estimate, reruns=Calibrated(estimate)) if repeatable else estimate
    findings: tuple[Finding, ...] = ()
    if method.most_rows is not None and sample.queries is None:
        sample, findings = affordable(sample, method.most_rows)
    run = _run(method, sample, given)
    estimate = Estimate(
        dimension=float(run.fit.dimension),
        bounds=run.fit.bounds or _sampling_bounds(method, run),
        covers=method.covers,
        method=method.name,
        options=run.options,
        n_used=run.sample.size,
        findings=findings + run.findings,
        details=run.fit.details,
        noise=run.fit.noise,
        with_noise=run.fit.with_noise,
    )
    if not repeatable:
        return estimate
    if formula := run.fit.formula:
        return replace(estimate, reruns=Reruns(estimate, sample, formula, formula, _MOST_EXAMINED))
    if method.covers == "true dimension":
        return replace(estimate, reruns=Calibrated(estimate))
    alike = partial(_rerun_alike, method, run.options, sample.size)
    afresh = partial(_rerun_afresh, method, given)
    return replace(estimate, reruns=Reruns(estimate, sample, afresh, alike))


def run_local(method: Method, sample: Sample, given: Mapping[str, Any]) -> LocalEstimate:
    if method.at_each_point is not None:
        with np.errstate(all="ignore"), single_threaded_blas():
            fit = method.at_each_point(sample)
        options, findings = require_options(method, given), fit.findings
    elif method.local:
        fit, options, sample, findings = _run(method, sample, given)
    else:
        raise InputError(f"{method.name} gives one dimension for the whole set; use estimate.")
    assert fit.local is not None
    return LocalEstimate(
        dimension=mask_missing(sample.rows.spread(fit.local)),
        bounds=fit.local_bounds and partial(_bounds_per_row, fit.local_bounds, sample.rows),
        covers=method.covers,
        method=method.name,
        options=options,
        n_used=sample.size,
        findings=findings,
    )


def require_options(method: Method, given: Mapping[str, Any]) -> dict[str, Any]:
    """The method's defaults, once it is known to have every option given."""
    options = method.defaults | (pooling.DEFAULTS if method.local else {})
    for name in given.keys() - options.keys():
        hint = f"It has: {', '.join(options)}."
        hint = hint if options else "It takes none; name a method, such as mle, that does."
        hint = suggestion(name, {*options, *SHARED, "queries"} - {name}, hint)
        raise InputError(f"{method.name} has no option {name!r}. {hint}")
    return options


def settle_options(
    method: Method, sample: Sample, given: Mapping[str, Any]
) -> tuple[dict[str, Any], tuple[Finding, ...]]:
    """The options in force. A default k shrinks to fit the sample; a chosen one never does."""
    options = require_options(method, given)
    given = {name: value for name, value in given.items() if value is not None}
    options |= given
    if options.get("radius") is not None and method.any_length:
        if "k" in given:
            raise InputError("Give k or a radius, not both.")
        return options | {"k": None}, ()
    if "k" in given:
        options["k"] = require_integer("k", given["k"], method.least_k)
    if "k" in given or options.get("k") is None:
        return options, ()

    if sample.points is None and method.any_length:
        whole_matrix = sample.deepest == len(sample) - 1
        if not whole_matrix:
            return options | {"k": max(sample.deepest, method.least_k)}, ()
    default = method.defaults["k"]
    if default <= sample.deepest and (
        sample.points is None or diagnostics.is_local(default, sample.size)
    ):
        return options, ()
    options["k"] = max(min(sample.deepest, max(sample.size // 5, 10)), method.least_k)
    message = f"The data is too small for the default k, so k = {options['k']} was used."
    return options, (Finding("k_reduced", message),)


def _run(method: Method, sample: Sample, given: Mapping[str, Any]) -> _Run:
    _require_suitable(method, sample)
    options, findings = settle_options(method, sample, given)
    centres = len(sample)
    if depth := method.depth_for(options):
        sample, merged = screen(sample, depth) if depth <= sample.deepest else (sample, ())
        _require_suitable(method, sample)
        options, findings = settle_options(method, sample, given)
        depth, centres = method.depth_for(options), len(sample)
        lists = sample.neighbors(max(depth, min(SCREEN_DEPTH, sample.deepest)))
        findings += merged + diagnostics.ties(lists.distances)
        if not isinstance(sample, StoredSample):
            findings += diagnostics.not_local(depth, sample.size) + diagnostics.trajectory(sample)
        elif not method.any_length:
            sample = sample.complete(depth)

    fit = _fit(method, options, sample)
    missing = 0 if fit.local is None else int(np.count_nonzero(np.isnan(fit.local)))
    if missing := missing + centres - len(sample):
        message = (
            f"No estimate for {missing:,} of {counted(centres, 'point')}: "
            "too few neighbours, or tied distances."
        )
        findings += (Finding("no_estimate", message, doubt=missing > centres / 10),)
    findings += fit.findings
    if method.reads_low and sample.is_counted:
        findings += diagnostics.too_few_points(float(fit.dimension), sample.size)
    return _Run(fit, options, sample, findings)


def _fit(method: Method, options: Mapping[str, Any], sample: Sample) -> Fit:
    own = {name: options[name] for name in method.defaults}
    # Degenerate data shows as a non-finite value, which is refused below.
    with np.errstate(all="ignore"), single_threaded_blas():
        fit = method.function(sample, **own)
        if fit.local is not None:
            fit = replace(
                fit, local=np.where((fit.local > 0) & (fit.local < np.inf), fit.local, np.nan)
            )
        if fit.local is not None and method.local:
            fit = pooling.repool(fit, sample, **{name: options[name] for name in pooling.DEFAULTS})
    if not 0 < fit.dimension < np.inf:
        raise InputError(
            f"{method.name} finds no dimension in this data: it has too few points, or too many "
            "tied distances. Try the default method."
        )
    return fit


def _rerun(method: Method, options: Mapping[str, Any], whole: int, part: Sample) -> float:
    """On a part of so many points, for the scatter between parts."""
    _require_suitable(method, part)
    k = options.get("k") or 0
    # Lists that hold much of a part scatter as its edge dictates, and not as those of the whole.
    if method.any_length and k > (fewer := max(part.size // 8, k * part.size // whole, 10)):
        with suppress(InputError):  # another option may need the full k
            return float(_fit(method, {**options, "k": fewer}, part).dimension)
    if k > part.deepest:
        options = {**options, "k": max(part.deepest, method.least_k)}
    return float(_fit(method, options, part).dimension)


def _rerun_afresh(method: Method, given: Mapping[str, Any], part: Sample) -> float:
    """As if the part were all the data."""
    return float(_run(method, part, given).fit.dimension)


def _rerun_alike(method: Method, options: Mapping[str, Any], whole: int, part: Sample) -> float:
    """Which rows are near-copies depends on the others, so each part is screened on its own."""
    _require_suitable(method, part)
    if depth := method.depth_for(options):
        part = screen(part, depth).sample
    return _rerun(method, options, whole, part)


def _sampling_bounds(method: Method, run: _Run) -> Any:
    fit, sample, integer = run.fit, run.sample, method.is_integer(run.options)
    by_radius = run.options.get("radius") is not None and not run.options.get("smooth")
    if fit.local is not None and (sample.points is None or sample.queries is not None or by_radius):
        valid = np.flatnonzero(~np.isnan(fit.local))
        if len(valid) == 1 and fit.local_bounds is not None:
            return partial(_bounds_of_one, fit.local_bounds, valid[0])
        return spread_of_local(float(fit.dimension), fit.local, sample, integer)
    rerun = partial(_rerun, method, run.options, sample.size)
    depth = method.depth_for(run.options)
    return Resampled(
        float(fit.dimension), rerun, sample, depth=depth, integer=integer, costly=method.costly
    )


def _require_suitable(method: Method, sample: Sample) -> None:
    if sample.points is None:
        if method.needs != "neighbors":
            raise InputError(f"{method.name} needs the points; neighbour lists are not enough.")
        return
    if method.needs == "coordinates" and not sample.points.euclidean:
        raise InputError(
            f"{method.name} works on coordinates, so it cannot honour this metric; "
            "choose a method that needs only distances, such as mle."
        )
    if sample.queries is not None and not method.takes_queries:
        raise InputError(f"{method.name} takes no queries; choose a local method, such as mle.")
    if sample.size < method.least_rows:
        raise InputError(
            f"The data has {counted(sample.size, 'distinct row')}; "
            f"{method.name} needs at least {method.least_rows}."
        )


def _bounds_per_row(bounds: Any, rows: RowMap, level: float) -> tuple[Array, Array]:
    low, high = bounds(level)
    return rows.spread(low), rows.spread(high)


def _bounds_of_one(bounds: Any, centre: int, level: float) -> tuple[float, float]:
    low, high = bounds(level)
    return low[centre], high[centre]
