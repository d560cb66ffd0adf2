"""The dimension at each point, and the whole's when its parts differ."""

from functools import cache

import numpy as np
import pytest
from scipy import sparse, stats
from shapes import codes, gaussian, gene_counts, log_normalized, rotated, sphere

import intdim
from intdim.estimators.default._patches import _fitted


def normal(n, dimension, columns, seed):
    return np.pad(gaussian(dimension, n, dimension, seed), ((0, 0), (0, columns - dimension)))


def lollipop():
    rng = np.random.default_rng(0)
    disc = np.sqrt(rng.random(1200)) * np.exp(2j * np.pi * rng.random(1200))
    return [np.column_stack([z.real, z.imag]) for z in (disc, 1 + 1.5 * rng.random(400) + 0j)]


def turned(n, dimension, columns, seed):
    return rotated(gaussian(dimension, n, dimension, seed), columns, seed)


MIXTURES = {
    "apart": ([turned(600, d, 12, d) + 9 * d for d in (6, 7, 8)], (6, 7, 8)),
    "touching": (lollipop(), (2, 1)),
    "crossing": ([turned(800, 3, 9, 1), turned(800, 5, 9, 2)], (3, 5)),
    "nested": ([normal(700, 2, 7, 1), normal(900, 7, 7, 2)], (2, 7)),
    "curved": ([sphere(2, 700, 8), sphere(5, 900, 8, seed=3) + 2], (2, 5)),
    "unequal density": ([0.02 * turned(700, 6, 9, 1) + 4, turned(700, 3, 9, 2)], (6, 3)),
    "three in a hundred": ([turned(1940, 6, 9, 1), turned(60, 2, 9, 2) + 4], (6, 2)),
    "overshadowed": ([turned(700, 8, 60, 1), turned(700, 45, 60, 2)], (8, 45)),
}


@cache
def mixture(name):
    parts, dimensions = MIXTURES[name]
    truth = np.repeat(dimensions, [len(part) for part in parts])
    order = np.random.default_rng(0).permutation(len(truth))
    return intdim.Index(np.vstack(parts)[order]), np.vstack(parts)[order], truth[order]


@pytest.mark.parametrize("name", MIXTURES)
def test_each_point_gets_the_dimension_of_its_part(name):
    index, _, truth = mixture(name)
    result = intdim.estimate_local(index)
    interval = result.confidence_interval()
    assert (result.method, result.covers) == ("auto", "true dimension")
    assert np.mean(result.dimension == truth) > 0.98
    assert np.mean((interval.low <= truth) & (truth <= interval.high)) > 0.98


@pytest.mark.parametrize("name", MIXTURES)
def test_the_whole_reads_as_its_median_point_and_spans_its_parts(name):
    index, _, truth = mixture(name)
    with pytest.warns(intdim.IntdimWarning, match="parts of different dimension"):
        result = intdim.estimate(index)
    interval, ordered = result.confidence_interval(), np.sort(truth)
    assert result.dimension in (ordered[len(truth) // 2 - 20], ordered[len(truth) // 2 + 20])
    assert interval.low <= truth.min() and truth.max() <= interval.high
    for part in result.details["parts"]:
        assert part["share"] == pytest.approx(np.mean(truth == part["dimension"]), abs=0.02)


@pytest.mark.parametrize("name", MIXTURES)
def test_segment_labels_the_parts_from_the_largest_down(name):
    index, _, truth = mixture(name)
    parts = intdim.segment(index)
    assert len(parts.by_group) == len(set(truth)) and np.all(np.diff(parts.shares) <= 0)
    assert np.mean(parts.dimension == truth) > 0.98 and parts.method == "auto"


@pytest.mark.parametrize("name", ["m4", "m7", "mp6", "mbeta", "klein_bottle", "m13"])
def test_one_manifold_has_one_dimension_everywhere(name):
    made = intdim.datasets.manifold(name, 1500)
    result = intdim.estimate_local(index := intdim.Index(made.points))
    assert set(result.dimension) == {made.dimension} and not result.findings
    assert not intdim.segment(index).labels.any()


def test_a_crowded_corner_is_no_part_but_a_fractal_is():
    crowded = intdim.datasets.manifold("mp6", 2500, rng=3)
    assert not intdim.segment(crowded.points).labels.any()
    gasket = np.pad(intdim.datasets.manifold("sierpinski", 800).points, ((0, 0), (0, 4)))
    parts = intdim.segment(np.vstack([normal(1200, 4, gasket.shape[1], 0) + 9, gasket]))
    assert [round(part.dimension * 2) / 2 for part in parts.by_group.values()] == [4, 1.5]


@pytest.mark.parametrize("stored", [np.asarray, sparse.csr_array, log_normalized])
def test_kinds_of_cell_are_parted_under_the_noise_of_counting(stored):
    counts = np.vstack([gene_counts(d, programmes=d, cells=350, genes=200) for d in (2, 5)])
    result = intdim.estimate_local(stored(counts))
    assert np.mean(result.dimension == np.repeat([2, 5], 350)) > 0.98


def test_queries_samples_and_copies_follow_their_rows():
    index, points, _ = mixture("crossing")
    values = intdim.estimate_local(index).dimension
    asked = intdim.estimate_local(index, queries=1.01 * points[:50])
    assert np.mean(asked.dimension == values[:50]) > 0.95
    assert np.array_equal(intdim.estimate_local(index, sample=[9, 4]).dimension, values[[9, 4]])
    repeated = intdim.estimate_local(sparse.csr_array(np.r_[points, points[:5]])).dimension
    assert np.array_equal(repeated, np.r_[values, values[:5]])


def test_a_set_too_large_to_hold_is_judged_from_some_of_its_rows(tmp_path):
    points = np.r_[turned(20_000, 2, 9, 1), turned(20_000, 4, 9, 2) + 5]
    np.save(tmp_path / "rows.npy", np.r_[points, points[:9000]])
    result = intdim.estimate_local(tmp_path / "rows.npy", queries=points[::8000], memory="1MB")
    assert list(result.dimension) == [2, 2, 2, 4, 4] and "subsample" in codes(result)


def test_without_a_gap_dimension_changes_by_degrees():
    rng = np.random.default_rng(0)
    place = rng.random((2500, 1))
    points = rng.normal(size=(2500, 150)) * np.arange(1, 151) ** -(1.3 - 0.6 * place)
    index = intdim.Index(points := np.hstack([20 * place, points]))
    result = intdim.estimate_local(index)
    assert stats.spearmanr(result.dimension, place[:, 0]).statistic > 0.85
    assert len(set(result.dimension)) > 2000
    interval = result.confidence_interval()
    assert np.all((interval.low < result.dimension) & (result.dimension < interval.high))
    asked = intdim.estimate_local(index, queries=points[:7])
    np.testing.assert_allclose(asked.dimension, result.dimension[:7], 1e-6)


def test_the_default_stays_mle_without_coordinates_or_with_its_options():
    points = gaussian(n=300)
    for options in ({"k": 20}, {"radius": 1.0}, {"smooth": 5}, {"metric": "manhattan"}):
        assert intdim.estimate_local(points, **options).method == "mle"
    lists = intdim.nearest_neighbors(points, 20)
    assert intdim.estimate_local(lists).method == "mle"
    with pytest.raises(intdim.InputError, match="coordinates"):
        intdim.estimate_local(lists, "auto")


@pytest.mark.parametrize("columns", [3, 40])
def test_a_patch_judges_each_member_as_if_it_were_left_out(columns):
    points = np.random.default_rng(0).normal(size=(20, columns))
    patch, _, fits = _fitted(points, np.arange(20), list(np.zeros((20, 1), int)))
    rest = points[1:] - points[1:].mean(axis=0)
    covariance = rest.T @ rest / 20 + patch.ridge * np.eye(columns)
    offset = (points[0] - points[1:].mean(axis=0)) * 19 / 20
    squares = 20 / 19 * offset @ np.linalg.solve(covariance, offset)
    assert fits[0] == pytest.approx(np.log(20) - (np.linalg.slogdet(covariance)[1] + squares) / 2)
