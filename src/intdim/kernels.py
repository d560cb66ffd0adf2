"""The one way Numba kernels are compiled: cached on disk and free of the GIL."""

import logging
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from llvmlite import ir
from numba import njit, types
from numba.core import cgutils, event
from numba.extending import intrinsic

from intdim.kernel_cache import KernelCache

# Sums may be reordered so that they vectorise; infinities and NaN keep their meaning.
_VECTOR_MATH = {"reassoc", "contract", "nsz"}


class _FirstRunNotice(event.Listener):
    """Say once why the wait. Numba sends this event only when its cache lacks the kernel."""

    given = False

    def on_start(self, started: Any) -> None:
        if not self.given and started.data["dispatcher"].__module__.startswith("intdim.neighbors"):
            self.given = True
            logging.getLogger("intdim").warning(
                "intdim is compiling its search for this machine; later runs reuse the result."
            )

    def on_end(self, ended: Any) -> None:
        pass


event.register("numba:compile", _FirstRunNotice())


def kernel(function: Callable[..., Any], **options: Any) -> Callable[..., Any]:
    options = {"nogil": True, "error_model": "numpy", "fastmath": False, "_nrt": True} | options
    options["no_cfunc_wrapper"] = True
    dispatcher = njit(**options)(function)
    with suppress(RuntimeError, OSError):  # neither the package nor the home folder is writable
        dispatcher._cache = KernelCache(function)
    return dispatcher


def summing_kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """A kernel whose floating-point sums may be reordered."""
    return kernel(function, fastmath=_VECTOR_MATH)


def lean_kernel(function: Callable[..., Any], **options: Any) -> Callable[..., Any]:
    """A kernel that cannot allocate arrays, so that Numba counts no references in its loops."""
    return kernel(function, _nrt=False, **options)


def inner_kernel(function: Callable[..., Any], fastmath: Any = _VECTOR_MATH) -> Callable[..., Any]:
    """A lean summing kernel that is inlined into others. Python cannot call it."""
    return lean_kernel(function, fastmath=fastmath, forceinline=True, no_cpython_wrapper=True)


def strict_inner_kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """An inner kernel that rounds exactly as written, wherever it is inlined."""
    return inner_kernel(function, fastmath=False)


@intrinsic
def count_ones(typing_context: Any, word: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return context.cast(builder, builder.ctpop(arguments[0]), word, types.int64)

    return types.int64(word), generate


@intrinsic
def lowest_bit(typing_context: Any, mask: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], context.get_constant(types.boolean, True))

    return mask(mask), generate


def _extremum(name: str) -> Any:
    @intrinsic
    def extremum(typing_context: Any, first: Any, second: Any) -> Any:
        family = f"{name}num" if first in types.real_domain else "us"[int(first.signed)] + name

        def generate(context: Any, builder: Any, signature: Any, pair: Any) -> Any:
            kind = ir.FunctionType(pair[0].type, [value.type for value in pair])
            call = builder.module.declare_intrinsic(f"llvm.{family}", [pair[0].type], kind)
            return builder.call(call, pair)

        return first(first, first), generate

    return extremum


#: For `x[i] = lesser(x[i], y)`. With `min` that compiles to masked stores, which are slow on AVX2.
#: Both pass over NaN.
lesser, greater = _extremum("min"), _extremum("max")


@intrinsic
def prefetch(typing_context: Any, array: Any, index: Any) -> Any:
    """Ask for `array[index]` to be brought into the cache."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        data = context.make_array(array)(context, builder, values[0]).data
        ask_for(builder, builder.gep(data, [values[1]]))

    return types.void(array, index), generate


def ask_for(builder: Any, pointer: Any) -> None:
    """Emit a prefetch, which is harmless at any address."""
    address = builder.bitcast(pointer, ir.IntType(8).as_pointer())
    flags = [ir.IntType(32)(flag) for flag in (0, 3, 1)]  # for reading, to keep, as data
    kind = ir.FunctionType(ir.VoidType(), [value.type for value in (address, *flags)])
    call = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
    builder.call(call, [address, *flags])
