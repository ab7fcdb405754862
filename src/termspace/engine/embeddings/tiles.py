"""Sixteen steps of logistic regression at a time, in SIMD registers.

A tile is a few rows of two tables, with sixteen links between them. Each row is loaded once for all its links,
and the sixteen sigmoids are two vectors. LLVM does not find this in plain loops.
"""

from collections.abc import Callable, Iterator
from typing import Any, cast

from llvmlite import ir
from numba import types
from numba.core import cgutils

from termspace.engine.runtime.intrinsics import emit_prefetch, instruction
from termspace.engine.runtime.simd import LANES
from termspace.support.arrays import Floats, Ids

#: Eight sums of eight floats fit in the registers of AVX2 and NEON. Any more are spilled to memory.
_WIDTH = 8
_PER_LINE = LANES // _WIDTH
_PAIRED_IN_HALVES = (0, 2, 8, 10, 4, 6, 12, 14), (1, 3, 9, 11, 5, 7, 13, 15)
_HALVES = (0, 1, 2, 3, 8, 9, 10, 11), (4, 5, 6, 7, 12, 13, 14, 15)
_FLOATS = ir.VectorType(ir.FloatType(), _WIDTH)
_I32, _I64 = ir.IntType(32), ir.IntType(64)

#: Pairs of positions among a tile's ids: an input, then an output.
Links = list[tuple[int, int]]
TileStep = Callable[[Floats, Floats, Ids, Floats], None]


def tile_step(positive: Links, negative: Links, *, train_outputs: bool) -> TileStep:
    """Make `step(inputs, outputs, ids, rates)`, for kernels. The tables have a multiple of LANES columns.

    For each link, with g = rate · (label - σ(input · output)), it adds g · output to the input and, if
    `train_outputs`, g · input to the output. The label is 1 for `positive` links, whose rates come first.
    All the g come from the rows as they were; an output that a tile holds twice has moved by its second turn.
    `ids` has those of one tile or more. It trains the first, and meanwhile brings the last into the cache.
    """
    links = positive + negative
    labels = [1.0] * len(positive) + [0.0] * len(negative)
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
            return builder.gep(
                _vectors(builder, table), [builder.mul(row, builder.mul(length, _I64(_PER_LINE)))]
            )

        starts = [address(_I64(0), position) for position in range(id_count)]
        coming = [address(builder.sub(ids.nitems, _I64(id_count)), position) for position in range(id_count)]
        steps = []
        for half, span in enumerate((slice(_WIDTH), slice(_WIDTH, None))):
            dots = _dots(builder, starts, length, links[span], coming[half::4])
            errors = builder.fsub(_FLOATS(labels[span]), _sigmoid(builder, dots))
            rate = builder.load(builder.gep(_vectors(builder, rates), [_I64(half)]), align=4)
            moves = builder.fmul(errors, rate)
            steps += [
                cgutils.alloca_once_value(builder, _shuffle(builder, moves, moves, [link] * _WIDTH))
                for link in range(_WIDTH)
            ]
        for places in _parts(builder, starts, length, coming[2::4] + coming[3::4]):
            _update(builder, places, links, steps, train_outputs)

    return cast(TileStep, instruction(types.void, emit))


def _dots(builder: Any, rows: list[Any], length: Any, links: Links, coming: list[Any]) -> Any:
    """The product of each of `_WIDTH` links."""
    sums = [cgutils.alloca_once_value(builder, _FLOATS(None)) for _ in links]
    for places in _parts(builder, rows, length, coming):
        parts = [builder.load(place, align=4) for place in places]
        for total, (a, b) in zip(sums, links, strict=True):
            builder.store(_multiply_add(builder, parts[a], parts[b], builder.load(total)), total)
    vectors = [builder.load(total) for total in sums]
    # Add even lanes to odd ones, two vectors into one, until a lane is a link. Within halves first, which is cheaper.
    for even, odd in [_PAIRED_IN_HALVES, _PAIRED_IN_HALVES, _HALVES]:
        vectors = [
            builder.fadd(_shuffle(builder, a, b, even), _shuffle(builder, a, b, odd))
            for a, b in zip(vectors[::2], vectors[1::2], strict=True)
        ]
    return vectors[0]


def _sigmoid(builder: Any, x: Any) -> Any:
    """1 / (1 + exp(-x)), with (1 - x/256)²⁵⁶ for the exponential. It is off by under 0.001."""
    one = _FLOATS([1.0] * _WIDTH)
    for beyond, limit in ((">", _FLOATS([16.0] * _WIDTH)), ("<", _FLOATS([-16.0] * _WIDTH))):
        x = builder.select(builder.fcmp_ordered(beyond, x, limit), limit, x)
    power = _multiply_add(builder, x, _FLOATS([-1 / 256] * _WIDTH), one)
    for _ in range(8):
        power = builder.fmul(power, power)
    return builder.fdiv(one, builder.fadd(one, power))


def _update(builder: Any, places: list[Any], links: Links, steps: list[Any], train_outputs: bool) -> None:
    """One output after another, so that only the inputs and their changes stay in registers."""
    inputs = {a: builder.load(places[a], align=4) for a, _ in links}
    changes = dict.fromkeys(inputs, _FLOATS([-0.0] * _WIDTH))
    for b in sorted({b for _, b in links}):
        output = moved = builder.load(places[b], align=4)
        for (a, other), place in zip(links, steps, strict=True):
            if other == b:
                step = builder.load(place)
                changes[a] = _multiply_add(builder, step, output, changes[a])
                moved = _multiply_add(builder, step, inputs[a], moved)
        if train_outputs:
            builder.store(moved, places[b], align=4)
    for a, change in changes.items():  # Loaded anew, since a tile may hold a row twice.
        builder.store(builder.fadd(builder.load(places[a], align=4), change), places[a], align=4)


def _parts(builder: Any, rows: list[Any], length: Any, coming: list[Any]) -> Iterator[list[Any]]:
    """Emit a loop over the cache lines of some rows, and yield the addresses of each vector in a line."""
    with cgutils.for_range(builder, length, intp=_I64) as loop:
        first = builder.mul(loop.index, _I64(_PER_LINE))
        for row in coming:  # Spread among the arithmetic, since a burst of these stalls the processor.
            emit_prefetch(builder, builder.gep(row, [first]))
        for part in range(_PER_LINE):
            yield [builder.gep(row, [builder.add(first, _I64(part))]) for row in rows]


def _vectors(builder: Any, array: Any) -> Any:
    return builder.bitcast(array.data, _FLOATS.as_pointer())


def _shuffle(builder: Any, left: Any, right: Any, lanes: Any) -> Any:
    return builder.shuffle_vector(left, right, ir.VectorType(_I32, _WIDTH)(list(lanes)))


def _multiply_add(builder: Any, left: Any, right: Any, total: Any) -> Any:
    return builder.fadd(builder.fmul(left, right, flags=["contract"]), total, flags=["contract"])
