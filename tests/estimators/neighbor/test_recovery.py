"""Known dimensions, published values, the peers' values, and what is said when a method fails."""

import json
import runpy
from pathlib import Path

import numpy as np
import pytest
from shapes import codes, cube, gaussian, rotated, sphere

import intdim
from intdim import InputError
from intdim.estimators.neighbor._danco import BALLS
from intdim.estimators.neighbor._references import ball
from intdim.estimators.neighbor.cmfsa import CUBES
from intdim.estimators.neighbor.l2n2 import GAUSSIANS
from intdim.neighbors.sample import Sample

PEERS = runpy.run_path(str(Path(__file__).with_name("make_peer_values.py")))
CONTINUOUS = [m.name for m in intdim.list_methods() if m.family == "neighbour" and m.name != "i3d"]


@pytest.mark.parametrize("method", [*CONTINUOUS, "tle"])
def test_recovers_a_sphere_despite_an_outlier(method):
    points = np.r_[sphere(2, n=1500), np.full((1, 12), 1e6)]
    result = intdim.estimate(points, method)
    assert result.dimension == pytest.approx(2, rel=0.1)
    assert codes(result) <= {"no_estimate"}  # the outlier's own


@pytest.mark.parametrize("label", sorted(PEERS["CASES"].keys() - {"danco", "fast_danco"}))
def test_agrees_with_the_peers(label):
    stored = json.loads(PEERS["STORED"].read_text())[label]
    if label in ("twonn", "mind_ml"):  # its ranks are off by one; see docs/methods/neighbor.md
        del stored["torchid"]
    assert stored
    for name, points in PEERS["data_sets"]().items():
        found = PEERS["CASES"][label].ours(points)
        for values in stored.values():
            assert found == pytest.approx(values[name], rel=1e-3)


# Benko et al. (2022): means over 100 samples of 2,500 points.
@pytest.mark.parametrize(
    ("name", "likelihood", "danco"),
    [("m1", 10.15, 10.42), ("m6", 7.04, 6.72), ("m10b", 14.33, 16.39), ("m10c", 18.89, 23.39)],
)
def test_matches_published_values(name, likelihood, danco):
    methods = {"levina_bickel": {"k": 11, "k_min": 11, "unbiased": False}}
    found = intdim.compare(
        intdim.datasets.manifold(name, n=2500, rng=0).points,
        methods | {"danco": {}, "fast_danco": {}},
    )
    dimensions = [result.dimension for result in found.values()]
    assert dimensions == pytest.approx([likelihood, danco, danco], rel=0.04)


@pytest.mark.parametrize(
    ("method", "k"), [("fast_danco", 11), ("fast_danco", 6), ("fast_danco", 15), ("danco", 60)]
)
def test_danco_reaches_high_dimensions(method, k):
    points = rotated(ball(np.random.default_rng(0), 500, 320), 400)
    assert intdim.estimate(points, method, k=k).dimension == pytest.approx(320, rel=0.06)


def test_danco_says_when_its_references_end():
    result = intdim.estimate(np.random.default_rng(0).normal(size=(100, 4000)), "fast_danco")
    assert result.dimension == 1024 and "lower_bound" in codes(result)


@pytest.mark.parametrize(
    ("method", "points", "dimension"),
    [
        ("mind_kl", rotated(ball(np.random.default_rng(0), 2500, 10), 14), 10),
        ("cmfsa", cube(30, n=1500, columns=40), 30),
        ("l2n2", gaussian(10, n=2500), 10),
        ("ess", gaussian(40, n=400, columns=60), 40),
    ],
)
def test_calibrated_methods_do_not_read_low(method, points, dimension):
    assert intdim.estimate(points, method).dimension == pytest.approx(dimension, rel=0.101)


def test_idea_correction_moves_towards_the_truth():
    result = intdim.estimate(cube(15, columns=20), "idea")
    assert result.details["uncorrected"] + 0.3 < result.dimension < 15


@pytest.mark.parametrize(("reference", "k"), [(BALLS, 6), (BALLS, 11), (CUBES, 10), (GAUSSIANS, 2)])
def test_tables_match_fresh_simulations(reference, k):
    dimensions, like = np.array([4, 9, 19]), Sample.of(cube(2, n=2300))
    simulated = reference.simulated(dimensions, like, k)
    np.testing.assert_allclose(reference.tabulated(dimensions, 2300, k), simulated, rtol=0.07)


@pytest.mark.parametrize(
    ("method", "plain", "k"), [("regularized_mle", "levina_bickel", 10), ("tle", "mle", 20)]
)
def test_local_values_scatter_less(method, plain, k):
    found, usual = (intdim.estimate_local(sphere(4), m, k=k).dimension for m in (method, plain))
    assert np.std(np.log(found)) < 0.85 * np.std(np.log(usual))


@pytest.mark.parametrize(("side", "dimension"), [(40, 2), (25, 3), (10**6, 2)])
def test_i3d_counts_lattice_points_and_their_copies(side, dimension):
    points = np.random.default_rng(0).integers(0, side, (4000, dimension))
    result = intdim.estimate(points, "i3d")
    assert result.dimension == pytest.approx(dimension, rel=0.1)
    assert intdim.estimate(7 * points - 3, "i3d").dimension == pytest.approx(result.dimension)
    assert result.confidence_interval().low < result.dimension < result.confidence_interval().high


@pytest.mark.parametrize(
    ("method", "points", "options", "code"),
    [
        ("i3d", np.random.default_rng(0).integers(0, 2, (500, 12)), {}, "lower_bound"),
        ("abid", gaussian(20, n=400), {}, "lower_bound"),
        ("trunk", gaussian(15, n=400), {}, "lower_bound"),
        ("trunk", gaussian(15, n=400), {"k": 5}, "lower_bound"),
        ("geodesic_mle", gaussian(15, n=400), {"graph_k": 5}, "lower_bound"),
        ("geodesic_mle", np.r_[cube(2), cube(2, n=9) + 5], {"graph_k": 6}, "disconnected"),
        ("incising_ball", cube(5), {"degree": 3}, "lower_bound"),
        ("cmfsa", gaussian(200, n=300, columns=200), {}, "lower_bound"),
        ("l2n2", gaussian(200, n=300, columns=200), {}, "lower_bound"),
        ("regularized_mle", gaussian(n=200), {"weight": 1e4}, "not_converged"),
        ("idea", gaussian(n=30), {}, "uncorrected"),
    ],
)
def test_limits_are_reported(method, points, options, code):
    assert code in codes(intdim.estimate(points, method, **options))


@pytest.mark.parametrize(
    ("method", "options", "message"),
    [
        ("levina_bickel", {"k_min": 30}, "k of at least 30"),
        ("levina_bickel", {"k": 2}, "k of at least 3"),
        ("levina_bickel", {"unbiased": "no"}, "True or False"),
        ("gride", {"k_min": 16}, "k of at least 17"),
        ("twonn", {"discard": 1}, "between 0 and 1"),
        ("mind_ml", {"form": "best"}, "one of"),
        ("regularized_mle", {"weight": -1}, "above 0"),
        ("geodesic_mle", {"graph_k": 1}, "falls apart"),
        ("trunk", {"angle": 90}, "between 0 and 90"),
        ("abide", {"alpha": 0}, "between 0 and 1"),
        ("i3d", {}, "whole numbers"),
        ("i3d", {"metric": "cosine"}, "Manhattan"),
    ],
)
def test_bad_options_are_refused(method, options, message):
    with pytest.raises(InputError, match=message):
        intdim.estimate(gaussian(n=200), method, **options)
