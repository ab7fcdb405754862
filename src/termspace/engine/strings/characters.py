"""Tables by code point, and the character-by-character rewriting that they drive."""

from collections.abc import Callable
from unicodedata import combining

import numpy as np

from termspace.engine.runtime.compiler import lean_kernel
from termspace.engine.runtime.intrinsics import store_word
from termspace.engine.strings import Strings, buffer, decode
from termspace.support.arrays import Array, Bytes, Flags, Ids, Int64s, Offsets

_CODE_POINTS = 0x110000
#: A replacement in a mapper's table has at most so many bytes, and so many times its character's.
_MOST_BYTES, _GROWTH = 6, 4
#: Above its bytes an entry has their number, the combining class of its last character, and flags.
_LENGTH, _CLASS = 48, 51
_IS_MARK, _NEEDS_CONTEXT, _UNUSUAL = 1 << 59, 1 << 60, 1 << 61


class CharacterTable:
    """`describe(character)` for each code point, asked only when the character is first met.

    An entry of 0 is unknown. A kernel that meets one says so, and is run again after `learn`.
    """

    def __init__(self, describe: Callable[[str], int], dtype: type) -> None:
        self.entries: Array = np.zeros(_CODE_POINTS, dtype)
        self._describe = describe
        self._known: Flags = np.zeros(_CODE_POINTS, np.bool_)
        self._add(list(range(128)))

    def learn(self, strings: Strings) -> None:
        """Add an entry for each character of `strings`."""
        codes, at, end = np.empty(1024, np.int32), int(strings.starts.min()), int(strings.ends.max())
        while at < end:
            count, at = _unknown_codes(strings.data, at, end, self._known, codes)
            self._add(list(set(codes[:count].tolist())))

    def _add(self, codes: list[int]) -> None:
        for code in codes:
            self.entries[code] = self._describe(chr(code))
            self._known[code] = True


class CharMapper:
    """Applies `fold`, a Python function of a string such as `str.lower`, at the speed of a table.

    The table holds what `fold` makes of each character alone. A string goes to `fold` itself if it holds a
    character that `needs_context`, or combining marks that normalising might reorder.
    """

    def __init__(self, fold: Callable[[str], str], needs_context: Callable[[str], bool]) -> None:
        self.fold = fold
        self._needs_context = needs_context
        self._table = CharacterTable(self._entry, np.int64)

    def __call__(self, strings: Strings) -> Strings:
        data, offsets = buffer(_GROWTH * strings.size), np.empty(len(strings) + 1, np.int64)
        hard = np.empty(len(strings), np.int64)
        arguments = strings.data, strings.starts, strings.ends, self._table.entries, data, offsets, hard
        while (count := _fold(*arguments)) < 0:
            self._table.learn(strings)
        folded = Strings.packed(data, offsets)
        if not count:
            return folded
        hard = hard[:count]
        return folded.replace(hard, Strings.of(list(map(self.fold, strings[hard].to_list()))))

    def _entry(self, character: str) -> int:
        """One integer, so that no thread sees half an entry: the replacement, its length, and its marks."""
        folded = self.fold(character)
        encoded = folded.encode("utf-8", "surrogatepass")
        too_long = len(encoded) > (_GROWTH if character.isascii() else _MOST_BYTES)
        if too_long or (len(folded) > 1 and combining(folded[0])) or self._needs_context(character):
            return _UNUSUAL | _NEEDS_CONTEXT
        if not folded:
            return _UNUSUAL
        entry = int.from_bytes(encoded, "little") | len(encoded) << _LENGTH
        if combining(folded[-1]):
            entry |= _UNUSUAL | combining(folded[-1]) << _CLASS | _IS_MARK * (len(folded) == 1)
        return entry


def character_starts(strings: Strings) -> tuple[Offsets, Offsets]:
    """Where each character of consecutive strings starts (and the last ends), and each string's first."""
    positions, offsets = np.empty(strings.size + 1, np.int64), np.empty(len(strings) + 1, np.int64)
    _character_starts(strings.data, strings.starts, strings.ends, positions, offsets)
    return positions[: offsets[-1] + 1], offsets


def lengths(strings: Strings) -> Int64s:
    """The number of characters in each string."""
    return np.diff(character_starts(strings)[1])


@lean_kernel
def _unknown_codes(data: Bytes, at: int, end: int, known: Flags, codes: Ids) -> tuple[int, int]:
    """Collect code points from byte `at` on, until `codes` is full."""
    count = 0
    while at < end and count < len(codes):
        code, at = decode(data, at)
        codes[count] = code
        count += not known[code]
    return count, at


@lean_kernel
def _fold(
    data: Bytes,
    starts: Offsets,
    ends: Offsets,
    table: Int64s,
    folded: Bytes,
    offsets: Offsets,
    hard: Int64s,
) -> int:
    """Rewrite each string, and list in `hard` those for which the table is not enough. -1: unknown."""
    size = hard_count = offsets[0] = 0
    for string in range(len(starts)):
        at, end, last_class, is_hard = starts[string], ends[string], 0, False
        while at < end:
            code, at = decode(data, at)
            entry = table[code]
            length = entry >> _LENGTH & 7
            if 0 < entry < _UNUSUAL:
                last_class = 0
            elif not entry:
                return -1
            elif entry != _UNUSUAL:  # That alone is a character that is deleted.
                mark_class = entry >> _CLASS & 0xFF
                is_hard |= entry & _NEEDS_CONTEXT > 0 or (entry & _IS_MARK > 0 and mark_class < last_class)
                last_class = mark_class
            store_word(folded, size, entry)
            size += length
        offsets[string + 1] = size
        hard[hard_count] = string
        hard_count += is_hard
    return hard_count


@lean_kernel
def _character_starts(
    data: Bytes, starts: Offsets, ends: Offsets, positions: Int64s, offsets: Offsets
) -> None:
    count = offsets[0] = 0
    for string in range(len(starts)):
        for at in range(starts[string], ends[string]):
            positions[np.uint64(count)] = at
            count += data[np.uint64(at)] & 0xC0 != 0x80
        positions[count] = ends[string]
        offsets[string + 1] = count
