from typing import Any

from numpy.typing import ArrayLike

from intdim.calls._answers import answer
from intdim.index import Index
from intdim.keywords import Columns, FilePath, Metric, Seed, public
from intdim.results import Profile


@public
def profile(
    X: Any,
    *,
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
) -> Profile:
    """Dimension against scale, and the plateau where it holds still, if there is one.

    >>> X = intdim.datasets.manifold("m7").points
    >>> round(intdim.profile(X).plateau.dimension)
    2
    """
    from intdim.estimators.default import measure_profile

    return answer(measure_profile, Index.of(X, locals()), None, whole=True)
