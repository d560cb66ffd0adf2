"""Noise as it really comes: counted, uneven, shared between columns, or past telling."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import signal, sparse
from shapes import codes, gene_counts, log_normalized

import intdim
from intdim.estimators.default._counts import as_counts
from intdim.estimators.default._whitening import split_even, split_uneven


def mixed_spectra(rng, n=1000, bands=90):
    pure = np.exp(-(((np.linspace(0, 1, bands) - np.linspace(0.1, 0.9, 5)[:, None]) / 0.08) ** 2))
    return rng.dirichlet(np.ones(5), n) @ pure


@pytest.mark.parametrize(
    "stored",
    [np.asarray, sparse.csr_array, log_normalized, lambda c: log_normalized(c).astype("f4")],
    ids=["raw", "sparse", "logged", "logged float32"],
)
def test_counts_give_their_programmes(stored):
    result = intdim.estimate(stored(gene_counts(0)))
    assert (result.dimension, codes(result), result.with_noise) == (4, {"noise"}, 300)
    assert result.details["noise_model"] == "counts" and 0.3 < result.noise < 0.9
    assert "totals" in str(result) and "signal" in str(result)


def test_spikes_give_their_latent_signals():
    rng = np.random.default_rng(1)
    rates = np.logaddexp(0, rng.normal(size=(2500, 5)) @ rng.normal(0, 0.6, (5, 80)) + 0.5)
    result = intdim.estimate(rng.poisson(rates))
    assert (result.dimension, codes(result)) == (5, {"noise"})


@pytest.mark.parametrize("model", ["even", "by column", "adjacent"])
def test_spectra_are_read_through_their_noise_and_its_share_is_right(model):
    rng = np.random.default_rng(2)
    clean, noise = mixed_spectra(rng), rng.normal(0, 0.05, (1000, 90))
    if model == "by column":
        noise *= rng.lognormal(0, 0.6, 90)
    if model == "adjacent":
        noise = signal.lfilter([0.6], [1, -0.7], noise)
    result = intdim.estimate(clean + noise)
    assert (result.dimension, result.details["noise_model"]) == (4, model)
    # Smooth noise that lies along a smooth signal cannot be seen, so its share comes out low.
    share = noise.var() / (clean + noise).var(axis=0).mean()
    assert (0.8 if model == "adjacent" else 0.95) * share < result.noise < 1.05 * share
    assert codes(result) == {"noise"} and result.with_noise == 90


def test_one_factor_among_a_few_columns_has_two_readings():
    rng = np.random.default_rng(3)
    points = 0.3**0.5 * rng.normal(size=(1500, 1)) + 0.7**0.5 * rng.normal(size=(1500, 20))
    with pytest.warns(intdim.IntdimWarning, match="two readings"):
        result = intdim.estimate(points)
    interval = result.confidence_interval()
    assert (result.dimension, result.with_noise) == (1, 20)
    assert interval.low <= 1 and interval.high == 20
    assert result.noise == pytest.approx(0.7, abs=0.03)


def test_ratings_are_not_taken_for_counts():
    rng = np.random.default_rng(4)
    answers = np.repeat(rng.normal(size=(900, 3)), 8, axis=1) + rng.normal(0, 0.9, (900, 24))
    result = intdim.estimate(np.digitize(answers, [-1.8, -0.6, 0.6, 1.8]) + 1)
    assert result.dimension == 3 and "noise_or_dimension" in codes(result)


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.integers(0, 10**6), st.sampled_from([1.0, 1e4, 1e6]), st.sampled_from([np.log1p, None]))
def test_counts_are_recovered_from_their_normalised_forms(seed, total, logged):
    counts = np.random.default_rng(seed).poisson(0.8, (30, 60))
    scaled = total * counts / counts.sum(axis=1, keepdims=True)
    assert np.array_equal(as_counts(logged(scaled) if logged else scaled), counts)


def test_measurements_are_no_counts():
    rng = np.random.default_rng(0)
    assert as_counts(rng.random((60, 40))) is None
    assert as_counts(np.maximum(rng.normal(size=(60, 40)), 0)) is None


@settings(max_examples=20, deadline=None, derandomize=True)
@given(st.integers(0, 10**6), st.integers(0, 5), st.sampled_from([(600, 40), (80, 300)]))
def test_what_stands_above_the_marchenko_pastur_edge_is_the_signal(seed, rank, shape):
    rng = np.random.default_rng(seed)
    table = rng.normal(size=(shape[0], rank)) @ rng.normal(size=(rank, shape[1]))
    table += rng.normal(size=shape)
    table -= table.mean(axis=0)
    for split in (split_even(table), split_uneven(table * rng.lognormal(0, 1, shape[1]), 0)):
        assert (split.signal if split else 0) == rank
