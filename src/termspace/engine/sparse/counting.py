"""From the ids of terms to rows of counts, and from blocks of such rows to one sparse matrix."""

from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array

from termspace.engine.runtime.compiler import lean_kernel
from termspace.engine.runtime.intrinsics import ahead, prefetch
from termspace.engine.runtime.memory import grown, keep_freed_memory, new_array
from termspace.engine.runtime.threads import map_threads
from termspace.engine.scan.rows import GLUE, Rows
from termspace.engine.sparse.weighting import Weighting
from termspace.engine.strings import Strings
from termspace.engine.strings.ordering import sorted_order
from termspace.support.arrays import Array, Ids, Int64s, Offsets

#: Marks and unknown terms are negative ids, down to GLUE. They have the first cells of the running counts.
_JUNK_CELLS = -GLUE
_SLAB = 1 << 21
_NO_ROOM = np.empty((2, 0), np.int32)
INT32_MAX = 2**31 - 1


class Block(NamedTuple):
    """Consecutive rows of counts, in CSR form. Ids are in the order in which the text has them."""

    offsets: Offsets
    ids: Ids
    counts: Ids
    #: The column of each id, or -1 to leave it out. None: the ids are the columns.
    columns: Ids | None = None

    @property
    def height(self) -> int:
        return len(self.offsets) - 1


class RowCounter:
    """Counts rows of ids, for one thread."""

    def __init__(self) -> None:
        keep_freed_memory()
        self._seen: Ids = np.zeros(0, np.int32)
        self._room: Ids = _NO_ROOM
        self._filled = 0

    def __call__(self, terms: Rows, id_count: int, *, kept: bool) -> Block:
        """Blocks that will be `kept` share large arrays, which the system maps in far fewer, larger pages."""
        most = len(terms.ids) + 1
        if kept and most > self._room.shape[1] and self._filled > _SLAB // 16:
            self._room = new_array((2, max(most, _SLAB)), np.int32, zeros=False)
        elif not kept or most > self._room.shape[1]:
            self._room = np.empty((2, most), np.int32)
        self._seen = grown(self._seen, id_count + _JUNK_CELLS)
        offsets, ids, counts = np.empty(len(terms.offsets), np.int64), self._room[0], self._room[1]
        size = _count_rows(*terms, self._seen, offsets, ids, counts)
        self._room, self._filled = (self._room[:, size:], self._filled + size) if kept else (_NO_ROOM, 0)
        return Block(offsets, ids[:size], counts[:size])

    def release(self) -> None:
        """Let go of the memory of past blocks."""
        self._room, self._filled = _NO_ROOM, 0


def sorted_totals(terms: Strings, totals: Int64s, kinds: Array) -> tuple[Strings, Int64s, Array, Ids]:
    """The terms that some text holds, in code point order; their `totals` as two rows; their kinds.

    Last comes the place among them of each id. Words that were only parts of n-grams have none.
    """
    order, size = sorted_order(terms), len(terms)
    spans, sums = np.empty((2, size), np.int64), np.empty((2, size), np.int64)
    sorted_kinds, ranks = np.empty(size, kinds.dtype), np.empty(size, np.int32)
    size = _ranked_totals(order, terms.starts, terms.ends, totals, kinds, spans, sums, sorted_kinds, ranks)
    return Strings(terms.data, *spans[:, :size]).compact(), sums[:, :size], sorted_kinds[:size], ranks


def assemble(
    blocks: list[Block],
    width: int,
    weighting: Weighting | None = None,
    n_jobs: int | None = 1,
    *,
    lossless: bool = True,
) -> csr_array:
    """One matrix of the blocks' rows: int32 counts, or weights. If `lossless`, no id is left out.

    It empties the list as it goes, so that the blocks and the matrix are not both whole in memory.
    """
    sizes = [len(block.ids) for block in blocks] if lossless else map_threads(_kept_entries, blocks, n_jobs)
    size, height = sum(sizes), sum(block.height for block in blocks)
    index_type = np.int32 if max(size, height, width) <= INT32_MAX else np.int64
    indptr, indices = np.zeros(height + 1, index_type), np.empty(size, index_type)
    values = np.empty(size, np.int32 if weighting is None else weighting.dtype)

    def write(job: tuple[Block, int, int]) -> None:
        block, row, at = job
        offsets, ids, counts, columns = block
        stop = at + len(ids)
        if not lossless and columns is not None:
            offsets, counts = np.empty_like(offsets), np.empty_like(counts)
            stop = at + _place_kept(*block[:3], columns, offsets, indices[at:], counts)
        elif columns is None:
            indices[at:stop] = ids
        else:
            _place(ids, columns, indices[at:])
        np.add(offsets[1:], at, out=indptr[row + 1 : row + len(offsets)], casting="unsafe")
        if weighting is None:
            values[at:stop] = counts[: stop - at]
        else:
            weighting.write(offsets, indices[at:stop], counts, values[at:])

    if len(blocks) == 1:
        write((blocks[0], 0, 0))
    else:
        rows, entries = accumulate([b.height for b in blocks], initial=0), accumulate(sizes, initial=0)
        blocks.reverse()
        map_threads(write, zip((blocks.pop() for _ in sizes), rows, entries, strict=False), n_jobs)
    return as_csr(values, indices, indptr, (height, width))


def as_matrix(block: Block, width: int, weighting: Weighting | None, kind: Any = csr_array) -> Any:
    """`assemble` for one block of columns, without a copy: the matrix takes over its arrays."""
    offsets, ids, values, _ = block
    if weighting is not None:
        values = np.empty(len(ids), weighting.dtype)
        weighting.write(offsets, ids, block.counts, values)
    return as_csr(values, ids, offsets.astype(np.int32), (len(offsets) - 1, width), kind)


def as_csr(
    values: Array, indices: Array, indptr: Array, shape: tuple[int, int], kind: Any = csr_array
) -> Any:
    """Wrap arrays that are known to be right. SciPy's checks take longer than counting a short text."""
    matrix = kind.__new__(kind)
    vars(matrix).update(_EMPTY_MATRIX, data=values, indices=indices, indptr=indptr, _shape=shape)
    return matrix


_EMPTY_MATRIX = vars(csr_array((0, 0)))


def _kept_entries(block: Block) -> int:
    return len(block.ids) if block.columns is None else _count_kept(block.ids, block.columns)


@lean_kernel
def _count_rows(offsets: Offsets, terms: Ids, seen: Ids, out_offsets: Offsets, ids: Ids, counts: Ids) -> int:
    """Every id is written, but the cursor moves on only for a new one: no branch to mispredict."""
    size = out_offsets[0] = 0
    for row in range(len(offsets) - 1):
        for at in range(offsets[row], offsets[row + 1]):
            prefetch(seen, ahead(terms, at) + _JUNK_CELLS)
            term = ids[np.uint64(size)] = terms[np.uint64(at)]
            count = seen[np.uint32(term + _JUNK_CELLS)]
            seen[np.uint32(term + _JUNK_CELLS)] = count + 1
            size += (count == 0) & (term >= 0)
        for at in range(out_offsets[row], size):
            cell = np.uint32(ids[np.uint64(at)] + _JUNK_CELLS)
            counts[np.uint64(at)], seen[cell] = seen[cell], 0
        out_offsets[row + 1] = size
    return size


@lean_kernel
def add_totals(ids: Ids, counts: Ids, totals: Int64s) -> None:
    """Add a block's entries to each term's row of `totals`: its number of texts, and its count."""
    for at in range(len(ids)):
        prefetch(totals, 2 * ahead(ids, at))
        term = np.uint32(ids[at])
        totals[term, 0] += 1
        totals[term, 1] += counts[at]


@lean_kernel
def _ranked_totals(
    order: Ids, starts: Offsets, ends: Offsets, totals: Int64s, kinds: Array,
    spans: Int64s, out: Int64s, out_kinds: Array, ranks: Ids,
) -> int:  # fmt: skip
    count = 0
    for at in range(len(order)):
        coming, term = ahead(order, at, 24), np.uint32(order[at])
        prefetch(totals, 2 * coming)
        prefetch(starts, coming)
        prefetch(kinds, coming)
        prefetch(ranks, coming)
        spans[0, count], spans[1, count] = starts[term], ends[term]
        out[0, count], out[1, count], out_kinds[count] = totals[term, 0], totals[term, 1], kinds[term]
        ranks[term] = count if totals[term, 0] else 0
        count += totals[term, 0] > 0
    return count


@lean_kernel
def _count_kept(ids: Ids, columns: Ids) -> int:
    kept = 0
    for at in range(len(ids)):
        prefetch(columns, ahead(ids, at))
        kept += columns[np.uint32(ids[at])] >= 0
    return kept


@lean_kernel
def _place(ids: Ids, columns: Ids, indices: Array) -> None:
    for at in range(len(ids)):
        prefetch(columns, ahead(ids, at))
        indices[at] = columns[np.uint32(ids[at])]


@lean_kernel
def _place_kept(
    offsets: Offsets,
    ids: Ids,
    counts: Ids,
    columns: Ids,
    out_offsets: Offsets,
    indices: Array,
    out_counts: Ids,
) -> int:
    size = out_offsets[0] = 0
    for row in range(len(offsets) - 1):
        for at in range(offsets[row], offsets[row + 1]):
            prefetch(columns, ahead(ids, at))
            column = columns[np.uint32(ids[np.uint64(at)])]
            if column >= 0:
                indices[np.uint64(size)], out_counts[np.uint64(size)] = column, counts[np.uint64(at)]
                size += 1
        out_offsets[row + 1] = size
    return size


@lean_kernel
def add_at(
    places: Ids,
    df: Int64s,
    counts: Int64s,
    kinds: Array,
    all_df: Int64s,
    all_counts: Int64s,
    all_kinds: Array,
) -> None:
    """Add some terms' totals to those at `places`. Of two kinds the lower stays, whichever came first."""
    for term in range(len(places)):
        place = np.uint32(places[term])
        if df[term]:
            all_kinds[place] = min(all_kinds[place], kinds[term]) if all_df[place] else kinds[term]
        all_df[place] += df[term]
        all_counts[place] += counts[term]
