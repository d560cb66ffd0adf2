import numpy as np
from matplotlib.figure import Figure

import intdim
from intdim.report import write_report


def report(series, path, **options):
    result = write_report(intdim.delay_embedding(series, **options), path)
    return result, " ".join(path.read_text(encoding="utf-8").split())


def test_noise_gets_no_figure_and_no_cap(tmp_path):
    noise = np.random.default_rng(0).normal(size=800)
    result, page = report(noise, tmp_path / "page.html", size=2)
    assert "None found" in page and "or more" in page and "no doubts" not in page
    assert "does not level off" in page and "does not stand out from the 19 surrogates" in page
    assert "around every point" not in page
    ax = result.plot(Figure().add_subplot())
    assert ax.get_title() == "No attractor"
    assert np.array_equal(ax.lines[0].get_ydata(), result.details["curve"]["dimension"])


def test_an_attractor_shows_its_curve_and_test(tmp_path):
    orbit = [0.3]
    for _ in range(800):
        orbit.append(2.8 * orbit[-1] - orbit[-1] ** 3)
    result, page = report(orbit, tmp_path / "page.html")
    assert "levels off" in page and "lower than in all 19 surrogates (p = 0.05)" in page
    assert "<img" in result._repr_html_()


def test_a_few_states_have_a_report(tmp_path):
    _, page = report(np.resize([0.0, 1, 3], 300), tmp_path / "page.html")
    assert "repeats every 3 steps" in page
