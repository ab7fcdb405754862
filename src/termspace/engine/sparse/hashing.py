"""The hashing trick: a term's hash gives its column and its sign."""

from typing import NamedTuple

import numpy as np

from termspace.engine.runtime.compiler import lean_kernel, step
from termspace.engine.runtime.intrinsics import load_word
from termspace.engine.scan.rows import Rows
from termspace.engine.sparse.counting import Block
from termspace.engine.strings import LOW_BYTES, Strings
from termspace.support.arrays import Array, Bytes, Ids, Offsets

#: A code, which is twice a column, must fit in an id.
MOST_COLUMNS = 2**30


class HashedColumns(NamedTuple):
    """Stands in for a vocabulary, and knows every term."""

    width: int

    def find(self, strings: Strings, prefix: bytes = b"") -> Ids:
        """The code of each term: twice its column, plus 1 if its MurmurHash3 is negative."""
        assert not prefix
        codes = np.empty(len(strings), np.int32)
        _signed_columns(strings.data, strings.starts, strings.ends, self.width, codes)
        return codes


def add_by_column(codes: Rows, *, signed: bool) -> Block:
    """Each row's columns in order, with their sums. A column whose signs cancel keeps its entry."""
    keys = np.empty(len(codes.ids), np.uint64)
    keys = keys[: _keys(*codes, keys)]
    keys.sort()
    offsets = np.zeros_like(codes.offsets)
    columns, sums = np.empty((2, len(keys)), np.int32)
    size = _add_runs(keys, signed, offsets, columns, sums)
    return Block(offsets, columns[:size], sums[:size])


@step
def _rotated(word: np.uint32, bits: int) -> np.uint32:
    return np.uint32(word << np.uint32(bits) | word >> np.uint32(32 - bits))


@step
def _scrambled(word: np.uint32) -> np.uint32:
    return np.uint32(_rotated(np.uint32(word * np.uint32(0xCC9E2D51)), 15) * np.uint32(0x1B873593))


@step
def _murmur3(data: Bytes, start: int, end: int) -> np.int32:
    """Austin Appleby's MurmurHash3 for 32 bits, with seed 0."""
    state, tail = np.uint32(0), end - (end - start) % 4
    for at in range(start, tail, 4):
        state = _rotated(np.uint32(state ^ _scrambled(np.uint32(load_word(data, at)))), 13)
        state = np.uint32(state * np.uint32(5) + np.uint32(0xE6546B64))
    rest = _scrambled(np.uint32(load_word(data, tail) & LOW_BYTES[end - tail]))
    state = np.uint32(state ^ rest ^ np.uint32(end - start))
    state = np.uint32((state ^ state >> np.uint32(16)) * np.uint32(0x85EBCA6B))
    state = np.uint32((state ^ state >> np.uint32(13)) * np.uint32(0xC2B2AE35))
    return np.int32(state ^ state >> np.uint32(16))


@lean_kernel
def _signed_columns(data: Bytes, starts: Offsets, ends: Offsets, width: int, codes: Ids) -> None:
    for term in range(len(starts)):
        hashed = np.int64(_murmur3(data, starts[term], ends[term]))
        codes[term] = 2 * (np.uint32(abs(hashed)) % np.uint32(width)) + (hashed < 0)


@lean_kernel
def _keys(offsets: Offsets, codes: Ids, keys: Array) -> int:
    """The row above the code, so that one sort orders the columns of every row."""
    size = 0
    for row in range(len(offsets) - 1):
        for at in range(offsets[row], offsets[row + 1]):
            if codes[np.uint64(at)] >= 0:
                keys[np.uint64(size)] = row << 32 | codes[np.uint64(at)]
                size += 1
    return size


@lean_kernel
def _add_runs(keys: Array, signed: bool, offsets: Offsets, columns: Ids, sums: Ids) -> int:
    """Every key is written, but the cursor moves on only for a new cell: no branch to mispredict."""
    last, cell, total = -1, -1, 0
    for at in range(len(keys)):
        key = int(np.int64(keys[at]))
        is_new = key >> 1 != cell
        cell, last = key >> 1, last + is_new
        total = total * (1 - is_new) + 1 - 2 * (key & signed)
        columns[np.uint64(last)], sums[np.uint64(last)] = cell & 0x7FFFFFFF, total
        offsets[np.uint64((key >> 32) + 1)] = last + 1
    for row in range(1, len(offsets)):  # An empty row ends where the one before it does.
        offsets[row] = max(offsets[row], offsets[row - 1])
    return last + 1
