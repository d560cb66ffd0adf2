"""Approximate search through a FAISS inverted file, checked against the exact search."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from intdim.arrays import Array
from intdim.data.points import Points
from intdim.findings import Finding, InputError, require_extra
from intdim.neighbors.candidates import depth_with_window, nearest_among
from intdim.neighbors.lists import Neighbors
from intdim.neighbors.search import Searcher, without_self
from intdim.runtime import Runtime, spans

_TUNING_QUERIES, _CHECKED_QUERIES = 500, 1000
_TARGET_RECALL, _HARMLESS_SHIFT = 0.99, 0.01
_LEAST_ROWS, _SPARE_CANDIDATES = 1000, 2
_TRAINING_ROWS_PER_CELL, _TRAINING_ROUNDS = 32, 6
_QUERIES_PER_TASK, _CANDIDATES_PER_BATCH = 1024, 1 << 22


def nearest_approximately(
    searcher: Searcher,
    queries: Points,
    k: int,
    runtime: Runtime,
    rng: np.random.Generator,
    *,
    members: bool,
) -> Neighbors:
    """A search that may miss a few neighbours; a finding says how many, and the effect.

    One random set of queries settles how many cells to visit. Another, which played no part in
    that, gives the figures reported.
    """
    reference = searcher.points
    if reference.sparse or not reference.euclidean:
        raise InputError("approximate needs dense data in the Euclidean or cosine metric.")
    drawn = rng.permutation(len(queries))[: _TUNING_QUERIES + _CHECKED_QUERIES]
    exact = searcher.nearest(queries.take(drawn), k, runtime, members=members).distances
    tuning = slice(-(-len(drawn) // 3))
    checked = slice(min(tuning.stop, len(drawn) - 1), None)

    index = _Index(reference, k, members, runtime, rng) if len(reference) >= _LEAST_ROWS else None
    if index is None or not index.tune(queries.take(drawn[tuning]), exact[tuning]):
        found = searcher.nearest(queries, k, runtime, members=members)
        message = "An index would gain nothing on this data, so the search was exact: recall 100%."
        return Neighbors(
            found.distances, found.indices, findings=(Finding("approximate", message),)
        )
    found = index.search(queries)
    if len(short := np.flatnonzero(np.isinf(found.distances[:, -1]))):
        whole = searcher.nearest(queries.take(short), k, runtime, members=members)
        found.distances[short], found.numbers[short] = whole.distances, whole.numbers
    finding = _report(found.distances[drawn[checked]], exact[checked])
    return Neighbors(found.distances, found.indices, findings=(finding,))


class _Index:
    """Points sorted into k-means cells, at four bits a coordinate, which scans within registers.

    Unlike a graph, it does not depend on threads' timing.
    """

    def __init__(
        self, reference: Points, k: int, members: bool, runtime: Runtime, rng: np.random.Generator
    ) -> None:
        self._faiss = faiss = require_extra("faiss", "approximate")
        self._reference, self._runtime, size = reference, runtime, len(reference)
        self._k, self._window = (k, reference.window) if members else (k + 1, -1)
        self.cells, self.probes = max(1, min(int(2 * size**0.5), size // 64)), 1
        drawn = rng.choice(size, min(size, _TRAINING_ROWS_PER_CELL * self.cells), replace=False)
        self._centre = np.median(reference.take(drawn[:256]).coordinates(), axis=0)

        self._centroids = faiss.IndexFlatL2(reference.columns)
        self._index = faiss.IndexIVFPQFastScan(
            self._centroids, reference.columns, self.cells, reference.columns, 4
        )
        self._index.pq.cp.min_points_per_centroid = 1
        self._index.cp.niter, self._index.cp.min_points_per_centroid = _TRAINING_ROUNDS, 1
        with self._threads(runtime.threads):
            self._index.train(self._floats(reference.take(drawn)))
            self._cell_of = self._cells(reference)
            for span in spans(size, 16 * _QUERIES_PER_TASK):
                self._index.add(self._floats(reference.take(span)))

    def tune(self, queries: Points, exact: Array) -> bool:
        """Visit the fewest cells that reach the target. Past half of them, exact search wins."""
        while _recall(self.search(queries).distances, exact) < _TARGET_RECALL:
            self.probes += self.probes // 4 + 1
            if 2 * self.probes > self.cells:
                return False
        return True

    def search(self, queries: Points) -> Neighbors:
        """Queries go cell by cell, so that the points they visit are still in the cache."""
        reference, k, self._index.nprobe = self._reference, self._k, self.probes
        cells = self._cell_of if queries is reference else self._cells(queries)
        order = np.argsort(cells, kind="stable")
        depth = depth_with_window(_SPARE_CANDIDATES * k + 8, self._window)
        distances, indices = np.empty((len(queries), k)), np.empty((len(queries), k), np.int32)

        def candidates(rows: Array) -> Array:
            with self._threads(1):
                return self._index.search(self._floats(queries.take(rows)), depth)[1]

        batches = spans(len(order), _CANDIDATES_PER_BATCH // depth)
        for batch in (order[span] for span in batches):
            tasks = [batch[span] for span in spans(len(batch), _QUERIES_PER_TASK)]
            found = np.concatenate(self._runtime.map(candidates, tasks, "Searching"))
            distances[batch], indices[batch] = nearest_among(
                reference, queries.take(batch), found, k, self._window, self._runtime
            )
        if self._window < 0:
            return without_self(distances, indices, reference.rounding)
        return Neighbors(distances, indices)

    def _cells(self, points: Points) -> Array:
        def assign(span: slice) -> Array:
            with self._threads(1):
                return self._centroids.assign(self._floats(points.take(span)), 1)[:, 0]

        tasks = spans(len(points), _QUERIES_PER_TASK)
        return np.concatenate(self._runtime.map(assign, tasks, "Indexing"))

    def _floats(self, points: Points) -> Array:
        """Clipped, so that a far query's squares stay finite."""
        return np.clip(points.coordinates() - self._centre, -1e15, 1e15).astype(np.float32)

    @contextmanager
    def _threads(self, count: int) -> Iterator[Any]:
        before = self._faiss.omp_get_max_threads()
        self._faiss.omp_set_num_threads(count)
        try:
            yield
        finally:
            self._faiss.omp_set_num_threads(before)


def _recall(found: Array, exact: Array) -> float:
    """By distance, so that either of two tied neighbours counts."""
    return float(np.mean(found <= exact[:, -1:]))


def _report(found: Array, exact: Array) -> Finding:
    with np.errstate(all="ignore"):  # the pooled Hill estimate is inverse to this sum
        sums = [np.log(lists[:, -1:] / lists).sum() for lists in (exact, found)]
        shift = sums[0] / sums[1] - 1 if sums[0] != sums[1] else 0.0
    message = (
        f"The search was approximate. Checked against the exact search at {len(exact):,} points, "
        f"its recall is {_recall(found, exact):.1%}, and it shifts the mle estimate by "
        f"{shift:+.2%}."
    )
    return Finding("approximate", message, doubt=not abs(shift) <= _HARMLESS_SHIFT)
