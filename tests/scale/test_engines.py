import json
import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from shapes import codes, gaussian

import intdim
from intdim.neighbors import search

X = gaussian(5, n=2000, columns=16)
X[1500:1550] = X[:50]


def assert_same(found, expected):
    assert_array_equal(found.indices, expected.indices)
    assert_array_equal(found.distances, expected.distances)


@pytest.mark.parametrize("device", ["cpu", "cuda"])
@pytest.mark.parametrize(
    ("points", "options"),
    [
        (X, {"time_window": 3}),
        (X, {"metric": "cosine", "queries": X[:99]}),
        (np.round(X), {}),
        (np.vstack([X[:500], X[:500] + 1e4]), {}),
    ],
)
def test_the_device_gives_the_exact_lists(device, points, options):
    torch = pytest.importorskip("torch")
    if device == "cuda" and not torch.cuda.is_available():
        with pytest.raises(intdim.InputError, match="absent"):
            intdim.nearest_neighbors(points, 10, device=device)
        pytest.skip("no GPU")
    found = intdim.nearest_neighbors(points, 10, device=device, **options)
    assert_same(found, intdim.nearest_neighbors(points, 10, **options))


def test_the_bound_holds_when_sums_are_truncated_and_is_tight_enough(monkeypatch, request):
    torch = pytest.importorskip("torch")
    from intdim.neighbors import device

    def truncating(queries, tile):
        total = torch.zeros(len(queries), len(tile), dtype=torch.float64)
        for left, right in zip(queries.double().T, tile.double().T, strict=True):
            total = ((total + left[:, None] * right).view(torch.int64) & -(1 << 29)).view(
                torch.float64
            )
        return total.float()

    monkeypatch.setattr(device, "products", truncating)
    monkeypatch.setattr(device, "nearest_in_tiles", None)  # every list must be proven
    monkeypatch.setattr(device, "_CELLS_PER_TILE", 16 * 256)
    matmul = torch.backends.cuda.matmul
    request.addfinalizer(lambda: setattr(matmul, "allow_fp16_accumulation", False))
    matmul.allow_fp16_accumulation = True
    assert_same(*(intdim.nearest_neighbors(X[:700], 10, device=d) for d in ("cpu", None)))
    assert torch.backends.cuda.matmul.allow_fp16_accumulation


def test_approximate_search_is_close_repeatable_and_reported():
    pytest.importorskip("faiss")
    found, again = (intdim.estimate_local(X, k=20, approximate=True, n_jobs=n) for n in (1, 2))
    exact = intdim.estimate_local(X, k=20)
    assert found.dimension.mean() == pytest.approx(exact.dimension.mean(), rel=0.01)
    assert_array_equal(found.dimension, again.dimension)
    assert codes(found) - codes(exact) == {"approximate"}


@pytest.fixture(scope="module")
def client():
    distributed = pytest.importorskip("distributed")
    options = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": None}
    with (
        distributed.LocalCluster(host="127.0.0.1", **options) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
    ):
        yield client


def test_the_command_line_reaches_a_scheduler(client, tmp_path):
    np.save(tmp_path / "x.npy", X)
    line = f"estimate x.npy -m mle --sample 60 --json --scheduler {client.scheduler.address}"
    command = [sys.executable, "-m", "intdim", *line.split()]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, check=True)
    expected = intdim.estimate(X, "mle", sample=60).dimension
    assert json.loads(done.stdout)["dimension"] == pytest.approx(expected)


def test_workers_search_files_dask_arrays_and_points_in_memory(client, tmp_path, monkeypatch):
    import dask.array

    from intdim.tables.source import MappedShard

    np.save(tmp_path / "x.npy", X)
    options = {"sample": 60, "time_window": 2}
    expected = intdim.nearest_neighbors(X, 10, **options)
    monkeypatch.setattr(MappedShard, "read", None)  # in this process, and not in the workers
    monkeypatch.setattr(search, "_LEAST_PAIRS_TO_SHARE", 0)
    for data in (tmp_path / "x.npy", dask.array.from_array(X, chunks=(700, 9))):
        assert_same(intdim.nearest_neighbors(data, 10, client=client, **options), expected)
    assert_same(*(intdim.nearest_neighbors(X, 5, client=c) for c in (client, None)))


def test_the_default_at_each_point_takes_a_dask_array(client):
    import dask.array

    points = np.r_[gaussian(2, n=400, columns=8), gaussian(4, n=400, columns=8, seed=1) + 9]
    data = dask.array.from_array(points, chunks=(300, 8))
    found = intdim.estimate_local(data, sample=[0, 799], client=client)
    assert (found.method, list(found.dimension)) == ("auto", [2, 4])


def test_losing_a_worker_changes_nothing(client, tmp_path):
    import dask.array

    def die_once(block):
        import os

        if len(block) == 200 and not (tmp_path / "died").exists():
            (tmp_path / "died").touch()
            os._exit(1)
        return block

    data = dask.array.from_array(X, chunks=(600, 16)).map_blocks(die_once, meta=X[:0])
    found = intdim.nearest_neighbors(data, 10, queries=X[:40], client=client)
    assert (tmp_path / "died").exists()
    assert_same(found, intdim.nearest_neighbors(X, 10, queries=X[:40]))


def test_workers_share_out_many_sets(client):
    sets = [X[:60], X[60:120], X[:2], X[:500]]
    found, expected = (intdim.estimate_each(sets, "mle", k=9, client=c) for c in (client, None))
    assert found.to_dict() == expected.to_dict()
