"""Working something out once for each distinct string."""

from collections.abc import Callable

import numpy as np

from termspace.engine.runtime.compiler import lean_kernel
from termspace.engine.runtime.intrinsics import ahead, load_word, prefetch, store_word
from termspace.engine.runtime.memory import grown
from termspace.engine.scan.rows import GLUE, Rows, renumber
from termspace.engine.strings import Strings
from termspace.engine.strings.table import StringTable
from termspace.support.arrays import Flags, Ids, Offsets

#: A string's card holds this many ids, then the length of its row; for a longer row, where it is kept instead.
_INLINE = 3
_CARD = _INLINE + 1
#: The first cards are for the marks, which stand for themselves, so that they need no branch of their own.
_MARK_CARDS = np.array([(mark, 0, 0, 1) for mark in range(GLUE, 0)], np.int32).ravel()
#: Room for long rows at the first try. Memory that is never written costs nothing.
_SPARE = 1 << 19


class Memo:
    """A row of ids for each string of `table`. Intern strings, `learn` the new ones, then `expand`."""

    def __init__(self) -> None:
        self.table = StringTable()
        self.learned = 0
        self._cards: Ids = _MARK_CARDS.copy()
        self._long_rows: Ids = np.zeros(0, np.int32)
        self._used = 0

    def learn(self, meanings: Rows, *, marks: bool = True) -> None:
        """Remember the rows of the next strings; without `marks`, less their negative ids."""
        first = self.learned
        self.learned += len(meanings.offsets) - 1
        self._cards = grown(self._cards, _CARD * (self.learned - GLUE), zeros=False)
        self._long_rows = grown(self._long_rows, self._used + len(meanings.ids) + _INLINE, zeros=False)
        self._used = _write_cards(*meanings, marks, self._cards, first, self._long_rows, self._used)

    def expand(self, rows: Rows) -> Rows:
        """Replace the number of each string by its row. Marks stay."""
        offsets, room = np.empty_like(rows.offsets), _CARD * len(rows.ids) + min(self._used, _SPARE)
        while True:
            ids = np.empty(room, np.int32)
            room = _expand(*rows, self._cards, self._long_rows, offsets, ids)
            if room <= len(ids):
                return Rows(offsets, ids[: offsets[-1]])


class Renumbering:
    """From the ids of one table to those of another, which gets each string when it first occurs."""

    def __init__(self) -> None:
        #: The first cells are for the marks, so that they need no branch of their own.
        self._seen: Flags = np.ones(-GLUE, np.bool_)
        self._numbers: Ids = np.zeros(0, np.int32)

    def __call__(self, rows: Rows, names: Strings, intern: Callable[[Strings], Ids]) -> Rows:
        """Replace each position in `names`, in place, by the number that `intern` gave its string."""
        self._seen, self._numbers = grown(self._seen, len(names) - GLUE), grown(self._numbers, len(names))
        new = np.empty(len(rows.ids), np.int32)
        new = new[: _first_seen(rows.ids, self._seen, new)]
        self._numbers[new] = intern(names[new])
        return renumber(rows, self._numbers)


@lean_kernel
def _first_seen(ids: Ids, seen: Flags, found: Ids) -> int:
    count = 0
    for at in range(len(ids)):
        cell = np.uint32(ids[at] - GLUE)
        if not seen[cell]:
            seen[cell], found[count] = True, ids[at]
            count += 1
    return count


@lean_kernel
def _write_cards(
    offsets: Offsets, ids: Ids, marks: bool, cards: Ids, first: int, long_rows: Ids, used: int
) -> int:
    for row in range(len(offsets) - 1):
        end, card = used, _CARD * (first + row - GLUE)
        for at in range(offsets[row], offsets[row + 1]):
            long_rows[np.uint64(end)] = ids[np.uint64(at)]
            end += marks | (ids[np.uint64(at)] >= 0)
        cards[card + _INLINE] = end - used
        for k in range(_INLINE):
            cards[card + k] = long_rows[np.uint64(used + k)]
        if end - used > _INLINE:
            cards[card], used = used, end
    return used


@lean_kernel
def _expand(offsets: Offsets, ids: Ids, cards: Ids, long_rows: Ids, out_offsets: Offsets, out: Ids) -> int:
    """Return the room that `out` needs. A whole card is copied whatever its length: no branch to guess."""
    size = room = out_offsets[0] = 0
    for row in range(len(offsets) - 1):
        for at in range(offsets[row], offsets[row + 1]):
            prefetch(cards, _CARD * (ahead(ids, at) - GLUE))
            card = _CARD * np.uint32(ids[np.uint64(at)] - GLUE)
            length = cards[card + _INLINE]
            if length > _INLINE:
                room = max(room, size + length + _CARD * (len(ids) - at))
                for k in range(length if room <= len(out) else 0):
                    out[np.uint64(size + k)] = long_rows[np.uint64(cards[card] + k)]
            elif room <= len(out):
                store_word(out, size, load_word(cards, card))
                store_word(out, size + 2, load_word(cards, card + 2))
            size += length
        out_offsets[row + 1] = size
    return room
