"""Measures of error for a dimension, and a part, at each row."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from itertools import combinations
from typing import Any

import numpy as np

from intdim.arrays import Array


@dataclass(frozen=True)
class LocalScore:
    """One method on one set, or on a suite. A field is None where it does not apply.

    `mae` is the mean absolute error. `mpe`, `missing`, `coverage` and `width` are percentages; a
    row without an estimate counts as an error of 100% and as not covered. `nmi` and `parts` are
    for methods that label the rows. `seconds` is processor time on one thread.
    """

    mae: float | None = None
    mpe: float | None = None
    missing: float | None = None
    concordance: float | None = None
    coverage: float | None = None
    width: float | None = None
    nmi: float | None = None
    parts: float | None = None
    seconds: float | None = None


def concordance(estimate: Any, truth: Any) -> float | None:
    """The share of pairs of unequal truth that the estimates order rightly; a tie counts half."""
    estimate, truth = np.asarray(estimate, dtype=float), np.asarray(truth)
    classes = [np.sort(estimate[truth == value]) for value in np.unique(truth)]
    right = pairs = 0.0
    for lower, higher in combinations(classes, 2):
        right += sum(np.searchsorted(lower, higher, side).sum() for side in ("left", "right")) / 2
        pairs += len(lower) * len(higher)
    return float(right / pairs) if pairs else None


def score_dimensions(
    estimate: Array, interval: tuple[Array, Array] | None, truth: Array
) -> dict[str, Any]:
    """The fields of `LocalScore` that concern dimensions. NaN marks a row without an estimate."""
    found = np.isfinite(estimate)
    errors = np.where(found, np.abs(estimate - truth), truth)
    scores = {
        "mae": float(errors.mean()),
        "mpe": float(100 * np.mean(errors / truth)),
        "missing": float(100 * np.mean(~found)),
        "concordance": concordance(estimate[found], truth[found]),
    }
    if interval is not None and found.any():
        low, high = interval
        scores["coverage"] = float(100 * np.mean((low <= truth) & (truth <= high)))
        scores["width"] = float(100 * np.median(((high - low) / truth)[found]))
    return scores


def score_labels(labels: Array, parts: Array, truth: Array) -> dict[str, Any]:
    """Where two true parts share a dimension, joining them is as right as not, so no NMI is due."""
    from sklearn.metrics import normalized_mutual_info_score

    is_fair = len(np.unique(parts)) == len(np.unique(truth))
    return {
        "nmi": float(normalized_mutual_info_score(parts, labels)) if is_fair else None,
        "parts": float(len(np.unique(labels[labels >= 0]))),
    }


def pooled(scores: Sequence[LocalScore]) -> LocalScore:
    """The mean of each field over the scores that have it; for `width` and `seconds` the median."""
    together = {}
    for name in (field.name for field in fields(LocalScore)):
        if values := [value for s in scores if (value := getattr(s, name)) is not None]:
            middle: Any = np.median if name in ("width", "seconds") else np.mean
            together[name] = float(middle(values))
    return LocalScore(**together)
