import inspect
from collections.abc import Callable, Mapping
from copy import copy
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from intdim.arrays import Array
from intdim.calls._answers import answer
from intdim.estimators.default import find_parts
from intdim.estimators.parts.hidalgo import hidalgo
from intdim.estimators.registry import Fit
from intdim.findings import Finding, InputError, require_choice, suggestion
from intdim.index import Index
from intdim.keywords import Columns, FilePath, Metric, Seed, given, public
from intdim.neighbors.sample import Sample
from intdim.results import Estimate
from intdim.runtime import single_threaded_blas
from intdim.segmentation import Segmentation

#: From a sample to a label for each centre, each part's fit and size, and findings.
Splitter = Callable[..., tuple[Array, list[tuple[Fit, int]], tuple[Finding, ...]]]
#: Each method, and what the intervals of its parts cover.
METHODS: dict[str, tuple[Splitter, str]] = {
    "auto": (find_parts, "true dimension"),
    "hidalgo": (hidalgo, "sampling error"),
}


@public
def segment(
    X: Any,
    method: str = "auto",
    *,
    metric: Metric | None = None,
    period: ArrayLike | None = None,
    standardize: bool = False,
    drop_missing: bool = False,
    time_window: int | None = None,
    columns: Columns | None = None,
    exclude: Columns | None = None,
    key: str | None = None,
    feature_axis: int | None = None,
    sample: int | ArrayLike | None = None,
    approximate: bool = False,
    memory: int | str | None = None,
    checkpoint: FilePath | None = None,
    client: Any = None,
    device: Any = None,
    n_jobs: int | None = None,
    progress: bool = False,
    rng: Seed | None = None,
    **options: Any,
) -> Segmentation:
    """Split the rows into parts that differ in dimension, and estimate each part.

    The number of parts is found from the data. "auto" needs coordinates, and "hidalgo" only
    distances. `options` are the method's own: "hidalgo" takes `parts` to fix that number, and `k`,
    `xi` and `sweeps`.

    >>> X = intdim.datasets.mixture("flat_2_4_8_in_10", n=1500).points
    >>> len(intdim.segment(X).by_group)
    3
    """
    method = require_choice("method", str(method).lower(), METHODS)
    options = _settled(method, options)
    index = copy(Index.of(X, locals()))
    index.grouping = None  # `by_group` is for the parts, so items of several layers count whole
    found = answer(partial(run_segment, method, options), index, None, each_row=True)
    return replace(found, findings=tuple(f for f in found.findings if f.code != "layers"))


def run_segment(method: str, options: Mapping[str, Any], sample: Sample) -> Segmentation:
    split, covers = METHODS[method]
    with np.errstate(all="ignore"), single_threaded_blas():
        labels, fits, findings = split(sample, **options)
    parts = {label: _estimate(*part, method, options, covers) for label, part in enumerate(fits)}
    labels, said = sample.rows.spread(labels, -1), {finding.code for finding in findings}
    for label, part in parts.items():
        for doubt in (f for f in part.findings if f.doubt and f.code not in said):
            said.add(doubt.code)
            findings += (Finding("group_doubt", f"In part {label}: {doubt}", doubt=True),)
    return Segmentation(
        labels=np.ma.MaskedArray(labels, labels < 0, fill_value=-1) if labels.min() < 0 else labels,
        by_group=dict(parts.items()),
        method=method,
        options=options,
        n_used=sum(size for _, size in fits),
        findings=findings,
    )


def _estimate(
    fit: Fit, size: int, method: str, options: Mapping[str, Any], covers: str
) -> Estimate:
    assert fit.bounds is not None
    return Estimate(
        dimension=float(fit.dimension),
        bounds=fit.bounds,
        covers=covers,
        method=method,
        options=options,
        n_used=size,
        findings=fit.findings,
        details=fit.details,
        noise=fit.noise,
        with_noise=fit.with_noise,
    )


def _settled(method: str, options: Mapping[str, Any]) -> dict[str, Any]:
    parameters = inspect.signature(METHODS[method][0]).parameters.values()
    defaults = {p.name: p.default for p in parameters if p.kind is p.KEYWORD_ONLY}
    if options.get("groups") is not None:
        raise InputError("segment finds the groups itself; for groups that you know, use estimate.")
    for name in given(**options).keys() - defaults.keys():
        hint = f"It has: {', '.join(defaults)}." if defaults else "It takes none; hidalgo does."
        raise InputError(f"{method} has no option {name!r}. {suggestion(name, defaults, hint)}")
    return defaults | given(**options)
