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

from termspace.engine.runtime.compiler import lean_kernel, python_kernel
from termspace.engine.runtime.intrinsics import instruction, store_word, trailing_zeros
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


def _reader(bits: int) -> Callable[[int], int]:
    def emit(_context: Any, builder: Any, _kinds: Any, address: Any) -> Any:
        value = builder.load(builder.inttoptr(address, ir.IntType(bits).as_pointer()), align=1)
        return builder.zext(value, address.type)

    return cast(Callable[[int], int], instruction(types.int64, emit))


_PLACE = types.UniTuple(types.int64, 3)
#: For an item of the tuple at an address: its characters' address, number (-1: no string) and bytes each.
_characters_of = cast(Callable[[int, int], tuple[int, int, int]], instruction(_PLACE, _emit_characters_of))
_read1, _read2, _read4, _read8 = map(_reader, (8, 16, 32, 64))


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


@lean_kernel
def _encode(places: Int64s, data: Bytes, offsets: Offsets) -> None:
    size = offsets[0] = 0
    for item in range(len(places)):
        at, width = places[item, 0], places[item, 2]
        end = at + places[item, 1] * width
        while at < end:
            if width == 1 and at + 8 <= end:  # Copy up to the first character that is not ASCII.
                word = _read8(at)
                store_word(data, size, word)
                if not word & _NOT_ASCII:
                    at, size = at + 8, size + 8
                    continue
                plain = trailing_zeros(word & _NOT_ASCII) >> 3
                at, size = at + plain, size + plain
            code = _read1(at) if width == 1 else _read2(at) if width == 2 else _read4(at)
            at += width
            if code < 0x800:  # Without a branch: Cyrillic and spaces take turns at random.
                wide = -(code >> 7) >> 63
                store_word(data, size, code ^ (code ^ (0x80C0 | code >> 6 | (code & 0x3F) << 8)) & wide)
                size += 1 - wide
            elif code < 0x10000:
                store_word(data, size, 0x8080E0 | code >> 12 | (code & 0xFC0) << 2 | (code & 0x3F) << 16)
                size += 3
            else:
                tail = (code & 0x3F000) >> 4 | (code & 0xFC0) << 10 | (code & 0x3F) << 24
                store_word(data, size, 0x808080F0 | code >> 18 | tail)
                size += 4
        offsets[item + 1] = size
