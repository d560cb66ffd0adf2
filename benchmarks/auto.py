"""The figures for `auto`: error on the synthetic suites, answers on real data, and speed.

python benchmarks/auto.py DATA_FOLDER [suites] [real] [steadiness] [speed]

`steadiness` also reads the .npy files that calibration/auto/sources.py writes, from DATA_FOLDER.
"""

import sys
import warnings
from functools import partial
from pathlib import Path

import numpy as np
from timing import best_time, curved_manifold, print_header, print_row

import intdim

ROUNDS = [
    ("skdim", 2500, 0.0),
    ("skdim", 625, 0.0),
    ("skdim", 2500, 0.4),
    ("hein", 2500, 0.0),
    ("stress-studied", 2500, 0.0),
    ("stress-studied", 2500, 0.4),
    ("stress-unstudied", 2500, 0.0),
    ("stress-unstudied", 2500, 0.4),
    ("pictures", 2500, 0.0),
    ("counts", 2500, 0.0),
    ("spectra", 2500, 0.0),
]


def suites(folder):
    print_header("Suite", "Rows", "Noise", "MPE", "Plain", "Other", "Covered", "Width", "Warned")
    for suite, n, noise in ROUNDS:
        options = {"n": n, "noise": noise, "instances": 3, "rng": 12, "intervals": True}
        score = intdim.benchmark.run(["auto"], suite, **options).scores()["auto"]
        errors = (score.mpe, score.mpe_plain, score.mpe_other)
        print_row(suite, n, noise, *errors, score.coverage, score.width, score.warned)


def real(folder):
    def show(name, points):
        result = intdim.estimate(points)
        interval, codes = result.confidence_interval(), [f.code for f in result.findings]
        print_row(name, result.dimension, f"{interval.low:.3g} to {interval.high:.3g}", *codes)

    print_header("Set", "Estimate", "95% interval", "Findings")
    mnist, coil = (np.load(folder / name) for name in ("mnist.npz", "coil20_32x32.npz"))
    for name in ("isomap_faces_32x32", "santafe_d", "isolet"):
        show(name, np.load(folder / f"{name}.npz")["X"])
    show("MNIST's ones", mnist["X"][:60_000][mnist["y"][:60_000] == 1])
    for name in ("lorenz", "sierpinski"):
        show(name, intdim.datasets.manifold(name, rng=12).points)
    objects = intdim.estimate(coil["X"], groups=coil["y"].ravel()).by_group.values()
    print_row("COIL-20, median object", float(np.median([e.dimension for e in objects])), "", "")


def steadiness(folder):
    """Changes in percent, except for the six added columns, which are in dimensions."""
    print_header("Set", "Rows", "Estimate", "Seed and order", "Halves", "Half", "Six more columns")
    sets = {name: np.load(folder / f"{name}.npz")["X"] for name in ("mnist", "isolet")}
    sets |= {path.stem: np.load(path) for path in sorted(folder.glob("*.npy"))}
    for name, values in sets.items():
        rng = np.random.default_rng(0)
        points = values[rng.permutation(len(values))[:20_000]].astype(np.float32)
        fourth = np.sqrt(np.linalg.eigvalsh(np.cov(points[:4000].T))[-4])
        wider = np.hstack([points, rng.normal(0, fourth, (len(points), 6))], dtype=np.float32)
        whole, turned, first, second, added = (
            intdim.estimate(each, rng=seed).dimension
            for seed, each in enumerate([points, points[::-1], points[::2], points[1::2], wider])
        )
        half = (first + second) / 2
        changes = 100 * np.abs([turned / whole - 1, (first - second) / half, half / whole - 1])
        print_row(name, len(points), whole, *changes.round(1), added - whole)


def speed(folder):
    print_header("Data", "estimate, s", "estimate_local, s")
    mnist = np.load(folder / "mnist.npz")["X"]
    for points in (curved_manifold(2500, 72), mnist, curved_manifold(1_000_000)):
        calls = (intdim.estimate, intdim.estimate_local)
        print_row(points.shape, *(best_time(partial(call, points), budget=2) for call in calls))
    print_row("MNIST by mle", "", best_time(partial(intdim.estimate_local, mnist, k=100), budget=2))


if __name__ == "__main__":
    warnings.simplefilter("ignore", intdim.IntdimWarning)
    for part in (suites, real, steadiness, speed):
        if part.__name__ in (sys.argv[2:] or [part.__name__]):
            part(Path(sys.argv[1]))
