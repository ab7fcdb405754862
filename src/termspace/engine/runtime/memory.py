"""Arrays that grow, at little cost in time and in peak memory."""

import mmap
from contextlib import suppress
from functools import cache
from math import prod
from typing import Any

import numpy as np

from termspace.support.arrays import Array

#: A larger array has pages of its own. A thread's heap would keep them after it is outgrown.
_HEAP_BYTES = 4 << 20


@cache
def keep_freed_memory() -> None:
    """glibc hands freed arrays straight back to the system until it has seen a large one freed (mallopt(3)).

    Mapping them again for each batch takes a quarter of a short job. This one is never written, so it is free.
    """
    np.empty(31 << 20, np.uint8)


def new_array(shape: tuple[int, ...], dtype: Any, *, zeros: bool) -> Array:
    """An array of `zeros` or of anything. If it is large, the system gets it back as soon as it is dropped."""
    nbytes = prod(shape) * np.dtype(dtype).itemsize
    if nbytes <= _HEAP_BYTES:
        return np.zeros(shape, dtype) if zeros else np.empty(shape, dtype)
    pages = mmap.mmap(-1, nbytes, access=mmap.ACCESS_COPY)  # Zeros, which take no room until written.
    with suppress(AttributeError, OSError):  # Only Linux has huge pages.
        pages.madvise(mmap.MADV_HUGEPAGE)
    return np.frombuffer(pages, dtype).reshape(shape)


def grown(array: Array, size: int, *, zeros: bool = True) -> Array:
    """`array` if it has `size` rows, else a longer copy."""
    if size <= len(array):
        return array
    longer = new_array((max(size, 2 * len(array)), *array.shape[1:]), array.dtype, zeros=zeros)
    longer[: len(array)] = array
    return longer
