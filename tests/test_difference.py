"""Differences are found where they exist, and as seldom as promised where they do not."""

import json
import pickle

import numpy as np
import pytest
from shapes import codes, cube, gaussian

import intdim
from intdim import InputError


def null_pair(kind, rng):
    if kind == "paired":
        return rng.normal(size=(200, 4)) + 0.1 * rng.normal(size=(2, 200, 4))
    return rng.normal(size=(200, 4)), rng.normal(size=(700 if kind == "unequal" else 200, 4))


@pytest.mark.parametrize("kind", ["equal", "unequal", "paired"])
def test_the_standard_error_is_the_scatter_of_the_difference(kind):
    rng = np.random.default_rng(0)
    gaps = [
        intdim.difference(*null_pair(kind, rng), "mle", k=10, paired=kind == "paired", n_jobs=1)
        for _ in range(80)
    ]
    scores = np.array([gap.difference / gap.standard_error for gap in gaps])
    assert 0.8 < scores.std() < 1.3 and abs(scores.mean()) < 0.35
    assert sum(gap.p_value < 0.05 for gap in gaps) <= 9


@pytest.mark.parametrize("method", ["auto", "mle"])
def test_eleven_dimensions_are_told_from_ten(method):
    A, B = gaussian(11, 1500), gaussian(10, 1500, 30, seed=1)
    gap = intdim.difference(A, B, method)
    assert float(gap) == float(intdim.estimate(A, method)) - float(intdim.estimate(B, method))
    assert gap.p_value < 0.05 and gap.confidence_interval().low > 0
    assert str(gap).startswith("The first set's dimension is higher")
    assert gap.confidence_interval(1 - max(gap.p_value, 1e-9)).low > -1e-6


def test_pairs_sharpen_the_test_and_a_set_equals_itself():
    A = cube(4, 600)
    B = A + 0.003 * np.random.default_rng(1).normal(size=A.shape)
    paired, apart = (intdim.difference(A, B, "mle", k=10, paired=p) for p in (True, False))
    assert paired.standard_error < apart.standard_error / 2
    same = intdim.difference(A, intdim.Index(8 * A), "twonn", paired=True)
    assert (same.difference, same.p_value) == (0, 1) and "no difference" in str(same)
    assert json.loads(json.dumps(same.to_dict()))["paired"] and "<img" in same._repr_html_()


def test_sizes_are_matched_since_the_estimate_moves_with_them():
    A, B = gaussian(12, 6000), gaussian(12, 300, seed=1)
    assert float(intdim.estimate(A, "mle")) > 1.1 * float(intdim.estimate(B, "mle"))
    gap = intdim.difference(A, B, "mle")
    assert gap.p_value > 0.05 and gap.n_used == 300 and "sizes_matched" in codes(gap)


def test_near_copies_are_merged_in_each_part_as_in_a_set_of_that_size():
    rng = np.random.default_rng(0)
    twice = np.repeat(cube(4, 500), 2, axis=0) + 1e-7 * rng.normal(size=(1000, cube(4, 9).shape[1]))
    gap = intdim.difference(twice, twice[rng.permutation(1000)[:400]], "mle", k=10)
    assert gap.dimensions[0] == pytest.approx(gap.dimensions[1], rel=0.1)
    assert gap.standard_error < 0.2


def test_the_error_of_an_effective_dimension_is_its_scatter():
    rng = np.random.default_rng(0)
    sets = rng.normal(size=(16, 600, 150)) / np.arange(1, 151) ** 0.9
    gap = intdim.difference(sets[0], sets[1])
    scatter = np.std([intdim.estimate(each).details["effective"] for each in sets], ddof=1)
    assert gap.standard_error == pytest.approx(2**0.5 * scatter, rel=0.45)


def test_a_methods_own_draws_count_as_error():
    A = gaussian(5, 700)
    gaps = [intdim.difference(A, A[::-1], "ph", draws=1, rng=seed) for seed in range(6)]
    assert np.std([g.difference for g in gaps]) < 2 * np.mean([g.standard_error for g in gaps])


def test_refusals():
    A = gaussian(3, 100)
    for B, options, cause in [
        (A[:50], {"paired": True}, "one has 100 and the other 50"),
        (intdim.nearest_neighbors(A, 10), {}, "needs the points"),
        (A[:2], {}, "In the second set: The data has 2 distinct rows"),
        (A[:4], {}, "too few to judge"),
    ]:
        with pytest.raises(InputError, match=cause):
            intdim.difference(A, B, "mle", **options)


def test_groups_say_which_of_them_differ_whatever_their_sizes():
    parts = {"a": gaussian(8, 2400), "b": gaussian(8, 300, seed=1), "c": gaussian(4, 500, seed=2)}
    labels = np.repeat(list(parts), [len(part) for part in parts.values()])
    X = np.concatenate(list(parts.values()))
    result = intdim.estimate(X, "mle", k=20, groups=labels)
    X[:] = 0  # the comparison waits until it is asked for, on rows of its own
    assert set(result.differences()) == {("a", "c"), ("b", "c")}
    assert "a is higher than c; b is higher than c." in str(result)
    stored = pickle.dumps(result)
    assert len(stored) < 20_000 and pickle.loads(stored).to_dict() == result.to_dict()


def test_layers_are_compared_in_pairs():
    X = gaussian(3, 500)
    result = intdim.estimate(np.stack([X, gaussian(5, 500), 2 * X], axis=1), "mle", k=20)
    assert set(result.differences()) == {(1, 0), (1, 2)}
    assert all(gap.paired and gap.difference > 1 for gap in result.differences().values())
    assert "No two of them differ" in str(intdim.estimate(np.stack([X, 2 * X], axis=1), "mle"))
