from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import scipy.sparse
from shapes import gaussian

import intdim
from intdim.tables.convert import as_dataset
from intdim.tables.table import uniform

RNG = np.random.default_rng(0)
N = 200
X = RNG.normal(size=(N, 3))
FEATURES = dict(zip("xyz", X.T, strict=True))
LIBRARIES = pytest.mark.parametrize("make", [dict, pd.DataFrame, pl.DataFrame, pa.table])


@LIBRARIES
def test_text_dates_and_ids_become_labels(make):
    others = {
        "n": np.arange(N),
        "patientID": RNG.integers(0, 50, N),
        "kind": ["a", None] * (N // 2),
        "day": np.datetime64("2024-01-01", "us") + np.arange(N),
    }
    table = as_dataset(make(others | FEATURES))
    np.testing.assert_array_equal(table, X)
    assert table.columns == ("x", "y", "z") and table.id_column == "n"
    assert table.labels["kind"][:2].tolist() == ["a", ""]
    (finding,) = table.findings
    assert all(repr(name) in finding.message for name in others)


@LIBRARIES
def test_lists_missing_cells_and_decimals(make):
    np.testing.assert_array_equal(as_dataset(make({"v": X.tolist(), "tokens": X[:, 0]})), X)
    table = as_dataset(make({"a": [1, None, 7], "b": [Decimal("1.5"), None, Decimal("0.1")]}))
    np.testing.assert_array_equal(table, [[1, 1.5], [np.nan, np.nan], [7, 0.1]])


def test_an_id_column_does_not_change_the_estimate():
    frame = pd.DataFrame(gaussian()).add_prefix("x").reset_index().assign(label="a")
    result = intdim.estimate(frame, "mle")
    assert result.dimension == intdim.estimate(gaussian(), "mle").dimension
    assert [finding.code for finding in result.findings] == ["columns_left_out"]


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("population", RNG.choice(10**8, N, replace=False)),
        ("price", np.sort(RNG.choice(10**5, N, replace=False))),
        ("age", np.sort(RNG.integers(18, 90, N))),
        ("humid", RNG.integers(0, 100, N)),
        ("index", RNG.integers(0, 11, N)),
        ("time", RNG.random(N)),
        ("target", RNG.random(N)),
        ("position", np.linspace(0, 1, N)),
        ("smoker", RNG.random(N) < 0.5),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_real_feature_is_kept_even_in_first_place(name, values):
    table = as_dataset({name: values} | FEATURES)
    assert table.columns[0] == name and not table.findings


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("Unnamed: 0", RNG.choice(10 * N, N, replace=False)),
        ("shuffled", RNG.permutation(N)),
        ("user_id", RNG.integers(0, 9, N).astype(float)),
        ("time", np.arange(N) / 100),
        ("date", 20240100 + RNG.integers(1, 29, N)),
        ("label", RNG.integers(0, 10, N)),
        ("zip", [f"{code:05}" for code in RNG.integers(0, 20000, N)]),
        ("unused", np.full(N, np.nan)),
        ("batch", pd.Categorical(RNG.integers(0, 3, N))),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_names_or_orders_rows_is_left_out_and_listed(name, values):
    table = as_dataset(pd.DataFrame({name: values} | FEATURES))
    assert table.columns == ("x", "y", "z") and repr(name) in table.findings[0].message


def test_without_names_a_long_first_number_is_an_id_only_beside_small_ones():
    first = RNG.choice(10**8, N, replace=False)
    assert as_dataset(pd.DataFrame(np.c_[first, X])).id_column == "0"
    assert as_dataset(pd.DataFrame(np.c_[first, X * 10**7])).values.shape == (N, 4)


def test_a_lone_counting_column_is_the_data():
    assert as_dataset(pd.Series(range(N))).values.shape == (N, 1)


def test_a_pandas_index_identifies_rows():
    table = as_dataset(pd.DataFrame(FEATURES, index=[f"r{i}" for i in range(N)]))
    assert table.labels[table.id_column][7] == "r7" and not table.findings


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["1,5", "n/a", "1.234,5"], [1.5, np.nan, 1234.5]),
        (["$1,234.50", "(2.5)", "\N{MINUS SIGN}3"], [1234.5, -2.5, -3]),
        (["50%", "1 000", "1D2"], [0.5, 1000, 100]),
        ([1.5, "2", None], [1.5, 2, np.nan]),
    ],
)
def test_numbers_written_as_text(cells, numbers):
    np.testing.assert_array_equal(as_dataset(pd.DataFrame({"a": cells})).values[:, 0], numbers)


def test_numbers_among_a_repeated_word_are_refused_not_dropped():
    table = FEATURES | {"dose": ["<LOD"] * 150 + [str(value) for value in X[:50, 0]]}
    with pytest.raises(intdim.InputError, match="'dose' holds '<LOD'"):
        as_dataset(table)
    assert as_dataset(table, exclude="dose").columns == ("x", "y", "z")


@pytest.mark.parametrize(
    ("options", "kept"),
    [
        ({"columns": ["z", "id"]}, ("z", "id")),
        ({"columns": "x, z"}, ("x", "z")),
        ({"columns": "1:3"}, ("x", "y")),
        ({"columns": "[xy]*", "exclude": "y"}, ("x",)),
        ({"exclude": -1}, ("x", "y")),
    ],
)
def test_choosing_columns(options, kept):
    source = {"id": np.arange(N)} | FEATURES
    table = as_dataset(source, **options)
    np.testing.assert_array_equal(table, np.transpose([source[name] for name in kept]))
    assert table.columns == kept and set(table.labels) == set(source) - set(kept)


@pytest.mark.parametrize("make", [np.array, scipy.sparse.csr_array])
def test_choosing_columns_of_an_array(make):
    table = as_dataset(make(X), exclude=1)
    np.testing.assert_array_equal(table, X[:, [0, 2]])
    np.testing.assert_array_equal(table.labels["1"], X[:, 1])


@pytest.mark.parametrize(
    ("table", "options", "cause"),
    [
        ({"height": X[:, 0]}, {"columns": "hieght"}, "Did you mean 'height'"),
        (FEATURES, {"exclude": 3}, "no column 3"),
        (FEATURES, {"exclude": ":"}, "No columns are left"),
        ({"a": ["p", "q"]}, {}, r"'a' \(text\)"),
        ({"a": ["p", "q"]}, {"columns": "a"}, "holds text"),
        ({"a": [1, 5], "b": ["1.5 kg", "2.5 kg"]}, {}, "'b' holds '1.5 kg'"),
        ({"a": X, "b": X}, {}, "Several columns hold vectors"),
        ({"a": [*X.tolist(), [1.0]]}, {}, "Row 200 .* holds 1 number"),
        ({"a": 2**60 + np.array([0, 5, 2])}, {}, "'a' are too large"),
    ],
)
def test_refusals(table, options, cause):
    with pytest.raises(intdim.InputError, match=cause):
        as_dataset(table, **options)


def test_sparse_input_is_made_canonical_in_a_copy():
    given = scipy.sparse.csr_matrix(([1.0, 0.0, 2.0, 4.0], [2, 1, 0, 0], [0, 4]), shape=(1, 3))
    values = as_dataset(given).values
    assert (values.indices.tolist(), values.data.tolist()) == ([0, 2], [6, 1])
    assert (given.indices.tolist(), given.data.tolist()) == ([2, 1, 0, 0], [1, 0, 2, 4])


@pytest.mark.parametrize("name", ["Time (s)", "time_ms", "t [min]", "elapsed", "Timestamp UTC"])
def test_a_clock_is_no_feature_with_a_unit_or_repeated_stamps(name):
    assert as_dataset({**FEATURES, name: np.arange(N) // 2 * 0.02}).columns == tuple("xyz")
    assert name in as_dataset({**FEATURES, name: RNG.random(N)}).columns


def test_a_number_that_is_a_name_is_never_taken_for_a_position():
    frame = pd.DataFrame(X, columns=[1, 2, 1990])
    assert as_dataset(frame, exclude=[1990]).columns == ("1", "2")
    assert as_dataset(frame, exclude=["1"]).columns == ("2", "1990")
    assert as_dataset(frame, exclude=["1:2"]).columns == ("1", "1990")
    with pytest.raises(intdim.InputError, match="name and another's position"):
        as_dataset(frame, exclude=[1])


def test_a_list_of_records_is_a_table():
    np.testing.assert_array_equal(as_dataset(pd.DataFrame(FEATURES).to_dict("records")), X)


def test_tensors_in_lists_and_cells_are_numbers():
    tensor = pytest.importorskip("torch").tensor(X, requires_grad=True)
    for data in (list(tensor), {"v": tensor}, pd.DataFrame({"n": X[:, 0], "v": list(tensor.data)})):
        np.testing.assert_array_equal(as_dataset(data), X)
    lists = intdim.Neighbors.from_distances(tensor.abs(), squared=False)
    np.testing.assert_array_equal(lists.distances, np.sort(np.abs(X)))


def test_one_query_gets_the_columns_of_the_data():
    frame = pd.DataFrame({"n": np.arange(N), **FEATURES})
    found = intdim.nearest_neighbors(frame, 5, queries=frame[7:8])
    np.testing.assert_array_equal(found.indices[0], intdim.nearest_neighbors(X, 5).indices[7])


def test_group_labels_in_another_order_than_the_frame_are_refused():
    frame, labels = pd.DataFrame(FEATURES)[::-1], pd.Series(np.arange(N) < 50)
    with pytest.raises(intdim.InputError, match="another order"):
        intdim.estimate(frame, "twonn", groups=labels)
    result = intdim.estimate(frame, "twonn", groups=labels.loc[frame.index])
    assert result.by_group[True].dimension == intdim.estimate(X[:50], "twonn").dimension


def test_a_swept_temperature_is_a_feature():
    assert "T" in as_dataset({**FEATURES, "T": np.repeat([280.0, 300.0], N // 2)}).columns


def test_short_vectors_beside_more_numbers_are_ambiguous():
    table = {**FEATURES, "size": list(RNG.random((N, 2)))}
    with pytest.raises(intdim.InputError, match="short vectors in column 'size'"):
        as_dataset(table)
    np.testing.assert_array_equal(as_dataset(table, exclude="size"), X)


@pytest.mark.parametrize("words", [["AC-1", "", "a b\0c", "ACGT-12"], ["é", "plain", ""], []])
def test_fixed_width_bytes_become_the_text_that_they_encode(words):
    cells = np.array([word.encode() for word in words], "S8")
    assert uniform(cells).tolist() == words
    assert uniform(cells[::-1]).tolist() == words[::-1]
    assert uniform(cells).dtype == object
