"""The options that every public call shares."""

import json
from dataclasses import dataclass, fields
from typing import Any, Literal

import numpy as np

from intdim.arrays import Array
from intdim.findings import InputError, require_flag, require_integer
from intdim.runtime import Runtime, require_device

#: What a call wants: a result for each row, one pooled from any rows', or one for the set as such.
Purpose = Literal["each row", "pooled", "whole"]


@dataclass(frozen=True)
class Settings:
    runtime: Runtime
    seed: int
    metric: Any = None
    period: Any = None
    standardize: bool = False
    drop_missing: bool = False
    time_window: int | None = None
    groups: Any = None
    key: str | None = None
    columns: Any = None
    exclude: Any = None
    sample: Any = None
    approximate: bool = False
    purpose: Purpose = "whole"

    def __post_init__(self) -> None:
        for name in ("standardize", "drop_missing", "approximate"):
            require_flag(name, getattr(self, name))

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

    @property
    def shapes_the_data(self) -> bool:
        """Whether any option is set that only points, and not a finished search, can honour."""
        given = (
            self.metric,
            self.period,
            self.time_window,
            self.columns,
            self.exclude,
            self.sample,
        )
        return self.standardize or self.drop_missing or any(value is not None for value in given)

    @classmethod
    def split(
        cls, options: dict[str, Any], purpose: Purpose = "whole"
    ) -> tuple["Settings", dict[str, Any]]:
        """The shared options, and the rest, which belong to the method."""
        rest = dict(options)

        def take(kind: Any) -> dict[str, Any]:
            names = {field.name for field in fields(kind)} - {"runtime", "seed", "purpose"}
            return {
                name: value for name in names & rest.keys() if (value := rest.pop(name)) is not None
            }

        runtime = Runtime(**take(Runtime))
        if runtime.device is not None and runtime.client is None:  # else it is the workers'
            require_device(runtime.device)
        seed = int(generator_from(rest.pop("rng", 0)).integers(2**62))
        return cls(runtime, seed, purpose=purpose, **take(cls)), rest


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
