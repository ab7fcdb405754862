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
from termspace.engine.runtime.intrinsics import (
    Word,
    count_ones,
    emit_prefetch,
    instruction,
    reader,
    store_word,
    trailing_zeros,
)
from termspace.support.arrays import Bytes, Int64s, Offsets

_NOT_ASCII = 0x8080808080808080 - 2**64
#: A number times this stands in each quarter of a word.
_QUARTERS = np.uint64(0x0001000100010001)


def encode(strings: list[Any], padding: int) -> tuple[Bytes, Offsets]:
    """The strings end to end, and their offsets. Lone surrogates are encoded like other code points.

    No other thread may have the list: it is what keeps the strings alive while they are read.
    """
    places, offsets = np.empty((len(strings), 3), np.int64), np.empty(len(strings) + 1, np.int64)
    most = _locate(id(strings), places)
    if most < 0:
        raise TypeError(f"Expected a string, got {type(strings[-1 - most]).__name__}.")
    data = np.empty(most + padding, np.uint8)
    _encode(places, data, offsets)
    return data, offsets


def _call(builder: Any, name: str, returns: Any, *arguments: Any) -> Any:
    signature = ir.FunctionType(returns, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), arguments)


def _emit_item(context: Any, builder: Any, _kinds: Any, address: Any, index: Any) -> Any:
    pointer = context.get_python_api(builder).pyobj
    item = _call(builder, "PyList_GetItem", pointer, builder.inttoptr(address, pointer), index)
    return builder.ptrtoint(item, index.type)


def _emit_prefetch(_context: Any, builder: Any, _kinds: Any, address: Any) -> None:
    for line in range(3):
        emit_prefetch(
            builder, builder.inttoptr(builder.add(address, address.type(64 * line)), cgutils.voidptr_t)
        )


def _emit_characters_of(context: Any, builder: Any, _kinds: Any, address: Any) -> Any:
    python = context.get_python_api(builder)
    item = builder.inttoptr(address, python.pyobj)
    length = _call(builder, "PyUnicode_GetLength", address.type, item)
    start, width = (cgutils.alloca_once_value(builder, address.type(0)) for _ in range(2))
    with builder.if_else(builder.icmp_signed("<", length, address.type(0))) as (no_string, string):
        with no_string:
            python.err_clear()
        with string:
            _, characters, _, kind, _, _ = python.string_as_string_size_and_kind(item)
            builder.store(builder.ptrtoint(characters, address.type), start)
            builder.store(builder.zext(kind, address.type), width)
    return context.make_tuple(builder, _PLACE, [builder.load(start), length, builder.load(width)])


def _narrower(bits: int, kept: int) -> Callable[[int], int]:
    """Reads characters of so many `bits` into one word, with `kept` bits each. Larger codes become all ones."""
    lanes = 64 // kept

    def emit(_context: Any, builder: Any, _kinds: Any, address: Any) -> Any:
        wide = ir.VectorType(ir.IntType(bits), lanes)
        codes = builder.load(builder.inttoptr(address, wide.as_pointer()), align=1)
        most = wide([2**kept - 1] * lanes)
        codes = builder.select(builder.icmp_unsigned("<", codes, most), codes, most)
        return builder.bitcast(builder.trunc(codes, ir.VectorType(ir.IntType(kept), lanes)), address.type)

    return cast(Callable[[int], int], instruction(types.int64, emit))


_PLACE = types.UniTuple(types.int64, 3)
#: The address of an item of the list at an address.
_item = cast(Callable[[int, int], int], instruction(types.int64, _emit_item))
#: For the object at an address: its characters' address, number (-1: no string) and bytes each.
_characters_of = cast(Callable[[int], tuple[int, int, int]], instruction(_PLACE, _emit_characters_of))
#: Start to bring a short string into the cache. Strings lie all over the heap.
_prefetch = cast(Callable[[int], None], instruction(types.void, _emit_prefetch))
_read1, _read2, _read4, _read8 = map(reader, (8, 16, 32, 64))
_narrow2, _narrow4, _halve4 = _narrower(16, 8), _narrower(32, 8), _narrower(32, 16)


@python_kernel
def _locate(strings: int, places: Int64s) -> int:
    """Return the most bytes that they can take; or if item i is no string, -1 - i."""
    most = 0
    for item in range(len(places)):
        _prefetch(_item(strings, min(item + 12, len(places) - 1)))
        address, length, width = _characters_of(_item(strings, item))
        if length < 0:
            return -1 - item
        places[item, 0], places[item, 1], places[item, 2] = address, length, width
        most += length * min(width + 1, 4)
    return most


@step
def _write_character(code: int, data: Bytes, size: int) -> int:
    if code < 0x800:
        wide = -(code >> 7) >> 63
        store_word(data, size, code ^ (code ^ (0x80C0 | code >> 6 | (code & 0x3F) << 8)) & wide)
        return size + 1 - wide
    if code < 0x10000:
        store_word(data, size, 0x8080E0 | code >> 12 | (code & 0xFC0) << 2 | (code & 0x3F) << 16)
        return size + 3
    tail = (code & 0x3F000) >> 4 | (code & 0xFC0) << 10 | (code & 0x3F) << 24
    store_word(data, size, 0x808080F0 | code >> 18 | tail)
    return size + 4


@step
def _each(value: int) -> Word:
    return np.uint64(value) * _QUARTERS


@step
def _write_four(codes: Word, data: Bytes, size: int) -> int:
    """Four characters of one or two bytes, without a branch: Cyrillic and spaces take turns at random."""
    wide = (codes >> 7 & _each(0xF)) + _each(0xF) >> 4 & _QUARTERS
    pairs = codes >> 6 & _each(0x1F) | (codes & _each(0x3F)) << 8 | _each(0x80C0)
    encoded, ends = codes ^ (codes ^ pairs) & wide * np.uint64(0xFFFF), (wide + _QUARTERS) * _QUARTERS
    for shift in range(0, 64, 16):
        store_word(data, size + int(np.int64(ends << 16 >> shift) & 7), encoded >> shift)
    return size + int(np.int64(ends >> 48))


@lean_kernel
def _encode(places: Int64s, data: Bytes, offsets: Offsets) -> None:
    size = offsets[0] = 0
    for item in range(len(places)):
        _prefetch(places[min(item + 6, len(places) - 1), 0])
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
                stop = min(end, at + (256 if count_ones(others) > 3 else 1) * width)
                while width > 1 and at + 4 * width <= stop:
                    codes = np.uint64(_read8(at) if width == 2 else _halve4(at))
                    if codes & _each(0xF800):  # A dash or an emoji; or if it comes first, perhaps Chinese.
                        stop = min(stop, at + (64 if codes & np.uint64(0xF800) else 4) * width)
                        break
                    at, size = at + 4 * width, _write_four(codes, data, size)
            while at < stop:
                code = _read1(at) if width == 1 else _read2(at) if width == 2 else _read4(at)
                at, size = at + width, _write_character(code, data, size)
        offsets[item + 1] = size
