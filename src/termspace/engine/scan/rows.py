"""Rows of integers of unequal length."""

from functools import reduce
from typing import NamedTuple

import numpy as np

from termspace.engine.runtime.compiler import lean_kernel, python_kernel
from termspace.engine.runtime.intrinsics import ahead, prefetch
from termspace.engine.strings import offsets_of
from termspace.support.arrays import Flags, Ids, Offsets

#: Marks among the ids of words; `Tokens` says what each means. GAP is also the id of an unknown word.
GAP, END, PAUSE, ALSO, GLUE = -1, -2, -3, -4, -5


class Rows(NamedTuple):
    """Row i is `ids[offsets[i]:offsets[i + 1]]`."""

    offsets: Offsets
    ids: Ids


def has_glue(rows: Rows) -> bool:
    return _lowest(rows.ids) == GLUE


def rows_with_glue(rows: Rows) -> Rows:
    """A copy in which all other rows are empty."""
    offsets, ids = np.empty_like(rows.offsets), np.empty_like(rows.ids)
    return Rows(offsets, ids[: _rows_with_glue(*rows, offsets, ids)])


def renumber(rows: Rows, numbers: Ids) -> Rows:
    """Replace each id, in place, by `numbers[id]`. Marks stay."""
    renumber_into(rows.ids, numbers, rows.ids)
    return rows


def without(rows: Rows, unwanted: Flags) -> Rows:
    return Rows(offsets_of(~unwanted)[rows.offsets], rows.ids[~unwanted])


def needless_readings(ids: Ids) -> Flags:
    """Each ALSO, with the id after it, that adds nothing: the word was removed, or is there already."""
    needless = np.zeros(len(ids), np.bool_)
    _needless_readings(ids, needless)
    return needless


def side_by_side(layers: list[Rows]) -> Rows:
    """Each row of the first layer, followed by the same row of the others."""
    if len(layers) == 1:
        return layers[0]
    offsets = reduce(np.add, [layer.offsets for layer in layers])
    ids, cursors = np.empty(offsets[-1], np.int32), offsets[:-1].copy()
    for layer in layers:
        _append_rows(*layer, cursors, ids)
    return Rows(offsets, ids)


@lean_kernel
def _rows_with_glue(offsets: Offsets, ids: Ids, out_offsets: Offsets, out: Ids) -> int:
    size = glue = out_offsets[0] = 0
    for row in range(len(offsets) - 1):
        glue = max(glue, offsets[row])
        while glue < len(ids) and ids[np.uint64(glue)] != GLUE:
            glue += 1
        if glue < offsets[row + 1]:
            for at in range(offsets[row], offsets[row + 1]):
                out[np.uint64(size)] = ids[np.uint64(at)]
                size += 1
        out_offsets[row + 1] = size
    return size


@lean_kernel
def renumber_into(ids: Ids, numbers: Ids, out: Ids) -> None:
    """Write `numbers[id]` for each id, and each mark as it is."""
    for at in range(len(ids)):
        item = ids[at]
        if len(numbers):
            prefetch(numbers, ahead(ids, at))
            item = numbers[np.uint32(max(item, 0))] & ~(item >> 31) | min(item, 0)  # Marks come at random.
        out[at] = item


@python_kernel
def _lowest(ids: Ids) -> int:
    lowest = np.int32(0)
    for at in range(len(ids)):
        lowest = min(lowest, ids[at])
    return int(lowest)


@lean_kernel
def _needless_readings(ids: Ids, needless: Flags) -> None:
    word = 0
    for at in range(1, len(ids)):
        if ids[at - 1] == ALSO:
            found = ids[at] < 0
            for earlier in range(word, at - 1, 2):
                found |= ids[earlier] == ids[at]
            needless[at - 1] = needless[at] = found
        elif ids[at] != ALSO:
            word = at


@lean_kernel
def _append_rows(offsets: Offsets, ids: Ids, cursors: Offsets, out: Ids) -> None:
    for row in range(len(cursors)):
        start, length, at = offsets[row], offsets[row + 1] - offsets[row], cursors[row]
        for k in range(length):
            out[np.uint64(at + k)] = ids[np.uint64(start + k)]
        cursors[row] += length
