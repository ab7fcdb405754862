"""Sparse vectors arranged by term, to find the highest dot products with a query exactly.

A rare term has a posting list. A common one has a byte for every row, its weight rounded up, which SIMD adds
thirty times faster than a posting. The two give a close upper bound of each score, and only the rows that
it cannot rule out are scored exactly. Weights must not be negative.
"""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csc_array, csr_array

from termspace.engine.linalg.products import csr_arrays, read_only
from termspace.engine.runtime.compiler import lean_kernel, step
from termspace.engine.runtime.intrinsics import BLOCK, sums_above, trailing_zeros
from termspace.engine.runtime.threads import row_blocks
from termspace.engine.search.ranking import ScoreKeys, offer, score_to_reach
from termspace.support.arrays import Array, Bytes, Doubles, Flags, Floats, Ids, Integer, Offsets

_COMMON = 12  # A term is common in more than one row in this many.
_TOP_LEVEL = 254
_MARGIN = 1e-3  # More than the error of a bound that is summed in float32, as a share of it.
_STRIP = 8192  # Rows whose bounds fit the first-level cache.
_ENTRIES_PER_CALL = 1 << 22


class PostingArrays(NamedTuple):
    """Term t is either `rows` and `weights` from `starts[t]` to `starts[t + 1]`, or common."""

    starts: Offsets
    rows: Ids
    weights: Floats
    places: Ids  # each term's place among the common ones, or -1
    table: Floats  # rows × common terms: the weights
    levels: Bytes  # common terms × rows: the weights in units, rounded up
    units: Floats


class Postings(PostingArrays):
    @cached_property
    def _idle(self) -> list[tuple[Array, ...]]:
        """Reusable scratch arrays, which the kernel leaves zeroed. Allocating takes longer than a query."""
        return []

    @classmethod
    def of(cls, matrix: Any) -> "Postings":
        """Arrange the rows of a CSR matrix."""
        indptr, indices, values = csr_arrays(matrix)
        height, width = matrix.shape
        blocks = row_blocks(indptr, _ENTRIES_PER_CALL)
        sizes = np.zeros(width, np.int64)
        for first, last in blocks:
            sizes += np.bincount(indices[indptr[first] : indptr[last]], minlength=width)
        common = np.flatnonzero(sizes * _COMMON > height)
        places = np.full(width, -1, np.int32)
        places[common], sizes[common] = np.arange(len(common)), 0
        starts = np.concatenate(([0], np.cumsum(sizes)))
        ends = starts[:-1].copy()
        rows, weights = np.empty(starts[-1], np.int32), np.empty(starts[-1], np.float32)
        table, peaks = np.zeros((height, len(common)), np.float32), np.zeros(len(common), np.float32)
        for first, last in blocks:
            _distribute(indptr, indices, values, first, last, places, ends, rows, weights, table, peaks)
        units = np.maximum(peaks / _TOP_LEVEL, np.finfo(np.float32).tiny)
        levels = np.empty(table.shape[::-1], np.uint8)
        for first in range(0, height, _STRIP):
            levels[:, first : first + _STRIP] = np.ceil(table[first : first + _STRIP] / units).astype("B").T
        return cls.typed(starts, rows, weights, places, table, levels, units)

    @classmethod
    def of_lists(cls, starts: Offsets, rows: Ids, weights: Floats, height: int) -> "Postings":
        """Posting lists as they are, with no common terms."""
        table, places = np.empty((height, 0)), np.full(len(starts) - 1, -1)
        return cls.typed(starts, rows, weights, places, table, table.T, np.empty(0))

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
        try:
            room = self._idle.pop()
        except IndexError:
            height, common = self.table.shape
            by_row = np.zeros(height + BLOCK), np.empty((height, 3)), np.zeros(_STRIP, np.float32)
            room = *by_row, np.empty(common, np.int32), np.empty(common), np.empty(common, np.float32)
        indptr = queries.indptr[first : last + 1].astype(np.int64)
        entries, heaps = slice(indptr[0], indptr[-1]), np.zeros((last - first, k), np.int64)
        terms, factors = queries.indices[entries].astype(np.int32), queries.data[entries].astype(np.float32)
        _search(indptr, terms, factors, *self, allowed, heaps, *room)
        self._idle.append(room)
        return heaps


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
def _add_postings(
    terms: Ids, factors: Floats, starts: Offsets, rows: Ids, weights: Floats, sums: Doubles
) -> None:
    for i in range(len(terms)):
        factor = np.float64(factors[i])
        for at in range(np.uint64(starts[terms[i]]), np.uint64(starts[terms[i] + 1])):
            sums[np.uint32(rows[at])] += factor * weights[at]


@step
def _add_levels(places: Ids, steps: Floats, levels: Bytes, first: int, bounds: Floats) -> None:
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
    least = rare + bound * (1 - 2 * _MARGIN) - doubt
    if least > bar:
        offer(heap, least, row)
        return max(bar, score_to_reach(heap))
    return bar


@lean_kernel
def _search(
    indptr: Offsets, indices: Ids, values: Floats,
    starts: Offsets, rows: Ids, weights: Floats, places: Ids, table: Floats, levels: Bytes, units: Floats,
    allowed: Flags, heaps: ScoreKeys,
    sums: Doubles, shortlist: Doubles, bounds: Floats, common: Ids, exact: Doubles, steps: Floats,
) -> None:  # fmt: skip
    height = len(table)
    for query in range(len(heaps)):
        heap = heaps[query]
        start, stop = indptr[query] - indptr[0], indptr[query + 1] - indptr[0]
        terms, factors = indices[start:stop], values[start:stop]
        postings, count, doubt = 0, 0, 0.0
        for i in range(len(terms)):
            postings += starts[terms[i] + 1] - starts[terms[i]]
            place = places[terms[i]]
            if place >= 0:
                common[count], exact[count] = place, factors[i]
                steps[count] = factors[i] * units[place] * (1 + _MARGIN)
                doubt += steps[count]
                count += 1
        ceiling = doubt * _TOP_LEVEL
        listed, bar, settled = 0, 0.0, False

        if count <= 4 and postings * 8 < height:  # The best rows usually hold a rare term.
            _add_postings(terms, factors, starts, rows, weights, sums)
            for term in terms:
                for at in range(np.uint64(starts[term]), np.uint64(starts[term + 1])):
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
            _add_postings(terms, factors, starts, rows, weights, sums)
            for first in range(0, height, _STRIP):
                size = min(_STRIP, height - first)
                rares = sums[first : first + _STRIP]
                _add_levels(common[:count], steps, levels, first, bounds[:size])
                for base in range(0, size, BLOCK):
                    hopeful = sums_above(rares, bounds, base, bar)
                    while hopeful:
                        j = base + trailing_zeros(hopeful)
                        hopeful &= hopeful - np.uint64(1)
                        if allowed[first + j]:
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
