"""Single machine instructions that Numba has no name for. All assume a little-endian processor."""

from collections.abc import Callable
from typing import Any, cast

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from termspace.engine.runtime.compiler import step
from termspace.support.arrays import Array, Bytes

BLOCK = 64
_I1, _I8, _I32, _I64 = (ir.IntType(bits) for bits in (1, 8, 32, 64))


def instruction(returns: Any, emit: Callable[..., Any]) -> Any:
    """Wrap `emit(context, builder, types, *values)`. Integer arguments arrive as 64 bits."""

    def typed(*given: Any) -> Any:
        widened = [types.int64 if isinstance(kind, types.Integer) else kind for kind in given]
        return returns(*widened), lambda context, builder, _, values: emit(context, builder, widened, *values)

    arity = emit.__code__.co_argcount - 3
    wrappers: list[Any] = [
        lambda _, a: typed(a),
        lambda _, a, b: typed(a, b),
        lambda _, a, b, c: typed(a, b, c),
        lambda _, a, b, c, d: typed(a, b, c, d),
    ]
    return intrinsic(wrappers[arity - 1])


def _address(context: Any, builder: Any, kind: Any, array: Any, at: Any, width: int) -> Any:
    """Point at `array[at]`. With bounds checks on, the `width` items from there must exist."""
    view = context.make_array(kind)(context, builder, array)
    if width and context.enable_boundscheck:
        for index in (at, builder.add(at, _I64(width - 1))):
            cgutils.do_boundscheck(context, builder, index, view.nitems)
    return builder.gep(view.data, [at])


def _load(context: Any, builder: Any, kinds: Any, data: Any, at: Any) -> Any:
    address = _address(context, builder, kinds[0], data, at, 64 // kinds[0].dtype.bitwidth)
    return builder.load(builder.bitcast(address, _I64.as_pointer()), align=1)


def _store(context: Any, builder: Any, kinds: Any, data: Any, at: Any, value: Any) -> None:
    address = _address(context, builder, kinds[0], data, at, 64 // kinds[0].dtype.bitwidth)
    builder.store(value, builder.bitcast(address, _I64.as_pointer()), align=1)


def _prefetch(context: Any, builder: Any, kinds: Any, array: Any, at: Any) -> None:
    emit_prefetch(builder, _address(context, builder, kinds[0], array, at, 0))


def emit_prefetch(builder: Any, pointer: Any) -> None:
    address = builder.bitcast(pointer, _I8.as_pointer())
    signature = ir.FunctionType(ir.VoidType(), [address.type, _I32, _I32, _I32])
    function = cgutils.get_or_insert_function(builder.module, signature, "llvm.prefetch.p0")
    builder.call(function, [address, _I32(0), _I32(3), _I32(1)])


def _in_range(context: Any, builder: Any, kinds: Any, data: Any, at: Any, low: Any, high: Any) -> Any:
    vector = ir.VectorType(_I8, BLOCK)

    def repeated(value: Any) -> Any:
        first = builder.insert_element(vector(None), builder.trunc(value, _I8), _I32(0))
        return builder.shuffle_vector(first, first, ir.VectorType(_I32, BLOCK)(None))

    address = _address(context, builder, kinds[0], data, at, BLOCK)
    block = builder.load(builder.bitcast(address, vector.as_pointer()), align=1)
    inside = builder.icmp_unsigned("<=", builder.sub(block, repeated(low)), repeated(builder.sub(high, low)))
    return builder.bitcast(inside, _I64)


def _sums_above(context: Any, builder: Any, kinds: Any, doubles: Any, floats: Any, at: Any, bar: Any) -> Any:
    def block(kind: Any, array: Any, item: Any) -> Any:
        address = _address(context, builder, kind, array, at, BLOCK)
        return builder.load(builder.bitcast(address, ir.VectorType(item, BLOCK).as_pointer()), align=1)

    left = block(kinds[0], doubles, ir.DoubleType())
    sums = builder.fadd(left, builder.fpext(block(kinds[1], floats, ir.FloatType()), left.type))
    first = builder.insert_element(left.type(None), bar, _I32(0))
    bars = builder.shuffle_vector(first, first, ir.VectorType(_I32, BLOCK)(None))
    return builder.bitcast(builder.fcmp_ordered(">", sums, bars), _I64)


def reader(bits: int) -> Callable[[int], int]:
    """An instruction that reads so many bits from an address."""

    def emit(_context: Any, builder: Any, _kinds: Any, address: Any) -> Any:
        value = builder.load(builder.inttoptr(address, ir.IntType(bits).as_pointer()), align=1)
        return builder.zext(value, address.type)

    return cast(Callable[[int], int], instruction(types.int64, emit))


def _folded_product(_context: Any, builder: Any, _kinds: Any, left: Any, right: Any) -> Any:
    wide = ir.IntType(128)
    product = builder.mul(builder.zext(left, wide), builder.zext(right, wide))
    return builder.xor(builder.trunc(product, _I64), builder.trunc(builder.lshr(product, wide(64)), _I64))


def _opaque(_context: Any, builder: Any, _kinds: Any, value: Any) -> Any:
    return builder.asm(ir.FunctionType(_I64, [_I64]), "", "=r,0", [value], side_effect=False)


Word = np.uint64

#: The eight bytes from `data[at]`, as one integer.
load_word = cast(Callable[[Array, Any], Word], instruction(types.uint64, _load))
store_word = cast(Callable[[Array, int, Any], None], instruction(types.void, _store))
#: Start to bring `array[at]` into the cache. Any index is safe.
prefetch = cast(Callable[[Array, Any], None], instruction(types.void, _prefetch))
#: `bytes_between(data, at, low, high)` has a bit for each of the `BLOCK` bytes from `data[at]`.
bytes_between = cast(Callable[[Bytes, int, int, int], Word], instruction(types.uint64, _in_range))
#: `sums_above(doubles, floats, at, bar)` has a bit for each of the `BLOCK` sums of the two from `at`.
sums_above = cast(Callable[[Array, Array, int, float], Word], instruction(types.uint64, _sums_above))
#: The two halves of a 128-bit product, xored: every bit of it depends on every bit of both factors.
folded_product = cast(Callable[[Word, Word], Word], instruction(types.uint64, _folded_product))
#: The same value, but LLVM cannot see where it came from.
opaque = cast(Callable[[Word], Word], instruction(types.uint64, _opaque))
swap_bytes = cast(Callable[[Word], Word], instruction(types.uint64, lambda _c, b, _k, x: b.bswap(x)))
count_ones = cast(Callable[[Word], int], instruction(types.int64, lambda _c, b, _k, x: b.ctpop(x)))
trailing_zeros = cast(Callable[[Any], int], instruction(types.int64, lambda _c, b, _k, x: b.cttz(x, _I1(0))))
leading_zeros = cast(Callable[[Any], int], instruction(types.int64, lambda _c, b, _k, x: b.ctlz(x, _I1(0))))


@step
def ahead(items: Array, at: Any, distance: int = 64) -> int:
    """The item that a loop will reach soon, to `prefetch` what it points at."""
    return items[np.uint64(min(at + distance, len(items) - 1))]  # type: ignore[no-any-return]
