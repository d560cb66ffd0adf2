from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from intdim.calls._answers import _dominant_column, answer
from intdim.data.dataset import Dataset
from intdim.data.groups import require_same_order
from intdim.data.metrics import settle_metric
from intdim.findings import Finding, InputError, require_flag, require_integer, require_level
from intdim.index import Index
from intdim.keywords import Columns, FilePath, Metric, Seed, public
from intdim.uses.columns import choose_columns
from intdim.uses.results import ColumnSelection
from intdim.uses.targets import read_target


@public
def select_columns(
    X: Any,
    target: Any = None,
    *,
    most: int = 50,
    tolerance: float | None = None,
    keep_units: bool = False,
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
) -> ColumnSelection:
    """The fewest original columns that carry the data's neighbourhoods, or those of a `target`.

    `target` names one or more columns of `X`, or holds numbers or labels for each row. At `most`
    so many columns are chosen, and none that lower the information imbalance by under `tolerance`.

    Columns are compared at unit variance if there is a target, or if some columns' units drown out
    the rest, which a finding then says. `keep_units` turns both off.

    >>> X = intdim.datasets.manifold("m7").points
    >>> intdim.select_columns(X, X[:, 1] ** 2).columns
    [1]
    """
    most, keep_units = require_integer("most", most, 1), require_flag("keep_units", keep_units)
    tolerance = None if tolerance is None else require_level("tolerance", tolerance)
    require_same_order(X, target, "target")
    index = Index.of(X, locals())
    data, metric = index.data, settle_metric(index.settings)
    allowed = ("euclidean", "periodic", *(("cosine", "correlation") if target is None else ()))
    if not isinstance(data, Dataset) or metric not in allowed:
        raise InputError(
            f"Choosing columns needs coordinates, and a metric of: {', '.join(allowed)}."
        )
    wanted = (
        None
        if target is None
        else read_target(target, data, index.settings.drop_missing, keep_units)
    )
    notes = () if wanted is None else wanted.findings
    may_rescale = metric == "euclidean" and not index.settings.standardize
    if not keep_units and may_rescale:
        if wanted is not None:
            index = index.standardized()
        elif cause := _dominant_column(index.view(whole=True), index):
            index = index.standardized()
            message = (
                f"{cause} So every column was scaled to unit variance; "
                "keep_units (--keep-units) leaves them as they are."
            )
            notes += (Finding("standardized", message),)
    question = partial(
        choose_columns, names=_names(X, data), target=wanted, most=most, tolerance=tolerance
    )
    result = answer(question, index, None, whole=True)
    # A column that serves as the target has not been left out.
    is_used = wanted is not None and set(wanted.labels) >= set(data.labels) > set()
    kept = (f for f in result.findings if not (is_used and f.code == "columns_left_out"))
    return replace(result, findings=(*notes, *kept))


def _names(X: Any, data: Dataset) -> list[Any] | None:
    """As the caller would index `X`: a table's columns may be numbered, and an array's are."""
    if data.columns is None:
        return None
    if hasattr(X, "iloc") and hasattr(X, "columns"):
        own = {str(name): name for name in X.columns.tolist()}
        return [own.get(name, name) for name in data.columns]
    is_array = isinstance(X, np.ndarray) and X.dtype.names is None
    return [int(name) if is_array else name for name in data.columns]
