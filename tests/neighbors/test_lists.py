"""Queries, samples and other libraries' lists must agree with the search of the points."""

import numpy as np
import pandas as pd
import pytest
from scipy.spatial import KDTree

import intdim
from intdim import InputError, Neighbors

RNG = np.random.default_rng(0)
POINTS, QUERIES = RNG.random((1000, 5)), RNG.random((100, 5))
DOUBLED = np.r_[POINTS, POINTS + 1e-7 * RNG.normal(size=POINTS.shape)]


def codes(result):
    return [finding.code for finding in result.findings]


@pytest.mark.parametrize("method", ["mle", "tle"])
@pytest.mark.parametrize("rows", [1100, 2000])
@pytest.mark.parametrize(
    "where", [{"queries": QUERIES}, {"sample": range(100)}, {"queries": QUERIES, "memory": "50kB"}]
)
def test_near_copies_among_the_neighbours_of_a_query_are_merged(method, rows, where):
    clean, found = (
        intdim.estimate_local(X, method, k=20, **where) for X in (POINTS, DOUBLED[:rows])
    )
    np.testing.assert_allclose(found.dimension, clean.dimension, 1e-4)
    assert codes(found) == ["near_copies"]


def test_near_copies_in_lists_without_indices_count_once():
    lists = Neighbors.from_distances(KDTree(DOUBLED).query(DOUBLED, 40)[0], squared=False)
    expected = intdim.estimate(POINTS, "twonn").dimension
    assert intdim.estimate(lists, "twonn").dimension == pytest.approx(expected, 0.01)


def test_copies_in_lists_with_indices_are_one_point():
    rows = np.r_[POINTS, POINTS[:300]]
    distances, indices = KDTree(rows).query(rows, 40)
    lists = Neighbors.from_distances(distances, squared=False, indices=indices)
    found, expected = (intdim.estimate_local(X, k=10) for X in (lists, rows))
    np.testing.assert_allclose(found.dimension, expected.dimension)
    assert found.findings == expected.findings


def test_rounded_zeros_and_padding_are_no_neighbours():
    squares = KDTree(POINTS).query(POINTS, 12)[0] ** 2
    squares[::2, 0], squares[:, -1] = 1e-9, np.finfo(np.float32).max
    lists = Neighbors.from_distances(squares, squared=True)
    np.testing.assert_allclose(lists.distances, intdim.nearest_neighbors(POINTS, 10).distances)


def test_a_sampled_search_keeps_its_rows_and_its_metric():
    lists = intdim.nearest_neighbors(POINTS, 20, sample=pd.Series([500, 20, 7]))
    assert intdim.estimate_local(lists).options["sample"].tolist() == [500, 20, 7]
    with pytest.raises(InputError, match="already searched"):
        intdim.estimate_local(lists, metric="cosine")
