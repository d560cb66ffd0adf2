from functools import cache

import numpy as np
import pytest
from pandas import DataFrame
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


@pytest.mark.parametrize("place", [0, 1])
def test_a_clock_with_uneven_steps_is_no_channel(place):
    clock, series = np.cumsum(np.random.default_rng(0).integers(10, 30, 500)), henon(500)
    embedded = intdim.delay_embedding(np.insert(series[:, None], place, clock, axis=1), 1, 2)
    assert np.array_equal(embedded, intdim.delay_embedding(series, 1, 2))
    assert f"column {place}" in embedded.findings[0].message


@pytest.mark.parametrize("is_named", [False, True])
def test_a_smooth_signal_at_uneven_times_is_put_on_an_even_clock(is_named):
    times = np.cumsum(np.random.default_rng(0).uniform(0.05, 0.25, 1000))
    table = np.c_[times, np.sin(times)]
    embedded = intdim.delay_embedding(
        DataFrame(table, columns=["time", "x"]) if is_named else table
    )
    even = np.sin(np.linspace(times[0], times[-1], 1000))
    assert embedded.record.values[:, 0] == pytest.approx(even, abs=1e-3)
    assert "uneven_steps" in codes(embedded)


def test_rounded_time_stamps_do_not_move_the_readings():
    times = np.arange(1000) / 30
    embedded = intdim.delay_embedding(np.c_[times.round(2), np.sin(5 * times)])
    assert np.array_equal(embedded.record.values[:, 0], np.sin(5 * times))


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_repeats_that_differ_by_round_off_are_copies(dtype):
    embedded = intdim.delay_embedding(np.sin(np.arange(3000) * np.pi / 25).astype(dtype))
    assert len(np.unique(embedded, axis=0)) == 50
    assert intdim.estimate(embedded, "pca").n_used == 50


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
