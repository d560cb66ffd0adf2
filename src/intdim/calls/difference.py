from dataclasses import replace
from functools import partial
from typing import Any

from numpy.typing import ArrayLike

from intdim.calls._answers import answer_whole
from intdim.calls.estimate import DEFAULT_METHOD
from intdim.estimators.contrast import contrast
from intdim.estimators.registry import find_method
from intdim.estimators.run import require_options, run_global
from intdim.findings import Finding, InputError, require_flag, warn_of
from intdim.index import Index
from intdim.keywords import Columns, Metric, Seed, given, public
from intdim.neighbors.lists import Neighbors
from intdim.results import Difference, Estimate
from intdim.settings import shared


@public
def difference(
    A: Any,
    B: Any,
    method: str = DEFAULT_METHOD,
    *,
    paired: bool = False,
    k: int | None = None,
    metric: Metric | None = None,
    period: ArrayLike | None = None,
    standardize: bool = False,
    drop_missing: bool = False,
    time_window: int | None = None,
    columns: Columns | None = None,
    exclude: Columns | None = None,
    key: str | None = None,
    feature_axis: int | None = None,
    sample: int | ArrayLike | None = None,
    approximate: bool = False,
    memory: int | str | None = None,
    client: Any = None,
    device: Any = None,
    n_jobs: int | None = None,
    progress: bool = False,
    rng: Seed | None = None,
    **options: Any,
) -> Difference:
    """The dimension of `A` less that of `B`, with its sampling interval and a p-value.

    Each set is whatever `estimate` takes, but for neighbour lists, and they may differ in rows and
    in columns. Give `paired=True` if row i of both is the same item, as in two layers of a network
    or under two models; that sharpens the test. The other keywords apply to both sets.

    >>> import numpy as np
    >>> rng = np.random.default_rng(0)
    >>> gap = intdim.difference(rng.random((900, 5)), rng.random((600, 4)), "mle", k=20)
    >>> round(gap.difference), gap.p_value < 0.001
    (1, True)
    """
    chosen, options = find_method(method), options | given(k=k)
    require_options(chosen, options)
    common = shared(locals())
    first = Index.of(A, common)
    second = Index.of(B, common | {"rng": first.settings.rng})  # paired parts need one seed
    if isinstance(first.data, Neighbors) or isinstance(second.data, Neighbors):
        raise InputError("difference needs the points, since it searches parts of them again.")
    if require_flag("paired", paired) and len(first) != len(second):
        raise InputError(
            f"Paired sets have the same rows, but one has {len(first):,} and the other "
            f"{len(second):,}."
        )
    question = {"": partial(run_global, chosen, given=options, repeatable=True)}
    estimates = []
    for name, index in (("first", first), ("second", second)):
        try:
            estimates.append(answer_whole(question, index, None, whole=True)[""])
        except InputError as error:
            raise InputError(f"In the {name} set: {error}") from error
    gap = contrast(estimates[0].reruns, estimates[1].reruns, paired)
    gap = replace(gap, settings=first.recorded, findings=_of_sets(*estimates) + gap.findings)
    warn_of(gap.findings)
    return gap


def _of_sets(first: Estimate, second: Estimate) -> tuple[Finding, ...]:
    def where(finding: Finding) -> str:
        if finding not in second.findings:
            return "the first set"
        return "both sets" if finding in first.findings else "the second set"

    findings = dict.fromkeys(first.findings + second.findings)
    return tuple(replace(f, message=f"In {where(f)}: {f.message}") for f in findings)
