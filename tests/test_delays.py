from functools import cache

import numpy as np
import pytest
from scipy.integrate import odeint
from shapes import codes

import intdim
from intdim import InputError


@cache
def lorenz(step, n):
    def flow(state, time):
        x, y, z = state
        return 10 * (y - x), x * (28 - z) - y, x * y - 8 / 3 * z

    return odeint(flow, [1, 1, 20], np.r_[0, 5 + step * np.arange(n)], mxstep=10**5)[1:]


def henon(n):
    series = [0.1, 0.1]
    for _ in range(n + 100):
        series.append(1 - 1.4 * series[-1] ** 2 + 0.3 * series[-2])
    return np.array(series[-n:])


def test_vectors_by_hand():
    ramp = np.arange(200.0)
    assert np.asarray(intdim.delay_embedding(ramp, 2, 3))[:2].tolist() == [[0, 2, 4], [1, 3, 5]]
    assert np.asarray(intdim.delay_embedding(np.c_[ramp, -ramp], 3, 2))[1].tolist() == [
        1,
        -1,
        4,
        -4,
    ]
    noise = np.random.default_rng(0).random(1010)
    blocks = intdim.delay_embedding(noise, size=50, blocks=True)
    assert np.array_equal(blocks, noise[:1000].reshape(20, 50)) and blocks.time_window == 0


@pytest.mark.parametrize("step", [0.01, 0.002])
def test_lorenz_from_one_coordinate(step):
    embedded = intdim.delay_embedding(lorenz(step, 50_000)[:, 0])
    assert codes(embedded) == {"embedding"} and 3 <= embedded.values.shape[1] <= 6
    assert intdim.estimate(embedded, "mle", k=round(1 / step)).dimension == pytest.approx(2.06, 0.1)


def test_henon_at_any_scale():
    embedded = intdim.delay_embedding(henon(5000) * 1e-200)
    assert "lag 1 and size 3" in embedded.findings[0].message
    assert intdim.estimate(embedded, "mle", k=20).dimension == pytest.approx(1.25, 0.1)


def test_noise_and_short_records_are_called_so():
    assert "not_unfolded" in codes(intdim.delay_embedding(np.random.default_rng(0).random(2000)))
    assert "short_record" in codes(intdim.delay_embedding(lorenz(0.002, 50_000)[:2500, 0]))


@pytest.mark.parametrize(
    ("series", "options", "cause"),
    [
        (henon(10), {}, "too short"),
        (henon(100), {"lag": 30, "size": 5}, "too short"),
        (henon(100), {"lag": 60}, "too short"),
        (henon(100), {"lag": 0}, "whole number"),
        (np.ones(100), {}, "constant"),
        (np.r_[henon(100), np.nan], {}, "Step 100"),
        (np.ones((30, 2, 2)), {}, "one row per time step"),
    ],
)
def test_bad_series_are_refused(series, options, cause):
    with pytest.raises(InputError, match=cause):
        intdim.delay_embedding(series, **options)
