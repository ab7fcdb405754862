"""Working with the rows of a keywords × terms matrix that is never built."""

from typing import Any

import numpy as np

from termspace.engine.linalg.products import csr_arrays, read_only
from termspace.engine.runtime.compiler import vector_kernel
from termspace.engine.runtime.threads import map_threads, row_blocks
from termspace.support.arrays import Doubles, Floats, Ids, Int64s, Offsets

_WORK_PER_BLOCK = 1 << 23


def measure_rows(
    shares: Any, texts: Any, centre: Floats, hidden: Any, n_jobs: int | None
) -> tuple[Floats, Doubles]:
    """Of `shares @ texts - centre`: the entries where `hidden` has one, and each row's length without them."""
    left, right, pattern = csr_arrays(shares), csr_arrays(texts), csr_arrays(hidden)
    entries, squares = np.empty(hidden.nnz, np.float32), np.empty(shares.shape[0])
    work = np.concatenate([[0], np.diff(right[0])[left[1]].cumsum()])[left[0]]
    work += len(centre) // 8 * np.arange(len(work))
    map_threads(
        lambda rows: _measure(
            rows[0], rows[1], *left, *right, read_only(centre, np.float32), *pattern[:2], entries, squares
        ),
        row_blocks(work, _WORK_PER_BLOCK),
        n_jobs,
    )
    return entries, np.sqrt(squares)


def product_entries(left: Floats, right: Floats, pattern: Any) -> Floats:
    """The entries of `left @ right.T` where the CSR matrix `pattern` has one."""
    indptr, indices, _ = csr_arrays(pattern)
    left, right = read_only(left, np.float32), read_only(right, np.float32)
    entries = np.empty(pattern.nnz, np.float32)
    for first, last in row_blocks(indptr, _WORK_PER_BLOCK // 8):
        _dots(first, last, indptr, indices, left, right, entries)
    return entries


def subtract_product(left: Any, right: Any, out: Floats) -> None:
    """`out -= left @ right`, for two CSR matrices."""
    _subtract(*csr_arrays(left), *csr_arrays(right), out)


@vector_kernel
def _measure(
    first: int, last: int, postings: Int64s, texts: Ids, shares: Floats,
    indptr: Offsets, terms: Ids, weights: Floats, centre: Floats,
    hidden_offsets: Offsets, hidden_terms: Ids, entries: Floats, squares: Doubles,
) -> None:  # fmt: skip
    sums = np.empty(len(centre), np.float32)
    for row in range(first, last):
        for term in range(len(sums)):
            sums[term] = -centre[term]
        for posting in range(postings[row], postings[row + 1]):
            text, share = texts[posting], shares[posting]
            for at in range(np.uint64(indptr[text]), np.uint64(indptr[text + 1])):
                sums[np.uint32(terms[at])] += share * weights[at]
        for at in range(hidden_offsets[row], hidden_offsets[row + 1]):
            entries[at], sums[hidden_terms[at]] = sums[hidden_terms[at]], 0
        total = np.float32(0)
        for term in range(len(sums)):
            total += sums[term] * sums[term]
        squares[row] = total


@vector_kernel
def _dots(
    first: int, last: int, indptr: Offsets, indices: Ids, left: Floats, right: Floats, entries: Floats
) -> None:
    for row in range(first, last):
        for at in range(indptr[row], indptr[row + 1]):
            a, b, total = left[row], right[indices[at]], np.float32(0)
            for axis in range(len(a)):
                total += a[axis] * b[axis]
            entries[at] = total


@vector_kernel
def _subtract(
    indptr: Offsets, terms: Ids, weights: Floats, offsets: Offsets, columns: Ids, values: Floats, out: Floats
) -> None:
    for row in range(len(out)):
        sums = out[row]
        for at in range(indptr[row], indptr[row + 1]):
            term, weight = np.uint32(terms[at]), weights[at]
            for entry in range(np.uint64(offsets[term]), np.uint64(offsets[term + 1])):
                sums[np.uint32(columns[entry])] -= weight * values[entry]
