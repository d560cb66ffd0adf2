"""The public calls and the commands."""

import subprocess
import sys
import tempfile
from importlib import import_module

import numpy as np

from jobs import Job, call, on_points, points_in
from jobs.files import file_in
from jobs.searches import searches

BARE = "nearest_neighbors, k = 20"
_LOAD = {
    "csv": "numpy.loadtxt('x.csv', delimiter=',', skiprows=1)",
    "npy": "numpy.load('x.npy')",
}


def _held_out(X):
    return X[500:], X[:500]


def _by_groups(X):
    return str(import_module("intdim").estimate(X, groups=np.arange(len(X)) % 10))


def _at_queries(X):
    points, queries = _held_out(X)
    return import_module("intdim").estimate_local(points, "mle", queries=queries)


def _report(X):
    with tempfile.TemporaryDirectory() as folder:
        import_module("intdim.report").write_report(X, f"{folder}/report.html")


def _fitted(name):
    return lambda X: getattr(import_module("intdim.sklearn"), name)().fit(X)


def _lists(X):
    return import_module("intdim").nearest_neighbors(X, 20).distances


def _from_lists(distances):
    intdim = import_module("intdim")
    return intdim.estimate_local(intdim.Neighbors.from_distances(distances, squared=False))


def _python(*words):
    def run(folder):
        rows = len(np.load(folder / "x.npy", mmap_mode="r"))
        command = [sys.executable, *(word.format(rows=rows) for word in words)]
        subprocess.run(command, cwd=folder, check=True, capture_output=True)

    return run


def _with_tables(folder):
    for suffix in ("csv", "parquet"):
        file_in(folder, suffix)
    return folder


def _command(line, script=None):
    peers = {"scikit-dimension": _python("-c", f"import numpy, skdim; {script}")} if script else {}
    return Job(_python("-m", "intdim", *line.split()), peers, _with_tables)


JOBS = {
    BARE: Job(call("intdim.nearest_neighbors", 20), searches(20)),
    "estimate": Job(lambda X: str(call("intdim.estimate")(X))),
    "estimate, 10 groups": Job(_by_groups),
    "estimate by mle, with its interval": Job(lambda X: str(call("intdim.estimate", "mle")(X))),
    "estimate_local": Job(call("intdim.estimate_local")),
    "estimate_local by mle": Job(call("intdim.estimate_local", "mle"), searches(100)),
    "estimate_local by mle, 500 queries": Job(_at_queries, searches(100, split=_held_out)),
    "estimate_local from lists": Job(_from_lists, given=on_points(_lists)),
    "segment": Job(call("intdim.segment")),
    "difference": Job(lambda X: call("intdim.difference", X[1::2])(X[::2])),
    "reduction": Job(call("intdim.reduction")),
    "outlier_scores": Job(call("intdim.outlier_scores")),
    "select_columns": Job(call("intdim.select_columns")),
    "profile": Job(call("intdim.profile")),
    "compare": Job(call("intdim.compare", ["auto", "mle", "twonn"])),
    "delay_embedding": Job(
        call("intdim.delay_embedding"),
        given=lambda folder: np.sin(np.arange(len(points_in(folder))) / 7.1) ** 3,
    ),
    "write_report": Job(_report),
    "IntrinsicDimension.fit": Job(_fitted("IntrinsicDimension")),
    "LocalDimension.fit": Job(_fitted("LocalDimension")),
    "intdim estimate": _command("estimate x.csv", f"skdim.id.TwoNN().fit({_LOAD['csv']})"),
    "intdim local": _command(
        "local x.npy -k 20 -o out.csv",
        f"numpy.savetxt('out.csv', skdim.id.MLE().fit({_LOAD['npy']}).dimension_pw_)",
    ),
    "intdim report": _command("report x.parquet -o out.html"),
    "intdim generate": _command("generate m6 -n {rows} -o out.npy"),
    "intdim benchmark": _command("benchmark -s m6 -m twonn -n {rows} --instances 1"),
    "intdim methods": _command("methods"),
}
