import numpy as np
import pytest
from scipy.spatial.distance import cdist, pdist

from intdim import InputError, datasets
from intdim.datasets.mixtures import MIXTURES

# The widest sets share their code with narrower ones, and take seconds to draw.
NARROW = [name for name in MIXTURES if not name.endswith("1024")]


@pytest.mark.parametrize("name", NARROW)
def test_each_part_has_the_rank_it_claims(name):
    rng, step = np.random.default_rng(1), 1e-7
    for part in MIXTURES[name].design(rng):
        count = part.parameters or part.dimension
        u, moves = rng.uniform(0.1, 0.9, count), step * np.eye(count)
        slopes = np.linalg.svdvals(part.chart(u + moves) - part.chart(u - moves))
        assert np.count_nonzero(slopes > 1e-6 * slopes[0]) == part.dimension


@pytest.mark.parametrize("name", NARROW)
def test_every_mixture_is_finite_and_seeded(name):
    first, again, other = (datasets.mixture(name, 40, rng) for rng in (3, 3, 4))
    assert np.isfinite(first.points).all()
    assert np.array_equal(first.points, again.points)
    assert not np.array_equal(first.points, other.points)


def test_each_row_carries_the_truth_of_its_own_part():
    drawn = datasets.mixture("flat_2_4_8_in_10", 600)
    for label, d in enumerate((2, 4, 8)):
        rows = drawn.points[drawn.labels == label]
        assert np.linalg.matrix_rank(rows - rows.mean(axis=0), tol=1e-8) == d
        assert set(drawn.dimension[drawn.labels == label]) == {d}
    assert np.allclose(drawn.points.std(axis=0), 1)


def test_kamkari_s_centres_are_ten_apart():
    rng = np.random.default_rng(0)
    parts = MIXTURES["squiggly_2_4_8_in_10"].design(rng)
    centres = [part.chart(rng.random((2000, part.dimension))).mean(axis=0) for part in parts]
    assert pdist(centres) == pytest.approx(10, abs=0.3)


def test_the_spheres_have_their_published_radii():
    drawn = datasets.mixture("spheres", 2000)
    diameters = [pdist(drawn.points[drawn.labels == j]).max() for j in range(4)]
    assert diameters == pytest.approx([6, 2, 2 / 3, 2 / 9], rel=0.01)


def test_the_moon_is_uniform_between_its_two_circles():
    rng = np.random.default_rng(0)
    box = rng.uniform(-1, 1, (12_000, 3))
    x, y, _ = box.T
    kept = 3 * box[(x**2 + y**2 <= 1) & (x**2 + (y - 0.1) ** 2 >= 0.899**2)]
    levels = [0.01, 0.1, 0.5, 0.9]
    ours = np.quantile(pdist(datasets.mixture("moon", len(kept)).points), levels)
    assert ours == pytest.approx(np.quantile(pdist(kept), levels), rel=0.03)


@pytest.mark.parametrize("name", datasets.MIXTURE_SUITES["mixtures-plain"])
def test_the_parts_of_plain_mixtures_lie_apart(name):
    drawn = datasets.mixture(name, 800)
    nearest = np.argsort(cdist(drawn.points, drawn.points), axis=1)[:, :10]
    assert (drawn.labels[nearest] == drawn.labels[:, None]).all()
    assert len(set(drawn.dimension)) == len(set(drawn.labels)) > 1


def test_an_unknown_mixture_is_refused():
    with pytest.raises(InputError, match="Did you mean 'spheres'"):
        datasets.mixture("sphere")
