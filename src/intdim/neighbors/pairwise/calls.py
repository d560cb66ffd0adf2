"""Search with a distance given as a function, calling it as seldom as the landmarks allow."""

from dataclasses import replace

import numpy as np

from intdim.arrays import Array
from intdim.data.custom import call_metric
from intdim.data.points import Points
from intdim.data.triangles import ROUNDING
from intdim.neighbors.pairwise.heaps import Best, offer_all
from intdim.runtime import Runtime, spans

_QUERIES_PER_TASK = 16


class _FalseBoundError(Exception):
    """A measured distance is less than the landmarks allow, so they may have hidden others."""


def nearest(reference: Points, queries: Points, best: Best, runtime: Runtime) -> None:
    empty = best.distances.copy(), best.indices.copy()
    try:
        _search(reference, queries, best, runtime)
    except _FalseBoundError:
        best.distances[:], best.indices[:] = empty
        plain = replace(reference, landmarks=None)
        asked = plain if queries is reference else replace(queries, landmarks=None)
        _search(plain, asked, best, runtime)


def _search(reference: Points, queries: Points, best: Best, runtime: Runtime) -> None:
    table = np.zeros((1, len(reference)))
    if reference.landmarks is not None:
        table = np.ascontiguousarray(reference.landmarks[reference.rows].T)
    runtime = _threads(runtime)
    # Points that search among themselves, one after another, measure each pair only once:
    # `covered` is the bound up to which a point has measured all the later ones.
    mirrored = queries is reference and runtime.threads == 1
    covered = np.full(len(reference), -np.inf)

    def solve(query: int) -> None:
        origin, reach = queries.take(slice(query, query + 1)), best.distances[query, :1]
        own = np.zeros(1) if queries.landmarks is None else queries.landmarks[origin.rows[0]]
        bounds = np.abs(table - own[:, None]).max(axis=0)
        slack = ROUNDING * max(own.max(), 1)
        apart = np.abs(best.times - best.query_times[query]) > best.window
        pending, top = np.flatnonzero(apart & (bounds > covered)), -np.inf
        size = best.distances.shape[1] + 8
        while len(pending := pending[bounds[pending] <= reach + slack]):
            left, rank = bounds[pending], min(size, len(pending)) - 1
            top = np.partition(left, rank)[rank]
            batch, pending, size = pending[left <= top], pending[left > top], 2 * size
            measured = call_metric(origin, reference.take(batch))
            if np.any(measured + slack < bounds[batch]):
                raise _FalseBoundError
            offer_all(best, query, batch, measured, mirrored)
        if mirrored:
            covered[query] = top

    def solve_all(span: slice) -> None:
        for query in range(span.start, span.stop):
            solve(query)

    runtime.map(solve_all, spans(len(queries), _QUERIES_PER_TASK), "Searching")


def distances(rows: Points, columns: Points, runtime: Runtime) -> Array:
    lines = _threads(runtime).map(
        lambda span: call_metric(rows.take(span), columns), spans(len(rows), 1), "Measuring"
    )
    return np.reshape(lines, (len(rows), len(columns)))


def _threads(runtime: Runtime) -> Runtime:
    """One thread unless more are asked for: most functions hold the GIL, and some keep state."""
    return Runtime(runtime.n_jobs or 1, runtime.progress)
