"""Outlier scores as a scikit-learn detector."""

from collections.abc import Mapping
from typing import Any, Self

import numpy as np
from sklearn.base import OutlierMixin
from sklearn.utils.validation import check_is_fitted

from intdim.arrays import Array
from intdim.calls.outlier_scores import outlier_scores
from intdim.findings import require_between
from intdim.index import Index
from intdim.settings import SHARED, shared
from intdim.sklearn._dimension import _Base


class OutlierDetector(OutlierMixin, _Base):
    """Marks the outlying rows with -1 and the rest with 1, by `intdim.outlier_scores`.

    `method`, `k` and `local_k` default to that call's own, and `options` holds any other option of
    it. `contamination` is the share of the fitted rows to mark, which sets `offset_`. After `fit`,
    `scores_` holds those rows' scores, of which the larger are more outlying; `score_samples` gives
    their negatives, as scikit-learn expects. A fitted row is never its own neighbour, so one
    detector serves both fitted and new rows. A row with no score gets NaN, and is marked.

    >>> X = intdim.datasets.manifold("m7").points
    >>> intdim.sklearn.OutlierDetector().fit(X).predict(X[:2] + 50).tolist()
    [-1, -1]
    """

    def __init__(
        self,
        method: str | None = None,
        *,
        k: int | None = None,
        local_k: int | None = None,
        contamination: float = 0.05,
        metric: Any = "euclidean",
        options: Mapping[str, Any] | None = None,
        n_jobs: int | None = None,
        random_state: Any = None,
    ) -> None:
        super().__init__(
            method, k=k, metric=metric, options=options, n_jobs=n_jobs, random_state=random_state
        )
        self.local_k = local_k
        self.contamination = contamination

    def fit(self, X: Any, y: Any = None) -> Self:
        share = require_between("contamination", self.contamination, 0, 1)
        self.index_ = Index(self._checked(X, copy=True), copy=False, **shared(self._arguments()))
        self.scores_ = self._scores(None)
        self.offset_ = float(np.nanquantile(-self.scores_, share))
        return self

    def fit_predict(self, X: Any, y: Any = None) -> Array:
        return np.where(-self.fit(X).scores_ >= self.offset_, 1, -1)

    def score_samples(self, X: Any) -> Array:
        check_is_fitted(self)
        return -self._scores(self._checked(X, reset=False))

    def decision_function(self, X: Any) -> Array:
        """Negative for an outlier."""
        return self.score_samples(X) - self.offset_

    def predict(self, X: Any) -> Array:
        return np.where(self.decision_function(X) >= 0, 1, -1)

    def _scores(self, queries: Any) -> Array:
        own = {name: value for name, value in self._arguments().items() if name not in SHARED}
        own.setdefault("local_k", self.local_k)
        result = outlier_scores(self.index_, queries=queries, **own)
        return np.ma.filled(result.scores, np.nan)
