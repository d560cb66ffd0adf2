from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from intdim.calls._answers import answer_whole, summary
from intdim.calls.estimate import DEFAULT_METHOD
from intdim.data.metrics import settle_metric
from intdim.estimators.batch import MOST_ROWS, run_batch
from intdim.estimators.registry import find_method
from intdim.estimators.run import require_options, run_global
from intdim.findings import InputError, warn_of
from intdim.index import Index
from intdim.keywords import Columns, Metric, Seed, given, public
from intdim.results import Estimate, Estimates, mask_missing
from intdim.runtime import single_threaded_blas, spans
from intdim.settings import Settings, shared
from intdim.tables.values import as_values, from_tensors

_DISTANCES_PER_TASK = 1 << 19


@public
def estimate_each(
    sets: Iterable[Any] | Mapping[Any, Any],
    method: str = DEFAULT_METHOD,
    *,
    mask: ArrayLike | None = None,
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
) -> Estimates:
    """The dimension of each of many sets, such as documents, layers, checkpoints or minibatches.

    `sets` is a list or dict of whatever `estimate` takes, of any sizes and widths, or an array of
    (sets, rows, columns). `mask` has the shape (sets, rows), and is false or 0 for padding. The
    sets are shared out among the threads, or the workers of `client`. A set that is refused costs
    only its own answer. The other keywords apply to every set.

    >>> import numpy as np
    >>> rng = np.random.default_rng(0)
    >>> sets = {"line": rng.random((80, 1)), "square": rng.random((300, 2))}
    >>> intdim.estimate_each(sets, "mle", k=10).dimension.round().tolist()
    [1.0, 2.0]
    """
    chosen, options = find_method(method), options | given(k=k)
    defaults = require_options(chosen, options)
    settings = Settings.split(common := shared(locals()))[0]
    labels, values = _labelled(sets, mask)
    runtime, common = settings.runtime, common | {"client": None, "progress": False}
    threads = 1 if runtime.client is not None else max(runtime.threads // len(values), 1)
    job = _Job(chosen.name, options, common | {"n_jobs": threads, "rng": settings.rng})
    is_plain = common.keys() <= {"metric", "n_jobs", "rng", "client", "progress", "drop_missing"}
    is_plain &= settle_metric(settings) in ("euclidean", "cosine") and chosen.batch is not None
    is_plain &= given(**options).keys() <= chosen.defaults.keys()
    tasks = _tasks(values) if is_plain else [[number] for number in range(len(values))]
    work = job.in_batch if is_plain else job.one_by_one
    batches = [[values[number] for number in task] for task in tasks]
    if runtime.client is None:
        with single_threaded_blas():
            done = runtime.map(work, batches, "Sets")
    else:
        from intdim.neighbors.cluster import on_workers

        done = on_workers(runtime.client, work, batches)
    found = {
        n: o
        for task, some in zip(tasks, done, strict=True)
        for n, o in zip(task, some, strict=True)
    }
    outcomes = {label: found[number] for number, label in enumerate(labels)}
    by_group = {label: e for label, e in outcomes.items() if isinstance(e, Estimate)}
    if not by_group:
        raise InputError(f"No set has an estimate. For {labels[0]!r}: {found[0]}")
    warn_of(findings := summary(outcomes, "set"))
    dimensions = [getattr(outcome, "dimension", np.nan) for outcome in outcomes.values()]
    return Estimates(
        dimension=mask_missing(np.array(dimensions)),
        by_group=by_group,
        refused={label: reason for label, reason in outcomes.items() if isinstance(reason, str)},
        method=chosen.name,
        options=defaults | options,
        settings=next(iter(by_group.values())).settings,
        n_used=sum(estimate.n_used for estimate in by_group.values()),
        findings=findings,
    )


@dataclass(frozen=True)
class _Job:
    """The work of a thread or a worker: each set gets an estimate, or the reason why not."""

    method: str
    options: Mapping[str, Any]
    common: Mapping[str, Any]

    def one_by_one(self, sets: list[Any]) -> list[Estimate | str]:
        return [self._alone(X) for X in sets]

    def in_batch(self, sets: list[Any]) -> list[Estimate | str]:
        if not _is_small(sets[0]):
            return self.one_by_one(sets)
        tables = [as_values(X) for X in sets]
        recorded = Index.of(tables[0], self.common).recorded
        found = run_batch(find_method(self.method), tables, self.options, recorded)
        return [estimate or self._alone(X) for estimate, X in zip(found, tables, strict=True)]

    def _alone(self, X: Any) -> Estimate | str:
        method = find_method(self.method)
        question = {"": partial(run_global, method, given=self.options)}
        try:
            index = Index.of(X, self.common)
            return answer_whole(question, index, None, whole=not method.takes_queries)[""]
        except InputError as error:
            return str(error)


def _labelled(sets: Any, mask: Any) -> tuple[list[Hashable], list[Any]]:
    """The sets' keys or positions, and the sets without their padding."""
    sets = from_tensors(sets) if hasattr(sets, "detach") else sets
    is_one_set = getattr(sets, "ndim", 3) < 3 and getattr(sets, "dtype", None) != np.object_
    if isinstance(sets, str) or not isinstance(sets, Iterable) or is_one_set:
        raise InputError(
            "sets must be a list or dict of data sets, or an array of (sets, rows, columns). "
            "For one set, use estimate."
        )
    named = sets if isinstance(sets, Mapping) else dict(enumerate(sets))
    values = [from_tensors(X) if hasattr(X, "detach") else X for X in named.values()]
    values = [np.asarray(X) if hasattr(X, "detach") else X for X in values]
    if not values:
        raise InputError("There are no sets to estimate.")
    if mask is None:
        return list(named), values
    marks = np.asarray(from_tensors(mask))
    rows = {getattr(X, "shape", ())[:1] for X in values}
    if (
        marks.shape[:1] != (len(values),)
        or rows != {marks.shape[1:]}
        or not np.isin(marks, (0, 1)).all()
    ):
        raise InputError(
            "mask must have the shape (sets, rows), and hold 1 or True for a row and 0 or False "
            f"for padding; its shape is {marks.shape}."
        )
    marks = marks.astype(bool)
    counts = marks.sum(axis=1).tolist()
    return list(named), [
        X[:n] if kept[:n].all() else X[kept]
        for X, kept, n in zip(values, marks, counts, strict=True)
    ]


def _is_small(X: Any) -> bool:
    is_table = type(X) is np.ndarray and X.ndim == 2 and X.size > 0
    return (
        is_table
        and len(X) <= MOST_ROWS
        and (X.dtype.kind == "f" or (X.itemsize <= 4 and X.dtype.kind in "biu"))
    )


def _tasks(values: list[Any]) -> list[list[int]]:
    """The sets' numbers: each large one alone, and the small ones with others of their size."""
    tasks, by_size = [], dict[int, list[int]]()
    for number, X in enumerate(values):
        if _is_small(X):
            by_size.setdefault(len(X), []).append(number)
        else:
            tasks.append([number])
    for size, numbers in by_size.items():
        tasks += [numbers[span] for span in spans(len(numbers), _DISTANCES_PER_TASK // size**2)]
    return tasks
