"""Adding up sparse rows by group. The sums are integers, so their order cannot change them."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from termspace.engine.runtime.compiler import lean_kernel
from termspace.engine.runtime.memory import grown
from termspace.engine.strings import offsets_of
from termspace.support.arrays import Array, Ids, Int64s, Offsets

#: At least this many entries are buffered before they are added up.
_LEAST_ENTRIES = 1 << 19


class GroupRows(NamedTuple):
    """Rows in CSR form, and the group of each."""

    groups: Ids
    offsets: Offsets
    ids: Ids
    values: Int64s


class GroupSums:
    """One thread's sums. Rows are buffered until they outnumber the sums, so each entry is copied few times."""

    def __init__(self) -> None:
        self._parts: list[GroupRows] = []
        self._scratch: Int64s = np.zeros(0, np.int64)
        self._room = _LEAST_ENTRIES

    def add(self, groups: Ids, offsets: Offsets, ids: Ids, values: Int64s) -> None:
        """Add some CSR rows of positive values."""
        self._scratch = grown(self._scratch, int(ids.max(initial=0)) + 1)
        self._parts.append(self._summed(groups, offsets, ids, values))
        self._room -= len(self._parts[-1].ids) + len(self._parts[-1].groups)
        if self._room < 0:
            self._parts = [self._sums()]
            self._room = max(_LEAST_ENTRIES, 2 * len(self._parts[0].ids))

    def matrix(self, columns: Ids | None, n_terms: int, order: Ids) -> csr_array:
        """The sums with a row for each term, which is `columns[id]`, and column i for group `order[i]`."""
        groups, offsets, ids, values = self._sums(np.argsort(order))
        lengths = np.zeros(len(order), np.int64)
        lengths[groups] = np.diff(offsets)
        rows = values, ids if columns is None else columns.take(ids), narrow(offsets_of(lengths))
        return csr_array(rows, shape=(len(order), n_terms)).T.tocsr()

    def _sums(self, numbers: Int64s | None = None) -> GroupRows:
        """One row for each group that was seen, in ascending order of its new number."""
        groups, offsets, ids, values = zip(*self._parts, strict=True)
        self._parts, joined = [], np.concatenate(groups)
        lengths = np.concatenate([np.diff(part) for part in offsets])
        rows = offsets_of(lengths), np.concatenate(ids), np.concatenate(values)
        return self._summed(joined if numbers is None else numbers[joined], *rows)

    def _summed(self, groups: Array, offsets: Offsets, ids: Ids, values: Int64s) -> GroupRows:
        order = np.argsort(groups.astype(np.min_scalar_type(groups.max())), kind="stable")  # A radix sort.
        sizes = np.bincount(groups)
        present = np.flatnonzero(sizes).astype(np.int32)
        out_offsets, out_ids = np.empty(len(present) + 1, np.int64), np.empty(len(ids) + 1, np.int32)
        sums, firsts = np.empty(len(ids), np.int64), offsets_of(sizes[present])
        size = _sum_rows(firsts, order, offsets, ids, values, self._scratch, out_offsets, out_ids, sums)
        return GroupRows(present, out_offsets, out_ids[:size].copy(), sums[:size].copy())


def moved(matrix: csr_array, places: Ids, height: int) -> csr_array:
    """The matrix in which row i is row `places[i]` (-1: left out), and the other rows are empty."""
    kept = np.flatnonzero(places >= 0)
    kept = kept[np.argsort(places[kept], kind="stable")]
    rows, lengths = matrix[kept], np.zeros(height, np.int64)
    lengths[places[kept]] = np.diff(rows.indptr)
    return csr_array((rows.data, rows.indices, narrow(offsets_of(lengths))), shape=(height, matrix.shape[1]))


def narrow(offsets: Offsets) -> Array:
    """As int32 while they fit, or SciPy would widen the indices to match."""
    return offsets.astype(np.int32) if offsets[-1] < 2**31 else offsets


@lean_kernel
def _sum_rows(
    firsts: Offsets, order: Int64s, offsets: Offsets, ids: Ids, values: Int64s, scratch: Int64s,
    out_offsets: Offsets, out_ids: Ids, sums: Int64s,
) -> int:  # fmt: skip
    """Group g is the rows `order[firsts[g]:firsts[g + 1]]`. `scratch` is zeros, and stays so."""
    size = out_offsets[0] = 0
    for group in range(len(firsts) - 1):
        for place in range(firsts[group], firsts[group + 1]):
            for at in range(np.uint64(offsets[order[place]]), np.uint64(offsets[order[place] + 1])):
                term = out_ids[np.uint64(size)] = np.uint32(ids[at])
                size += scratch[term] == 0
                scratch[term] += values[at]
        for at in range(np.uint64(out_offsets[group]), np.uint64(size)):
            term = np.uint32(out_ids[at])
            sums[at], scratch[term] = scratch[term], 0
        out_offsets[group + 1] = size
    return size
