"""Fill the templates. Everything that they print is escaped."""

import re
from functools import cache
from typing import Any

from intdim.findings import Finding, counted
from intdim.report.advice import plain, roughly
from intdim.report.figures import Format
from intdim.report.labels import short_label
from intdim.segmentation import share_text


def render(template: str, **values: Any) -> str:
    return _environment().get_template(template).render(values)


def _plain(finding: Finding, style: Format) -> Any:
    """Each quoted name is isolated, or one written right to left would tangle with the next."""
    from markupsafe import Markup

    pieces = re.split(r"(?<!\w)('[^']+')(?!\w)", plain(finding, style))
    return Markup("").join(
        Markup("<bdi>{}</bdi>").format(piece) if place % 2 else piece
        for place, piece in enumerate(pieces)
    )


@cache
def _environment() -> Any:
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("intdim.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "label": short_label,
        "counted": counted,
        "commas": "{:,}".format,
        "share": share_text,
        "plain": _plain,
        "roughly": roughly,
    }
    return environment
