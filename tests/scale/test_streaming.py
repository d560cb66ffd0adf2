import errno
import sys

import h5py
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from shapes import codes, gaussian

import intdim
from intdim import InputError, Neighbors
from intdim.cli import main
from intdim.neighbors.stream import checkpoint, search

SMALL = {"memory": "150kB"}
X = gaussian(n=1500, columns=8)
X[900:950], X[1400:1420] = X[:50], X[100:120] + 1e-7
BYTES = np.random.default_rng(0).integers(0, 3, (1500, 8), np.uint8)


def assert_same(found, expected):
    assert_array_equal(found.indices, expected.indices)
    assert_allclose(found.distances, expected.distances, rtol=1e-13, atol=1e-15)
    assert (found.findings, found.reference_size) == (expected.findings, expected.reference_size)


@pytest.mark.parametrize("points", [X, BYTES], ids=["copies", "ties"])
@pytest.mark.parametrize("options", [{}, {"time_window": 30}, {"metric": "manhattan"}], ids=str)
def test_sampled_rows_get_their_lists_in_the_whole(points, options):
    found = intdim.nearest_neighbors(points, 12, sample=300, **SMALL, **options)
    whole = intdim.nearest_neighbors(points, 12, **options)
    assert_array_equal(found.indices, whole.indices[found.rows])
    assert_same(found, intdim.nearest_neighbors(points, 12, sample=300, **options))


def test_cosine_copies_and_missing_rows_count_as_in_memory():
    points = X[:1400].copy()
    points[1000:1050], points[300:700, 2] = 4 * points[60:110], np.nan
    options = {"sample": 200, "metric": "cosine", "drop_missing": True}
    assert_same(*(intdim.nearest_neighbors(points, 9, **options, **m) for m in (SMALL, {})))


@pytest.mark.parametrize("name", ["a.npy", "a.bvecs", "a.h5", "a.parquet", "shards"])
def test_each_format_streams(tmp_path, name):
    np.save(tmp_path / "a.npy", np.asfortranarray(BYTES))
    np.hstack([np.tile(np.uint8([8, 0, 0, 0]), (1500, 1)), BYTES]).tofile(tmp_path / "a.bvecs")
    with h5py.File(tmp_path / "a.h5", "w") as file:
        file["train"] = BYTES
    pq.write_table(pa.table({"v": list(BYTES)}), tmp_path / "a.parquet", row_group_size=400)
    (tmp_path / "shards").mkdir()
    for number, part in enumerate(np.array_split(BYTES, 12)):
        np.save(tmp_path / "shards" / f"part-{number}.npy", part)
    found = intdim.nearest_neighbors(tmp_path / name, 10, queries=BYTES[:40], **SMALL)
    assert_same(found, intdim.nearest_neighbors(BYTES, 10, queries=BYTES[:40]))
    with pytest.raises(InputError, match="sample=N"):
        intdim.estimate_local(tmp_path / name, **SMALL)


@pytest.mark.parametrize("method", [m.name for m in intdim.list_methods() if m.local])
def test_local_methods_agree_with_memory_or_refuse(method):
    options = {"sample": np.arange(90, 130)}
    try:
        found = intdim.estimate_local(X, method, **options, **SMALL)
    except InputError:
        assert method not in ("mle", "mom", "pwm", "ged", "rv", "tle")
        return
    expected = intdim.estimate_local(X, method, **options)
    assert_allclose(found.dimension, expected.dimension, rtol=1e-9)
    assert found.findings == expected.findings


def test_radius_and_pooling_agree_with_memory():
    found, expected = (intdim.estimate(X, "mle", radius=1, sample=50, **m) for m in (SMALL, {}))
    assert found.to_dict() == expected.to_dict()


def test_standardizing_and_the_advice_to_do_so_agree_with_memory(tmp_path):
    points = X * [1e4, 1, 1, 1, 1, 1, 1, 1]
    np.save(tmp_path / "x.npy", points)
    for options in (
        {"sample": 40},
        {"queries": points[:20, :7], "standardize": True, "exclude": 7},
    ):
        found, expected = (
            intdim.estimate_local(tmp_path / "x.npy", "mle", **options, **m) for m in (SMALL, {})
        )
        assert_allclose(found.dimension, expected.dimension, rtol=1e-9)
        assert codes(found) == codes(expected)


def test_a_set_that_is_mostly_copies_is_still_searched():
    found = intdim.estimate_local(np.tile(X[:300], (10, 1)), k=5, sample=20, **SMALL)
    assert found.n_used == 300


def test_auto_takes_a_part_and_says_so():
    found = intdim.estimate(X, **SMALL)
    assert "subsample" in codes(found) and found.dimension == pytest.approx(3, rel=0.1)


def test_a_bad_row_is_named_by_its_place_in_the_whole():
    points = X.copy()
    points[1234, 5] = np.nan
    with pytest.raises(InputError, match="Row 1234, column 5"):
        intdim.estimate_local(points, sample=10, **SMALL)


@pytest.mark.parametrize(
    "option", [{"memory": "lots"}, {"sample": 0}, {"sample": [1500]}, {"client": 3}], ids=str
)
def test_bad_options_are_refused(option):
    with pytest.raises(InputError, match=next(iter(option))):
        intdim.estimate_local(X, **option)


def test_a_stopped_search_resumes_and_a_changed_input_starts_afresh(tmp_path, monkeypatch):
    monkeypatch.setattr(checkpoint, "SECONDS_BETWEEN", 0)
    measure, blocks = search._Search.measure, []

    def stop_at_fifth(*arguments):
        blocks.append(None)
        if len(blocks) == 5:
            raise KeyboardInterrupt
        return measure(*arguments)

    monkeypatch.setattr(search._Search, "measure", stop_at_fifth)
    options = {"queries": X[:30], "checkpoint": tmp_path / "c"} | SMALL
    with pytest.raises(KeyboardInterrupt):
        intdim.nearest_neighbors(X, 10, **options)
    for points, calls in ((X, 5 + 4), (X[::-1], 9 + 8)):  # of eight blocks, four were saved
        found = intdim.nearest_neighbors(points, 10, **options)
        assert_same(found, intdim.nearest_neighbors(points, 10, queries=X[:30]))
        assert len(blocks) == calls


def test_a_saved_search_survives_a_full_disk_and_damage_is_refused(tmp_path, monkeypatch):
    lists, path = intdim.nearest_neighbors(X, 20), tmp_path / "search.npz"
    lists.save(path)

    def fill_disk(stream, **arrays):
        stream.write(b"half")
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(np, "savez", fill_disk)
    with pytest.raises(InputError, match="No space left"):
        lists.save(path)
    assert list(tmp_path.iterdir()) == [path]
    assert_same(Neighbors.load(path), lists)
    assert intdim.estimate(path, "mle").dimension == intdim.estimate(lists, "mle").dimension
    path.write_bytes(path.read_bytes()[:5000])
    with pytest.raises(InputError, match="damaged"):
        Neighbors.load(path)


def test_the_command_streams_names_its_rows_and_tidies_up(tmp_path, monkeypatch):
    monkeypatch.setattr(checkpoint, "SECONDS_BETWEEN", 0)
    monkeypatch.chdir(tmp_path)
    np.save("x.npy", X)
    command = "intdim local x.npy --sample 30 --memory 150kB -o out.csv"
    monkeypatch.setattr(sys, "argv", command.split())
    with pytest.raises(SystemExit, match="0"):
        main()
    table, expected = (
        np.loadtxt("out.csv", delimiter=",", skiprows=1),
        intdim.estimate_local(X, sample=30),
    )
    assert_array_equal(table[:, 0], expected.options["sample"])
    assert_allclose(table[:, 1], expected.dimension)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["out.csv", "x.npy"]
