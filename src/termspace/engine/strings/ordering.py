"""Sorting strings into code point order, which is the order of their UTF-8, and merging sorted lists."""

import numpy as np

from termspace.engine.runtime.compiler import lean_kernel, step
from termspace.engine.runtime.intrinsics import Word, leading_zeros, load_word, prefetch, swap_bytes
from termspace.engine.strings import LOW_BYTES, Strings, buffer, copy_bytes
from termspace.support.arrays import Bytes, Ids, Integer, Keys, Offsets

_STRIDE = 7
_SMALL = 24
_MOST_BITS = 11
#: Among many strings, those of a range this small are prefetched: ties will need them, a few at a time.
_MANY, _CACHED = 1 << 17, 1 << 10
#: What a pending range needs first.
_NOTHING, _KEYS, _PREFETCH = range(3)


def sorted_order(strings: Strings) -> Ids:
    """The positions of the strings, in code point order."""
    count = len(strings)
    order, keys = np.arange(count, dtype=np.int32), np.empty(count, np.uint64)
    pending, buckets = np.empty((count // 2 + 1, 4), np.int32), np.empty(1 << _MOST_BITS, np.int32)
    _sort(
        strings.data, strings.starts, strings.ends,
        order, keys, np.empty_like(order), np.empty_like(keys), pending, buckets,
    )  # fmt: skip
    return order


def union(left: Strings, right: Strings) -> tuple[Strings, Ids, Ids]:
    """Merge two sorted lists of distinct strings, and say where each string of each went."""
    data, offsets = buffer(left.size + right.size), np.empty(len(left) + len(right) + 1, np.int64)
    left_places, right_places = np.empty(len(left), np.int32), np.empty(len(right), np.int32)
    count = _merge(
        left.data, left.starts, left.ends, right.data, right.starts, right.ends,
        data, offsets, left_places, right_places,
    )  # fmt: skip
    return Strings.packed(data, offsets[: count + 1]), left_places, right_places


@step
def _sort_key(data: Bytes, start: int, end: int) -> Word:
    """Seven bytes, most significant first, then how many are left; 8 means that the string goes on."""
    left = min(end - start, _STRIDE + 1)
    return swap_bytes(load_word(data, start) & LOW_BYTES[np.uint64(min(left, _STRIDE))]) | np.uint64(left)


@step
def _push(pending: Ids, top: int, first: Integer, last: Integer, depth: int, needs: int) -> int:
    pending[top, 0], pending[top, 1], pending[top, 2], pending[top, 3] = first, last, depth, needs
    return top + 1


@lean_kernel
def _sort(
    data: Bytes, starts: Offsets, ends: Offsets,
    order: Ids, keys: Keys, spare_order: Ids, spare_keys: Keys, pending: Ids, buckets: Ids,
) -> None:  # fmt: skip
    """A radix sort from the first bit in which a range's keys differ, so shared prefixes cost little."""
    top = _push(pending, 0, 0, len(order), 0, _KEYS)
    while top:
        top -= 1
        first, last, depth = np.uint32(pending[top, 0]), np.uint32(pending[top, 1]), pending[top, 2]
        if pending[top, 3] == _PREFETCH:
            for at in range(first, last):
                prefetch(starts, order[at])
            for at in range(first, last):
                prefetch(data, starts[order[at]] + depth)
        if pending[top, 3] == _KEYS:
            for at in range(first, last):
                keys[at] = _sort_key(data, starts[order[at]] + depth, ends[order[at]])
        differing = np.uint64(0)
        if last - first > _SMALL:
            for at in range(first, last):
                differing |= keys[at] ^ keys[first]
        if differing:
            bits = min(_MOST_BITS, 64 - leading_zeros(last - first))
            shift, mask = np.uint64(max(0, 64 - leading_zeros(differing) - bits)), np.uint64((1 << bits) - 1)
            for bucket in range(1 << bits):
                buckets[bucket] = 0
            for at in range(first, last):
                spare_keys[at], spare_order[at] = keys[at], order[at]
                buckets[keys[at] >> shift & mask] += 1
            place: Integer = np.int64(first)
            for bucket in range(1 << bits):
                size = np.int64(buckets[bucket])
                buckets[bucket] = place
                if size > 1:
                    fetches = len(order) > _MANY and size <= _CACHED < last - first
                    top = _push(pending, top, place, place + size, depth, _PREFETCH if fetches else _NOTHING)
                place += size
            for at in range(first, last):
                digit = spare_keys[at] >> shift & mask
                target = np.uint32(buckets[digit])
                keys[target], order[target] = spare_keys[at], spare_order[at]
                buckets[digit] += 1
            continue
        for at in range(first + 1, last):
            key, string, place = keys[at], order[at], at
            while place > first and keys[np.uint64(place - 1)] > key:
                keys[np.uint64(place)] = keys[np.uint64(place - 1)]
                order[np.uint64(place)] = order[np.uint64(place - 1)]
                place -= 1
            keys[np.uint64(place)], order[np.uint64(place)] = key, string
        tie: Integer = np.int64(first)
        for at in range(first + 1, last + 1):
            if at == last or keys[at] != keys[tie]:
                if at - tie > 1 and keys[tie] & np.uint64(0xFF) > _STRIDE:
                    top = _push(pending, top, tie, at, depth + _STRIDE, _KEYS)
                tie = at


@lean_kernel
def _merge(
    left: Bytes, left_starts: Offsets, left_ends: Offsets,
    right: Bytes, right_starts: Offsets, right_ends: Offsets,
    data: Bytes, offsets: Offsets, left_places: Ids, right_places: Ids,
) -> int:  # fmt: skip
    a = b = count = offsets[0] = 0
    while a < len(left_starts) or b < len(right_starts):
        take_left, take_right = a < len(left_starts), b < len(right_starts)
        depth = 0
        while take_left and take_right:
            left_key = _sort_key(left, left_starts[a] + depth, left_ends[a])
            right_key = _sort_key(right, right_starts[b] + depth, right_ends[b])
            take_left, take_right = bool(left_key <= right_key), bool(right_key <= left_key)
            if left_key & np.uint64(0xFF) <= _STRIDE:
                break
            depth += _STRIDE
        if take_left:
            length = left_ends[a] - left_starts[a]
            copy_bytes(left, left_starts[a], length, data, offsets[count])
            left_places[a] = count
            a += 1
        else:
            length = right_ends[b] - right_starts[b]
            copy_bytes(right, right_starts[b], length, data, offsets[count])
        if take_right:
            right_places[b] = count
            b += 1
        offsets[count + 1] = offsets[count] + length
        count += 1
    return count
