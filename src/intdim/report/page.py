"""The report: one HTML file that needs no network and no script."""

import math
import os
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from intdim import __version__
from intdim.calls.estimate import DEFAULT_METHOD
from intdim.estimators.registry import find_method
from intdim.files import check_output, replacing
from intdim.findings import require_choice
from intdim.report import advice, images
from intdim.report.contents import COMPARED, Contents, gather
from intdim.report.figures import Format, capped
from intdim.report.groups import tabulate
from intdim.report.labels import distinct_labels
from intdim.report.local import Local
from intdim.report.markup import render
from intdim.report.origin import Origin
from intdim.report.plots import axis_end
from intdim.report.projection import Projection
from intdim.results import Estimate, Profile

_LONGEST_ID = 160


def write_report(
    X: Any,
    path: str | os.PathLike[str],
    method: str = DEFAULT_METHOD,
    *,
    title: str | None = None,
    local_k: int | None = None,
    **options: Any,
) -> Estimate:
    """Write a page on the dimension of `X` to an .html file, and return the estimate at its top.

    That estimate is `intdim.estimate(X, method, **options)`; if it is refused, no page is written.
    Any other part that cannot be made says why on the page. The dimension at each point is
    `estimate_local(X, k=local_k)`. `title` defaults to the file's name.
    """
    path, source = Path(path), Path(X) if isinstance(X, str | os.PathLike) else None
    check_destination(path, source)
    own: dict[str, Any] = {"title": title, "local_k": local_k}
    own |= {"method": method} if method != DEFAULT_METHOD else {}
    return write_page(X, path, Origin.of_call(X, path, own | options), **own, **options)


def write_page(
    X: Any,
    path: Path,
    origin: Origin,
    /,
    method: str = DEFAULT_METHOD,
    title: str | None = None,
    local_k: int | None = None,
    **options: Any,
) -> Estimate:
    contents = gather(X, method, local_k, options)
    page = _page(contents, origin, title)
    with replacing(path) as temporary:
        temporary.write_text(page, encoding="utf-8", errors="backslashreplace")
    return contents.answer


def check_destination(path: Path, source: Path | None) -> None:
    require_choice("The report's suffix", path.suffix.lower(), (".html", ".htm"))
    check_output(path, source)


def _page(contents: Contents, origin: Origin, title: str | None) -> str:
    answer, style = contents.shown, Format.of(contents.shown)
    values = vars(contents) | {"answer": answer, "groups": None}
    default, pictures = contents.comparison[DEFAULT_METHOD], {}
    if answer.by_group:
        values["groups"] = tabulate(answer, contents.layers)
        if contents.layers:
            pictures["layers"] = images.layers_image(answer, contents.layers)
    if "curve" in answer.details:
        pictures["series"] = images.series_image(answer)
    if isinstance(contents.profile, Profile):
        pictures["profile"] = images.profile_image(contents.profile)
    if isinstance(local := contents.local, Local):
        values |= _about_points(local, contents.columns)
        pictures["histogram"] = images.histogram_image(local.values, local.labels)
        if isinstance(local.projection, Projection):
            shown = local.projection.positions, local.mapped, local.values, local.labels
            pictures["map"] = images.map_image(*shown)
    return render(
        "page.html",
        **values,
        origin=origin,
        title=title or origin.file,
        version=__version__,
        style=style,
        doubts=advice.doubts_of(answer),
        default_doubts=[] if isinstance(default, str) else advice.doubts_of(default),
        quote=advice.to_quote(answer, style),
        steps=advice.next_steps(answer, contents.columns),
        pictures=pictures,
        colours=images.COLOURS,
        about={answer.method: find_method(answer.method).summary} | COMPARED,
        end_of=partial(_axis_end, contents.columns),
    )


def _about_points(local: Local, columns: int | None) -> dict[str, Any]:
    """With the middle 90% of the values, and what chance would make it around one dimension."""
    low, median, high = np.quantile(local.values, [0.05, 0.5, 0.95])
    by_chance = None
    if local.result is local.ranking:
        values, bounds = local.result.dimension, local.result.confidence_interval(0.9)
        by_chance = [median * np.ma.median(values / end) for end in (bounds.high, bounds.low)]
    rows, parts = local.highest + local.lowest, local.parts.by_group if local.parts else {}
    return {
        "spread": {"median": median, "seen": (low, high), "by_chance": by_chance},
        "is_constant": not np.ptp(local.values),
        "pieces": [capped(part, columns) for part in parts.values()],
        "ids": distinct_labels(dict.fromkeys(row.id for row in rows), _LONGEST_ID),
        "row_groups": distinct_labels(dict.fromkeys(row.group for row in rows), _LONGEST_ID),
    }


def _axis_end(columns: int | None, results: Iterable[Any]) -> int:
    estimates = (result for result in results if isinstance(result, Estimate))
    ends = np.array([(e.dimension, e.confidence_interval().high) for e in estimates])
    return math.ceil(min(axis_end(*ends.T), columns or math.inf))
