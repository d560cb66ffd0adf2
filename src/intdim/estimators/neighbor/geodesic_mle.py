from dataclasses import replace

import numpy as np

from intdim.arrays import Array
from intdim.estimators.neighbor._likelihood import fit_range
from intdim.estimators.registry import Fit, register
from intdim.findings import Finding, InputError, counted, require_integer
from intdim.kernels import kernel
from intdim.neighbors.graphs import neighbor_graph
from intdim.neighbors.sample import Sample

# An estimate below this share of the one from straight distances is suspect.
_DETOUR = 0.85


@register(
    citation="Karbauskaite, Dzemyda and Mazetis (2011), Geodesic distances in the maximum "
    "likelihood estimator of intrinsic dimensionality, Nonlinear Analysis: Modelling and Control",
    needs="distances",
    local=True,
    sensitive_to=("queries",),
)
def geodesic_mle(
    sample: Sample,
    *,
    k: int = 20,
    k_min: int | None = None,
    graph_k: int = 15,
    unbiased: bool = True,
    pooling: str = "mean",
) -> Fit:
    """Levina and Bickel's estimate on shortest paths in the neighbour graph.

    Two points are joined if either is among the other's `graph_k` nearest. The other options are
    those of `levina_bickel`, which it equals when `graph_k` reaches k. A point in a piece of the
    graph too small to hold k neighbours has no estimate. Paths in a sparse graph are longer than
    the straight lines, so it is too low, and far so past a few dimensions, which a finding reports.
    """
    graph = neighbor_graph(sample, min(require_integer("graph_k", graph_k, 1), k))
    paths, points = np.full((len(sample), k), np.inf), sample.reference
    _nearest_paths(graph.indptr, graph.indices, graph.data, points.times, points.window, paths)
    stranded = int(np.isinf(paths[:, -1]).sum())
    message = (
        f"The neighbour graph falls apart: {counted(stranded, 'point')} cannot reach {k} others. "
        "Raise graph_k or lower k."
    )
    if stranded == len(paths):
        raise InputError(message)
    paths[np.isinf(paths[:, -1])] = np.nan
    fit = fit_range(paths, k_min, unbiased, pooling)
    findings = [Finding("disconnected", message, stranded > len(paths) / 10)] if stranded else []
    straight = fit_range(sample.neighbors(k).distances, k_min, unbiased, pooling).dimension
    if fit.dimension < _DETOUR * straight:
        message = (
            f"Straight distances give {straight:.3g}. Unless the data is tightly folded, detours "
            "in the graph are pulling this estimate down; raise graph_k."
        )
        findings.append(Finding("lower_bound", message, doubt=True))
    return replace(fit, findings=tuple(findings))


@kernel
def _nearest_paths(
    starts: Array, ends: Array, lengths: Array, times: Array, window: int, paths: Array
) -> None:
    """Dijkstra's algorithm from each point, stopped once its row of `paths` is full."""
    size = len(paths)
    reached_from, frontier, best = np.full(size, -1), np.full(size, -1), np.empty(size)
    for source in range(size):
        reached_from[source], best[source], frontier[0] = source, 0.0, source
        waiting, found = 1, 0
        while waiting and found < paths.shape[1]:
            slot = 0
            for other in range(1, waiting):
                if best[frontier[other]] < best[frontier[slot]]:
                    slot = other
            node, waiting = frontier[slot], waiting - 1
            frontier[slot] = frontier[waiting]
            if abs(times[node] - times[source]) > window:
                paths[source, found] = best[node]
                found += 1
            for edge in range(starts[node], starts[node + 1]):
                end, length = ends[edge], best[node] + lengths[edge]
                if reached_from[end] != source:
                    reached_from[end], best[end], frontier[waiting] = source, length, end
                    waiting += 1
                elif length < best[end]:
                    best[end] = length
