"""The report: one HTML file that needs no network and no script."""

import math
import os
from pathlib import Path
from typing import Any

import numpy as np

from intdim import __version__
from intdim.calls.estimate import DEFAULT_METHOD
from intdim.estimators.registry import find_method
from intdim.files import check_output, replacing
from intdim.findings import require_choice
from intdim.report import images
from intdim.report.contents import COMPARED, Contents, Local, gather
from intdim.report.labels import has_layers, largest_groups
from intdim.report.markup import render
from intdim.report.plots import axis_end
from intdim.report.projection import Projection
from intdim.results import Estimate, Interval, Profile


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
    Any other part that cannot be made says why on the page. `local_k` counts the neighbours behind
    each local dimension: as in `estimate_local` by default. `title` defaults to the file's name.
    """
    source = Path(X) if isinstance(X, str | os.PathLike) else None
    check_destination(Path(path), source)
    contents = gather(X, method, local_k, options)
    page = _page(contents, title or (source.name if source else None))
    with replacing(path) as temporary:
        temporary.write_text(page, encoding="utf-8", errors="backslashreplace")
    return contents.answer


def check_destination(path: Path, source: Path | None) -> None:
    require_choice("The report's suffix", path.suffix.lower(), (".html", ".htm"))
    check_output(path, source)


def _page(contents: Contents, title: str | None) -> str:
    answer, metric = contents.answer, contents.metric
    layers = bool(answer.by_group) and has_layers(answer)
    groups = answer.by_group if layers else largest_groups(answer)
    pictures = {"layers": images.result_image(answer)} if layers else {}
    if isinstance(contents.profile, Profile):
        pictures["profile"] = images.result_image(contents.profile)
    spread = None
    if isinstance(local := contents.local, Local):
        values, spread = np.ma.compressed(local.result.dimension), _spread(local)
        pictures["histogram"] = images.histogram_image(values)
        if isinstance(local.projection, Projection):
            pictures["map"] = images.map_image(local.projection.positions, local.mapped, values)
    return render(
        "page.html",
        **vars(contents) | {"metric": "custom" if callable(metric) else metric},
        title=title,
        version=__version__,
        pictures=pictures,
        spread=spread,
        groups=groups,
        layers=layers,
        about={answer.method: find_method(answer.method).summary} | COMPARED,
        end_of=_axis_end,
    )


def _spread(local: Local) -> dict[str, Any]:
    """The middle 90% of the local values, and what chance would make it around one dimension."""
    values, bounds = local.result.dimension, local.result.confidence_interval(0.9)
    low, median, high = np.quantile(np.ma.compressed(values), [0.05, 0.5, 0.95])
    chance = (median * float(np.ma.median(values / end)) for end in (bounds.high, bounds.low))
    return {
        "median": median,
        "seen": Interval(low, high, 0.9),
        "by_chance": Interval(next(chance), next(chance), 0.9),
    }


def _axis_end(results: Any) -> int:
    estimates = (result for result in results if isinstance(result, Estimate))
    ends = np.array([(e.dimension, e.confidence_interval().high) for e in estimates])
    return math.ceil(axis_end(*ends.T))
