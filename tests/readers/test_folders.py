import gzip

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import scipy.io
import scipy.sparse
from PIL import Image

import intdim
from intdim.readers import open_path
from intdim.runtime import Runtime

X = np.random.default_rng(0).integers(0, 4, (60, 9)).astype(float)


def both_ways(path, **options):
    """The folder read whole, once it is clear that streaming gives the same."""
    whole, opened = intdim.read(path, **options), open_path(path, Runtime(), 0, **options)
    blocks = [block for piece in opened.values.pieces(25) for _, block in piece.blocks(7)]
    np.testing.assert_array_equal(np.vstack(blocks), whole)
    assert opened.findings == whole.findings and opened.labels.keys() == whole.labels.keys()
    for name, cells in whole.labels.items():
        np.testing.assert_array_equal(opened.labels[name][np.array([9, 2])], cells[[9, 2]])
    return whole


def save(table, path):
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.suffix == ".parquet":
        return pq.write_table(table, path)
    with pa.ipc.new_stream(path, table.schema) as stream:
        stream.write_table(table, 16)


@pytest.mark.parametrize("suffix", ["parquet", "arrow"])
def test_empty_parts_and_structs(tmp_path, suffix):
    images = [{"bytes": b"\xff" * 999, "path": f"{row}.png"} for row in range(60)]
    table = pa.table({"image": images, "out": [{"vector": row} for row in X.tolist()]})
    for number, part in {0: table[:0], 2: table[:20], 10: table[20:]}.items():
        save(part, tmp_path / f"part-{number}.{suffix}")
    for name in ("_SUCCESS", ".part-2.crc", "state.json", f"part-11.{suffix}"):
        (tmp_path / name).touch()
    data = both_ways(tmp_path)
    np.testing.assert_array_equal(data, X)
    assert data.labels[data.id_column][30] == "30.png"


@pytest.mark.parametrize("sparse_rows", [0, 30, 60])
def test_spark_vectors(tmp_path, sparse_rows):
    vectors = [
        {"type": 0, "size": 9, "indices": np.flatnonzero(row), "values": row[row > 0]}
        if place < sparse_rows
        else {"type": 1, "size": None, "indices": None, "values": row}
        for place, row in enumerate(X)
    ]
    save(pa.table({"label": [0.0, 1.0] * 30, "features": vectors}), tmp_path / "part-0.parquet")
    np.testing.assert_array_equal(both_ways(tmp_path), X)


def test_hive_partitions_are_labels_as_typed(tmp_path):
    for rows, place in ((X[:30], "v=1.1/site=a%2Fb"), (X[30:], "v=1.10/site=007")):
        save(pa.table({"e": list(rows)}), tmp_path / place / "part-0.parquet")
    data = both_ways(tmp_path)
    np.testing.assert_array_equal(data, X)
    assert data.labels["site"][[0, -1]].tolist() == ["a/b", "007"]
    assert list(intdim.estimate(tmp_path, "twonn", groups="v").by_group) == ["1.1", "1.10"]


@pytest.mark.parametrize("form", ["data/{}-00000-of-00001.parquet", "{}/data-0.arrow", "x_{}.npy"])
def test_splits_are_named_and_can_be_chosen(tmp_path, form):
    for split, rows in (("test", X[:20]), ("train", X[20:])):
        path = tmp_path / form.format(split)
        np.save(path, rows) if path.suffix == ".npy" else save(pa.table({"e": list(rows)}), path)
    data = both_ways(tmp_path)
    assert "'test', 'train'" in data.findings[0].message
    assert data.labels["split"].tolist() == ["test"] * 20 + ["train"] * 40
    train = both_ways(tmp_path, key="train")
    np.testing.assert_array_equal(train, X[20:])
    assert not train.findings


@pytest.mark.parametrize("suffix", ["csv", "csv.gz", "json"])
def test_parts_of_text(tmp_path, suffix):
    frame = pd.DataFrame(X + 0.5).add_prefix("x").assign(id=[f"{row:03}" for row in range(60)])
    for number, part in enumerate((frame[:0], frame[:59], frame[59:])):
        path = tmp_path / f"part-{number}.{suffix}"
        if suffix == "json":
            part.to_json(path, orient="records", lines=True)
        else:
            part.to_csv(path, index=False)
    data = intdim.read(tmp_path)
    np.testing.assert_array_equal(data, X + 0.5)
    assert data.labels["id"].tolist() == frame["id"].tolist()


def test_different_tables_are_not_joined(tmp_path):
    for name in "ab":
        save(pa.table({"x": X[:, 0], name: X[:, 1]}), tmp_path / f"{name}.parquet")
    with pytest.raises(intdim.InputError, match="not parts of one table"):
        intdim.read(tmp_path)


def test_images_are_points_and_their_folders_labels(tmp_path):
    pixels = np.random.default_rng(0).integers(0, 255, (12, 4, 5), np.uint8)
    for number, image in enumerate(pixels):
        (folder := tmp_path / ("cat" if number < 11 else "dog")).mkdir(exist_ok=True)
        Image.fromarray(image).save(folder / f"{number}.png")
    (tmp_path / "metadata.csv").write_text("file,caption\n")
    data = both_ways(tmp_path)
    np.testing.assert_array_equal(data, pixels.reshape(12, -1))
    assert data.labels["label"][-2:].tolist() == ["cat", "dog"]
    assert data.labels[data.id_column][10] == "cat/10.png"
    Image.fromarray(pixels[11]).convert("P").save(tmp_path / "dog" / "11.png")
    np.testing.assert_array_equal(intdim.read(tmp_path), np.repeat(data, 3, axis=1))
    Image.fromarray(pixels[11].T).save(tmp_path / "dog" / "11.png")
    with pytest.raises(intdim.InputError, match=r"11.png has 4 x 5 pixels and 0.png has 5 x 4"):
        intdim.read(tmp_path)


def test_deep_images_keep_their_depth(tmp_path):
    pixels = np.random.default_rng(0).integers(0, 2**16, (3, 4, 5), np.uint16)
    for number, image in enumerate(pixels):
        Image.fromarray(image).save(tmp_path / f"{number}.tif")
    np.testing.assert_array_equal(intdim.read(tmp_path), pixels.reshape(3, -1))


@pytest.mark.parametrize(("prefix", "end"), [("", ".gz"), ("GSM1_", "")])
def test_a_10x_folder_has_a_row_for_each_cell(tmp_path, prefix, end):
    opened = gzip.open if end else open
    with opened(matrix := tmp_path / f"{prefix}matrix.mtx{end}", "wb") as stream:
        scipy.io.mmwrite(stream, scipy.sparse.coo_array(X.T))
    kinds = ["Gene Expression"] * 8 + ["Antibody Capture"]
    genes = [f"ENS{gene}\tG{gene}\t{kind}" for gene, kind in enumerate(kinds)]
    for name, lines in (("features", genes), ("barcodes", [f"AC{cell}" for cell in range(60)])):
        with opened(tmp_path / f"{prefix}{name}.tsv{end}", "wt") as stream:
            stream.write("\n".join(lines))
    for path in (tmp_path, matrix):
        data = intdim.read(path)
        np.testing.assert_array_equal(data, X[:, :8])
        assert data.columns[1] == "G1" and data.labels[data.id_column][2] == "AC2"
        assert "Antibody Capture" in data.findings[0].message
