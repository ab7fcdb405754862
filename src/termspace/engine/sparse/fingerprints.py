"""Telling which rows hold the same columns."""

import numpy as np
from scipy.sparse import csr_array

from termspace.engine.runtime.compiler import lean_kernel
from termspace.support.arrays import Ids, Int64s, Keys, Offsets

_MIX, _STIR = np.uint64(0x9E3779B97F4A7C15), np.uint64(0xD6E8FEB86659FD93)


def first_with_same_columns(matrix: csr_array) -> Int64s:
    """For each row, the first row with the same columns in any order, by a 64-bit hash."""
    hashes = np.empty(matrix.shape[0], np.uint64)
    _hash_rows(matrix.indptr.astype(np.int64), matrix.indices.astype(np.int32, copy=False), hashes)
    _, firsts, groups = np.unique(hashes, return_index=True, return_inverse=True)
    return np.asarray(firsts[groups], np.int64)


@lean_kernel
def _hash_rows(offsets: Offsets, columns: Ids, hashes: Keys) -> None:
    for row in range(len(hashes)):
        total = np.uint64(0)
        for at in range(offsets[row], offsets[row + 1]):
            mixed = np.uint64(columns[np.uint64(at)] + 1) * _MIX
            mixed = (mixed ^ mixed >> np.uint64(32)) * _STIR
            total += mixed ^ mixed >> np.uint64(29)
        hashes[row] = total
