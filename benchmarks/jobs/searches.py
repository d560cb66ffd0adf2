"""The peers' bare exact searches. Each takes (points, queries or None, k, metric)."""

import numpy as np

_POWERS = {"euclidean": 2, "manhattan": 1, "chebyshev": np.inf, "periodic": 2}


def with_faiss(points, queries, k, metric="euclidean"):
    import faiss

    kinds = {"manhattan": faiss.METRIC_L1, "chebyshev": faiss.METRIC_Linf}
    asked = points if queries is None else queries
    return faiss.knn(asked, points, k + 1, kinds.get(metric, faiss.METRIC_L2))


def with_torch(points, queries, k, metric="euclidean"):
    import torch

    points = torch.from_numpy(points)
    norms = (points * points).sum(dim=1)
    chunks = (points if queries is None else torch.from_numpy(queries)).split(
        max(256, 2**22 // len(points))
    )
    scores, found = torch.empty(len(chunks[0]), len(points)), []
    for chunk in chunks:
        block = torch.addmm(norms, chunk, points.T, alpha=-2, out=scores[: len(chunk)])
        found.append(block.topk(k + 1, largest=False))
    return found


def with_sklearn(points, queries, k, metric="euclidean"):
    from sklearn.neighbors import NearestNeighbors

    jobs = 1 if callable(metric) else -1  # threads only slow a Python function down
    index = NearestNeighbors(n_neighbors=k + 1, metric=metric, n_jobs=jobs).fit(points)
    return index.kneighbors(points if queries is None else queries)


def with_scipy(points, queries, k, metric="euclidean"):
    from scipy.spatial import KDTree

    period = 2 * np.pi if metric == "periodic" else None
    asked = points if queries is None else queries
    return KDTree(points, boxsize=period).query(asked, k + 1, p=_POWERS[metric], workers=-1)


def with_intelex(points, queries, k, metric="euclidean"):
    from sklearnex.neighbors import NearestNeighbors

    algorithm = "kd_tree" if points.shape[1] <= 8 else "brute"
    index = NearestNeighbors(n_neighbors=k + 1, algorithm=algorithm, metric=metric).fit(points)
    return index.kneighbors(points if queries is None else queries)


def with_pykdtree(points, queries, k, metric="euclidean"):
    from pykdtree.kdtree import KDTree

    assert metric == "euclidean"
    return KDTree(points).query(points if queries is None else queries, k + 1)


SEARCHES = {
    "FAISS": with_faiss,
    "PyTorch": with_torch,
    "scikit-learn": with_sklearn,
    "scikit-learn-intelex": with_intelex,
    "SciPy": with_scipy,
    "pykdtree": with_pykdtree,
}


def searches(k, metric="euclidean", names=SEARCHES, split=lambda X: (X, None)):
    return {name: lambda X, search=SEARCHES[name]: search(*split(X), k, metric) for name in names}
