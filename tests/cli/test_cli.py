import csv
import json
import os
import signal
import subprocess
import sys
import time

import duckdb
import numpy as np
import pytest
from shapes import gaussian

import intdim
from intdim.cli import main
from intdim.files import replacing


@pytest.fixture
def run(monkeypatch, capsys, tmp_path):
    monkeypatch.chdir(tmp_path)
    np.save("points.npy", gaussian())

    def invoke(line):
        monkeypatch.setattr(sys, "argv", ["intdim", *line.split()])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, *capsys.readouterr()

    return invoke


def test_the_version_is_printed(run):
    assert run("--version") == (0, f"intdim {intdim.__version__}\n", "")


def test_json_is_all_that_reaches_standard_output(run):
    np.savez("twice.npz", a=np.r_[gaussian(), gaussian()], b=np.eye(3))
    status, out, err = run("estimate twice.npz --key a --method mom -k 20 --json")
    assert status == 0 and "1,000 repeated rows" in err
    assert json.loads(out)["dimension"] == intdim.estimate(gaussian(), "mom", k=20).dimension


def test_local_writes_every_row_and_leaves_missing_ones_empty(run):
    expected = intdim.estimate_local(gaussian(), radius=0.5).dimension.filled()
    assert run("local points.npy --radius 0.5 -o out.csv")[0] == 0
    assert run("local points.npy --radius 0.5 -o out.npy")[0] == 0
    np.testing.assert_array_equal(np.load("out.npy"), expected)
    table = np.genfromtxt("out.csv", delimiter=",", names=True)
    np.testing.assert_array_equal(table["dimension"], expected)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("estimate absent.npy", "absent.npy"),
        ("estimate points.npy --method mel", "Did you mean"),
        ("estimate", "Missing argument"),
        ("estimate points.npy -k many", "-k"),
        ("estimate points.npy --colums a", "--columns"),
        ("estimate points.npy --exclude height", "no column 'height'"),
        ("estimate points.npy --group-by kind", "no column 'kind'"),
        ("estimate points.npy --lag 2", "--series"),
        ("estimate points.npy --option method=pca", "--option"),
        ("estimate ..", "shards of one format"),
        ("methods mel", "Did you mean"),
        ("local points.npy -o out.txt", "suffix"),
        ("local points.npy -o points.npy", "is an input"),
        ("local points.npy -o nowhere/out.csv", "folder"),
        ("local points.npy -k 5000 -o out.csv", "5,001 distinct rows"),
    ],
)
def test_a_refusal_is_one_line_and_writes_nothing(run, tmp_path, line, cause):
    status, out, err = run(line)
    assert (status, out, err.count("\n")) == (2, "", 1) and cause in err
    assert [path.name for path in tmp_path.iterdir()] == ["points.npy"]


def write_table(name, header, *columns):
    with open(name, "w", newline="") as stream:
        csv.writer(stream).writerows([header, *zip(*columns, strict=True)])


def read_table(name):
    with open(name, newline="") as stream:
        return list(csv.DictReader(stream))


def test_the_default_method_is_the_librarys(run):
    expected = intdim.estimate(gaussian())
    assert json.loads(run("estimate points.npy --json")[1])["dimension"] == expected.dimension


def test_output_keeps_ids_and_order_past_dropped_rows(run):
    points, ids = gaussian().copy(), [f"p{999 - i}" for i in range(1000)]
    points[5, 2], ids[0] = np.nan, "=1+1"
    write_table("t.csv", ["+id", *(f"x{i}" for i in range(20))], ids, *points.T)
    assert "--drop-missing" in run("local t.csv -o out.csv")[2]
    for output in ("out.csv", "out.parquet"):
        assert run(f"local t.csv --drop-missing -k 20 -o {output}")[0] == 0
    rows = read_table("out.csv")
    assert [row["'+id"] for row in rows] == ["'=1+1", *ids[1:]]
    assert rows[5]["dimension"] == rows[5]["low"] == ""
    expected = intdim.estimate_local(points, k=20, drop_missing=True).dimension.tolist()
    stored = duckdb.sql("""SELECT "+id", dimension FROM 'out.parquet'""").fetchall()
    assert stored == list(zip(ids, expected, strict=True))


def test_a_method_without_an_interval_writes_none(run):
    assert run("local points.npy -m local_pca -k 20 -o out.csv")[0] == 0
    assert list(read_table("out.csv")[0]) == ["row", "dimension"]


def test_queries_are_read_with_the_datas_columns(run):
    points = np.random.default_rng(0).random((300, 2))
    write_table("t.csv", ["n", "x", "y"], range(300), *points.T)
    write_table("q.csv", ["y", "n", "x"], [0.5, 0.1], [7, 3], [0.2, 0.9])
    assert run("local t.csv --queries q.csv -k 20 -o out.npy")[0] == 0
    expected = intdim.estimate_local(points, k=20, queries=[[0.2, 0.5], [0.9, 0.1]]).dimension
    np.testing.assert_array_equal(np.load("out.npy"), expected)


def test_the_group_column_is_no_feature(run):
    points, batch = np.random.default_rng(0).random((400, 2)), np.arange(400) % 2
    write_table("t.csv", ["x", "y", "batch"], *points.T, batch)
    printed = json.loads(run("estimate t.csv -m mle --group-by batch --json")[1])
    expected = intdim.estimate(points, "mle", groups=batch)
    assert printed["dimension"] == expected.dimension
    assert printed["by_group"]["1"]["dimension"] == expected.by_group[1].dimension
    assert run("local t.csv --group-by batch -o out.csv")[0] == 0
    odd = read_table("out.csv")[1::2]
    assert {row["batch"] for row in odd} == {"1"}
    alone = intdim.estimate_local(points[1::2]).dimension
    np.testing.assert_allclose([float(row["dimension_in_group"]) for row in odd], alone)


def test_each_layer_gets_a_column(run):
    layers = np.random.default_rng(0).random((200, 2, 3))
    np.save("layers.npy", layers)
    assert run("local layers.npy -o out.csv")[0] == 0
    written = [float(row["dimension_1"]) for row in read_table("out.csv")]
    np.testing.assert_allclose(written, intdim.estimate_local(layers[:, 1]).dimension)


def test_dates_can_identify_rows(run):
    days = np.datetime64("2024-01-01") + np.arange(1000)
    np.savez("t.npz", X=gaussian(), id=days)
    assert run("local t.npz -o out.csv")[0] == 0
    assert read_table("out.csv")[1]["id"].startswith("2024-01-02")


def test_labels_cannot_act_on_the_terminal(run):
    points = np.random.default_rng(0).random((400, 2))
    write_table(
        "t.csv", ["x", "y", "kind", "\x1b[2J"], *points.T, ["a", "\x1b[31m"] * 200, "z" * 400
    )
    status, out, err = run("estimate t.csv -m mle --group-by kind")
    assert status == 0 and "[31m" in out and "[2J" in err and "\x1b" not in out + err


def test_a_series_is_embedded(run):
    series = np.sin(np.arange(2000) * 0.1)
    write_table("t.csv", ["time", "volts"], np.arange(2000) / 10, series)
    printed = run("estimate t.csv -m mle --series --lag 15 --embedding-size 3 --json")[1]
    expected = intdim.estimate(intdim.delay_embedding(series, lag=15, size=3), "mle")
    assert json.loads(printed)["dimension"] == expected.dimension
    assert run("local t.csv --series --lag 15 --embedding-size 3 -o out.csv")[0] == 0
    assert len(read_table("out.csv")) == 1970


def test_methods_leads_with_those_worth_choosing(run):
    advised, historical = run("methods")[1].split("Historical")
    for method in intdim.list_methods():
        assert f"\n  {method.name} " in (advised if method.advice else historical)
    described = run("methods mom")[1]
    assert "order=1" in described and "Amsaleg" in described


def test_help_loads_no_numpy():
    script = "import sys; sys.modules['numpy'] = None; from intdim.cli import main; main()"
    shown = subprocess.run([sys.executable, "-c", script, "local", "--help"], capture_output=True)
    assert shown.returncode == 0 and b"--group-by" in shown.stdout


def test_being_terminated_while_writing_keeps_the_old_output(run, tmp_path, monkeypatch):
    (tmp_path / "out.npy").write_text("old")
    monkeypatch.setattr(np, "save", lambda *_: os.kill(os.getpid(), signal.SIGTERM))
    assert run("local points.npy -o out.npy")[0] == 143
    assert sorted(path.name for path in tmp_path.iterdir()) == ["out.npy", "points.npy"]
    assert (tmp_path / "out.npy").read_text() == "old"


def test_a_replaced_file_stays_private(tmp_path):
    (tmp_path / "out.csv").touch(0o600)
    with replacing(tmp_path / "out.csv") as temporary:
        temporary.write_text("new")
    assert (tmp_path / "out.csv").stat().st_mode & 0o777 == 0o600


def test_ctrl_c_stops_a_long_search_without_output(tmp_path):
    np.save(
        tmp_path / "big.npy", np.random.default_rng(0).integers(0, 255, (400_000, 96), np.uint8)
    )
    command = [sys.executable, "-m", "intdim", "local", "big.npy", "-k", "10", "-o", "out.csv"]
    process = subprocess.Popen(
        command,
        cwd=tmp_path,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    time.sleep(6)
    process.send_signal(signal.SIGINT)
    errors = process.communicate(timeout=20)[1]
    assert process.returncode == 130 and b"Traceback" not in errors
    assert [path.name for path in tmp_path.iterdir()] == ["big.npy"]


def test_only_a_writable_file_is_replaced(run, tmp_path):
    os.mkfifo("pipe.csv")
    (tmp_path / "kept.csv").write_text("old")
    os.chmod("kept.csv", 0o444)
    os.symlink("pipe.csv", "link.csv")
    for name, cause in {
        "pipe.csv": "a pipe",
        "link.csv": "a pipe",
        "kept.csv": "read-only",
    }.items():
        for command in ("local points.npy", "generate m7"):
            status, _, err = run(f"{command} -o {name}")
            assert status == 2 and cause in err
        with pytest.raises(intdim.InputError, match=cause), replacing(name):
            pass
    assert (tmp_path / "pipe.csv").is_fifo() and (tmp_path / "kept.csv").read_text() == "old"


@pytest.mark.parametrize(
    "name", ["~out", "a[1]*", "n" * 247, os.fsdecode(b"caf\xe9/\xe9")], ids=len
)
@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_any_name_that_the_system_takes_can_be_written(run, name, suffix):
    os.mkdir(os.fsdecode(b"caf\xe9"))
    assert run(f"local points.npy -k 10 -o {name}.{suffix}")[0] == 0
    assert len(intdim.read(f"{name}.{suffix}").values) == 1000


@pytest.mark.parametrize(
    "line",
    [
        f"local points.npy -o {'n' * 300}.csv",
        f"report points.npy -o {'n' * 300}.html",
        f"local points.npy -o out.csv --checkpoint {'n' * 300}",
        f"estimate {'n' * 300}.csv",
        f"local {'n' * 300}.csv -o out.csv",
        "estimate ~nobody_here/t.csv",
        "estimate " + os.fsdecode(b"caf\xe9.csv"),
        *(f"generate m9 -o out.npy {flag} {10**22}" for flag in ("-n", "-d", "-D")),
        f"estimate points.npy -m mle -k {10**22}",
        f"estimate points.npy -m mle --time-window {10**22}",
        f"estimate points.npy -m mle --series --lag {10**22}",
        "local points.npy -o out.h5ad",
    ],
    ids=lambda line: ascii(line[:50]),
)
def test_odd_names_and_sizes_are_refused_in_one_line(run, line):
    status, out, err = run(line)
    assert (status, out, err.count("\n")) == (2, "", 1)


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
def test_a_full_standard_output_is_a_refusal():
    with open("/dev/full", "w") as full:
        command = [sys.executable, "-m", "intdim", "generate", "--list"]
        ended = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True)
    assert ended.returncode == 2
    assert ended.stderr == "intdim: Cannot write the answer: No space left on device.\n"


def test_whole_numbers_beside_a_blank_id_are_written_as_typed(run):
    table = "SELECT nullif(range + 100, 105) AS id, sin(range) AS x, cos(range * range) AS y"
    duckdb.sql(f"{table} FROM range(200)").write_parquet("t.parquet")
    for flags in ("", "--memory 5kB --sample 200"):
        assert run(f"local t.parquet -k 10 -o out.csv {flags}")[0] == 0
        assert [row["id"] for row in read_table("out.csv")[4:7]] == ["104", "", "106"]


def test_each_cell_gets_its_result_in_a_copy_of_the_file(run):
    anndata = pytest.importorskip("anndata")
    cells = anndata.AnnData(gaussian(), obsm={"X_pca": gaussian()[:, :2]})
    cells.write_h5ad("cells.h5ad")
    assert run("local cells.h5ad --key X_pca -k 20 -o out.h5ad")[0] == 0
    copy, expected = anndata.read_h5ad("out.h5ad"), intdim.estimate_local(cells.obsm["X_pca"], k=20)
    np.testing.assert_array_equal(copy.X, cells.X)
    np.testing.assert_array_equal(copy.obs["local_dimension"], expected.dimension)
    assert list(copy.obs) == ["local_dimension", "local_dimension_low", "local_dimension_high"]
    assert run("local out.h5ad --sample 30 -k 20 -o again.h5ad")[0] == 0
    counts = anndata.read_h5ad("again.h5ad").obs.count()
    assert (counts["local_dimension"], counts["local_dimension_new"]) == (1000, 30)


def test_a_cube_with_gaps_is_read_along_its_bands(run):
    cube = gaussian().reshape(25, 40, 20).transpose(2, 0, 1).copy()
    cube[3, ::2] = np.nan
    np.save("cube.npy", cube)
    status, out, err = run("estimate cube.npy -m mle --feature-axis 0 --fill-gaps --json")
    assert status == 0 and "Filled 520 missing values" in err
    expected = intdim.estimate(gaussian(), "mle").dimension
    assert json.loads(out)["dimension"] == pytest.approx(expected, rel=0.01)


def test_difference_compares_two_files_or_two_arrays(run):
    np.savez("both.npz", a=gaussian(4), b=gaussian(3))
    status, out, _ = run(
        "difference both.npz both.npz --key a --other-key b -m mle --paired --json"
    )
    expected = intdim.difference(gaussian(4), gaussian(3), "mle", paired=True)
    assert status == 0 and json.loads(out)["p_value"] == expected.p_value
    assert "no difference" in run("difference points.npy points.npy -m twonn")[1]
    assert run("difference points.npy absent.npy")[0] == 2


def test_advice_is_a_flag_here_and_a_keyword_in_python(run):
    np.save("gap.npy", np.r_[gaussian(), np.full((1, 20), np.nan)])
    assert "with --drop-missing, or keep them with --fill-gaps." in run("estimate gap.npy")[2]
    with pytest.raises(intdim.InputError, match=r"=True, or keep them with intdim.fill_gaps\.$"):
        intdim.estimate("gap.npy")
