from functools import partial
from typing import Any

from numpy.typing import ArrayLike

from intdim.calls._answers import answer
from intdim.estimators.registry import find_method
from intdim.estimators.run import require_options, run_local
from intdim.index import Index
from intdim.keywords import Columns, FilePath, Metric, Seed, given, public
from intdim.results import LocalEstimate


@public
def estimate_local(
    X: Any,
    method: str = "mle",
    *,
    k: int | None = None,
    radius: float | None = None,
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
) -> LocalEstimate:
    """The dimension around each row of `X`, or around each of `queries` within `X`.

    `method` is any local one from `list_methods()`, and `options` are its own. The tail methods
    take `k` neighbours (100 by default) or all those within a `radius`.

    >>> X = intdim.datasets.manifold("m7").points
    >>> intdim.estimate_local(X, k=50, queries=X[:3] + 0.01).dimension.shape
    (3,)
    """
    chosen, options = find_method(method), options | given(k=k, radius=radius)
    require_options(chosen, options)
    index = Index.of(X, locals())
    return answer(partial(run_local, chosen, given=options), index, queries, each_row=True)
