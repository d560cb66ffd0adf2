"""The recall of `size_for(recall=0.9)` on rows set aside: python benchmarks/sizes.py X.npy ...

The size is chosen on three quarters of the distinct rows. The check uses scikit-learn alone.
"""

import sys
import warnings
from pathlib import Path

import numpy as np
from sklearn.decomposition import PCA
from sklearn.neighbors import NearestNeighbors
from timing import print_header, print_row

import intdim


def recall(project, rows, queries=None):
    """With no queries, the rows are searched among themselves."""

    def nearest(view):
        asked = None if queries is None else view(queries)
        return NearestNeighbors(n_neighbors=10).fit(view(rows)).kneighbors(asked)[1]

    return (nearest(np.asarray)[:, :, None] == nearest(project)[:, None]).any(axis=2).mean()


if __name__ == "__main__":
    warnings.simplefilter("ignore", intdim.IntdimWarning)
    print_header("embeddings", "rows x columns", "size", "of the queries", "within the new set")
    for path in map(Path, sys.argv[1:]):
        X = np.random.default_rng(0).permutation(np.unique(np.load(path), axis=0))
        known, new = np.split(X, [len(X) * 3 // 4])
        size = intdim.reduction(known).size_for(recall=0.9)
        project = PCA(size, svd_solver="covariance_eigh").fit(known.astype(float)).transform
        recalls = (f"{recall(project, *sets):.3f}" for sets in ((known, new), (new,)))
        print_row(path.stem, f"{len(X):,} x {X.shape[1]:,}", size, *recalls)
