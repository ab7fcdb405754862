"""Groups of rows that are joined by cosines of at least a threshold, exactly.

Sparse rows use prefix filtering (Bayardo, Ma and Srikant, 2007). Put each row's terms rarest first, and call
the length of a row from a term onwards that term's rest. A cosine is at most the product of the two rests at
the first shared term. So only terms whose rest reaches the threshold are listed, and their lists are short.
"""

from itertools import pairwise
from queue import SimpleQueue
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from termspace.engine.linalg.products import csr_arrays
from termspace.engine.runtime.compiler import lean_kernel, step, vector_kernel
from termspace.engine.runtime.threads import map_threads, row_blocks, thread_count
from termspace.engine.search.dense_rows import any_above, blas_error, dot
from termspace.engine.search.prefix_lists import rarity_ranks
from termspace.engine.search.ranking import ROUNDING
from termspace.engine.sparse.vectors import copies, stacked, tiles, unit_rows
from termspace.support.arrays import Bytes, Doubles, Floats, Ids, Int64s, Offsets

Row = int | np.int64

_FULL = 254  # A length of 1 in a sketch.
_WORK_PER_BLOCK = 1 << 28  # Bytes of sketches compared.


def duplicate_groups(vectors: Any, threshold: float, n_jobs: int | None) -> list[list[int]]:
    """The groups of two rows or more, largest first and then by first row. A zero row is in none."""
    if vectors.shape[0] < 2:
        return []
    vectors, dense = unit_rows(vectors), isinstance(vectors, np.ndarray)
    if not dense:
        vectors = _rarest_first(vectors, n_jobs)
    numbers, firsts = copies(vectors)
    vectors = vectors[firsts]
    bar = max(threshold - ROUNDING, ROUNDING)
    roots = _join_dense(vectors, bar) if dense else _join_sparse(vectors, bar, n_jobs)
    filled = vectors.any(axis=1) if dense else np.diff(vectors.indptr) > 0
    labels = roots[numbers]
    sizes = np.bincount(labels)[labels]
    rows = np.flatnonzero((sizes > 1) & filled[numbers])
    rows = rows[np.lexsort((labels[rows], -sizes[rows]))]
    cuts, members = np.flatnonzero(np.diff(labels[rows], prepend=-1, append=-1)).tolist(), rows.tolist()
    return [members[start:stop] for start, stop in pairwise(cuts)]


def _rarest_first(matrix: Any, n_jobs: int | None) -> Any:
    """The same rows without their zeros, sorted, in columns that are numbered from the rarest."""
    ranks = rarity_ranks(matrix)

    def arrange(rows: tuple[int, int]) -> Any:
        block = matrix[rows[0] : rows[1]]
        block = csr_array((block.data.copy(), ranks[block.indices], block.indptr.copy()), shape=block.shape)
        block.eliminate_zeros()
        block.sort_indices()
        return block

    return stacked(map_threads(arrange, row_blocks(matrix.indptr, 1 << 18), n_jobs))


def _join_dense(vectors: Floats, bar: float) -> Ids:
    parents = np.arange(len(vectors), dtype=np.int32)
    for row, column, tile in tiles(vectors, vectors, upper=True):
        _join_tile(tile, row, column, vectors, bar, parents)
    return _roots([parents])


def _join_sparse(matrix: Any, bar: float, n_jobs: int | None) -> Ids:
    arrays = indptr, indices, _ = csr_arrays(matrix)
    height = matrix.shape[0]
    width = 1 << int(np.ceil(np.log2(max(32, 3 * matrix.nnz / height))))
    rests, sketches = np.empty(matrix.nnz, np.float32), np.empty((height, width), np.uint8)
    for first, last in row_blocks(indptr, 1 << 22):
        _measure(*arrays, first, last, np.zeros(width), rests, sketches)

    # The lists lie end to end, each with its largest rests first. A row meets those before it in a list.
    prefixes = np.flatnonzero(rests >= bar)
    owners = np.searchsorted(indptr, prefixes, "right") - 1
    order = np.argsort((indices[prefixes].astype(np.int64) << 32) - rests[prefixes].view(np.int32))
    ends = np.empty_like(order)
    ends[order] = np.arange(len(order))
    sizes = np.bincount(indices[prefixes])
    starts = (np.cumsum(sizes) - sizes)[indices[prefixes]]
    spans = np.searchsorted(owners, np.arange(height + 1))
    lists = spans, starts, ends, owners[order].astype(np.int32), rests[prefixes][order]
    skips = np.arange(1, len(order) + 1)

    # Rows are processed list by list, so that the sketches they meet are in the cache.
    turns = np.flatnonzero(np.diff(spans))
    turns = turns[np.argsort(ends[spans[turns]])]
    work = np.cumsum(np.bincount(owners, 1 + ends - starts, height)[turns], dtype=np.int64)
    blocks = row_blocks(np.append(0, work), _WORK_PER_BLOCK // width)
    forests = [np.arange(height, dtype=np.int32) for _ in range(min(len(blocks), thread_count(n_jobs)))]
    idle: SimpleQueue[tuple[Ids, Ids]] = SimpleQueue()
    for parents in forests:
        idle.put((parents, np.full(height, -1, np.int32)))

    def join(block: tuple[int, int]) -> None:
        workspace = idle.get()
        _join_listed(turns[block[0] : block[1]], *lists, skips, sketches, *arrays, bar, *workspace)
        idle.put(workspace)

    map_threads(join, blocks, len(forests))
    return _roots(forests)


def _roots(forests: list[Ids]) -> Ids:
    """The first row of each row's group, when all the forests are joined."""
    for parents in reversed(forests):
        _graft(parents, forests[0])
    return forests[0]


@step
def _root(parents: Ids, row: Row) -> Row:
    while parents[row] != row:
        parents[row] = parents[parents[row]]
        row = parents[row]
    return row


@step
def _unite(parents: Ids, one: Row, other: Row) -> None:
    one, other = _root(parents, one), _root(parents, other)
    parents[max(one, other)] = min(one, other)


@lean_kernel
def _graft(source: Ids, parents: Ids) -> None:
    for row in range(len(parents)):
        _unite(parents, row, np.int64(source[row]))
        parents[row] = _root(parents, row)


@vector_kernel
def _join_tile(tile: Floats, row: int, column: int, vectors: Floats, bar: float, parents: Ids) -> None:
    rough_bar = np.float32(bar - blas_error(vectors.shape[1]))
    for one in range(row, row + len(tile)):
        rough = tile[one - row]
        for base in range(0, len(rough), 64):
            if any_above(rough[base : base + 64], rough_bar):
                for other in range(column + base, column + min(base + 64, len(rough))):
                    if (
                        rough[other - column] > rough_bar
                        and _root(parents, one) != _root(parents, other)
                        and dot(vectors[one], vectors[other]) >= bar
                    ):
                        _unite(parents, one, other)


@lean_kernel
def _measure(
    indptr: Offsets, indices: Ids, values: Floats, first: int, last: int,
    squares: Doubles, rests: Floats, sketches: Bytes,
) -> None:  # fmt: skip
    """Find the rests, and sketch each row: its terms fall into buckets, whose lengths are rounded up.

    By Cauchy and Schwarz, the dot product of two sketches is at least the cosine of their rows.
    """
    for row in range(first, last):
        total = 0.0
        for at in range(indptr[row + 1] - 1, indptr[row] - 1, -1):
            square = np.float64(values[at]) ** 2
            squares[indices[at] & (len(squares) - 1)] += square
            total += square
            rests[at] = np.sqrt(total) * (1 + ROUNDING)
        for bucket in range(len(squares)):
            sketches[row, bucket] = np.ceil(np.sqrt(squares[bucket]) * _FULL)
            squares[bucket] = 0


@step
def _overlap(sketches: Bytes, one: Row, other: Row) -> int:
    total = np.int32(0)
    for bucket in range(sketches.shape[1]):
        total = np.int32(total + np.int32(sketches[one, bucket]) * np.int32(sketches[other, bucket]))
    return int(total)


@step
def _cosine(indptr: Offsets, indices: Ids, values: Floats, one: Row, other: Row) -> float:
    left, right, total = indptr[one], indptr[other], 0.0
    while left < indptr[one + 1] and right < indptr[other + 1]:
        a, b = indices[left], indices[right]
        total += (a == b) * np.float64(values[left]) * values[right]
        left += a <= b
        right += b <= a
    return total


@lean_kernel
def _join_listed(
    turns: Int64s, spans: Int64s, starts: Offsets, ends: Offsets, members: Ids, rests: Floats,
    skips: Int64s, sketches: Bytes, indptr: Offsets, indices: Ids, values: Floats, bar: float,
    parents: Ids, met: Ids,
) -> None:  # fmt: skip
    """Join each row to its matches before it in the lists.

    The members from a place up to `skips[place]` are known to be in one group, which spares a large group
    its quadratic time. Threads share `skips`: whichever writes last, what it wrote is true.
    """
    least_overlap = int(bar * _FULL * _FULL)
    for row in turns:
        for prefix in range(spans[row], spans[row + 1]):
            at, end = starts[prefix], ends[prefix]
            least_rest = bar / rests[end]
            while at < end and rests[at] >= least_rest:
                other, after = np.int64(members[at]), at + 1
                if met[other] != row and _overlap(sketches, row, other) >= least_overlap:
                    joined = _root(parents, row) == _root(parents, other)
                    if joined or _cosine(indptr, indices, values, row, other) >= bar:
                        _unite(parents, row, other)
                        after = skips[at]
                        while after < end and _root(parents, np.int64(members[after])) == _root(parents, row):
                            after = skips[after]
                        skips[at] = after
                met[other], at = row, after
