import io
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from matplotlib.figure import Figure
from shapes import gaussian

import intdim

LABELS = [r"$\notmath$", "<b>bold</b>", "_hidden"]
CALLS = [intdim.estimate, intdim.estimate_local, intdim.profile]


def drawn(result):
    ax = Figure(dpi=40).add_subplot()
    assert result.plot(ax) is ax
    ax.figure.savefig(io.BytesIO(), format="raw")
    return ax


def test_an_estimate_is_drawn_with_its_interval():
    result = intdim.estimate(gaussian(n=300), "twonn")
    (bar, dot), interval = drawn(result).collections, result.confidence_interval()
    assert list(bar.get_segments()[0][:, 0]) == [interval.low, interval.high]
    assert dot.get_offsets()[0, 0] == result.dimension
    assert f"Dimension {result.dimension:.2f}" in result._repr_html_()


def test_an_interval_that_is_open_above_runs_off_the_axis():
    result = replace(intdim.estimate(gaussian(n=100)), bounds=lambda level: (1, np.inf))
    ax = drawn(result)
    assert ax.collections[0].get_segments()[0][1, 0] == ax.get_xlim()[1] > result.dimension
    assert ax.lines[0].get_marker() == ">"


def test_a_histogram_accounts_for_every_row_with_an_estimate():
    result = intdim.estimate_local(gaussian(n=400), radius=0.7)
    result.dimension[np.ma.argmax(result.dimension)] = 1e9
    ax = drawn(result)
    beyond = int(ax.get_xlabel().partition("(")[2].split()[0])
    assert sum(bar.get_height() for bar in ax.patches) + beyond == result.dimension.count() < 400
    assert ax.get_xlim()[1] < 1000 and "<img" in result._repr_html_()


def test_a_profile_is_drawn_against_log_distance():
    result = intdim.profile(gaussian(n=300))
    ax = drawn(result)
    np.testing.assert_array_equal(ax.lines[0].get_data(), (result.scale, result.dimension))
    assert ax.get_xscale() == "log" and "<img" in result._repr_html_()


@pytest.mark.parametrize("call", CALLS)
def test_labels_stay_text(call):
    result = call(gaussian(n=360), groups=np.repeat(LABELS, 120))
    ax = drawn(result)  # as mathematics, the first label would fail to parse
    texts = ax.get_legend().get_texts() if call is intdim.profile else ax.get_yticklabels()
    assert {text.get_text().strip() for text in texts} == {"all rows", *LABELS}
    view = result._repr_html_()
    assert "&lt;b&gt;bold" in view and "<b>" not in view and "mathjax_ignore" in view


@pytest.mark.parametrize("call", CALLS)
def test_layers_get_an_axis_of_their_own(call):
    result = call(np.stack([gaussian(d, n=200) for d in (1, 4, 2)], axis=1))
    ax = drawn(result)
    if call is intdim.profile:
        assert len(ax.lines) == 3 and ax.figure.axes[1].get_ylabel() == "layer"
    else:
        assert ax.get_xlabel() == "layer" and list(np.argsort(ax.lines[0].get_ydata())) == [0, 2, 1]
    assert "<img" in result._repr_html_() and "<th>layer</th>" in result._repr_html_()


def test_many_groups_are_ranked_and_lose_their_middle():
    one = intdim.estimate(gaussian(n=100))
    result = replace(one, by_group={n: replace(one, dimension=1 + n / 50) for n in range(100)})
    ax = drawn(result)
    shown = [int(text.get_text()) for text in ax.get_yticklabels()[1:]]
    assert shown == [*range(99, 69, -1), *range(9, -1, -1)]
    assert "of 100 groups" in ax.get_title() and "40 of 100 groups" in result._repr_html_()


def test_a_layer_with_no_estimate_is_a_gap():
    layers = np.stack([gaussian(n=100), np.ones((100, 20)), gaussian(n=100, seed=1)], axis=1)
    line = drawn(intdim.estimate(layers, "twonn")).lines[0]
    assert list(np.isnan(line.get_ydata())) == [False, True, False]


def test_matplotlib_is_left_as_it_was(tmp_path):
    script = """
import sys, matplotlib, numpy, intdim
from intdim.report import write_report

matplotlib.rcParams.update({"text.usetex": True, "axes.grid": False})
before = matplotlib.rcParams.copy()
write_report(numpy.random.default_rng(0).random((60, 2)), "report.html")
assert dict.__eq__(before, matplotlib.rcParams) and "matplotlib.pyplot" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
