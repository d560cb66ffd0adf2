import numpy as np
import pytest
from shapes import codes

import intdim


def with_gaps(points, share=0.1):
    return np.where(np.random.default_rng(1).random(points.shape) < share, np.nan, points)


def test_a_flat_set_is_restored_in_any_units():
    rng = np.random.default_rng(0)
    units = 10.0 ** rng.integers(-6, 6, 30)
    points = (rng.normal(size=(500, 4)) @ rng.normal(size=(4, 30)) + 50) * units
    gappy = with_gaps(points)
    filled = intdim.fill_gaps(gappy)
    np.testing.assert_allclose(filled / units, points / units, atol=0.02)
    np.testing.assert_array_equal(filled.values[~np.isnan(gappy)], points[~np.isnan(gappy)])
    np.testing.assert_array_equal(filled, intdim.fill_gaps(gappy, n_jobs=1))
    assert "fill_gaps" in intdim.estimate(gappy, "pca", drop_missing=True).findings[0].message


@pytest.mark.parametrize(("dimension", "columns"), [(2, 25), (4, 25), (4, 4)])
def test_filling_keeps_the_dimension(dimension, columns):
    rng = np.random.default_rng(2)
    points = rng.random((1000, dimension))
    if columns > dimension:
        points = np.cos(points @ rng.normal(size=(dimension, columns)) + rng.random(columns) * 6)
    found = intdim.estimate(intdim.fill_gaps(with_gaps(points)), "mle", k=20, drop_missing=True)
    expected = intdim.estimate(points, "mle", k=20)
    assert found.dimension == pytest.approx(expected.dimension, rel=0.05)
    assert "filled" in codes(found)


def test_what_cannot_be_filled_is_left_doubted_or_refused():
    points = with_gaps(np.random.default_rng(0).random((200, 10)), 0.3)
    points[7, 1:] = np.nan
    filled = intdim.fill_gaps(points)
    assert np.isnan(filled.values[7, 1:]).all() and filled.findings[0].doubt
    points[:, 4] = np.nan
    with pytest.raises(intdim.InputError, match="too few values in column 4"):
        intdim.fill_gaps(points)
