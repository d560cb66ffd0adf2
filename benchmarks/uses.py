"""Outlier scores, the training loss and column selection, against their peers.

The peers are scikit-learn, torchid (left out if absent) and DADApy, which needs NumPy 1 and so
runs in an environment of its own.
"""

import argparse
import importlib.util
import subprocess
import tempfile
import time
import warnings
from functools import partial
from pathlib import Path

import numpy as np
from timing import best_time, curved_manifold, print_header, print_row

import intdim

# With a beam of one and the imbalance taken one way, DADApy does its least work.
DADAPY = """
import sys, time, numpy
from dadapy import MetricComparisons
from timing import best_time
time.perf_counter = time.{clock}
X = numpy.load(sys.argv[1])
def greedy():
    MetricComparisons(X, n_jobs={jobs}).greedy_feature_selection_full({count}, n_best=1, symm=False)
print(best_time(greedy, 3))
"""


def outliers(jobs):
    from sklearn.neighbors import LocalOutlierFactor

    noise = np.random.default_rng(0).standard_normal((50_000, 128), np.float32)
    for name, X in (("curved", curved_manifold(50_000)), ("noise", noise)):
        theirs = best_time(partial(LocalOutlierFactor(20, n_jobs=jobs).fit, X), 3)
        for settings, options in (("k = 20", {"k": 20, "local_k": 20}), ("defaults", {})):
            ours = partial(intdim.outlier_scores, X, n_jobs=jobs, **options)
            yield f"outlier scores, {name}, 50,000 x 128, {settings}", ours, "LOF", theirs


def loss():
    import torch
    from torchid import IntrinsicDimensionLoss

    batch = torch.from_numpy(curved_manifold(2048, 512)).requires_grad_()
    for k in (20, 64):
        peer = IntrinsicDimensionLoss("mle", n_neighbors=k)
        yield (
            f"loss and backward pass, 2,048 x 512, k = {k}",
            lambda k=k: intdim.torch.local_dimension(batch, k).log().mean().backward(),
            "torchid",
            best_time(lambda peer=peer: peer(batch).backward(), 3),
        )


def columns(jobs, python):
    # Up to 2,000 rows, both find the neighbour of every row.
    for rows, width, count in ((2000, 8, 3), (2000, 30, 8), (10_000, 8, 3)):
        X = curved_manifold(rows, width).astype(float)
        script = DADAPY.format(clock=time.perf_counter.__name__, jobs=jobs, count=count)
        with tempfile.TemporaryDirectory() as folder:
            np.save(path := Path(folder, "x.npy"), X)
            command = [python, "-W", "ignore", "-c", script, path]
            printed = subprocess.check_output(command, cwd=Path(__file__).parent).split()
        ours = partial(intdim.select_columns, X, most=count, tolerance=0, n_jobs=jobs)
        yield f"{count} of {width} columns, {rows:,} rows", ours, "DADApy", float(printed[-1])


def against_peers(comparisons):
    print_header("job", "intdim, s", "peer", "its time, s", "ratio")
    for comparison in comparisons:
        for name, ours, peer, theirs in comparison:
            ours()  # compiles
            print_row(name, own := best_time(ours, 2), peer, theirs, theirs / own)


def at_a_million(jobs):
    import torch

    X = curved_manifold(1_000_000, 64)
    batch = torch.from_numpy(X)
    print_header("job, 1,000,000 x 64", "s")
    for call in (intdim.reduction, intdim.select_columns, intdim.outlier_scores):
        print_row(call.__name__, best_time(partial(call, X, n_jobs=jobs), most=1))
    among = partial(intdim.torch.local_dimension, batch, reference=batch[:2048])
    print_row("local_dimension, among 2,048 rows", best_time(among, most=1))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--dadapy", metavar="PYTHON", help="an interpreter that has DADApy")
    parser.add_argument("--million", action="store_true", help="time a million rows instead")
    parser.add_argument("--cpu", action="store_true", help="one thread's processor time")
    given = parser.parse_args()
    warnings.simplefilter("ignore", intdim.IntdimWarning)
    jobs = 1 if given.cpu else -1
    if given.cpu:
        time.perf_counter = time.process_time
    if given.million:
        at_a_million(jobs)
    else:
        with_torchid = loss() if importlib.util.find_spec("torchid") else ()
        with_dadapy = columns(jobs, given.dadapy) if given.dadapy else ()
        against_peers([outliers(jobs), with_torchid, with_dadapy])
