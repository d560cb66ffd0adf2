"""Formats that can hold the points in more than one way."""

import struct
import sys

import anndata
import h5py
import numpy as np
import pandas as pd
import pytest
import rdata
import scipy.io
import scipy.io.wavfile
import scipy.sparse
from numpy.testing import assert_array_equal

import intdim
from intdim.tables.convert import as_dataset

X = np.random.default_rng(0).integers(0, 5, (40, 6)).astype(float)


def refuses(path, cause, **options):
    with pytest.raises(intdim.InputError, match=cause):
        intdim.read(path, **options)


def single_cells():
    cells = anndata.AnnData(scipy.sparse.csr_matrix(X), obsm={"X_umap": X[:, :2]})
    cells.obs["kind"], cells.layers["counts"], cells.raw = ["a", "b"] * 20, 2 * X, cells
    return cells[:, :4].copy()


def test_anndata_is_known_by_any_name(tmp_path):
    single_cells().write_h5ad(tmp_path / "cells.h5")
    assert_array_equal(intdim.read(tmp_path / "cells.h5"), X[:, :4])
    anndata.AnnData(obs=single_cells().obs, obsm={"X_umap": X}).write_h5ad(tmp_path / "map.h5ad")
    refuses(tmp_path / "map.h5ad", "no matrix X.*obsm/X_umap")


@pytest.mark.parametrize("is_backed", [False, True])
def test_each_matrix_of_an_anndata_object(tmp_path, is_backed):
    single_cells().write_h5ad(tmp_path / "cells.h5ad")
    cells = anndata.read_h5ad(tmp_path / "cells.h5ad", backed="r" if is_backed else None)
    for key, matrix in {
        None: X[:, :4],
        "raw": X,
        "counts": 2 * X[:, :4],
        "X_umap": X[:, :2],
    }.items():
        assert_array_equal(data := as_dataset(cells, key=key), matrix)
        assert data.labels["kind"][1] == "b"
    assert intdim.estimate(cells, "pca", key="X_umap").dimension == 2
    assert_array_equal(as_dataset(cells.raw), X)
    assert_array_equal(as_dataset(cells[:10]), X[:10, :4])


@pytest.mark.parametrize(("group", "genes"), [("matrix", "features/name"), ("mm10", "gene_names")])
def test_10x_hdf5_has_a_row_for_each_cell(tmp_path, group, genes):
    square = X[:6]
    counts = scipy.sparse.csc_array(square.T)
    with h5py.File(tmp_path / "t.h5", "w") as file:
        parts = {name: getattr(counts, name) for name in ("data", "indices", "indptr", "shape")}
        names = np.array(list("abcdef"), "S")
        file.create_group(group).update(parts | {"barcodes": names, genes: names[::-1]})
    data = intdim.read(tmp_path / "t.h5")
    assert_array_equal(data, square)
    assert data.columns[0] == "f" and data.labels[data.id_column][0] == "a"


def test_loom_has_a_row_for_each_cell(tmp_path):
    with h5py.File(tmp_path / "t.loom", "w") as file:
        file.update({"matrix": X.T, "col_attrs/CellID": np.arange(40), "col_attrs/umap": X})
    assert_array_equal(intdim.read(tmp_path / "t.loom"), X)


def test_links_are_followed_or_named(tmp_path):
    with h5py.File(tmp_path / "other.h5", "w") as file:
        file["run/7/out"], file["run/loop"] = X, h5py.SoftLink("/run")
        file["latest"] = h5py.SoftLink("/run/7/out")
    assert_array_equal(intdim.read(tmp_path / "other.h5"), X)
    with h5py.File(tmp_path / "t.h5", "w") as file:
        file["data"], file["calibration"] = h5py.ExternalLink("other.h5", "latest"), np.eye(3)
    assert_array_equal(intdim.read(tmp_path / "t.h5"), X)
    (tmp_path / "other.h5").unlink()
    refuses(tmp_path / "t.h5", "'data' is a link to 'other.h5', which is missing")
    assert_array_equal(intdim.read(tmp_path / "t.h5", key="calibration"), np.eye(3))


@pytest.mark.parametrize("stored", [np.bytes_("angular"), np.array([b"Angular"]), "cosine"])
def test_the_metric_is_found_however_it_is_stored(tmp_path, stored):
    with h5py.File(tmp_path / "t.h5", "w") as file:
        file["train"], file.attrs["distance"] = X, stored
    assert intdim.read(tmp_path / "t.h5").metric == "cosine"


def test_a_pandas_store_keeps_every_column_of_numbers(tmp_path):
    blocks = {"ac": X[:, [0, 2]], "b": X[:, [1]].astype(int), "w": X[:, [3]].astype(int)}
    with h5py.File(tmp_path / "t.h5", "w") as file:
        frame = file.create_group("df")
        frame.attrs.update(pandas_type=np.bytes_("frame"), nblocks=4)
        frame.update(axis0=np.array(list("abcwn"), "S"), axis1=np.arange(40))
        for number, (names, values) in enumerate((blocks | {"n": np.zeros(1, "u1")}).items()):
            frame[f"block{number}_items"] = np.array(list(names), "S")
            frame[f"block{number}_values"] = values
        frame["block2_values"].attrs["value_type"] = np.bytes_("datetime64[ns, UTC]")
    data = intdim.read(tmp_path / "t.h5")
    assert_array_equal(data, X[:, :3])
    assert "'n'" in data.findings[0].message and data.labels["w"].dtype.kind == "M"


def test_a_filter_that_is_not_installed_is_named(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "hdf5plugin", None)
    monkeypatch.setattr(h5py.h5z, "filter_avail", lambda number: number < 256)
    with h5py.File(tmp_path / "t.h5", "w") as file:
        options = {"chunks": X.shape, "compression": 32001, "allow_unknown_filter": True}
        file.create_dataset("X", X.shape, "f8", **options).id.write_direct_chunk((0, 0), b"0" * 99)
    refuses(tmp_path / "t.h5", "Blosc.*pip install hdf5plugin")


def test_matlabs_own_workspace_is_not_data(tmp_path):
    def saved(**variables):
        """MATLAB stores the contents of its objects in a variable without a name."""
        scipy.io.savemat(path := tmp_path / "t.mat", variables | {"w": np.ones((1, 99), "u1")})
        name = struct.pack("<HH", 1, 1) + b"w\0\0\0"
        path.write_bytes(path.read_bytes().replace(name, struct.pack("<II", 1, 0)))
        assert "__function_workspace__" in scipy.io.loadmat(path)
        return path

    assert_array_equal(intdim.read(saved(series=X[:, 0])), X[:, :1])
    refuses(saved(), "MATLAB objects.*table2array")


def test_r_matrices_and_frames(tmp_path):
    frame = pd.DataFrame(X, columns=list("abcdef")).assign(
        kind=pd.Categorical([1, 2] * 20).rename_categories(str)
    )
    rdata.write_rds(tmp_path / "frame.rds", frame)
    data = intdim.read(tmp_path / "frame.rds")
    assert_array_equal(data, X)
    assert data.columns == tuple("abcdef") and data.labels["kind"][1] == "2"
    rdata.write_rda(tmp_path / "t.RData", {"fit": {"m": X, "y": X[:, 0]}}, compression="xz")
    assert_array_equal(data := intdim.read(tmp_path / "t.RData"), X)
    assert_array_equal(data.labels["y"], X[:, 0])


@pytest.mark.parametrize("name", ["a9a", "t.txt", "t.libsvm"])
def test_libsvm(tmp_path, name):
    (tmp_path / name).write_text("# made up\n1 qid:3 1:0.5 3:-1e-3\n-1 qid:4 2:4 # note\n")
    data = intdim.read(tmp_path / name)
    assert_array_equal(data, [[0.5, 0, -1e-3], [0, 4, 0]])
    assert {n: v.tolist() for n, v in data.labels.items()} == {"label": [1, -1], "qid": [3, 4]}


@pytest.mark.parametrize(
    "rows",
    [
        "1.5,'é, x',2020-01-02,'très bon',2\n% note\n?,b,2020-01-03,mal,0",
        "{0 1.5, 1 'é, x', 2 2020-01-02, 4 2}\n{0 ?, 1 b, 3 mal}",
    ],
    ids=["dense", "sparse"],
)
def test_all_of_arff(tmp_path, rows):
    header = """% A comment
        @RELATION two words
        @attribute 'größe (cm)'\tinteger [0, 9]
        @ATTRIBUTE\tnote STRING
        @attribute day date "yyyy-MM-dd"
        @attribute "the class" {'très bon', mal}
        @attribute n real
        @data
    """
    (tmp_path / "t.arff").write_text(header + rows, encoding="utf-8")
    data = intdim.read(tmp_path / "t.arff")
    assert_array_equal(data, [[1.5, 2], [np.nan, 0]])
    assert data.columns == ("größe (cm)", "n") and data.labels["note"][0] == "é, x"
    assert data.labels["the class"].tolist() == ["très bon", "mal"]


def test_sound_and_matrix_market(tmp_path):
    scipy.io.wavfile.write(tmp_path / "t.wav", 8000, X[:, :2].astype(np.int16))
    assert_array_equal(intdim.read(tmp_path / "t.wav"), X[:, :2])
    (tmp_path / "t.wav").write_bytes((tmp_path / "t.wav").read_bytes()[:-40])
    refuses(tmp_path / "t.wav", "cut short")
    scipy.io.mmwrite(tmp_path / "t.mtx", scipy.sparse.coo_array(X))
    assert_array_equal(intdim.read(tmp_path / "t.mtx"), X)
    assert_array_equal(intdim.read(tmp_path / "t.mtx", feature_axis=0), X.T)


ATOM = "ATOM      1  CA  GLY A   1       0.752  -3.430   1.843  1.00  0.00           C\n"
FP8 = b'{"h":{"dtype":"F8_E4M3","shape":[2,2],"data_offsets":[0,4]}}'


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("t.xyz", b"2\nframe 0\nC 0.1 0.2 0.3\nO 1.0 1.0 -1.5\n" * 9, "XYZ.*how-to/molecules"),
        ("t.txt", f"MODEL        1\n{ATOM * 9}".encode(), "PDB.*how-to/molecules"),
        ("t.xtc", b"\0\0\x07\xcb\xff", "molecular.*how-to/molecules"),
        ("t.dat", b"CDF\x01\0\0\0\xff", "NetCDF.*xarray"),
        ("t.nc", b"\x89HDF\r\n\x1a\n", "NetCDF.*xarray"),
        ("t.html", b'<table border="1">\n<td>1.5</td>\n', "HTML table.*read_html"),
        ("t.txt", b'<?xml version="1.0"?>\n<x>1.5</x>\n', "XML.*read_xml"),
        ("t.png", b"\x89PNG\r\n", "one image.*folder"),
        ("t.safetensors", struct.pack("<Q", len(FP8)) + FP8 + bytes(4), r"FP8.*float\(\)"),
        ("t.txt", b"ACGT\nTTGACC\nGGA\nCAT\n", 'holds text.*metric="precomputed"'),
        ("t.txt", b"1 5\n2 6 9\n1 3 4 8\n7\n2 3 4 5 6\n", "unequal length.*jaccard"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_not_read_is_refused_by_its_true_name(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    refuses(tmp_path / name, cause)


def test_a_point_cloud_named_xyz_is_a_table(tmp_path):
    np.savetxt(tmp_path / "t.xyz", X[:, :3])
    assert_array_equal(intdim.read(tmp_path / "t.xyz"), X[:, :3])


def test_rs_dates_series_and_sparse_matrices(tmp_path):
    def of_class(name, **attributes):
        tags = "".join(f"1026\n1\n262153\n{len(n)}\n{n}\n{v}" for n, v in attributes.items())
        return f"{tags}1026\n1\n262153\n5\nclass\n{texts(name)}254\n"

    def texts(*words):
        return f"16\n{len(words)}\n" + "".join(f"262153\n{len(word)}\n{word}\n" for word in words)

    def vector(kind, *numbers):
        return "".join(f"{number}\n" for number in (kind, len(numbers), *numbers))

    def read(stored):
        """From R's text serialization, where 13 starts integers, 14 floats, and +768 a class."""
        (tmp_path / "t.rds").write_text(f"A\n2\n262144\n131840\n{stored}")
        return intdim.read(tmp_path / "t.rds")

    days = vector(782, 3, 1, 7) + of_class("Date")
    waits = vector(782, 1, 2, 9) + of_class("difftime", units=texts("mins"))
    names = {"names": texts("x", "day", "wait"), "row.names": vector(13, 1, 2, 3)}
    data = read(f"787\n3\n{vector(14, 5, 2, 4)}{days}{waits}{of_class('data.frame', **names)}")
    assert data.columns == ("x",) and data.labels["day"][0] == np.datetime64("1970-01-04")
    assert data.labels["wait"][2] == np.timedelta64(9, "m")
    series = vector(782, *range(6)) + of_class("ts", dim=vector(13, 3, 2))
    assert_array_equal(read(series), [[0, 3], [1, 4], [2, 5]])
    slots = {"i": vector(13, 2), "p": vector(13, 0, 0, 1), "Dim": vector(13, 3, 2)}
    sparse = "66329\n" + of_class("dgCMatrix", **slots, x=vector(14, 7))
    assert_array_equal(read(sparse), [[0, 0], [0, 0], [0, 7]])
