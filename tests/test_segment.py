import csv
import json
import pickle
import sys
from itertools import combinations, product

import numpy as np
import pytest
from matplotlib.figure import Figure
from scipy.spatial.distance import cdist
from scipy.special import gammaln
from shapes import codes, cube, gaussian, rotated, sphere
from sklearn.metrics import normalized_mutual_info_score

import intdim
from intdim.cli import main
from intdim.estimators.parts._gibbs import Model, log_normalizers


def two_parts():
    return np.r_[gaussian(2, 400), gaussian(4, 600, seed=1) + 5]


@pytest.fixture(scope="module")
def split():
    return intdim.segment(two_parts(), "hidalgo")


def test_the_normalizer_sums_over_every_choice_of_neighbours():
    n, k, xi = 7, 3, 0.8
    for size, found in enumerate(log_normalizers(n, k, xi), start=1):
        weights = [xi] * (size - 1) + [1 - xi] * (n - size)
        assert np.exp(found) == pytest.approx(sum(map(np.prod, combinations(weights, k))))


def test_the_sampler_draws_from_the_exact_posterior():
    """Of seven points, by summing the posterior over all 128 labellings."""
    lists, xi = intdim.nearest_neighbors(gaussian(2, n=7), 2), 0.7
    model, log_z = Model.of(lists.distances, lists.indices, xi), log_normalizers(7, 2, xi)
    labellings, weights = np.array(list(product((0, 1), repeat=7))), []
    for z in labellings:
        sizes, totals = np.bincount(z, minlength=2), np.bincount(z, model.ratios, 2)
        # The dimensions and the shares are integrated out.
        log = np.sum(2 * gammaln(1 + sizes) - (1 + sizes) * np.log1p(totals))
        log += np.sum(z[lists.indices] == z[:, None]) * np.log(xi / (1 - xi))
        weights.append(np.exp(log - np.sum(sizes * log_z[sizes - 1])))
    exact = np.average(labellings == labellings[:, :1], axis=0, weights=weights)
    rng, z, agreed = np.random.default_rng(0), np.arange(7) % 2, []
    for _ in range(4000):
        z = model.votes(z, 2, 1, rng).argmax(axis=1)
        agreed.append(z == z[0])
    np.testing.assert_allclose(np.mean(agreed, axis=0), exact, atol=0.04)


def test_parts_come_largest_first_with_their_dimensions(split):
    assert np.mean(split.labels == np.repeat([1, 0], [400, 600])) > 0.98
    assert [part.dimension for part in split.by_group.values()] == pytest.approx([4, 2], rel=0.15)
    assert split.shares == pytest.approx([0.6, 0.4], abs=0.02) and not codes(split)
    assert sum(part.n_used for part in split.by_group.values()) == split.n_used == 1000
    interval = split.confidence_interval()
    assert np.all((interval.low < split.dimension) & (split.dimension < interval.high))


def test_hidalgo_finds_five_gaussians():
    rng, dimensions = np.random.default_rng(5), [1, 2, 4, 5, 9]
    clouds = [rotated(rng.normal(size=(1000, d)), 10, d) + rng.normal(size=10) for d in dimensions]
    found = intdim.segment(np.vstack(clouds), "hidalgo")
    assert normalized_mutual_info_score(np.repeat(dimensions, 1000), found.labels) > 0.9
    estimates = sorted(part.dimension for part in found.by_group.values())
    assert estimates == pytest.approx(dimensions, rel=0.12)


@pytest.mark.parametrize("X", [gaussian(1), sphere(2, n=150), cube(5), gaussian(9, n=40)])
def test_one_manifold_is_one_part(X):
    found = intdim.segment(X, "hidalgo")
    assert not found.labels.any() and str(found).startswith("One part, of dimension")


def test_the_interval_covers_the_sampling_error():
    found = [intdim.segment(sphere(3, n=300, seed=seed), "hidalgo", parts=1) for seed in range(40)]
    intervals = [each.by_group[0].confidence_interval(0.9) for each in found]
    assert sum(interval.low < 3 < interval.high for interval in intervals) >= 34


def test_the_number_of_parts_can_be_given():
    assert len(intdim.segment(two_parts(), "hidalgo", parts=1).by_group) == 1
    assert len(intdim.segment(cube(2), "hidalgo", parts=3).by_group) == 3


def test_hidalgo_needs_only_distances(split):
    X = two_parts()
    from_matrix = intdim.segment(cdist(X, X), "hidalgo", metric="precomputed")
    from_lists = intdim.segment(intdim.nearest_neighbors(X, 30), "hidalgo")
    for found in (from_matrix, from_lists, intdim.segment(1e-30 * X, "hidalgo")):
        assert np.array_equal(found.labels, split.labels)


def test_every_row_gets_the_part_of_its_point(split):
    X = two_parts()
    X = np.r_[X, X[:50], X[-50:] + 1e-9, np.full((1, 20), np.nan)]
    found = intdim.segment(X, "hidalgo", drop_missing=True)
    own = found.labels[:1000]
    assert np.array_equal(found.labels.filled(), np.r_[own, own[:50], own[-50:], -1])
    assert np.mean(own == split.labels) > 0.98 and found.n_used <= 1000
    assert found.dimension[-1] is np.ma.masked and found.to_dict()["labels"][-1] is None


def test_layers_count_as_one_item(split):
    found = intdim.segment(two_parts().reshape(1000, 2, 10), "hidalgo")
    assert np.array_equal(found.labels, split.labels) and "layers" not in codes(found)


def test_the_result_prints_draws_and_stores(split):
    assert str(split).startswith("2 parts, by hidalgo from 1,000 points: 60% of the rows have")
    assert json.loads(json.dumps(split.to_dict()))["by_group"]["1"]["n_used"] > 380
    assert str(pickle.loads(pickle.dumps(split))) == str(split)
    ticks = split.plot(Figure().add_subplot()).get_yticklabels()
    assert [tick.get_text() for tick in ticks] == ["part 0: 60%", "part 1: 40%"]
    assert "<img" in split._repr_html_() and "<th>part</th>" in split._repr_html_()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"method": "mle"}, "method must be one of"),
        ({"part": 2}, "Did you mean 'parts'"),
        ({"parts": 0}, "parts must be"),
        ({"parts": 500}, "cannot make 500 parts"),
        ({"xi": 1}, "xi must be"),
        ({"k": 150}, "at most 50"),
        ({"sample": 50}, "takes no sample"),
        ({"groups": np.arange(100) % 2}, "finds the groups itself"),
    ],
)
def test_refusals(options, cause):
    with pytest.raises(intdim.InputError, match=cause):
        intdim.segment(gaussian(n=100), **{"method": "hidalgo"} | options)


def test_the_command_writes_a_line_for_each_row(split, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    with open("in.csv", "w", newline="") as file:
        rows = [[f"r{i:04}", *row] for i, row in enumerate([*two_parts(), [""] + [0] * 19])]
        csv.writer(file).writerows([["id", *(f"x{j}" for j in range(20))], *rows])
    for output in ("out.csv", "out.npy"):
        line = f"intdim segment in.csv -m hidalgo --drop-missing -o {output}"
        monkeypatch.setattr(sys, "argv", line.split())
        with pytest.raises(SystemExit, match="0"):
            main()
    assert capsys.readouterr().out.startswith("2 parts")
    assert np.array_equal(np.load("out.npy"), [*split.labels, -1])
    with open("out.csv") as file:
        header, *lines = csv.reader(file)
    assert header == ["row", "id", "part", "dimension", "low", "high"]
    assert [line[2] for line in lines] == [*map(str, split.labels), ""]
    assert lines[0][1] == "r0000" and float(lines[0][3]) == pytest.approx(split.dimension[0])
