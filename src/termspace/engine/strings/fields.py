"""Cutting delimited text into fields, 64 bytes at a time: a mask has a bit for each byte of some kind."""

from typing import NamedTuple

import numpy as np

from termspace.engine.runtime.compiler import lean_kernel, step
from termspace.engine.runtime.intrinsics import (
    BLOCK,
    Word,
    bytes_between,
    count_ones,
    load_word,
    store_word,
    trailing_zeros,
)
from termspace.engine.strings import buffer
from termspace.support.arrays import Bytes, Flags, Offsets

_LF, _CR, _QUOTE = b'\n\r"'
_NO_QUOTE = 0xFF  # UTF-8 never has it
_ONE, _TOP = np.uint64(1), np.uint64(BLOCK - 1)


class Fields(NamedTuple):
    """The whole rows of some lines. A field's span includes its quotes."""

    data: Bytes
    starts: Offsets
    ends: Offsets
    firsts: Offsets  # the first field of each row, and one more
    quote: int
    size: int  # of the rows, in bytes; what follows is a row whose last quote is still open

    def have_width(self, width: int) -> bool:
        """Whether each row has so many fields, or is an empty line."""
        others = np.flatnonzero(np.diff(self.firsts) != width)
        return np.array_equal(self.starts[self.firsts[others]], self.ends[self.firsts[others + 1] - 1])

    def is_utf8(self) -> bool:
        return _is_utf8(self.data)

    def column(self, place: int) -> tuple[Flags, Offsets, Bytes]:
        """Which rows have anything at this place, if only quotes; and the offsets and bytes of their values."""
        present, offsets = np.empty(len(self.firsts) - 1, np.bool_), np.empty(len(self.firsts), np.int64)
        values = buffer(self.size)
        _copy_column(*self[:5], place, present, offsets, values)
        values.resize(offsets[-1], refcheck=False)
        return present, offsets, values


def split_fields(lines: bytes, separator: str, *, quoted: bool) -> Fields | None:
    """None unless each quote opens a field, closes one or is doubled."""
    size = len(lines)
    data = buffer(size + BLOCK)
    data[:size], data[size:] = np.frombuffer(lines, np.uint8), 0
    if size and lines[-1] not in (_LF, _CR):
        data[size] = _LF
    quote = _QUOTE if quoted else _NO_QUOTE
    starts, ends, firsts = np.empty((3, _count_breaks(data, ord(separator)) + 2), np.int64)
    n_rows = _find_fields(data, ord(separator), quote, starts, ends, firsts)
    if n_rows < 0:
        return None
    return Fields(data, starts, ends, firsts[: n_rows + 1], quote, min(size, starts.item(firsts[n_rows])))


@step
def _equal(data: Bytes, at: int, byte: int) -> Word:
    return bytes_between(data, at, byte, byte)


@step
def _running_parity(mask: Word) -> Word:
    """Each bit becomes the xor of itself and all before it: of quotes, whether one is open."""
    for shift in (1, 2, 4, 8, 16, 32):
        mask ^= mask << np.uint64(shift)
    return mask


@step
def _after(mask: Word, earlier: Word) -> Word:
    """The bytes that follow those of `mask`. `earlier` is the same mask of the 64 bytes before."""
    return mask << _ONE | earlier >> _TOP


@lean_kernel
def _count_breaks(data: Bytes, separator: int) -> int:
    count = 0
    for at in range(0, len(data) - BLOCK, BLOCK):
        count += count_ones(_equal(data, at, separator) | _equal(data, at, _LF) | _equal(data, at, _CR))
    return count


@lean_kernel
def _find_fields(
    data: Bytes, separator: int, quote: int, starts: Offsets, ends: Offsets, firsts: Offsets
) -> int:
    """The number of whole rows, or -1 if a quote is out of place."""
    n_fields = n_rows = starts[0] = firsts[0] = 0
    inside = closing = returns = np.uint64(0)
    marks = ~inside
    for at in range(0, len(data) - BLOCK, BLOCK):
        earlier_marks, earlier_closing, earlier_returns = marks, closing, returns
        quotes, returns, feeds = _equal(data, at, quote), _equal(data, at, _CR), _equal(data, at, _LF)
        separators = _equal(data, at, separator)
        inside = _running_parity(quotes ^ inside >> _TOP)
        marks, closing = quotes | separators | returns | feeds, quotes & ~inside
        if quotes & inside & ~_after(marks, earlier_marks) or _after(closing, earlier_closing) & ~marks:
            return -1
        breaks = (separators | returns | feeds & ~_after(returns, earlier_returns)) & ~inside
        while breaks:
            end = ends[n_fields] = at + trailing_zeros(breaks)
            breaks &= breaks - _ONE
            byte, n_fields = data[np.uint64(end)], n_fields + 1
            starts[n_fields] = end + 1 + ((byte == _CR) & (data[np.uint64(end + 1)] == _LF))
            firsts[n_rows + 1] = n_fields  # Always written, so that there is no branch to mispredict.
            n_rows += byte != separator
    return n_rows


@lean_kernel
def _copy_column(
    data: Bytes, starts: Offsets, ends: Offsets, firsts: Offsets, quote: int,
    place: int, present: Flags, offsets: Offsets, values: Bytes,
) -> None:  # fmt: skip
    size = offsets[0] = 0
    for row in range(len(present)):
        field = min(firsts[row] + place, firsts[row + 1] - 1)  # An empty line has only one.
        at, end = starts[field], ends[field]
        present[row] = at < end
        is_quoted = data[at] == quote
        at, end = at + is_quoted, end - is_quoted
        while at < end:
            for word in range(0, BLOCK, 8):
                store_word(values, size + word, load_word(data, at + word))
            plain = trailing_zeros(_equal(data, at, quote))
            doubled = plain < BLOCK
            size += min(plain + doubled, end - at)
            at += plain + 2 * doubled
        offsets[row + 1] = size


@lean_kernel
def _is_utf8(data: Bytes) -> bool:
    """Table 3-7 of the Unicode standard, for data that ends in ASCII."""
    twos = threes = fours = np.uint64(0)  # the first bytes of sequences of at least that length
    for at in range(0, len(data) - BLOCK, BLOCK):
        high, owed = bytes_between(data, at, 0x80, 0xFF), twos >> _TOP | threes >> 62 | fours >> 61
        if not high | owed:
            twos = threes = fours = np.uint64(0)
            continue
        twos = bytes_between(data, at, 0xC2, 0xF4)
        threes, fours = bytes_between(data, at, 0xE0, 0xF4), bytes_between(data, at, 0xF0, 0xF4)
        followers = bytes_between(data, at, 0x80, 0xBF)
        bad = high ^ (twos | followers) | followers ^ (owed | twos << _ONE | threes << 2 | fours << 3)
        if threes:  # Too long a form, a surrogate, or past U+10FFFF.
            below_a0, below_90 = bytes_between(data, at + 1, 0, 0x9F), bytes_between(data, at + 1, 0, 0x8F)
            bad |= _equal(data, at, 0xE0) & below_a0 | _equal(data, at, 0xED) & ~below_a0
            bad |= _equal(data, at, 0xF0) & below_90 | _equal(data, at, 0xF4) & ~below_90
        if bad:
            return False
    return True
