"""`nearest_neighbors` in each metric, on dense and sparse rows."""

import numpy as np
from timing import sparse_rows

from jobs import Job, bits, call, on_points
from jobs.searches import searches

K = 20
_LEARN, _TREES = ["scikit-learn"], ["scikit-learn", "SciPy"]
_EUCLIDEAN_TREES = ["scikit-learn-intelex", "pykdtree"]


def _job(metric, peers, change=np.asarray, most_rows=np.inf):
    ours = call("intdim.nearest_neighbors", K, metric=metric)
    return Job(ours, searches(K, metric, peers), on_points(change), most_rows)


def _three(X):
    """The first three principal coordinates."""
    axes = np.linalg.svd(X[:1000] - X[:1000].mean(axis=0), full_matrices=False)[2][:3]
    return X @ axes.T.astype(np.float64)


def _angles(X):
    return np.mod(X / X.std(), 2 * np.pi, dtype=np.float64) * (1 - 1e-15)


def _varied(X):
    """Without the constant rows, which have neither a direction nor a correlation."""
    return X[np.ptp(X, axis=1) > 0]


def _matrix(X):
    from scipy.spatial.distance import cdist

    return cdist(X[:5000], X[:5000])


def _sparse(X):
    return sparse_rows(len(X), 30_000, 0.01)


def _manhattan(a, b):
    return np.abs(a - b).sum()


JOBS = {
    "metric euclidean, 3 columns": _job("euclidean", [*_TREES, *_EUCLIDEAN_TREES], _three),
    "metric cosine": _job("cosine", _LEARN, _varied),
    "metric correlation": _job("correlation", _LEARN, _varied),
    "metric manhattan": _job("manhattan", [*_TREES, "FAISS"]),
    "metric manhattan, 3 columns": _job("manhattan", _TREES, _three),
    "metric chebyshev": _job("chebyshev", [*_TREES, "FAISS"]),
    "metric chebyshev, 3 columns": _job("chebyshev", _TREES, _three),
    "metric periodic": _job("periodic", ["SciPy"], _angles),
    "metric periodic, 3 columns": _job("periodic", ["SciPy"], lambda X: _angles(_three(X))),
    "metric hamming": _job("hamming", _LEARN, lambda X: np.round(X / X.std()), 30_000),
    "metric hamming, bits": _job("hamming", _LEARN, bits),
    "metric jaccard": _job("jaccard", _LEARN, bits),
    "metric precomputed, to 5,000 rows": _job("precomputed", _LEARN, _matrix, 30_000),
    "metric callable": _job(_manhattan, _LEARN, most_rows=1000),
    **{
        f"sparse {metric}": _job(metric, _LEARN, _sparse, 30_000)
        for metric in ("euclidean", "cosine", "manhattan")
    },
}
