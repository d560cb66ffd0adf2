import shutil

import numpy as np
import pypdfium2
import pytest
from browsers import Chromium, Firefox
from reports import ARABIC, write_labelled

MEASURE = """(() => {
  const all = selector => [...document.querySelectorAll(selector)];
  const box = element => element.getBoundingClientRect();
  const [histogram, map] = all("#local img").map(box);
  const label = all("#groups th bdi").find(element => element.textContent == "LABEL");
  return {
    overflows: all("html, section, .pair > *").some(e => e.scrollWidth > e.clientWidth),
    decoded: all("img").map(image => image.naturalWidth > 0),
    narrowest: Math.min(...all("img").map(image => box(image).width)),
    beside: histogram.top === map.top,
    headline: box(all(".headline")[0]).bottom,
    answer: box(all("#answer")[0]).bottom,
    count_follows_label: box(label).right <= box(label.nextElementSibling).left,
    fetched: performance.getEntriesByType("resource").map(entry => entry.name),
  };
})()""".replace("LABEL", ARABIC)


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    return write_labelled(tmp_path_factory.mktemp("report") / "report.html")


# One test for each browser, so that no second worker starts it again.
@pytest.mark.parametrize("kind", [Chromium, Firefox])
def test_the_page_fits_a_desktop_a_phone_and_paper(kind, page, tmp_path):
    if not shutil.which(kind.program):
        pytest.skip(f"{kind.program} is not on the PATH")
    views = []
    with kind.started(tmp_path) as browser:
        for width in (360, 1280):
            browser.open(page, width, 800)
            views.append(browser.measure(MEASURE))
        printed = pypdfium2.PdfDocument(browser.pdf())

    for view in views:
        assert not view["overflows"] and view["decoded"] == [True] * 3 and not view["fetched"]
        assert view["narrowest"] > 270 and view["headline"] < 800
    narrow, wide = views
    assert wide["beside"] and not narrow["beside"]
    assert wide["answer"] < 800 and wide["count_follows_label"]

    inked = [np.asarray(sheet.render(0.5).to_pil().convert("L")) < 200 for sheet in printed]
    filled = [np.flatnonzero(ink.any(axis=1))[-1] / len(ink) for ink in inked]
    assert 2 <= len(filled) <= 4 and min(filled[:-1]) > 0.7
    text = "".join(sheet.get_textpage().get_text_range() for sheet in printed)
    assert "What to quote" in text and "To repeat it" in text
