"""The last stage of a wide Euclidean sketch, for single pairs of a query and a point.

Of a group that passes the early stages, most points have failed them. With the last stage laid out
row by row, rather than in tiles, only the others are compared.
"""

from typing import Any

import numpy as np
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from intdim.arrays import Array
from intdim.kernels import count_ones, inner_kernel, lowest_bit
from intdim.neighbors.tiles.gaps import HALVES, pair_products
from intdim.neighbors.tiles.lanes import (
    GROUP,
    I32,
    I64,
    LANES,
    LARGEST,
    call_llvm,
    constant,
    vector_at,
)

#: A pair costs about this many times its share of a tile.
PAIR_COST = 2


def padded_words(words: int) -> int:
    """Rows are whole vectors, and start on a cache line."""
    return -(-words // 16) * 16


@inner_kernel
def pair_gaps(own: tuple, others: tuple, mask: int, gaps: Array) -> int:
    """Fill `gaps` for the points of a group that `mask` marks, and put the rest out of reach.

    `own` is (rows, the query's number, its norm), and `others` (rows, norms, the first's number).
    Returns the least gap.
    """
    for lane in range(GROUP):
        gaps[lane] = LARGEST
    least = LARGEST
    while count_ones(mask) > 2:
        a, mask = lowest_bit(mask), mask & (mask - 1)
        b, mask = lowest_bit(mask), mask & (mask - 1)
        c, mask = lowest_bit(mask), mask & (mask - 1)
        d, mask = lowest_bit(mask) if mask else c, mask & (mask - 1)
        least = min(least, _fill(own, others, (a, b, c, d), gaps))
    while mask:
        least = min(least, _fill(own, others, (lowest_bit(mask),), gaps))
        mask &= mask - 1
    return least


@inner_kernel
def _fill(own: tuple, others: tuple, lanes: tuple, gaps: Array) -> int:
    (queries, query, norm), (rows, norms, first), least = own, others, LARGEST
    products = _products(queries, query, rows, first, lanes)
    for place in range(len(lanes)):
        lane = np.uint64(lanes[place])
        gaps[lane] = norm + norms[lane] - products[place]
        least = min(least, gaps[lane])
    return least


@intrinsic
def _products(
    typing_context: Any, queries: Any, query: Any, rows: Any, first: Any, lanes: Any
) -> Any:
    """The dot products of one row of `queries` with some of `rows`, which share its reads."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        own, others = (
            context.make_array(signature.args[i])(context, builder, arguments[i]) for i in (0, 2)
        )
        width = builder.extract_value(others.shape, 1)
        starts = [builder.gep(own.data, [builder.mul(arguments[1], width)])]
        for lane in cgutils.unpack_tuple(builder, arguments[4]):
            point = builder.add(arguments[3], lane)
            starts.append(builder.gep(others.data, [builder.mul(point, width)]))
        zero = constant([0] * LANES)
        sums = [cgutils.alloca_once_value(builder, zero) for _ in starts[1:]]
        with cgutils.for_range_slice(builder, I64(0), width, I64(16)) as (word, _):
            for at in (builder.add(word, I64(lane)) for lane in range(0, 16, LANES)):
                loaded = (builder.load(vector_at(builder, row, at), align=4) for row in starts)
                left, *rights = (builder.bitcast(vector, HALVES) for vector in loaded)
                for right, total in zip(rights, sums, strict=True):
                    products = pair_products(builder, left, right)
                    builder.store(builder.add(builder.load(total), products), total)
        totals = [
            call_llvm(builder, "vector.reduce.add", builder.load(total), returns=I32)
            for total in sums
        ]
        return context.make_tuple(builder, signature.return_type, totals)

    returned = types.UniTuple(types.int32, len(lanes))
    return returned(queries, types.intp, rows, types.intp, lanes), generate
