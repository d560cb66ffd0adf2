import json

import numpy as np
import pytest
from scipy import sparse
from shapes import codes, cube, rotated, sphere
from sklearn.datasets import load_digits

import intdim
from intdim.estimators.default import _floor, _geometry, _network
from intdim.estimators.default._growth import probe
from intdim.estimators.default._profile import find_plateau
from intdim.estimators.default._reading import features_of
from intdim.estimators.default._tangents import tangent_spectrum
from intdim.estimators.default._views import views
from intdim.estimators.default._whole import unexplained_variances
from intdim.neighbors.sample import Sample


@pytest.mark.parametrize("dimension", [1, 2, 7, 30, 150])
def test_flat_and_round_sets_get_their_whole_number(dimension):
    for shape in (cube, sphere)[: 1 + (dimension < 50)]:
        result = intdim.estimate(shape(dimension, 2000, dimension + 5))
        assert (result.dimension, result.findings) == (dimension, ())


@pytest.mark.parametrize("name", ["sierpinski", "henon", "lorenz"])
def test_fractals_are_read_to_a_tenth(name):
    sample = intdim.datasets.manifold(name, n=5000, rng=3)
    assert intdim.estimate(sample.points).dimension == pytest.approx(sample.dimension, abs=0.1)


def test_the_tangent_spectrum_sees_through_curvature():
    """A whole 4-sphere has five equal principal variances, but four tangent directions."""
    odds = tangent_spectrum(sphere(4, 300, 5), 2.0, 1e-7)
    assert odds[0] < 10 * odds[3] and odds[3] > 1000 * odds[4]


def test_curvature_is_explained_away_and_a_thin_direction_is_not():
    x, y, thin = np.random.default_rng(0).normal(size=(3, 4000))
    scores = np.column_stack([2 * x, 1.5 * y, 0.7 * x * y, 0.2 * x**2, 0.01 * thin])
    left = unexplained_variances(rotated(scores - scores.mean(axis=0), 5))
    assert left[1] > 1000 * left[2] and left[2] > 1e-5


def test_the_features_are_those_that_the_weights_were_fitted_to():
    """If this fails, rebuild the weights: see docs/auto.md."""
    with np.load(_network.WEIGHTS) as stored:
        schema = json.loads(str(stored["schema"]))
        assert schema["spectra"] == list(_geometry.SPECTRA)
        assert schema["noise models"] == list(_floor.MODELS)
        assert schema["outputs"] == list(_network.SINGLE_OUTPUTS)
        sample = Sample.of(stored["witness.points"])
        given = features_of(views(sample, probe(sample)))
        assert len(given) == 2  # as it is, and without the noise of counting
        for name in ("summary", "rows"):
            found = np.array([getattr(view, name) for view in given])
            drift = np.abs(found - stored[f"witness.{name}"]) / stored[f"points.{name}_spread"]
            assert drift.max() < 0.02


def decaying(n, seed=0, columns=200):
    return np.random.default_rng(seed).normal(size=(n, columns)) / np.arange(1, columns + 1) ** 0.8


@pytest.mark.parametrize("dimension", [1, 3, 12, 80])
def test_the_effective_dimension_of_an_even_sphere_is_its_dimension(dimension):
    result = intdim.estimate(sphere(dimension, 2000, dimension + 1))
    assert result.details["effective"] == pytest.approx(dimension, rel=0.04)
    assert (result.details["kind"], result.noise, result.with_noise) == ("whole", 0, dimension)


def test_without_a_gap_the_answer_is_effective_and_steady():
    points = decaying(3000)
    whole, first, second = (intdim.estimate(part) for part in (points, points[::2], points[1::2]))
    assert whole.details["kind"] == "effective" and "effective dimension" in str(whole)
    assert first.dimension == pytest.approx(second.dimension, rel=0.04)
    assert first.dimension == pytest.approx(whole.dimension, rel=0.1)


def test_added_columns_raise_the_dimension_of_real_data():
    digits = load_digits().data
    fourth = np.sqrt(np.linalg.eigvalsh(np.cov(digits.T))[-4])
    added = np.random.default_rng(1).normal(0, fourth, (len(digits), 6))
    before, after = (intdim.estimate(x).dimension for x in (digits, np.hstack([digits, added])))
    assert before + 2 < after < before + 7


@pytest.mark.parametrize("points", [decaying(2700, columns=60), intdim.datasets.manifold("m8")])
def test_no_seed_or_order_of_rows_changes_the_answer(points):
    shuffled = np.random.default_rng(5).permutation(np.array(points))
    first, second = intdim.estimate(np.array(points)), intdim.estimate(shuffled, rng=77)
    assert first.dimension == pytest.approx(second.dimension, rel=1e-6)
    assert first.bounds(0.95) == pytest.approx(second.bounds(0.95), rel=1e-3)


@pytest.mark.parametrize("seed", range(3))
def test_thin_directions_that_are_few_and_not_small_are_dimensions(seed):
    rng = np.random.default_rng(seed)
    basins = rng.normal(size=(1200, 6)) * [1, 0.9, 0.4, 0.4, 0.37, 0.35]
    basins[::2, 0] += 7
    result = intdim.estimate(rotated(basins, 6))
    assert (result.dimension, result.findings) == (6, ())


def test_the_lit_pixels_of_a_fractal_are_no_trajectory():
    rows, columns = np.indices((128, 128)).reshape(2, -1)
    result = intdim.estimate(np.column_stack([rows, columns])[rows & columns == 0])
    assert result.dimension == pytest.approx(np.log2(3), abs=0.1)
    assert "trajectory" not in codes(result)


def test_hundreds_of_dimensions_are_counted():
    result = intdim.estimate(cube(450, 1800, 512))
    assert (result.dimension, result.findings) == (450, ())


@pytest.mark.parametrize("from_lists", [False, True])
def test_intervals_cover_the_truth_and_would_not_at_half_the_width(from_lists):
    """Small samples of curved and fractal sets, where the answer is seldom exact."""
    names = [*intdim.datasets.SUITES["fractals"][:2], "m3", "m4", "m6", "m8", "mn1", "mbeta", "mp6"]
    names += ["rotations", "low_rank_updates", "chain_molecule", "menger_sponge", "solenoid"]
    misses = []
    for seed, name in enumerate(3 * names):
        made = intdim.datasets.manifold(name, 300, seed, noise=0.3 * (seed % 2))
        data = intdim.nearest_neighbors(made.points, 20) if from_lists else made.points
        result = intdim.estimate(data)
        miss = np.log(made.dimension / result.dimension)
        misses.append(miss and miss / np.log(result.bounds(0.95)[int(miss > 0)] / result.dimension))
    assert np.mean(np.array(misses) <= 1) >= 0.9 > np.mean(np.array(misses) <= 0.5)


def test_too_few_points_give_a_lower_bound():
    result = intdim.estimate(np.random.default_rng(0).normal(size=(60, 500)))
    assert "too_few_points" in codes(result) and result.confidence_interval().high == 500


def test_the_profile_of_a_sheet_is_flat_and_in_the_data_s_units():
    small, large = (intdim.profile(cube(2, 3000) * factor) for factor in (1, 1000))
    assert small.plateau.dimension == pytest.approx(2, rel=0.05)
    np.testing.assert_allclose(large.scale, 1000 * small.scale)
    assert np.all((small.low < small.dimension) & (small.dimension < small.high))


def test_the_profile_of_a_thick_ring_falls_from_the_noise_to_one():
    rng = np.random.default_rng(0)
    ring = rotated(sphere(1, 20_000, 2), 6) + 0.005 * rng.normal(size=(20_000, 6))
    profile = intdim.profile(ring)
    assert profile.dimension[0] > 5 and profile.plateau.dimension == pytest.approx(1, rel=0.1)
    assert profile.plateau.from_scale > 0.02


def test_a_steady_slide_has_no_plateau():
    steps = np.arange(8.0)
    assert find_plateau(2**steps, 20 * 0.9**steps, np.full(8, 0.01)) is None


def test_an_elongated_gaussian_keeps_its_dimension_at_large_sizes():
    rng = np.random.default_rng(0)
    result = intdim.estimate(rng.normal(size=(100_000, 5)) @ rng.normal(size=(5, 20)))
    assert (result.dimension, result.findings) == (5, ())


def test_wide_sparse_rows_are_read_as_dense_ones_under_correlation():
    waves = np.sin(cube(2, 300, 1500) * 60 + np.arange(1500))
    rows = sparse.csr_array(np.pad(np.where(waves > 0.3, waves - 0.3, 0), ((0, 0), (0, 60_000))))
    results = [intdim.estimate(r, metric="correlation") for r in (rows, rows.toarray())]
    assert results[0].bounds(0.95) == pytest.approx(results[1].bounds(0.95), rel=1e-3)
