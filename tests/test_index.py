"""An index gives the answers of its data, builds once, and keeps them apart from its callers."""

import doctest
import inspect
import pickle
import warnings
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse import csr_array
from shapes import codes, gaussian, true_distances

import intdim
from intdim import Index, InputError
from intdim.data.rows import RowMap
from intdim.neighbors.tiles import search
from intdim.settings import SHARED

POINTS, QUERIES = gaussian(4, 1500, 12), gaussian(4, 40, 12, seed=3)
CALLS = [intdim.estimate, intdim.estimate_local, intdim.compare, intdim.profile]
CALLS += [intdim.estimate_each, intdim.difference, intdim.nearest_neighbors, Index.__init__]


@pytest.fixture
def builds(monkeypatch):
    sizes, build = [], search.build_tree

    def counting(frame, sketch, *rest):
        sizes.append(len(sketch.words))
        return build(frame, sketch, *rest)

    monkeypatch.setattr(search, "build_tree", counting)
    return sizes


@pytest.mark.parametrize(
    "options", [{}, {"metric": "cosine"}, {"standardize": True}, {"time_window": 3}]
)
def test_every_call_gives_the_answer_of_the_data(options):
    rows = np.r_[POINTS, POINTS[:9]]
    index = Index(rows, **options)
    for call, asked in [
        (intdim.estimate_local, {"k": 30}),
        (intdim.estimate_local, {"queries": QUERIES}),
        (intdim.estimate_local, {"sample": 20, "rng": 4}),
        (intdim.estimate, {"method": "twonn", "sample": 300}),
        (intdim.estimate, {"method": "mle", "groups": np.arange(len(rows)) % 2}),
        (intdim.estimate, {}),
        (intdim.profile, {}),
    ]:
        assert call(index, **asked).to_dict() == call(rows, **options, **asked).to_dict()
    for queries in (None, QUERIES):
        expected = intdim.nearest_neighbors(rows, 5, queries=queries, **options)
        assert_array_equal(index.query(queries, 5).indices, expected.indices)


def test_nothing_is_built_again(builds):
    index = Index(POINTS)
    for k in (5, 40):
        index.query(QUERIES / 2, k)
        intdim.estimate_local(index, k=k, n_jobs=1, rng=k)
        intdim.estimate_local(index, k=k, queries=QUERIES[:1] / 2)
    assert builds == [len(POINTS)]


def test_a_sample_searches_again_without_building(builds):
    sample = Index.of(POINTS).view().sample
    for k in (50, 3, 20):
        sample.without_window().neighbors(k, np.arange(k, k + 10))
    assert builds == [len(POINTS)]


@pytest.mark.parametrize("metric", ["euclidean", "cosine", "manhattan", "chebyshev", "periodic"])
def test_queries_far_outside_the_data_are_exact(metric):
    points = POINTS / 50 + 1
    queries = 1 + QUERIES * np.geomspace(1e-3, 1e3, len(QUERIES))[:, None]
    index = Index(points, metric=metric)
    expected = np.sort(true_distances(queries, points, metric), axis=1)[:, :7]
    assert_allclose(index.query(queries, 7).distances, expected, 1e-9)
    assert_allclose(index.query(queries[-1:], 7).distances, expected[-1:], 1e-9)


def test_threads_share_an_index():
    index, depths = Index(POINTS), [5, 60, 20, 40, 10, 30] * 2

    def work(k):
        return [intdim.estimate_local(index, k=k, queries=q).dimension for q in (None, QUERIES)]

    with ThreadPoolExecutor(4) as pool:
        for k, (own, asked) in zip(depths, pool.map(work, depths), strict=True):
            assert_array_equal(own, intdim.estimate_local(POINTS, k=k).dimension)
            assert_array_equal(asked, intdim.estimate_local(POINTS, k=k, queries=QUERIES).dimension)


def test_neither_the_data_nor_a_result_can_change_the_index():
    points = 8 * POINTS
    index = Index(points)
    expected = intdim.estimate_local(index, k=10).dimension.copy()
    lists = index.query(k=10)
    first = lists.distances.copy()
    points[:], lists.distances[:], lists.indices[:], lists.first_rows[:] = 0, 1, 0, 0
    assert_array_equal(intdim.estimate_local(index, k=10).dimension, expected)
    assert_array_equal(index.query(k=10).distances, first)
    assert_array_equal(pickle.loads(pickle.dumps(index)).query(k=10).distances, first)


def test_a_streamed_index_checks_its_rows_once(monkeypatch):
    index = Index(POINTS, memory="50kB")
    monkeypatch.setattr("intdim.index.check_stream", None)
    assert_array_equal(index.query(QUERIES, 9).indices, Index(POINTS).query(QUERIES, 9).indices)
    assert "subsample" in codes(intdim.estimate(index, "twonn"))


def test_small_data_takes_queries_too_large_to_make_dense(monkeypatch):
    monkeypatch.setattr("intdim.data.sparse.SMALL_CELLS", 1000)
    found = Index(csr_array(QUERIES)).query(csr_array(POINTS), 3)
    assert_array_equal(found.indices, Index(QUERIES).query(POINTS, 3).indices)


def test_the_options_on_the_data_belong_to_the_index():
    index = Index(POINTS, metric="cosine")
    assert intdim.estimate(index, "mle", metric="cosine").settings["metric"] == "cosine"
    for options in ({"metric": "euclidean"}, {"standardize": True}, {"columns": [0, 1]}):
        with pytest.raises(InputError, match=f"built with another {next(iter(options))}"):
            intdim.estimate(index, **options)


def test_a_column_of_groups_is_no_feature_of_an_index():
    table = pd.DataFrame(POINTS, columns=list("abcdefghijkl")).assign(z=np.arange(1500) % 2 * 9.5)
    expected = intdim.estimate(table, "mle", groups="z").to_dict()
    assert intdim.estimate(Index(table), "mle", groups="z").to_dict() == expected
    assert intdim.estimate(Index(table, groups="z"), "mle").to_dict() == expected


def test_rows_lead_to_points_through_every_step():
    kept = RowMap.keeping(np.array([True, False, True, True, True]))
    rows = kept.then(RowMap.merging(np.array([0, 1, 0, 3])))
    assert rows.numbers.tolist() == [0, -1, 1, 0, 2] and rows.counts().tolist() == [2, 1, 1]
    assert_array_equal(rows.spread(np.array([5.0, 6, 7])), [5, np.nan, 6, 5, 7])
    assert rows.renumber(np.array([[4, -1], [1, 3]])).tolist() == [[2, -1], [-1, 0]]


@pytest.mark.parametrize("call", CALLS)
def test_help_shows_every_keyword(call):
    parameters = inspect.signature(call).parameters
    assert set(SHARED) - set(parameters) <= {"groups", "checkpoint"}
    for name in set(SHARED) & set(parameters):
        assert f"\n{name}\n    " in call.__doc__
        assert parameters[name].annotation is not inspect.Parameter.empty


@pytest.mark.parametrize("call", [*CALLS[:-1], Index])
def test_the_examples_in_the_help_are_right(call):
    test = doctest.DocTestParser().get_doctest(call.__doc__, {"intdim": intdim}, "", None, 0)
    outcome = doctest.DocTestRunner().run(test)
    assert outcome.attempted and not outcome.failed


@pytest.mark.parametrize("call", [intdim.estimate, intdim.estimate_local, intdim.profile, Index])
def test_a_misspelt_keyword_gets_a_suggestion(call):
    with pytest.raises(InputError, match="Did you mean 'metric'"):
        call(POINTS, metirc="cosine")


def test_a_result_records_what_would_repeat_it():
    first = intdim.estimate(POINTS, "ph", standardize=True, rng=np.random.default_rng(5))
    assert first.settings["metric"] == "euclidean" and first.settings["standardize"]
    again = intdim.estimate(POINTS, first.method, **first.options, **first.settings)
    assert float(again) == first.dimension != float(intdim.estimate(POINTS, "ph", standardize=True))


def test_n_used_counts_the_distinct_points_of_the_data():
    rows = np.r_[POINTS, POINTS[:9]]
    for queries in (None, QUERIES):
        for call in (intdim.estimate, intdim.estimate_local):
            assert call(rows, "mle", queries=queries).n_used == len(POINTS)


def test_compare_takes_k_and_queries():
    found = intdim.compare(POINTS, {"mle": {}, "mom": {"k": 9}}, k=15, queries=QUERIES)
    for name, k in (("mle", 15), ("mom", 9)):
        assert float(found[name]) == float(intdim.estimate(POINTS, name, k=k, queries=QUERIES))
    assert list(intdim.compare(POINTS, ["pca", "mle"], k=15)) == ["pca", "mle"]
    with pytest.raises(InputError, match="None of these"):
        intdim.compare(POINTS, ["pca"], k=15)


def test_a_warning_names_the_line_of_the_call():
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        intdim.compare(POINTS[:100], ["mle", "mom"], k=60)
    assert [warning.filename for warning in caught] == [__file__]


def test_the_verdict_states_a_sample():
    points = gaussian(n=300)
    verdict = str(intdim.estimate(points, "mle", sample=50))
    assert "from 300 points, measured at a sample of 50 rows." in verdict
    assert "of 50 sampled rows" in str(intdim.estimate_local(points, k=20, sample=50))
