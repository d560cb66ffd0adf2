import gzip
import json
import os

import duckdb
import numpy as np
import pandas as pd
import pytest

import intdim
from intdim.readers import _limits, _scan, open_path
from intdim.runtime import Runtime

X = np.random.default_rng(0).random((30, 2))
TABLE = "a,b\n" + "".join(f"{a},{b}\n" for a, b in X) * 10


@pytest.mark.parametrize(
    ("limit", "name", "text"),
    [
        ("LINES_ABOVE_TABLE", "t.csv", "\n" * 2000 + TABLE),
        ("LINES_WITHOUT_DATA", "t.csv", TABLE + "\n" * 9000),
        ("LINES_WITHOUT_DATA", "t.csv", TABLE + ",\n" * 9000),
        ("LINES_WITHOUT_DATA", "t.arff", "\n" * 2000),
        ("ABSENT_JSON_CELLS", "t.jsonl", "".join(f'{{"k{i}": 1}}\n' for i in range(300))),
        ("LINE_CHARACTERS", "t.csv", TABLE + "1," * 2000 + "\n"),
        ("COLUMNS", "t.csv", "1," * 1500),
        ("COLUMNS", "t.csv", "1, " * 9000),
        ("JSON_FIELDS", "t.jsonl", "".join(f'{{"in": {{"k{i}": 1}}}}\n' for i in range(3000))),
    ],
    ids=lambda value: value if len(value) < 30 else "",
)
def test_a_runaway_file_is_refused_with_the_limit(tmp_path, monkeypatch, limit, name, text):
    monkeypatch.setattr(_limits, limit, 1000)
    monkeypatch.setattr(_scan, "_CHUNK_BYTES", 2000)
    (tmp_path / name).write_text(text)
    with pytest.raises(intdim.InputError, match="past the limit of 1,000"):
        intdim.read(tmp_path / name)


def test_unpacking_stops_at_the_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(_limits, "UNPACKED_BYTES", 2**20)
    (tmp_path / "t.csv.gz").write_bytes(gzip.compress(b"\n" * 2**23))
    with pytest.raises(intdim.InputError, match="500 times its packed size"):
        intdim.read(tmp_path / "t.csv.gz")


def test_long_cells_and_wide_tables_are_within_the_limits(tmp_path):
    wide = np.random.default_rng(0).random((4, 8192))
    frame = pd.DataFrame({"text": ["a, b\n" * 40_000, *"xyz"], "v": map(str, wide.tolist())})
    frame.to_csv(tmp_path / "t.csv", index=False)
    data = intdim.read(tmp_path / "t.csv")
    np.testing.assert_array_equal(data, wide)
    assert data.labels["text"].tolist() == frame["text"].tolist()
    np.savetxt(tmp_path / "t.csv", wide, delimiter=",")
    np.testing.assert_array_equal(intdim.read(tmp_path / "t.csv"), wide)


def test_duckdb_is_given_the_threads_and_the_memory(tmp_path, monkeypatch):
    given, connect = [], duckdb.connect
    monkeypatch.setattr(
        duckdb, "connect", lambda config: given.append(config) or connect(config=config)
    )
    (tmp_path / "t.csv").write_text(TABLE)
    open_path(tmp_path / "t.csv", Runtime(n_jobs=1, memory="300MB"), None)
    assert [(c["threads"], c["memory_limit"]) for c in given] == [(1, "300000000B")]


WRITERS = {
    "csv": lambda frame, stream: frame.to_csv(stream, index=False),
    "jsonl": lambda frame, stream: stream.write(
        "\n".join(map(json.dumps, frame.to_dict("records"))).encode()
    ),
    "parquet": lambda frame, stream: stream.write(frame.to_parquet()),
    "feather": pd.DataFrame.to_feather,
    "xlsx": lambda frame, stream: frame.to_excel(stream, index=False),
}


@pytest.mark.parametrize("suffix", WRITERS)
def test_a_name_means_that_file_alone(tmp_path, monkeypatch, suffix):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "x").mkdir()
    names = ["x/1", "x/[1]", "x1", "x\\[1]", "x[1]", "x*", "~x", "~", os.fsdecode(b"caf\xe9")]
    for number, name in enumerate(names):
        with open(f"{name}.{suffix}", "wb") as stream:
            WRITERS[suffix](pd.DataFrame(X + number, columns=["a", "b"]), stream)
    for number, name in enumerate(names):
        np.testing.assert_allclose(intdim.read(f"{name}.{suffix}"), X + number)
    with pytest.raises(intdim.InputError, match="No such file"):
        intdim.read(f"~nobody_here.{suffix}")
