"""Many strings as spans of one buffer of UTF-8."""

from collections.abc import Iterable
from typing import Self

import numpy as np

from termspace.engine.runtime.compiler import lean_kernel, python_kernel, step
from termspace.engine.runtime.intrinsics import (
    BLOCK,
    ahead,
    bytes_between,
    load_word,
    prefetch,
    store_word,
    trailing_zeros,
)
from termspace.engine.strings.encoding import encode
from termspace.support.arrays import Array, Bytes, Int64s, Offsets

#: Kernels read and write whole words, so every buffer has this much room after its last string.
PADDING = BLOCK
#: LOW_BYTES[n] keeps the first n bytes of a word.
LOW_BYTES = np.array([(1 << 8 * count) - 1 for count in range(9)], np.uint64)


def buffer(size: int) -> Bytes:
    return np.empty(size + PADDING, np.uint8)


def offsets_of(sizes: Array) -> Offsets:
    """Where each of some consecutive pieces starts, and where the last one ends."""
    offsets = np.zeros(len(sizes) + 1, np.int64)
    np.add.accumulate(sizes, out=offsets[1:], dtype=np.int64)
    return offsets


class Strings:
    """String i is `data[starts[i]:ends[i]]`. Spans may overlap, and may hold lone surrogates."""

    __slots__ = ("data", "ends", "starts")

    def __init__(self, data: Bytes, starts: Offsets, ends: Offsets) -> None:
        self.data, self.starts, self.ends = data, starts, ends

    @classmethod
    def packed(cls, data: Bytes, offsets: Offsets) -> Self:
        """Consecutive strings in a buffer that is padded already."""
        return cls(data, offsets[:-1], offsets[1:])

    @classmethod
    def from_bytes(cls, data: Array, offsets: Array) -> Self:
        """A copy of consecutive strings in somebody else's buffer."""
        first, last = int(offsets[0]), int(offsets[-1])
        copy = buffer(last - first)
        copy[: last - first] = data[first:last]
        return cls.packed(copy, np.subtract(offsets, first, dtype=np.int64))

    @classmethod
    def of(cls, strings: Iterable[str]) -> Self:
        """Encode Python strings. Anything else is a TypeError."""
        return cls.of_own_list(list(strings))

    @classmethod
    def of_own_list(cls, strings: list[str]) -> Self:
        """`of`, without a copy of the list, which no other thread may have."""
        return cls.packed(*encode(strings, PADDING))

    @classmethod
    def concatenated(cls, parts: Iterable["Strings"]) -> Self:
        """A copy of the strings of one part after another."""
        pieces = [part.to_bytes() for part in parts]
        data = np.concatenate([*(data for data, _ in pieces), buffer(0)])
        return cls.packed(data, offsets_of(np.concatenate([np.diff(offsets) for _, offsets in pieces])))

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, which: slice | Array) -> "Strings":
        return Strings(self.data, self.starts[which], self.ends[which])

    def __reduce__(self) -> tuple[object, ...]:
        return Strings.from_bytes, self.to_bytes()

    @property
    def size(self) -> int:
        """The number of bytes in all the strings."""
        return _total_size(self.starts, self.ends)

    def compact(self) -> "Strings":
        """A copy in which the strings are consecutive."""
        return Strings.packed(*self._joined(0))

    def to_bytes(self) -> tuple[Bytes, Offsets]:
        """What `from_bytes` takes."""
        data, offsets = self._joined(0)
        return data[: offsets[-1]], offsets

    def to_list(self) -> list[str]:
        data, offsets = self._joined(1)
        strings = str(data.data[: offsets[-1]], "utf-8", "surrogatepass").split("\0")[:-1]
        if len(strings) == len(self):
            return strings
        spans = zip(self.starts.tolist(), self.ends.tolist(), strict=True)  # Some hold a NUL of their own.
        return [str(self.data.data[start:end], "utf-8", "surrogatepass") for start, end in spans]

    def replace(self, which: Array, others: "Strings") -> "Strings":
        """A copy with `others` at the positions `which`."""
        used = int(self.ends.max(initial=0))
        starts, ends = self.starts.copy(), self.ends.copy()
        starts[which], ends[which] = others.starts + used, others.ends + used
        return Strings(np.concatenate([self.data[:used], others.data]), starts, ends)

    def holding(self, wanted: bytes) -> Int64s:
        """The positions of the strings that hold any of these bytes."""
        found = np.empty(len(self), np.int64)
        return found[: _holding(self.data, self.starts, self.ends, np.frombuffer(wanted, np.uint8), found)]

    def _joined(self, gap: int) -> tuple[Bytes, Offsets]:
        data, offsets = buffer(self.size + gap * len(self)), np.empty(len(self) + 1, np.int64)
        _join(self.data, self.starts, self.ends, gap, data, offsets)
        return data, offsets


@step
def copy_bytes(source: Bytes, start: int, length: int, target: Bytes, at: int) -> None:
    """Copy in whole words, so up to 16 bytes after the copy are overwritten too."""
    store_word(target, at, load_word(source, start))
    store_word(target, at + 8, load_word(source, start + 8))
    done = 16
    while done < length:
        store_word(target, at + done, load_word(source, start + done))
        done += 8


@step
def decode(data: Bytes, at: int) -> tuple[int, int]:
    """The code point that starts at `data[at]`, and where the next one starts."""
    word = int(np.int64(load_word(data, at)))
    lead = word & 0xFF
    if lead < 0x80:
        return lead, at + 1
    if lead < 0xE0:
        return (lead & 0x1F) << 6 | word >> 8 & 0x3F, at + 2
    tail = word >> 2 & 0xFC0 | word >> 16 & 0x3F
    if lead < 0xF0:
        return (lead & 0x0F) << 12 | tail, at + 3
    return (lead & 0x07) << 18 | tail << 6 | word >> 24 & 0x3F, at + 4


@python_kernel
def _total_size(starts: Offsets, ends: Offsets) -> int:
    size = 0
    for string in range(len(starts)):
        size += ends[string] - starts[string]
    return size


@lean_kernel
def _holding(data: Bytes, starts: Offsets, ends: Offsets, wanted: Bytes, found: Int64s) -> int:
    count = 0
    for string in range(len(starts)):
        end, holds = ends[string], False
        for at in range(starts[string], end, BLOCK):
            hits = np.uint64(0)
            for k in range(len(wanted)):
                hits |= bytes_between(data, at, wanted[k], wanted[k])
            holds |= trailing_zeros(hits) < min(end - at, BLOCK)
        found[np.uint64(count)] = string
        count += holds
    return count


@lean_kernel
def _join(data: Bytes, starts: Offsets, ends: Offsets, gap: int, joined: Bytes, offsets: Offsets) -> None:
    """Lay the strings end to end, each followed by `gap` (0 or 1) NULs."""
    at = offsets[0] = 0
    for string in range(len(starts)):
        prefetch(data, ahead(starts, string, 24))
        length = ends[string] - starts[string]
        copy_bytes(data, starts[string], length, joined, at)
        joined[at + length] = 0
        at += length + gap
        offsets[string + 1] = at
