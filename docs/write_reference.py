"""Write reference.md from the registry: python docs/write_reference.py"""

import inspect
from pathlib import Path

import intdim

PAGE = Path(__file__).with_name("reference.md")
HEAD = """\
# Method reference

Written from the registry by `python docs/write_reference.py`. To pick one, see
[choosing a method](choosing.md); those in bold are the ones worth knowing.

A method needs `neighbors` (the result of a search suffices), `distances` (any metric, as a rule) or
`coordinates`. Past its row limit it works on a seeded subsample and says so. The "distance tail"
family fits the smallest distances from each point, the lower tail of their distribution.

| Method | Family | Needs | Per point | Row limit | What it measures |
| --- | --- | --- | --- | ---: | --- |
"""


def row(method):
    link = f"[`{method.name}`](#{method.name})"
    limit = f"{method.most_rows:,}" if method.most_rows else ""
    cells = [f"**{link}**" if method.advice else link, method.family, method.needs]
    return "| " + " | ".join([*cells, "yes" * method.per_point, limit, method.summary]) + " |\n"


def section(method):
    options = ", ".join(f"`{name}={value!r}`" for name, value in method.defaults.items())
    text = inspect.getdoc(method.function)
    return f"\n## {method.name}\n\n{text}\n\nOptions: {options or 'none'}.\n\n{method.citation}.\n"


def render():
    methods = intdim.list_methods()
    return HEAD + "".join([*map(row, methods), *map(section, methods)])


if __name__ == "__main__":
    PAGE.write_text(render(), encoding="utf-8")
