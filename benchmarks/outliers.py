"""ROC AUC of the outlier scores: python benchmarks/outliers.py [TABLE.npz ...]

Each table holds `X`, and `y` with 1 for an outlier, as ADBench's do. The synthetic sets and the
protocol, which takes the best of many settings, are those of Anderberg et al. (2024).
"""

import sys
import warnings
from pathlib import Path

import numpy as np
from scipy.stats import chi2, ortho_group, rankdata
from sklearn.neighbors import LocalOutlierFactor
from timing import print_header, print_row

import intdim

LOCAL_KS = (780, 560, 450, 320, 260, 150, 90, 50, 30, 15, 10, 5)


def auc(labels, scores):
    outliers = labels.sum()
    above = rankdata(scores)[labels == 1].sum() - outliers * (outliers + 1) / 2
    return above / outliers / (len(labels) - outliers)


def two_clusters(dimension, rng):
    """Of 8 and `dimension` dimensions, drawn again until neither reaches into the other."""
    while True:
        dimensions = np.repeat([8, dimension], 800)
        offsets = rng.normal(size=(1600, 32)) * (np.arange(32) < dimensions[:, None])
        turns = ortho_group.rvs(32, 2, rng)
        centres = np.einsum("ci,cij->cj", rng.uniform(-10, 10, (2, 32)), turns)
        points = (offsets.reshape(2, 800, 32) @ turns + centres[:, None]).reshape(1600, 32)
        from_other = np.sum((points - np.repeat(centres[::-1], 800, axis=0)) ** 2, axis=1)
        if np.all(chi2.sf(from_other, dimensions[::-1]) <= 1e-5):
            return points, np.sum(offsets**2, axis=1) > chi2.ppf(0.95, dimensions)


def table(path):
    with np.load(path) as stored:
        X, y = stored["X"], stored["y"]
    first = np.sort(np.unique(X, axis=0, return_index=True)[1])
    if "Wilt" in path.name:  # the paper has it normalised
        X = (X - X.min(axis=0)) / np.ptp(X, axis=0)
    return X[first], y[first]


def figures(X, y, ks):
    index = intdim.Index(X)
    settings = [(k, m) for m in LOCAL_KS if m < len(X) for k in ks]
    best = max(auc(y, intdim.outlier_scores(index, k=k, local_k=m).scores) for k, m in settings)
    usual = [auc(y, intdim.outlier_scores(index, name).scores) for name in ("dao", "idos", "knn")]
    return best, *usual, auc(y, -LocalOutlierFactor().fit(X).negative_outlier_factor_)


if __name__ == "__main__":
    warnings.simplefilter("ignore", intdim.IntdimWarning)
    print_header("data", "DAO, best setting", "dao", "idos", "knn", "LOF")
    rng = np.random.default_rng(0)
    rows = [figures(*two_clusters(j, rng), range(100, 9, -15)) for j in range(2, 33, 2)]
    for name, summary in (("synthetic, mean", np.mean), ("synthetic, least", np.min)):
        print_row(name, *(f"{value:.4f}" for value in summary(rows, axis=0)))
    for path in map(Path, sys.argv[1:]):
        print_row(
            path.stem, *(f"{value:.4f}" for value in figures(*table(path), range(100, 4, -1)))
        )
