"""Answer some questions about the whole of the data, and then about each of its groups."""

from collections.abc import Callable, Hashable, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np

from intdim.data.groups import Grouping, require_same_order, split
from intdim.data.units import dominant_column
from intdim.findings import Finding, InputError, counted, listed
from intdim.neighbors.lists import Neighbors
from intdim.neighbors.stream.sample import StreamedSample
from intdim.preparation import Prepared, load, load_queries, prepare
from intdim.results import Estimate, LocalEstimate, Result
from intdim.settings import Settings

AnyResult = TypeVar("AnyResult", bound=Result)
Questions = Mapping[str, Callable[[Prepared], AnyResult]]


def answer_all(
    questions: Questions[AnyResult],
    X: Any,
    queries: Any,
    settings: Settings,
    search_first: Callable[[Prepared], None] = lambda data: None,
) -> dict[str, AnyResult]:
    """One result for each question, with the findings about the data and any `by_group`."""
    require_same_order(X, settings.groups)
    data = load(X, settings)
    if isinstance(data, Neighbors):
        whole, grouping = prepare(data, queries, settings), None
    else:
        asked = load_queries(queries, data, settings)
        grouping = split(data, asked, settings.groups, settings.metric == "precomputed")
        whole = prepare(grouping.data, grouping.queries, settings)
    search_first(whole)
    results = {name: _ask(question, whole) for name, question in questions.items()}
    dominant = None if whole.sample.points is None else dominant_column(whole.sample.points)
    is_streamed = isinstance(whole.sample, StreamedSample)
    del whole  # its search can be large
    if grouping is not None and dominant is not None:
        # On a streamed set, a second answer would take several more passes over the disk.
        asked_again = {} if is_streamed else questions
        results = _with_dominant_column(results, asked_again, grouping, settings, *dominant)
    if not grouping:
        return results
    outcomes = _ask_groups(questions, grouping, settings, search_first)
    return {name: _with_groups(result, outcomes[name]) for name, result in results.items()}


def _ask(question: Callable[[Prepared], AnyResult], data: Prepared) -> AnyResult:
    result = question(data)
    return replace(result, findings=data.findings + result.findings)


def _with_dominant_column(
    results: dict[str, AnyResult],
    questions: Questions[AnyResult],
    grouping: Grouping,
    settings: Settings,
    column: int,
    ratio: float,
) -> dict[str, AnyResult]:
    """Columns are never rescaled unasked, so say what rescaling would give."""
    standardized = replace(settings, standardize=True)
    rescaled = prepare(grouping.data, grouping.queries, standardized) if questions else None
    cause = (
        f"The spread of {grouping.data.column_name(column)} is {ratio:.2g} times that of the "
        "others together, so distances see little else."
    )

    def explained(name: str, result: AnyResult) -> AnyResult:
        remedy = "If the units differ, use standardize=True (--standardize)"
        if rescaled is not None and isinstance(result, Estimate | LocalEstimate):
            with suppress(InputError):
                other: Any = questions[name](rescaled)
                remedy += f", which gives {np.ma.mean(other.dimension):.2f}"
        finding = Finding("dominant_column", f"{cause} {remedy}.", doubt=True)
        return replace(result, findings=(*result.findings, finding))

    return {name: explained(name, result) for name, result in results.items()}


def _ask_groups(
    questions: Questions[Any],
    grouping: Grouping,
    settings: Settings,
    search_first: Callable[[Prepared], None],
) -> dict[str, dict[Hashable, Result | str]]:
    """For each question and label, the result or the reason why there is none."""
    outcomes: dict[str, dict[Hashable, Result | str]] = {name: {} for name in questions}
    quiet = replace(settings, runtime=replace(settings.runtime, progress=False))
    with settings.runtime.bar("Groups", len(grouping)) as advance:
        for part in grouping:
            data = None
            for name, question in questions.items():
                try:
                    if data is None:
                        data = prepare(part.data, part.queries, quiet, part.clock)
                        search_first(data)
                    outcomes[name][part.label] = _ask(question, data)
                except InputError as error:
                    outcomes[name][part.label] = str(error)
            advance()
    return outcomes


def _with_groups(result: AnyResult, outcomes: dict[Hashable, Result | str]) -> AnyResult:
    by_group = {label: group for label, group in outcomes.items() if isinstance(group, Result)}
    findings = result.findings
    if refused := [label for label in outcomes if label not in by_group]:
        message = (
            f"Left out {counted(len(refused), 'group')} with no estimate: {listed(refused)}. "
            f"For {refused[0]!r}: {outcomes[refused[0]]}"
        )
        findings += (Finding("group_left_out", message),)
    said = {finding.code for finding in findings}
    doubts = {
        label: finding
        for label, group in by_group.items()
        for finding in group.findings
        if finding.doubt and finding.code not in said
    }
    if labels := list(doubts):
        message = (
            f"The estimate is in doubt for {counted(len(labels), 'group')}: {listed(labels)}. "
            f"For {labels[0]!r}: {doubts[labels[0]]}"
        )
        findings += (Finding("group_doubt", message, doubt=True),)
    return replace(result, by_group=by_group, findings=findings)  # type: ignore[call-arg]
