"""Ordinary inputs that break other tools, through the default call. BASE has dimension 3."""

import re

import numpy as np
import pytest
from scipy import sparse
from scipy.integrate import odeint
from scipy.spatial.distance import cdist
from shapes import codes, cube, gaussian, lattice, rotated, sphere

import intdim
from intdim import InputError, IntdimWarning, Neighbors

BASE = gaussian()


def normal(*shape):
    return np.random.default_rng(9).normal(size=shape)


def about(result, dimension):
    assert result.dimension == pytest.approx(dimension, rel=0.1), str(result)
    return result


def helix(n):
    turns = np.linspace(0, 6 * np.pi, n)
    return np.column_stack([np.cos(turns), np.sin(turns), turns / 3])


def lorenz(step, rows):
    def flow(state, _):
        x, y, z = state
        return 10 * (y - x), x * (28 - z) - y, x * y - 8 * z / 3

    return odeint(flow, [1.0, 1, 20], np.r_[0, 20 + step * np.arange(rows)], mxstep=10**5)[1:]


READS_THREE = {
    "clean": (BASE, set()),
    "1% repeated": (np.r_[BASE, BASE[:10]], {"copies"}),
    "every row twice": (np.r_[BASE, BASE], {"copies"}),
    "5% nearly repeated": (np.r_[BASE, BASE[:50] + 1e-4 * normal(50, 20)], {"near_copies"}),
    "20% nearly repeated": (np.r_[BASE, BASE[:200] + 1e-4 * normal(200, 20)], {"near_copies"}),
    "tiny": (BASE * 1e-200, set()),
    "huge": (BASE * 1e30, set()),
    "shifted": (BASE + 1e8, set()),
    "a timestamp column": (np.column_stack([BASE, np.full(1000, 1.7e9)]), set()),
    "float16": (BASE.astype(np.float16), None),
    "shifted float32": ((BASE + 1e6).astype(np.float32), None),
    "uint8": ((BASE * 40 + 128).round().astype(np.uint8), None),
    "Fortran order": (np.asfortranarray(BASE), set()),
    "sparse": (sparse.csr_array(BASE), set()),
    "shuffled": (np.random.default_rng(2).permutation(BASE), set()),
    "rotated and padded": (np.pad(rotated(BASE, 30, seed=4), ((0, 0), (0, 9))), set()),
    "an outlier": (np.r_[BASE, np.full((1, 20), 1e6)], set()),
    "two far clusters": (np.r_[BASE, BASE + 1e3], set()),
    "100 rows of 2000 columns": (gaussian(n=100, columns=2000), set()),
}


@pytest.mark.parametrize("name", READS_THREE)
def test_reads_three(name):
    points, expected = READS_THREE[name]
    result = about(intdim.estimate(points), 3)
    assert expected is None or codes(result) == expected


def test_a_bfloat16_tensor():
    torch = pytest.importorskip("torch")
    about(intdim.estimate(torch.tensor(BASE, dtype=torch.bfloat16, requires_grad=True)), 3)


@pytest.mark.parametrize(
    ("points", "dimension"),
    [(lattice(10, 10, 10), 3), (helix(1000), 1)],
    ids=["lattice", "evenly spaced curve"],
)
def test_tied_distances(points, dimension):
    with pytest.warns(IntdimWarning):
        assert "ties" in codes(about(intdim.estimate(points), dimension))


def test_coarse_rounding_is_noise_to_auto_and_ties_to_a_named_method():
    rounded = np.round(BASE * 2) / 2
    assert "noise" in codes(about(intdim.estimate(rounded), 3))
    with pytest.warns(IntdimWarning):
        assert "ties" in codes(intdim.estimate(rounded, "mle"))


@pytest.mark.parametrize("seed", range(12))
def test_rounding_never_makes_a_solid_look_layered(seed):
    hidden = np.random.default_rng(seed).normal(size=(1000, 3))
    about(intdim.estimate(rotated(np.round(2 * hidden) / 2, 20)), 3)
    about(intdim.estimate(rotated(hidden, 20).round(4)), 3)


@pytest.mark.parametrize("sides", [(30, 30), (33, 30), (20, 50), (40, 35), (12, 10, 11)])
def test_a_mesh_has_as_many_dimensions_as_sides(sides):
    assert "dominant_column" not in codes(about(intdim.estimate(lattice(*sides)), len(sides)))


@pytest.mark.parametrize("seed", range(3))
def test_thin_directions_count_and_uneven_noise_does_not(seed):
    rng = np.random.default_rng(seed)
    about(intdim.estimate(rng.normal(size=(2000, 6)) * 0.5 ** np.arange(6)), 6)
    about(intdim.estimate(rng.dirichlet(np.full(5, 0.5), 1000)), 4)
    noise = rng.normal(size=(2000, 30)) * rng.uniform(0.02, 0.2, 30)
    about(intdim.estimate(rotated(rng.normal(size=(2000, 4)), 30) + noise), 4)


def test_bits_are_called_discrete():
    result = intdim.estimate(np.random.default_rng(0).integers(0, 2, (1000, 16)))
    assert "discrete" in codes(result) and "binary_correlation" in str(result)


def test_a_default_k_shrinks_and_a_chosen_one_is_refused():
    assert "k_reduced" in codes(intdim.estimate_local(BASE[:60], "mle"))
    with pytest.raises(InputError, match="at least 61 distinct rows"):
        intdim.estimate_local(BASE[:60], k=60)


@pytest.mark.parametrize("rows", [101, 150, 299])
def test_a_default_k_stays_local(rows):
    result = intdim.estimate(np.random.default_rng(0).random((rows, 2)), "mle")
    assert result.dimension == pytest.approx(2, rel=0.15) and codes(result) == {"k_reduced"}


def test_local_estimates_say_when_they_read_low():
    points = np.random.default_rng(0).normal(size=(1000, 30))
    assert codes(intdim.estimate_local(points, "mle")) == {"too_few_points"}


@pytest.mark.parametrize("option", ["standardize", "drop_missing", "approximate"])
def test_a_flag_given_as_a_word_is_refused(option):
    with pytest.raises(InputError, match="True or False"):
        intdim.estimate(BASE, **{option: "no"})


def test_missing_values_can_be_dropped():
    holed = BASE.copy()
    holed[3, 4] = np.inf
    assert codes(about(intdim.estimate(holed, drop_missing=True), 3)) == {"missing"}


def test_one_column():
    about(intdim.estimate(normal(500)), 1)


def test_a_table_with_row_numbers_and_labels():
    pandas = pytest.importorskip("pandas")
    table = pandas.DataFrame(normal(1000, 5), columns=list("abcde"))
    table = table.assign(id=np.arange(1000), kind=["x", "y"] * 500)
    text = str(about(intdim.estimate(table), 5))
    assert "id" in text and "kind" in text


def test_a_column_in_larger_units_is_named():
    result = intdim.estimate(normal(1000, 5) * [1, 1, 1e4, 1, 1])
    message = next(f.message for f in result.findings if f.code == "dominant_column")
    assert "column 2" in message
    assert float(message.split()[-1].rstrip(".")) == pytest.approx(5, rel=0.1)


def test_cosine_on_a_sphere():
    about(intdim.estimate(sphere(8), metric="cosine"), 8)


def test_distances_in_place_of_points():
    matrix = cdist(BASE, BASE)
    about(intdim.estimate(matrix, metric="precomputed"), 3)
    lists = np.sort(matrix, axis=1)[:, :41] ** 2
    from_lists = about(intdim.estimate(Neighbors.from_distances(lists, squared=True)), 3)
    wide, narrow = from_lists.confidence_interval(), intdim.estimate(BASE).confidence_interval()
    assert wide.low < narrow.low < 3 < narrow.high < wide.high
    assert "distance matrix" in str(intdim.estimate(matrix[:200, :200]))


@pytest.mark.parametrize("step", [0.01, 0.002])
def test_the_lorenz_attractor(step):
    record = lorenz(step, 50_000)
    result = intdim.estimate(record, time_window=round(1 / step))
    assert result.dimension == pytest.approx(2.06, abs=0.1) and "trajectory" not in codes(result)
    assert "trajectory" in codes(intdim.estimate(record))
    assert "trajectory" in codes(intdim.estimate(record[:3000], "twonn"))


def test_a_short_record_is_called_so():
    assert "short_record" in codes(intdim.estimate(lorenz(0.002, 2000), time_window=100))


@pytest.mark.parametrize("dimension", [50, 100, 400])
def test_high_dimensions_lie_in_the_interval(dimension):
    points = normal(2048, dimension)
    if dimension == 100:
        radii = np.random.default_rng(1).random((2048, 1)) ** 0.01
        points = rotated(points / np.linalg.norm(points, axis=1, keepdims=True) * radii, 3072)
    interval = intdim.estimate(points).confidence_interval()
    assert interval.low <= dimension <= interval.high


@pytest.mark.parametrize(("dimension", "columns"), [(1, 20), (2, 100), (3, 100)])
def test_noise_longer_than_the_gaps_between_neighbours_is_projected_away(dimension, columns):
    result = intdim.estimate(cube(dimension, 2500, columns) + 0.03 * normal(2500, columns))
    assert result.dimension == dimension and codes(result) == {"noise"}
    blur = float(re.search(r"about ([\d.]+);", result.findings[0].message)[1])
    assert blur == pytest.approx(0.03 * np.sqrt(2 * columns), rel=0.05)


@pytest.mark.parametrize(("rows", "noise"), [(1000, 0.01), (2500, 0.03), (30_000, 0.01)])
def test_a_noisy_sheet(rows, noise):
    result = about(intdim.estimate(cube(2, rows, 20) + noise * normal(rows, 20)), 2)
    assert "noise" in codes(result)
