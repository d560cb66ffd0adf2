"""Renew the manual's printed output and pictures: python docs/refresh.py [PAGE.md ...]

A `text` block right after an example gets what the example prints. A picture that an example saves
is kept if the page shows `images/` and that name.
"""

import contextlib
import io
import logging
import re
import sys
import tempfile
import textwrap
import warnings
from pathlib import Path

import matplotlib
import pytest
from draw_concepts import draw_concepts
from PIL import Image

DOCS = Path(__file__).resolve().parent
sys.path.insert(0, str(DOCS.parent / "tests"))

from pages import examples, run_example  # noqa: E402

OUTPUT = re.compile(r" *```\n\n```text\n(.*?)^```", re.DOTALL | re.MULTILINE)
WIDTH = 76
STYLE = {"savefig.dpi": 100, "axes.spines.top": False, "axes.spines.right": False}


def wrapped(printed: str) -> str:
    lines = printed.strip("\n").splitlines()
    return "".join(textwrap.fill(line, WIDTH, subsequent_indent="  ") + "\n" for line in lines)


def renew_output(page: Path) -> None:
    lines, namespace = page.read_text(encoding="utf-8").splitlines(keepends=True), {}
    renewed = []
    for example in examples(page):
        with (
            contextlib.redirect_stdout(io.StringIO()) as printed,
            contextlib.redirect_stderr(printed),
            pytest.MonkeyPatch.context() as patch,
        ):
            patch.setenv("COLUMNS", str(WIDTH))
            run_example(page, example, namespace, patch)
        end = example[1] + example[2].count("\n")
        if old := OUTPUT.match("".join(lines[end:])):
            renewed.append((slice(end + 3, end + 3 + old[1].count("\n")), printed.getvalue()))
    for place, text in reversed(renewed):
        lines[place] = [wrapped(text)]
    page.write_text("".join(lines), encoding="utf-8")


def refresh(page: Path) -> None:
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        renew_output(page)
        if page.name == "concepts.md":
            draw_concepts()
        for name in re.findall(r"images/([\w-]+\.png)", page.read_text(encoding="utf-8")):
            if Path(name).exists():
                small = Image.open(name).convert("RGB").quantize(64, Image.Quantize.FASTOCTREE)
                small.save(DOCS / "images" / name, optimize=True)


if __name__ == "__main__":
    matplotlib.use("Agg")
    matplotlib.rcParams.update(STYLE)
    warnings.simplefilter("ignore")  # the printed findings say the same
    logging.disable()
    every = [DOCS.parent / "README.md", DOCS / "concepts.md", *sorted(DOCS.glob("how-to/*.md"))]
    for page in [Path(name).resolve() for name in sys.argv[1:]] or every:
        print(page.name, flush=True)
        refresh(page)
