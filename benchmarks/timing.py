"""What the benchmark scripts share."""

import multiprocessing
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np


def best_time(work: Callable[[], Any], budget: float = 4.0, most: int = 15) -> float:
    """The least of several runs, or the one run that uses up the budget."""
    times: list[float] = []
    while len(times) < most and sum(times) < budget:
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return min(times)


def in_fresh_process(function: Callable[..., Any], *arguments: Any) -> Any:
    """Keeps one library's idle threads and freed memory out of another's figures."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def extra_megabytes(work: Callable[[], Any]) -> float:
    """How far the work lifts resident memory at its peak. Linux only."""

    def status(name: str) -> float:
        return int(Path("/proc/self/status").read_text().split(f"{name}:")[1].split()[0]) / 1000

    Path("/proc/self/clear_refs").write_text("5")
    before = status("VmRSS")
    work()
    return status("VmHWM") - before


def curved_manifold(n: int, columns: int = 128, dimension: int = 12, seed: int = 1) -> np.ndarray:
    """float32 points near a curved manifold: random sinusoids of a cube, plus a little noise."""
    rng = np.random.default_rng(seed)
    waves, phases = rng.normal(size=(dimension, columns)), rng.uniform(0, 2 * np.pi, columns)
    points = np.sin((rng.random((n, dimension)) @ waves + phases).astype(np.float32))
    return points + 0.01 * rng.standard_normal(points.shape, np.float32)


def sparse_rows(rows: int, columns: int, filled: float) -> Any:
    """Built row by row, so that making it takes no more memory than holding it."""
    from scipy.sparse import csr_array

    rng, stored = np.random.default_rng(0), int(columns * filled)
    indices = np.empty((rows, stored), np.int32)
    for row in indices:
        row[:] = np.sort(rng.choice(columns, stored, replace=False))
    entries = 1 - rng.random(indices.size, np.float32)
    starts = np.arange(rows + 1, dtype=np.int32) * stored
    return csr_array((entries, indices.ravel(), starts), (rows, columns))


def print_row(*cells: Any) -> None:
    print("|", " | ".join(f"{c:.3g}" if isinstance(c, float) else str(c) for c in cells), "|")
    sys.stdout.flush()


def print_header(*names: str) -> None:
    print_row(*names)
    print_row(*["---"] * len(names))
