"""One pass over a source, in bounded memory, in this process or on a cluster."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from typing import Any, Protocol

import numpy as np

from intdim.arrays import Array
from intdim.data.points import frozen
from intdim.runtime import Runtime, spans
from intdim.tables.source import Layout, Piece, Source

# Larger blocks gain no speed.
_MOST_BLOCK_BYTES, _LEAST_BLOCK_ROWS = 1 << 26, 64
_MOST_BLOCKS_PER_TASK = 64


class Pass(Protocol):
    """What to do with each block. An outcome covers consecutive rows; None covers none."""

    def prepare(self, first: int, stored: Array) -> Any:
        """The work that can be done ahead, while the block before is measured."""

    def measure(self, prepared: Any, so_far: Any) -> Any:
        """The outcome for this block; it may leave out what cannot improve on `so_far`."""

    def merge(self, earlier: Any, later: Any) -> Any: ...


def block_rows(source: Source, runtime: Runtime) -> int:
    """A block takes a quarter of the budget, which leaves room for the next and for the lists."""
    return max(min(runtime.budget // 4, _MOST_BLOCK_BYTES) // source.row_bytes, _LEAST_BLOCK_ROWS)


def sweep(
    source: Source, job: Pass, runtime: Runtime, label: str, done: int = 0, outcome: Any = None
) -> Iterator[tuple[int, Any]]:
    """Go on from row `done`, yielding from time to time the rows done and their outcome."""
    size = block_rows(source, runtime)
    with runtime.bar(label, len(source) - done) as advance:
        if runtime.client is None:
            steps = _here(source.pieces(len(source), done), job, size, outcome)
        else:
            steps = _on_cluster(source, job, size, runtime.client, done, outcome)
        for reached, outcome in steps:
            advance(reached - done)
            done = reached
            yield done, outcome


def swept(source: Source, job: Pass, runtime: Runtime, label: str) -> Any:
    """The outcome for all rows."""
    return next(out for done, out in sweep(source, job, runtime, label) if done == len(source))


def fetch(source: Source, rows: Array, runtime: Runtime) -> Array:
    """The rows with these numbers, in the order given."""
    wanted, places = np.unique(rows, return_inverse=True)
    values = np.concatenate(swept(source, _Fetch(source.layout, wanted), runtime, "Reading"))
    return frozen(values if np.array_equal(wanted, rows) else values[places])


def _here(pieces: list[Piece], job: Pass, size: int, outcome: Any) -> Iterator[tuple[int, Any]]:
    blocks = (
        (first + len(stored), job.prepare(first, stored))
        for piece in pieces
        for first, stored in piece.blocks(size)
    )
    with closing(blocks), ThreadPoolExecutor(1) as reader:
        coming = reader.submit(next, blocks, None)
        while block := coming.result():
            coming = reader.submit(next, blocks, None)
            outcome = _joined(job, outcome, job.measure(block[1], outcome))
            yield block[0], outcome


def _on_cluster(
    source: Source, job: Pass, size: int, client: Any, done: int, outcome: Any
) -> Iterator[tuple[int, Any]]:
    """In rounds, so that there is something to put in a checkpoint."""
    from intdim.neighbors.cluster import merged_in_tree, tasks_at_once

    tasks, left = tasks_at_once(client), max(len(source) - done, 1)
    rounds = -(-left // (tasks * _MOST_BLOCKS_PER_TASK * size))
    pieces = source.pieces(-(-left // (tasks * rounds)), done)
    for span in spans(len(pieces), -(-len(pieces) // rounds)):
        later = merged_in_tree(client, partial(_on_worker, job, size), job.merge, pieces[span])
        outcome, last = _joined(job, outcome, later), pieces[span.stop - 1]
        yield last.origin + last.stop, outcome


def _on_worker(job: Pass, size: int, piece: Piece) -> Any:
    outcome = None
    for block in piece.blocks(size):
        outcome = _joined(job, outcome, job.measure(job.prepare(*block), outcome))
    return outcome


def _joined(job: Pass, earlier: Any, later: Any) -> Any:
    return later if earlier is None else job.merge(earlier, later)


@dataclass(frozen=True, eq=False)
class _Fetch:
    layout: Layout
    rows: Array

    def prepare(self, first: int, stored: Array) -> Array:
        start, stop = np.searchsorted(self.rows, [first, first + len(stored)])
        return self.layout.readable(stored[self.rows[start:stop] - first])

    def measure(self, prepared: Array, so_far: Any) -> list[Array]:
        return [prepared]

    @staticmethod
    def merge(earlier: list[Array], later: list[Array]) -> list[Array]:
        return earlier + later
