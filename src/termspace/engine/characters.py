"""Tables by code point, and the character-by-character rewriting that they drive."""

from collections.abc import Callable
from typing import Any
from unicodedata import combining

import numpy as np

from termspace.engine.arrays import Array, Bytes, Flags, Ids, Keys, Offsets
from termspace.engine.compiler import lean_kernel
from termspace.engine.intrinsics import load_word, store_word
from termspace.engine.strings import Strings, buffer, decode

_CODE_POINTS = 0x110000
_NOT_ASCII = np.uint64(0x8080808080808080)
#: A replacement is at most one word, and at most this many times as long as its character.
_GROWTH = 4
_NEEDS_CONTEXT = 1 << 24


class CharacterTable:
    """`describe(character)` for each code point, asked only when the character is first met."""

    def __init__(self, describe: Callable[[str], Any], dtype: type, *shape: int) -> None:
        self._describe = describe
        self._entries: Array = np.zeros((_CODE_POINTS, *shape), dtype)
        self._known: Flags = np.zeros(_CODE_POINTS, np.bool_)
        self._learn(list(range(128)))

    def covering(self, strings: Strings) -> Array:
        """The table, with an entry for each character of `strings`."""
        codes = np.empty(1024, np.int32)
        at = 0
        while True:
            count, at = _unknown_codes(strings.data, strings.starts, strings.ends, at, self._known, codes)
            if not count:
                return self._entries
            self._learn(list(set(codes[:count].tolist())))

    def _learn(self, codes: list[int]) -> None:
        self._entries[codes] = np.array([self._describe(chr(code)) for code in codes], self._entries.dtype)
        self._known[codes] = True


class Folder:
    """Applies `fold`, a Python function of a string such as `str.lower`, at the speed of a table.

    The table holds what `fold` makes of each character alone. A string goes to `fold` itself if it holds a
    character that `needs_context`, or combining marks that normalising might reorder.
    """

    def __init__(self, fold: Callable[[str], str], needs_context: Callable[[str], bool]) -> None:
        self.fold = fold
        self._needs_context = needs_context
        self._table = CharacterTable(self._entry, np.uint64, 2)

    def __call__(self, strings: Strings) -> Strings:
        data, offsets = buffer(_GROWTH * strings.size), np.empty(len(strings) + 1, np.int64)
        hard = np.empty(len(strings), np.int64)
        table = self._table.covering(strings)
        count = _fold(strings.data, strings.starts, strings.ends, table, data, offsets, hard)
        folded = Strings.packed(data, offsets)
        if not count:
            return folded
        hard = hard[:count]
        return folded.replace(hard, Strings.of(list(map(self.fold, strings[hard].to_list()))))

    def _entry(self, character: str) -> tuple[int, int]:
        """The replacement's bytes; and its length, with the combining classes of its two ends."""
        folded = self.fold(character)
        encoded = folded.encode("utf-8", "surrogatepass")
        room = _GROWTH if character.isascii() else 8
        if len(encoded) > room or self._needs_context(character):
            return 0, _NEEDS_CONTEXT
        classes = combining(folded[0]) << 8 | combining(folded[-1]) << 16 if folded else 0
        return int.from_bytes(encoded, "little"), len(encoded) | classes


def character_starts(strings: Strings) -> tuple[Offsets, Offsets]:
    """Where each character of consecutive strings starts (and the last ends), and each string's first."""
    positions, offsets = np.empty(strings.size + 1, np.int64), np.empty(len(strings) + 1, np.int64)
    _character_starts(strings.data, strings.starts, strings.ends, positions, offsets)
    return positions[: offsets[-1] + 1], offsets


def lengths(strings: Strings) -> Offsets:
    """The number of characters in each string."""
    return np.diff(character_starts(strings)[1])


@lean_kernel
def _unknown_codes(
    data: Bytes, starts: Offsets, ends: Offsets, at: int, known: Flags, codes: Ids
) -> tuple[int, int]:
    """Collect code points from byte `at` on, until `codes` is full. What lies between spans is read too."""
    first, end = len(data), 0
    for string in range(len(starts)):
        first, end = min(first, starts[string]), max(end, ends[string])
    at, count = max(at, first), 0
    while at < end and count < len(codes):
        if load_word(data, at) & _NOT_ASCII:
            code, at = decode(data, at)
            if not known[code]:
                codes[count] = code
                count += 1
        else:
            at += 8
    return count, at


@lean_kernel
def _fold(
    data: Bytes, starts: Offsets, ends: Offsets, table: Keys, folded: Bytes, offsets: Offsets, hard: Offsets
) -> int:
    """Rewrite each string, and list in `hard` those for which the table is not enough."""
    size = hard_count = offsets[0] = 0
    for string in range(len(starts)):
        at, end, last_class, is_hard = starts[string], ends[string], 0, False
        while at < end:
            code, at = decode(data, at)
            store_word(folded, size, table[code, 0])
            entry = np.int64(table[code, 1])
            size += entry & 0xFF
            if entry > 0xFF:
                is_hard |= entry >= _NEEDS_CONTEXT or 0 < entry >> 8 & 0xFF < last_class
            if entry:
                last_class = entry >> 16
        offsets[string + 1] = size
        hard[hard_count] = string
        hard_count += is_hard
    return hard_count


@lean_kernel
def _character_starts(
    data: Bytes, starts: Offsets, ends: Offsets, positions: Offsets, offsets: Offsets
) -> None:
    count = offsets[0] = 0
    for string in range(len(starts)):
        for at in range(starts[string], ends[string]):
            positions[np.uint64(count)] = at
            count += data[np.uint64(at)] & 0xC0 != 0x80
        positions[count] = ends[string]
        offsets[string + 1] = count
