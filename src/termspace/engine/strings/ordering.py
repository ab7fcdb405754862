"""Sorting strings into code point order, which is the order of their UTF-8, and merging sorted lists."""

import numpy as np

from termspace.engine.runtime.compiler import lean_kernel, step
from termspace.engine.runtime.intrinsics import Word, ahead, leading_zeros, load_word, prefetch, swap_bytes
from termspace.engine.strings import LOW_BYTES, Strings, buffer, copy_bytes
from termspace.support.arrays import Bytes, Ids, Integer, Keys, Offsets

_STRIDE = 7
#: Up to this many strings are left to insertion.
_SMALL = 40
_MOST_BITS = 14


def sorted_order(strings: Strings) -> Ids:
    """The positions of the strings, in code point order."""
    count = len(strings)
    order, places, members = (np.arange(count, dtype=np.int32) for _ in range(3))
    keys, pending = np.empty(count + 1, np.uint64), np.empty((count // _SMALL + 1, 2), np.int32)
    _sort(
        strings.data, strings.starts, strings.ends, order, places, members, np.zeros(count + 1, np.int32),
        keys, np.empty_like(members), np.empty_like(keys), pending, np.empty(1 << _MOST_BITS, np.int32),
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
def _distribute(
    pending: Ids, top: int, members: Ids, keys: Keys, spare_members: Ids, spare_keys: Keys, buckets: Ids
) -> None:
    """Radix sort the first `top` ranges of `pending`, until only small buckets are out of order.

    A digit starts at the first bit in which a range's keys differ, so shared prefixes cost little.
    """
    while top:
        top -= 1
        first, last, differing = np.uint32(pending[top, 0]), np.uint32(pending[top, 1]), np.uint64(0)
        for at in range(first, last):
            differing |= keys[at] ^ keys[first]
        if not differing:
            continue
        bits = min(_MOST_BITS, 64 - leading_zeros(last - first))
        shift, mask = np.uint64(max(0, 64 - leading_zeros(differing) - bits)), np.uint64((1 << bits) - 1)
        for bucket in range(1 << bits):
            buckets[bucket] = 0
        for at in range(first, last):
            spare_keys[at], spare_members[at] = keys[at], members[at]
            buckets[keys[at] >> shift & mask] += 1
        place: Integer = np.int64(first)
        for bucket in range(1 << bits):
            size, buckets[bucket] = np.int64(buckets[bucket]), place
            if size > _SMALL:
                pending[top, 0], pending[top, 1] = place, place + size
                top += 1
            place += size
        for at in range(first, last):
            digit = spare_keys[at] >> shift & mask
            target = np.uint32(buckets[digit])
            keys[target], members[target] = spare_keys[at], spare_members[at]
            buckets[digit] += 1


@step
def _insertion_sort(count: int, members: Ids, heads: Ids, keys: Keys) -> None:
    """Sort the members of each group by their keys."""
    for at in range(count):
        key, string, head, place = keys[at], members[at], heads[at], at
        while (place > head) & (keys[np.uint64(max(place - 1, 0))] > key):
            keys[np.uint64(place)] = keys[np.uint64(place - 1)]
            members[np.uint64(place)] = members[np.uint64(place - 1)]
            place -= 1
        keys[np.uint64(place)], members[np.uint64(place)] = key, string


@step
def _keep_ties(count: int, places: Ids, members: Ids, heads: Ids, keys: Keys) -> int:
    """Move the members that equal a neighbour so far to the front, as new groups. Return their number."""
    kept, head, ties_with_last = 0, 0, False
    for at in range(count):
        goes_on = keys[at] & np.uint64(0xFF) > _STRIDE
        ties_with_next = bool((keys[at] == keys[at + 1]) & (heads[at] == heads[at + 1]) & goes_on)
        head, to = head if ties_with_last else kept, np.uint64(kept)
        places[to], members[to], heads[to] = places[at], members[at], head
        kept, ties_with_last = kept + (ties_with_last | ties_with_next), ties_with_next
    return kept


@lean_kernel
def _sort(
    data: Bytes, starts: Offsets, ends: Offsets, order: Ids, places: Ids, members: Ids, heads: Ids,
    keys: Keys, spare_members: Ids, spare_keys: Keys, pending: Ids, buckets: Ids,
) -> None:  # fmt: skip
    """Each round sorts by seven more bytes the groups of strings that are equal so far.

    Their `members` stand in one list, each with its place in `order` and the first position of its group, its head.
    Most groups are tiny, and loops of their own would end in mispredicted branches.
    """
    count, depth = len(order), 0
    while count:
        heads[count], top = count, 0
        for at in range(count):
            prefetch(starts, ahead(members, at, 32))
            prefetch(data, starts[np.uint32(ahead(members, at, 16))] + depth)
            string = np.uint32(members[at])
            keys[at] = _sort_key(data, starts[string] + depth, ends[string])
            if (heads[at + 1] != heads[at]) & (at - heads[at] >= _SMALL):
                pending[top, 0], pending[top, 1] = heads[at], at + 1
                top += 1
        _distribute(pending, top, members, keys, spare_members, spare_keys, buckets)
        _insertion_sort(count, members, heads, keys)
        for at in range(count):
            order[np.uint32(places[at])] = members[at]
        count, depth = _keep_ties(count, places, members, heads, keys), depth + _STRIDE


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
