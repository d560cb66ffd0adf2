"""Run each page's python blocks, and the `$ intdim` lines of its console blocks, in order."""

import re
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
    """Returns the names that the page defined."""
    namespace = {"__name__": "__main__"}
    for example in examples(page):
        run_example(page, example, namespace, monkeypatch)
    return namespace


def run_example(page, example, namespace, monkeypatch):
    language, above, text = example
    if language == "python":
        if "import torch" in text:
            pytest.importorskip("torch")
        exec(compile("\n" * above + text, str(page), "exec"), namespace)
        return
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
