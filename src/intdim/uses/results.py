"""What `reduction`, `outlier_scores` and `select_columns` return."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from intdim.arrays import Array
from intdim.findings import InputError, counted, listed, require_choice, require_level
from intdim.results import Estimate, Result

_NAMED_ROWS = 5


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Use(Result):
    """What the three share."""

    by_group: Mapping[Hashable, Any] = field(default_factory=dict)

    def _fields(self) -> dict[str, Any]:
        return {"by_group": {label: group.to_dict() for label, group in self.by_group.items()}}


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Reduction(Use):
    """What is kept at each of `sizes`, from 1 to the number of columns.

    `variance` is the share of the variance that so many principal components keep, and `recall`
    the share of a new row's k nearest neighbours. `first_variance` and `first_recall` are the same
    for the first columns as they stand. Recall is measured at the sizes in `measured`, and
    interpolated between them. `above_noise` counts components by parallel analysis. `intrinsic` is
    the default `Estimate` of the dimension, or None where the data allows none.
    """

    sizes: Array
    variance: Array
    recall: Array
    first_variance: Array
    first_recall: Array
    measured: Array
    above_noise: int
    intrinsic: Estimate | None

    def size_for(
        self, *, recall: float | None = None, variance: float | None = None, by: str = "pca"
    ) -> int:
        """The least size that keeps this share of the neighbours, of the variance, or of both.

        `by` is "pca" for principal components, or "first" for the first columns.
        """
        prefix = "first_" * (require_choice("by", by, ("pca", "first")) == "first")
        if recall is None and variance is None:
            raise InputError("Say what to keep: recall=0.9 or variance=0.95, for example.")
        suffices = np.ones(len(self.sizes), bool)
        for name, share in (("recall", recall), ("variance", variance)):
            if share is not None:
                suffices &= getattr(self, prefix + name) >= require_share(name, share) - 1e-12
        suffices[-1] = True  # nothing is dropped
        return int(self.sizes[np.argmax(suffices)])

    def _size(self, name: str, by: str = "pca") -> int:
        """For the share that the call was given."""
        return self.size_for(**{name: self.options[name]}, by=by)

    def _verdict(self) -> str:
        k, recall, variance = (self.options[name] for name in ("k", "recall", "variance"))
        text = (
            f"Keep {self._size('recall')} of {counted(len(self.sizes), 'principal component')} for "
            f"{100 * recall:g}% of each row's {counted(k, 'nearest neighbour')}, or "
            f"{self._size('variance')} for {100 * variance:g}% of the variance. Keeping the first "
            f"columns instead takes {self._size('recall', 'first')} and "
            f"{self._size('variance', 'first')}. Components above the noise, with each column at "
            f"unit variance: {self.above_noise:,}."
        )
        if self.intrinsic is None:
            return text
        dimension, low, high = self.intrinsic._figures()
        doubt = ", and in doubt" * any(finding.doubt for finding in self.intrinsic.findings)
        size = int(np.clip(round(self.intrinsic.dimension), 1, len(self.sizes)))
        text += f" The intrinsic dimension is {dimension} ({low} to {high}{doubt})"
        if (kept := self.recall[size - 1]) >= recall:
            return f"{text}."
        return (
            f"{text}, a floor that only a nonlinear model can approach: a projection of that size "
            f"keeps {kept:.0%} of the neighbours."
        )

    def _cells(self) -> dict[str, str]:
        sizes = {
            f"for {100 * self.options[name]:g}% {name}": str(self._size(name))
            for name in ("recall", "variance")
        }
        dimension = "" if self.intrinsic is None else self.intrinsic._figures()[0]
        return sizes | {"above noise": f"{self.above_noise:,}", "intrinsic": dimension}

    def _fields(self) -> dict[str, Any]:
        names = ("sizes", "variance", "recall", "first_variance", "first_recall", "measured")
        return {
            **{name: getattr(self, name) for name in (*names, "above_noise")},
            "size_for": {
                by: {name: self._size(name, by) for name in ("recall", "variance")}
                for by in ("pca", "first")
            },
            "intrinsic": self.intrinsic and self.intrinsic.to_dict(),
            **super()._fields(),
        }

    def __repr__(self) -> str:
        return f"Reduction(columns={len(self.sizes)}, above_noise={self.above_noise})"


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class OutlierScores(Use):
    """A score for each row, in the order given: a masked array if some rows have none.

    Larger is more outlying. An ordinary row scores 0 to 1 by "dao", which is the logarithm of the
    published score, and about 1 by "idos". By "knn" the score is a distance in the data's units.
    """

    scores: Array

    def _most_outlying(self) -> Array:
        order = np.argsort(-np.ma.filled(self.scores, -np.inf), kind="stable")
        order = order[: min(_NAMED_ROWS, np.ma.count(self.scores))]
        return order if (rows := self.options.get("sample")) is None else rows[order]

    def _verdict(self) -> str:
        values = np.ma.compressed(self.scores)
        return (
            f"Outlier scores of {counted(len(values), 'row')} by {self.method}: median "
            f"{np.median(values):.3g}, 99% below {np.quantile(values, 0.99):.3g}, largest "
            f"{values.max():.3g}. The most outlying rows, counting from 0: "
            f"{listed(self._most_outlying().tolist())}."
        )

    def _cells(self) -> dict[str, str]:
        values = np.ma.compressed(self.scores)
        return {"median": f"{np.median(values):.3g}", "largest": f"{values.max():.3g}"}

    def _fields(self) -> dict[str, Any]:
        return {"scores": self.scores} | super()._fields()

    def __repr__(self) -> str:
        return f"OutlierScores(rows={len(self.scores)}, method={self.method!r})"


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class ColumnSelection(Use):
    """`columns` are the fewest that suffice, best first: names, or positions for an array.

    `order` goes on to the next best few, and `imbalance[i]` is what remains unexplained by its
    first i + 1 columns: near 0 where they carry the neighbourhoods, and near 1 where they say
    nothing of them. `candidates` counts the columns that there were to choose from.
    """

    columns: list[str | int]
    order: list[str | int]
    imbalance: Array
    candidates: int

    def _imbalance(self) -> str:
        return f"{self.imbalance[len(self.columns) - 1]:.3f}" if self.columns else ""

    def _verdict(self) -> str:
        subject = "the target" if self.options["has_target"] else "the data's neighbourhoods"
        among = counted(self.candidates, "column")
        if not self.columns:
            return f"None of the {among} was found to say anything about {subject}."
        return (
            f"Keep {len(self.columns):,} of {among} for {subject}: {listed(self.columns, 50)}. "
            f"Their information imbalance is {self._imbalance()}, where 0 means that they tell "
            "everything and 1 nothing."
        )

    def _cells(self) -> dict[str, str]:
        return {"imbalance": self._imbalance(), "columns": listed(self.columns, 6)}

    def _fields(self) -> dict[str, Any]:
        names = ("columns", "order", "imbalance", "candidates")
        return {name: getattr(self, name) for name in names} | super()._fields()

    def __repr__(self) -> str:
        return f"ColumnSelection(columns=[{listed(self.columns)}])"


def require_share(name: str, value: Any) -> float:
    if not 0 < require_level(name, value) <= 1:
        raise InputError(f"{name} must be a share above 0 and at most 1, not {value!r}.")
    return float(value)
