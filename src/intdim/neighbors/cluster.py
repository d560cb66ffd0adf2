"""Run work on the workers of a Dask cluster.

Everything is a task and nothing is scattered, so the scheduler can redo what a lost worker held.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from dask import delayed
from distributed import KilledWorker

from intdim.arrays import Array
from intdim.data.points import Points
from intdim.findings import InputError
from intdim.neighbors.resident import nearest_resident
from intdim.runtime import Runtime, spans
from intdim.tables.source import ArrayShard, Piece, is_dask

_TASKS_PER_THREAD = 2


def tasks_at_once(client: Any) -> int:
    """Enough to even out the workers' loads, but few, since each starts its lists afresh."""
    return _TASKS_PER_THREAD * max(1, sum(client.nthreads().values()))


def merged_in_tree(
    client: Any, work: Callable[[Piece], Any], merge: Callable[..., Any], pieces: Sequence[Piece]
) -> Any:
    """`work` on each piece, with `merge(earlier, later)` joining neighbours pair by pair."""
    shared = _literal(work)
    level = [delayed(_call)(shared, _sendable(piece)) for piece in pieces]
    while len(level) > 1:
        pairs = (level[span] for span in spans(len(level), 2))
        level = [delayed(merge)(*pair) if len(pair) == 2 else pair[0] for pair in pairs]
    return _computed(client, level)[0]


def on_workers(client: Any, work: Callable[[Any], Any], items: Sequence[Any]) -> list[Any]:
    shared = _literal(work)
    return _computed(client, [delayed(_call)(shared, _literal(item)) for item in items])


def nearest_on_cluster(
    reference: Points, queries: Points, k: int, window: int, runtime: Runtime, limit: Array | None
) -> tuple[Array, Array]:
    """For points that fit in memory: each worker gets them all, and a share of the queries."""
    shared = _literal((reference, queries, k, window, runtime.remote(), limit))
    shares = spans(len(queries), -(-len(queries) // tasks_at_once(runtime.client)))
    lists = _computed(runtime.client, [delayed(_search_share)(shared, span) for span in shares])
    return np.concatenate([d for d, _ in lists]), np.concatenate([i for _, i in lists])


def _search_share(shared: tuple[Any, ...], span: slice) -> tuple[Array, Array]:
    reference, queries, k, window, runtime, limit = shared
    limit = None if limit is None else limit[span]
    return nearest_resident(reference, queries.take(span), k, window, runtime, limit)


def _sendable(piece: Piece) -> Any:
    """A Dask chunk becomes a dependency, so the task runs where the chunk is."""
    if not isinstance(piece.shard, ArrayShard):
        return _literal(piece)
    values = piece.shard.values[piece.start : piece.stop]
    chunk = values.to_delayed().item() if is_dask(values) else _literal(np.asarray(values))
    return delayed(_piece_of)(chunk, piece.origin + piece.start)


def _piece_of(values: Any, origin: int) -> Piece:
    return Piece(ArrayShard.of(values), 0, values.shape[0], origin)


def _literal(value: Any) -> Any:
    return delayed(value, traverse=False)


def _call(work: Callable[[Piece], Any], piece: Piece) -> Any:
    return work(piece)


def _computed(client: Any, tasks: list[Any]) -> list[Any]:
    futures = client.compute(tasks)
    try:
        return client.gather(futures)
    except KilledWorker as error:
        raise InputError(
            "Workers keep dying on one part of the search; give them more memory, or lower "
            "--memory."
        ) from error
    finally:
        client.cancel(futures)
