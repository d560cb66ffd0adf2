from dataclasses import dataclass, replace

import numpy as np

from intdim.arrays import Array
from intdim.data.rows import RowMap
from intdim.estimators import diagnostics
from intdim.estimators.parts._gibbs import Model, adjacency
from intdim.estimators.registry import Fit
from intdim.findings import Finding, InputError, counted, require_between, require_integer
from intdim.neighbors.lists import Neighbors
from intdim.neighbors.sample import Sample
from intdim.neighbors.screen import screen

_WIDE_K, _SMOOTHINGS, _MOST_PARTS, _MOST_K = 12, 30, 10, 50
# Hidalgo's classes within one manifold lie closer than these, in dimensions and as a ratio.
_LEAST_GAP, _LEAST_RATIO = 0.75, 1.15
_SURE_SHARE = 0.8


def hidalgo(
    sample: Sample, *, parts: int | None = None, k: int = 3, xi: float = 0.8, sweeps: int = 200
) -> tuple[Array, list[tuple[Fit, int]], tuple[Finding, ...]]:
    """Allegra, Facco, Denti, Laio and Mira (2020), Data segmentation based on the local intrinsic
    dimension, Scientific Reports 10: a mixture of TwoNN laws, in which neighbours tend to agree.

    Gives a label for each centre (0 is the largest part), each part's fit and size, and findings.
    docs/parts.md says where it departs from the paper.
    """
    k, xi = require_integer("k", k, 1), require_between("xi", xi, 0.5, 1)
    sweeps = require_integer("sweeps", sweeps, 1)
    parts = None if parts is None else require_integer("parts", parts, 1)
    if k > _MOST_K:
        raise InputError(f"hidalgo links each point to at most {_MOST_K} neighbours, not {k:,}.")
    lists, rows, findings = _lists(sample, max(k, min(_WIDE_K, sample.deepest), 2))
    if parts is not None and parts > len(lists):
        raise InputError(f"{counted(len(lists), 'point')} cannot make {parts:,} parts.")
    model = Model.of(lists.distances, lists.numbers[:, :k], xi)
    # The mean log ratio to the farthest neighbour estimates 1 / dimension.
    inverses = np.log(lists.distances[:, -1:] / lists.distances[:, :-1]).mean(axis=1)
    smooth = _smoothed(inverses, lists.numbers)

    def chain(count: int) -> Array:
        return model.votes(_first_labels(smooth, count), count, sweeps, sample.rng())

    votes = np.ones((len(lists), 1)) if parts is None else chain(parts)
    for count in range(2, _MOST_PARTS + 1) if parts is None else ():
        if count > min(votes.shape[1] + 2, len(lists)):
            break
        tried = chain(count)
        if _are_distinct(tried.argmax(axis=1), count, inverses, lists.k):
            votes = tried

    _, labels, sizes = np.unique(votes.argmax(axis=1), return_inverse=True, return_counts=True)
    labels = np.argsort(np.argsort(-sizes, kind="stable"))[labels]
    totals = zip(np.bincount(labels), np.bincount(labels, model.ratios), strict=True)
    fits = [(_fit(int(size), float(total)), int(size)) for size, total in totals]
    return rows.spread(labels, -1), fits, findings + _doubts(votes, len(sizes), parts)


def _lists(sample: Sample, depth: int) -> tuple[Neighbors, RowMap, tuple[Finding, ...]]:
    """Each point's neighbours among the others, and the map from the centres to those points."""
    if not sample.lists_itself or sample.neighbors(2).indices is None:
        raise InputError(
            "hidalgo labels all the rows together, so it takes no sample, and no neighbour lists "
            "but those of nearest_neighbors. To use fewer rows, pass only those."
        )
    sample, findings = screen(replace(sample, rows=RowMap()), depth)
    lists = sample.neighbors(min(depth, max(sample.deepest, 2)))
    if not np.isfinite(lists.distances).all():
        raise InputError(
            f"hidalgo needs {depth} neighbours of every point; some lists are shorter."
        )
    findings += diagnostics.ties(lists.distances) + diagnostics.trajectory(sample)
    return lists, sample.rows, findings


def _smoothed(inverses: Array, numbers: Array) -> Array:
    """The log of each point's dimension, averaged along the links."""
    links = adjacency(numbers)
    links = links + links.T
    degrees = links.sum(axis=1)
    for _ in range(_SMOOTHINGS):
        inverses = links @ inverses / degrees
    return -np.log(inverses.clip(np.finfo(float).eps))


def _first_labels(smooth: Array, count: int) -> Array:
    """From a random start, chains spend thousands of sweeps on merging patches of one part."""
    from scipy.cluster.vq import kmeans

    centres = np.sort(kmeans(np.quantile(smooth, np.linspace(0, 1, 500 + count)), count, rng=0)[0])
    return np.searchsorted((centres[1:] + centres[:-1]) / 2, smooth)


def _are_distinct(labels: Array, count: int, inverses: Array, k: int) -> bool:
    """Judged from more neighbours than the two whose ratio sorted the points."""
    sizes = np.bincount(labels, minlength=count)
    if not sizes.all():
        return False
    dimensions = sizes / np.bincount(labels, inverses)
    order = np.argsort(dimensions)
    dimensions, variances = dimensions[order], 2 / ((k - 1) * sizes[order])
    least = np.maximum(np.log(_LEAST_RATIO), 4 * np.sqrt(variances[1:] + variances[:-1]))
    return bool(
        np.all((np.diff(dimensions) >= _LEAST_GAP) & (np.diff(np.log(dimensions)) >= least))
    )


def _fit(size: int, total: float) -> Fit:
    dimension = (1 + size) / (1 + total)
    findings = diagnostics.too_few_points(dimension, size)
    # The model takes the ratios as independent, but neighbours share distances.
    bounds = _Posterior((1 + size) / 2, (1 + total) / 2)
    return Fit(dimension, bounds=bounds, findings=findings)


@dataclass(frozen=True)
class _Posterior:
    shape: float
    rate: float

    def __call__(self, level: float) -> tuple[float, float]:
        from scipy.special import gammaincinv

        low, high = gammaincinv(self.shape, [(1 - level) / 2, (1 + level) / 2]) / self.rate
        return low, high


def _doubts(votes: Array, found: int, asked: int | None) -> tuple[Finding, ...]:
    findings = []
    if asked is not None and found < asked:
        message = f"Only {found} of the {asked} parts asked for kept any points."
        findings.append(Finding("fewer_parts", message))
    unsure = np.mean(votes.max(axis=1) < _SURE_SHARE * votes.sum(axis=1))
    if unsure > 0.25:
        message = (
            f"{unsure:.0%} of the points kept moving between parts, so their labels are unsure: "
            "the parts overlap, or there are fewer of them."
        )
        findings.append(Finding("unsure_labels", message, doubt=True))
    return tuple(findings)
