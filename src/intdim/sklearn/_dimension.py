"""The dimension of a set, and of each row, as scikit-learn estimators."""

from collections.abc import Mapping
from copy import deepcopy
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from intdim.arrays import Array
from intdim.calls.estimate import estimate
from intdim.calls.estimate_local import estimate_local
from intdim.index import Index
from intdim.settings import SHARED, shared

_LEAST_ROWS = 3


class _Base(BaseEstimator):
    def __init__(
        self,
        method: str | None = None,
        *,
        k: int | None = None,
        metric: Any = "euclidean",
        options: Mapping[str, Any] | None = None,
        n_jobs: int | None = None,
        random_state: Any = None,
    ) -> None:
        self.method = method
        self.k = k
        self.metric = metric
        self.options = options
        self.n_jobs = n_jobs
        self.random_state = random_state

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = self.metric == "precomputed"
        tags.input_tags.sparse = not tags.input_tags.pairwise
        return tags

    def _checked(self, X: Any, reset: bool = True, copy: bool = False) -> Any:
        """A data frame stays one, so that the rules for tables see its names and types."""
        if hasattr(X, "columns") and hasattr(X, "shape"):
            validate_data(self, X, reset=reset, skip_check_array=True)
            return deepcopy(X) if copy else X
        return validate_data(
            self,
            X,
            reset=reset,
            copy=copy,
            accept_sparse="csr",
            ensure_min_samples=_LEAST_ROWS if reset else 1,
            ensure_all_finite=not (self.options or {}).get("drop_missing"),
        )

    def _arguments(self) -> dict[str, Any]:
        rng = self.random_state
        if isinstance(rng, np.random.RandomState):
            rng = rng.randint(2**31 - 1)
        named = {"method": self.method, "k": self.k, "n_jobs": self.n_jobs, "rng": rng}
        given = {name: value for name, value in named.items() if value is not None}
        return {"metric": self.metric, **given, **(self.options or {})}


class IntrinsicDimension(_Base):
    """The dimension of a data set, as `intdim.estimate` gives it.

    `method` and `k` default to that call's own, and `options` holds any other option of the method
    or the call. After `fit`, `dimension_` is the number, and `estimate_` has its interval and
    findings.
    """

    def fit(self, X: Any, y: Any = None) -> Self:
        X = self._checked(X)
        self.estimate_ = estimate(X, **self._arguments())
        self.dimension_ = self.estimate_.dimension
        return self


class LocalDimension(ClassNamePrefixFeaturesOutMixin, TransformerMixin, _Base):
    """Each row's local dimension among the fitted points, as `intdim.estimate_local` gives it.

    The parameters are those of `IntrinsicDimension`. `transform` returns one column, with NaN for
    a row that has no estimate. A fitted point is never its own neighbour. After `fit`, `points_`
    is a copy of the data, `index_` its `Index`, and `dimension_` the harmonic mean of up to 1,000
    points' values.
    """

    def fit(self, X: Any, y: Any = None) -> Self:
        self.points_ = self._checked(X, copy=True)
        self.index_ = Index(self.points_, copy=False, **shared(self._arguments()))
        local = self._local(self.points_[:: (self.points_.shape[0] - 1) // 1000 + 1])
        self.dimension_ = float(1 / np.nanmean(1 / local))
        self._n_features_out = 1
        return self

    def transform(self, X: Any) -> Array:
        check_is_fitted(self)
        return self._local(self._checked(X, reset=False))[:, None]

    def _local(self, queries: Any) -> Array:
        own = {name: value for name, value in self._arguments().items() if name not in SHARED}
        result = estimate_local(self.index_, queries=queries, **own)
        return np.ma.filled(result.dimension, np.nan)
