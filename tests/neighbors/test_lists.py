"""Queries, samples and other libraries' lists must agree with the search of the points."""

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array, triu
from scipy.spatial import KDTree
from sklearn.neighbors import (
    KNeighborsTransformer,
    NearestNeighbors,
    kneighbors_graph,
    radius_neighbors_graph,
)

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


@pytest.mark.parametrize("with_indices", [False, True])
def test_one_close_pair_leaves_the_other_lists_alone(with_indices):
    X = np.random.default_rng(0).normal(size=(1000, 20))
    X[1] = X[0] + 0.05
    distances, indices = KDTree(X).query(X, 21)
    for first in (0, 1):  # with and without the point itself
        named = indices[:, first:] if with_indices else None
        lists = Neighbors.from_distances(distances[:, first:], squared=False, indices=named)
        found, expected = intdim.estimate_local(lists), intdim.estimate_local(X, k=20)
        assert found.options["k"] == 20 and not np.ma.is_masked(found.dimension)
        assert np.mean(np.isclose(found.dimension, expected.dimension)) > 0.9


def test_a_sparse_graph_is_its_lists():
    expected = intdim.estimate_local(POINTS, k=12)
    graph = kneighbors_graph(POINTS, 12, mode="distance")
    with_self = KNeighborsTransformer(n_neighbors=12).fit_transform(POINTS)
    for form in (graph, graph.tocoo(), with_self, graph.maximum(graph.T)):
        found = intdim.estimate_local(Neighbors.from_distances(form, squared=False))
        np.testing.assert_allclose(found.dimension, expected.dimension)
        assert found.n_used == 1000
    asked = NearestNeighbors().fit(POINTS).kneighbors_graph(QUERIES, 12, mode="distance")
    found = intdim.estimate_local(Neighbors.from_distances(asked, squared=False))
    expected = intdim.estimate_local(POINTS, k=12, queries=QUERIES)
    np.testing.assert_allclose(found.dimension, expected.dimension)
    assert found.n_used == 1000


def test_a_graph_within_a_radius_keeps_its_whole_lists():
    graph = radius_neighbors_graph(POINTS, 0.4, mode="distance")
    lists = Neighbors.from_distances(graph, squared=False)
    assert np.isfinite(lists.distances).sum() == graph.nnz


def test_what_is_no_list_of_distances_is_refused():
    distances, indices = KDTree(POINTS).query(POINTS, 12)
    counts = np.round(100 * distances).astype(int)
    for first, second, cause in [
        (indices, distances, "swapped"),
        (indices, counts, "swapped"),
        (indices, None, "swapped"),
        (kneighbors_graph(POINTS, 5), None, 'mode="distance"'),
        (triu(kneighbors_graph(POINTS, 5, mode="distance")), None, "once only"),
    ]:
        with pytest.raises(InputError, match=cause):
            Neighbors.from_distances(first, squared=False, indices=second)
    assert Neighbors.from_distances(counts, squared=False, indices=indices).k == 11


def test_a_radius_that_reaches_past_the_data_is_in_doubt():
    square = POINTS[:, :2]
    clusters = square + 100 * (np.arange(1000) % 10)[:, None]
    for X, radius in ((square, 10), (square, 0.7), (clusters, 5)):
        assert "not_local" in codes(intdim.estimate(X, "mle", radius=radius))
    assert not intdim.estimate(square, "mle", radius=0.1).findings


@pytest.mark.parametrize("metric", ["cosine", "correlation"])
@pytest.mark.parametrize("where", ["memory", "sparse", "stream"])
def test_ties_between_directions_go_to_the_earlier_row(metric, where, monkeypatch):
    bits = np.unique(np.random.default_rng(0).random((500, 40)) < 0.2, axis=0)[1:].astype(int)
    ones, shared = bits.sum(axis=1), bits[:40] @ bits.T
    if metric == "correlation":
        ones, shared = ones * (40 - ones), 40 * shared - np.outer(ones[:40], ones)
    exact = np.argsort(-shared * np.abs(shared) / ones, axis=1, kind="stable")[:, 1:21]
    monkeypatch.setattr("intdim.data.sparse.SMALL_CELLS", 0)
    options = {"memory": "30kB"} if where == "stream" and metric == "cosine" else {}
    X = csr_array(bits) if where == "sparse" else bits
    found = intdim.nearest_neighbors(X, 20, metric=metric, sample=range(40), **options)
    np.testing.assert_array_equal(found.indices, exact)
