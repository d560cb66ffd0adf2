"""How often `difference` rejects a true null, and how often it tells 11 dimensions from 10.

python benchmarks/difference.py [--method NAME] [-k K] [--trials N] [FILE.npy...]

Each file gives a row. Its sets are disjoint random draws of its distinct rows, and its paired sets
are one draw under two independent blurs. `--columns` keeps so many principal components, for speed.
"""

import argparse
import warnings
from pathlib import Path

import numpy as np
from timing import curved_manifold, print_header, print_row

import intdim


def population(path, columns):
    rows = np.load(path).astype(np.float32)
    rows -= rows.mean(axis=0)
    if columns:
        rows = rows @ np.linalg.eigh(rows[:5000].T @ rows[:5000])[1][:, -columns:]
    return np.unique(rows, axis=0)


def null_pair(kind, rows, size, rng):
    drawn = rows[rng.choice(len(rows), 2 * size, replace=False)]
    if kind != "paired":
        return np.split(drawn, [size if kind == "equal" else size // 2])
    blurs = rng.standard_normal((2, size, rows.shape[1]), np.float32)
    return drawn[:size] + 0.25 * drawn.std() * blurs


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path)
    parser.add_argument("--method", default="auto")
    for name, default in (("-k", None), ("--trials", 40), ("--rows", 1000), ("--columns", 0)):
        parser.add_argument(name, type=int, default=default)
    given, rng = parser.parse_args(), np.random.default_rng(1)
    warnings.simplefilter("ignore", intdim.IntdimWarning)

    def rejected(draw, paired=False):
        options = {"paired": paired, "k": given.k, "n_jobs": 1}
        gaps = (intdim.difference(*draw(), given.method, **options) for _ in range(given.trials))
        return f"{np.mean([gap.p_value < 0.05 for gap in gaps]):.1%}"

    kinds = ("equal", "unequal", "paired")
    print_header("Data", *kinds)
    for path in given.files or [None]:
        rows = population(path, given.columns) if path else curved_manifold(100_000, 32)
        shares = [
            rejected(lambda k=kind, r=rows: null_pair(k, r, given.rows, rng), kind == "paired")
            for kind in kinds
        ]
        print_row(path.stem if path else "curved manifold", *shares)
    power = rejected(
        lambda: [rng.normal(size=(1500, d)) @ rng.normal(size=(d, 60)) for d in (11, 10)]
    )
    print(f"\n11 dimensions told from 10 at 1,500 rows: {power}")


if __name__ == "__main__":
    main()
