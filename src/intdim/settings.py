"""The options that every public call shares."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, fields
from functools import lru_cache
from numbers import Integral
from typing import Any

import numpy as np

from intdim.arrays import Array
from intdim.findings import InputError, require_flag, require_integer
from intdim.runtime import Preferred, Runtime, require_device

#: The options that decide what the points are, and which a finished index or search cannot change.
SHAPING = (
    *("metric", "period", "columns", "exclude", "key", "feature_axis"),
    *("standardize", "drop_missing", "time_window"),
)


@dataclass(frozen=True)
class Settings:
    """`rng` is a whole number that gives the same answer again."""

    runtime: Runtime
    rng: int = 0
    metric: Any = None
    period: Any = None
    standardize: bool = False
    drop_missing: bool = False
    time_window: int | None = None
    groups: Any = None
    key: str | None = None
    feature_axis: int | None = None
    columns: Any = None
    exclude: Any = None
    sample: Any = None
    approximate: bool = False

    def __post_init__(self) -> None:
        for name in ("standardize", "drop_missing", "approximate"):
            require_flag(name, getattr(self, name))

    @classmethod
    def split(cls, options: Mapping[str, Any]) -> tuple["Settings", dict[str, Any]]:
        """The shared options, and the rest, which belong to the method."""
        given = shared(options)
        runtime = Runtime(**{name: given.pop(name) for name in _OF_RUNTIME if name in given})
        is_asked = runtime.device is not None and not isinstance(runtime.device, Preferred)
        if is_asked and runtime.client is None:  # else it is the workers'
            require_device(runtime.device)
        rng = given.pop("rng", 0)
        if not isinstance(rng, Integral) or int(rng) < 0:
            rng = generator_from(rng).integers(2**62)
        rest = {name: value for name, value in options.items() if name not in SHARED}
        return cls(runtime, int(rng), **given), rest

    @property
    def seed(self) -> int:
        """Scrambled, so that our draws do not repeat those that made the user's data."""
        return _scrambled(self.rng)

    def sampled_rows(self, total: int) -> Array | None:
        """The rows that the option `sample` names, or draws from this many."""
        if self.sample is None:
            return None
        if self.groups is not None:
            raise InputError("Give sample or groups, not both.")
        if not hasattr(self.sample, "__len__") or isinstance(self.sample, str):
            return draw_rows(total, require_integer("sample", self.sample, 1), self.seed)
        rows = np.asarray(self.sample)
        is_list = rows.ndim == 1 and rows.dtype.kind in "iu" and len(rows)
        if not is_list or rows.min() < 0 or rows.max() >= total:
            raise InputError(f"sample must be a count, or row numbers from 0 to {total - 1:,}.")
        return rows.astype(np.int64)


_OF_RUNTIME = tuple(field.name for field in fields(Runtime))
SHARED = _OF_RUNTIME + tuple(field.name for field in fields(Settings)[1:])


def shared(arguments: Mapping[str, Any]) -> dict[str, Any]:
    """The shared options that were given, from a call's `locals()` or any other mapping."""
    given = ((name, arguments.get(name)) for name in SHARED)
    return {name: value for name, value in given if value is not None and value is not False}


@lru_cache
def _scrambled(seed: int) -> int:
    return int(np.random.default_rng(seed).integers(2**62))


def draw_rows(total: int, count: int, seed: int) -> Array:
    """At most `count` row numbers at random and in order, in memory that `total` does not set."""
    rng = np.random.default_rng([seed, 1])
    if total <= 4 * count:
        return np.sort(rng.permutation(total)[:count])
    rows = np.empty(0, np.int64)
    while len(rows) < count:
        rows = np.union1d(rows, rng.integers(total, size=count - len(rows)))
    return rows


def generator_from(rng: Any) -> np.random.Generator:
    try:
        return np.random.default_rng(0 if rng is None else rng)
    except (TypeError, ValueError) as error:
        raise InputError(f"rng must be a seed or a NumPy generator, not {rng!r}.") from error


def option_value(text: str) -> Any:
    """An option as typed after NAME=: a number, a list, true, false, none, or else a word."""
    try:
        return json.loads("null" if text.lower() == "none" else text.lower())
    except ValueError:
        return text
