"""Plots as images inside HTML. They never touch pyplot, so they need no backend."""

import base64
import io
import threading
from collections.abc import Callable
from typing import Any

import numpy as np

from intdim.arrays import Array
from intdim.report.plots import histogram, plot
from intdim.report.series import draw_series
from intdim.results import Estimate, Profile

# Small enough that the text is still legible when a phone shrinks the image.
WIDTH, HEIGHT = 4.6, 3.1
_DOTS_PER_INCH = 220
COLOURS = (
    *("#23629b", "#c2571a", "#2e8b6b", "#a8407f", "#7a62b8"),
    *("#8c6a3c", "#3fa7c4", "#a9a321", "#d4484f", "#8a939c"),
)
_STYLE = {
    "axes.prop_cycle": f"cycler(color={list(COLOURS)})",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": "#aab3bc",
    "axes.labelcolor": "#4d5863",
    "axes.grid": True,
    "axes.grid.axis": "y",
    "axes.axisbelow": True,
    "grid.color": "#e9edf0",
    "xtick.color": "#4d5863",
    "ytick.color": "#4d5863",
}
# Matplotlib's settings are process-wide; two overlapping drawings would restore the wrong ones.
_DRAWING = threading.Lock()


def result_image(result: Any, width: float = WIDTH, height: float = HEIGHT) -> str:
    return _image(lambda ax: plot(result, ax), (width, height))


def profile_image(profile: Profile) -> str:
    """Without the plateau's figure, which a reader would take for a second answer."""

    def draw(ax: Any) -> None:
        if legend := plot(profile, ax).get_legend():
            legend.get_texts()[0].set_text("flat stretch")

    return _image(draw)


def series_image(answer: Estimate) -> str:
    return _image(lambda ax: draw_series(answer, ax))


def layers_image(answer: Estimate, layers: int) -> str:
    return _image(lambda ax: plot(answer, ax).set_xlim(-0.5, layers - 0.5))


def histogram_image(values: Array, labels: Array | None) -> str:
    colours = _colours(values) if labels is None and np.ptp(values) else None
    return _image(lambda ax: histogram(values, ax, colours, labels))


def map_image(positions: Array, mapped: Array, values: Array, labels: Array | None) -> str:
    """The `mapped` places among `values`, in the histogram's colours: by part, or by dimension."""

    def draw(ax: Any) -> None:
        paint: Any = "C0" if labels is None else [f"C{label % 10}" for label in labels[mapped]]
        if labels is None and np.ptp(values):
            colours = _colours(values)
            paint, style = colours.to_rgba(values[mapped]), {"extend": "both", "aspect": 28}
            bar = ax.figure.colorbar(colours, ax=ax, label="local dimension", **style)
            bar.outline.set_visible(False)
        ax.scatter(*positions.T, c=paint, s=np.clip(9000 / len(mapped), 4, 24), linewidths=0)
        ax.set_aspect("equal", adjustable="datalim")
        ax.set_axis_off()

    return _image(draw, kind="jpeg", quality=88, subsampling=0)


def _colours(values: Array) -> Any:
    from matplotlib import cm, colors

    low, high = np.quantile(values, [0.02, 0.98])
    return cm.ScalarMappable(colors.Normalize(0.99 * low, 1.01 * high), "viridis")


def _image(
    draw: Callable[[Any], Any],
    size: tuple[float, float] = (WIDTH, HEIGHT),
    kind: str = "png",
    **encoding: Any,
) -> str:
    """A data URL that does not grow with the points drawn. Mail clients show PNG and JPEG."""
    from matplotlib import style
    from matplotlib.figure import Figure

    encoded = io.BytesIO()
    with _DRAWING, style.context(["default", _STYLE]):
        figure = Figure(size, dpi=_DOTS_PER_INCH, layout="constrained")
        draw(figure.add_subplot())
        figure.savefig(encoded, format=kind, pil_kwargs=encoding)
    return f"data:image/{kind};base64," + base64.b64encode(encoded.getvalue()).decode()
