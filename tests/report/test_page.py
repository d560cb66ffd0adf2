import base64
import io
import json
import re
import shlex
import sys
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image, ImageColor
from reports import ARABIC, JAPANESE, MARKUP, Page, report, write_labelled
from scipy import sparse
from scipy.spatial.distance import cdist, pdist
from shapes import gaussian, sphere

import intdim
from intdim.cli import main
from intdim.data.dataset import Dataset
from intdim.findings import Finding
from intdim.neighbors.sample import Sample
from intdim.report import advice, contents, local, write_report
from intdim.report.figures import Format
from intdim.report.images import COLOURS
from intdim.report.projection import project


def run(line, monkeypatch):
    monkeypatch.setattr(sys, "argv", shlex.split(line))
    with pytest.raises(SystemExit, match="0"):
        main()


def test_users_text_stays_text_and_nothing_is_fetched(tmp_path):
    page = Page(path := write_labelled(tmp_path / "report.html"))
    assert " ".join(page.sections) == "head answer groups local rows profile methods record"
    assert f"</title>{MARKUP}" in page.sections["head"]
    assert f"id {MARKUP}" in page.sections["rows"]
    groups = page.sections["groups"]
    assert f"By kind {MARKUP}" in groups
    for label in (MARKUP, ARABIC, JAPANESE, "tab\there \\udcff \\u202e"):
        assert f"{label} 50 points" in groups
    assert "W 10 mg W" in groups and "W 20 mg W" in groups
    assert not page.all("script") and not page.all("link") and not page.all("a")
    kinds = [image["src"].partition(";")[0] for image in page.all("img")]
    assert kinds == ["data:image/png", "data:image/jpeg", "data:image/png"]
    assert not re.search(r"url\(|@import|://", path.read_text(encoding="utf-8"))


def test_the_first_screen_says_what_the_number_means_and_what_to_do(tmp_path):
    page = report(gaussian(n=400), tmp_path)
    text = page.sections["answer"]
    assert "These 20 columns vary in about 3 independent ways." in text
    assert "Can you trust it? Yes" in text and "What to quote “Intrinsic dimension 3" in text
    assert "What to do next If you reduce" in text
    assert "plateau" not in " ".join(page.sections.values()).lower()


def test_the_command_shows_what_estimate_gives_and_how_to_repeat_it(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    X = np.tile(gaussian(n=300), (2, 1))
    np.savez("a&b.npz", one=X, other=X[:, :2])
    flags = "--key one -m mom -k 20 --option order=1 --local-k 30 --jobs 1 --json"
    run(f"intdim report '{tmp_path}/a&b.npz' -o {tmp_path}/out.html {flags}", monkeypatch)
    expected, sections = intdim.estimate(X, "mom", k=20), Page(tmp_path / "out.html").sections
    assert json.loads(capsys.readouterr().out) == expected.to_dict()
    assert "{} 95% interval: {} to {}".format(*expected._figures()) in sections["answer"]
    assert "300 distinct points" in sections["answer"] and "bias comes on top" in sections["answer"]
    assert "300 repeated rows" in sections["record"]
    assert "a&b.npz · one 600 rows · 20 columns" in sections["head"]
    assert "from 30 neighbours" in sections["local"]

    first = (tmp_path / "out.html").read_text(encoding="utf-8")
    assert str(tmp_path) not in first
    (tmp_path / "out.html").unlink()
    run(re.search(r"To repeat it ?(.*?) Note", sections["record"])[1], monkeypatch)
    assert (tmp_path / "out.html").read_text(encoding="utf-8") == first


def test_a_series_is_called_a_series(tmp_path):
    series = intdim.delay_embedding(np.sin(np.arange(400) / 3), lag=2, size=4)
    sections = report(series, tmp_path, "twonn").sections
    assert "A series of 400 time steps in 1 channel" in sections["head"]
    assert "made into 394 points: each is 4 readings, 2 steps apart" in sections["record"]
    assert "write_report(X, 'report.html', method='twonn')" in sections["record"]


def test_no_interval_is_above_the_number_of_columns(tmp_path):
    X = np.random.default_rng(0).normal(size=(100, 3))
    assert intdim.estimate(X, "twonn").confidence_interval().high > 3
    sections = report(X, tmp_path, "twonn").sections
    ends = re.findall(r"\d to ([\d.]*\d)", sections["answer"] + sections["methods"])
    assert len(ends) > 5 and max(map(float, ends)) == 3


def test_numbers_have_one_format_and_intervals_round_outwards():
    assert [Format(1).number(value) for value in (2.84, 3.0, 1234.56)] == ["2.8", "3.0", "1,234.6"]
    assert [Format(1).alone(value) for value in (2.96, 3.0)] == ["3.0", "3"]
    said = Finding("varies_by_region", "2.87 for 84%; segment tells which.")
    assert advice.plain(said, Format(1)) == "2.9 for 84%."
    assert Format(1).span(2.68, 2.91) == "2.6 to 3.0"
    assert Format(0).span(20.7, np.inf) == "20 or more"


@pytest.mark.parametrize(
    ("codes", "quote"),
    [
        ([], "3 (95% interval 2.0 to 9.0)"),
        (["uncertain"], "2.0 to 9.0"),
        (["too_few_points"], "at least about 3"),
        (["varies_by_region"], "about 3 for a typical row"),
        (["noise_or_dimension"], "3 without the noise, 9 with it"),
    ],
)
def test_the_words_to_quote_carry_the_doubt(codes, quote):
    answer = replace(
        intdim.estimate(gaussian(n=50), "twonn"),
        dimension=3.0,
        bounds=lambda level: (2, 9),
        covers="true dimension",
        with_noise=9.0,
        findings=tuple(Finding(code, "", doubt=True) for code in codes),
    )
    assert advice.to_quote(answer, Format(1))[0] == quote


def test_findings_say_what_an_option_does(tmp_path):
    text = report(gaussian(n=200, columns=3) * [1, 1, 1e4], tmp_path, "twonn").sections["answer"]
    assert "scale the columns to the same spread (standardize=True)" in text


def test_the_map_and_histogram_show_the_parts(tmp_path):
    X = np.r_[gaussian(2, n=600), gaussian(5, n=300, seed=1) + 10]
    found = contents.gather(X, "auto", None, {}).local
    np.testing.assert_array_equal(found.values, intdim.estimate_local(X).dimension)
    np.testing.assert_array_equal(found.labels, np.repeat([0, 1], [600, 300]))
    page = report(X, tmp_path)
    assert re.search(r"Part 0 67% 2\.0+ .* Part 1 33% 5\.0+ ", page.sections["local"])
    assert "segment" not in page.sections["answer"]
    for image in page.all("img")[:2]:
        picture = Image.open(io.BytesIO(base64.b64decode(image["src"].partition(",")[2])))
        for colour in COLOURS[:2]:
            distances = np.abs(np.asarray(picture.convert("RGB"), int) - ImageColor.getrgb(colour))
            assert np.count_nonzero(distances.max(axis=2) < 20) > 500


def test_extreme_rows_are_numbered_as_in_the_input():
    X = gaussian(n=600)
    X[3], X[10] = np.nan, X[0]
    ids, groups = np.arange(600) + 1000, np.arange(600) % 2
    data = Dataset(X, labels={"id": ids}, id_column="id")
    found = contents.gather(data, "mle", None, {"drop_missing": True, "groups": groups}).local
    expected = intdim.estimate_local(X, "mle", drop_missing=True).dimension
    assert found.highest[0].number == expected.argmax()
    assert found.lowest[0].number == expected.argmin()
    for row in found.highest + found.lowest:
        assert row.dimension == pytest.approx(expected[row.number])
        assert (row.id, row.group) == (str(ids[row.number]), groups[row.number])


def test_outliers_keep_a_small_group_and_survive_a_sample(tmp_path):
    X = np.r_[gaussian(2, n=400), np.random.default_rng(0).normal(size=(5, 20)) * 3]
    groups = np.repeat(["usual", "rare"], [400, 5])
    sections = report(X, tmp_path, "mle", groups=groups).sections
    assert sorted(re.findall(r"(\d+) rare", sections["rows"])) == list(map(str, range(400, 405)))
    sections = report(X, tmp_path, "mle", sample=100).sections
    assert all(f" {row} " in sections["rows"] for row in range(400, 405))
    assert "a sample of 100 of the 405 rows" in sections["answer"]
    assert "a sample of 100 points" in sections["profile"]
    assert "named at the top, and the others a sample of 100 points" in sections["methods"]
    assert "all 405 distinct points" in sections["rows"]


def test_near_copies_count_once():
    X = gaussian(n=300)
    found = contents.gather(np.r_[X, X + 1e-9 * gaussian(n=300, seed=1)], "mle", None, {}).local
    assert len(found.values) == len(found.mapped) == 300
    assert max(row.number for row in found.highest + found.lowest) < 300


def test_large_data_is_sampled_but_searched_whole(tmp_path, monkeypatch):
    monkeypatch.setattr(local, "MOST_WHOLE", 500)
    monkeypatch.setattr(local, "SAMPLED", 200)
    monkeypatch.setattr(local, "MOST_MAPPED", 50)
    X = gaussian(n=900)
    found = contents.gather(X, "mle", None, {"time_window": 5}).local
    expected = intdim.estimate_local(X, "mle", time_window=5).dimension
    for row in found.highest + found.lowest:
        assert row.dimension == pytest.approx(expected[row.number])
    sections = report(X, tmp_path).sections
    assert "a sample of 200 of the 900 rows" in sections["local"]
    assert "map of a sample of 50 points" in sections["local"]
    assert "the most extreme rows may be missing" in sections["rows"]
    assert "used a sample of 200 points" in sections["methods"]


def test_wide_data_is_compared_on_fewer_points(monkeypatch):
    monkeypatch.setattr(contents, "MOST_COMPARED_CELLS", 2000)
    monkeypatch.setattr(contents, "LEAST_COMPARED", 50)
    found = contents.gather(gaussian(n=300, columns=20), "mle", None, {})
    assert found.compared_on == found.comparison["pca"].n_used == 100
    assert found.comparison["mle"].n_used == 300 and not found.local.sampled


def test_the_spread_by_chance_matches_data_of_one_dimension(tmp_path):
    text = report(sphere(2, n=2000), tmp_path, "mle", local_k=20).sections["local"]
    seen, by_chance = np.array(re.findall(r"([\d.]+\d) to ([\d.]+\d)", text), float)
    np.testing.assert_allclose(seen, by_chance, rtol=0.06)


@pytest.mark.parametrize(
    ("make", "options", "images", "section", "says"),
    [
        (lambda X: cdist(X, X), {"metric": "precomputed"}, 3, "methods", "cannot honour this"),
        (lambda X: intdim.nearest_neighbors(X, 20), {}, 2, "local", "A map needs the points"),
        (lambda X: X, {"local_k": 500}, 1, "local", "Not shown. Finding 500 neighbours"),
        (lambda X: X[:6], {"method": "twonn"}, 2, "profile", "needs at least 10"),
        (lambda X: X, {"groups": np.arange(200)}, 3, "groups", "No group has an estimate"),
        (lambda X: X.reshape(200, 2, 10), {}, 4, "groups", "By layer"),
        (lambda X: X[:, :1] * 1e-200, {}, 3, "local", "100% of the variance"),
    ],
)
def test_the_page_stands_on_any_input(make, options, images, section, says, tmp_path):
    page = report(make(gaussian(n=200)), tmp_path, **options)
    assert says in page.sections[section]
    assert len(page.all("img")) == images
    assert not re.search(r"\b(nan|inf|None)\b", " ".join(page.sections.values()))


def test_sparse_data_gets_the_map_of_its_dense_form(monkeypatch):
    monkeypatch.setattr("intdim.data.sparse.SMALL_CELLS", 0)
    X = gaussian(n=100).clip(0)
    maps = [contents.gather(x, "mle", None, {}).local.projection for x in (X, sparse.csr_array(X))]
    np.testing.assert_allclose(*(pdist(each.positions) for each in maps), atol=1e-8)


def test_the_map_keeps_a_plane_and_states_what_it_loses():
    plane, rows = gaussian(2, n=500), np.arange(500)
    ratios = pdist(project(Sample.of(plane), rows).positions) / pdist(plane)
    np.testing.assert_allclose(ratios, ratios[0], rtol=1e-6)
    box = np.random.default_rng(0).normal(size=(500, 3)) * [3, 2, 1]
    assert project(Sample.of(box), rows).share == pytest.approx(13 / 14, abs=0.02)


@pytest.mark.parametrize(
    ("name", "options", "cause"),
    [
        ("data.html", {}, "is an input"),
        ("out.csv", {}, "suffix"),
        ("absent/out.html", {}, "folder"),
        ("out.html", {"local_k": 0}, "local_k"),
        ("out.html", {"queries": np.eye(20)}, "queries"),
        ("out.html", {"method": "pca", "metric": "manhattan"}, "cannot honour"),
    ],
)
def test_a_refusal_writes_nothing(name, options, cause, tmp_path):
    source = tmp_path / "data.html"
    np.savetxt(source, gaussian(n=50), delimiter=",")
    before = source.read_bytes()
    with pytest.raises(intdim.InputError, match=cause):
        write_report(source, tmp_path / name, **options)
    assert list(tmp_path.iterdir()) == [source] and source.read_bytes() == before
