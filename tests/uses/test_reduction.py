import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist
from sklearn.decomposition import PCA

import intdim
from intdim import InputError, reduction
from intdim.data.points import Points
from intdim.neighbors.nested import nearest_by_size
from intdim.runtime import Runtime


def decaying(rows, columns, seed=0):
    return (
        np.random.default_rng(seed).normal(size=(rows, columns)) / np.arange(1, columns + 1) ** 0.7
    )


def nearest(queries, points, k=10, metric="euclidean"):
    return np.argsort(cdist(queries, points, metric), axis=1)[:, :k]


def overlap(first, second):
    return (first[:, :, None] == second[:, None]).sum(axis=2).mean()


def survey(factors, rows=500, items=6, seed=0):
    """Five-point answers, with factors that correlate at 0.3 and some items reversed."""
    rng = np.random.default_rng([seed, factors])
    traits = 0.3**0.5 * rng.normal(size=(rows, 1)) + 0.7**0.5 * rng.normal(size=(rows, factors))
    loadings = rng.uniform(0.5, 0.8, factors * items) * rng.choice([-1, 1], factors * items)
    noise = rng.normal(size=(rows, len(loadings))) * np.sqrt(1 - loadings**2)
    return np.digitize(np.repeat(traits, items, axis=1) * loadings + noise, [-1.5, -0.7, 0.2, 1])


@given(st.integers(0, 999), st.integers(1, 8), st.booleans())
def test_the_nested_search_is_exact(seed, k, by_angle):
    points, queries = np.split(decaying(620, 9, seed), [600])
    sizes, asked = np.array([2, 3, 9]), Points.of(np.r_[points, queries]).take(slice(600, None))
    found = nearest_by_size(Points.of(points), asked, np.copy, sizes, k, Runtime(1), by_angle)
    for place, size in enumerate(sizes):
        metric = "cosine" if by_angle else "euclidean"
        assert_array_equal(found[:, place], nearest(queries[:, :size], points[:, :size], k, metric))


@pytest.mark.parametrize(("rows", "columns"), [(1500, 60), (300, 400)])
def test_the_size_keeps_that_recall_for_new_rows(rows, columns):
    points, new = decaying(rows, columns) + 1e6, decaying(400, columns, seed=1) + 1e6
    result, truth = reduction(points), nearest(new, points)
    pca = PCA(result.size_for(recall=0.9), svd_solver="full").fit(points)
    assert 0.88 < overlap(truth, nearest(pca.transform(new), pca.transform(points))) < 0.93
    size = result.size_for(recall=0.8, by="first")
    assert 0.78 < overlap(truth, nearest(new[:, :size], points[:, :size])) < 0.83
    assert result.size_for(variance=0.95) == PCA(0.95, svd_solver="full").fit(points).n_components_
    assert_allclose(result.first_variance, np.cumsum(points.var(0)) / points.var(0).sum())
    assert result.recall[-1] == result.first_recall[-1] == 1


def test_cut_embeddings_are_compared_by_their_own_angles():
    points, new = decaying(1500, 32) + 0.1, decaying(500, 32, seed=1) + 0.1
    cut = nearest(new[:, :8], points[:, :8], metric="cosine")
    expected = overlap(nearest(new, points, metric="cosine"), cut)
    assert reduction(points, metric="cosine").first_recall[7] == pytest.approx(expected, abs=0.025)


def test_a_flat_set_needs_its_own_dimension_even_with_ties():
    rng = np.random.default_rng(0)
    result = reduction(rng.integers(9, size=(600, 3)) @ np.linalg.qr(rng.normal(size=(20, 3)))[0].T)
    assert result.size_for(recall=1, variance=1) == result.above_noise == 3


def test_the_intrinsic_dimension_is_shown_as_a_floor():
    rng = np.random.default_rng(0)
    points = np.sin(rng.random((1500, 2)) @ rng.normal(0, 6, (2, 40)) + rng.random(40) * 6)
    result = reduction(points, recall=0.95)
    assert result.intrinsic.dimension == intdim.estimate(points).dimension
    assert "a floor" in str(result) and result.size_for(recall=0.95) > 3 and not result.findings


def test_a_sample_is_stated():
    result = reduction(decaying(900, 8), reference=300)
    assert result.n_used == 300 and "300 of the 900" in str(result.findings[0])


@pytest.mark.parametrize("factors", range(1, 9))
def test_parallel_analysis_finds_the_factors_of_a_survey(factors):
    result = intdim.estimate(survey(factors), "pca", rule="parallel")
    assert result.dimension == factors and not any(f.doubt for f in result.findings)


def test_parallel_analysis_counts_answers_that_repeat_by_chance_and_ignores_units():
    assert reduction(survey(1, rows=3000, items=3)).above_noise == 1
    assert reduction(np.c_[survey(3) * np.logspace(-9, 9, 18), np.ones(500)]).above_noise == 3


def test_parallel_analysis_seldom_finds_a_factor_in_noise():
    from intdim.estimators.shared.parallel import above_noise
    from intdim.neighbors.sample import Sample

    tables = np.random.default_rng(0).exponential(size=(60, 60, 6))
    assert sum(above_noise(Sample.of(table))[0] > 0 for table in tables) <= 8


@pytest.mark.parametrize("shape", [(300, 5), (20, 50)])
def test_uncentred_pca_takes_squares_about_the_origin(shape):
    points = decaying(*shape) + 2
    squares = np.linalg.svd(points, compute_uv=False) ** 2
    result = intdim.estimate(points, "pca", rule="participation", center=False)
    assert result.dimension == pytest.approx(squares.sum() ** 2 / np.sum(squares**2))
    assert_allclose(result.details["shares"], squares / squares.sum())


def test_refusals():
    points = decaying(100, 4)
    result = reduction(points)
    for call, cause in [
        (lambda: reduction(points, metric="manhattan"), "needs coordinates"),
        (lambda: reduction(intdim.nearest_neighbors(points, 20)), "needs coordinates"),
        (lambda: reduction(points[:15]), "that takes 23"),
        (lambda: result.size_for(), "Say what to keep"),
        (lambda: result.size_for(recall=90), "at most 1"),
        (lambda: intdim.estimate(points, "pca", rule="parallel", center=False), "always centred"),
        (lambda: intdim.estimate(points, "pca", rule="horn"), "fan, parallel"),
    ]:
        with pytest.raises(InputError, match=cause):
            call()
