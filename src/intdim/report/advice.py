"""The first screen, in plain words: which figure to quote, and what to do next."""

import re

from intdim.findings import Finding, counted
from intdim.report.figures import Format
from intdim.results import Estimate

_LOWER_BOUNDS = {"too_few_points", "lower_bound"}
_MORE_ROWS = (
    "Add more rows if you can. If the figure rises with them, the true one is higher still."
)
_NEXT_STEPS = {
    "varies_by_region": "See “Where it differs” below for which rows are of which dimension.",
    "noise_or_dimension": "Decide whether each column's own variation is noise, as measurement "
    "error would be, or part of what you study.",
    "dominant_column": "If the columns have different units, make the report again with each "
    "scaled to the same spread, as the caution says.",
    "trajectory": "If the rows are steps in time, make the report again with a time window, as "
    "the caution says.",
    "too_few_points": _MORE_ROWS,
    "lower_bound": _MORE_ROWS,
    "uncertain": "See “Dimension against scale” below: a curve with no flat stretch has no single "
    "dimension. More rows narrow the range.",
    "ties": "If the values were rounded, use them as they were before rounding.",
    "no_attractor": "If you have reason to expect an attractor, record for longer or with less "
    "noise. Otherwise model the series as a random process.",
    "few_states": "If the signal is continuous, sample it at a rate that is out of step with it.",
    "short_record": "Record for longer; sampling faster does not help.",
}
# Findings speak to a programmer. The page shows what they point to, and says what an option does.
_IN_WORDS = {
    r"; (?:see estimate_local|see profile|segment tells)[^.]*": "",
    r"use (--standardize|standardize=True)": r"scale the columns to the same spread (\1)",
    r"set (--time-window|`time_window`)": r"leave out neighbours that are close in time (\1)",
    r'pass (--metric precomputed|metric="precomputed")': r"read it as distances (\1)",
}
# Every decimal number in these findings is a dimension.
_OF_DIMENSIONS = {"varies_by_region", "uncertain", "noise_or_dimension"}


def plain(finding: Finding, style: Format) -> str:
    message = finding.message
    if finding.code in _OF_DIMENSIONS:
        message = re.sub(r"\d+\.\d+", lambda number: style.number(float(number[0])), message)
    for pattern, words in _IN_WORDS.items():
        message = re.sub(pattern, words, message)
    return message


def roughly(dimension: float) -> str:
    """In whole numbers, as one would say it aloud."""
    if dimension < 10 and 0.3 < dimension % 1 < 0.7:
        return f"between {int(dimension)} and {int(dimension) + 1} independent ways"
    return f"about {counted(round(dimension), 'independent way')}"


def doubts_of(answer: Estimate) -> list[Finding]:
    """Those about the figure at the top. The groups' own are given beside the groups."""
    return [f for f in answer.findings if f.doubt and f.code != "group_doubt"]


def to_quote(answer: Estimate, style: Format) -> tuple[str, str]:
    """The words to quote, and why those."""
    codes, span = {finding.code for finding in doubts_of(answer)}, style.interval(answer)
    figure = style.alone(answer.dimension)
    if "no_attractor" in codes:
        return "no attractor of low dimension", "and give no figure"
    if "varies_by_region" in codes:
        return f"about {figure} for a typical row", "and say that parts of the data differ"
    if "noise_or_dimension" in codes and answer.with_noise:
        both = f"{figure} without the noise, {style.alone(answer.with_noise)} with it"
        return both, "since the data cannot tell which is right"
    if codes and codes <= _LOWER_BOUNDS:
        return f"at least about {figure}", "since these rows cannot show much more"
    if codes and answer.covers == "true dimension":
        return span, "rather than the single figure, and mention the caution"
    reason = "and mention the caution" if codes else ""
    if answer.covers != "true dimension":
        return f"{figure} (95% interval {span}) by {answer.method}", reason
    return f"{figure} (95% interval {span})", reason


def next_steps(answer: Estimate, columns: int | None) -> list[str]:
    doubts = doubts_of(answer)
    steps = list(dict.fromkeys(_NEXT_STEPS[f.code] for f in doubts if f.code in _NEXT_STEPS))
    if doubts and not steps:
        steps = ["Deal with the caution, then make the report again."]
    if answer.covers != "true dimension":
        steps.append("Compare it with auto under “What other methods say”, which allows for bias.")
    if steps:
        return steps
    if "curve" in answer.details:
        size = int(2 * answer.dimension) + 1
        return [f"To model or forecast the series, an embedding of size {size} has room for it."]
    if columns and answer.confidence_interval().high >= columns:
        return ["Keep all the columns: fewer coordinates may not hold what the data does."]
    return [
        "If you reduce the data, keep at least this many coordinates. Curved data needs more of "
        "PCA's straight ones; see pca under “What other methods say”."
    ]
