"""Time the whole `estimate_local` call against the bare searches of its peers.

python benchmarks/search.py MNIST.npz [CASE...]

A case may also be the path of an .npy file of embeddings or images, searched at k = 100.
"""

import sys

import numpy as np
from jobs.searches import SEARCHES
from timing import (
    best_time,
    curved_manifold,
    extra_megabytes,
    in_fresh_process,
    print_header,
    print_row,
)

CASES = ("mnist", "curved", "gaussian", "queries", "three", "small", "small-three")


def load(case, mnist):
    """(points, queries, k). Everyone gets float32, the peers' fastest type."""
    rng = np.random.default_rng(1)
    if case in ("mnist", "queries"):
        points = np.load(mnist)["X"].astype(np.float32)
        return (points, None, 100) if case == "mnist" else (points, points[::7].copy(), 1000)
    if case == "curved":
        return curved_manifold(50_000), None, 20
    if case.endswith(".npy"):
        return np.load(case).astype(np.float32), None, 100
    if case.endswith("three"):
        return rng.random((1_000_000 if case == "three" else 2_500, 3), np.float32), None, 20
    shape, k = ((20_000, 768), 100) if case == "gaussian" else ((2_500, 72), 20)
    return rng.standard_normal(shape, np.float32), None, k


def with_intdim(points, queries, k):
    import intdim

    return intdim.estimate_local(points, k=k, queries=queries)


def measure(search, case, mnist):
    points, queries, k = load(case, mnist)
    search(points[:5000], None, 20)
    memory = extra_megabytes(lambda: search(points, queries, k)) if search is with_intdim else 0
    return best_time(lambda: search(points, queries, k), budget=5), memory, points.nbytes / 1e6


def main(mnist, *cases):
    print_header("Case", "intdim, s", "Peers, s", "Speed-up", "Input, MB", "Extra memory, MB")
    for case in cases or CASES:
        # Brute force on a million points, or a k-d tree in many columns, would take hours.
        peers = ["SciPy", "pykdtree"] if case.endswith("three") else ["FAISS", "PyTorch"]
        ours, memory, size = in_fresh_process(measure, with_intdim, case, mnist)
        theirs = {
            peer: in_fresh_process(measure, SEARCHES[peer], case, mnist)[0]
            for peer in [*peers, "scikit-learn", "scikit-learn-intelex"]
        }
        listed = ", ".join(f"{name} {seconds:.3g}" for name, seconds in theirs.items())
        print_row(case, ours, listed, min(theirs.values()) / ours, size, memory)


if __name__ == "__main__":
    main(*sys.argv[1:])
