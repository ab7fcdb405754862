"""Sparse rows times sparse weights, where the result is dense."""

from typing import Any

import numpy as np

from termspace.engine.linalg.products import csr_arrays
from termspace.engine.runtime.compiler import lean_kernel
from termspace.support.arrays import Floats, Ids, Offsets


class SparseWeights:
    """A CSR matrix with sorted rows and no repeated entry, ready to be multiplied by many times."""

    def __init__(self, weights: Any) -> None:
        self._arrays, self._shape = csr_arrays(weights), weights.shape

    def times(self, rows: Any) -> Floats:
        """`rows @ weights`, for CSR rows."""
        if rows.shape[1] != self._shape[0]:
            raise ValueError(f"Cannot multiply rows of shape {rows.shape} by weights of shape {self._shape}.")
        out = np.zeros((rows.shape[0], self._shape[1]), np.float32)
        _multiply(*csr_arrays(rows), *self._arrays, out)
        return out


@lean_kernel
def _multiply(
    indptr: Offsets, indices: Ids, values: Floats, starts: Offsets, columns: Ids, weights: Floats, out: Floats
) -> None:
    for row in range(len(out)):
        sums = out[row]
        for at in range(indptr[row], indptr[row + 1]):
            value, term = values[at], np.uint32(indices[at])
            first, last = np.uint64(starts[term]), np.uint64(starts[term + 1])
            if last - first == len(sums):  # A common term has every column, in order, and this loop is SIMD.
                full = weights[first:last]
                for column in range(len(sums)):
                    sums[column] += value * full[column]
            else:
                for entry in range(first, last):
                    sums[np.uint32(columns[entry])] += value * weights[entry]
