"""The table of groups or layers: their order, which really differ, and each caution once."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from string import ascii_lowercase
from typing import Any

import numpy as np

from intdim.findings import Finding
from intdim.report.labels import distinct_labels, ranked_groups
from intdim.results import MOST_CONTRASTED, Estimate

_LONGEST_LABEL, _LONGEST_IN_SENTENCE = 160, 48
_MOST_STATEMENTS = 2


@dataclass(frozen=True)
class Line:
    """`rank` counts from 1 at the highest; a layer has its number. `above` holds such ranks."""

    rank: int
    label: str
    estimate: Estimate | None
    above: str
    marks: str


@dataclass(frozen=True)
class Caution:
    """One kind of doubt, in the words it has for the first of `count` groups."""

    mark: str
    finding: Finding
    first: str
    count: int


@dataclass(frozen=True, eq=False)
class Groups:
    """Each of `statements` names some groups, and those that all of them are really above.

    `differing` counts the pairs that really differ, and is None if they could not be compared.
    """

    lines: list[Line]
    cautions: list[Caution]
    statements: list[tuple[list[str], list[str]]]
    is_all_stated: bool
    differing: int | None
    pairs: int
    highest: tuple[str, Estimate]
    lowest: tuple[str, Estimate]


def tabulate(answer: Estimate, layers: int) -> Groups:
    groups = answer.by_group
    order = list(ranked_groups(answer, len(groups)))
    ranks: dict[Hashable, Any] = {
        label: label if layers else place for place, label in enumerate(order, start=1)
    }
    shown = list(range(layers)) if layers else list(ranked_groups(answer))
    names, brief = (distinct_labels(shown, n) for n in (_LONGEST_LABEL, _LONGEST_IN_SENTENCE))
    if layers:
        brief = {layer: f"layer {layer}" for layer in shown}
    below = _below(answer, order)
    cautions = _cautions(groups, brief)

    def line(label: Hashable) -> Line:
        codes = {finding.code for finding in getattr(groups.get(label), "findings", ())}
        marks = ", ".join(caution.mark for caution in cautions if caution.finding.code in codes)
        above = _runs([ranks[other] for other in below.get(label, ())])
        return Line(ranks.get(label, label), names[label], groups.get(label), above, marks)

    statements: dict[tuple[Hashable, ...], list[str]] = {}
    for label in (label for label in order if below.get(label) and label in brief):
        statements.setdefault(tuple(below[label]), []).append(brief[label])
    # Groups beyond the table are counted in a sentence, never named.
    named = [(high, [brief.get(label, "") for label in low]) for low, high in statements.items()]
    return Groups(
        lines=[line(label) for label in shown],
        cautions=cautions,
        statements=named[:_MOST_STATEMENTS],
        is_all_stated=len(named) <= _MOST_STATEMENTS,
        differing=sum(map(len, below.values())) if below else None,
        pairs=len(order) * (len(order) - 1) // 2,
        highest=(brief[order[0]], groups[order[0]]),
        lowest=(brief[order[-1]], groups[order[-1]]),
    )


def _below(answer: Estimate, order: list[Hashable]) -> dict[Hashable, list[Hashable]]:
    """For each group, those really below it; 1 in 20 such tables has a false entry, at most.

    It is empty if the groups cannot be compared.
    """
    if len(order) <= MOST_CONTRASTED:
        if not answer.contrasts():
            return {}
        found = answer.differences()
        return {high: [low for low in order if (high, low) in found] for high in order}
    # Too many to test in pairs. Intervals this wide all hold at once, by Bonferroni's rule.
    ends = [answer.by_group[label].confidence_interval(1 - 0.05 / len(order)) for label in order]
    highs = np.array([interval.high for interval in ends])
    return {
        label: [order[place] for place in np.flatnonzero(highs < interval.low)]
        for label, interval in zip(order, ends, strict=True)
    }


def _cautions(groups: Mapping[Hashable, Estimate], names: Mapping[Hashable, str]) -> list[Caution]:
    """Those of the groups that have `names`, counted over all groups."""
    by_code: dict[str, dict[Hashable, Finding]] = {}
    for label, group in groups.items():
        for finding in (finding for finding in group.findings if finding.doubt):
            by_code.setdefault(finding.code, {})[label] = finding
    shown = [found for found in by_code.values() if found.keys() & names.keys()]
    return [
        Caution(mark, found[first], names[first], len(found))
        for mark, found in zip(ascii_lowercase, shown, strict=False)
        for first in [next(label for label in names if label in found)]
    ]


def _runs(ranks: list[int]) -> str:
    """Consecutive ranks as one range."""
    ordered = np.sort(ranks)
    runs = np.split(ordered, np.flatnonzero(np.diff(ordered) > 1) + 1) if ranks else []
    texts = [f"{run[0]}\N{EN DASH}{run[-1]}" if len(run) > 1 else f"{run[0]}" for run in runs]
    return ", ".join(texts[:4]) + ", …" * (len(texts) > 4)
