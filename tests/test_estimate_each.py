"""Many sets give what each gives alone."""

import threading
import time
import warnings

import numpy as np
import pytest
from numpy.testing import assert_allclose
from shapes import codes, cube, gaussian, lattice

import intdim
from intdim import InputError
from intdim.calls import estimate_each as module

RNG = np.random.default_rng(0)
BATCH = RNG.normal(size=(12, 50, 21))
PLAIN = gaussian(4, 61, 9)
ODD = {
    "plain": PLAIN,
    "float32, far from the origin": PLAIN.astype(np.float32) + 1000,
    "bytes": RNG.integers(256, size=(61, 30), dtype=np.uint8),
    "huge": PLAIN * 1e200,
    "tiny": PLAIN * 1e-170,
    "copies": np.r_[PLAIN[:50], PLAIN[:11]],
    "near-copies": np.r_[PLAIN[:50], PLAIN[:11] + 1e-7],
    "two far clusters": np.r_[PLAIN[:30], PLAIN[30:] + 1e4],
    "grid": lattice(8, 8) + 1,
    "path": np.cumsum(RNG.normal(size=(200, 8)), axis=0),
    "one large column": PLAIN * np.r_[1000, np.ones(8)],
    "curve": cube(1, 61),
    "large": gaussian(3, 700, 5),
    "nested lists": PLAIN.tolist(),
}


@pytest.mark.parametrize(
    ("method", "options"),
    [
        ("mle", {}),
        ("mle", {"k": 40, "metric": "cosine"}),
        ("mle", {"k": 8, "aggregate": "median"}),
        ("mom", {"k": 10, "order": 2}),
        ("pwm", {"k": 10}),
        ("ged", {"k": 10}),
        ("twonn", {"standardize": True}),
    ],
)
def test_each_set_gets_its_own_estimate_and_findings(method, options):
    many = intdim.estimate_each(ODD, method, **options)
    for place, (name, X) in enumerate(ODD.items()):
        if name in many.refused:
            with pytest.raises(InputError):
                intdim.estimate(X, method, **options)
            continue
        alone, found = intdim.estimate(X, method, **options), many.by_group[name]
        assert many.dimension[place] == found.dimension == pytest.approx(alone.dimension, 1e-9)
        for field in ("findings", "options", "settings", "n_used"):
            assert getattr(found, field) == getattr(alone, field), (name, field)
    assert len(many.refused) <= 1


def test_plain_small_sets_need_no_index_of_their_own(monkeypatch):
    monkeypatch.setattr(module._Job, "_alone", None)
    many = intdim.estimate_each(BATCH, "mle", k=10)
    assert_allclose(many.dimension, [intdim.estimate(X, "mle", k=10).dimension for X in BATCH])
    assert "12 sets" in str(many) and list(many.to_dict()["by_group"]) == list(map(str, range(12)))
    assert "<img" in many._repr_html_()


def test_their_intervals_cover_the_methods_mean():
    many = intdim.estimate_each(RNG.random((400, 96, 5)), "mle", k=20)
    intervals, mean = (
        [e.confidence_interval() for e in many.by_group.values()],
        many.dimension.mean(),
    )
    assert 0.9 < np.mean([i.low < mean < i.high for i in intervals]) < 0.99


def test_padding_is_left_out_wherever_it_lies():
    mask = np.arange(50) < np.arange(30, 42)[:, None]
    mask[::2] = mask[::2, ::-1]
    padded = np.where(mask[..., None], BATCH, np.nan)
    expected = [float(intdim.estimate(X[m], "mle", k=9)) for X, m in zip(BATCH, mask, strict=True)]
    assert_allclose(intdim.estimate_each(padded, "mle", k=9, mask=mask).dimension, expected)
    torch = pytest.importorskip("torch")
    tensor, ones = torch.tensor(padded, requires_grad=True), torch.tensor(mask).long()
    for sets in (tensor, list(tensor)):
        assert_allclose(intdim.estimate_each(sets, "mle", k=9, mask=ones).dimension, expected)


@pytest.mark.parametrize("method", ["auto", "mle"])
def test_a_bad_set_costs_only_its_own_answer(method):
    missing = BATCH[1].copy()
    missing[3, 2] = np.nan
    sets = [
        BATCH[0],
        missing,
        BATCH[2, :2],
        BATCH[3, :0],
        np.ones((50, 21)),
        "absent.npy",
        BATCH[4],
    ]
    many = intdim.estimate_each(iter(sets), method)
    assert many.dimension.mask.tolist() == [False, *[True] * 5, False]
    assert list(many.by_group) == [0, 6] and "Row 3, column 2" in many.refused[1]
    assert "group_left_out" in codes(many)


@pytest.mark.parametrize(
    ("sets", "options", "cause"),
    [
        (PLAIN, {}, "For one set, use estimate"),
        ([], {}, "no sets"),
        (BATCH, {"mask": np.ones((12, 49))}, "mask must"),
        (BATCH, {"mask": np.full((12, 50), 0.5)}, "mask must"),
        (BATCH, {"k": 50}, "No set has an estimate. For 0: Finding 50 neighbours"),
        (BATCH, {"metirc": "cosine"}, "Did you mean 'metric'"),
    ],
)
def test_refusals(sets, options, cause):
    with pytest.raises(InputError, match=cause):
        intdim.estimate_each(sets, "mle", **options)


def test_a_sequence_of_layers_is_not_read_as_a_few_points():
    for layers in (tuple(BATCH), list(BATCH), [BATCH[0], BATCH[1, :, :5]], (BATCH, BATCH)):
        with pytest.raises(InputError, match=r"estimate_each, or np.stack\(X, axis=1\)"):
            intdim.estimate(layers, "mle")
    images = list(PLAIN.reshape(61, 3, 3))
    assert float(intdim.estimate(images, "mle")) == float(intdim.estimate(PLAIN, "mle"))


def test_ph_on_a_short_text_barely_depends_on_the_seed():
    text = RNG.normal(size=(80, 12)) * RNG.lognormal(0, 0.3, (80, 1))
    found = [intdim.estimate(text, "ph", rng=seed).dimension for seed in range(8)]
    assert np.ptp(found) < 0.05 * np.mean(found)


def test_reading_files_on_threads_leaves_the_warning_filters_as_they_were(tmp_path, monkeypatch):
    from intdim.readers import npy

    paths = [tmp_path / "first.npy", tmp_path / "second.npy"]
    for path in paths:
        np.save(path, gaussian(2, 100, 3))
    intdim.estimate(paths[0], "twonn")
    before, load, both_inside = list(warnings.filters), npy.load, threading.Barrier(2, timeout=20)
    entered = []

    def first_in_first_out(*arguments):
        entered.append(threading.get_ident())
        both_inside.wait()
        time.sleep(0.1 * entered.index(threading.get_ident()))
        return load(*arguments)

    monkeypatch.setattr(npy, "load", first_in_first_out)
    intdim.estimate_each(paths, "twonn", n_jobs=2)
    assert len(set(entered)) == 2
    assert warnings.filters == before
