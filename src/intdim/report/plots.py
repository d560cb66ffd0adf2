"""Draw results on Matplotlib axes."""

from typing import Any

import numpy as np

from intdim.arrays import Array
from intdim.findings import counted
from intdim.report.labels import distinct_labels, has_layers, largest_groups, ranked_groups
from intdim.report.series import draw_series, has_curve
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
    elif has_curve(result):
        draw_series(result, ax)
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
    if is_histogram or isinstance(result, Profile | Use) or has_layers(result) or has_curve(result):
        return 3.6
    return 1.3 + 0.26 * len(largest_groups(result))


def histogram(values: Array, ax: Any, colours: Any = None, labels: Array | None = None) -> None:
    """`colours` is a ScalarMappable that paints each bar by its dimension; `labels` stack parts."""
    # A few wild values would squeeze all the others into one bar.
    top = min(values.max(), 1.5 * np.quantile(values, 0.99, method="lower"))
    bins, span = int(np.clip(np.sqrt(len(values)), 8, 40)), (0.99 * values.min(), 1.01 * top)
    if np.unique(values, return_counts=True)[1].max() > max(len(values) / 10, 2):
        bins, span = 41, (0, 1.25 * top)  # whole parts share a value, so give it room
    stacks = [values] if labels is None else [values[labels == j] for j in range(labels.max() + 1)]
    _, edges, bars = ax.hist(stacks, bins, range=span, rwidth=0.9, stacked=labels is not None)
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
    groups = ranked_groups(result)
    names, colours = distinct_labels(groups, 32), ["0.45" if groups else "C0"]
    rows = ["all rows", *(names[label] for label in groups)]
    _bars([result, *groups.values()], rows, colours + ["C0"] * len(groups), ax)
    if len(groups) < len(result.by_group):
        ax.set_title(f"The {len(groups)} highest and lowest of {len(result.by_group):,} groups")


def _parts(result: Segmentation, ax: Any) -> None:
    names = [part_name(result, label) for label in range(len(result.by_group))]
    _bars(list(result.by_group.values()), names, [f"C{i}" for i in range(len(names))], ax)


def part_name(result: Segmentation, label: int) -> str:
    return f"part {label}: {share_text(result.shares[label])}"


def _bars(results: list[Any], names: list[str], colours: list[str], ax: Any) -> None:
    low, middle, high = np.array([_summary(result) for result in results]).T
    places, end = np.arange(len(middle)), axis_end(middle, high)
    ax.hlines(places, low, np.minimum(high, end), colors=colours, linewidth=5, alpha=0.35)
    ax.scatter(middle, places, c=colours, zorder=3)
    for place in places[high > end]:
        ax.plot(end, place, ">", color=colours[place], clip_on=False)
    ax.set_yticks(places, names, **_LITERAL)
    ax.set(xlim=(0, end), ylim=(len(places) - 0.4, -0.6), xlabel=_measure(results[0]))


def _difference(result: Difference, ax: Any) -> None:
    interval = result.confidence_interval()
    ax.axvline(0, color="0.45", linewidth=1)
    ax.hlines(0, interval.low, interval.high, linewidth=5, alpha=0.35)
    ax.scatter(result.difference, 0, zorder=3)
    ax.set(yticks=[], xlabel=f"first less second, by {result.method}, 95% interval")


def _layers(result: Any, ax: Any) -> None:
    """A layer with no estimate is a gap in the line."""
    layers = np.arange(max(result.by_group) + 1)
    summaries = np.full((len(layers), 3), np.nan)
    summaries[list(result.by_group)] = [_summary(part) for part in result.by_group.values()]
    low, middle, high = summaries.T
    end = axis_end(middle[~np.isnan(middle)], high[~np.isnan(middle)])
    (line,) = ax.plot(layers, middle, "o-", markersize=4)
    colour = line.get_color()
    ax.vlines(layers, low, np.minimum(high, end), color=colour, alpha=0.35, linewidth=3)
    for layer in layers[high > end]:
        ax.plot(layer, end, "^", color=colour, clip_on=False)
    ax.set(xlabel="layer", ylabel=_measure(result), xlim=(-0.5, layers[-1] + 0.5), ylim=(0, end))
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
    labels = ["all rows", *map(distinct_labels(groups, 32).get, groups)]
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
