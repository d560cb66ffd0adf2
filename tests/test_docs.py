"""The manual's examples run, and its links and reference are current."""

import re
import runpy
from importlib import import_module
from pathlib import Path

import pytest
from pages import ROOT, empty_folder, examples, run_page  # noqa: F401


def dimensions(result):
    return {label: round(group.dimension) for label, group in result.by_group.items()}


#: What a page's prose says of its example, from the names that the example defines.
CLAIMS = {
    "single-cells": lambda result, **_: dimensions(result) == {"B": 2, "T": 4, "monocyte": 7},
    "molecules": lambda results, **_: (
        dimensions(results)["positions"] > 6
        and dimensions(results)["distances"] == dimensions(results)["dihedrals"] == 3
    ),
    "embeddings-by-layer": lambda result, **_: dimensions(result)[0] > dimensions(result)[5] + 1,
    "outliers": lambda oddest, **_: {2, 3, 4, 5, 7} <= set(oddest),
    "training": lambda plain, penalised, **_: penalised[-1] > 2 * plain[-1],
}


@pytest.mark.parametrize(
    "page",
    [page for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))] if examples(page)],
    ids=lambda page: page.relative_to(ROOT).as_posix(),
)
def test_examples_run(page, monkeypatch):
    names = run_page(page, monkeypatch)
    if page.stem in CLAIMS:
        assert CLAIMS[page.stem](**names)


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


@pytest.mark.parametrize("part", ["", ".benchmark", ".datasets", ".report", ".sklearn"])
def test_every_public_name_is_in_the_python_reference(part):
    module = import_module(f"intdim{part}")
    names = {f"intdim{part}.{name}" for name in module.__all__ if callable(getattr(module, name))}
    assert names <= set((ROOT / "docs" / "api.md").read_text(encoding="utf-8").split())


def test_links_lead_to_files():
    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")]:
        for target in re.findall(r"\]\(([\w./-]+)[#)]", page.read_text(encoding="utf-8")):
            assert (page.parent / target).exists(), f"{page.name}: {target}"
