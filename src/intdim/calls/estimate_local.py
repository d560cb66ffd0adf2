from functools import partial
from typing import Any

from numpy.typing import ArrayLike

from intdim.calls._answers import answer
from intdim.data.points import EUCLIDEAN
from intdim.estimators.registry import find_method
from intdim.estimators.run import require_options, run_local
from intdim.index import Index
from intdim.keywords import Columns, FilePath, Metric, Seed, given, public
from intdim.results import LocalEstimate

# The fewest that `auto` was calibrated on.
_LEAST_ROWS = 50


@public
def estimate_local(
    X: Any,
    method: str | None = None,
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

    `method` is "auto" or any local one from `list_methods()`, and `options` are its own. "mle",
    "mom", "pwm", "ged" and "rv" take `k` neighbours (100 by default) or all those within a
    `radius`. The default is "auto" for points in the Euclidean, cosine or correlation metric, and
    "mle" for other data or if `k`, `radius` or another of its options is given.

    >>> X = intdim.datasets.manifold("m7").points
    >>> intdim.estimate_local(X, k=50, queries=X[:3] + 0.01).dimension.shape
    (3,)
    """
    options = options | given(k=k, radius=radius)
    chosen = find_method("mle" if method is None else method)
    require_options(chosen, options)
    index = Index.of(X, locals())
    has_coordinates = index.recorded["metric"] in EUCLIDEAN and len(index) >= _LEAST_ROWS
    if method is None and has_coordinates and not given(**options):
        chosen = find_method("auto")
    return answer(partial(run_local, chosen, given=options), index, queries, each_row=True)
