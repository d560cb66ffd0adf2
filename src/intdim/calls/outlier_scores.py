from functools import partial
from typing import Any

from numpy.typing import ArrayLike

from intdim.calls._answers import answer
from intdim.findings import InputError, require_choice, require_integer
from intdim.index import Index
from intdim.keywords import Columns, FilePath, Metric, Seed, public
from intdim.uses.outliers import METHODS, score_outliers
from intdim.uses.results import OutlierScores


@public
def outlier_scores(
    X: Any,
    method: str = "dao",
    *,
    k: int | None = None,
    local_k: int | None = None,
    reference: int | None = 100_000,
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
) -> OutlierScores:
    """How outlying each row of `X` is, or each of `queries` among them; larger is more outlying.

    With r a row's distance to its k-th neighbour, d its local dimension from `local_k` neighbours,
    and means taken over its k neighbours o, `method` is one of:

        dao   ln mean (r / r(o))^d(o): sparser than its neighbours (Anderberg et al. 2024)
        idos  d mean 1 / d(o): of higher dimension than they are (von Bruenken et al. 2015)
        knn   r: far from everything

    Rows are judged against at most `reference` random points, or all of them if that is None.

    >>> X = intdim.datasets.manifold("m7").points
    >>> asked = [X[0] + 0.01, X[0] + 50]
    >>> (intdim.outlier_scores(X, queries=asked).scores > 3).tolist()
    [False, True]
    """
    if require_choice("method", method, METHODS) == "knn" and local_k is not None:
        raise InputError("knn uses no local dimension, so it takes no local_k.")
    k = None if k is None else require_integer("k", k, 1)
    local_k = None if local_k is None else require_integer("local_k", local_k, 2)
    if reference is not None:
        reference = require_integer("reference", reference, 1 + max(k or 2, local_k or 2, 2))
    question = partial(score_outliers, method=method, k=k, local_k=local_k, reference=reference)
    return answer(question, Index.of(X, locals()), queries, each_row=True)
