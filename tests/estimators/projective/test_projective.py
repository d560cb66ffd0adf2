"""The local, sparse and non-linear projective methods."""

import numpy as np
import pytest
from shapes import codes, cube, gaussian, sphere

import intdim
from intdim.estimators.projective import _stress, exponential_pca, fishers
from intdim.estimators.projective.cover_pca import minimal_cover
from intdim.estimators.projective.lle import reconstruction_weights
from intdim.estimators.projective.multiscale_svd import _growing
from intdim.estimators.projective.sparse_pca import sparse_loadings
from intdim.estimators.shared.scaling import classical_coordinates, embedded_distances


def dimension(points, name, **options):
    return intdim.estimate(points, name, **options).dimension


def bent_sheet(n=200):
    angle, height = np.random.default_rng(0).random((2, n))
    return np.column_stack([np.cos(4 * angle), np.sin(4 * angle), 2 * height])


def swiss_roll(n=1000):
    turn, height = np.random.default_rng(0).random((2, n))
    turn = 1.5 * np.pi * (1 + 2 * turn)
    return np.column_stack([turn * np.cos(turn), 21 * height, turn * np.sin(turn)])


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("local_pca", {}),
        ("local_pca", {"variant": "cells"}),
        ("local_pca", {"variant": "verveer_duin"}),
        ("otpm_pca", {"cells": 200}),
        ("cover_pca", {}),
        ("multiscale_svd", {}),
        ("multiscale_svd", {"rule": "slope"}),
    ],
)
def test_local_methods_see_through_curvature(name, options):
    assert dimension(sphere(2, 1500), name, **options) == pytest.approx(2, abs=0.15)
    assert dimension(cube(3, 1500), name, **options) == pytest.approx(3, abs=0.15)


@pytest.mark.parametrize(
    ("name", "options"),
    [("local_pca", {}), ("local_pca", {"variant": "cells"}), ("otpm_pca", {"cells": 30})],
)
def test_local_values_tell_pieces_apart(name, options):
    points = np.r_[cube(1, 500), cube(3, 500) + 2]
    local = intdim.estimate_local(points, name, **options).dimension
    assert (np.ma.median(local[:500]), np.ma.median(local[500:])) == (1, 3)
    asked = intdim.estimate_local(points, name, queries=points[495:505], **options).dimension
    assert np.ma.allequal(asked, local[495:505])


def test_the_cover_holds_every_point_and_no_spare_set():
    sets = np.column_stack([np.arange(300), intdim.nearest_neighbors(cube(2, 300), 10).indices])
    kept = sets[minimal_cover(sets)]
    holders = np.bincount(kept.ravel(), minlength=300)
    assert holders.min() == 1 and (holders[kept].min(axis=1) == 1).all()


def test_growing_balls_have_the_variances_of_their_points():
    ball = cube(3, 60, 3)
    expected = [np.linalg.eigvalsh(np.cov(ball[:n].T, bias=True))[::-1] for n in (10, 25, 60)]
    np.testing.assert_allclose(_growing(ball, np.array([10, 25, 60])), expected)


def test_multiscale_svd_looks_above_noise_and_below_curvature():
    noise = 0.03 * np.random.default_rng(1).normal(size=(1000, 30))
    assert dimension(sphere(4, 1000, 30) + noise, "multiscale_svd") == 4
    assert dimension(swiss_roll(), "multiscale_svd") == 2
    assert dimension(cube(20, 1000, 20), "multiscale_svd") == 20


def test_linear_kernel_and_classical_scaling_have_the_pca_spectrum():
    points = cube(4, 200, 4) * [4, 3, 2, 1]
    shares = intdim.estimate(points, "pca").details["shares"]
    kernel = intdim.estimate(points, "kernel_pca", kernel="linear").details["shares"]
    np.testing.assert_allclose(kernel[:4], shares)
    losses = intdim.estimate(points, "mds").details["losses"]
    np.testing.assert_allclose(losses, 1 - np.cumsum(shares), atol=1e-12)


def test_kernel_pca_counts_directions_in_feature_space():
    points = gaussian(3, 200, 12)
    assert dimension(points, "kernel_pca") == 3
    with pytest.raises(intdim.InputError, match="metric"):
        dimension(points, "kernel_pca", metric="manhattan")
    # Three coordinates and their six products.
    assert dimension(points, "kernel_pca", kernel="polynomial", rule="gap") == 9


@pytest.mark.parametrize("stress", ["classical", "kruskal", "sammon", "curvilinear", "bennett"])
def test_every_stress_finds_a_flat_set(stress):
    result = intdim.estimate(cube(3, 120), "mds", stress=stress)
    assert result.dimension == 3 and not result.findings
    assert stress == "bennett" or result.details["losses"][-1] < 1e-10


@pytest.mark.parametrize("stress", ["curvilinear", "bennett"])
def test_local_stresses_unroll_a_sheet(stress):
    assert dimension(bent_sheet(), "mds", stress=stress) == 2


@pytest.mark.parametrize("name", ["mds", "isomap"])
def test_a_metric_that_is_not_euclidean_adds_no_directions(name):
    from scipy.spatial.distance import cdist

    points = gaussian(n=200)
    assert dimension(cdist(points, points, "cityblock"), name, metric="precomputed") == 3


def test_sammon_stress_of_a_triangle_on_a_line():
    """The best gaps are 2/3, so each of the three errors is 1/3."""
    loss = _stress.sammon(1 - np.eye(3), np.array([[0.0], [0.4], [1.0]]), None)
    assert loss == pytest.approx(1 / 9, rel=1e-4)


def test_classical_coordinates_reproduce_distances():
    distances = embedded_distances(cube(3, 50))
    coordinates = classical_coordinates(distances, 10)
    assert coordinates.shape == (50, 3)
    np.testing.assert_allclose(embedded_distances(coordinates), distances, atol=1e-12)


def test_isomap_unrolls_and_matches_scikit_learn():
    from scipy.spatial.distance import pdist, squareform
    from sklearn.manifold import Isomap

    assert dimension(swiss_roll(), "isomap") == 2
    theirs = Isomap(n_neighbors=10, n_components=2).fit(bent_sheet())
    paths = squareform(theirs.dist_matrix_, checks=False)
    expected = 1 - np.corrcoef(paths, pdist(theirs.embedding_))[0, 1] ** 2
    assert intdim.estimate(bent_sheet(), "isomap").details["losses"][1] == pytest.approx(expected)


@pytest.mark.parametrize("name", ["isomap", "lle"])
def test_a_graph_in_pieces_is_reported(name):
    points = np.r_[cube(2, 100), cube(2, 100, seed=1) + 50]
    assert "disconnected" in codes(intdim.estimate(points, name))


def test_a_curve_without_a_knee_is_reported():
    assert "no_knee" in codes(intdim.estimate(gaussian(15, 200), "isomap", max_dimension=5))


def test_lle_weights_are_barycentric_and_its_count_is_exact_on_flat_sets():
    offsets = np.array([[0.0, 0], [1, 0], [0, 1]]) - [0.2, 0.3]
    weights = reconstruction_weights((offsets @ offsets.T)[None], 1e-12)
    np.testing.assert_allclose(weights, [[0.5, 0.2, 0.3]])
    assert [dimension(cube(d, 300), "lle") for d in (2, 4)] == [2, 4]


def test_sparse_loadings_are_the_axes_without_a_penalty_and_shrink_with_one():
    variances = np.array([1, 0.5, 0.01])
    axes = np.linalg.qr(np.random.default_rng(0).normal(size=(6, 3)))[0]
    np.testing.assert_allclose(
        sparse_loadings(axes, variances, 0, 1)[0], axes * variances / (variances + 1)
    )
    shrunk = sparse_loadings(np.eye(3), variances, 0.1, 1)[0]
    np.testing.assert_allclose(shrunk, np.eye(3, 2) * [0.9 / 2, 0.4 / 1.5], atol=1e-3)


def test_sparse_methods_find_factors_on_separate_columns():
    rng = np.random.default_rng(0)
    points = np.repeat(rng.normal(size=(500, 3)) * [2, 1.5, 1], 4, axis=1)
    points += 0.1 * rng.normal(size=points.shape)
    result = intdim.estimate(points, "sparse_pca")
    assert result.details["columns_used"] == [4, 4, 4]
    assert result.dimension == dimension(points, "sparse_ppca") == 3


def test_exponential_pca_finds_the_factors_of_bits_and_counts():
    rng = np.random.default_rng(0)
    natural = rng.normal(size=(500, 3)) @ rng.normal(size=(3, 40))
    bits = (rng.logistic(size=natural.shape) < 1.5 * natural).astype(float)
    assert dimension(bits, "exponential_pca") == 3
    assert dimension(rng.poisson(np.exp(1 + natural / 2)), "exponential_pca", family="poisson") == 3
    assert "lower_bound" in codes(intdim.estimate(bits, "exponential_pca", max_dimension=2))
    assert dimension(rng.integers(0, 2, (500, 16)), "exponential_pca") == 16


def test_newton_steps_reach_the_penalised_logistic_regression():
    from sklearn.linear_model import LogisticRegression

    rng = np.random.default_rng(0)
    design, bits, own = rng.normal(size=(60, 3)), rng.integers(0, 2, (1, 60)), np.full((1, 3), 9.0)
    family = exponential_pca.FAMILIES["bernoulli"]
    for _ in range(20):
        own = exponential_pca.newton_step(bits, family, own, design, 0.0, np.ones(3))
    expected = LogisticRegression(fit_intercept=False, tol=1e-10).fit(design, bits[0]).coef_
    np.testing.assert_allclose(own, expected, atol=1e-5)


def test_fishers_inverts_the_law_of_the_sphere():
    share = (1 - 0.8**2) ** ((12 - 1) / 2) / (0.8 * np.sqrt(2 * np.pi * 12))
    assert fishers.sphere_dimension(share, 0.8) == pytest.approx(12)
    assert dimension(gaussian(10, 1500), "fishers") == pytest.approx(10, rel=0.05)


@pytest.mark.parametrize("window", [0, 30])
def test_fishers_tiles_change_nothing(window, monkeypatch):
    points = gaussian(15, 300)
    whole = intdim.estimate(points, "fishers", time_window=window)
    monkeypatch.setattr(fishers, "_TILE", 16)
    tiled = intdim.estimate(points, "fishers", time_window=window)
    assert tiled.details == whole.details and tiled.dimension == whole.dimension


def test_fishers_gives_a_bound_past_its_resolution():
    result = intdim.estimate(gaussian(100, 500, 100), "fishers")
    assert 30 < result.dimension < 100 and "too_few_points" in codes(result)
