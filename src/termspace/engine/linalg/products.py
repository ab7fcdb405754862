"""A sparse matrix times a dense one, on several cores."""

from typing import Any

import numpy as np

from termspace.engine.runtime.compiler import vector_kernel
from termspace.engine.runtime.simd import LANES, aligned_zeros, sum_lanes
from termspace.engine.runtime.threads import map_threads, row_blocks
from termspace.support.arrays import Array, Floats, Ids, Int64s, Offsets

_PRODUCTS_PER_BLOCK = 1 << 23


def read_only(array: Array, dtype: type) -> Array:
    """A contiguous read-only view, so that mapped and ordinary arrays share one compiled kernel."""
    view: Array = np.ascontiguousarray(array, dtype).view()
    view.flags.writeable = False
    return view


def csr_arrays(matrix: Any) -> tuple[Int64s, Ids, Floats]:
    """The row offsets, columns and values of a CSR matrix, in the types that kernels take."""
    return (
        read_only(matrix.indptr, np.int64),
        read_only(matrix.indices, np.int32),
        read_only(matrix.data, np.float32),
    )


@vector_kernel
def _multiply_rows(indptr: Offsets, indices: Ids, values: Floats, dense: Floats, out: Floats) -> None:
    for row in range(len(out)):
        sums = out[row]
        at, stop = indptr[row], indptr[row + 1]
        if len(sums) == LANES:
            sum_lanes(indices[at:stop], values[at:stop], dense, sums)
            continue
        while at + 4 <= stop:  # Four entries a pass: the sums are loaded and stored a quarter as often.
            a, b = dense[indices[at]], dense[indices[at + 1]]
            c, d = dense[indices[at + 2]], dense[indices[at + 3]]
            p, q, r, s = values[at], values[at + 1], values[at + 2], values[at + 3]
            for column in range(len(sums)):
                sums[column] += p * a[column] + q * b[column] + r * c[column] + s * d[column]
            at += 4
        for rest in range(at, stop):
            a, p = dense[indices[rest]], values[rest]
            for column in range(len(sums)):
                sums[column] += p * a[column]


def sparse_times_dense(matrix: Any, dense: Array, n_jobs: int | None = None) -> Floats:
    """Return `matrix @ dense` in float32, for a CSR matrix whose rows need not be sorted.

    `dense` has a row for each column of `matrix`, and is copied unless it is float32 in C order.
    A row of the result depends on that row of `matrix` alone, whatever the threads or the other rows.
    """
    if matrix.format != "csr" or dense.ndim != 2 or matrix.shape[1] != len(dense):
        raise ValueError(
            f"Cannot multiply a {matrix.format} matrix of shape {matrix.shape} by an array of shape "
            f"{dense.shape}: pass a CSR matrix, and an array with a row for each of its columns."
        )
    indptr, indices, values = csr_arrays(matrix)
    dense = read_only(dense, np.float32)
    out = aligned_zeros(matrix.shape[0], dense.shape[1])

    def multiply(block: tuple[int, int]) -> None:
        start, stop = block
        _multiply_rows(indptr[start : stop + 1], indices, values, dense, out[start:stop])

    map_threads(multiply, row_blocks(indptr, 1 + _PRODUCTS_PER_BLOCK // max(LANES, dense.shape[1])), n_jobs)
    return out


def chained_product(outer: Any, inner: Any, dense: Floats, n_jobs: int | None) -> Floats:
    """`outer @ inner @ dense` for two CSR matrices, a few columns at a time, so that those stay in the cache."""
    out = np.empty((outer.shape[0], dense.shape[1]), np.float32)

    def multiply(first: int) -> None:
        columns = dense[:, first : first + LANES]
        panel, width = aligned_zeros(len(dense), LANES), columns.shape[1]
        panel[:, :width] = columns
        product = sparse_times_dense(outer, sparse_times_dense(inner, panel, 1), 1)
        out[:, first : first + LANES] = product[:, :width]

    is_small = (outer.nnz + inner.nnz) * dense.shape[1] < _PRODUCTS_PER_BLOCK
    map_threads(multiply, range(0, dense.shape[1], LANES), 1 if is_small else n_jobs)
    return out
