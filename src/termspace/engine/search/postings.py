"""Sparse vectors arranged by term, to find the highest dot products with a query exactly.

A rare term has a posting list. A common one has a byte for every row, its weight rounded up, which SIMD adds
thirty times faster than a posting. The two give a close upper bound of each score, and only the rows that
it cannot rule out are scored exactly. Weights must not be negative.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csc_array, csr_array

from termspace.engine.linalg.products import csr_arrays, read_only
from termspace.engine.runtime.compiler import lean_kernel, step
from termspace.engine.runtime.intrinsics import BLOCK, Word, bytes_between, sums_above, trailing_zeros
from termspace.engine.runtime.threads import map_threads, row_blocks
from termspace.engine.search.ranking import ScoreKeys, offer, score_to_reach
from termspace.support.arrays import Array, Bytes, Doubles, Flags, Floats, Ids, Int64s, Integer, Offsets
from termspace.support.sharing import cached_property

_COMMON = 12  # A term is common in more than one row in this many.
_TOP_LEVEL = 254
MARGIN = 1e-3  # More than the error of a bound that is summed in float32, as a share of it.
STRIP = 8192  # Rows whose bounds fit the first-level cache.
_ENTRIES_PER_CALL = 1 << 21


class PostingArrays(NamedTuple):
    """Term t is either `rows` and `weights` from `starts[t]` to `starts[t + 1]`, or common."""

    starts: Offsets
    rows: Ids
    weights: Floats
    places: Ids  # each term's place among the common ones, or -1
    table: Floats  # rows × common terms: the weights
    levels: Bytes  # common terms × rows: the weights in units, rounded up
    units: Floats


class QueryTerms(NamedTuple):
    """Query i has the entries from `offsets[i]` to `offsets[i + 1]`. A term comes once; -1 is an unknown one."""

    offsets: Offsets
    terms: Ids
    factors: Floats


class Scratch(NamedTuple):
    """One thread's room. Kernels leave `sums` and `bounds` zeroed."""

    sums: Doubles  # by row
    shortlist: Doubles  # rows × 3
    bounds: Floats  # by row of a strip
    common: Ids  # these three by common term of a query
    exact: Doubles
    steps: Floats


class Postings(PostingArrays):
    @cached_property
    def _idle(self) -> list[Scratch]:
        """Allocating takes longer than a query."""
        return []

    @cached_property
    def arrays(self) -> PostingArrays:
        return PostingArrays(*self)

    @classmethod
    def of(cls, matrix: Any, n_jobs: int | None = 1) -> "Postings":
        """Arrange the rows of a CSR matrix."""
        indptr, indices, values = csr_arrays(matrix)
        height, width = matrix.shape
        # Each block has a cursor for each term, so blocks are large.
        blocks = row_blocks(indptr, max(_ENTRIES_PER_CALL, 8 * width))
        ends = np.zeros((len(blocks), width), np.int64)
        jobs = list(zip(blocks, ends, strict=True))
        map_threads(lambda job: _count(indices[indptr[job[0][0]] : indptr[job[0][1]]], job[1]), jobs, n_jobs)
        starts, places = np.empty(width + 1, np.int64), np.empty(width, np.int32)
        n_common = _lay_out(ends, height, starts, places)
        rows, weights = np.empty(starts[-1], np.int32), np.empty(starts[-1], np.float32)
        table, levels = np.zeros((height, n_common), np.float32), np.empty((n_common, height), np.uint8)

        def distribute(job: tuple[tuple[int, int], Offsets]) -> Floats:
            peaks = np.zeros(n_common, np.float32)
            _distribute(indptr, indices, values, *job[0], places, job[1], rows, weights, table, peaks)
            return peaks

        peaks = np.max(map_threads(distribute, jobs, n_jobs), axis=0)
        units = np.maximum(peaks / _TOP_LEVEL, np.finfo(np.float32).tiny)
        map_threads(lambda block: _round_up(table, units, *block, levels), blocks, n_jobs)
        return cls.typed(starts, rows, weights, places, table, levels, units)

    @classmethod
    def typed(cls, *arrays: Array) -> "Postings":
        types = np.int64, np.int32, np.float32, np.int32, np.float32, np.uint8, np.float32
        return cls(*(read_only(array, dtype) for array, dtype in zip(arrays, types, strict=True)))

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.table), len(self.places)

    def is_sound(self) -> bool:
        """Whether the kernel would stay within these arrays, which may come from a file."""
        (height, common), terms, size = self.table.shape, len(self.places), len(self.rows)
        shapes = [(terms + 1,), (size,), (size,), (terms,), (height, common), (common, height), (common,)]
        return bool(
            [array.shape for array in self] == shapes
            and (np.diff(self.starts, prepend=0, append=size) >= 0).all()
            and (not size or self.rows.view(np.uint32).max() < height)
            and np.array_equal(self.places[self.places >= 0], np.arange(common))
        )

    def vectors(self) -> csr_array:
        """The rows that were arranged."""
        rare = csc_array((self.weights, self.rows, self.starts), shape=self.shape).tocsr()
        common = csr_array(self.table)
        terms = np.flatnonzero(self.places >= 0)[common.indices]
        return rare + csr_array((common.data, terms, common.indptr), shape=self.shape)

    def products(self, query: csr_array, row: int) -> tuple[Array, Doubles]:
        """The columns of one query, and what each adds to its dot product with a row."""
        terms, weights = np.sort(query.indices), np.zeros(query.nnz)
        for i, term in enumerate(terms):
            start, end = self.starts[term : term + 2]
            at = start + np.searchsorted(self.rows[start:end], np.int32(row))
            if self.places[term] >= 0:
                weights[i] = self.table[row, self.places[term]]
            elif at < end and self.rows[at] == row:
                weights[i] = self.weights[at]
        return terms, weights * query.data[np.argsort(query.indices)]

    def best(self, queries: Any, first: int, last: int, k: int, allowed: Flags) -> ScoreKeys:
        """The k allowed rows with the highest positive dot product, for some rows of a CSR matrix."""
        indptr = queries.indptr[first : last + 1].astype(np.int64)
        entries = slice(indptr[0], indptr[-1])
        terms, factors = queries.indices[entries].astype(np.int32), queries.data[entries].astype(np.float32)
        return self.search(
            QueryTerms(indptr - indptr[0], terms, factors), np.arange(last - first), k, allowed
        )

    def search(self, queries: QueryTerms, which: Int64s, k: int, allowed: Flags) -> ScoreKeys:
        """As `best`, for the queries with these numbers."""
        heaps = np.zeros((len(which), k), np.int64)
        self.run(_search, queries, which, allowed, heaps)
        return heaps

    def run(self, kernel: Callable[..., None], *arguments: Any) -> None:
        """Call a kernel with these arrays, scratch room and the arguments."""
        try:
            room = self._idle.pop()
        except IndexError:
            height, common = self.table.shape
            by_row = np.zeros(height + BLOCK), np.empty((height, 3)), np.zeros(STRIP, np.float32)
            room = Scratch(
                *by_row, np.empty(common, np.int32), np.empty(common), np.empty(common, np.float32)
            )
        kernel(self.arrays, room, *arguments)
        self._idle.append(room)


@lean_kernel
def _count(terms: Ids, sizes: Int64s) -> None:
    for at in range(len(terms)):
        sizes[np.uint32(terms[at])] += 1


@lean_kernel
def _lay_out(sizes: Int64s, height: int, starts: Offsets, places: Ids) -> int:
    """Turn each block's size of each list into where it starts. Return the number of common terms."""
    n_common = starts[0] = 0
    for term in range(len(places)):
        end = starts[term]
        for block in range(len(sizes)):
            sizes[block, term], end = end, end + sizes[block, term]
        if (end - starts[term]) * _COMMON > height:
            places[term], starts[term + 1] = n_common, starts[term]
            n_common += 1
        else:
            places[term], starts[term + 1] = -1, end
    return n_common


@lean_kernel
def _round_up(table: Floats, units: Floats, first: int, last: int, levels: Bytes) -> None:
    for start in range(first, last, BLOCK):  # A tile at a time, since the two arrays lie crosswise.
        for place in range(len(units)):
            for row in range(np.uint64(start), np.uint64(min(start + BLOCK, last))):
                levels[place, row] = np.uint8(np.ceil(table[row, place] / units[place]))


@lean_kernel
def _distribute(
    indptr: Offsets, indices: Ids, values: Floats, first: int, last: int,
    places: Ids, ends: Offsets, rows: Ids, weights: Floats, table: Floats, peaks: Floats,
) -> None:  # fmt: skip
    for row in range(first, last):
        for at in range(np.uint64(indptr[row]), np.uint64(indptr[row + 1])):
            term, value = np.uint32(indices[at]), values[at]
            place = places[term]
            if place >= 0:
                table[row, place] = value
                peaks[place] = max(peaks[place], value)
            else:
                end = np.uint64(ends[term])
                rows[end], weights[end] = row, value
                ends[term] += 1


@step
def add_postings(
    terms: Ids, factors: Floats, starts: Offsets, rows: Ids, weights: Floats, sums: Doubles
) -> None:
    for i in range(len(terms)):
        if terms[i] >= 0:
            factor = np.float64(factors[i])
            for at in range(np.uint64(starts[terms[i]]), np.uint64(starts[terms[i] + 1])):
                sums[np.uint32(rows[at])] += factor * weights[at]


@step
def list_common(index: PostingArrays, terms: Ids, factors: Floats, room: Scratch) -> tuple[int, int]:
    """Put a query's common terms in `room`. Return their number, and that of the other terms' postings."""
    count, postings = 0, 0
    for i in range(len(terms)):
        if terms[i] >= 0:
            postings += index.starts[terms[i] + 1] - index.starts[terms[i]]
            place = index.places[terms[i]]
            if place >= 0:
                room.common[count], room.exact[count] = place, factors[i]
                room.steps[count] = factors[i] * index.units[place] * (1 + MARGIN)
                count += 1
    return count, postings


@step
def hopeful_rows(rares: Doubles, bounds: Floats, base: int, bar: float, allowed: Flags) -> Word:
    """A bit for each allowed row of the `BLOCK` from `base` whose bound is above the bar."""
    hopeful = sums_above(rares, bounds, base, bar)
    if hopeful and base + BLOCK <= len(allowed):
        return hopeful & bytes_between(allowed, base, 1, 1)  # type: ignore[arg-type]
    for j in range(BLOCK if hopeful else 0):
        if base + j >= len(allowed) or not allowed[base + j]:
            hopeful &= ~(np.uint64(1) << np.uint64(j))
    return hopeful


@step
def add_levels(places: Ids, steps: Floats, levels: Bytes, first: int, bounds: Floats) -> None:
    start, size = np.uint64(first), np.uint64(len(bounds))
    for i in range(0, len(places) - 3, 4):  # Four terms a pass: the bounds are stored a quarter as often.
        a, b, c, d = places[i], places[i + 1], places[i + 2], places[i + 3]
        p, q, r, s = steps[i], steps[i + 1], steps[i + 2], steps[i + 3]
        for j in range(size):
            row = start + np.uint64(j)
            bounds[j] += p * levels[a, row] + q * levels[b, row] + r * levels[c, row] + s * levels[d, row]
    for i in range(len(places) & ~3, len(places)):
        a, p = places[i], steps[i]
        for j in range(size):
            bounds[j] += p * levels[a, start + np.uint64(j)]


@step
def _shortlist(
    row: Integer, rare: float, bound: float, doubt: float, heap: ScoreKeys, bar: float, entry: Doubles
) -> float:
    """Note a row for exact scoring. Return the score to beat, raised by the row's lower bound."""
    entry[0], entry[1], entry[2] = row, rare, rare + bound
    least = rare + bound * (1 - 2 * MARGIN) - doubt
    if least > bar:
        offer(heap, least, row)
        return max(bar, score_to_reach(heap))
    return bar


@lean_kernel
def _search(
    index: PostingArrays, room: Scratch, queries: QueryTerms, which: Int64s, allowed: Flags, heaps: ScoreKeys
) -> None:
    starts, rows, weights, _, table, levels, _ = index
    sums, shortlist, bounds, common, exact, steps = room
    height = len(table)
    for number in range(len(which)):
        heap = heaps[number]
        start, stop = queries.offsets[which[number]], queries.offsets[which[number] + 1]
        terms, factors = queries.terms[start:stop], queries.factors[start:stop]
        count, postings = list_common(index, terms, factors, room)
        doubt = 0.0
        for i in range(count):
            doubt += steps[i]
        ceiling = doubt * _TOP_LEVEL
        listed, bar, settled = 0, 0.0, False

        if count <= 4 and postings * 8 < height:  # The best rows usually hold a rare term.
            add_postings(terms, factors, starts, rows, weights, sums)
            for term in terms:
                for at in range(np.uint64(starts[max(term, 0)]), np.uint64(starts[term + 1])):
                    row = np.uint32(rows[at])
                    rare, sums[row] = sums[row], 0
                    if rare + ceiling > bar and rare > 0 and allowed[row]:
                        bound = 0.0
                        for i in range(count):
                            bound += steps[i] * levels[common[i], row]
                        if rare + bound > bar:
                            bar = _shortlist(np.int64(row), rare, bound, doubt, heap, bar, shortlist[listed])
                            listed += 1
            settled = ceiling <= bar

        if not settled:
            listed, heap[:] = 0, 0
            add_postings(terms, factors, starts, rows, weights, sums)
            for first in range(0, height, STRIP):
                size = min(STRIP, height - first)
                rares = sums[first : first + STRIP]
                add_levels(common[:count], steps, levels, first, bounds[:size])
                for base in range(0, size, BLOCK):
                    hopeful = hopeful_rows(rares, bounds, base, bar, allowed[first:])
                    while hopeful:
                        j = base + trailing_zeros(hopeful)
                        hopeful &= hopeful - np.uint64(1)
                        rare, bound = rares[j], np.float64(bounds[j])
                        bar = _shortlist(first + j, rare, bound, doubt, heap, bar, shortlist[listed])
                        listed += 1
                rares[:] = 0
                if count:
                    bounds[:] = 0

        heap[:] = 0
        for entry in shortlist[:listed]:
            if entry[2] > bar:
                chosen, score = np.int64(entry[0]), entry[1]
                for i in range(count):
                    score += exact[i] * table[chosen, common[i]]
                offer(heap, score, chosen)
