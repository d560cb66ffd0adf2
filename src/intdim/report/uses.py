"""Draw sizes to keep, outlier scores and chosen columns."""

from typing import Any

import numpy as np

from intdim.report.labels import short_label
from intdim.uses.results import ColumnSelection, OutlierScores, Reduction, Use

_MOST_NAMED = 16


def draw_use(result: Use, ax: Any) -> None:
    if isinstance(result, Reduction):
        _sizes(result, ax)
    elif isinstance(result, OutlierScores):
        _scores(result, ax)
    elif isinstance(result, ColumnSelection):
        _columns(result, ax)


def _sizes(result: Reduction, ax: Any) -> None:
    for name, colour in (("recall", "C0"), ("variance", "C1")):
        label = "neighbours" if name == "recall" else name
        ax.plot(result.sizes, getattr(result, name), color=colour, label=f"{label}, PCA")
        first = getattr(result, f"first_{name}")
        ax.plot(result.sizes, first, "--", color=colour, lw=1, label=f"{label}, first columns")
        size = result._size(name)
        ax.scatter(size, getattr(result, name)[size - 1], color=colour, s=18, zorder=3)
    if result.intrinsic is not None:
        ax.axvline(result.intrinsic.dimension, color="C2", lw=1, label="intrinsic dimension")
    if result.above_noise:
        ax.axvline(result.above_noise, color="0.45", ls=":", lw=1, label="above noise")
    ax.set_xscale("log", base=2)
    ax.xaxis.set_major_formatter("{x:g}")
    ax.yaxis.set_major_formatter("{x:.0%}")
    ax.set(xlabel="dimensions kept", ylabel="share kept", ylim=(0, 1.03))
    ax.legend(
        fontsize="x-small", frameon=False, ncols=3, loc=8, bbox_to_anchor=(0.5, 1), columnspacing=1
    )


def _scores(result: OutlierScores, ax: Any) -> None:
    """Counts are on a log scale, so that a single row shows."""
    values = np.ma.compressed(result.scores)
    ax.hist(values, int(np.clip(np.sqrt(len(values)), 8, 40)), log=True, rwidth=0.9)
    ax.set(xlabel=f"outlier score by {result.method}", ylabel="rows", ylim=(0.5, None))
    ax.yaxis.set_major_formatter("{x:g}")
    ax.yaxis.set_minor_formatter("")


def _columns(result: ColumnSelection, ax: Any) -> None:
    places, kept = np.arange(1, len(result.order) + 1), len(result.columns)
    ax.plot(places, result.imbalance, "o-", color="0.7", markersize=4)
    ax.plot(places[:kept], result.imbalance[:kept], "o-", color="C0", markersize=5)
    if len(places) <= _MOST_NAMED:
        # Users' names are neither mathematics nor TeX.
        names = [short_label(name, 16) for name in result.order]
        ax.set_xticks(places, names, rotation=40, ha="right", parse_math=False, usetex=False)
    ax.set(xlabel="columns added in turn", ylabel="information imbalance", ylim=(-0.03, 1.05))
