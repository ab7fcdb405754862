"""Vectors, as a CSR matrix or a dense array: their lengths, their copies and their cosines."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from scipy.sparse import vstack

from termspace.engine.runtime.threads import row_blocks
from termspace.engine.sparse.counting import as_csr
from termspace.support.arrays import Floats, Int64s

_ENTRIES_PER_BLOCK = 1 << 18
_TILE_HEIGHT, _TILE_WIDTH = 256, 8192


def unit_rows(vectors: Any) -> Any:
    """A float32 copy whose rows have length 1, or 0. Each value is rounded only once."""
    dense = isinstance(vectors, np.ndarray)
    values = vectors.ravel() if dense else vectors.data
    indptr = _row_offsets(vectors)
    scaled = np.empty(len(values), np.float32)
    for first, last in row_blocks(indptr, _ENTRIES_PER_BLOCK):
        start, stop = indptr[first], indptr[last]
        block, sizes = values[start:stop].astype(np.float64), np.diff(indptr[first : last + 1])
        lengths = np.sqrt(np.add.reduceat(block * block, indptr[first:last][sizes > 0] - start))
        scaled[start:stop] = block / np.repeat(np.where(lengths, lengths, 1), sizes[sizes > 0])
    if dense:
        return scaled.reshape(vectors.shape)
    return as_csr(scaled, vectors.indices.copy(), vectors.indptr.copy(), vectors.shape)


def stacked(runs: Sequence[Any]) -> Any:
    """Runs of rows, one under another."""
    if len(runs) == 1:
        return runs[0]
    return np.concatenate(runs) if isinstance(runs[0], np.ndarray) else vstack(runs, format="csr")


def copies(vectors: Any) -> tuple[Int64s, Int64s]:
    """Number the distinct rows by first appearance: each row's number, and each number's first row."""
    import pyarrow as pa

    if isinstance(vectors, np.ndarray):
        entries = vectors.reshape(-1, 1)
    else:
        entries = np.column_stack((vectors.indices.astype(np.int32), vectors.data.view(np.int32)))
    offsets = _row_offsets(vectors) * entries.itemsize * entries.shape[1]
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(entries.ravel())]
    rows = pa.Array.from_buffers(pa.large_binary(), vectors.shape[0], buffers)
    numbers = np.from_dlpack(rows.dictionary_encode().indices).astype(np.int64)
    return numbers, np.flatnonzero(np.diff(np.maximum.accumulate(numbers), prepend=-1))


def tiles(left: Floats, right: Floats, *, upper: bool = False) -> Iterator[tuple[int, int, Floats]]:
    """Yield `left @ right.T` in pieces, each after its first row and column.

    `upper` leaves out the pieces below the diagonal. BLAS brings its own threads.
    """
    for row in range(0, len(left), _TILE_HEIGHT):
        for column in range(row if upper else 0, len(right), _TILE_WIDTH):
            yield row, column, left[row : row + _TILE_HEIGHT] @ right[column : column + _TILE_WIDTH].T


def _row_offsets(vectors: Any) -> Int64s:
    if isinstance(vectors, np.ndarray):
        return np.arange(len(vectors) + 1, dtype=np.int64) * int(vectors.shape[1])
    return np.asarray(vectors.indptr, np.int64)
