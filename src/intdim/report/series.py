"""Draw a series' dimension against the embedding size, beside that of its surrogates."""

from typing import Any

from intdim.results import Estimate


def has_curve(result: Any) -> bool:
    return isinstance(result, Estimate) and "curve" in result.details and not result.by_group


def draw_series(result: Estimate, ax: Any) -> None:
    curve, test = result.details["curve"], result.details["test"]
    sizes, band = curve["size"], (curve["surrogate_low"], curve["surrogate_high"])
    ax.plot(sizes, curve["dimension"], "o-", color="C0", markersize=4, label="the series")
    label = f"{test['surrogates']} surrogates (p = {test['p_value']:.2f})"
    ax.fill_between(sizes, *band, color="0.45", alpha=0.3, linewidth=0, label=label)
    if result.details["kind"] == "no_attractor":
        ax.set_title("No attractor")
    else:
        interval = result.confidence_interval()
        ax.axhline(result.dimension, linestyle="--", color="C1", label="estimate, 95% interval")
        ax.axhspan(interval.low, interval.high, color="C1", alpha=0.15, linewidth=0)
    ax.set(xlabel="embedding size", ylabel="dimension", xscale="log", ylim=(0, None))
    ax.set_xticks(sizes, map(str, sizes))
    ax.minorticks_off()
    ax.legend(frameon=False, loc="upper left")
