"""Graphs on a sample's points: nearest neighbours, geodesics and minimum spanning trees."""

from typing import Any

import numpy as np

from intdim.arrays import Array
from intdim.data.points import frozen
from intdim.findings import Finding
from intdim.kernels import kernel
from intdim.neighbors.lists import Neighbors
from intdim.neighbors.sample import Sample
from intdim.neighbors.search import Searcher


def among_points(sample: Sample) -> Sample:
    """The sample with its own points as the centres, whatever its queries."""
    return sample if sample.queries is None else sample.with_points(sample.reference)


def neighbor_graph(sample: Sample, k: int) -> Any:
    """A symmetric SciPy CSR array of lengths: two points are joined if either lists the other."""
    lists = among_points(sample).neighbors(k)
    rows, ranks = np.nonzero(lists.numbers >= 0)
    return _symmetric(rows, lists.numbers[rows, ranks], lists.distances[rows, ranks], len(lists))


def connected_graph(sample: Sample, k: int) -> tuple[Any, tuple[Finding, ...]]:
    """`neighbor_graph`, with any separate pieces joined by edges of the minimum spanning tree."""
    from scipy.sparse.csgraph import connected_components

    sample = among_points(sample)
    graph = neighbor_graph(sample, k)
    count, piece = connected_components(graph, directed=False)
    if count == 1:
        return graph, ()
    starts, ends, lengths = spanning_tree(sample, sample.neighbors(k))
    bridge = piece[starts] != piece[ends]
    message = (
        f"The graph of {k} nearest neighbours falls into {count:,} pieces, which were joined "
        "across their narrowest gaps; raise k, or estimate each cluster by itself."
    )
    bridges = _symmetric(starts[bridge], ends[bridge], lengths[bridge], sample.size)
    return graph.maximum(bridges), (Finding("disconnected", message, doubt=True),)


def geodesic_distances(sample: Sample, k: int) -> tuple[Array, tuple[Finding, ...]]:
    """All shortest paths in `connected_graph`, every one finite. The caller bounds their number."""
    from scipy.sparse.csgraph import dijkstra

    graph, findings = connected_graph(sample, k)
    return dijkstra(graph), findings


def spanning_tree(
    sample: Sample, lists: Neighbors, kept: Array | None = None
) -> tuple[Array, Array, Array]:
    """The (starts, ends, lengths) of the exact minimum spanning tree of the points marked `kept`.

    `lists` are the neighbours of all the points, to any depth. Boruvka's algorithm reads each
    piece's shortest way out from them, and searches only for points whose lists end too soon.
    """
    size = len(lists)
    piece = np.arange(size) if kept is None else np.where(kept, np.arange(size), -1)
    edges = np.count_nonzero(piece >= 0) - 1
    tree = np.empty(edges, np.int64), np.empty(edges, np.int64), np.empty(edges)
    table = frozen(np.ascontiguousarray(lists.distances))
    numbers = frozen(np.ascontiguousarray(lists.numbers, dtype=np.int32))
    # Each point's nearest in another piece; or -1, and a length that it is known to exceed.
    partner, gap = np.full(size, -1), np.zeros(size)
    read, way_out, made = np.zeros(size, np.int64), np.empty(size), 0
    while True:
        made = _join_pieces(table, numbers, read, piece, partner, gap, way_out, *tree, made)
        if made == edges:
            return tree
        doubtful = (piece >= 0) & (partner < 0) & (gap < way_out[piece])
        # The largest piece can wait for the others to come to it.
        doubtful &= piece != np.bincount(piece[piece >= 0]).argmax()
        if not doubtful.any():  # a time window leaves some piece no way out
            return tree[0][:made], tree[1][:made], tree[2][:made]
        _search_outside(sample, piece, np.flatnonzero(doubtful), way_out, partner, gap)


@kernel
def tree_edges(matrix: Array, subsets: Array) -> Array:
    """The edge lengths of the minimum spanning tree on each row of point numbers, by Prim's rule.

    For many trees on a few hundred points, whose distances are all in the matrix.
    """
    count, size = subsets.shape
    edges, gaps, left = np.empty((count, size - 1)), np.empty(size), np.empty(size, np.uint32)
    for tree in range(count):
        for i in range(size):
            gaps[i], left[i] = np.inf, subsets[tree, i]
        joined = left[size - 1]
        for waiting in range(size - 1, 0, -1):
            row, nearest, least = matrix[joined], 0, np.inf
            for i in range(waiting):
                gaps[i] = gap = min(gaps[i], row[left[i]])
                nearest, least = (i, gap) if gap < least else (nearest, least)
            edges[tree, waiting - 1], joined = least, left[nearest]
            gaps[nearest], left[nearest] = gaps[waiting - 1], left[waiting - 1]
    return edges


def _symmetric(starts: Array, ends: Array, lengths: Array, size: int) -> Any:
    from scipy.sparse import csr_array

    graph = csr_array((lengths, (starts.astype(np.int32), ends.astype(np.int32))), (size, size))
    return graph.maximum(graph.T).tocsr()


def _search_outside(
    sample: Sample, piece: Array, doubtful: Array, way_out: Array, partner: Array, gap: Array
) -> None:
    """Two pieces differ in some bit of their numbers, so two searches a bit serve them all."""
    points, runtime = sample.reference, sample.runtime.local()
    asking = np.unique(piece[doubtful])
    code = np.zeros(len(piece), np.int64)
    code[asking] = np.arange(1, len(asking) + 1)
    code = code[piece]
    gap[doubtful] = way_out[piece[doubtful]]
    for bit in range(len(asking).bit_length()):
        for side in (0, 1):
            here = (code >> bit & 1) == side
            asked, others = doubtful[here[doubtful]], np.flatnonzero(~here & (piece >= 0))
            if len(asked) and len(others):
                found = Searcher.of(points.take(others)).nearest(
                    points.take(asked), 1, runtime, members=True, limit=gap[asked]
                )
                nearer = found.distances[:, 0] < gap[asked]
                gap[asked[nearer]] = found.distances[nearer, 0]
                partner[asked[nearer]] = others[found.numbers[nearer, 0]]


@kernel
def _join_pieces(
    distances: Array,
    indices: Array,
    read: Array,
    piece: Array,
    partner: Array,
    gap: Array,
    way_out: Array,
    starts: Array,
    ends: Array,
    lengths: Array,
    made: int,
) -> int:
    """Add every edge that is certain. `piece` is a union-find forest, left flat."""
    size, depth = indices.shape
    leaver, before = np.empty(size, np.int64), -1
    while before < made < len(lengths):
        before = made
        for i in range(size):
            way_out[i], leaver[i] = np.inf, -1
        for i in range(size):
            own = piece[i]
            if own < 0:
                continue
            if partner[i] >= 0 and piece[partner[i]] == own:
                partner[i] = -1
            while partner[i] < 0 and read[i] < depth:
                j = indices[i, read[i]]
                gap[i] = distances[i, read[i]]
                read[i] += 1
                if j >= 0 and piece[j] >= 0 and piece[j] != own:
                    partner[i] = j
            if partner[i] >= 0 and gap[i] < way_out[own]:
                way_out[own], leaver[own] = gap[i], i
        for i in range(size):
            if piece[i] >= 0 and partner[i] < 0 and gap[i] < way_out[piece[i]]:
                leaver[piece[i]] = -1
        for own in range(size):
            i = leaver[own]
            if i >= 0:
                a, b = _root(piece, i), _root(piece, partner[i])
                if a != b:
                    piece[a] = b
                    starts[made], ends[made], lengths[made] = i, partner[i], gap[i]
                    made += 1
        for i in range(size):
            if piece[i] >= 0:
                piece[i] = _root(piece, i)
    return made


@kernel
def _root(piece: Array, i: int) -> int:
    while piece[i] != i:
        piece[i] = piece[piece[i]]
        i = piece[i]
    return i
