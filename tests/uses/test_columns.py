import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.spatial.distance import cdist
from scipy.stats import rankdata

from intdim import InputError, select_columns

NOISE = np.random.default_rng(0).uniform(-1, 1, (600, 8))


def butterfly(rows=1500, seed=0):
    """The inputs of Golay and Kanevski, with a target that depends on X1 and X2."""
    x1, x2, i6 = np.random.default_rng(seed).uniform(-5, 5, (3, rows))
    table = {"X1": x1, "X2": x2, "J3": np.log10(x1 + 5), "J4": x1**2 - x2**2, "J5": x1**4 + x2**4}
    table |= {"I6": i6, "I7": np.log10(i6 + 5), "I8": i6 + np.log10(i6 + 5)}
    return pd.DataFrame(table), np.tanh(x1 / 2 + x2 / 3) + np.tanh(x1 / 3 - x2)


def sources(columns):
    return sorted({"J3": "X1", "I7": "I6", "I8": "I6"}.get(name, name) for name in columns)


@given(st.integers(0, 999), st.integers(1, 5))
def test_the_curve_is_the_imbalance_by_definition(seed, width):
    points = np.random.default_rng(seed).normal(size=(60, width))
    result, self = select_columns(points), np.diag(np.full(60, np.inf))
    ranks = rankdata(cdist(points, points) + self, axis=1)
    for size, imbalance in enumerate(result.imbalance, 1):
        part = points[:, result.order[:size]]
        nearest = np.argmin(cdist(part, part) + self, axis=1)
        assert imbalance == pytest.approx(2 * ranks[np.arange(60), nearest].mean() / 60)
    assert result.columns == result.order[: len(result.columns)]


@pytest.mark.parametrize("seed", range(3))
def test_the_butterfly_needs_three_columns_and_its_target_two(seed):
    table, target = butterfly(seed=seed)
    result = select_columns(table)
    assert sources(result.columns) == ["I6", "X1", "X2"]
    assert [finding.code for finding in result.findings] == ["standardized"]
    assert sources(select_columns(table, target).columns) == ["X1", "X2"]
    assert sources(select_columns(table.assign(Y=target), "Y").columns) == ["X1", "X2"]


def test_units_are_kept_unless_some_drown_out_the_rest():
    result = select_columns(NOISE * [1, 1e-3, 1, 1e-3, 1, 1, 1, 0])
    assert sorted(result.columns) == [0, 2, 4, 5, 6] and not result.findings
    assert select_columns(butterfly()[0], keep_units=True).columns[0] == "J5"


def test_columns_that_tell_only_together_are_found():
    labels = np.where(NOISE[:, 2] * NOISE[:, 5] > 0, "same", "opposite")
    assert sorted(select_columns(NOISE, labels).columns) == [2, 5]
    table = pd.DataFrame(NOISE).assign(kind=labels)
    assert sorted(select_columns(table, "kind").columns) == [2, 5]


def test_one_targets_units_do_not_drown_out_another():
    targets = np.column_stack([NOISE[:, [2, 3]] * [1e6, 1], np.full(600, 0.1)])
    assert sorted(select_columns(NOISE, targets).columns) == [2, 3]
    assert select_columns(NOISE, targets, keep_units=True).columns == [2]


def test_times_are_quantities_and_names_are_no_target():
    waits = (NOISE[:, 4] * 1e8).astype("m8[s]")
    waits[7] = "NaT"
    for target in (waits, np.datetime64("2020") + waits):
        result = select_columns(NOISE, target, drop_missing=True)
        assert result.columns == [4] and result.imbalance[0] < 0.01 and result.n_used == 599
    with pytest.raises(InputError, match="differs in every row"):
        select_columns(NOISE, [f"row {row}" for row in range(600)])


def test_a_target_of_noise_needs_no_column():
    result = select_columns(NOISE[:, :7], NOISE[:, 7])
    assert result.columns == [] and result.imbalance.min() > 0.9 and "None of the 7" in str(result)


def test_rows_that_differ_only_in_their_target_all_count():
    rng = np.random.default_rng(0)
    bits = rng.integers(2, size=(800, 4))
    result = select_columns(bits, bits[:, 1] + 2 * bits[:, 3] + rng.normal(0, 0.2, 800))
    assert result.columns == [3, 1] and result.n_used == 800


def test_the_target_follows_its_rows():
    points, target = NOISE.copy(), np.where(np.arange(600) % 2, NOISE[:, 1], NOISE[:, 6])
    points[3, 0] = target[10] = np.nan
    result = select_columns(points, target, drop_missing=True, groups=np.arange(600) % 2)
    assert result.n_used == 598
    assert [group.columns for group in result.by_group.values()] == [[6], [1]]
    assert select_columns(NOISE, NOISE[:, 4], sample=200, columns="3:").columns == [4]


def test_angles_wrap_and_neighbours_in_time_are_skipped():
    angles = NOISE[:, :3] * np.pi
    first, second = (select_columns(angles + turn, metric="periodic") for turn in (0, 1))
    assert_allclose(first.imbalance, second.imbalance)
    drift = np.c_[np.cumsum(NOISE[:, 0] + 2), NOISE[:, 1]]
    wave = np.sin(np.arange(600) ** 2 / 4000)
    near, apart = (select_columns(drift, wave, time_window=steps) for steps in (0, 60))
    assert near.imbalance[0] < 0.3 < 0.8 < apart.imbalance[0]


def test_stopping_short_is_said():
    result = select_columns(NOISE, most=2)
    assert len(result.columns) == 2 and result.findings[0].code == "more_columns"


@pytest.mark.parametrize(
    ("X", "options", "cause"),
    [
        (NOISE, {"target": NOISE[:50, 0]}, "each of the 600 rows"),
        (NOISE, {"target": np.ones(600)}, "same in every row"),
        (NOISE, {"target": np.r_[np.nan, NOISE[1:, 0]]}, "missing or infinite in 1 row"),
        (NOISE, {"metric": "manhattan"}, "needs coordinates"),
        (NOISE[:10], {}, "at least 20"),
        (NOISE[:, :1], {"target": 0}, "no column to choose"),
        (butterfly(30)[0], {"target": "X3"}, "no column 'X3'"),
        (pd.DataFrame(NOISE), {"target": pd.Series(NOISE[:, 0])[::-1]}, "another order"),
    ],
)
def test_refusals(X, options, cause):
    with pytest.raises(InputError, match=cause):
        select_columns(X, **options)


def test_a_weaker_column_shows_through_a_noisy_target_in_few_rows():
    rng, found = np.random.default_rng(7), 0
    for _ in range(10):
        X = rng.random((150, 10))
        noisy = X[:, 0] + 0.8 * X[:, 1] + rng.normal(0, 0.3, 150)
        found += sorted(select_columns(X, noisy).columns) == [0, 1]
    assert found >= 8


@pytest.mark.parametrize("other_text", [False, True])
def test_a_target_is_not_said_to_be_left_out_unless_another_column_is(other_text):
    frame = pd.DataFrame(np.random.default_rng(0).random((100, 3)), columns=list("abc"))
    frame["kind"] = np.where(frame.a > 0.5, "high", "low")
    if other_text:
        frame["place"] = ["north", "south"] * 50
    result = select_columns(frame, "kind")
    assert result.columns == ["a"]
    assert ("columns_left_out" in [f.code for f in result.findings]) == other_text
