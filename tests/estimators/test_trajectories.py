import numpy as np
import pytest
from scipy.ndimage import gaussian_filter1d
from shapes import codes

import intdim

TURN = np.linspace(0, 2 * np.pi, 1500, endpoint=False)


def smoothed_spikes(latents):
    rng = np.random.default_rng(0)
    signals = gaussian_filter1d(rng.normal(size=(4000, latents)), 12, axis=0)
    drive = signals / signals.std() @ rng.normal(size=(latents, 60)) * 1.5 / latents**0.5
    return gaussian_filter1d(rng.poisson(3 * np.logaddexp(0, drive)).astype(float), 4, axis=0)


def doubts(result):
    return {finding.code for finding in result.findings if finding.doubt}


@pytest.mark.parametrize(("latents", "is_shuffled"), [(3, False), (6, True), (10, False)])
def test_smoothed_spikes_read_as_their_latents(latents, is_shuffled):
    rates = smoothed_spikes(latents)
    result = intdim.estimate(np.random.default_rng(1).permutation(rates) if is_shuffled else rates)
    assert result.dimension == pytest.approx(latents, rel=0.1) and not doubts(result)
    assert "The time window was set to" in str(result)


def test_a_given_window_that_gives_the_right_answer_is_not_disowned():
    result = intdim.estimate(smoothed_spikes(6), time_window=40)
    assert result.dimension == pytest.approx(6, rel=0.1) and codes(result) <= {"noise"}


@pytest.mark.parametrize(("turns", "window"), [(1, None), (3.3, None), (3.3, 50)])
def test_a_cycle_is_a_curve_without_doubt(turns, window):
    loop = np.c_[np.cos(turns * TURN), np.sin(turns * TURN), np.sin(2 * turns * TURN)]
    result = intdim.estimate(loop, time_window=window)
    assert result.dimension == 1 and not doubts(result)


def test_a_helix_is_not_thinned_into_a_cylinder():
    result = intdim.estimate(np.c_[np.cos(12 * TURN), np.sin(12 * TURN), TURN / 2])
    assert result.dimension == 1 and "describes the path itself" in str(result)


def test_repeats_that_differ_by_round_off_are_copies():
    result = intdim.estimate(np.c_[np.cos(25 * TURN), np.sin(25 * TURN), np.sin(50 * TURN)])
    assert result.dimension == 1 and "near_copies" in codes(result)


@pytest.mark.parametrize("method", ["auto", "mle"])
def test_a_curved_mesh_is_no_trajectory(method):
    u, v = (grid.ravel() for grid in np.meshgrid(TURN[::30], TURN[::50]))
    ring = 2 + np.cos(v)
    for mesh in ([ring * np.cos(u), ring * np.sin(u), np.sin(v)], [u, v, np.sin(u) * np.cos(v)]):
        result = intdim.estimate(np.column_stack(mesh), method)
        assert round(result.dimension) == 2 and "trajectory" not in codes(result)
