"""Rebuild the tables of fast_danco (balls), cmfsa (cubes) and l2n2 (gaussians).

    python calibration/neighbor_tables.py [--scratch FOLDER] [NAME]...

Every sample is seeded by its place in the grid. Each finished cell is kept in the scratch folder,
so an interrupted run resumes. The largest sample takes 0.9 GB.
"""

import argparse
import os
from pathlib import Path

import numpy as np

from intdim.estimators.neighbor._danco import BALLS, LEAST_DIMENSION, MOST_DIMENSION
from intdim.estimators.neighbor._references import SIZES, TABLE_VERSION, TABLES
from intdim.estimators.neighbor.cmfsa import CUBES
from intdim.estimators.neighbor.l2n2 import GAUSSIANS
from intdim.runtime import Runtime

SEED = 20150101
MOST_CENTRES = 2500
# The reference, its values of k, its dimensions, and the centres measured in each cell.
PLANS = {
    "balls": (BALLS, (6, 11), np.geomspace(LEAST_DIMENSION, MOST_DIMENSION, 22), 5_000),
    "cubes": (CUBES, (10,), np.geomspace(1, 80, 16), 10_000),
    "gaussians": (GAUSSIANS, (2,), np.geomspace(1, 20, 12), 15_000),
}
# The degrees, in ln(size) and ln(dimension), of the surface fitted to each log statistic.
DEGREES = (4, 6)


def measure(reference, ks, dimension, size, centres_wanted):
    """The mean statistics of one cell, with the axes (k, statistic)."""
    rows, measured = [], 0
    # A large sample of high dimension is slow, and the surface averages over cells anyway.
    while not rows or (measured < centres_wanted and size * dimension < 2e6):
        sample = reference.sample(dimension, size, (SEED, len(rows)), Runtime())
        if size > MOST_CENTRES:  # as queries, so that one search serves every k
            sample = sample.at(sample.points.take(slice(MOST_CENTRES)))
        sample.neighbors(max(ks))
        rows.append([reference.describe(sample, k) for k in ks])
        measured += len(sample)
    return np.mean(rows, axis=0)


def surface(dimensions):
    """The design matrix of the surface over every size and these dimensions."""
    axes = np.meshgrid(np.log(SIZES), np.log(dimensions), indexing="ij")
    x, y = (np.interp(axis, (axis.min(), axis.max()), (-1, 1)).ravel() for axis in axes)
    return np.polynomial.chebyshev.chebvander2d(x, y, DEGREES)


def build(name, scratch):
    reference, ks, dimensions, centres = PLANS[name]
    dimensions = np.unique(dimensions.round().astype(int))
    cells = []
    for size in SIZES.tolist():
        for dimension in dimensions.tolist():
            kept = scratch / f"{name}-{TABLE_VERSION}-{size}-{dimension}.npy"
            if not kept.exists():
                np.save(scratch / "partial.npy", measure(reference, ks, dimension, size, centres))
                os.replace(scratch / "partial.npy", kept)
            cells.append(np.load(kept))
    logs, design = np.log(cells).reshape(len(cells), -1), surface(dimensions)
    weights = np.linalg.lstsq(design, logs)[0]
    print(name, "relative scatter about the surface:", np.std(logs - design @ weights, 0).round(4))
    fine = np.geomspace(dimensions[0], dimensions[-1], 48)
    smooth = (surface(fine) @ weights).reshape(len(SIZES), len(fine), len(ks), -1)
    np.savez_compressed(
        TABLES / f"{name}.npz",
        version=TABLE_VERSION,
        ks=ks,
        dimensions=fine,
        logs=np.moveaxis(smooth, 2, 0).astype(np.float32),
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("names", nargs="*", default=list(PLANS), metavar="NAME")
    parser.add_argument("--scratch", type=Path, default=Path("calibration/cache/neighbor"))
    arguments = parser.parse_args()
    arguments.scratch.mkdir(parents=True, exist_ok=True)
    for name in arguments.names:
        build(name, arguments.scratch)
