"""For MkDocs: the README and changelog as pages, shared keywords, and docstrings' examples."""

import re
from pathlib import Path

import griffe
from mkdocs.structure.files import File, Files

from intdim.keywords import HELP

ROOT = Path(__file__).parent.parent
OUTSIDE = {"README.md": "index.md", "CHANGELOG.md": "changelog.md"}


def on_files(files: Files, config) -> None:
    for source, page in OUTSIDE.items():
        text = re.sub(r"(?<=\]\()docs/", "", (ROOT / source).read_text(encoding="utf-8"))
        text = text.replace("(CHANGELOG.md)", "(changelog.md)")
        files.append(File.generated(config, page, content=text))


def on_page_markdown(markdown: str, **_) -> str:
    keywords = "\n".join(f"- **`{name}`**: {text}" for name, text in HELP.items())
    return markdown.replace("<!-- shared keywords -->", keywords)


class FencedExamples(griffe.Extension):
    """Markdown would take the `>>>` lines that end a docstring for a quotation."""

    def on_instance(self, *, obj: griffe.Object, **_) -> None:
        if obj.docstring and ">>>" in obj.docstring.value:
            obj.docstring.value = obj.docstring.value.replace(">>>", "```pycon\n>>>", 1) + "\n```"
