"""What `everything.py` times. A library is imported only when called, so that each peer can run
in an environment that has nothing else."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np


def points_in(folder: Path) -> np.ndarray:
    return np.load(folder / "x.npy")


@dataclass(frozen=True)
class Job:
    """`given` makes the input from a case's folder, untimed; `ours` and the `peers` take it."""

    ours: Callable[[Any], Any]
    peers: Mapping[str, Callable[[Any], Any]] = field(default_factory=dict)
    given: Callable[[Path], Any] = points_in
    most_rows: float = np.inf


def on_points(change: Callable[[np.ndarray], Any]) -> Callable[[Path], Any]:
    return lambda folder: change(points_in(folder))


def call(name: str, *arguments: Any, **options: Any) -> Callable[[Any], Any]:
    """`module.function(input, *arguments, **options)`."""
    module, _, function = name.rpartition(".")
    return lambda given: getattr(import_module(module), function)(given, *arguments, **options)


def bits(X: np.ndarray) -> np.ndarray:
    return np.median(X, axis=0) < X


def all_jobs() -> dict[str, Job]:
    parts = [import_module(f"jobs.{name}") for name in ("calls", "metrics", "methods", "files")]
    return {name: job for part in parts for name, job in part.JOBS.items()}
