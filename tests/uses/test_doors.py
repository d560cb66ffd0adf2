"""The commands, plots, notebook views and help of the three calls."""

import doctest
import inspect
import json
import pickle
import sys

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

import intdim
from intdim.cli import main
from intdim.settings import SHARED

CALLS = [intdim.reduction, intdim.outlier_scores, intdim.select_columns]
TABLE = pd.DataFrame(np.random.default_rng(0).normal(size=(240, 3)), columns=["a", "<b>", r"$\c$"])


@pytest.fixture
def run(monkeypatch, capsys, tmp_path):
    monkeypatch.chdir(tmp_path)
    ids, kinds = [f"{row:05}" for row in range(240)], np.where(TABLE.a > 0, "up", "down")
    TABLE.assign(id=ids, kind=kinds).to_csv("table.csv", index=False)

    def invoke(line):
        monkeypatch.setattr(sys, "argv", ["intdim", *line.split()])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, *capsys.readouterr()

    return invoke


def test_reduction_and_columns_print_the_calls_answers(run):
    printed = json.loads(run("reduction table.csv --recall 0.5 --json")[1])
    assert printed["size_for"]["pca"]["recall"] == intdim.reduction(TABLE).size_for(recall=0.5)
    assert json.loads(run("columns table.csv --target kind --json")[1])["columns"] == ["a"]
    assert run("columns table.csv")[1].startswith("Keep 3 of 3 columns")
    assert run("columns table.csv --target knid")[::2] == (
        2,
        "intdim: There is no column 'knid'. Did you mean 'kind'?\n",
    )


def test_outliers_writes_every_row_with_its_id(run):
    assert run("outliers table.csv -m idos -k 9 --local-k 20 --group-by kind -o out.csv")[0] == 0
    written = pd.read_csv("out.csv", dtype={"id": str})
    assert list(written) == ["row", "id", "kind", "outlier_score", "outlier_score_in_group"]
    assert written.id[7] == "00007"
    for column, rows in (("outlier_score", TABLE.index), ("outlier_score_in_group", TABLE.a > 0)):
        expected = intdim.outlier_scores(TABLE.loc[rows], "idos", k=9, local_k=20).scores
        np.testing.assert_allclose(written[column][rows], expected)
    assert run("outliers table.csv --queries table.csv --reference 0 -o out.npy")[0] == 0
    np.testing.assert_allclose(np.load("out.npy"), intdim.outlier_scores(TABLE).scores)
    assert run("outliers table.csv -o table.csv")[0] == 2


@pytest.mark.parametrize("call", CALLS)
def test_results_print_draw_and_travel(call):
    result, grouped = call(TABLE), call(TABLE, groups=["<i>", "y"] * 120)
    assert not result.findings and "\n" not in str(result) and "<i>" in str(grouped)
    assert pickle.loads(pickle.dumps(result)).to_dict() == json.loads(json.dumps(result.to_dict()))
    assert result.plot(Figure().add_subplot()).has_data()
    pages = result._repr_html_() + grouped._repr_html_()
    assert "<img" in pages and "&lt;i&gt;" in pages and "<i>" not in pages and "<b>" not in pages


@pytest.mark.parametrize("call", CALLS)
def test_help_shows_every_keyword_and_a_right_example(call):
    assert set(SHARED) <= set(inspect.signature(call).parameters)
    test = doctest.DocTestParser().get_doctest(call.__doc__, {"intdim": intdim}, "", None, 0)
    outcome = doctest.DocTestRunner().run(test)
    assert outcome.attempted and not outcome.failed
