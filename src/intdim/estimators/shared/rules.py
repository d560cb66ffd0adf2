"""Ways to read a count from eigenvalues or from a loss curve.

A rule takes descending spectra along the last axis, its threshold, and the number of columns,
which may exceed the number of values given: the rest are zero.
"""

from collections.abc import Callable
from functools import partial

import numpy as np

from intdim.arrays import Array
from intdim.findings import InputError, require_between, require_choice


def fukunaga_olsen(values: Array, threshold: float, columns: int) -> Array:
    return np.sum(values > threshold * values[..., :1], axis=-1)


def _share(values: Array, threshold: float, columns: int) -> Array:
    return np.sum(_shares(values) > threshold, axis=-1)


def _variance(values: Array, threshold: float, columns: int) -> Array:
    return np.sum(np.cumsum(_shares(values), axis=-1)[..., :-1] < threshold, axis=-1) + 1


def _gap(values: Array, threshold: float, columns: int) -> Array:
    ratios = np.where(values > 0, values / following(values, np.inf), 0)
    return np.argmax(ratios, axis=-1) + 1


def largest_drop(values: Array) -> Array:
    """The place of the largest difference, with a zero after the last value."""
    return np.argmax(values - following(values, 0), axis=-1) + 1


def _kaiser(values: Array, threshold: float, columns: int) -> Array:
    return _share(values, 1 / columns, columns)


def _broken_stick(values: Array, threshold: float, columns: int) -> Array:
    pieces = np.cumsum(1 / np.arange(columns, 0, -1))[::-1] / columns
    return np.cumprod(_shares(values) > pieces[: values.shape[-1]], axis=-1).sum(axis=-1)


def _participation(values: Array, threshold: float, columns: int) -> Array:
    return 1 / np.sum(_shares(values) ** 2, axis=-1)


def fan(
    values: Array, threshold: float, columns: int, ratio: float = 10.0, signal: float = 0.95
) -> Array:
    """Subtract the mean of the values from where `signal` is reached; stop at a gap or a share."""
    in_tail = np.cumsum(_shares(values), axis=-1) > signal
    tail_size = in_tail.sum(axis=-1, keepdims=True) + columns - values.shape[-1]
    cleaned = np.maximum(values - np.sum(values * in_tail, axis=-1, keepdims=True) / tail_size, 0)
    stops = cleaned > ratio * following(cleaned, 0)
    stops |= np.cumsum(_shares(cleaned), axis=-1) > threshold
    return np.where(stops.any(axis=-1), np.argmax(stops, axis=-1) + 1, values.shape[-1])


#: Each rule, and its usual threshold if it takes one.
RULES: dict[str, tuple[Callable[..., Array], float | None]] = {
    "fukunaga_olsen": (fukunaga_olsen, 0.05),
    "share": (_share, 0.025),
    "variance": (_variance, 0.95),
    "gap": (_gap, None),
    "difference": (lambda values, threshold, columns: largest_drop(values), None),
    "kaiser": (_kaiser, None),
    "broken_stick": (_broken_stick, None),
    "participation": (_participation, None),
    "fan": (fan, 0.8),
}


def counting_rule(rule: str, threshold: float | None, columns: int) -> Callable[[Array], Array]:
    """The user's choice of rule, checked, as a function of spectra."""
    function, usual = RULES[require_choice("rule", rule, RULES)]
    if threshold is not None:
        if usual is None:
            raise InputError(f"The rule {rule} takes no threshold.")
        usual = require_between("threshold", threshold, 0, 1)
    return partial(function, threshold=usual, columns=columns)


def least_that_matters(rule: str, threshold: float | None) -> float:
    """The share of the largest variance below which a rule ignores values; 0 if it uses all."""
    if rule not in ("fukunaga_olsen", "share"):
        return 0.0
    return threshold or RULES[rule][1] or 0.0


def is_whole(options: dict) -> bool:
    return bool(options["rule"] != "participation")


def require_some(count: Array | float, rule: str) -> float:
    if count == 0:
        raise InputError(
            f"No direction passes the rule {rule}, as happens when many have nearly equal "
            "variance. The rule fukunaga_olsen always gives an answer."
        )
    return float(count)


def knee(losses: Array, tolerance: float, negligible: float) -> int:
    """The first dimension that gains all but `tolerance` of what any dimension gains."""
    enough = losses.min() + tolerance * (losses[0] - losses.min())
    return int(np.argmax(losses <= max(enough, negligible))) + 1


def following(values: Array, last: float) -> Array:
    return np.concatenate([values[..., 1:], np.full_like(values[..., :1], last)], axis=-1)


def _shares(values: Array) -> Array:
    return values / values.sum(axis=-1, keepdims=True)
