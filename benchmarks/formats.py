"""Time `intdim.read` against the bare library calls that give the same matrix, one row per point.

Usage: python benchmarks/formats.py [ROWS] [--cpu]
With --cpu, processor time is measured, which other work on the machine disturbs less.
"""

import sys
import tempfile
import time
import warnings
from pathlib import Path

import arff
import h5py
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.feather
import pyarrow.parquet
import rdata
import scipy.io
import scipy.io.wavfile
import scipy.sparse
from PIL import Image
from sklearn.datasets import dump_svmlight_file, load_svmlight_file
from timing import print_header, print_row

import intdim

COLUMNS, PARTS = 16, 8
#: Each image is a file, so a twentieth as many are read.
IMAGE_SHARE = 20


def columns_as_matrix(table):
    return np.column_stack([column.to_numpy() for column in table.columns])


def list_as_matrix(table):
    return table["v"].combine_chunks().flatten().to_numpy().reshape(len(table), -1)


def lists(points):
    return pa.table({"v": pa.FixedSizeListArray.from_arrays(points.ravel(), points.shape[1])})


def frame(points):
    return pd.DataFrame(points).add_prefix("x")


def counts(points):
    return scipy.sparse.csr_array(np.floor(points * 10) * (points > 0.5))


def write_parts(path, points):
    path.mkdir()
    for number, part in enumerate(np.array_split(points, PARTS)):
        pa.parquet.write_table(lists(part), path / f"part-{number}.parquet")


def write_10x_folder(path, points):
    path.mkdir()
    scipy.io.mmwrite(path / "matrix.mtx", counts(points).T.tocoo(), field="integer")
    np.savetxt(path / "barcodes.tsv", np.arange(len(points)), "AC%09d-1")
    np.savetxt(path / "features.tsv", np.arange(COLUMNS), "G%d")


def read_10x_folder(path):
    names = [pd.read_csv(path / f"{name}.tsv", header=None) for name in ("barcodes", "features")]
    return scipy.io.mmread(path / "matrix.mtx").T.tocsr().astype(np.float32), names


def write_10x_hdf5(path, points):
    matrix = counts(points).astype(np.int32)
    with h5py.File(path, "w") as file:
        for name in ("data", "indices", "indptr"):
            file.create_dataset(f"matrix/{name}", data=getattr(matrix, name), compression="gzip")
        file["matrix/shape"] = points.shape[::-1]
        file["matrix/barcodes"] = np.arange(len(points)).astype("S18")


def read_10x_hdf5(path):
    with h5py.File(path) as file:
        parts = {name: array[()] for name, array in file["matrix"].items()}
    stored = parts["data"].astype(np.float32), parts["indices"], parts["indptr"]
    return scipy.sparse.csr_array(stored, parts["shape"][::-1]), parts["barcodes"].astype(str)


def write_arff(path, points):
    head = "".join(f"@attribute x{column} numeric\n" for column in range(COLUMNS))
    np.savetxt(path, points, "%g", ",", header=f"@relation x\n{head}@data", comments="")


def read_arff(path):
    with path.open() as stream:
        return np.array(arff.load(stream)["data"])


def write_wav(path, points):
    scipy.io.wavfile.write(path, 44100, np.int16(points * 3e4))


def read_wav(path):
    return scipy.io.wavfile.read(path)[1].astype(np.float32)


def write_images(path, points):
    path.mkdir()
    for number, row in enumerate(points[::IMAGE_SHARE]):
        Image.fromarray(np.uint8(255 * np.kron(np.outer(row, row), np.ones((2, 2))))).save(
            path / f"{number}.png"
        )


def read_images(path):
    return np.array([np.asarray(Image.open(file)).ravel() for file in sorted(path.iterdir())])


#: How to write each file, and how its library reads it.
CASES = {
    "columns.feather": (
        lambda path, points: frame(points).to_feather(path),
        lambda path: columns_as_matrix(pa.feather.read_table(path)),
    ),
    "vectors.feather": (
        lambda path, points: pa.feather.write_feather(lists(points), path),
        lambda path: list_as_matrix(pa.feather.read_table(path)),
    ),
    "columns.parquet": (
        lambda path, points: frame(points).to_parquet(path),
        lambda path: columns_as_matrix(pa.parquet.read_table(path)),
    ),
    "parquet-parts": (write_parts, lambda path: list_as_matrix(pa.parquet.read_table(path))),
    "counts.mtx": (
        lambda path, points: scipy.io.mmwrite(path, counts(points)),
        lambda path: scipy.io.mmread(path).tocsr(),
    ),
    "10x-folder": (write_10x_folder, read_10x_folder),
    "10x.h5": (write_10x_hdf5, read_10x_hdf5),
    "matrix.rds": (rdata.write_rds, lambda path: np.ascontiguousarray(rdata.read_rds(path))),
    "frame.rda": (
        lambda path, points: rdata.write_rda(path, {"x": frame(points)}),
        lambda path: np.ascontiguousarray(rdata.read_rda(path)["x"]),
    ),
    "rows.libsvm": (
        lambda path, points: dump_svmlight_file(counts(points), points[:, 0] > 0.5, str(path)),
        load_svmlight_file,
    ),
    "rows.arff": (write_arff, read_arff),
    "channels.wav": (write_wav, read_wav),
    "stereo.wav": (lambda path, points: write_wav(path, points[:, :2]), read_wav),
    "images": (write_images, read_images),
}


def main(rows: int, clock) -> None:
    warnings.simplefilter("ignore")
    points = np.random.default_rng(0).random((rows, COLUMNS))
    print_header("File", "Library, s", "intdim.read, s", "Ratio")
    with tempfile.TemporaryDirectory() as folder:
        for name, (write, bare) in CASES.items():
            write(path := Path(folder, name), points)
            times: dict = {bare: [], intdim.read: []}
            while len(times[bare]) < 3 or (len(times[bare]) < 25 and sum(times[bare]) < 1):
                for read, taken in times.items():
                    started = clock()
                    read(path)
                    taken.append(clock() - started)
            theirs, own = map(min, times.values())
            print_row(name, theirs, own, own / theirs)


if __name__ == "__main__":
    sizes = [int(argument) for argument in sys.argv[1:] if argument.isdigit()]
    main(*sizes or [300_000], time.process_time if "--cpu" in sys.argv else time.perf_counter)
