"""The manual's examples run, and its links and reference are current."""

import re
import runpy
from pathlib import Path

import pytest
from pages import ROOT, empty_folder, examples, run_page  # noqa: F401


@pytest.mark.parametrize(
    "page",
    [page for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))] if examples(page)],
    ids=lambda page: page.relative_to(ROOT).as_posix(),
)
def test_examples_run(page, monkeypatch):
    run_page(page, monkeypatch)


@pytest.mark.parametrize(
    ("text", "error"),
    [
        ("```python\nx = 0\n```\n```py\nx = 1\n```\n```python\n1 / x\n```", ZeroDivisionError),
        ("- In a list:\n\n  ```console\n  $ intdim estimate absent.csv\n  ```", AssertionError),
    ],
)
def test_a_broken_example_fails(text, error, monkeypatch):
    Path("page.md").write_text(text)
    with pytest.raises(error):
        run_page(Path("page.md"), monkeypatch)


def test_the_reference_page_is_current():
    writer = runpy.run_path(str(ROOT / "docs" / "write_reference.py"))
    assert writer["PAGE"].read_text(encoding="utf-8") == writer["render"]()


def test_links_lead_to_files():
    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")]:
        for target in re.findall(r"\]\(([\w./-]+)[#)]", page.read_text(encoding="utf-8")):
            assert (page.parent / target).exists(), f"{page.name}: {target}"
