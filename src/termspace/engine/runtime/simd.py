"""Sums of sixteen floats that stay in registers.

LLVM vectorises a loop over an array by itself, but stores the sums after every pass, and on rows this
short that is most of the work.
"""

from collections.abc import Callable
from typing import Any, cast

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from termspace.support.arrays import Floats, Ids

LANES = 16  # One cache line. Processors with narrower registers use several.
_FLOATS = ir.VectorType(ir.FloatType(), LANES)
_FIRST_LANE = ir.VectorType(ir.IntType(32), LANES)(None)


def aligned_zeros(rows: int, columns: int) -> Floats:
    """An array that starts on a cache line, so that a load of sixteen floats need not touch two."""
    flat = np.zeros(rows * columns + LANES, np.float32)
    start = -flat.ctypes.data // flat.itemsize % LANES
    return flat[start : start + rows * columns].reshape(rows, columns)


def _emit_sum(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
    indices, values, dense, out = (
        context.make_array(kind)(context, builder, array)
        for kind, array in zip(signature.args, arguments, strict=True)
    )
    rows = builder.bitcast(dense.data, _FLOATS.as_pointer())
    sums = cgutils.alloca_once_value(builder, _FLOATS(None))
    with cgutils.for_range(builder, indices.nitems) as loop:
        index, value = (builder.load(builder.gep(array.data, [loop.index])) for array in (indices, values))
        first = builder.insert_element(_FLOATS(None), value, ir.IntType(32)(0))
        row = builder.load(builder.gep(rows, [index]), align=4)
        scaled = builder.fmul(builder.shuffle_vector(first, first, _FIRST_LANE), row)
        builder.store(builder.fadd(builder.load(sums), scaled), sums)
    builder.store(builder.load(sums), builder.bitcast(out.data, _FLOATS.as_pointer()), align=4)


def _type_sum(_: Any, indices: Any, values: Any, dense: Any, out: Any) -> Any:
    return types.void(indices, values, dense, out), _emit_sum


#: `out[:] = values @ dense[indices]`, for contiguous arrays and a `dense` of LANES columns.
sum_lanes = cast(Callable[[Ids, Floats, Floats, Floats], None], intrinsic(_type_sum))


def _emit_add(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
    indices, values, steps, dense = (
        context.make_array(kind)(context, builder, array)
        for kind, array in zip(signature.args, arguments, strict=True)
    )
    half, whole = ir.VectorType(ir.FloatType(), LANES // 2), ir.IntType(32)
    rows = builder.bitcast(dense.data, ir.ArrayType(half, 2).as_pointer())
    step = builder.load(builder.bitcast(steps.data, half.as_pointer()), align=4)
    with cgutils.for_range(builder, indices.nitems) as loop:
        index, value = (builder.load(builder.gep(array.data, [loop.index])) for array in (indices, values))
        first = builder.insert_element(half(None), value, whole(0))
        scaled = builder.fmul(
            builder.shuffle_vector(first, first, ir.VectorType(whole, LANES // 2)(None)), step
        )
        sums, factors = (builder.gep(rows, [index, whole(side)]) for side in (0, 1))
        added = builder.fmul(scaled, builder.load(factors, align=4))
        builder.store(builder.fadd(builder.load(sums, align=4), added), sums, align=4)


def _type_add(_: Any, indices: Any, values: Any, steps: Any, dense: Any) -> Any:
    return types.void(indices, values, steps, dense), _emit_add


#: `dense[indices, :8] += outer(values, steps) * dense[indices, 8:]`, for arrays as above.
add_lanes = cast(Callable[[Ids, Floats, Floats, Floats], None], intrinsic(_type_add))
