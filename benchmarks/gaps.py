"""The bias of `fill_gaps`: estimates after a share of the values is removed at random and filled.

Usage: python benchmarks/gaps.py [FILE...]
None of these sets was used to choose the method's settings.
"""

import sys
import warnings

import numpy as np
from sklearn.datasets import load_breast_cancer, load_digits
from timing import print_header, print_row

import intdim

ROWS, SHARES = 1500, (0.1, 0.2)


def sets():
    for name in ("m1", "m3", "m4", "m6", "m7", "m9"):
        yield name, intdim.datasets.manifold(name, ROWS, 3).points
    yield "digits", load_digits().data[:ROWS]
    measures = load_breast_cancer().data
    yield "breast cancer", measures / measures.std(axis=0)
    for path in sys.argv[1:]:
        yield path, np.asarray(intdim.read(path), float)[:ROWS]


def estimates(data):
    found = intdim.compare(data, {"mle": {"k": 20}, "twonn": {}, "auto": {}}, drop_missing=True)
    return " / ".join(f"{result.dimension:.1f}" for result in found.values())


def main() -> None:
    warnings.simplefilter("ignore", intdim.IntdimWarning)
    rng = np.random.default_rng(0)
    print_header("mle / twonn / auto", "Columns", "Whole", *(f"{s:.0%} filled" for s in SHARES))
    for name, points in sets():
        gappy = (np.where(rng.random(points.shape) < share, np.nan, points) for share in SHARES)
        filled = [estimates(intdim.fill_gaps(values)) for values in gappy]
        print_row(name, points.shape[1], estimates(points), *filled)


if __name__ == "__main__":
    main()
