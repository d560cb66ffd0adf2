"""Draw results on Matplotlib axes."""

from typing import Any

import numpy as np

from intdim.arrays import Array
from intdim.findings import counted
from intdim.report.labels import has_layers, largest_groups, short_label
from intdim.report.uses import draw_use
from intdim.results import Difference, Estimate, Estimates, LocalEstimate, Profile
from intdim.segmentation import Segmentation, share_text
from intdim.uses.results import Use

#: Users' labels are neither mathematics nor TeX.
_LITERAL = {"parse_math": False, "usetex": False}
_MOST_IN_LEGEND = 10


def plot(result: Any, ax: Any = None) -> Any:
    """Draw a result on `ax`, or on a new pyplot figure."""
    if ax is None:
        from matplotlib import pyplot

        ax = pyplot.subplots(figsize=(6.4, height_for(result)), layout="constrained")[1]
    if isinstance(result, Use):
        draw_use(result, ax)
    elif isinstance(result, Profile):
        _profile(result, ax)
    elif isinstance(result, Segmentation):
        _parts(result, ax)
    elif isinstance(result, Difference):
        _difference(result, ax)
    elif isinstance(result, Estimates):
        histogram(np.ma.compressed(result.dimension), ax)
        ax.set(xlabel=f"dimension by {result.method}", ylabel="sets")
    elif result.by_group and has_layers(result):
        _layers(result, ax)
    elif result.by_group or isinstance(result, Estimate):
        _intervals(result, ax)
    else:
        histogram(np.ma.compressed(result.dimension), ax)
    return ax


def height_for(result: Any) -> float:
    """In inches: a list of intervals grows with its rows."""
    if isinstance(result, Difference | Estimates):
        return 1.6 if isinstance(result, Difference) else 3.6
    is_histogram = isinstance(result, LocalEstimate) and not result.by_group
    if is_histogram or isinstance(result, Profile | Use) or has_layers(result):
        return 3.6
    return 1.3 + 0.26 * len(largest_groups(result))


def histogram(values: Array, ax: Any, colours: Any = None) -> None:
    """`colours` is a ScalarMappable that paints each bar by its dimension."""
    # A few wild values would squeeze all the others into one bar.
    top = min(values.max(), 1.5 * np.quantile(values, 0.99, method="lower"))
    bins = int(np.clip(np.sqrt(len(values)), 8, 40))
    _, edges, bars = ax.hist(values, bins, range=(0.99 * values.min(), 1.01 * top), rwidth=0.9)
    if colours is not None:
        for bar, middle in zip(bars, (edges[:-1] + edges[1:]) / 2, strict=True):
            bar.set_facecolor(colours.to_rgba(middle))
    beyond = np.count_nonzero(values > edges[-1])
    note = f" ({counted(beyond, 'point')} beyond the axis)" if beyond else ""
    ax.set(xlabel=f"local dimension{note}", ylabel="points")
    ax.yaxis.get_major_locator().set_params(integer=True)


def _summary(result: Estimate | LocalEstimate) -> tuple[float, float, float]:
    """The low end, the middle and the high end."""
    if isinstance(result, Estimate):
        interval = result.confidence_interval()
        return interval.low, result.dimension, interval.high
    low, median, high = np.quantile(np.ma.compressed(result.dimension), [0.05, 0.5, 0.95])
    return low, median, high


def _measure(result: Estimate | LocalEstimate) -> str:
    if isinstance(result, Estimate):
        return f"dimension by {result.method}, 95% interval"
    return "local dimension: median, middle 90%"


def axis_end(middle: Array, high: Array) -> float:
    """Intervals that are open above, or nearly so, run off the axis."""
    return 1.06 * float(np.max(high[high <= 3 * middle.max()], initial=1.2 * middle.max()))


def _intervals(result: Estimate | LocalEstimate, ax: Any) -> None:
    groups = largest_groups(result)
    low, middle, high = np.array([_summary(part) for part in (result, *groups.values())]).T
    places, end = np.arange(len(middle)), axis_end(middle, high)
    colours = ["0.45" if groups else "C0"] + ["C0"] * len(groups)
    ax.hlines(places, low, np.minimum(high, end), colors=colours, linewidth=5, alpha=0.35)
    ax.scatter(middle, places, c=colours, zorder=3)
    ax.set_yticks(places, ["all rows", *(short_label(label, 32) for label in groups)], **_LITERAL)
    ax.set(xlim=(0, end), ylim=(len(places) - 0.4, -0.6), xlabel=_measure(result))
    if len(groups) < len(result.by_group):
        ax.set_title(f"The {len(groups)} largest of {len(result.by_group):,} groups")


def _parts(result: Segmentation, ax: Any) -> None:
    parts = list(result.by_group.values())
    low, middle, high = np.array([_summary(part) for part in parts]).T
    places, end = np.arange(len(parts)), axis_end(middle, high)
    colours = [f"C{place}" for place in places]
    ax.hlines(places, low, np.minimum(high, end), colors=colours, linewidth=5, alpha=0.35)
    ax.scatter(middle, places, c=colours, zorder=3)
    ax.set_yticks(places, [f"part {i}: {share_text(s)}" for i, s in enumerate(result.shares)])
    ax.set(xlim=(0, end), ylim=(len(places) - 0.4, -0.6), xlabel=_measure(parts[0]))


def _difference(result: Difference, ax: Any) -> None:
    interval = result.confidence_interval()
    ax.axvline(0, color="0.45", linewidth=1)
    ax.hlines(0, interval.low, interval.high, linewidth=5, alpha=0.35)
    ax.scatter(result.difference, 0, zorder=3)
    ax.set(yticks=[], xlabel=f"first less second, by {result.method}, 95% interval")


def _layers(result: Estimate | LocalEstimate, ax: Any) -> None:
    layers = list(result.by_group)
    low, middle, high = np.array([_summary(part) for part in result.by_group.values()]).T
    end = axis_end(middle, high)
    (line,) = ax.plot(layers, middle, "o-", markersize=4)
    ax.fill_between(layers, low, np.minimum(high, end), color=line.get_color(), alpha=0.18, lw=0)
    ax.set(xlabel="layer", ylabel=_measure(result), ylim=(0, end))
    ax.xaxis.get_major_locator().set_params(integer=True)


def _profile(result: Profile, ax: Any) -> None:
    curves = [result]
    if not result.by_group:
        _curve(result, ax, "C0")
        if plateau := result.plateau:
            ends = plateau.from_scale, plateau.to_scale
            label = f"plateau at {plateau.dimension:.2f}"
            ax.plot(ends, [plateau.dimension] * 2, "--", color="C1", label=label)
            ax.legend(frameon=False)
    elif has_layers(result):
        curves = list(result.by_group.values())
        _layer_curves(result, ax)
    else:
        curves += _group_curves(result, ax)
    scales = np.concatenate([curve.scale for curve in curves])
    middle, high = np.hstack([(curve.dimension, curve.high) for curve in curves])
    ax.set(xlabel="distance", ylabel="dimension", xscale="log", ylim=(0, axis_end(middle, high)))
    _plain_log_ticks(ax.xaxis, scales.max() / scales.min())


def _curve(profile: Profile, ax: Any, colour: Any) -> Any:
    ax.fill_between(profile.scale, profile.low, profile.high, color=colour, alpha=0.18, lw=0)
    return ax.plot(profile.scale, profile.dimension, "o-", color=colour, markersize=4)[0]


def _layer_curves(result: Any, ax: Any) -> None:
    from matplotlib import cm, colors, ticker

    shades = cm.ScalarMappable(colors.Normalize(0, max(*result.by_group, 1)), "viridis")
    for layer, profile in result.by_group.items():
        _curve(profile, ax, shades.to_rgba(layer))
    ax.figure.colorbar(shades, ax=ax, label="layer", ticks=ticker.MaxNLocator(integer=True))


def _group_curves(result: Profile, ax: Any) -> list[Profile]:
    groups = largest_groups(result, _MOST_IN_LEGEND)
    lines = [_curve(result, ax, "0.2")]
    lines += [_curve(group, ax, f"C{place}") for place, group in enumerate(groups.values())]
    labels = ["all rows", *(short_label(label, 32) for label in groups)]
    # Padded, because a legend skips labels that start with an underscore.
    labels = [f" {label}" for label in labels]
    legend = ax.legend(lines, labels, fontsize="small", frameon=False, bbox_to_anchor=(1, 1), loc=2)
    for text in legend.get_texts():
        text.set(**_LITERAL)
    if len(groups) < len(result.by_group):
        ax.set_title(f"The {len(groups)} largest of {len(result.by_group):,} groups")
    return list(groups.values())


def _plain_log_ticks(axis: Any, ratio: float) -> None:
    """In high dimension the scales span far less than a decade."""
    from matplotlib import ticker

    if ratio < 8:
        axis.set_major_locator(ticker.MaxNLocator(5, steps=[1, 2, 5, 10]))
    elif ratio < 300:
        axis.set_major_locator(ticker.LogLocator(subs=(1, 2, 5)))
    axis.set_major_formatter("{x:g}")
    axis.set_minor_locator(ticker.NullLocator())
