"""Compare and move `GROUP` consecutive entries of an array at once.

Numba's own loops are slow on runs this short, so this is LLVM vector code. Arrays need `GROUP`
entries to spare at their ends.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.registry import cpu_target
from numba.extending import intrinsic

from intdim.arrays import Array
from intdim.kernels import count_ones, inner_kernel, lowest_bit

#: Of the processor that Numba compiles for, which may be told to use less than the host has.
_FEATURES = cpu_target.target_context.codegen().magic_tuple()[2]
WIDE = "+avx512bw" in _FEATURES
_PERMUTES = "+avx2" in _FEATURES

#: The 32-bit lanes of one vector; a group fills two.
LANES = 16 if WIDE else 8
GROUP = 2 * LANES
LARGEST = 2**31 - 1

I32, I64 = ir.IntType(32), ir.IntType(64)


def constant(values: Iterable[int]) -> ir.Constant:
    values = list(values)
    return ir.Constant(ir.VectorType(I32, len(values)), values)


def broadcast(builder: Any, value: Any, lanes: int = LANES) -> Any:
    empty = ir.Constant(ir.VectorType(value.type, lanes), ir.Undefined)
    single = builder.insert_element(empty, value, I32(0))
    return builder.shuffle_vector(single, single, constant([0] * lanes))


def vector_at(builder: Any, data: Any, offset: Any, element: Any = I32, lanes: int = LANES) -> Any:
    """A pointer to the vector that starts at `data[offset]`."""
    return builder.bitcast(builder.gep(data, [offset]), ir.VectorType(element, lanes).as_pointer())


def call_llvm(builder: Any, name: str, *arguments: Any, returns: Any = None) -> Any:
    """An LLVM intrinsic that is named after, and by default returns, its first argument's type."""
    kind = arguments[0].type
    signature = ir.FunctionType(returns or kind, [argument.type for argument in arguments])
    name = f"llvm.{name}.v{kind.count}{kind.element}"
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), arguments)


@intrinsic
def at_most(typing_context: Any, integers: Any, start: Any, limit: Any) -> Any:
    """A mask with bit `i` set where `integers[start + i] <= limit`, or `<= limit[i]`."""
    is_array = isinstance(limit, types.Array)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(integers)(context, builder, arguments[0]).data
        element = context.get_data_type(integers.dtype)
        if is_array:
            limits = context.make_array(limit)(context, builder, arguments[2]).data
            bound = builder.load(vector_at(builder, limits, I64(0), element, GROUP), align=4)
        else:
            bound = broadcast(builder, arguments[2], GROUP)
        group = builder.load(vector_at(builder, data, arguments[1], element, GROUP), align=4)
        passed = builder.icmp_signed("<=", group, bound)
        return builder.zext(builder.bitcast(passed, ir.IntType(GROUP)), I64)

    return types.int64(integers, types.intp, limit if is_array else integers.dtype), generate


def _closed_up(context: Any, builder: Any, part: Any, bits: Any) -> Any:
    """The lanes of `part` that `bits` marks, first."""
    lanes = part.type.count
    if WIDE:
        chosen = builder.bitcast(bits, ir.VectorType(ir.IntType(1), lanes))
        return call_llvm(builder, "x86.avx512.mask.compress", part, part, chosen)
    # AVX2 can only permute 32-bit words, in an order looked up by the bits.
    marked = np.arange(1 << lanes)[:, None] >> np.arange(LANES) * lanes // LANES & 1
    orders = np.argsort(1 - marked, kind="stable").astype(np.uint8)
    table = context.insert_const_bytes(builder.module, orders.tobytes(), f"orders{lanes}")
    row = builder.mul(builder.zext(bits, I64), I64(LANES))
    order = builder.load(vector_at(builder, table, row, ir.IntType(8)), align=1)
    words = ir.VectorType(I32, LANES)
    signature = ir.FunctionType(words, [words, words])
    permute = cgutils.get_or_insert_function(builder.module, signature, "llvm.x86.avx2.permd")
    moved = builder.call(permute, [builder.bitcast(part, words), builder.zext(order, words)])
    return builder.bitcast(moved, part.type)


@intrinsic
def _pack_in_registers(
    typing_context: Any, source: Any, start: Any, mask: Any, target: Any, to: Any
) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        read, written = (
            context.make_array(signature.args[i])(context, builder, arguments[i]).data
            for i in (0, 3)
        )
        start, mask, to = arguments[1], arguments[2], arguments[4]
        element = context.get_data_type(source.dtype)
        lanes = 32 * LANES // element.width
        places = (builder.add(start, I64(lane)) for lane in range(0, GROUP, lanes))
        parts = [
            builder.load(vector_at(builder, read, at, element, lanes), align=4) for at in places
        ]
        for number, part in enumerate(parts):
            bits = builder.trunc(builder.lshr(mask, I64(number * lanes)), ir.IntType(lanes))
            packed = _closed_up(context, builder, part, bits)
            builder.store(packed, vector_at(builder, written, to, element, lanes), align=4)
            to = builder.add(to, builder.zext(builder.ctpop(bits), I64))

    return types.void(source, types.intp, types.int64, target, types.intp), generate


@inner_kernel
def _pack_one_by_one(source: Array, start: int, mask: int, target: Array, to: int) -> None:
    while mask:
        target[to] = source[start + lowest_bit(mask)]
        mask &= mask - 1
        to += 1


#: Copy the integers that `mask` marks from `source[start:]` to `target[to:]`, closed up.
#: The rest of a group after them may be overwritten.
pack = _pack_in_registers if _PERMUTES else _pack_one_by_one


@inner_kernel
def pad(values: Array, count: int) -> None:
    """End a run with entries that `count_at_most` passes over."""
    for lane in range(GROUP):
        values[np.uint64(count + lane)] = LARGEST


@inner_kernel
def count_at_most(padded: Array, count: int, limit: int) -> int:
    total = 0
    for start in range(0, count, GROUP):
        total += count_ones(at_most(padded, start, limit))
    return total
