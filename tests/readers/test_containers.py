"""Size, container and streaming never change a value, a label or a role."""

import csv
import json

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import Phase, example, given, settings
from hypothesis import strategies as st

import intdim
from intdim.readers import _batches, _scan, open_path
from intdim.runtime import Runtime
from intdim.tables.convert import as_dataset
from intdim.tables.source import Source


def blanked(cells, row):
    return [None if place == row else cell for place, cell in enumerate(cells)]


#: Each gives a column's cells. The late ones lie beyond the rows that decide a file's layout.
FEATURES = {
    "height": lambda rng, n: rng.normal(size=n).tolist(),
    "count": lambda rng, n: rng.integers(0, 9, n).tolist(),
    "volts": lambda rng, n: rng.integers(100, 999, n).tolist(),
    "late_fraction": lambda rng, n: [*rng.integers(0, 5, n - 1).astype(float).tolist(), 0.5],
    "late_gap": lambda rng, n: blanked(rng.random(n).tolist(), n - 2),
    "late_start": lambda rng, n: [None] * (n - 20) + rng.random(20).tolist(),
    "step": lambda rng, n: [*(np.arange(n - 1) / 2).tolist(), -1.0],
}
LABELS = {
    "id": lambda rng, n: [f"{3 * (n - row) + 9900:05}" for row in range(n)],
    "code": lambda rng, n: [*map(str, rng.integers(100, 999, n - 1)), "007"],
    "account_id": lambda rng, n: (10**17 + rng.integers(0, 3, n)).tolist(),
    "user_id": lambda rng, n: blanked((10**17 + rng.permutation(n)).tolist(), n - 3),
    "row": lambda rng, n: blanked(range(n), n - 4),
    "label": lambda rng, n: rng.integers(0, 3, n).tolist(),
    "well": lambda rng, n: [f"{a}_{b}" for a, b in rng.integers(1, 9, (n, 2))],
    "country": lambda rng, n: rng.choice(["NA", "FR", 'a "b", c', "x\ny", "#1"], n).tolist(),
    "day": lambda rng, n: [f"2024-01-{day:02}T10:00:00Z" for day in rng.integers(1, 29, n)],
    "version": lambda rng, n: ["1.1"] * (n - 20) + ["1.10"] * 20,
}


def write_csv(columns, path, **dialect):
    with path.open("w", newline="") as stream:
        csv.writer(stream, **dialect).writerows([columns, *zip(*columns.values(), strict=True)])
    return path


def containers(columns, folder, options, monkeypatch):
    table = pa.table(columns)
    for held in (table, pl.from_arrow(table), table.to_pandas(types_mapper=pd.ArrowDtype)):
        yield as_dataset(held, **options)
    yield intdim.read(write_csv(columns, folder / "t.csv"), **options)
    yield intdim.read(write_csv(columns, folder / "t.tsv", delimiter="\t"), **options)
    (folder / "t.jsonl").write_text("\n".join(map(json.dumps, table.to_pylist())))
    yield intdim.read(folder / "t.jsonl", **options)
    pq.write_table(table, folder / "t.parquet", row_group_size=70)
    with pa.ipc.new_file(folder / "t.arrow", table.schema) as file:
        file.write_table(table, 70)
    for kind in ("parquet", "csv"):
        (folder / kind).mkdir()
    for number, part in enumerate((table[:25], table[:0], table[25:])):
        pq.write_table(part, folder / "parquet" / f"part-{number}.parquet")
        write_csv(part.to_pydict(), folder / "csv" / f"part-{number}.csv")
    yield intdim.read(folder / "csv", **options)
    monkeypatch.setattr(_batches, "_HEAD_ROWS", 100)
    for name in ("t.parquet", "t.arrow", "parquet"):
        yield intdim.read(folder / name, **options)
        streamed = open_path(folder / name, Runtime(), 0, **options)
        assert isinstance(streamed.values, Source)
        yield streamed
    monkeypatch.setattr(_scan, "_MOST_DATABASE_COLUMNS", 0)
    yield intdim.read(folder / "t.csv", **options)


def rows_of(values):
    if not isinstance(values, Source):
        return values
    return np.vstack([block for piece in values.pieces(90) for _, block in piece.blocks(40)])


def spelt(cell):
    if isinstance(cell, float):
        return "" if np.isnan(cell) else f"{cell:.0f}"
    return "" if cell is None else str(cell)


@settings(max_examples=10, phases=[Phase.explicit, Phase.generate])
@example(rows=450, names=[*LABELS, *FEATURES], width=17)
@given(
    rows=st.sampled_from([60, 450]),
    names=st.permutations([*FEATURES, *LABELS]),
    width=st.integers(3, 17),
)
def test_every_container_gives_the_same_table(tmp_path_factory, rows, names, width):
    rng, names = np.random.default_rng(width), dict.fromkeys([*names[:width], "height"])
    columns = {name: (FEATURES | LABELS)[name](rng, rows) for name in names}
    features = tuple(name for name in names if name in FEATURES)
    expected = np.array([columns[name] for name in features], float).T
    options = {"exclude": "version"} if "version" in names else {}
    with pytest.MonkeyPatch.context() as patch:
        found = list(containers(columns, tmp_path_factory.mktemp("table"), options, patch))
    for data in found:
        assert data.columns == features
        np.testing.assert_array_equal(rows_of(data.values), expected)
        assert data.id_column == found[0].id_column
        labels = {name: list(map(spelt, np.asarray(cells))) for name, cells in data.labels.items()}
        assert labels == {name: list(map(spelt, columns[name])) for name in names if name in LABELS}


def test_a_large_file_keeps_labels_that_differ_in_spelling_alone(tmp_path):
    rng, versions = np.random.default_rng(0), ["1.1", "1.10", "1.2"] * 3000
    columns = {"x": rng.random(9000).tolist(), "y": rng.random(9000).tolist(), "v": versions}
    path = write_csv(columns, tmp_path / "t.csv")
    assert path.stat().st_size > 2**18
    for data in (path, intdim.read(path)):
        assert list(intdim.estimate(data, "twonn", groups="v").by_group) == versions[:3]
    for labels in (sorted(versions), [str(10**17 + len(version)) for version in versions]):
        found = intdim.estimate(write_csv(columns | {"v": labels}, path), "twonn", groups="v")
        assert set(found.by_group) == set(labels)


def test_blank_and_repeated_ids_still_identify_rows(tmp_path):
    ids = ["", "", "7", *map(str, range(7, 304))]
    table = {"x": np.random.default_rng(0).random(300).tolist(), "id": ids}
    data = intdim.read(write_csv(table, tmp_path / "t.csv"))
    assert data.labels[data.id_column].tolist() == ids


@pytest.mark.parametrize("suffix", ["parquet", "feather"])
def test_a_saved_frame_has_the_roles_of_the_frame(tmp_path, suffix):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.random((200, 2)), columns=["x", "y"]).assign(
        wait=pd.to_timedelta(rng.integers(0, 10**6, 200), "s"),
        site=pd.Categorical(rng.integers(0, 5, 200) * 100),
        month=pd.period_range("2000-01", periods=200, freq="M")[rng.permutation(200)],
        when=pd.date_range("2020", periods=200, tz="UTC"),
    )
    getattr(frame, f"to_{suffix}")(path := tmp_path / f"t.{suffix}")
    for data in (as_dataset(frame), intdim.read(path), open_path(path, Runtime(), 0)):
        assert data.columns == ("x", "y") and set(data.labels) == set(frame) - {"x", "y"}


@pytest.mark.parametrize(
    ("cell", "kind"),
    [
        ("a", pl.Categorical),
        ("a", pl.Enum(["b", "a"])),
        (b"a", pl.Binary),
        (["a"], pl.List(pl.String)),
        (["a"], pl.Array(pl.String, 1)),
        (["a"], pl.List(pl.Categorical)),
        ({"tags": ["a"]}, None),
    ],
)
def test_text_as_polars_saves_it(tmp_path, cell, kind):
    other = pl.Series([cell, None] * 20, dtype=kind)
    frame = pl.DataFrame({"x": np.sin(np.arange(40)), "y": np.cos(np.arange(40)), "other": other})
    frame.write_ipc(path := tmp_path / "t.arrow")
    for data in (intdim.read(path), open_path(path, Runtime(), 0)):
        assert data.columns == ("x", "y") and list(data.labels) == list(as_dataset(frame).labels)
    assert repr(intdim.read(path).labels) == repr(as_dataset(frame).labels)


def test_integers_that_arrow_lacks_are_not_called_damage(tmp_path):
    frame = pl.DataFrame({"n": pl.Series([5, 1, 5, 2], dtype=pl.Int128)})
    np.testing.assert_array_equal(as_dataset(frame), [[5], [1], [5], [2]])
    frame.write_ipc(tmp_path / "t.arrow")
    with pytest.raises(intdim.InputError, match="is Feather or Arrow, but holds something"):
        intdim.read(tmp_path / "t.arrow")


def test_dates_that_were_saved_as_numbers_are_no_features(tmp_path):
    days = np.random.default_rng(0).integers(1, 29, 60)
    dates = {
        "Date": 45_000 + days,
        "order_date": 45_000.5 + days,
        "date of birth": 19_700_100 + days,
    }
    measured = {"sales_to_date": 45_000 + days, "due date": days, "x": np.sin(days)}
    path = write_csv(dates | measured, tmp_path / "t.csv")
    for data in (as_dataset(dates | measured), intdim.read(path)):
        assert data.columns == tuple(measured) and "(dates)" in data.findings[0].message


def test_categories_and_durations_need_no_note_from_pandas(tmp_path):
    numbers = pa.array(np.arange(50) % 7 * 10)
    others = {"site": numbers.dictionary_encode(), "wait": numbers.cast(pa.duration("s"))}
    pq.write_table(pa.table({"x": np.sin(np.arange(50)), **others}), tmp_path / "t.parquet")
    assert intdim.read(tmp_path / "t.parquet").columns == ("x",)


def test_a_frame_without_names_is_its_array():
    points = np.random.default_rng(0).random((200, 3))
    for first in (np.linspace(0, 1, 200), np.arange(200) * 2):
        points[:, 0] = first
        np.testing.assert_array_equal(as_dataset(pd.DataFrame(points)), points)


def test_ordered_categories_count_by_rank(tmp_path):
    ranks = np.random.default_rng(0).integers(-1, 3, (60, 2))
    scale = ["never", "sometimes", "always"]
    frame = pd.DataFrame(
        {q: pd.Categorical.from_codes(r, scale, True) for q, r in zip("pq", ranks.T, strict=True)}
    )
    frame.to_parquet(tmp_path / "t.parquet")
    expected = np.where(ranks < 0, np.nan, ranks)
    for data in (as_dataset(frame), intdim.read(tmp_path / "t.parquet")):
        np.testing.assert_array_equal(data, expected)
        assert [finding.code for finding in data.findings] == ["ranks"]
    mixed = frame.assign(age=np.sin(np.arange(60)))
    assert "(ordered categories)" in as_dataset(mixed).findings[0].message
    np.testing.assert_array_equal(as_dataset(mixed, columns="p,q,age").values[:, :2], expected)


@pytest.mark.parametrize("axis", [0, 1, -1])
@pytest.mark.parametrize("name", ["cube.npy", "cube.h5"])
def test_any_axis_can_hold_the_features(tmp_path, name, axis):
    cube = np.random.default_rng(0).random((9, 11, 13))
    np.save(tmp_path / "cube.npy", cube)
    with pytest.importorskip("h5py").File(tmp_path / "cube.h5", "w") as file:
        file["cube"] = cube
    expected = np.moveaxis(cube, axis, -1).reshape(-1, cube.shape[axis])
    data = intdim.read(tmp_path / name, feature_axis=axis)
    np.testing.assert_array_equal(data, expected)
    place = tuple(data.labels.get(f"axis_{a}", [slice(None)] * 99)[50] for a in range(3))
    np.testing.assert_array_equal(cube[place], expected[50])
    streamed = open_path(tmp_path / name, Runtime(), 0, feature_axis=axis)
    np.testing.assert_array_equal(rows_of(streamed.values), expected)
    found = intdim.nearest_neighbors(cube, 3, queries=cube, feature_axis=axis)
    np.testing.assert_array_equal(found.indices, intdim.nearest_neighbors(expected, 3).indices)
    with pytest.raises(intdim.InputError, match="feature_axis"):
        intdim.read(tmp_path / name, feature_axis=3)


def test_a_table_with_a_column_for_each_point_is_turned(tmp_path):
    counts = pd.DataFrame([[1.5, 2, 3], [4, 5, 7]], ["g1", "g2"], ["c1", "c2", "c3"])
    counts.to_csv(tmp_path / "t.csv")
    data = intdim.read(tmp_path / "t.csv", feature_axis=0)
    np.testing.assert_array_equal(data, counts.T)
    assert data.columns == ("g1", "g2") and list(data.labels[data.id_column]) == list(counts)


def test_a_batch_of_one_is_its_rows(tmp_path):
    points = np.random.default_rng(0).random((150, 4))
    np.save(tmp_path / "t.npy", points[None])
    expected = intdim.estimate(points, "mle").dimension
    for data in (points[None], points[None, None], tmp_path / "t.npy"):
        assert intdim.estimate(data, "mle").dimension == expected
