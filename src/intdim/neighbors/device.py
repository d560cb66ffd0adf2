"""Exact Euclidean search on a PyTorch device: half-precision products, then a proof.

The device ranks points by the score `q.x - |x|^2 / 2` and returns a few more than are needed.
Their distances are recomputed in float64. A list stands if the error bound shows that no other
point can belong in it; the few that are left in doubt go to the processor's exact search.
"""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch

from intdim.arrays import Array
from intdim.data.points import Points
from intdim.neighbors.candidates import depth_with_window, nearest_among
from intdim.neighbors.distance import distances_from
from intdim.neighbors.tiles.search import nearest_in_tiles
from intdim.runtime import Runtime, spans

# Norms up to this keep every half norm, and the padding's score below all others, in float16.
_RADIUS, _PADDING = 128.0, -60000.0
_SMALLEST_NORMAL = 2.0**-14
_NORM_PARTS, _GROUP = 3, 32
_CELLS_PER_UPLOAD, _CELLS_PER_TILE, _CANDIDATES_PER_BATCH = 1 << 23, 1 << 27, 1 << 22


def nearest_on_device(
    reference: Points, queries: Points, k: int, window: int, runtime: Runtime, limit: Array | None
) -> tuple[Array, Array]:
    """As `nearest_in_tiles`, to the last bit."""
    distances, indices = np.empty((len(queries), k)), np.empty((len(queries), k), np.int32)
    limit = np.full(len(queries), np.inf) if limit is None else limit
    proven, depth = np.ones(len(queries), bool), depth_with_window(k, window)
    count = min(depth + depth // 4 + 16, len(reference))
    frame = _Frame.around(reference, queries, runtime)

    def finish(span: slice, candidates: Array, scores: Array, norms: Array) -> None:
        lists = nearest_among(reference, queries.take(span), candidates, k, window, runtime)
        distances[span], indices[span] = lists
        if count < len(reference):
            reach = np.minimum(lists[0][:, -1], limit[span]) * frame.gain
            proven[span] = scores < least_score(norms, reach, reference.columns)

    batches = spans(len(queries), _CANDIDATES_PER_BATCH // max(count, reference.columns // 8))
    with _plain_arithmetic(frame.device), ThreadPoolExecutor(1) as host:
        tiles, finishing = _tiles(reference, frame), host.submit(lambda: None)
        with runtime.bar("Searching", len(batches)) as advance:
            for span in batches:
                best = _best_in_tiles(frame.halves(queries.take(span)), tiles, count, frame)
                finishing.result()  # the host recomputes one batch while the device scans the next
                finishing = host.submit(finish, span, *best)
                advance()
        finishing.result()
    if len(doubtful := np.flatnonzero(~proven)):
        bound = np.minimum(distances[doubtful, -1], limit[doubtful])
        lists = nearest_in_tiles(reference, queries.take(doubtful), k, window, runtime, bound)
        distances[doubtful], indices[doubtful] = lists
    return distances, indices


def least_score(norms: Array, reach: Array, columns: int) -> Array:
    """The lowest score that the device can give a point within `reach` of a query of that norm.

    Rounding moves a point by 2^-11 of its norm, and by what is flushed to zero. Products of
    halves are exact in float32. Tensor cores truncate sums rather than round them, so each term,
    and each partial sum, may lose 2^-23 of the sum of the terms' sizes.
    """
    flushed = 2 * np.sqrt(columns) * _SMALLEST_NORMAL
    farthest = np.minimum(norms + reach + flushed, _RADIUS) * 1.002
    rounded_reach = reach + 1.002 * 2.0**-11 * (norms + farthest) + flushed
    summing = (columns + 16) * 2.0**-22 * (norms + farthest / 2) * farthest
    return (norms**2 - rounded_reach**2) / 2 - summing - 2 * _SMALLEST_NORMAL


@dataclass(frozen=True, eq=False)
class _Frame:
    """The map to half precision, and how many bytes of scores the device may hold at once."""

    centre: Array
    gain: float
    device: Any
    room: int

    @classmethod
    def around(cls, reference: Points, queries: Points, runtime: Runtime) -> "_Frame":
        some = reference.take(slice(None, None, max(1, len(reference) // 256)))
        centre = np.median(some.coordinates(), axis=0)
        sets = [reference] if queries is reference else [reference, queries]
        extent = max(distances_from(points, centre[None], runtime).max() for points in sets)
        device, room = torch.device(runtime.device), 1 << 25
        if device.type == "cuda":
            room = min(free_bytes(device) // 4, 1 << 32)
        return cls(centre, _RADIUS / max(float(extent), 1e-300), device, room)

    def halves(self, points: Points, rows: int | None = None) -> Any:
        """Rounded coordinates, then minus half their squared norm in parts; padded to `rows`."""
        columns = points.columns
        shape = (rows or len(points), -(-(columns + _NORM_PARTS) // 8) * 8)
        halves = torch.zeros(shape, dtype=torch.float16, device=self.device)
        halves[len(points) :, columns] = _PADDING
        for span in spans(len(points), _CELLS_PER_UPLOAD // columns):
            which = points.rows[span]
            values, scale, centre = (
                torch.from_numpy(array).to(self.device).double()
                for array in (points.values[which], points.scale[which, None], self.centre)
            )
            halves[span, :columns] = _rounded((values * scale - centre) * self.gain)
            rest = halves[span, :columns].double().square().sum(dim=1) / -2
            for column in range(columns, columns + _NORM_PARTS):
                halves[span, column] = _rounded(rest)
                rest -= halves[span, column].double()
        return halves


def free_bytes(device: Any) -> int:
    """The driver counts as used the blocks that PyTorch only keeps for later."""
    kept = torch.cuda.memory_reserved(device) - torch.cuda.memory_allocated(device)
    return int(torch.cuda.mem_get_info(device)[0] + kept)


def _rounded(values: Any) -> Any:
    """Without subnormal numbers, which some hardware would flush."""
    return values.masked_fill(values.abs() < _SMALLEST_NORMAL, 0).half()


def _tiles(reference: Points, frame: _Frame) -> list[Any]:
    """They stay on the device while there is room, and otherwise wait in the host's memory."""
    size = max(min(_CELLS_PER_TILE // reference.columns, frame.room // 1024) // _GROUP, 1) * _GROUP
    tiles, held = [], 0
    for span in spans(len(reference), size):
        tile = frame.halves(reference.take(span), -(-(span.stop - span.start) // _GROUP) * _GROUP)
        held += 2 * tile.numel()
        tiles.append(tile if held <= frame.room else tile.cpu())
    return tiles


def _best_in_tiles(
    asked: Any, tiles: list[Any], count: int, frame: _Frame
) -> tuple[Array, Array, Array]:
    """Each query's `count` best points, the lowest of their scores, and its own norm."""
    columns, first = len(frame.centre), 0
    norms = asked[:, :columns].double().norm(dim=1)
    asked[:, columns : columns + _NORM_PARTS] = 1
    scores = asked.new_empty((len(asked), 0), dtype=torch.float32)
    points = scores.long()
    for tile in tiles:
        tile = tile.to(frame.device)
        parts = [
            _highest(products(asked[span], tile), count)
            for span in spans(len(asked), frame.room // (4 * len(tile)))
        ]
        scores = torch.cat([scores, torch.cat([part[0] for part in parts])], dim=1)
        points = torch.cat([points, torch.cat([part[1] for part in parts]) + first], dim=1)
        scores, places = scores.topk(min(count, scores.shape[1]), sorted=False)
        points, first = points.gather(1, places), first + len(tile)
    return points.cpu().numpy(), scores.amin(dim=1).cpu().numpy(), norms.cpu().numpy()


def _highest(scores: Any, count: int) -> tuple[Any, Any]:
    """The top scores lie in the groups with the top maxima, and maxima are cheap to find."""
    groups = scores.view(len(scores), _GROUP, -1)
    stride = groups.shape[2]
    chosen = groups.amax(dim=1).topk(min(count, stride), sorted=False).indices
    steps = torch.arange(_GROUP, device=scores.device) * stride
    points = (chosen[:, :, None] + steps).flatten(1)
    best, places = scores.gather(1, points).topk(min(count, points.shape[1]), sorted=False)
    return best, points.gather(1, places)


def products(queries: Any, tile: Any) -> Any:
    """Float32 output leaves cuBLAS no half-precision step to reduce in."""
    if queries.is_cuda:
        try:
            return torch.mm(queries, tile.T, out_dtype=torch.float32)
        except torch.cuda.OutOfMemoryError:
            raise
        except (RuntimeError, TypeError):  # older and ROCm builds reject out_dtype
            pass
    return (queries.double() @ tile.double().T).float()  # no setting can coarsen float64


@contextmanager
def _plain_arithmetic(device: Any) -> Iterator[None]:
    """Switch off what would sum in half precision, and leave the settings as they were."""
    matmul = torch.backends.cuda.matmul
    if was_allowed := getattr(matmul, "allow_fp16_accumulation", False):
        matmul.allow_fp16_accumulation = False
    try:
        with torch.autocast(device.type, enabled=False):
            yield
    finally:
        if was_allowed:
            matmul.allow_fp16_accumulation = True
