"""PCA, its rules and findings, and the Gaussian noise models."""

import json
import runpy
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from shapes import codes, cube, gaussian, rotated, sphere

import intdim
from intdim import InputError
from intdim.estimators.projective.ppca import SCORES
from intdim.estimators.shared import spectrum as _spectrum
from intdim.estimators.shared.rules import RULES, counting_rule, knee
from intdim.estimators.shared.spectrum import principal_scores, spectrum_of
from intdim.neighbors.sample import Sample

PEERS = runpy.run_path(str(Path(__file__).with_name("make_projective_peers.py")))
NOISE_MODELS = ["ppca", "bayesian_pca", "sparse_ppca", "exponential_pca"]


def dimension(points, name, **options):
    return intdim.estimate(points, name, **options).dimension


def with_spreads(spreads, n=300, seed=0):
    return np.random.default_rng(seed).normal(size=(n, len(spreads))) * spreads


def test_rules_on_a_worked_spectrum():
    values = np.array([5, 3, 2.2, 0.1, 0.05])
    counts = {rule: counting_rule(rule, None, 5)(values) for rule in RULES if rule != "fan"}
    assert counts.pop("participation") == pytest.approx(2.7572, abs=1e-4)
    assert set(counts.values()) == {3}
    with np.errstate(all="ignore"):
        assert counting_rule("fan", None, 6)(np.array([1, 1, 1, 1e-3, 1e-3, 1e-3])) == 3


@given(st.lists(st.floats(1e-6, 1), min_size=1, max_size=30), st.sampled_from(list(RULES)))
def test_rules_stay_in_range_and_ignore_scale_and_batching(values, rule):
    values, count_of = np.sort(values)[::-1], counting_rule(rule, None, len(values))
    with np.errstate(all="ignore"):
        count = count_of(values)
        assert np.allclose(count_of(np.array([values, values * 2.0**40])), count)
    assert (rule not in ("share", "kaiser", "broken_stick")) <= count + 1e-9 <= len(values) + 1e-6


def test_knee():
    assert knee(np.array([0.5, 0.1, 0.02, 0.01, 0.015]), 0.05, 1e-4) == 3
    assert knee(np.array([1e-5, 1e-9]), 0.05, 1e-4) == 1


@pytest.mark.parametrize("shape", [(3000, 40), (30, 1200)])
def test_spectrum_and_scores_match_the_svd(shape, monkeypatch):
    monkeypatch.setattr(_spectrum, "_WORK_PER_TASK", 1 << 18)
    points = with_spreads(np.geomspace(1, 0.01, shape[1]), shape[0]) + 1e4
    left, singular, _ = np.linalg.svd(points - points.mean(axis=0), full_matrices=False)
    sample = Sample.of(points)
    spectrum = spectrum_of(sample, axes=4)
    np.testing.assert_allclose(spectrum.variances, singular[: shape[0] - 1] ** 2 / shape[0], 1e-8)
    scores = principal_scores(sample, spectrum.axes)
    np.testing.assert_allclose(abs(scores), abs(left * singular)[:, :4], atol=1e-8)


@pytest.mark.parametrize(("factor", "offset"), [(1, 0), (1, 1e5), (1e-25, 0), (1e25, 0)])
def test_float32_products_lose_nothing_that_matters(factor, offset):
    narrow = (with_spreads(np.geomspace(1, 0.05, 30), 3000) * factor + offset).astype(np.float32)
    fast, exact = (intdim.estimate(x, "pca") for x in (narrow, narrow.astype(float)))
    assert fast.dimension == exact.dimension
    np.testing.assert_allclose(fast.details["shares"], exact.details["shares"], atol=1e-6)


@pytest.mark.parametrize("metric", ["euclidean", "correlation"])
@pytest.mark.parametrize("columns", [30, 600])
def test_sparse_data_gives_the_dense_answer(columns, metric):
    rng = np.random.default_rng(0)
    points = rng.random((150, columns)) * (rng.random((150, columns)) < 12 / columns)
    for name, options in [("pca", {"rule": "participation"}), ("local_pca", {}), ("fishers", {})]:
        both = [
            dimension(x, name, metric=metric, **options) for x in (points, sparse.csr_array(points))
        ]
        assert both[0] == pytest.approx(both[1], rel=1e-3)


def test_a_large_matrix_is_subsampled(monkeypatch):
    monkeypatch.setattr(_spectrum, "_LARGEST_MATRIX", 50)
    result = intdim.estimate(gaussian(n=200, columns=80), "pca")
    assert result.dimension == 3 and codes(result) == {"subsample"}


@pytest.mark.parametrize("n", [1000, 10_000])
def test_share_rule_gives_the_published_column(n):
    """Amsaleg et al. (2015), Tables 3 and 4; their m3 is a mean over runs, 5.30 or 5.05."""
    published = {"m1": 11, "m2": 3, "m3": 5, "m7": 3, "m8": 24, "m9": 20, "m10a": 10}
    for name, value in (published | {"m10c": 24, "m11": 3, "m12": 20}).items():
        points = intdim.datasets.manifold(name, n=n, rng=0).points
        assert dimension(points, "pca", rule="share") == value


@pytest.mark.parametrize("name", ["cube", "sphere", "gaussian"])
def test_agreement_with_scikit_dimension(name):
    points, theirs = PEERS["data_sets"]()[name], json.loads(PEERS["STORE"].read_text())[name]
    rules = dict(PEERS["RULES"])
    if name == "gaussian":  # they answer 0
        method, own, _ = rules.pop("broken_stick")
        assert theirs.pop("broken_stick") == 0
        with pytest.raises(InputError, match="No direction passes"):
            dimension(points, method, **own)
    if name == "sphere":  # their negative variances inflate the shares, and cost a direction
        theirs["fan"] += 1
    ours = {label: dimension(points, m, **own) for label, (m, own, _) in rules.items()}
    ours |= {method: dimension(points, method) for method in ("local_pca", "fishers")}
    assert ours == pytest.approx(theirs, rel=2e-3)


def test_a_rule_that_counts_nothing_is_refused_and_the_default_answers():
    points = with_spreads(np.ones(70), 2500)
    assert dimension(points, "pca") == 70
    with pytest.raises(InputError, match="No direction passes"):
        dimension(points, "pca", rule="share")


@pytest.mark.parametrize("name", ["pca", "ppca", "bayesian_pca", "sparse_pca", "mds", "fishers"])
def test_counts_that_are_not_dimensions_are_flagged(name):
    base = gaussian(n=300)
    for points, expected in [
        (base, set()),
        (cube(5, 300), set()),
        (np.r_[base, np.full((1, 20), 1e6)], {"outliers"}),
        (np.r_[base[:150], base[150:] + 1e3], {"clusters"}),
        (sphere(1, 300), {"not_flat"}),
    ]:
        found = codes(intdim.estimate(points, name)) - {"near_copies"}
        assert found >= expected if expected else not found


def test_too_few_rows_for_the_count_is_flagged():
    assert "too_few_points" in codes(intdim.estimate(with_spreads(np.ones(500), 40), "pca"))


@pytest.mark.parametrize("rule", SCORES)
def test_ppca_rules_find_three_strong_axes(rule):
    samples = [with_spreads([1] * 3 + [0.5] * 7, seed=seed) for seed in range(10)]
    counts = [dimension(points, "ppca", rule=rule) for points in samples]
    # AIC is not consistent: it keeps a fixed chance of taking a direction too many.
    assert min(counts) == 3 and counts.count(3) >= (7 if rule == "aic" else 10)


def test_minka_matches_scikit_learn():
    from sklearn.decomposition import PCA

    for seed in range(8):
        points = with_spreads(np.append(np.linspace(3, 1.1, 8), np.ones(12)), 150, seed)
        assert dimension(points, "ppca") == PCA("mle").fit(points).n_components_


@pytest.mark.parametrize("seed", range(4))
def test_bayesian_pca_ends_where_bishops_iteration_does(seed):
    points = with_spreads([3, 2, 1.5, 1.3, 1.15, 1, 1, 1], 200, seed)
    covariance, identity = np.cov(points.T, bias=True), np.eye(7)
    values, vectors = np.linalg.eigh(covariance)
    noise, w = values[0], vectors[:, 1:] * np.sqrt(values[1:] - values[0])
    for _ in range(1500):
        inverse = np.linalg.inv(w.T @ w + noise * identity)
        cross = covariance @ w @ inverse
        moments = noise * inverse + inverse @ w.T @ cross
        precisions = 8 / np.maximum(np.sum(w**2, axis=0), 1e-30)
        w = 200 * cross @ np.linalg.inv(200 * moments + noise * np.diag(precisions))
        noise = (values.sum() - 2 * np.trace(w.T @ cross) + np.trace(moments @ w.T @ w)) / 8
    assert dimension(points, "bayesian_pca") == np.sum(np.sum(w**2, axis=0) > 1e-6 * noise)


@pytest.mark.parametrize("name", NOISE_MODELS)
def test_noise_models_with_noise_without_it_and_with_nothing_else(name):
    noise = with_spreads(np.ones(20), 500, seed=1)
    noisy = gaussian(n=500) + 0.2 * noise
    assert dimension(noisy, name) == dimension(gaussian(n=500), name) == 3
    assert dimension(gaussian(n=80, columns=400) + with_spreads([0.05] * 400, 80, 2), name) == 3
    pure, padded = (intdim.estimate(x, name) for x in (noise, np.c_[noisy, np.zeros(500)]))
    assert pure.dimension == 20 and codes(pure) == {"no_structure"}
    assert padded.dimension == 3 and not padded.findings
    assert dimension(np.c_[noisy - noisy.mean(axis=1)[:, None], np.ones((500, 30))], name) == 3
    assert codes(intdim.estimate(np.c_[noisy, noisy], name)) == {"no_noise"}


@pytest.mark.parametrize("name", NOISE_MODELS)
def test_whitened_data_has_no_leading_direction(name):
    points = with_spreads(np.ones(12))
    whitened = np.linalg.qr(points - points.mean(axis=0))[0]
    assert dimension(whitened, name) == dimension(whitened.astype(np.float32), name) == 12


def test_a_mixture_gives_each_piece_its_own_order():
    pieces = np.r_[gaussian(2, 300, 10), rotated(with_spreads(np.ones(4)), 10, seed=3) + 5]
    result = intdim.estimate(pieces + with_spreads([0.05] * 10, 600, 4), "ppca", models=2)
    assert sorted(result.details["orders"]) == [2, 4] and result.dimension == 3


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("pca", {"rule": "elbow"}),
        ("pca", {"threshold": 2}),
        ("pca", {"rule": "gap", "threshold": 0.1}),
        ("ppca", {"models": 50}),
        ("otpm_pca", {"cells": 90}),
        ("sparse_pca", {"penalty": 50}),
        ("exponential_pca", {"family": "bernoulli"}),
        ("exponential_pca", {"family": "poisson"}),
        ("mds", {"stress": "strain"}),
        ("fishers", {"alpha": 1}),
    ],
)
def test_bad_options_are_refused(name, options):
    with pytest.raises(InputError):
        intdim.estimate(gaussian(n=100), name, **options)
