"""The hash table that gives each distinct string a number: forms, words and n-grams alike."""

import numpy as np

from termspace.engine.runtime.compiler import lean_kernel, step
from termspace.engine.runtime.intrinsics import Word, folded_product, load_word, prefetch, store_word
from termspace.engine.runtime.memory import grown, new_array
from termspace.engine.strings import LOW_BYTES, PADDING, Strings, copy_bytes
from termspace.support.arrays import Bytes, Ids, Keys, Offsets

#: A string of up to this many bytes is its own key, with its length in the sixteenth byte.
_SHORT = 15
_LOW_MASKS = LOW_BYTES[np.minimum(np.arange(_SHORT + 2), 8)]
_HIGH_MASKS = LOW_BYTES[np.maximum(np.arange(_SHORT + 2) - 8, 0)]
_LONG = np.uint64(0xFF << 56)
#: Stands for string 0 until there is one, and equals no short string's key.
_NO_KEY = np.full(2, _LONG)
_MIX, _STIR = np.uint64(0x9E3779B97F4A7C15), np.uint64(0xD6E8FEB86659FD93)
#: Strings are looked up this many at a time, so that their cache misses overlap.
_GROUP = 256
#: The parts of the scratch array: a group's keys, their home slots, and a list of some of its strings.
_LOWS, _HIGHS, _HOMES, _LISTED, _SCRATCH = range(0, 5 * _GROUP, _GROUP)
#: A smaller table has four slots for each string that fits. Two save memory, but take 5 to 15% longer.
_LARGE = 2**20
_MOST_STRINGS = 2**30


class StringTable:
    """Numbers strings in the order first seen. Any number of threads may `find`; one may `intern`."""

    def __init__(self, capacity: int = 1024) -> None:
        self._size = 0
        #: About how much room its strings take.
        self.nbytes = 0
        self._keys: Keys = _NO_KEY.copy()
        self._offsets: Offsets = np.zeros(1, np.int64)
        self._data: Bytes = np.empty(0, np.uint8)
        self._make_room(1 << max(capacity, 4).bit_length())

    @classmethod
    def of(cls, strings: Strings) -> "StringTable":
        table = cls(len(strings))
        table.intern(strings)
        return table

    def __len__(self) -> int:
        return self._size

    def strings(self, first: int = 0) -> Strings:
        """The strings from number `first` on."""
        return Strings.packed(self._data, self._offsets[first : self._size + 1])

    def intern(self, strings: Strings, prefix: bytes = b"") -> Ids:
        """The number of each string, new ones included.

        A `prefix` of up to 8 bytes is read as if it stood before each string. No copy is made for it,
        so the buffer must have that many bytes, of any value, before its first string.
        """
        return self._look_up(strings, prefix, True)

    def find(self, strings: Strings, prefix: bytes = b"") -> Ids:
        """Like `intern`, but a new string is -1."""
        return self._look_up(strings, prefix, False)

    def _look_up(self, strings: Strings, prefix: bytes, insert: bool) -> Ids:
        count, done = len(strings.starts), 0
        ids, scratch = np.empty(count, np.int32), np.empty(_SCRATCH, np.uint64)
        while True:
            done, self._size = _probe(
                strings.data, strings.starts, strings.ends, int.from_bytes(prefix, "little"), len(prefix),
                self._slots, self._keys, self._offsets, self._data, self._size,
                insert, done, scratch, ids,
            )  # fmt: skip
            if insert:
                self.nbytes = self._offsets.item(self._size) + 48 * self._size
            if done == count:
                return ids
            if 2 * self._size == len(self._keys):
                likely = 1 << min((count - done) // 8, 2**16).bit_length()  # Spares the first few steps.
                self._make_room(max(likely, self._size * (4 if self._size < 2**17 else 2)))
            needed = self._offsets[self._size] + strings.ends[done] - strings.starts[done] + len(prefix)
            self._data = grown(self._data, needed + PADDING, zeros=False)

    def _make_room(self, capacity: int) -> None:
        if capacity > _MOST_STRINGS:
            raise ValueError(f"More than {_MOST_STRINGS:,} distinct terms. Use shorter n-grams.")
        self._keys = grown(self._keys, 2 * capacity, zeros=False)
        self._offsets = grown(self._offsets, capacity + 1, zeros=False)
        self._data = grown(self._data, 12 * capacity + PADDING, zeros=False)
        self._slots: Ids = new_array(((4 if capacity < _LARGE else 2) * capacity,), np.int32, zeros=False)
        self._slots.fill(-1)
        _fill_slots(self._keys, self._size, self._slots)


@step
def _home(low: Word, high: Word, slots: Ids) -> Word:
    """The slot where the search for a key starts."""
    return folded_product(low ^ _MIX, high ^ _STIR) & np.uint64(len(slots) - 1)


@step
def _digest(data: Bytes, start: int, length: int) -> Word:
    """A hash of all but the first word of a long string."""
    digest, at = np.uint64(length), start + 8
    while True:
        digest = (digest ^ load_word(data, at)) * _MIX
        digest ^= digest >> np.uint64(29)
        at += 8
        if at >= start + length - 8:
            break
    digest = (digest ^ load_word(data, start + length - 8)) * _STIR
    return digest ^ digest >> np.uint64(32)


@step
def _same_tail(data: Bytes, start: int, length: int, stored: Bytes, first: int, last: int) -> bool:
    """Whether two long strings agree after their first word."""
    if last - first != length:
        return False
    difference = load_word(data, start + length - 8) ^ load_word(stored, last - 8)
    difference |= load_word(data, start + 8) ^ load_word(stored, first + 8)
    at = 16
    while at < length - 8:
        difference |= load_word(data, start + at) ^ load_word(stored, first + at)
        at += 8
    return not difference


@lean_kernel
def _probe(
    data: Bytes, starts: Offsets, ends: Offsets, prefix: int, prefix_length: int,
    slots: Ids, keys: Keys, offsets: Offsets, stored: Bytes, size: int,
    insert: bool, done: int, scratch: Keys, ids: Ids,
) -> tuple[int, int]:  # fmt: skip
    """Fill `ids` from `done` on, until the table is full. Return how far it got, and the table's size.

    Most strings are short and in their home slot. Passes without a branch settle those, and list the others.
    """
    after_prefix, last_slot = ~LOW_BYTES[prefix_length], np.uint64(len(slots) - 1)
    for first in range(done, len(starts), _GROUP):
        count, long, unsettled = min(_GROUP, len(starts) - first), 0, 0
        for k in range(count):
            start = starts[np.uint64(first + k)] - prefix_length
            length = np.uint64(min(ends[np.uint64(first + k)] - start, _SHORT + 1))
            low = (load_word(data, start) & after_prefix | np.uint64(prefix)) & _LOW_MASKS[length]
            high = load_word(data, start + 8) & _HIGH_MASKS[length] | length << np.uint64(56)
            slot = _home(low, high, slots)
            scratch[_LOWS + k], scratch[_HIGHS + k], scratch[_HOMES + k] = low, high, slot
            prefetch(slots, slot)
            scratch[np.uint64(_LISTED + long)] = k
            long += bool(length > _SHORT)
        for listed in range(long):
            which = np.uint32(scratch[_LISTED + listed])
            start = starts[np.uint64(first + which)] - prefix_length
            high = scratch[_HIGHS + which] = (
                _digest(data, start, ends[np.uint64(first + which)] - start) | _LONG
            )
            slot = scratch[_HOMES + which] = _home(scratch[_LOWS + which], high, slots)
            prefetch(slots, slot)
        for k in range(count):
            found = ids[np.uint64(first + k)] = max(slots[scratch[_HOMES + k]], 0)
            prefetch(keys, 2 * found)
        for listed in range(long):
            prefetch(stored, offsets[np.uint32(ids[np.uint64(first) + scratch[_LISTED + listed]])] + 8)
        for k in range(count):
            key, high = 2 * np.uint32(ids[np.uint64(first + k)]), scratch[_HIGHS + k]
            scratch[np.uint64(_LISTED + unsettled)] = k
            unsettled += (keys[key] ^ scratch[_LOWS + k] | keys[key + 1] ^ high | high >> np.uint64(63)) != 0
        for listed in range(unsettled):
            which = np.uint32(scratch[_LISTED + listed])
            low, high, slot = scratch[_LOWS + which], scratch[_HIGHS + which], scratch[_HOMES + which]
            string = np.uint64(first + which)
            found = slots[slot]
            while found >= 0:
                if not (keys[2 * found] ^ low | keys[2 * found + 1] ^ high):
                    if high < _LONG:
                        break
                    start = starts[string] - prefix_length
                    if _same_tail(
                        data, start, ends[string] - start, stored, offsets[found], offsets[found + 1]
                    ):
                        break
                slot = (slot + np.uint64(1)) & last_slot
                found = slots[slot]
            if found < 0 and insert:
                start, at = starts[string] - prefix_length, offsets[size]
                length = ends[string] - start
                if 2 * size == len(keys) or at + length + PADDING > len(stored):
                    return first + int(which), size
                copy_bytes(data, start, length, stored, at)
                store_word(stored, at, low)
                keys[2 * size], keys[2 * size + 1], offsets[size + 1] = low, high, at + length
                found = slots[slot] = size
                size += 1
            ids[string] = found
    return len(starts), size


@lean_kernel
def _fill_slots(keys: Keys, size: int, slots: Ids) -> None:
    """Early strings go in first, so the frequent ones stay in their home slots."""
    last_slot = np.uint64(len(slots) - 1)
    for number in range(size):
        ahead = min(number + 16, size - 1)
        prefetch(slots, _home(keys[2 * ahead], keys[2 * ahead + 1], slots))
        slot = _home(keys[2 * number], keys[2 * number + 1], slots)
        while slots[slot] >= 0:
            slot = (slot + np.uint64(1)) & last_slot
        slots[slot] = number
