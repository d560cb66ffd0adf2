import json
import os
import pickle
import signal
import struct
import subprocess
import sys
import threading
import zipfile

import anndata
import h5py
import numpy as np
import pandas as pd
import pytest
import safetensors.numpy
import scipy.io
import scipy.sparse

import intdim
from intdim.readers import open_path
from intdim.readers.database import connect
from intdim.runtime import Runtime
from intdim.tables.convert import as_dataset

X = np.random.default_rng(0).integers(0, 100, (40, 5)).astype(np.float32)
Y = np.arange(40) % 3
FRAME = pd.DataFrame(X, columns=list("abcde")).assign(kind=[f"k{y}" for y in Y])
VECTORS = pd.DataFrame({"id": [f"d{i}" for i in range(40)], "tokens": Y, "vector": list(X)})


def write_vecs(path, dtype):
    path.write_bytes(b"".join(struct.pack("<i", 5) + row.astype(dtype).tobytes() for row in X))


def write_hdf5(path):
    with h5py.File(path, "w") as file:
        file.update(train=X, test=X[:4], neighbors=np.ones((4, 9), int), distances=np.ones((4, 9)))
        file.attrs["distance"] = "angular"


def write_h5ad(path):
    cells = anndata.AnnData(X, obs=FRAME[["kind"]].rename(index=lambda i: f"cell{i}"))
    cells.layers["counts"], cells.obsm["X_pca"] = scipy.sparse.csc_matrix(2 * X), X[:, :2]
    cells.write_h5ad(path)


def write_mat73(path):
    with h5py.File(path, "w", userblock_size=512) as file:
        file["run/X"], file["run/y"], file["run/note"] = X.T, Y[None], np.ones((9, 9), "u2")
        for name, kind in {"X": "single", "y": "int64", "note": "char"}.items():
            file["run"][name].attrs["MATLAB_class"] = np.bytes_(kind)
    with path.open("rb+") as stream:
        stream.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\x00\x02IM")


def write_arff(path):
    head = [f"@attribute {name} real" for name in "abcde"] + ["@attribute kind {k0, k1, k2}"]
    rows = FRAME.to_csv(header=False, index=False)
    path.write_text("\n".join(["@relation test", *head, "@data", rows]))


WRITERS = {
    "t.npy": lambda path: np.save(path, X),
    "t.npz": lambda path: np.savez(path, X=X, other=X[:3], y=Y),
    "sparse.npz": lambda path: scipy.sparse.save_npz(path, scipy.sparse.csc_array(X)),
    "t.parquet": FRAME.to_parquet,
    "lists.parquet": VECTORS.to_parquet,
    "t.jsonl": lambda path: FRAME.to_json(path, orient="records", lines=True),
    "lists.jsonl": lambda path: VECTORS.to_json(path, orient="records", lines=True),
    "t.xlsx": lambda path: FRAME.to_excel(path, startrow=2, startcol=1),
    "t.arff": write_arff,
    "t.hdf5": write_hdf5,
    "t.h5ad": write_h5ad,
    "t.mat": lambda path: scipy.io.savemat(path, {"run": {"y": Y, "points": X}}),
    "v73.mat": write_mat73,
    "t.safetensors": lambda path: safetensors.numpy.save_file({"hidden": X, "y": Y}, path),
    "t.fvecs": lambda path: write_vecs(path, "<f4"),
    "t.bvecs": lambda path: write_vecs(path, "u1"),
    "t.ivecs": lambda path: write_vecs(path, "<i4"),
    "t.fbin": lambda path: path.write_bytes(struct.pack("<ii", 40, 5) + X.tobytes()),
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("formats")
    for name, write in WRITERS.items():
        write(folder / name)
    return folder


def refuses(path, cause, **options):
    with pytest.raises(intdim.InputError, match=cause) as refusal:
        intdim.read(path, **options)
    assert path.name in str(refusal.value) and "\n" not in str(refusal.value)


@pytest.mark.parametrize("name", WRITERS)
def test_each_format_gives_the_points(folder, name):
    np.testing.assert_array_equal(intdim.read(folder / name), X)


@pytest.mark.parametrize("name", WRITERS)
def test_an_empty_cut_or_misnamed_file_is_refused(folder, tmp_path, name):
    path, whole = tmp_path / name, (folder / name).read_bytes()
    path.write_bytes(b"")
    refuses(path, "empty")
    path.write_bytes(whole[: len(whole) * 2 // 3 + 1])
    refuses(path, "cut short")
    path.write_bytes((folder / ("t.npy" if "parquet" in name else "t.parquet")).read_bytes())
    refuses(path, "rename it to")


@pytest.mark.parametrize("name", ["t.npz", "t.mat", "v73.mat", "t.safetensors"])
def test_a_vector_beside_the_points_is_a_label(folder, name):
    np.testing.assert_array_equal(intdim.read(folder / name).labels["y"], Y)


@pytest.mark.parametrize("name", ["t.npy", "t.fvecs", "t.fbin"])
def test_plain_binary_files_stay_on_disk(folder, name):
    assert isinstance(intdim.read(folder / name).values, np.memmap)


def test_keys(folder, tmp_path):
    assert intdim.read(folder / "t.hdf5", key="test").values.shape == (4, 5)
    assert intdim.read(folder / "t.hdf5").metric == "cosine"
    np.savez(tmp_path / "two.npz", first=X, second=X[:7])
    refuses(tmp_path / "two.npz", r"`key`: 'first' \(40 x 5\), 'second' \(7 x 5\)")
    refuses(tmp_path / "two.npz", "no array 'third'", key="third")
    refuses(folder / "t.npy", "`key` does not apply", key="X")


def test_single_cells(folder):
    layer = intdim.read(folder / "t.h5ad", key="counts")
    assert layer.values.format == "csr" and layer.labels[layer.id_column][3] == "cell3"
    np.testing.assert_array_equal(layer, 2 * X)
    reduced = intdim.read(folder / "t.h5ad", key="obsm/X_pca", exclude="kind")
    np.testing.assert_array_equal(reduced, X[:, :2])
    assert reduced.labels["kind"].tolist() == FRAME["kind"].tolist()


def test_bfloat16(tmp_path):
    header = json.dumps({"h": {"dtype": "BF16", "shape": [2, 2], "data_offsets": [0, 8]}}).encode()
    bits = struct.pack("<4H", 0x3F80, 0xC020, 0x0000, 0x4049)
    (tmp_path / "h.safetensors").write_bytes(struct.pack("<Q", len(header)) + header + bits)
    assert intdim.read(tmp_path / "h.safetensors").values.tolist() == [[1, -2.5], [0, 3.140625]]


class Trap:
    def __init__(self, path):
        self.path = str(path)

    def __reduce__(self):
        return open, (self.path, "w")


def test_pickles_are_never_loaded(tmp_path):
    objects = np.array([Trap(tmp_path / "sprung")] * 40)
    np.save(tmp_path / "t.npy", objects)
    np.savez(tmp_path / "t.npz", X=X, names=objects)
    (tmp_path / "t.pkl").write_bytes(pickle.dumps(objects))
    refuses(tmp_path / "t.npy", "pickle")
    refuses(tmp_path / "t.pkl", "pickle")
    refuses(tmp_path / "t.npz", "pickle", key="names")
    assert intdim.read(tmp_path / "t.npz").labels == {}
    assert not (tmp_path / "sprung").exists()


def test_pytorch_tensors_alone(tmp_path):
    torch = pytest.importorskip("torch")
    torch.save({"out": {"h": torch.tensor(X).bfloat16()}, "epoch": 3}, tmp_path / "t.pt")
    np.testing.assert_array_equal(intdim.read(tmp_path / "t.pt"), X)
    torch.save(Trap(tmp_path / "sprung"), tmp_path / "t.pt")
    refuses(tmp_path / "t.pt", "objects besides tensors")
    assert not (tmp_path / "sprung").exists()


def test_a_header_that_claims_terabytes(tmp_path):
    with (tmp_path / "t.npy").open("wb") as stream:
        header = {"descr": "<f8", "fortran_order": False, "shape": (10**10, 100)}
        np.lib.format.write_array_header_1_0(stream, header)
    with zipfile.ZipFile(tmp_path / "t.npz", "w") as archive:
        archive.write(tmp_path / "t.npy", "X.npy")
    (tmp_path / "t.fbin").write_bytes(struct.pack("<iif", 2**31 - 1, 1000, 0))
    with h5py.File(tmp_path / "t.h5", "w") as file:
        file.create_dataset("X", (10**10, 100), "f8", chunks=(10, 100))[0] = 1
    for name in ("t.npy", "t.npz", "t.fbin", "t.h5"):
        refuses(tmp_path / name, "claims")


def test_sparse_indices_out_of_range(tmp_path):
    parts = {"data": [1.0], "indices": [10**6], "indptr": [0, 1, 1]}
    np.savez(tmp_path / "t.npz", format="csr", shape=[2, 2], **parts)
    refuses(tmp_path / "t.npz", "damaged")


def test_json_types_come_from_every_row(tmp_path):
    rows = [{"a": i % 7, "in": {"b": i % 5}} for i in range(30_000)]
    rows += [{"a": 1.5, "in": {"b": "n/a"}}]
    (tmp_path / "t.jsonl").write_text("\n".join(map(json.dumps, rows)))
    table = intdim.read(tmp_path / "t.jsonl")
    assert table.columns == ("a", "in.b")
    np.testing.assert_array_equal(table.values[-2:], [[4, 4], [1.5, np.nan]])


@pytest.mark.parametrize("entry", ["null", '"n/a"'])
def test_missing_vectors_and_entries_are_nan(tmp_path, entry):
    (tmp_path / "t.jsonl").write_text(f'{{"v": [1, 2]}}\n{{"v": null}}\n{{"v": [{entry}, 3]}}\n')
    expected = [[1, 2], [np.nan, np.nan], [np.nan, 3]]
    np.testing.assert_array_equal(intdim.read(tmp_path / "t.jsonl"), expected)


def test_ctrl_c_inside_duckdb_is_not_taken_for_a_damaged_file():
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt), connect(Runtime(n_jobs=1)) as database:
        threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT)).start()
        database.sql("SELECT sum(random()) FROM range(3000000000)").fetchnumpy()
    signal.signal(signal.SIGINT, previous)


def test_a_missing_extra_is_named(folder, monkeypatch):
    monkeypatch.setitem(sys.modules, "h5py", None)
    refuses(folder / "t.hdf5", r"h5py.*pip install .*\[formats\]")


def test_tables_need_no_pandas(folder, tmp_path):
    pd.concat([FRAME] * 400).to_csv(tmp_path / "big.csv", index=False)
    script = """
import sys
sys.modules.update(pandas=None)
from pathlib import Path
import numpy as np
import intdim
from intdim.cli.rows import write_rows
for path in sys.argv[1:]:
    data = intdim.read(path)
    assert data.values.shape[1] == 5
result = intdim.LocalEstimate(method="", options={}, n_used=0, dimension=np.ones(40), bounds=None)
write_rows(Path("out.parquet"), result, data, None)
"""
    paths = ["big.csv", folder / "t.jsonl", folder / "t.parquet", folder / "lists.parquet"]
    subprocess.run([sys.executable, "-c", script, *paths], cwd=tmp_path, check=True)
    assert pd.read_parquet(tmp_path / "out.parquet")["id"].tolist() == VECTORS["id"].tolist()


@pytest.mark.parametrize("options", [{}, {"memory": "20kB", "sample": 50}])
def test_a_file_is_searched_in_the_metric_that_it_names(tmp_path, options):
    points = np.random.default_rng(0).normal(size=(400, 3))
    with h5py.File(tmp_path / "x.h5", "w") as file:
        file["train"], file.attrs["distance"] = points, "angular"
    for given, used in [(None, "cosine"), ("euclidean", "euclidean")]:
        result = intdim.estimate(tmp_path / "x.h5", "mle", metric=given, **options)
        expected = intdim.estimate(points, "mle", metric=used, **options)
        assert result.dimension == pytest.approx(expected.dimension)
        assert [finding.code for finding in result.findings] == ["file_metric"] * (given is None)


@pytest.mark.parametrize("late", [{}, {"n": 1.5}, {"extra": 2.0}, {"day": "unknown"}])
def test_the_last_of_many_json_records_counts(tmp_path, late):
    rng = np.random.default_rng(0)
    records = [{"x": x, "n": int(7 * x), "day": "2020-01-02"} for x in rng.random(50_000).tolist()]
    records[-1] |= late
    (tmp_path / "x.jsonl").write_text("\n".join(map(json.dumps, records)))
    expected = [value for name, value in records[-1].items() if name != "day"]
    assert np.asarray(intdim.read(tmp_path / "x.jsonl"))[-1].tolist() == expected


@pytest.mark.parametrize("index", [np.arange(40) % 8, pd.Index(np.arange(40) % 7 / 3, name="dose")])
def test_a_saved_index_is_no_feature(tmp_path, index):
    frame = pd.DataFrame(X, index, list("abcde"))
    frame.to_parquet(tmp_path / "t.parquet")
    frame.rename_axis(None).to_csv(tmp_path / "t.csv")
    frame.rename_axis(None).to_excel(tmp_path / "t.xlsx")
    for name in ("t.parquet", "t.csv", "t.xlsx"):
        assert intdim.read(tmp_path / name).columns == tuple("abcde")
    assert open_path(tmp_path / "t.parquet", Runtime(), 0).columns == tuple("abcde")
    assert as_dataset(pd.read_csv(tmp_path / "t.csv")).columns == tuple("abcde")


@pytest.mark.parametrize("orient", ["columns", "index", "split"])
def test_one_json_object_is_refused_with_the_remedy(tmp_path, orient):
    FRAME.to_json(tmp_path / "t.json", orient=orient)
    refuses(tmp_path / "t.json", 'orient="records"')


def test_the_sheet_is_the_only_one_with_numbers_and_never_a_smaller_one(tmp_path):
    def book(**sheets):
        with pd.ExcelWriter(tmp_path / "t.xlsx") as writer:
            for name, frame in sheets.items():
                frame.to_excel(writer, sheet_name=name, index=False)
        return tmp_path / "t.xlsx"

    notes = pd.DataFrame({"what": ["a", "b"], "meaning": ["width", "height"]})
    np.testing.assert_allclose(intdim.read(book(Notes=notes, Results=FRAME)), X)
    refuses(book(Results=FRAME, data=FRAME[:5]), "Several sheets")
