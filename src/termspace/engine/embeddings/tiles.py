"""Sixteen steps of logistic regression at a time, in SIMD registers.

A tile is a few rows of two tables, with up to sixteen links between them. Each row is loaded once for all its links,
and the sixteen sigmoids are one vector. LLVM does not find this in plain loops.
"""

from collections.abc import Callable
from typing import Any, cast

from llvmlite import ir
from numba import types
from numba.core import cgutils

from termspace.engine.runtime.intrinsics import emit_prefetch, instruction
from termspace.engine.runtime.simd import LANES
from termspace.support.arrays import Floats, Ids

_FLOATS = ir.VectorType(ir.FloatType(), LANES)
_I32, _I64 = ir.IntType(32), ir.IntType(64)

#: Pairs of positions among a tile's ids: an input, then an output.
Links = list[tuple[int, int]]
TileStep = Callable[[Floats, Floats, Ids, Floats], None]


def tile_step(positive: Links, negative: Links, *, train_outputs: bool) -> TileStep:
    """Make `step(inputs, outputs, ids, rates)`, for kernels. The tables have a multiple of LANES columns.

    For each link, with g = rate · (label - σ(input · output)), it adds g · output to the input and, if
    `train_outputs`, g · input to the output. The label is 1 for `positive` links, whose rates come first.
    `ids` has those of one tile or more. It trains the first, and meanwhile brings the last into the cache.
    """
    links = positive + negative
    labels = _FLOATS([1.0] * len(positive) + [0.0] * (LANES - len(positive)))
    input_count, id_count = (1 + max(positions) for positions in zip(*links, strict=True))

    def emit(context: Any, builder: Any, kinds: Any, first: Any, second: Any, rows: Any, sizes: Any) -> None:
        inputs, outputs, ids, rates = (
            context.make_array(kind)(context, builder, array)
            for kind, array in zip(kinds, (first, second, rows, sizes), strict=True)
        )
        length = builder.udiv(builder.extract_value(inputs.shape, 1), _I64(LANES))

        def address(first_id: Any, position: int) -> Any:
            table = inputs if position < input_count else outputs
            row = builder.load(builder.gep(ids.data, [builder.add(first_id, _I64(position))]))
            row = builder.zext(row, _I64)
            if context.enable_boundscheck:
                cgutils.do_boundscheck(context, builder, row, builder.extract_value(table.shape, 0))
            return builder.gep(_vectors(builder, table), [builder.mul(row, length)])

        starts = [address(_I64(0), position) for position in range(id_count)]
        coming = [address(builder.sub(ids.nitems, _I64(id_count)), position) for position in range(id_count)]
        errors = builder.fsub(labels, _sigmoid(builder, _dots(builder, starts, length, links, coming[::2])))
        steps = builder.fmul(errors, builder.load(_vectors(builder, rates), align=4))
        _update(
            builder, starts, length, links, steps, id_count if train_outputs else input_count, coming[1::2]
        )

    return cast(TileStep, instruction(types.void, emit))


def _dots(builder: Any, rows: list[Any], length: Any, links: Links, coming: list[Any]) -> Any:
    sums = [cgutils.alloca_once_value(builder, _FLOATS(None)) for _ in links]
    with cgutils.for_range(builder, length) as loop:
        _prefetch(builder, coming, loop.index)
        parts = [builder.load(builder.gep(row, [loop.index]), align=4) for row in rows]
        for total, (a, b) in zip(sums, links, strict=True):
            builder.store(_multiply_add(builder, parts[a], parts[b], builder.load(total)), total)
    vectors = [builder.load(total) for total in sums] + [_FLOATS(None)] * (LANES - len(sums))
    while len(vectors) > 1:  # Add even lanes to odd ones, two vectors into one, until a lane is a link.
        vectors = [
            builder.fadd(*(_shuffle(builder, a, b, range(first, 2 * LANES, 2)) for first in (0, 1)))
            for a, b in zip(vectors[::2], vectors[1::2], strict=True)
        ]
    return vectors[0]


def _sigmoid(builder: Any, x: Any) -> Any:
    """1 / (1 + exp(-x)), with (1 - x/256)²⁵⁶ for the exponential. It is off by under 0.001."""
    one = _FLOATS([1.0] * LANES)
    for beyond, limit in ((">", _FLOATS([16.0] * LANES)), ("<", _FLOATS([-16.0] * LANES))):
        x = builder.select(builder.fcmp_ordered(beyond, x, limit), limit, x)
    power = _multiply_add(builder, x, _FLOATS([-1 / 256] * LANES), one)
    for _ in range(8):
        power = builder.fmul(power, power)
    return builder.fdiv(one, builder.fadd(one, power))


def _update(
    builder: Any, rows: list[Any], length: Any, links: Links, steps: Any, trained: int, coming: list[Any]
) -> None:
    by_link = [_shuffle(builder, steps, steps, [link] * LANES) for link in range(len(links))]
    with cgutils.for_range(builder, length) as loop:
        _prefetch(builder, coming, loop.index)
        places = [builder.gep(row, [loop.index]) for row in rows]
        before = [builder.load(place, align=4) for place in places]
        for row, place in enumerate(places[:trained]):
            total = builder.load(place, align=4)  # Anew, since a tile may hold a row twice.
            for step, (a, b) in zip(by_link, links, strict=True):
                if row in (a, b):
                    total = _multiply_add(builder, step, before[b if row == a else a], total)
            builder.store(total, place, align=4)


def _prefetch(builder: Any, rows: list[Any], part: Any) -> None:
    """Spread among the arithmetic, since a burst of these stalls the processor."""
    for row in rows:
        emit_prefetch(builder, builder.gep(row, [part]))


def _vectors(builder: Any, array: Any) -> Any:
    return builder.bitcast(array.data, _FLOATS.as_pointer())


def _shuffle(builder: Any, left: Any, right: Any, lanes: Any) -> Any:
    return builder.shuffle_vector(left, right, ir.VectorType(_I32, LANES)(list(lanes)))


def _multiply_add(builder: Any, left: Any, right: Any, total: Any) -> Any:
    return builder.fadd(builder.fmul(left, right, flags=["contract"]), total, flags=["contract"])
