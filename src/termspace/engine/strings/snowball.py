"""Snowball's stemmers, called in C: no Python string is made, and the GIL is free."""

import ctypes
from collections.abc import Callable
from typing import Any, cast

import numpy as np
from llvmlite import ir
from numba import types

from termspace.engine.runtime.compiler import lean_kernel
from termspace.engine.runtime.intrinsics import instruction, reader
from termspace.engine.strings import Strings, buffer
from termspace.support.arrays import Bytes, Offsets

_ADDRESS, _INT = ir.IntType(64), ir.IntType(32)


def stem_all(library: ctypes.CDLL, algorithm: str, words: Strings) -> Strings:
    """The stem of each word, from a `library` that has the functions of libstemmer.h."""
    new = ctypes.CFUNCTYPE(ctypes.c_void_p, ctypes.c_char_p, ctypes.c_char_p)(("sb_stemmer_new", library))
    delete = ctypes.CFUNCTYPE(None, ctypes.c_void_p)(("sb_stemmer_delete", library))
    stem, length = (
        cast(int, ctypes.cast(function, ctypes.c_void_p).value)
        for function in (library.sb_stemmer_stem, library.sb_stemmer_length)
    )
    # A few stemmers add a letter, or write one as two.
    data, offsets = buffer(2 * words.size + 8 * len(words)), np.empty(len(words) + 1, np.int64)
    stemmer = new(algorithm.encode(), b"UTF_8")  # It holds state, so each call makes its own.
    try:
        given = words.data.ctypes.data, words.starts, words.ends
        if not (stemmer and _stem_all(stem, length, stemmer, *given, data, offsets)):
            raise MemoryError(f"The {algorithm} stemmer ran out of memory.")
    finally:
        delete(stemmer)
    return Strings.packed(data, offsets)


def _emit_stem(
    _context: Any, builder: Any, _kinds: Any, function: Any, stemmer: Any, word: Any, size: Any
) -> Any:
    pointer = builder.inttoptr(function, ir.FunctionType(_ADDRESS, [_ADDRESS, _ADDRESS, _INT]).as_pointer())
    return builder.call(pointer, [stemmer, word, builder.trunc(size, _INT)])


def _emit_length(_context: Any, builder: Any, _kinds: Any, function: Any, stemmer: Any) -> Any:
    pointer = builder.inttoptr(function, ir.FunctionType(_INT, [_ADDRESS]).as_pointer())
    return builder.sext(builder.call(pointer, [stemmer]), _ADDRESS)


#: Each takes the address of the C function first. As an argument, it does not keep the kernel out of the cache.
_call_stem = cast(Callable[[int, int, int, int], int], instruction(types.int64, _emit_stem))
_call_length = cast(Callable[[int, int], int], instruction(types.int64, _emit_length))
_read_byte = reader(8)


@lean_kernel
def _stem_all(
    stem: int, length_of: int, stemmer: int, words: int, starts: Offsets, ends: Offsets,
    data: Bytes, offsets: Offsets,
) -> bool:  # fmt: skip
    size = offsets[0] = 0
    for word in range(len(starts)):
        found = _call_stem(stem, stemmer, words + starts[word], ends[word] - starts[word])
        length = _call_length(length_of, stemmer)
        if not found or size + length > len(data):
            return False
        for at in range(length):
            data[np.uint64(size + at)] = _read_byte(found + at)
        size = offsets[word + 1] = size + length
    return True
