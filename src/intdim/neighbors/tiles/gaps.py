"""The innermost step: the gaps between a few queries and a group of points.

A gap is an integer that grows with the distance between two sketches. Each stage of a sketch is a
norm and then words, and a gap is the two norms less one term from each pair of words:

    Euclidean   half the squared distance; norms are half squares, and terms are products
    Manhattan   half the distance; norms are half sums, and terms the lesser coordinates
    Periodic    the squared distance
    Jaccard     the distance in `JACCARD_STEP`s
    others      the distance

Numba will not keep a block of sums in vector registers by itself, so this is portable LLVM vector
code. On x86 the products become `pmaddwd` or `vpdpwssd`, at twice the rate of float32.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from intdim.arrays import Array
from intdim.kernels import ask_for, inner_kernel
from intdim.neighbors import distance
from intdim.neighbors.distance import Euclidean, Manhattan, Metric, Periodic, is_a
from intdim.neighbors.tiles.lanes import (
    GROUP,
    I32,
    I64,
    LANES,
    LARGEST,
    WIDE,
    broadcast,
    call_llvm,
    constant,
    vector_at,
)

#: Queries to a tile: as many as the registers hold two vectors of sums for.
ROWS = 8 if WIDE else 4
JACCARD_STEP = 2.0**-22
_AHEAD = 2048  # bytes

_WORDS, HALVES = ir.VectorType(I32, LANES), ir.VectorType(ir.IntType(16), GROUP)
_BYTES = ir.VectorType(ir.IntType(8), GROUP)


@inner_kernel
def gap_limit(metric: Metric, reach: float) -> int:
    """The largest gap between sketches at most `reach` apart."""
    if is_a(metric, Euclidean) or is_a(metric, Periodic):
        reach *= reach * (1 + 1e-14)
    if is_a(metric, Euclidean) or is_a(metric, Manhattan):
        reach = reach / 2 + 1
    return int(min(reach, LARGEST - 1))


@inner_kernel
def reach_of(metric: Metric, gap: int) -> float:
    """The most that two sketches with this gap can be apart."""
    halved = is_a(metric, Euclidean) or is_a(metric, Manhattan)
    reach = 2.0 * gap + 2 if halved else float(gap)
    return np.sqrt(reach) if is_a(metric, Euclidean) or is_a(metric, Periodic) else reach


def pair_products(builder: Any, left: Any, right: Any) -> Any:
    """Multiply 16-bit lanes, and add each pair of products into a 32-bit lane."""
    products = builder.mul(*(builder.sext(v, ir.VectorType(I32, GROUP)) for v in (left, right)))
    even, odd = (
        builder.shuffle_vector(products, products, constant(range(start, GROUP, 2)))
        for start in (0, 1)
    )
    return builder.add(even, odd)


def _accumulate(builder: Any, kind: type, total: Any, query: Any, point: Any, period: Any) -> Any:
    if kind is distance.Hamming:
        return builder.add(total, builder.zext(builder.icmp_signed("!=", query, point), _WORDS))
    if kind in (distance.HammingBits, distance.Jaccard):
        return builder.add(total, call_llvm(builder, "ctpop", builder.xor(query, point)))
    query, point = (builder.bitcast(words, HALVES) for words in (query, point))
    if kind is Euclidean:
        return builder.add(total, pair_products(builder, query, point))
    if kind is Manhattan:
        lesser = call_llvm(builder, "smin", query, point)
        return builder.add(total, pair_products(builder, lesser, HALVES([1] * GROUP)))
    apart = call_llvm(builder, "abs", builder.sub(query, point), ir.IntType(1)(0))
    if kind is Periodic:
        around = call_llvm(builder, "usub.sat", builder.bitcast(period, HALVES), apart)
        apart = call_llvm(builder, "umin", apart, around)
        return builder.add(total, pair_products(builder, apart, apart))
    return builder.bitcast(
        call_llvm(builder, "smax", builder.bitcast(total, HALVES), apart), _WORDS
    )


def _finish(builder: Any, kind: type, total: Any, norms: Any) -> Any:
    if kind in (Euclidean, Manhattan):
        return builder.sub(norms, total)
    if kind is distance.Chebyshev:
        low = builder.and_(total, constant([0xFFFF] * LANES))
        return call_llvm(builder, "smax", low, builder.lshr(total, constant([16] * LANES)))
    if kind is distance.Jaccard:  # the norms count ones, so this sum is twice the union
        floats = ir.VectorType(ir.FloatType(), LANES)
        union = call_llvm(builder, "smax", builder.add(norms, total), constant([1] * LANES))
        share = builder.fdiv(*(builder.sitofp(count, floats) for count in (total, union)))
        return builder.fptosi(builder.fmul(share, floats([2 / JACCARD_STEP] * LANES)), _WORDS)
    return total


@intrinsic
def tile_gaps(
    typing_context: Any, metric: Any, queries: Any, chosen: Any, tiles: Any, at: Any
) -> Any:
    """Compare `ROWS` queries with one group of points over one stage of the sketch.

    `queries` is (words, limits) or (words, limits, gaps), `chosen` lists query numbers, and `at`
    is (position in `chosen`, group, first word, end word). A periodic `metric` holds its periods as
    words. Returns a bit for each row with a gap within its limit, and fills any `gaps` row by row:
    a flat array from its start, and a table in the group's columns.
    """
    return _typed_gaps(ROWS, metric, queries, chosen, tiles, at)


@intrinsic
def row_gaps(
    typing_context: Any, metric: Any, queries: Any, chosen: Any, tiles: Any, at: Any
) -> Any:
    """As `tile_gaps`, for one query. Tiles of int16 hold two 8-bit coordinates to a word."""
    return _typed_gaps(1, metric, queries, chosen, tiles, at)


@inner_kernel
def next_gaps(
    metric: Metric, queries: tuple, chosen: Array, total: int, tiles: Array, at: tuple
) -> tuple[int, int]:
    """As `tile_gaps`, within `chosen[:total]`; and how many it took. The last few go singly."""
    taken = min(ROWS, total - at[0])
    if 2 * taken <= ROWS:
        return row_gaps(metric, queries, chosen, tiles, at), 1
    return tile_gaps(metric, queries, chosen, tiles, at) & ((1 << taken) - 1), taken


def _typed_gaps(count: int, metric: Any, queries: Any, chosen: Any, tiles: Any, at: Any) -> Any:
    kind = metric.instance_class

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        def array(array_type: Any, value: Any) -> Any:
            return context.make_array(array_type)(context, builder, value)

        def entry(data: Any, index: Any) -> Any:
            return builder.load(builder.gep(data, [index]))

        periods = array(metric[0], builder.extract_value(arguments[0], 0))
        words, limits, *outs = map(array, queries, cgutils.unpack_tuple(builder, arguments[1]))
        numbers, packed = array(chosen, arguments[2]), array(tiles, arguments[3])
        position, group, first, end = cgutils.unpack_tuple(builder, arguments[4])
        width = builder.extract_value(words.shape, 1)
        tile_words = builder.mul(builder.extract_value(packed.shape, 1), I64(GROUP))
        tile = builder.gep(packed.data, [builder.mul(group, tile_words)])

        def load_word(word: Any) -> list[Any]:
            base = builder.gep(tile, [builder.mul(word, I64(GROUP))])
            places = [vector_at(builder, base, I64(at)) for at in (0, LANES)]
            if tiles.dtype == types.int32:
                return [builder.load(place, align=4) for place in places]
            pairs = (builder.load(builder.bitcast(p, _BYTES.as_pointer()), align=2) for p in places)
            return [builder.bitcast(builder.sext(pair, HALVES), _WORDS) for pair in pairs]

        places = (builder.add(position, I64(row)) for row in range(count))
        rows = [builder.zext(entry(numbers.data, place), I64) for place in places]
        starts = [builder.gep(words.data, [builder.mul(row, width)]) for row in rows]
        zero = constant([0] * LANES)
        sums = [[cgutils.alloca_once_value(builder, zero) for _ in range(2)] for _ in rows]

        with cgutils.for_range(builder, end, start=builder.add(first, I64(1))) as loop:
            points, period = load_word(loop.index), None
            if count == 1:  # so little arithmetic leaves it waiting for memory
                lead = I64(8 * _AHEAD // tiles.dtype.bitwidth)
                ahead = builder.add(builder.mul(loop.index, I64(GROUP)), lead)
                ask_for(builder, builder.gep(tile, [ahead]))
            if kind is Periodic:
                period = broadcast(builder, entry(periods.data, loop.index))
            for start, row_sums in zip(starts, sums, strict=True):
                query = broadcast(builder, entry(start, loop.index))
                for point, total in zip(points, row_sums, strict=True):
                    added = _accumulate(builder, kind, builder.load(total), query, point, period)
                    builder.store(added, total)

        hits, point_norms = I64(0), load_word(first)
        for r, (row, start, row_sums) in enumerate(zip(rows, starts, sums, strict=True)):
            own, halves = broadcast(builder, entry(start, first)), []
            for lane, norms, total in zip((0, LANES), point_norms, row_sums, strict=True):
                gap = _finish(builder, kind, builder.load(total), builder.add(own, norms))
                for out in outs:
                    place = I64(r * GROUP + lane)
                    if queries[2].ndim == 2:
                        line = builder.mul(I64(r), builder.extract_value(out.shape, 1))
                        column = builder.add(builder.mul(group, I64(GROUP)), I64(lane))
                        place = builder.add(line, column)
                    builder.store(gap, vector_at(builder, out.data, place), align=4)
                halves.append(gap)
            limit = broadcast(builder, entry(limits.data, row))
            passed = builder.icmp_signed("<=", call_llvm(builder, "smin", *halves), limit)
            bits = builder.bitcast(passed, ir.IntType(LANES))
            is_hit = builder.zext(builder.icmp_unsigned("!=", bits, bits.type(0)), I64)
            hits = builder.or_(hits, builder.shl(is_hit, I64(r)))
        return hits

    return types.int64(metric, queries, chosen, tiles, at), generate
