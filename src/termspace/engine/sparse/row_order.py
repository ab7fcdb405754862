"""The order of columns: sorting them within each row, and finding the order in which they first come."""

import numpy as np

from termspace.engine.runtime.compiler import lean_kernel
from termspace.engine.runtime.intrinsics import leading_zeros
from termspace.engine.runtime.threads import map_threads, thread_count
from termspace.engine.sparse.counting import Block
from termspace.support.arrays import Array, Flags, Ids, Keys, Offsets

#: Rows are sorted together, about this many entries at a time: they stay in the cache.
_AT_A_TIME = 1 << 13
_MOST_BITS = 11
_DIGITS = 1 << _MOST_BITS
_HALF = np.uint64(32)


def sorted_rows(offsets: Offsets, ids: Ids, counts: Ids, width: int) -> Block:
    """Each row with its ids (all below `width`) ascending, repeats added up and negative ones left out."""
    size = len(ids)
    out_offsets, out = np.empty_like(offsets), np.empty((2, size), np.int32)
    keys, scratch = (
        np.empty((2, size), np.uint64),
        np.empty(size + max(len(offsets), _DIGITS), np.uint32),
    )
    size = _sort_rows(offsets, ids, counts, width.bit_length(), keys, scratch, out_offsets, out)
    return Block(out_offsets, out[0, :size], out[1, :size])


def first_seen(columns: Array, width: int) -> Ids:
    """The distinct columns, in the order in which they first come."""
    if len(columns) > max(1 << 20, 16 * width):  # Each thread first rids a stretch of its repeats.
        stretches = np.array_split(columns, min(thread_count(None), 8))
        columns = np.concatenate(map_threads(lambda stretch: _distinct(stretch, width), stretches, None))
    return _distinct(columns, width)


def _distinct(columns: Array, width: int) -> Ids:
    order = np.empty(width + 1, np.int32)
    return order[: _first_seen(columns, np.zeros(width, np.bool_), order)]


@lean_kernel
def _sort_rows(
    offsets: Offsets, ids: Ids, counts: Ids, id_bits: int,
    keys: Keys, scratch: Array, out_offsets: Offsets, out: Ids,
) -> int:  # fmt: skip
    """A radix sort of many rows at once, by id and last by row: short rows cost no mispredicted branches."""
    row_of, places = scratch[: len(ids)], scratch[len(ids) :]
    size = first = out_offsets[0] = 0
    while first < len(offsets) - 1:
        last, count, source, target = first, 0, keys[0], keys[1]
        while last < len(offsets) - 1 and count < _AT_A_TIME:
            for at in range(offsets[last], offsets[last + 1]):
                item = ids[np.uint64(at)]
                source[np.uint64(count)], row_of[np.uint64(at)] = np.int64(item) << 32 | at, last - first
                count += item >= 0
            last += 1
            out_offsets[last] = count
        passes = -(-max(id_bits, 1) // min(_MOST_BITS, 64 - leading_zeros(count | 15)))
        bits = -(-id_bits // passes)
        for done in range(passes):
            shift, mask = np.uint64(32 + done * bits), np.uint64((1 << bits) - 1)
            for digit in range(1 << bits):
                places[digit] = 0
            for at in range(count):
                places[source[at] >> shift & mask] += 1
            place = 0
            for digit in range(1 << bits):
                place, places[digit] = place + places[digit], place
            for at in range(count):
                key = source[at]
                place = places[key >> shift & mask]
                target[np.uint32(place)], places[key >> shift & mask] = key, place + 1
            source, target = target, source
        for row in range(first, last):
            places[row - first] = out_offsets[row] if row > first else 0
        for at in range(count):
            key = source[at]
            place = places[row_of[np.uint32(key)]]
            target[np.uint32(place)], places[row_of[np.uint32(key)]] = key, place + 1
        start = 0
        for row in range(first, last):
            before, total = -1, 0
            for at in range(start, out_offsets[row + 1]):
                key = target[np.uint64(at)]
                item = int(np.int64(key >> _HALF))
                size += item != before
                total = total * (item == before) + counts[np.uint32(key)]
                out[0, np.uint64(size - 1)], out[1, np.uint64(size - 1)], before = item, total, item
            start, out_offsets[row + 1] = out_offsets[row + 1], size
        first = last
    return size


@lean_kernel
def _first_seen(columns: Array, seen: Flags, order: Ids) -> int:
    count = 0
    for at in range(len(columns)):
        column = order[np.uint64(count)] = np.uint32(columns[at])
        count += not seen[column]
        seen[column] = True
    return count
