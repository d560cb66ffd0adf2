import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array, random_array
from scipy.spatial import distance
from scipy.spatial.distance import cdist
from shapes import codes, gaussian, lattice, true_distances

import intdim
from intdim import InputError
from intdim.index import Index

BUILT_IN = ["manhattan", "chebyshev", "hamming", "jaccard", "correlation", "periodic"]


def sample_of(data, **options):
    return Index.of(data, options).view().sample


def assert_search(data, truth, k=7, skip=None, ordered=False, **options):
    found = intdim.nearest_neighbors(data, k, **options)
    truth = np.where(truth < 1e-14 if skip is None else skip, np.inf, truth)
    np.testing.assert_allclose(found.distances, np.sort(truth, axis=1)[:, :k], 1e-9)
    np.testing.assert_allclose(np.take_along_axis(truth, found.indices, 1), found.distances, 1e-9)
    if ordered:
        assert np.array_equal(found.indices, np.argsort(truth, axis=1, kind="stable")[:, :k])


def assert_every_path(data, queries, truth, asked_truth, **options):
    n = len(truth)
    assert_search(data, truth, n_jobs=3, **options)
    near = np.abs(np.subtract.outer(range(n), range(n))) <= 30
    assert_search(data, truth, skip=near, time_window=30, **options)
    assert_search(data, asked_truth, queries=queries, **options)

    sample = sample_of(data, **options)
    rows, radius = np.arange(0, n, 7), np.quantile(truth, 0.2) * (1 + 1e-7)
    block = sample.distances(rows, np.arange(50)) * sample.unit
    np.testing.assert_allclose(block, truth[rows, :50], 1e-9, 1e-14)
    counts = np.zeros(n)
    for centres, lists in sample.within(radius / sample.unit):
        counts[centres] = (lists.distances < radius / sample.unit).sum(axis=1)
    assert np.array_equal(counts, (truth < radius).sum(axis=1) - 1)
    part = sample.subset(rows)
    part = part.detached()
    expected = np.sort(truth[np.ix_(rows, rows)], axis=1)[:, 1:4]
    np.testing.assert_allclose(part.neighbors(3).distances * sample.unit, expected, 1e-9)


def patchy(n, columns=41, seed=0):
    rng = np.random.default_rng(seed)
    return rng.integers(-9, 9, (n, columns)) * (rng.random((n, columns)) < 0.5) * 0.5


@pytest.fixture
def stay_sparse(monkeypatch):
    monkeypatch.setattr("intdim.data.sparse.SMALL_CELLS", 0)


@pytest.mark.parametrize("metric", BUILT_IN)
def test_dense_metrics_equal_brute_force(metric):
    points, queries = patchy(530), np.r_[patchy(40, seed=1), patchy(530)[:5]]
    truths = (true_distances(side, points, metric) for side in (points, queries))
    assert_every_path(points, queries, *truths, metric=metric)


@pytest.mark.parametrize("metric", ["euclidean", "cosine", *BUILT_IN])
def test_sparse_rows_equal_brute_force(metric, stay_sparse):
    points, queries = patchy(200), np.r_[patchy(20, seed=1), patchy(200)[:5]]
    points[1] = points[0] * (1 + 1e-3 * np.arange(41)) if metric != "jaccard" else points[1]
    truths = (true_distances(side, points, metric) for side in (points, queries))
    assert_every_path(csr_array(points), queries, *truths, metric=metric)


def test_a_matrix_and_a_callable_equal_brute_force():
    points, queries = gaussian(n=120), np.r_[gaussian(n=9, seed=2), gaussian(n=120)[:5]]
    truth, asked = cdist(points, points, "cityblock"), cdist(queries, points, "cityblock")
    assert_every_path(truth, asked, truth, asked, metric="precomputed")
    assert_every_path(points, queries, truth, asked, metric=lambda a, b: np.abs(a - b).sum())


@given(st.sampled_from(["manhattan", "chebyshev", "periodic"]), st.integers(9, 900), st.data())
def test_pruning_loses_nothing(metric, n, data):
    rng = np.random.default_rng(n)
    points = rng.standard_t(2, (n, data.draw(st.integers(2, 4)))) + 3 * rng.integers(0, 2, (n, 1))
    period = 2 * np.pi if metric == "periodic" else None
    assert_search(points, true_distances(points, points, metric), metric=metric, period=period)


@pytest.mark.parametrize("metric", ["manhattan", "chebyshev", "hamming"])
def test_ties_go_to_the_earlier_row(metric, stay_sparse):
    for points in (lattice(9, 9, 9), lattice(*[2] * 9)):
        truth = true_distances(points, points, metric)
        assert_search(points, truth, 20, ordered=True, metric=metric)
        assert_search(csr_array(points), truth, 20, ordered=True, metric=metric)
        assert_search(truth, truth, 20, ordered=True, metric="precomputed")


def test_copies_are_those_of_the_metric(stay_sparse):
    points = patchy(60)
    twice = np.r_[points, points]
    for data, options in [
        (np.r_[points, 3 * points + 7], {"metric": "correlation"}),
        (np.r_[points, -2 * points], {"metric": "jaccard"}),
        (np.r_[points, points - 16], {"metric": "periodic", "period": 8}),
        (csr_array(twice), {}),
        (csr_array(np.r_[points, 3 * points]), {"metric": "cosine"}),
        (cdist(twice, twice), {"metric": "precomputed"}),
        (np.c_[twice, range(120)], {"metric": lambda a, b: np.abs(a - b)[:-1].sum()}),
    ]:
        found = intdim.nearest_neighbors(data, 3, **options)
        assert found.first_rows.tolist() == [*range(60)] * 2 and "copies" in codes(found)


def test_a_callable_is_spared_most_pairs_in_low_dimension():
    calls = []
    points = np.random.default_rng(0).random((600, 2))
    intdim.nearest_neighbors(points, 5, metric=lambda a, b: calls.append(1) or np.hypot(*(a - b)))
    assert len(calls) < 60 * len(points)


@pytest.mark.parametrize("dimension", [2, 10])
def test_squared_distances_give_the_points_answer(dimension):
    points = np.random.default_rng(0).normal(size=(300, dimension + 1))
    units = points / np.linalg.norm(points, axis=1, keepdims=True)
    expected = intdim.estimate(units, "mle").dimension
    for data, metric in [
        (cdist(units, units, "sqeuclidean"), "precomputed"),
        (cdist(points, points, "cosine").astype(np.float32), "precomputed"),
        (points, lambda a, b: 1 - a @ b / np.sqrt(a @ a * (b @ b))),
    ]:
        result = intdim.estimate(data, "mle", metric=metric)
        assert result.dimension == pytest.approx(expected, 1e-4)
        assert "squared_distances" in codes(result)


def test_other_dissimilarities_are_left_as_they_are_and_reported():
    counts = np.random.default_rng(0).gamma(0.5, size=(200, 4))
    for truth in (cdist(counts, counts, "braycurtis"), cdist(counts, counts) ** 3):
        assert_search(truth, truth, skip=np.eye(200, dtype=bool), metric="precomputed")
        assert "not_a_metric" in codes(intdim.estimate(truth, "mle", metric="precomputed"))


def test_a_function_that_is_no_metric_between_near_points_loses_no_neighbours():
    points = np.random.default_rng(0).random((300, 2))
    shortcut = np.abs(points - 0.5).max(axis=1) < 0.15  # far from the landmarks at the edge
    points = np.c_[points, shortcut]

    def metric(a, b):
        return np.hypot(*(a - b)[:2]) * (0.1 if a[2] and b[2] else 1)

    assert_search(points, cdist(points, points, metric), metric=metric)


def test_a_distance_matrix_in_a_file_keeps_its_first_column(tmp_path):
    line = np.abs(np.subtract.outer(range(40), range(40)))
    np.savetxt(tmp_path / "line.csv", line, "%d", ",")
    assert np.array_equal(intdim.read(tmp_path / "line.csv"), line)


def test_a_matrix_gives_the_points_answer_and_is_noticed_among_points():
    points = gaussian(n=400)
    matrix = cdist(points, points)
    ours, plain = (
        intdim.estimate(matrix, "mle", metric="precomputed"),
        intdim.estimate(points, "mle"),
    )
    assert ours.confidence_interval().low == pytest.approx(plain.confidence_interval().low)
    assert ours.dimension == pytest.approx(plain.dimension) and not ours.findings
    with pytest.warns(intdim.IntdimWarning, match="looks like a distance matrix"):
        intdim.estimate(matrix, "mle")


def test_a_torus_has_no_edge():
    angles = np.random.default_rng(0).uniform(-180, 180, (2000, 4))
    result = intdim.estimate(angles, "mle", metric="periodic", period=360)
    assert result.dimension == pytest.approx(4, rel=0.02)
    with pytest.raises(InputError, match="degrees"):
        intdim.estimate(angles, "mle", metric="periodic")
    cylinder = [[0.5, 0], [9.5, 0], [0.5, 9]]
    found = intdim.nearest_neighbors(cylinder, 2, metric="periodic", period=[10, np.inf])
    assert found.distances[0].tolist() == [1, 9]


LINE = np.abs(np.subtract.outer(range(9), range(9))).astype(float)


@pytest.mark.parametrize(
    ("data", "options", "cause"),
    [
        (LINE[:5], {"metric": "precomputed"}, "square"),
        (np.triu(LINE), {"metric": "precomputed"}, "symmetric"),
        (np.exp(-LINE), {"metric": "precomputed"}, "similarities"),
        (-LINE, {"metric": "precomputed"}, "negative"),
        (np.where(LINE == 8, np.nan, LINE), {"metric": "precomputed"}, "Row 0, column 8"),
        (csr_array(LINE), {"metric": "precomputed"}, "dense"),
        (LINE, {"metric": "precomputed", "standardize": True}, "no meaning"),
        (LINE, {"metric": "minkowski"}, "one of"),
        (LINE, {"period": 3}, "periodic"),
        (LINE, {"metric": "periodic", "period": [1, 2]}, "one per column"),
        (LINE, {"metric": "periodic", "period": 0}, "positive"),
        (np.r_[LINE, np.ones((1, 9))], {"metric": "correlation"}, "Row 9 is constant"),
        (LINE, {"metric": lambda a, b: a - b}, "one number"),
        (LINE, {"metric": lambda a, b: np.nan}, "nan for rows"),
        (LINE, {"metric": lambda a, b: a @ b}, "similarity"),
        (LINE, {"metric": lambda a, b: max(a[0] - b[0], 0)}, "symmetric"),
        (csr_array((9, 2**28)), {}, "no row uses"),
        (csr_array(np.where(LINE == 8, np.inf, LINE)), {}, "Row 0, column 8.*drop_missing"),
    ],
)
def test_bad_input_is_refused_by_name(data, options, cause, stay_sparse):
    with pytest.raises(InputError, match=cause):
        intdim.nearest_neighbors(data, 2, **options)


@pytest.mark.parametrize("metric", ["euclidean", "cosine", "correlation"])
def test_sparse_neighbourhoods_keep_their_shape(metric, stay_sparse):
    points = random_array((80, 900), density=0.02, rng=0).toarray()
    dense, sparse = (sample_of(data, metric=metric) for data in (points, csr_array(points)))
    indices = dense.neighbors(5).indices
    grams = [s.map_grams(lambda g: g, indices) * s.unit**2 for s in (dense, sparse)]
    np.testing.assert_allclose(*grams, atol=1e-12)
    np.testing.assert_allclose(*(s.coordinates() * s.unit for s in (dense, sparse)), atol=1e-12)


def test_sparse_rows_are_standardized_and_dropped_as_dense_ones(stay_sparse):
    points = np.c_[patchy(90) * np.arange(41), np.full(90, 0.3)]
    points[4, 2] = np.nan
    table = csr_array(points)
    found = [
        intdim.nearest_neighbors(data, 4, standardize=True, drop_missing=True).distances
        for data in (points, table)
    ]
    np.testing.assert_allclose(*found, 1e-9)
    np.testing.assert_array_equal(table.toarray(), points)


def test_a_huge_sparse_table_is_searched_but_never_expanded():
    sample = sample_of(random_array((300, 2_000_000), density=1e-5, rng=0))
    assert (
        sample.map_offsets(lambda block: [block.shape[2]], sample.neighbors(4).indices).max() < 200
    )
    with pytest.raises(InputError, match="at most 134,217,728"):
        sample.coordinates()


def test_squares_of_many_dimensions_are_known_though_they_break_no_triangle():
    points = np.random.default_rng(0).normal(size=(300, 100))
    expected = intdim.estimate(points, "twonn", metric="cosine").dimension
    matrix = cdist(points, points, "cosine").astype(np.float32)
    for data, metric in [(matrix, "precomputed"), (points, distance.cosine)]:
        result = intdim.estimate(data, "twonn", metric=metric)
        assert result.dimension == pytest.approx(expected, 1e-4)
    assert "perhaps_squared" in codes(
        intdim.estimate(matrix[:90, :90], "twonn", metric="precomputed")
    )


@pytest.mark.parametrize("columns", [2, 5, 100])
@pytest.mark.parametrize("metric", ["euclidean", "cityblock", "chebyshev", "hamming", "jaccard"])
def test_true_distances_are_not_taken_for_squares(metric, columns):
    points = np.random.default_rng(0).normal(size=(300, columns))
    if metric in ("hamming", "jaccard"):
        points = np.random.default_rng(0).random((300, 30 + columns)) < 0.5
    found = intdim.nearest_neighbors(cdist(points, points, metric), 3, metric="precomputed")
    assert not found.findings
    assert not intdim.nearest_neighbors(points[:60], 3, metric=getattr(distance, metric)).findings
