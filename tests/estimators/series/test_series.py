import json
import pickle
from functools import cache

import numpy as np
import pytest
from scipy.integrate import odeint
from scipy.signal import lfilter
from scipy.spatial.distance import cdist
from shapes import codes

import intdim
from intdim.estimators.series._surrogates import surrogate
from intdim.neighbors.prefixes import nearest_in_prefixes
from intdim.runtime import Runtime

STEPS = 3000
TIME = np.arange(STEPS)


def white(steps=STEPS, seed=0):
    return np.random.default_rng(seed).normal(size=steps)


def resonant(steps=STEPS):
    return lfilter([1], [1, -1.8, 0.94], white(steps))


def kaplan_yorke(shrink):
    """It doubles an angle and shrinks across, so its dimension is 1 + ln 2 / ln(1 / shrink)."""
    bits = np.random.default_rng(0).integers(2, size=STEPS + 150)
    angles = np.correlate(bits, 0.5 ** np.arange(1, 51))
    return lfilter([1], [1, -shrink], np.cos(2 * np.pi * angles))[100:]


@cache
def chen():
    """Its Kaplan-Yorke dimension is 2.17."""

    def flow(state, time):
        x, y, z = state
        return 35 * (y - x), 28 * y - 7 * x - x * z, x * y - 3 * z

    return odeint(flow, [-10, 0, 37], 0.03 * np.arange(STEPS + 100))[100:]


def judged(series, **options):
    return intdim.estimate(intdim.delay_embedding(series, **options))


def assert_reads(result, truth, within):
    interval = result.confidence_interval()
    assert result.dimension == pytest.approx(truth, rel=within)
    assert interval.low <= truth <= interval.high < 1.6 * truth
    assert not any(finding.doubt for finding in result.findings)


@pytest.mark.parametrize(
    ("series", "options"),
    [
        (white(), {}),
        (resonant(), {}),
        (resonant(), {"lag": 4, "size": 3}),
        (resonant(), {"size": 3, "blocks": True}),
        (np.exp(np.cumsum(white()) / 50), {}),
        (np.c_[resonant(), white(seed=1)], {}),
        (np.resize([-1, 0, 1], STEPS) + 0.1 * white(), {}),
        (white(100), {"size": 2}),
    ],
)
def test_noise_never_passes_for_an_attractor(series, options):
    result = judged(series, **options)
    assert "no_attractor" in codes(result) and result.confidence_interval().high == np.inf
    assert str(result).startswith("No finite dimension")
    assert json.loads(json.dumps(result.to_dict(), allow_nan=False))["interval"]["high"] is None


@pytest.mark.parametrize(
    "series", [np.exp(-TIME / 600) * np.sin(0.3 * TIME), np.sin((TIME / 100) ** 2), TIME]
)
def test_what_never_returns_is_no_attractor(series):
    result = judged(series)
    assert "no_attractor" in codes(result) and "does not come back" in str(result)


def test_a_surrogate_of_chaos_is_noise():
    assert "no_attractor" in codes(judged(surrogate(chen()[:, :1], np.random.default_rng(0))))


def test_named_methods_and_profiles_share_the_doubt():
    noise = intdim.delay_embedding(resonant())
    for result in (intdim.estimate(noise, "correlation"), intdim.profile(noise)):
        assert "no_attractor" in codes(result)


@pytest.mark.parametrize("noise", [0, 0.02])
def test_a_fractal_of_known_dimension(noise):
    series = kaplan_yorke(0.2)
    result = judged(series + noise * series.std() * white(len(series)))
    assert_reads(result, 1 + np.log(2) / np.log(5), 0.1)
    curve = result.details["curve"]
    assert result.details["test"] == {"surrogates": 19, "p_value": 0.05, "stands_out": True}
    assert np.all(curve["dimension"][2:5] < curve["surrogate_low"][2:5])


@pytest.mark.parametrize("channels", [[0], [0, 1, 2]])
def test_a_flow_from_one_channel_or_several_in_any_units(channels):
    result = judged(chen()[:, channels])
    assert_reads(result, 2.17, 0.1)
    rescaled = judged((chen() * [1e-100, 1e-97, 1e-100])[:, channels])
    assert rescaled.dimension == pytest.approx(result.dimension, 1e-3)
    assert "dominant_column" not in codes(rescaled)
    assert pickle.loads(pickle.dumps(result)).to_dict() == result.to_dict()


def test_an_embedding_that_is_too_small_does_not_cap_the_answer():
    embedded = intdim.delay_embedding(chen()[:, 0], lag=3, size=1)
    result = intdim.estimate(embedded)
    assert_reads(result, 2.17, 0.1)
    assert "too small to hold" in str(result)
    assert "not_unfolded" in codes(intdim.estimate(embedded, "mle"))


@pytest.mark.parametrize(("rates", "noise"), [([0.31], 0.05), ([0.02], 0), ([0.31, 0.1916], 0.01)])
def test_cycles_and_tori_are_whole_numbers(rates, noise):
    series = np.sin(np.outer(np.arange(STEPS), rates)).sum(axis=1)
    assert_reads(judged(series + noise * white()), len(rates), 0)


def test_a_series_that_repeats_exactly():
    tone = judged(np.sin(np.arange(STEPS) * np.pi / 25))
    assert_reads(tone, 1, 0)
    assert "repeats every 50 steps" in str(tone)
    orbit = [0.3]
    for _ in range(500):
        orbit.append(3.5 * orbit[-1] * (1 - orbit[-1]))
    states = judged(orbit)
    assert states.dimension == 0 and states.confidence_interval().high == 1
    assert "every 4 steps" in str(states) and states.findings[-1].doubt


def test_two_series_differ_by_their_own_answers():
    first, second = (intdim.delay_embedding(s) for s in (chen()[:, 0], kaplan_yorke(0.2)))
    gap = intdim.difference(first, second)
    assert gap.dimensions == (intdim.estimate(first).dimension, intdim.estimate(second).dimension)
    assert gap.confidence_interval().low < 2.17 - 1.43 < gap.confidence_interval().high
    assert gap.p_value < 0.05 and "sizes_matched" not in codes(gap)


def test_surrogates_keep_the_values_the_spectra_and_the_link_between_channels():
    first = resonant(4096)
    values = np.c_[first, np.roll(first, 3) + white(4096, 1)].astype(np.float32)
    made = surrogate(values, np.random.default_rng(0))
    assert np.array_equal(np.sort(made, axis=0), np.sort(values, axis=0))
    for shift in (0, 3, 10):
        real, copy = (np.corrcoef(x.T, np.roll(x, shift, axis=0).T) for x in (values, made))
        assert copy == pytest.approx(real, abs=0.02)
    assert abs(np.corrcoef(first, made[:, 0])[0, 1]) < 0.3


@pytest.mark.parametrize("is_tied", [False, True])
def test_prefix_search_equals_brute_force(is_tied):
    rng = np.random.default_rng(0)
    columns, times = rng.normal(size=(5, 333)).astype(np.float32), rng.permutation(333)
    columns = columns.round() if is_tied else columns
    cuts = {"widths": np.array([1, 2, 5]), "counts": np.array([128, 200, 333])}
    found, _ = nearest_in_prefixes(columns, times, 9, **cuts, centres=150, k=32, runtime=Runtime())
    for i, width in enumerate(cuts["widths"]):
        exact = cdist(columns[:width, -150:].T, columns[:width].T)
        exact[abs(times[-150:, None] - times) <= 9] = np.inf
        for j, count in enumerate(cuts["counts"]):
            assert found[:, i, j] == pytest.approx(np.sort(exact[:, :count])[:, :32], abs=1e-5)
