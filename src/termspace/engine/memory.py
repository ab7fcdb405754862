"""Arrays that grow, at little cost in time and in peak memory."""

import mmap

#: A larger array has pages of its own. A thread's heap would keep them after it is outgrown.
from contextlib import suppress
from math import prod

import numpy as np

from termspace.engine.arrays import Array

_HEAP_BYTES = 8 << 20

# glibc hands freed arrays straight back to the system until it has seen a large one freed, and mapping them
# again for each batch takes a quarter of a short job. This one is never written, and so costs nothing.
np.empty(31 << 20, np.uint8)


def grown(array: Array, size: int, *, zeros: bool = True) -> Array:
    """`array` if it has `size` rows, else a longer copy, whose new rows are `zeros` or anything."""
    if size <= len(array):
        return array
    shape = max(size, 2 * len(array)), *array.shape[1:]
    nbytes = prod(shape) * array.itemsize
    if nbytes <= _HEAP_BYTES:
        longer = np.zeros(shape, array.dtype) if zeros else np.empty(shape, array.dtype)
    else:
        pages = mmap.mmap(-1, nbytes, access=mmap.ACCESS_COPY)  # Zeros, which take no room until written.
        with suppress(AttributeError, OSError):  # Only Linux has huge pages.
            pages.madvise(mmap.MADV_HUGEPAGE)
        longer = np.frombuffer(pages, array.dtype).reshape(shape)
    longer[: len(array)] = array
    return longer
