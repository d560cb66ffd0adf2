"""How the page writes dimensions: in one format, and never above the number of columns."""

import math
from dataclasses import dataclass, replace
from functools import partial

from intdim.results import Bounds, Estimate


@dataclass(frozen=True)
class Format:
    """As many decimals as the answer has in print, and at least one if it or a group is below 4.

    Intervals are rounded as the answer's is in print: outwards if it is for the true dimension.
    """

    decimals: int
    outwards: bool = True

    @classmethod
    def of(cls, answer: Estimate) -> "Format":
        lowest = min(estimate.dimension for estimate in (answer, *answer.by_group.values()))
        decimals = max(len(answer._figures()[1].partition(".")[2]), int(lowest < 4))
        return cls(decimals, answer.covers == "true dimension")

    def number(self, value: float) -> str:
        return f"{value:,.{self.decimals}f}"

    def alone(self, value: float) -> str:
        """Outside a table, an estimate that is exactly whole is a count and takes no decimals."""
        return self.number(value) if value % 1 else f"{value:,.0f}"

    def span(self, low: float, high: float) -> str:
        places = self.decimals
        step, (down, up) = 10**places, (math.floor, math.ceil) if self.outwards else (round, round)
        lower = f"{down(low * step + 1e-6) / step:,.{places}f}"
        if high == math.inf:
            return f"{lower} or more" if low else "not known"
        return f"{lower} to {up(high * step - 1e-6) / step:,.{places}f}"

    def interval(self, estimate: Estimate) -> str:
        ends = estimate.confidence_interval()
        return self.span(ends.low, ends.high)


def capped(estimate: Estimate, columns: int | None) -> Estimate:
    """No data has more dimensions than columns. `details["uncapped"]` keeps a higher estimate."""
    # The columns of delay vectors are a choice, and bound neither an attractor nor noise.
    is_open = estimate.covers == "true dimension" and estimate.bounds(0.95)[1] == math.inf
    if columns is None or is_open or "curve" in estimate.details:
        return estimate
    estimate = replace(estimate, bounds=partial(_at_most, estimate.bounds, columns))
    if estimate.dimension <= columns:
        return estimate
    details = {**estimate.details, "uncapped": estimate.dimension}
    return replace(estimate, dimension=float(columns), details=details)


def _at_most(bounds: Bounds[float], most: int, level: float) -> tuple[float, float]:
    low, high = bounds(level)
    return min(low, most), min(high, most)
