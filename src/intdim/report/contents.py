"""Measure what the report shows. A part that cannot be made holds the reason in its place."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from intdim.calls.estimate import estimate
from intdim.data.dataset import Dataset
from intdim.estimators.default import measure_profile
from intdim.estimators.registry import find_method
from intdim.estimators.run import run_global
from intdim.findings import InputError, require_integer
from intdim.index import Index
from intdim.neighbors.sample import Sample
from intdim.report import local
from intdim.report.figures import capped
from intdim.report.local import Local, measure_local, or_reason
from intdim.results import Estimate, Profile
from intdim.settings import SHARED, Settings

COMPARED = {
    "auto": "the default, calibrated on simulations",
    "fast_danco": "distances and angles, matched to those in balls",
    "twonn": "the two nearest neighbours, noise included",
    "mle": "the growth of wider neighbourhoods",
    "pca": "straight directions; curved data needs more",
}
MOST_COMPARED_CELLS, LEAST_COMPARED = 4_000_000, 1_000


@dataclass(frozen=True, eq=False)
class Contents:
    """`answer` is as `estimate` gave it, and `shown` the same held to the number of columns.

    `subsample` counts the points behind the profile, if they are not all of the data.
    """

    answer: Estimate
    shown: Estimate
    data: Dataset | None
    rows: int
    columns: int | None
    layers: int
    metric: Any
    settings: Settings
    subsample: int | None
    profile: Profile | str
    local: Local | str
    comparison: dict[str, Estimate | str]
    compared_on: int | None


def gather(X: Any, method: str, local_k: int | None, options: dict[str, Any]) -> Contents:
    if "queries" in options:
        raise InputError("A report describes the data's own rows; for queries use estimate_local.")
    if local_k is not None:
        require_integer("local_k", local_k, find_method("mle").least_k)
    find_method(method)  # a misspelt name should not wait for a large file
    index = Index.of(X, options)
    answer = estimate(index, method, **{k: v for k, v in options.items() if k not in SHARED})
    # The local values come first: theirs is the deep search that the other parts reuse.
    at_each_point: Local | str = "Without an attractor, it would only give the embedding size."
    if not any(finding.code == "no_attractor" for finding in answer.findings):
        at_each_point = or_reason(measure_local, index, local_k)
    (sample, findings, _), grouping = index.view(whole=True), index.grouping
    columns, layers = sample.columns, grouping.layers if grouping else 0
    width = columns and columns // (layers or 1)
    groups = {label: capped(group, width) for label, group in answer.by_group.items()}
    shown = replace(capped(answer, columns), by_group=groups)

    compared, comparison = _comparable(sample), dict[str, Estimate | str]({answer.method: shown})
    for name in (name for name in COMPARED if name != answer.method):
        other = or_reason(run_global, find_method(name), compared, {})
        comparison[name] = other if isinstance(other, str) else capped(other, columns)
    is_part = any(finding.code == "subsample" for finding in findings)
    return Contents(
        answer=answer,
        shown=shown,
        data=None if grouping is None else grouping.data,
        rows=len(index),
        columns=columns,
        layers=layers,
        metric=index.recorded["metric"],
        settings=index.settings,
        subsample=sample.size if is_part else None,
        profile=or_reason(_profile, sample),
        local=at_each_point,
        comparison=comparison,
        compared_on=compared.size if is_part or compared is not sample else None,
    )


def _profile(sample: Sample) -> Profile:
    profile = measure_profile(sample)
    most = np.maximum(profile.dimension, sample.columns or np.inf)
    return replace(profile, high=np.minimum(profile.high, most))


def _comparable(sample: Sample) -> Sample:
    """Each method is rerun many times for its interval, which is slow on wide data."""
    affordable = max(MOST_COMPARED_CELLS // (sample.columns or 1), LEAST_COMPARED)
    if sample.size <= min(affordable, local.MOST_WHOLE):
        return sample
    return sample.thinned(min(affordable, local.SAMPLED))
