"""Rows as sets of terms, and the inverted lists of their prefixes (Bayardo, Ma and Srikant, 2007).

Put each set's terms rarest first, and call the share of a set from a term onwards that term's rest. The share
of a set that another holds is at most its rest at the first term that they have in common. So a set is listed
only under the terms whose rest reaches the threshold, and those lists are short.
"""

from typing import Any, NamedTuple

import numpy as np

from termspace.engine.linalg.products import read_only
from termspace.engine.runtime.compiler import lean_kernel
from termspace.engine.runtime.threads import map_threads, row_blocks
from termspace.engine.sparse.row_order import sorted_rows
from termspace.engine.strings import offsets_of
from termspace.support.arrays import Ids, Int64s, Keys, Offsets

#: A bitmap has a multiple of this many 64-bit words.
WORDS_AT_ONCE = 4
_BITS_PER_TERM = 3
_ENTRIES_PER_BLOCK = 1 << 17


class TermSets(NamedTuple):
    """Set i is `terms[offsets[i]:offsets[i + 1]]`, ascending. Terms are numbered from the rarest."""

    offsets: Offsets
    terms: Ids
    #: Each term flips one bit, so two sets differ in at least as many terms as their bitmaps do in bits.
    bitmaps: Keys
    n_terms: int


class PrefixLists(NamedTuple):
    """The list of term t is from `starts[t]` to `starts[t + 1]`, by falling rest, then by size and row."""

    starts: Offsets
    #: The row of each entry, and the number of its terms from the listed one onwards.
    entries: Ids


def rarity_ranks(matrix: Any) -> Ids:
    """A number for each column of a CSR matrix, from the one with the fewest entries."""
    sizes = np.zeros(matrix.shape[1], np.int32)
    _count_columns(read_only(matrix.indices, np.int32), sizes)
    ranks = np.empty_like(sizes)
    ranks[np.argsort(sizes)] = np.arange(len(ranks), dtype=np.int32)
    return ranks


def term_sets(matrix: Any, n_jobs: int | None) -> TermSets:
    """The columns in which each row of a CSR matrix has an entry. No row may have two in one column."""
    ranks, offsets = rarity_ranks(matrix), matrix.indptr.astype(np.int64)
    sizes = np.diff(offsets).astype(np.float64)
    # The mean is weighted by size, since large sets fill the lists. The limit is for a few huge ones.
    typical = min((sizes * sizes).sum() / max(1, matrix.nnz), 8 * matrix.nnz / max(1, len(sizes)))
    width = max(WORDS_AT_ONCE, 1 << int(np.ceil(np.log2(1 + _BITS_PER_TERM * typical / 64))))
    sets = TermSets(
        offsets, np.empty(matrix.nnz, np.int32), np.zeros((len(sizes), width), np.uint64), len(ranks)
    )

    def arrange(rows: tuple[int, int]) -> None:
        start, stop = offsets[rows[0]], offsets[rows[1]]
        ids = ranks.take(matrix.indices[start:stop])
        sets.terms[start:stop] = sorted_rows(offsets[rows[0] : rows[1] + 1] - start, ids, ids, len(ranks)).ids
        _flip_bits(sets, *rows)

    map_threads(arrange, row_blocks(offsets, _ENTRIES_PER_BLOCK), n_jobs)
    return sets


def prefix_lists(sets: TermSets, rows: Int64s, least_rest: float) -> PrefixLists:
    """List some of the sets, whose `rows` ascend."""
    sizes = sets.offsets[rows + 1] - sets.offsets[rows]
    by_size = np.argsort(
        sizes.astype(np.min_scalar_type(sizes.max(initial=0))), kind="stable"
    )  # A radix sort.
    rows, sizes = rows[by_size], sizes[by_size]
    bounds = np.flatnonzero(np.diff(sizes, prepend=0, append=-1))
    sizes = sizes[bounds[:-1]]
    lengths = sizes - np.ceil(least_rest * sizes).astype(np.int64).clip(1) + 1
    # A rest depends only on size and position. Entries that are made in the order of those need no sorting.
    groups = np.repeat(np.arange(len(sizes)), lengths)
    positions = np.arange(len(groups)) - offsets_of(lengths)[groups]
    order = np.argsort((positions - sizes[groups]) / sizes[groups], kind="stable")

    starts = np.zeros(sets.n_terms + 2, np.int64)
    _count_prefixes(sets, rows, bounds, lengths, starts[2:])
    np.cumsum(starts, out=starts)
    entries = np.empty((starts[-1], 2), np.int32)
    _fill_lists(sets, rows, bounds, groups[order], positions[order], starts[1:], entries)
    return PrefixLists(starts[:-1], entries)


@lean_kernel
def _count_columns(columns: Ids, sizes: Ids) -> None:
    for at in range(len(columns)):
        sizes[np.uint64(columns[at])] += 1


@lean_kernel
def _flip_bits(sets: TermSets, first: int, last: int) -> None:
    last_word = sets.bitmaps.shape[1] - 1
    for row in range(first, last):
        for at in range(sets.offsets[row], sets.offsets[row + 1]):
            term = sets.terms[at]
            sets.bitmaps[row, term >> 6 & last_word] ^= np.uint64(1) << np.uint64(term & 63)


@lean_kernel
def _count_prefixes(sets: TermSets, rows: Int64s, bounds: Offsets, lengths: Int64s, counts: Int64s) -> None:
    for group in range(len(lengths)):
        for row in rows[bounds[group] : bounds[group + 1]]:
            for at in range(sets.offsets[row], sets.offsets[row] + lengths[group]):
                counts[sets.terms[at]] += 1


@lean_kernel
def _fill_lists(
    sets: TermSets,
    rows: Int64s,
    bounds: Offsets,
    groups: Int64s,
    positions: Int64s,
    ends: Offsets,
    entries: Ids,
) -> None:
    for turn in range(len(groups)):
        group, position = groups[turn], positions[turn]
        for row in rows[bounds[group] : bounds[group + 1]]:
            at = sets.offsets[row] + position
            term = sets.terms[at]
            entries[ends[term], 0], entries[ends[term], 1] = row, sets.offsets[row + 1] - at
            ends[term] += 1
