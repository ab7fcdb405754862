"""Python strings to UTF-8 without holding the GIL.

`str.encode` holds it, and takes a quarter of the whole job on two threads. So one quick pass notes where each
string keeps its characters, and a kernel reads them from there.
"""

from collections.abc import Callable
from typing import Any, cast

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils

from termspace.engine.runtime.compiler import lean_kernel, python_kernel, step
from termspace.engine.runtime.intrinsics import count_ones, instruction, reader, store_word, trailing_zeros
from termspace.support.arrays import Bytes, Int64s, Offsets

_NOT_ASCII = 0x8080808080808080 - 2**64


def encode(strings: tuple[Any, ...], padding: int) -> tuple[Bytes, Offsets]:
    """The strings end to end, and their offsets. Lone surrogates are encoded like other code points."""
    places, offsets = np.empty((len(strings), 3), np.int64), np.empty(len(strings) + 1, np.int64)
    most = _locate(id(strings), places)
    if most < 0:
        raise TypeError(f"Expected a string, got {type(strings[-1 - most]).__name__}.")
    data = np.empty(most + padding, np.uint8)
    _encode(places, data, offsets)  # The tuple keeps its strings alive, and neither can change.
    return data, offsets


def _call(builder: Any, name: str, returns: Any, *arguments: Any) -> Any:
    signature = ir.FunctionType(returns, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), arguments)


def _emit_characters_of(context: Any, builder: Any, _kinds: Any, address: Any, index: Any) -> Any:
    python = context.get_python_api(builder)
    item = _call(builder, "PyTuple_GetItem", python.pyobj, builder.inttoptr(address, python.pyobj), index)
    length = _call(builder, "PyUnicode_GetLength", index.type, item)
    start, width = (cgutils.alloca_once_value(builder, index.type(0)) for _ in range(2))
    with builder.if_else(builder.icmp_signed("<", length, index.type(0))) as (no_string, string):
        with no_string:
            python.err_clear()
        with string:
            _, characters, _, kind, _, _ = python.string_as_string_size_and_kind(item)
            builder.store(builder.ptrtoint(characters, index.type), start)
            builder.store(builder.zext(kind, index.type), width)
    return context.make_tuple(builder, _PLACE, [builder.load(start), length, builder.load(width)])


def _narrower(bits: int) -> Callable[[int], int]:
    def emit(_context: Any, builder: Any, _kinds: Any, address: Any) -> Any:
        wide = ir.VectorType(ir.IntType(bits), 8)
        codes, most = builder.load(builder.inttoptr(address, wide.as_pointer()), align=1), wide([0xFF] * 8)
        codes = builder.select(builder.icmp_unsigned("<", codes, most), codes, most)
        return builder.bitcast(builder.trunc(codes, ir.VectorType(ir.IntType(8), 8)), address.type)

    return cast(Callable[[int], int], instruction(types.int64, emit))


_PLACE = types.UniTuple(types.int64, 3)
#: For an item of the tuple at an address: its characters' address, number (-1: no string) and bytes each.
_characters_of = cast(Callable[[int, int], tuple[int, int, int]], instruction(_PLACE, _emit_characters_of))
_read1, _read2, _read4, _read8 = map(reader, (8, 16, 32, 64))
#: Eight characters of two or of four bytes, as one byte each. Those above 255 become 255.
_narrow2, _narrow4 = map(_narrower, (16, 32))


@python_kernel
def _locate(strings: int, places: Int64s) -> int:
    """Return the most bytes that they can take; or if item i is no string, -1 - i."""
    most = 0
    for item in range(len(places)):
        address, length, width = _characters_of(strings, item)
        if length < 0:
            return -1 - item
        places[item, 0], places[item, 1], places[item, 2] = address, length, width
        most += length * min(width + 1, 4)
    return most


@step
def _write_character(code: int, data: Bytes, size: int) -> int:
    if code < 0x800:  # Without a branch: Cyrillic and spaces take turns at random.
        wide = -(code >> 7) >> 63
        store_word(data, size, code ^ (code ^ (0x80C0 | code >> 6 | (code & 0x3F) << 8)) & wide)
        return size + 1 - wide
    if code < 0x10000:
        store_word(data, size, 0x8080E0 | code >> 12 | (code & 0xFC0) << 2 | (code & 0x3F) << 16)
        return size + 3
    tail = (code & 0x3F000) >> 4 | (code & 0xFC0) << 10 | (code & 0x3F) << 24
    store_word(data, size, 0x808080F0 | code >> 18 | tail)
    return size + 4


@lean_kernel
def _encode(places: Int64s, data: Bytes, offsets: Offsets) -> None:
    size = offsets[0] = 0
    for item in range(len(places)):
        at, width = places[item, 0], places[item, 2]
        end = at + places[item, 1] * width
        while at < end:
            stop = end
            if at + 8 * width <= end:  # Copy up to the first character that is not ASCII.
                word = _read8(at) if width == 1 else _narrow2(at) if width == 2 else _narrow4(at)
                store_word(data, size, word)
                others = np.uint64(word & _NOT_ASCII)
                if not others:
                    at, size = at + 8 * width, size + 8
                    continue
                plain = trailing_zeros(others) >> 3
                at, size = at + plain * width, size + plain
                # One among ASCII is an accent or an emoji. Many are another script, which will go on.
                stop = min(end, at + (64 if count_ones(others) > 3 else 1) * width)
            while at < stop:
                code = _read1(at) if width == 1 else _read2(at) if width == 2 else _read4(at)
                at, size = at + width, _write_character(code, data, size)
        offsets[item + 1] = size
