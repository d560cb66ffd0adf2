from functools import partial
from typing import Any

from numpy.typing import ArrayLike

from intdim.calls._answers import answer
from intdim.estimators.registry import find_method
from intdim.estimators.run import require_options, run_global
from intdim.index import Index
from intdim.keywords import Columns, FilePath, Metric, Seed, given, public
from intdim.results import Estimate

DEFAULT_METHOD = "auto"


@public
def estimate(
    X: Any,
    method: str = DEFAULT_METHOD,
    *,
    k: int | None = None,
    queries: Any = None,
    metric: Metric | None = None,
    period: ArrayLike | None = None,
    standardize: bool = False,
    drop_missing: bool = False,
    time_window: int | None = None,
    columns: Columns | None = None,
    exclude: Columns | None = None,
    key: str | None = None,
    feature_axis: int | None = None,
    groups: ArrayLike | str | None = None,
    sample: int | ArrayLike | None = None,
    approximate: bool = False,
    memory: int | str | None = None,
    checkpoint: FilePath | None = None,
    client: Any = None,
    device: Any = None,
    n_jobs: int | None = None,
    progress: bool = False,
    rng: Seed | None = None,
    **options: Any,
) -> Estimate:
    """One dimension for the whole data set, with an interval and findings.

    `method` is any name from `list_methods()`, and `options` are its own. With `queries`, a local
    method pools its values at those positions.

    >>> X = intdim.datasets.manifold("m7").points  # a Swiss roll
    >>> round(intdim.estimate(X, "mle", k=20).dimension)
    2
    """
    chosen, options = find_method(method), options | given(k=k)
    require_options(chosen, options)
    index = Index.of(X, locals())
    has_groups = bool(index.grouping) and queries is None
    question = partial(run_global, chosen, given=options, repeatable=has_groups)
    return answer(question, index, queries, whole=not chosen.takes_queries)
