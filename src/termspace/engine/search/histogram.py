"""How the cosines of all pairs of rows are distributed. No more than a row or a tile of them is ever held."""

from typing import Any

import numpy as np

from termspace.engine.linalg.products import csr_arrays
from termspace.engine.runtime.compiler import kernel, step
from termspace.engine.runtime.threads import row_blocks, stream_threads
from termspace.engine.search.postings import Postings
from termspace.engine.sparse.vectors import tiles, unit_rows
from termspace.support.arrays import Floats, Ids, Int64s, Offsets

_COUNTERS = 8  # Most cosines fall in one bin. Several counters for it let the increments overlap.
_BATCH = 1024
_WORK_PER_BLOCK = 1 << 28  # Terms of a row × later rows.
_EDGE = 3e-7  # A cosine that rounding left this close under an edge, such as 0.5, is on it.


def cosine_histogram(vectors: Any, bins: int, lowest: float, n_jobs: int | None) -> Int64s:
    """Count each pair of rows once, in equal bins from `lowest` to 1."""
    vectors = unit_rows(vectors)
    scale, shift = np.float32(bins / (1 - lowest)), np.float32(bins * (_EDGE - lowest) / (1 - lowest))
    if isinstance(vectors, np.ndarray):
        tallies = np.zeros((bins, _COUNTERS), np.int64)
        for row, column, tile in tiles(vectors, vectors, upper=True):
            _count_tile(tile, row - column, scale, shift, tallies)
        return np.asarray(tallies.sum(axis=1))

    starts, rows, weights, places, table, *_ = Postings.of(vectors)
    arrays = *csr_arrays(vectors), starts, rows, weights, places, table.T.copy()

    def count(block: tuple[int, int]) -> Int64s:
        tallies = np.zeros((bins, _COUNTERS), np.int64)
        _count_rows(block[0], block[1], *arrays, scale, shift, tallies)
        return np.asarray(tallies.sum(axis=1))

    work = np.cumsum((np.diff(vectors.indptr) + 16) * np.arange(vectors.shape[0], 0, -1))
    blocks = row_blocks(np.append(0, work), _WORK_PER_BLOCK)
    return sum(stream_threads(count, blocks, n_jobs), np.zeros(bins, np.int64))


@step
def _tally(cosines: Floats, scale: np.float32, shift: np.float32, bins: Ids, tallies: Int64s) -> None:
    last = np.float32(len(tallies) - 1)
    for first in range(0, len(cosines), _BATCH):
        batch = cosines[first : first + _BATCH]
        for j in range(len(batch)):
            place = batch[j] * scale + shift
            place = place if place < last else last
            bins[j] = np.int32(place if place > 0 else np.float32(0))
        for j in range(len(batch)):
            tallies[np.uint32(bins[j]), j & (_COUNTERS - 1)] += 1


@kernel
def _count_tile(tile: Floats, diagonal: int, scale: np.float32, shift: np.float32, tallies: Int64s) -> None:
    bins = np.empty(_BATCH, np.int32)
    for i in range(len(tile)):
        _tally(tile[i, max(0, diagonal + i + 1) :], scale, shift, bins, tallies)


@kernel
def _count_rows(
    first: int, last: int, indptr: Offsets, indices: Ids, values: Floats,
    starts: Offsets, rows: Ids, weights: Floats, places: Ids, columns: Floats,
    scale: np.float32, shift: np.float32, tallies: Int64s,
) -> None:  # fmt: skip
    cosines, bins = np.empty(columns.shape[1], np.float32), np.empty(_BATCH, np.int32)
    for row in range(first, last):
        later = cosines[row + 1 :]
        later[:] = 0
        for entry in range(indptr[row], indptr[row + 1]):
            term, value = indices[entry], values[entry]
            if places[term] >= 0:
                column = columns[places[term], row + 1 :]
                for j in range(len(later)):
                    later[j] += value * column[j]
            else:
                at = starts[term + 1] - 1
                while rows[np.uint64(at)] > row:  # The row itself is in the list, as a sentinel.
                    cosines[np.uint32(rows[np.uint64(at)])] += value * weights[np.uint64(at)]
                    at -= 1
        _tally(later, scale, shift, bins, tallies)
