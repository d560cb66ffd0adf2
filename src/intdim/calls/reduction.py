from functools import partial
from typing import Any

from numpy.typing import ArrayLike

from intdim.calls._answers import answer
from intdim.findings import require_integer
from intdim.index import Index
from intdim.keywords import Columns, FilePath, Metric, Seed, public
from intdim.uses.results import Reduction, require_share
from intdim.uses.sizes import measure_reduction


@public
def reduction(
    X: Any,
    *,
    k: int = 10,
    recall: float = 0.9,
    variance: float = 0.95,
    reference: int | None = 100_000,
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
) -> Reduction:
    """How many dimensions to keep: what PCA, or the first columns, keep at each size.

    The result prints the sizes that keep the share `recall` of each row's k nearest neighbours and
    the share `variance` of the variance; its `size_for` gives them for any share. At most
    `reference` random points are used, or all of them if that is None.

    >>> X = intdim.datasets.manifold("m7").points  # a Swiss roll has 2 dimensions, but needs 3
    >>> intdim.reduction(X).size_for(recall=0.9)
    3
    """
    question = partial(
        measure_reduction,
        k=require_integer("k", k, 1),
        recall=require_share("recall", recall),
        variance=require_share("variance", variance),
        reference=None if reference is None else require_integer("reference", reference, 3),
    )
    return answer(question, Index.of(X, locals()), None, whole=True)
