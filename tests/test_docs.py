"""Run each page's python blocks, and the `$ intdim` lines of its console blocks, in order."""

import re
import runpy
import shlex
import sys
import textwrap
import warnings
from pathlib import Path

import pytest

from intdim.cli import main

ROOT = Path(__file__).parent.parent
FENCE = re.compile(r"^ *```(\w*)[^\n]*\n(.*?)^ *``` *$", re.MULTILINE | re.DOTALL)


def examples(page):
    """(language, the number of lines above, text) for each block that runs."""
    text = page.read_text(encoding="utf-8")
    return [
        (block[1], text.count("\n", 0, block.start(2)), textwrap.dedent(block[2]))
        for block in FENCE.finditer(text)
        if block[1] in ("python", "console")
    ]


def run_page(page, monkeypatch):
    namespace = {"__name__": "__main__"}
    for language, above, text in examples(page):
        if language == "python":
            if "import torch" in text:
                pytest.importorskip("torch")
            exec(compile("\n" * above + text, str(page), "exec"), namespace)
            continue
        for line in re.findall(r"^\$ (intdim\b.*)", text.replace("\\\n", ""), re.MULTILINE):
            monkeypatch.setattr(sys, "argv", shlex.split(line, comments=True))
            with warnings.catch_warnings(), pytest.raises(SystemExit) as stop:
                main()
            assert not stop.value.code, f"{line} ended with status {stop.value.code}"


@pytest.fixture(autouse=True)
def empty_folder(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MPLBACKEND", "Agg")
    yield
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        pyplot.close("all")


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
