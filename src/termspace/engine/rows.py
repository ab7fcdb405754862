"""Rows of integers of unequal length."""

from math import prod
from typing import NamedTuple

import numpy as np

from termspace.engine.arrays import Array, Ids, Offsets
from termspace.engine.compiler import lean_kernel

#: Marks among the ids of words. No n-gram crosses a BREAK, and GLUE joins two words without a space.
BREAK, GLUE = -1, -2
_HUGE_PAGE = 2 << 20


class Rows(NamedTuple):
    """Row i is `ids[offsets[i]:offsets[i + 1]]`."""

    offsets: Offsets
    ids: Ids


def grown(array: Array, size: int, *, zeros: bool = True) -> Array:
    """`array` if it has `size` rows, else a longer copy, whose new rows are `zeros` or anything.

    Mapping small pages would take a third of a short job. So past a small size an array moves at once onto
    huge pages, with room to spare, which costs nothing until it is written.
    """
    if size <= len(array):
        return array
    row = array.itemsize * prod(array.shape[1:])
    nbytes = max(size, 2 * len(array)) * row
    if nbytes < _HUGE_PAGE // 16:
        memory = np.empty(nbytes, np.uint8)
    else:
        nbytes = -(-nbytes // _HUGE_PAGE) * _HUGE_PAGE * (1 if zeros else 2) // row * row
        memory = np.empty(nbytes + _HUGE_PAGE + row, np.uint8)  # NumPy asks for huge pages from 4 MB on.
        memory = memory[-memory.__array_interface__["data"][0] % _HUGE_PAGE :][:nbytes]
    longer = memory.view(array.dtype).reshape(-1, *array.shape[1:])
    longer[: len(array)] = array
    if zeros:
        longer[len(array) :] = 0
    return longer


def has_glue(rows: Rows) -> bool:
    return bool(rows.ids.min(initial=0) == GLUE)


def renumber(rows: Rows, numbers: Ids) -> Rows:
    """Replace each id, in place, by `numbers[id]`. Marks stay."""
    _renumber(rows.ids, numbers)
    return rows


def side_by_side(layers: list[Rows]) -> Rows:
    """Each row of the first layer, followed by the same row of the others."""
    if len(layers) == 1:
        return layers[0]
    offsets = np.add.reduce([layer.offsets for layer in layers])
    ids, cursors = np.empty(offsets[-1], np.int32), offsets[:-1].copy()
    for layer in layers:
        _append_rows(*layer, cursors, ids)
    return Rows(offsets, ids)


@lean_kernel
def _renumber(ids: Ids, numbers: Ids) -> None:
    for at in range(len(ids)):
        if ids[at] >= 0:
            ids[at] = numbers[ids[at]]


@lean_kernel
def _append_rows(offsets: Offsets, ids: Ids, cursors: Offsets, out: Ids) -> None:
    for row in range(len(cursors)):
        start, length, at = offsets[row], offsets[row + 1] - offsets[row], cursors[row]
        for k in range(length):
            out[np.uint64(at + k)] = ids[np.uint64(start + k)]
        cursors[row] += length
