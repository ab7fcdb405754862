"""Vectors, as a CSR matrix or a dense array: their lengths, their copies and their cosines."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from scipy.sparse import vstack

from termspace.engine.sparse.counting import as_csr
from termspace.engine.sparse.weighting import normalize_spans
from termspace.support.arrays import Floats, Int64s

_TILE_HEIGHT, _TILE_WIDTH = 256, 8192


def normalize_rows(vectors: Any, euclidean: bool = True) -> None:
    """Scale each row to length 1, in place. A dense array must be in C order. Rows of zeros stay so."""
    values = vectors if isinstance(vectors, np.ndarray) else vectors.data
    assert values.flags.c_contiguous  # Or reshape would copy.
    normalize_spans(_row_offsets(vectors), values.reshape(-1), euclidean)


def unit_rows(vectors: Any) -> Any:
    """A float32 copy whose rows have length 1, or 0."""
    precision = np.float64 if vectors.dtype == np.float64 else np.float32
    if isinstance(vectors, np.ndarray):
        copy: Any = np.array(vectors, precision, order="C")
    else:
        copy = as_csr(
            vectors.data.astype(precision), vectors.indices.copy(), vectors.indptr.copy(), vectors.shape
        )
    normalize_rows(copy)
    if isinstance(copy, np.ndarray):
        return copy.astype(np.float32, copy=False)
    copy.data = copy.data.astype(np.float32, copy=False)
    return copy


def stacked(blocks: Sequence[Any]) -> Any:
    """Blocks of rows, one under another."""
    if len(blocks) == 1:
        return blocks[0]
    return np.concatenate(blocks) if isinstance(blocks[0], np.ndarray) else vstack(blocks, format="csr")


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
