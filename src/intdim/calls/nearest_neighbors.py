from typing import Any

from numpy.typing import ArrayLike

from intdim.index import Index
from intdim.keywords import Columns, FilePath, Metric, Seed, public
from intdim.neighbors.lists import Neighbors


@public
def nearest_neighbors(
    X: Any,
    k: int = 100,
    *,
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
    sample: int | ArrayLike | None = None,
    approximate: bool = False,
    memory: int | str | None = None,
    checkpoint: FilePath | None = None,
    client: Any = None,
    device: Any = None,
    n_jobs: int | None = None,
    progress: bool = False,
    rng: Seed | None = None,
) -> Neighbors:
    """The exact k nearest neighbours of each row of `X`, or of each query within `X`.

    Copies of a row are one point, named by its first row, and never its neighbours. The result
    stands in for `X` wherever a method needs neighbour distances alone.

    >>> intdim.nearest_neighbors([[0], [1], [3], [7]], k=2).indices.tolist()
    [[1, 2], [0, 2], [1, 0], [2, 1]]
    """
    return Index.of(X, locals()).query(queries, k)
