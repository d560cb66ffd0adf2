import re
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from reports import ARABIC, report
from shapes import gaussian

import intdim
from intdim.findings import Finding
from intdim.report.figures import Format
from intdim.report.groups import tabulate
from intdim.report.labels import distinct_labels
from intdim.report.markup import _environment


@pytest.fixture(scope="module")
def one():
    return intdim.estimate(gaussian(n=50), "twonn")


def test_groups_are_ranked_with_a_sentence_on_which_differ(tmp_path):
    X = np.vstack([gaussian(d, n=200, seed=seed) + 20 * seed for seed, d in enumerate((2, 2, 7))])
    groups = np.repeat(["a", "b", "c", ARABIC], [200, 200, 197, 3])
    sections = report(X, tmp_path, "mle", groups=groups, k=10).sections
    assert re.search(r"2 of the 3 pairs .* c is above [ab] and [ab]\.", sections["groups"])
    assert re.search(r"1 c 197 points .* 2 [ab] 200 points .* 3 [ab] 200", sections["groups"])
    assert "For one group, quote its own" in sections["answer"]
    assert f"<bdi>&#39;{ARABIC}&#39;</bdi>" in (tmp_path / "report.html").read_text("utf-8")


def test_the_highest_of_many_groups_is_never_cut_and_a_caution_is_said_once(one):
    doubt = (Finding("too_few_points", "Too few.", doubt=True),)
    groups = {
        f"g{n}": replace(
            one, dimension=n, n_used=1000 - n, bounds=lambda _, n=n: (n - 1, n + 1), findings=doubt
        )
        for n in range(1, 101)
    }
    table = tabulate(replace(one, by_group=groups), layers=0)
    assert [line.rank for line in table.lines] == [*range(1, 31), *range(91, 101)]
    assert (table.lines[0].label, table.lines[-1].label) == ("g100", "g1")
    assert table.lines[0].above == "4\N{EN DASH}100" and table.differing == 97 * 98 // 2
    assert [caution.count for caution in table.cautions] == [100]
    assert {line.marks for line in table.lines} == {"a"}


def test_a_layer_with_no_estimate_keeps_its_line(tmp_path):
    layers = np.stack([gaussian(n=100), np.ones((100, 20)), gaussian(n=100, seed=1)], axis=1)
    text = report(layers, tmp_path, "twonn").sections["groups"]
    assert " 1 no estimate 2 " in text and "No two layers differ" in text


@pytest.mark.parametrize(("high", "is_open"), [(4, False), (50, True), (np.inf, True)])
def test_a_bar_past_the_axis_has_an_open_end(high, is_open, one):
    estimate = replace(one, bounds=lambda level: (1, high))
    parts = _environment().get_template("parts.html").make_module({"style": Format(1)})
    assert ('class="open"' in parts.estimate_cells(estimate, 5)) == is_open


@given(st.sets(st.text("ab \n", max_size=4), max_size=8), st.integers(0, 90), st.integers(0, 90))
def test_shortened_labels_stay_distinct(middles, before, after):
    labels = ["x" * before + middle + "y" * after for middle in middles]
    assert len(set(distinct_labels(labels, 32).values())) == len(labels)
