import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist
from scipy.stats import chi2, ortho_group
from sklearn.metrics import roc_auc_score
from sklearn.utils.estimator_checks import parametrize_with_checks

import intdim
from intdim import InputError, outlier_scores
from intdim.settings import Settings, draw_rows
from intdim.sklearn import OutlierDetector

POINTS, QUERIES = np.split(np.random.default_rng(0).normal(size=(420, 5)), [400])
METHODS = {"dao": {"k": 12, "local_k": 25}, "idos": {"k": 12, "local_k": 25}, "knn": {"k": 12}}


def by_definition(method, points, queries, k, local_k=2):
    def measure(rows):
        distances = cdist(rows, points)
        distances[distances == 0] = np.inf
        r = np.sort(distances, axis=1)
        d = (local_k - 1) / np.log(r[:, [local_k - 1]] / r[:, :local_k]).sum(axis=1)
        return r[:, k - 1], d, np.argsort(distances, axis=1)[:, :k]

    (r, d, _), (own_r, own_d, near) = measure(points), measure(queries)
    if method == "dao":
        return np.log(((own_r[:, None] / r[near]) ** d[near]).mean(axis=1))
    return own_d * (1 / d[near]).mean(axis=1) if method == "idos" else own_r


def codes(result):
    return [finding.code for finding in result.findings]


def test_a_worked_case():
    # With k = 1 and local_k = 2, the point 7 has r = 4; its neighbour 3 has r = 2, d = 1 / ln 1.5.
    line = [[0], [1], [3], [7]]
    assert outlier_scores(line, k=1, local_k=2).scores[3] == pytest.approx(np.log(2) / np.log(1.5))
    assert outlier_scores(line, "idos", k=1, local_k=2).scores[3] == pytest.approx(1)


@pytest.mark.parametrize("method", METHODS)
def test_every_way_in_gives_the_definition(method, tmp_path):
    def scores(X, **more):
        return outlier_scores(X, method, **METHODS[method], **more).scores

    own, asked = (by_definition(method, POINTS, Q, **METHODS[method]) for Q in (POINTS, QUERIES))
    index = intdim.Index(POINTS)
    assert_allclose(scores(index, queries=QUERIES), asked)
    assert_allclose(scores(index), own)
    assert_allclose(scores(index, queries=POINTS[:9]), own[:9])
    assert_allclose(scores(POINTS, sample=[7, 3]), own[[7, 3]])
    assert_allclose(scores(intdim.nearest_neighbors(POINTS, 30)), own)
    assert_allclose(scores(cdist(POINTS, POINTS), metric="precomputed"), own)
    assert_allclose(scores(np.r_[POINTS, POINTS[:50]]), np.r_[own, own[:50]])
    np.save(tmp_path / "x.npy", POINTS)
    assert_allclose(scores(tmp_path / "x.npy", queries=QUERIES, memory=10_000), asked)


@pytest.mark.parametrize("method", METHODS)
def test_a_large_set_is_judged_against_a_stated_sample(method):
    result = outlier_scores(POINTS, method, reference=150, **METHODS[method])
    drawn = POINTS[draw_rows(400, 150, Settings.split({})[0].seed)]
    assert_allclose(result.scores, by_definition(method, drawn, POINTS, **METHODS[method]))
    assert codes(result) == ["subsample"] and result.n_used == 150


@given(st.integers(-200, 200), st.integers(0, 99))
def test_scale_rotation_and_order_do_not_matter(power, seed):
    order = np.random.default_rng(seed).permutation(100)
    moved = POINTS[order] @ ortho_group.rvs(5, random_state=seed) * 10.0**power
    assert_allclose(
        outlier_scores(moved).scores, outlier_scores(POINTS[:100]).scores[order], atol=1e-9
    )


@pytest.mark.parametrize("method", METHODS)
def test_far_rows_in_high_dimension_do_not_overflow(method):
    points = np.random.default_rng(1).normal(size=(300, 400))
    points[:3] *= [[1e30], [1e8], [1e3]]
    scores = outlier_scores(points, method).scores
    assert np.isfinite(scores).all() and np.argsort(-scores)[:3].tolist() == [0, 1, 2]


def test_ties_do_not_decide_the_scores():
    grid = np.indices((12, 12)).reshape(2, -1).T
    result = outlier_scores(np.r_[grid, [[30, 30]]], k=4, local_k=4)
    assert np.argmax(result.scores) == 144 and result.scores.max() < 50 and "ties" in codes(result)


def test_near_copies_do_not_lower_the_dimension():
    twins = np.r_[POINTS, POINTS[:5] + 1e-9]
    clean, result = outlier_scores(POINTS, "idos"), outlier_scores(twins, "idos")
    assert_allclose(result.scores[:400], clean.scores, rtol=0.02)
    assert codes(result) == ["near_copies"] and not clean.findings


def test_dao_finds_the_outliers_of_clusters_of_unlike_dimension():
    rng, parts, labels = np.random.default_rng(0), [], []
    for d in (8, 32):
        rows = np.pad(rng.normal(size=(800, d)), ((0, 0), (0, 32 - d)))
        labels.append(np.sum(rows**2, axis=1) > chi2.ppf(0.95, d))
        parts.append((rows + rng.uniform(-10, 10, 32)) @ ortho_group.rvs(32, random_state=rng))
    index, labels = intdim.Index(np.vstack(parts)), np.hstack(labels)

    def best(method, **options):
        """The paper reports the best of its settings."""
        tries = (outlier_scores(index, method, k=k, **options).scores for k in (100, 50, 20))
        return max(roc_auc_score(labels, scores) for scores in tries)

    assert max(best("dao", local_k=m) for m in (780, 560, 260)) > 0.995 and best("knn") < 0.8


def test_missing_rows_and_groups():
    points = POINTS.copy()
    points[5, 0] = np.nan
    result = outlier_scores(points, drop_missing=True, groups=np.arange(400) % 2)
    assert np.flatnonzero(result.scores.mask).tolist() == [5]
    assert_allclose(result.by_group[0].scores, outlier_scores(POINTS[::2]).scores)
    assert result.to_dict()["scores"][5] is None


@pytest.mark.parametrize(
    ("X", "options", "cause"),
    [
        (POINTS, {"method": "lof"}, "one of dao, idos, knn"),
        (POINTS, {"local_k": 1}, "at least 2"),
        (POINTS, {"k": 20, "reference": 10}, "reference.*at least 21"),
        (POINTS, {"method": "knn", "local_k": 9}, "takes no local_k"),
        (POINTS[:20], {"k": 20}, "at least 21 distinct rows"),
        (np.ones((50, 3)), {}, "1 distinct row"),
        (intdim.Neighbors(np.cumsum(np.ones((9, 60)), axis=1)), {}, "among themselves"),
    ],
)
def test_refusals(X, options, cause):
    with pytest.raises(InputError, match=cause):
        outlier_scores(X, **options)


@parametrize_with_checks([OutlierDetector()])
def test_scikit_learn_checks(estimator, check):
    check(estimator)


def test_the_detector_marks_the_share_asked_for():
    detector = OutlierDetector(contamination=0.1, **METHODS["dao"])
    expected = by_definition("dao", POINTS, POINTS, **METHODS["dao"])
    assert_array_equal(detector.fit_predict(POINTS) == -1, expected >= np.sort(expected)[-40])
    asked = by_definition("dao", POINTS, QUERIES, **METHODS["dao"])
    assert_allclose(detector.score_samples(QUERIES), -asked)
