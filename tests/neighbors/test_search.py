import os
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from shapes import gaussian, lattice, true_distances

import intdim
from intdim import InputError, Neighbors
from intdim.neighbors.tiles import mutual, search


def brute_force(points, k, queries, skip=None, metric="euclidean"):
    distinct = np.asarray(points, float)
    if skip is None:
        distinct = np.unique(distinct, axis=0)
    distances = true_distances(np.asarray(queries, float), distinct, metric)
    distances[distances == 0 if skip is None else skip] = np.inf
    return np.sort(distances, axis=1)[:, :k]


def assert_exact(points, k, queries=None, metric="euclidean"):
    period = 2 * np.pi if metric == "periodic" else None
    found = intdim.nearest_neighbors(points, k, queries=queries, metric=metric, period=period)
    asked = np.asarray(points if queries is None else queries, float)
    rows = np.unique(np.linspace(0, len(asked) - 1, 60).astype(int))
    slack = {"rtol": 1e-12, "atol": 1e-14 * (metric == "periodic")}
    expected = brute_force(points, k, asked[rows], metric=metric)
    np.testing.assert_allclose(found.distances[rows], expected, **slack)
    for row in rows:
        listed = np.asarray(points[found.indices[row]], float)
        named = true_distances(asked[row, None], listed, metric)[0]
        np.testing.assert_allclose(named, found.distances[row], **slack)


def decaying(rng, n, columns):
    return rng.normal(size=(n, columns)) / np.arange(1, columns + 1) ** 0.8


HARD = {
    "low dimension": lambda rng: rng.random((20_000, 3)),
    "a line finer than 16 bits": lambda rng: rng.random((200_000, 1)) ** 4,
    "several stages": lambda rng: decaying(rng, 11_000, 330).astype(np.float32),
    "isotropic": lambda rng: rng.normal(size=(4500, 65)),
    "bytes": lambda rng: rng.integers(0, 256, (3000, 33), np.uint8),
    "a large offset": lambda rng: rng.normal(size=(2000, 9)) + 1e12,
    "an outlier": lambda rng: np.r_[rng.normal(size=(5000, 40)), np.full((1, 40), 1e9)],
    "nested clusters": lambda rng: np.concatenate(
        [rng.normal(size=(900, 8)) * 10.0**-e + 10.0 ** (3 - e) for e in range(0, 40, 5)]
    ),
    "heavy tails": lambda rng: rng.standard_cauchy((6000, 12)) ** 3,
    "a lattice": lambda rng: lattice(17, 17, 17),
    "all distances equal": lambda rng: np.eye(900),
    "many copies": lambda rng: rng.integers(0, 4, (5000, 4)),
}


@pytest.mark.parametrize("name", HARD)
def test_equals_brute_force(name):
    points = HARD[name](np.random.default_rng(0))
    assert_exact(points, 12)
    assert_exact(points[::2], 200, queries=points[:300])


@pytest.mark.parametrize("metric", ["manhattan", "chebyshev", "periodic"])
@pytest.mark.parametrize("name", sorted(HARD.keys() - {"several stages"}))
def test_other_metrics_equal_brute_force(name, metric):
    points = HARD[name](np.random.default_rng(1))[:20_000]
    if metric == "periodic":
        points = np.mod(points, 2 * np.pi, dtype=float)
        points[points == 2 * np.pi] = 0
    assert_exact(points, 12, metric=metric)
    assert_exact(points[::2], 200, points[:300], metric)


@pytest.mark.parametrize("metric", ["hamming", "jaccard"])
@pytest.mark.parametrize("levels", [2, 5])
@pytest.mark.parametrize("step", [1, 0.1])  # a tenth is no float32
def test_discrete_metrics_equal_brute_force_where_pivots_prune(metric, levels, step):
    rng = np.random.default_rng(0)
    waves = np.sin(rng.random((6000, 4)) @ rng.normal(0, 3, (4, 70)))
    points = np.floor((waves + 1) / 2 * levels) * step
    points = points != 0 if metric == "jaccard" and levels == 2 else points
    if metric == "jaccard":
        points = points[np.unique(points != 0, axis=0, return_index=True)[1]]
    assert_exact(points, 12, metric=metric)


@pytest.mark.parametrize("columns", [2, 30])
def test_a_tight_cluster_across_the_ends_of_the_period(columns):
    rng = np.random.default_rng(0)
    points = np.r_[1e-7 * rng.normal(size=(4000, columns)), rng.uniform(-3, 3, (900, columns))]
    assert_exact(np.mod(points, 2 * np.pi), 12, metric="periodic")


@given(st.integers(4, 300), st.integers(1, 40), st.integers(-30, 30), st.integers(0, 99), st.data())
def test_any_shape_and_scale(n, columns, exponent, seed, data):
    rng = np.random.default_rng(seed)
    points = (rng.standard_t(1 + seed % 5, (n, columns)) + seed**3) * 10.0**exponent
    metric = data.draw(st.sampled_from(["euclidean", "manhattan", "chebyshev"]))
    assert_exact(points, data.draw(st.integers(1, n - 1)), metric=metric)


@pytest.mark.parametrize("factor", [1e-300, 1e300])
def test_squares_neither_overflow_nor_underflow(factor):
    plain, scaled = (intdim.nearest_neighbors(gaussian() * f, 5) for f in (1, factor))
    np.testing.assert_allclose(scaled.distances / factor, plain.distances, 1e-12)


def test_a_huge_placeholder_leaves_other_rows_alone():
    points = gaussian()
    found = intdim.nearest_neighbors(np.r_[points, np.full((1, 20), 1e250)], 5)
    np.testing.assert_allclose(found.distances[:-1], brute_force(points, 5, points), 1e-12)


def test_ties_go_to_the_earlier_row_with_any_threads():
    points = lattice(15, 15, 15)
    expected = np.argsort(cdist(points, points), axis=1, kind="stable")[:, 1:11]
    for threads in (1, 2, 8):
        assert np.array_equal(
            intdim.nearest_neighbors(points, 10, n_jobs=threads).indices, expected
        )


def test_cosine_is_the_chord_and_multiples_are_copies():
    points = np.random.default_rng(0).integers(1, 1000, (500, 6))
    units = points / np.linalg.norm(points, axis=1, keepdims=True)
    found = intdim.nearest_neighbors(np.r_[points, 3 * points], 7, metric="cosine")
    np.testing.assert_allclose(found.distances[500:], brute_force(units, 7, units), 1e-9)
    asked = intdim.nearest_neighbors(points, 7, queries=3 * points, metric="cosine")
    np.testing.assert_allclose(asked.distances, found.distances[:500], 1e-9)


def test_time_window_skips_rows_near_in_time():
    walk = np.cumsum(np.random.default_rng(0).normal(size=(1500, 3)), axis=0)
    near = np.abs(np.subtract.outer(range(1500), range(1500))) <= 40
    found = intdim.nearest_neighbors(walk, 9, time_window=40)
    np.testing.assert_allclose(found.distances, brute_force(walk, 9, walk, near), 1e-12)


@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "hamming"])
@pytest.mark.parametrize("window", [0, 7])
def test_comparing_each_pair_once_finds_what_the_tree_does(metric, window, monkeypatch):
    rng = np.random.default_rng(0)
    points = rng.integers(0, 3, (2101, 80)).astype(float)
    points[1000:1080] = np.eye(80)  # so many ties that these piles overflow
    options = {"metric": metric, "time_window": window}
    once = [intdim.nearest_neighbors(points, 5, n_jobs=3, **options)]  # by the table, if Euclidean
    tasks, compare = [], mutual._compare
    monkeypatch.setattr(search, "_MOST_IN_TABLE", 0)
    monkeypatch.setattr(mutual, "_compare", lambda *task: tasks.append(compare(*task)))
    once += [intdim.nearest_neighbors(points, 5, n_jobs=n, **options) for n in (1, 8)]
    assert tasks
    monkeypatch.setattr(mutual, "_LEAST_POINTS", np.inf)
    twice = intdim.nearest_neighbors(points, 5, **options)
    for found in once:
        assert np.array_equal(found.indices, twice.indices)
        assert np.array_equal(found.distances, twice.distances)


@pytest.mark.parametrize("window", [0, 3, 60])
@pytest.mark.parametrize("k", [1, 30, 170])
def test_a_small_set_is_exact_at_any_depth_and_window(k, window):
    walk = np.cumsum(np.random.default_rng(0).normal(size=(301, 37)), axis=0)
    near = np.abs(np.subtract.outer(range(301), range(301))) <= window
    found = intdim.nearest_neighbors(walk, k, time_window=window)
    np.testing.assert_allclose(found.distances, brute_force(walk, k, walk, near), 1e-12)


@pytest.mark.parametrize("together", [2, 3, 6, 90])
@pytest.mark.parametrize("columns", [125, 290])
def test_every_query_of_a_block_gets_through_several_stages(together, columns):
    points = decaying(np.random.default_rng(0), 4290, columns).astype(np.float32)
    index, queries = intdim.Index(points[90:]), points[:90]
    lists = [index.query(some, 100).distances for some in np.split(queries, 90 // together)]
    np.testing.assert_allclose(np.vstack(lists), brute_force(points[90:], 100, queries), 1e-12)


@pytest.mark.parametrize("window", [0, 9])
@pytest.mark.parametrize("break_even", [0, np.inf])
def test_a_wide_last_stage_is_exact_by_pairs_and_in_tiles(window, break_even, monkeypatch):
    laid_out, lay_out = [], mutual.lay_out
    monkeypatch.setattr(mutual, "lay_out", lambda *job: laid_out.append(1) or lay_out(*job))
    monkeypatch.setattr(mutual, "_BREAK_EVEN", break_even)
    points = decaying(np.random.default_rng(0), 4101, 263)
    found, rows = intdim.nearest_neighbors(points, 9, time_window=window), np.arange(0, 4101, 41)
    near = np.abs(rows[:, None] - np.arange(4101)) <= window
    expected = brute_force(points, 9, points[rows], near)
    np.testing.assert_allclose(found.distances[rows], expected, 1e-12)
    assert len(laid_out) == (break_even == 0)


LONE = {
    "isotropic": lambda rng: rng.normal(size=(4501, 65)),
    "a spike in each row": lambda rng: (
        rng.normal(size=(4100, 64)) + 40 * np.eye(64)[np.arange(4100) % 64]
    ),
    "tied bits": lambda rng: rng.integers(0, 2, (4100, 48)).astype(float),
    "a tight cluster": lambda rng: np.r_[
        rng.normal(size=(4200, 40)) / 1e6, rng.normal(size=(4000, 40))
    ],
}


@pytest.mark.parametrize("name", LONE)
def test_a_lone_query_among_the_coarse_rows_finds_what_many_do(name, monkeypatch):
    rng, calls, scan = np.random.default_rng(0), [], search.scan_coarsely
    monkeypatch.setattr(search, "scan_coarsely", lambda *job: calls.append(1) or scan(*job))
    monkeypatch.setattr(search, "_COARSE_SHARE", 0)
    monkeypatch.setattr("intdim.neighbors.tiles.coarse._WORDS_PER_TASK", 30_000)
    points = LONE[name](rng)
    index, queries = intdim.Index(points), np.r_[points[:4], (points[4:12] + points[-8:]) / 2]
    for k in (1, 100, len(points) - 1):
        together = index.query(queries, k)
        np.testing.assert_allclose(together.distances, brute_force(points, k, queries), 1e-12)
        for rows in np.split(np.arange(12), [1, 3, 4, 6, 7, 9, 10]):
            assert np.array_equal(index.query(queries[rows], k).indices, together.indices[rows])
    assert len(calls) == 24


def test_indices_name_input_rows_past_copies_and_missing_rows():
    found = intdim.nearest_neighbors([0.0, 0.0, np.nan, 1.0, 3.0], 2, drop_missing=True)
    assert found.indices.tolist() == [[3, 4], [3, 4], [-1, -1], [0, 4], [3, 0]]


def test_the_kernels_are_right_without_wide_vectors(tmp_path):
    tests = ["-k", "isotropic or (pivots and 1-2-jaccard)", __file__]
    environment = os.environ | {"NUMBA_CPU_NAME": "generic", "NUMBA_CACHE_DIR": str(tmp_path)}
    command = [sys.executable, "-m", "pytest", "-rP", "-p", "no:cacheprovider", *tests]
    done = subprocess.run(command, env=environment, capture_output=True, text=True, check=True)
    assert done.stdout.count("intdim is compiling") == 1  # the cache was empty


def test_own_lists_are_sorted_unsquared_and_cleared_of_self_and_padding():
    lists = Neighbors.from_distances(
        [[1e-7, 9, 4], [-1e-7, 4, 3e38], [0, 16, 9]],
        squared=True,
        indices=[[0, 2, 1], [1, 0, -1], [2, 1, 0]],
    )
    assert lists.distances.tolist() == [[2, 3], [2, np.inf], [3, 4]]
    assert lists.indices.tolist() == [[1, 2], [0, -1], [0, 1]]


@pytest.mark.parametrize("distances", [[[1, np.nan]], [[-1, 2]], [[0, 0]], [], [[1], [1, 2]]])
def test_bad_lists_are_refused(distances):
    with pytest.raises(InputError):
        Neighbors.from_distances(distances, squared=False)


def test_similarities_are_not_taken_for_distances():
    points = np.random.default_rng(0).random((100, 8))
    falling = -np.sort(cdist(points, points, "cosine") - 1)[:, :10]
    with pytest.raises(InputError, match="similarities"):
        Neighbors.from_distances(falling, squared=False)
    result = intdim.estimate_local(Neighbors.from_distances(falling[:, 1:], squared=False))
    assert "similarities" in [finding.code for finding in result.findings]


def test_many_threads_do_not_multiply_the_tasks_of_a_small_search(monkeypatch):
    tasks, compare = [], mutual._compare
    monkeypatch.setattr(mutual, "_compare", lambda *task: tasks.append(compare(*task)))
    monkeypatch.setattr(search, "_MOST_IN_TABLE", 0)
    intdim.nearest_neighbors(np.random.default_rng(0).normal(size=(2000, 64)), 10, n_jobs=64)
    assert 0 < len(tasks) < 100
