"""Other processors, systems and devices. No test here needs a GPU: PyTorch's answers are faked."""

import os
import subprocess
import sys
import tracemalloc
from types import SimpleNamespace

import h5py
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import scipy.sparse
from numpy.testing import assert_allclose, assert_array_equal
from shapes import codes, gaussian

import intdim
from intdim import runtime
from intdim.neighbors.stream.checkpoint import Checkpoint

X = gaussian()


def test_vector_code_follows_the_processor_that_numba_compiles_for():
    script = """
import numpy as np
from numba import njit
from intdim.neighbors.tiles import lanes
source, target = np.arange(99, dtype=np.int32), np.zeros(99, np.int32)
njit(lambda source, target: lanes.pack(source, 3, 0b1010, target, 0))(source, target)
assert target[:2].tolist() == [4, 6] and not lanes.WIDE
"""
    environment = {n: value for n, value in os.environ.items() if n != "NUMBA_CPU_FEATURES"}
    subprocess.run(
        [sys.executable, "-c", script], env=environment | {"NUMBA_ENABLE_AVX": "0"}, check=True
    )


def test_windows_is_asked_for_its_memory(monkeypatch):
    monkeypatch.delattr(os, "sysconf")
    memory = SimpleNamespace(virtual_memory=lambda: SimpleNamespace(total=3 * 10**9))
    monkeypatch.setitem(sys.modules, "psutil", memory)
    assert runtime._installed_memory.__wrapped__() == 3 * 10**9


@pytest.mark.parametrize("fault", ["OutOfMemoryError", "AcceleratorError"])
def test_the_processor_takes_over_unless_the_device_was_asked_for(monkeypatch, fault):
    torch = pytest.importorskip("torch")
    from intdim.neighbors import device

    class OnDevice(torch.Tensor):
        is_cuda = True

    def fail(*tensors):
        tries.append(None)
        raise getattr(torch, fault, RuntimeError)("CUDA error\nand advice")

    tries, tensor = [], torch.tensor(X).as_subclass(OnDevice)
    monkeypatch.setattr(device, "products", fail)
    found = intdim.nearest_neighbors(tensor, 10)
    assert tries
    assert_array_equal(found.indices, intdim.nearest_neighbors(X, 10).indices)
    with pytest.raises(intdim.InputError, match=r"failed: CUDA error\. Leave device"):
        intdim.nearest_neighbors(tensor, 10, device="cpu")


@pytest.mark.parametrize("fault", [TypeError, RuntimeError, NotImplementedError])
def test_a_build_without_out_dtype_gives_the_same_products(monkeypatch, fault):
    torch = pytest.importorskip("torch")
    from intdim.neighbors import device

    def reject(*tensors, out_dtype):
        raise fault

    halves = torch.tensor(X[:9]).half()
    expected = device.products(halves, halves)
    monkeypatch.setattr(torch, "mm", reject)
    assert device.products(SimpleNamespace(is_cuda=True, double=halves.double), halves).equal(
        expected
    )


def test_blocks_that_pytorch_keeps_count_as_free(monkeypatch):
    torch = pytest.importorskip("torch")
    from intdim.neighbors import device

    monkeypatch.setattr(torch.cuda, "mem_get_info", lambda device: (10, 1000))
    monkeypatch.setattr(torch.cuda, "memory_reserved", lambda device: 900)
    monkeypatch.setattr(torch.cuda, "memory_allocated", lambda device: 200)
    assert device.free_bytes("cuda") == 710


@pytest.mark.parametrize("options", [{}, {"memory": "100kB"}])
def test_sparse_dask_chunks(options):
    dask = pytest.importorskip("dask.array")
    points = np.where(X > 0, X, 0)
    chunks = dask.from_array(points, chunks=(300, 20)).map_blocks(scipy.sparse.csr_matrix)
    found = intdim.nearest_neighbors(chunks, 5, sample=40, **options)
    assert_allclose(found.distances, intdim.nearest_neighbors(points, 5, sample=40).distances)


def test_no_damaged_byte_in_a_checkpoints_directory_stops_a_search(tmp_path):
    checkpoint, lists = Checkpoint(tmp_path, "facts"), {"lists": np.arange(4)}
    checkpoint._saved_at = -np.inf
    checkpoint.offer(7, False, lists)
    (path,) = tmp_path.iterdir()
    whole = path.read_bytes()
    for place in range(whole.index(b"PK\x01\x02"), whole.index(b"PK\x01\x02") + 12):
        for bit in (1, 32, 64):
            path.write_bytes(whole[:place] + bytes([whole[place] ^ bit]) + whole[place + 1 :])
            resumed = checkpoint.resume()
            assert resumed is None or resumed[1]["lists"].tolist() == [0, 1, 2, 3]


@pytest.mark.parametrize("name", ["layers.npy", "layers.h5"])
def test_layers_are_streamed_within_the_budget(tmp_path, name):
    layers = np.random.default_rng(0).random((8000, 2, 50)).astype(np.float16)
    np.save(tmp_path / "layers.npy", layers)
    with h5py.File(tmp_path / "layers.h5", "w") as file:
        file["hidden"] = layers
    options = {"k": 10, "sample": 20}
    intdim.estimate_local(tmp_path / name, memory="400kB", **options)
    tracemalloc.start()
    found = intdim.estimate_local(tmp_path / name, memory="400kB", **options)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    expected = intdim.estimate_local(layers, **options)
    assert peak < layers.nbytes and found.findings == expected.findings
    assert_allclose(found.dimension, expected.dimension)
    assert_allclose(found.by_group[1].dimension, expected.by_group[1].dimension)
    assert "subsample" in codes(intdim.estimate(tmp_path / name, "pca", memory="400kB"))


def test_a_struct_column_is_no_obstacle_to_streaming(tmp_path):
    pq.write_table(pa.table({"v": list(X), "meta": [{"a": "x"}] * len(X)}), tmp_path / "t.parquet")
    with pytest.raises(intdim.InputError, match="sample=N"):
        intdim.estimate_local(tmp_path / "t.parquet", memory="50kB")
