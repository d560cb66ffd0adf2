"""Nearest neighbours in many sets of columns at once, where the sets share most of their work."""

from collections.abc import Callable

import numpy as np

from intdim.arrays import Array
from intdim.data.points import Points
from intdim.kernels import kernel, lesser, strict_inner_kernel
from intdim.runtime import Runtime, spans

_ROWS_PER_BLOCK, _CELLS_PER_BLOCK = 512, 1 << 22
_QUERIES_PER_TASK = 256


def nearest_by_size(
    points: Points,
    queries: Points,
    project: Callable[[Array], Array],
    sizes: Array,
    k: int,
    runtime: Runtime,
    by_angle: bool = False,
) -> Array:
    """The k nearest points within the first s projected columns, with axes (query, s, k).

    Dot products grow from one size to the next, so all sizes cost about as much as the last.
    `project` should centre the points, unless they are compared `by_angle`.
    """
    asked, times = project(queries.coordinates()), queries.times
    keys = np.full((len(sizes), len(queries), k), np.inf)
    found = np.zeros(keys.shape, np.int32)
    steps = [slice(*ends) for ends in zip([0, *sizes], sizes, strict=False)]

    def projected(span: slice) -> Array:
        return project(points.take(span).coordinates())

    def offer(task: tuple[slice, list[tuple[slice, Array]]]) -> None:
        some, blocks = task
        for span, block in blocks:
            dots, squares = np.zeros((some.stop - some.start, len(block))), np.zeros(len(block))
            apart = np.abs(times[some, None] - points.take(span).times) > points.window
            dots[~apart] = -np.inf
            for place, step in enumerate(steps):
                part = block[:, step]
                squares += np.einsum("ij,ij->i", part, part)
                offset, weight = squares, np.full(len(block), 2.0)
                if by_angle:
                    offset, weight = 0 * squares, np.where(squares > 0, squares, 1) ** -0.5
                best = keys[place, some], found[place, some]
                _offer(dots, asked[some, step] @ part.T, offset, weight, span.start, *best)

    blocks = spans(len(points), min(_ROWS_PER_BLOCK, _CELLS_PER_BLOCK // points.columns))
    batches = spans(len(blocks), _CELLS_PER_BLOCK // (_ROWS_PER_BLOCK * points.columns))
    with runtime.bar("Comparing", len(batches)) as advance:
        for batch in batches:
            ready = list(
                zip(blocks[batch], runtime.local().map(projected, blocks[batch]), strict=True)
            )
            tasks = [(some, ready) for some in spans(len(queries), _QUERIES_PER_TASK)]
            runtime.local().map(offer, tasks)
            advance()
    return found.transpose(1, 0, 2)


@kernel
def _offer(
    dots: Array, more: Array, offset: Array, weight: Array, first: int, keys: Array, found: Array
) -> None:
    """Add `more` to the dot products, and keep each query's least keys in order."""
    for query in range(len(dots)):
        own, added, best, numbers = dots[query], more[query], keys[query], found[query]
        worst, nearer = best[-1], 0
        for j in range(len(own)):
            own[j] += added[j]
            nearer += offset[j] - weight[j] * own[j] < worst
        for j in range(len(own) if nearer else 0):
            key = offset[j] - weight[j] * own[j]
            if key < best[-1]:
                _insert(key, first + j, best, numbers)


@strict_inner_kernel
def _insert(key: float, number: int, keys: Array, numbers: Array) -> None:
    """Into rising keys, whose last gives way."""
    place = len(keys) - 1
    while place and keys[place - 1] > key:
        keys[place], numbers[place] = keys[place - 1], numbers[place - 1]
        place -= 1
    keys[place], numbers[place] = key, number


class ColumnSearch:
    """The nearest neighbours of the first `centres` rows, as each column joins a chosen set.

    The rows should be in random order, since that order breaks ties.
    """

    def __init__(self, points: Points, centres: int, runtime: Runtime) -> None:
        self._rows = points.coordinates()
        self._columns = np.ascontiguousarray(self._rows.T)
        self._period = np.full(points.columns, np.inf) if points.period is None else points.period
        self._times, self._window = points.times.astype(np.int64), points.window
        self._centres, self._runtime = centres, runtime.local()

    def nearest(self, chosen: list[int], candidates: list[int], k: int) -> Array:
        """With axes (centre, k, candidate)."""
        found = np.zeros((self._centres, k, len(candidates)), np.int64)
        rows = np.ascontiguousarray(self._rows[:, candidates])
        fixed = self._columns[chosen], self._period[chosen], rows, self._period[candidates]

        def work(span: slice) -> None:
            _with_each(*fixed, self._times, self._window, span.start, found[span])

        self._runtime.map(work, spans(self._centres, _QUERIES_PER_TASK))
        return found


@kernel
def _with_each(
    chosen: Array,
    chosen_period: Array,
    rows: Array,
    period: Array,
    times: Array,
    window: int,
    first: int,
    found: Array,
) -> None:
    """A row that the chosen columns alone put beyond every candidate's best is passed over."""
    count, width = rows.shape
    squares, best = np.empty(count), np.empty(found.shape[1:])
    last = best[-1]
    for centre in range(first, first + len(found)):
        squares[:] = 0
        for place in range(len(chosen)):
            column, turn = chosen[place], chosen_period[place]
            origin = column[centre]
            for j in range(count):
                squares[j] += _squared_gap(column[j] - origin, turn)
        best[:] = np.inf
        worst, numbers, own = np.inf, found[centre - first], rows[centre]
        # Each centre starts at its own place, so that tied rows are not all the same for all.
        for start, stop in ((centre + 1, count), (0, centre)):
            for j in range(start, stop):
                square = squares[j]
                if square >= worst or abs(times[j] - times[centre]) <= window:
                    continue
                nearer = 0
                for c in range(width):
                    nearer += square + _squared_gap(rows[j, c] - own[c], period[c]) < last[c]
                if nearer:
                    worst = 0.0
                    for c in range(width):
                        total = square + _squared_gap(rows[j, c] - own[c], period[c])
                        if total < last[c]:
                            _insert(total, j, best[:, c], numbers[:, c])
                        worst = max(worst, last[c])


@strict_inner_kernel
def _squared_gap(difference: float, period: float) -> float:
    gap = lesser(abs(difference), period - abs(difference))
    return gap * gap
