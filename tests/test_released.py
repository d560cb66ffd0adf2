"""What version 0.1.0 stored still opens, and what its manual showed still runs.

The files in `released/` were written by that version, and are never made again.
"""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pages import ROOT, empty_folder, examples, run_page  # noqa: F401

import intdim
from intdim.benchmark.journal import Journal
from intdim.neighbors.stream import search

RELEASED = Path(__file__).with_name("released")
X = (np.arange(1600).reshape(400, 4) ** 3 % 1009).astype(float)
X[:, 0] += np.arange(400) / 8
X[7] = X[2]


@pytest.mark.parametrize(("name", "options"), [("neighbors", {}), ("sampled", {"sample": [9, 3]})])
def test_a_saved_search_opens_whole(name, options):
    path = RELEASED / f"{name}.npz"
    stored, fresh = intdim.Neighbors.load(path), intdim.nearest_neighbors(X[:60], 5, **options)
    assert_allclose(stored.distances, fresh.distances, 1e-14)
    for field in ("indices", "first_rows", "rows", "reference_size", "columns", "findings"):
        assert_array_equal(getattr(stored, field), getattr(fresh, field))
    expected = intdim.estimate_local(X[:60], k=5, **options).dimension
    assert_allclose(intdim.estimate_local(path).dimension, expected)


def test_a_checkpoint_is_resumed(monkeypatch):
    blocks, measure = [], search._Search.measure
    monkeypatch.setattr(search._Search, "measure", lambda *a: blocks.append(None) or measure(*a))
    folder, queries = shutil.copytree(RELEASED / "checkpoint", "checkpoint"), X[:3] + 0.5
    found = intdim.nearest_neighbors(X, 4, queries=queries, memory="20kB", checkpoint=folder)
    assert len(blocks) == 4  # of seven, three were saved
    assert_array_equal(found.indices, intdim.nearest_neighbors(X, 4, queries=queries).indices)


def test_benchmark_trials_open():
    path = Path(shutil.copy(RELEASED / "trials.jsonl", "trials.jsonl"))
    records = [json.loads(line) for line in path.read_text().splitlines()[1:]]
    done = Journal(path)._done
    assert len(records) == 2 and list(done) == [record["key"] for record in records]
    assert [o.estimate for o in done.values()] == [record["estimate"] for record in records]


def has_changed(page):
    """A page that still starts with the same examples runs them in its own test."""
    today = ROOT / page.relative_to(RELEASED / "examples").with_suffix(".md")
    then, now = ([text for *_, text in examples(p)] if p.exists() else [] for p in (page, today))
    return then != now[: len(then)]


@pytest.mark.parametrize(
    "page", sorted(filter(has_changed, RELEASED.glob("examples/**/*.txt"))), ids=lambda p: p.stem
)
def test_the_examples_of_its_manual_run(page, monkeypatch):
    run_page(page, monkeypatch)
