"""Put some questions to the whole of the data, and then to each of its groups."""

from collections.abc import Callable, Hashable, Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np

from intdim.data.dataset import Dataset
from intdim.data.units import dominant_columns
from intdim.estimators.contrast import Contrasts
from intdim.findings import Finding, InputError, counted, listed, quoted, warn_of
from intdim.index import Index, View
from intdim.neighbors.sample import PointSample, Sample
from intdim.neighbors.stream.sample import StreamedSample
from intdim.results import Estimate, LocalEstimate, Result

AnyResult = TypeVar("AnyResult", bound=Result)
Question = Callable[[Sample], AnyResult]


def answer(question: Question[AnyResult], index: Index, queries: Any, **need: bool) -> AnyResult:
    return answer_all({"": question}, index, queries, **need)[""]


def answer_all(
    questions: Mapping[str, Question[AnyResult]], index: Index, queries: Any, **need: bool
) -> dict[str, AnyResult]:
    """A result for each question, with the findings about the data and any `by_group`.

    `need` is passed to `Index.view`.
    """
    asked = index.read_queries(queries)
    results = answer_whole(questions, index, asked, **need)
    if index.grouping:
        outcomes, paired = _ask_groups(questions, index, asked), index.grouping.layers > 0
        results = {name: _with_groups(results[name], outcomes[name], paired) for name in results}
    warn_of(finding for result in results.values() for finding in result.findings)
    return results


def answer_whole(
    questions: Mapping[str, Question[AnyResult]], index: Index, asked: Dataset | None, **need: bool
) -> dict[str, AnyResult]:
    view = index.view(asked, **need)
    results = {name: _ask(question, view, index) for name, question in questions.items()}
    if (cause := _dominant_column(view, index)) is not None:
        # On a streamed set, a second answer would take several more passes over the disk.
        is_streamed = isinstance(view.sample, StreamedSample)
        rescaled = None if is_streamed else index.standardized().view(asked, **need)
        for name, question in questions.items():
            results[name] = _with_remedy(results[name], cause, question, rescaled)
    return results


def _ask(question: Question[AnyResult], view: View, index: Index) -> AnyResult:
    """The result, with what is known of the data, the sampled rows and an approximate search."""
    result, (sample, findings, rows) = question(view.sample), view
    if isinstance(sample, PointSample) and sample.approximate and sample.known is not None:
        findings += sample.known.findings
    options = result.options if rows is None else {**result.options, "sample": rows}
    if sample.record is not None:
        from intdim.estimators.series import about_record

        findings = about_record(sample, result, findings)
    findings += result.findings
    return replace(result, options=options, findings=findings, settings=index.recorded)


def _dominant_column(view: View, index: Index) -> str | None:
    if not isinstance(view.sample, PointSample) or not isinstance(index.data, Dataset):
        return None
    searcher = view.sample.searcher
    (dominant,) = searcher.memo.get("dominant", lambda: (dominant_columns(searcher.points),))
    if dominant is None:
        return None
    columns, others = dominant
    names = [index.data.column_name(int(column)) for column in columns[:6]]
    names += [f"{len(columns) - 6:,} more"] * (len(columns) > 6)
    named = " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
    share = f"{others:.0%}" if others >= 0.01 else "less than 1%"
    return f"Distances depend mostly on {named}: the others hold {share} of the variance."


def _with_remedy(
    result: AnyResult, cause: str, question: Question[Any], rescaled: View | None
) -> AnyResult:
    """Columns are never rescaled unasked, so say what rescaling would give."""
    if isinstance(result, Estimate) and "curve" in result.details:
        return result  # an attractor's dimension does not depend on the channels' units
    remedy = "If the units differ, use --standardize"
    if rescaled is not None and isinstance(result, Estimate | LocalEstimate):
        with suppress(InputError):
            remedy += f", which gives {np.ma.mean(question(rescaled.sample).dimension):.1f}"
    finding = Finding("dominant_column", f"{cause} {remedy}.", doubt=True)
    return replace(result, findings=(*result.findings, finding))


def _ask_groups(
    questions: Mapping[str, Question[Any]], index: Index, queries: Dataset | None
) -> dict[str, dict[Hashable, Result | str]]:
    """For each question and label, the result or the reason why there is none."""
    outcomes: dict[str, dict[Hashable, Result | str]] = {name: {} for name in questions}
    with index.settings.runtime.bar("Groups", len(index.grouping or ())) as advance:
        for label, group, asked in index.groups(queries):
            view = None
            for name, question in questions.items():
                try:
                    view = view or group.view(asked)
                    result = _ask(question, view, group)
                    if getattr(result, "reruns", None):
                        result = replace(result, reruns=result.reruns.detached())
                    outcomes[name][label] = result
                except InputError as error:
                    outcomes[name][label] = str(error)
            advance()
    return outcomes


def _with_groups(result: Any, outcomes: dict[Hashable, Result | str], paired: bool) -> Any:
    by_group: dict[Hashable, Any] = {k: v for k, v in outcomes.items() if isinstance(v, Result)}
    if getattr(result, "reruns", None):
        contrasts = Contrasts({label: group.reruns for label, group in by_group.items()}, paired)
        by_group = {label: replace(group, reruns=None) for label, group in by_group.items()}
        result = replace(result, reruns=None, contrasts=contrasts)
    findings = result.findings + summary(outcomes, "group", result.findings)
    return replace(result, by_group=by_group, findings=findings)


def summary(
    outcomes: Mapping[Hashable, Result | str], noun: str, said: Iterable[Finding] = ()
) -> tuple[Finding, ...]:
    """Which parts have no result, and which are in a doubt that was not `said` of the whole."""
    findings, codes = [], {finding.code for finding in said}
    if refused := [label for label, outcome in outcomes.items() if isinstance(outcome, str)]:
        message = (
            f"Left out {counted(len(refused), noun)} with no estimate: {listed(refused)}. "
            f"For {quoted(refused[0])}: {outcomes[refused[0]]}"
        )
        findings.append(Finding("group_left_out", message))
    doubts = {
        label: finding
        for label, outcome in outcomes.items()
        for finding in getattr(outcome, "findings", ())
        if finding.doubt and finding.code not in codes
    }
    if labels := list(doubts):
        message = (
            f"The estimate is in doubt for {counted(len(labels), noun)}: {listed(labels)}. "
            f"For {quoted(labels[0])}: {doubts[labels[0]]}"
        )
        findings.append(Finding("group_doubt", message, doubt=True))
    return tuple(findings)
