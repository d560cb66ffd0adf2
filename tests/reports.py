"""Write a report and read it back, for tests."""

import re
from html.parser import HTMLParser

import numpy as np
from shapes import gaussian

from intdim.data.dataset import Dataset
from intdim.report import write_report

MARKUP = "<script>alert(1)</script>\"'&amp;{{ 7*7 }}$\\frac$"
ARABIC, JAPANESE = "المجموعة ب", "東京都\u3000渋谷区"
ARMS = [f"{'W' * 250} {dose} mg {'W' * 250}" for dose in (10, 20)]


class Page(HTMLParser):
    """A page's elements, and the text of each section."""

    def __init__(self, path):
        super().__init__()
        self.elements, self.sections, self._open = [], {"head": ""}, "head"
        self.feed(path.read_text(encoding="utf-8"))
        self.sections = {k: re.sub(r"[ \n]+", " ", v).strip() for k, v in self.sections.items()}

    def handle_starttag(self, tag, attributes):
        self.elements.append((tag, dict(attributes)))
        if tag == "section":
            self._open = dict(attributes)["id"]
            self.sections[self._open] = ""

    def handle_data(self, data):
        self.sections[self._open] += data

    def all(self, wanted):
        return [attributes for tag, attributes in self.elements if tag == wanted]


def report(X, folder, *arguments, **options):
    write_report(X, folder / "report.html", *arguments, **options)
    return Page(folder / "report.html")


def write_labelled(path):
    """A report in which every name that a user chooses is markup, foreign or very long."""
    kinds = [MARKUP, *ARMS, "tab\there \udcff \u202e", ARABIC, JAPANESE]
    labels = {
        f"id {MARKUP}": np.array([f"{row}{MARKUP}" for row in range(300)]),
        f"kind {MARKUP}": np.repeat(kinds, 50),
    }
    data = Dataset(gaussian(n=300), labels=labels, id_column=f"id {MARKUP}")
    write_report(data, path, "mle", groups=f"kind {MARKUP}", title=f"</title>{MARKUP}{'W' * 60}")
    return path
