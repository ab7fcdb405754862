"""Eight linear support vector machines at a time, by dual coordinate descent.

Machine k minimises ½ Σⱼ wⱼ² / scaleⱼₖ + ½ b² + Σᵢ costᵢₖ · max(0, 1 − signᵢₖ · (w · xᵢ + b))², which is
LinearSVC on features multiplied by √scale. A term's eight weights and eight scales share one cache line,
so the eight cost little more than one. The method is from Hsieh, Chang, Lin, Keerthi and Sundararajan, 2008.
"""

from collections.abc import Iterator
from concurrent.futures import CancelledError
from threading import Event

import numpy as np
from scipy.sparse import csr_array

from termspace.engine.linalg.products import csr_arrays
from termspace.engine.runtime.compiler import lean_kernel
from termspace.engine.runtime.intrinsics import prefetch
from termspace.engine.runtime.simd import LANES, add_lanes, aligned_zeros, sum_lanes
from termspace.support.arrays import Array, Floats, Ids, Int64s, Offsets

MACHINES = LANES // 2
_MOST_PASSES = 60
#: Shrinking: a row this far past every margin is skipped until a last pass over all rows.
_SLACK = 0.3
#: Ctrl-C is noticed between pieces of about this many entries.
_PIECE_ENTRIES = 1 << 23


class Machines:
    """Arrays about the matrix's rows have a column for each machine, and those about its terms a row."""

    def __init__(self, matrix: csr_array, stop: Event | None = None) -> None:
        self._matrix, self._stop = csr_arrays(matrix), stop or Event()
        self._rows = np.arange(matrix.shape[0])
        self._scratch = np.empty(np.diff(matrix.indptr).max(initial=0), np.float32)
        self._piece = 1 + len(self._rows) * _PIECE_ENTRIES // (matrix.nnz + 1)
        self._table = aligned_zeros(matrix.shape[1], LANES)
        self._table[:, MACHINES:] = 1
        self.weights = self._table[:, :MACHINES].T
        self.bias = np.zeros(MACHINES, np.float32)

    def frequencies(self, chosen: Array) -> Floats:
        """For each term, the number (or the weight) of the `chosen` rows that hold it. Call it before `scale`."""
        self._scratch[:] = 1
        steps = chosen.astype(np.float32, order="C")
        for rows in self._pieces(np.flatnonzero(chosen.any(axis=1))):
            _add_rows(*self._matrix[:2], self._scratch, rows, steps, self._table)
        found = np.empty(self.weights.shape, np.float32)
        _take_weights(self._table, found)
        return found

    def scale(self, scales: Floats) -> None:
        _put_scales(np.ascontiguousarray(scales, np.float32), self._table)

    def squared_lengths(self) -> Floats:
        """Σⱼ xᵢⱼ² · scaleⱼₖ."""
        return np.ascontiguousarray(self._products(self._rows, squared=True)[:, MACHINES:])

    def products(self, rows: Int64s) -> Floats:
        """The decisions of some rows, less the bias."""
        return self._products(rows, squared=False)[rows, :MACHINES]

    def solve(self, signs: Array, costs: Array, lengths: Floats, tolerance: float, seed: int) -> int:
        """A sign is 1, -1, or 0 to leave the row out. A cost is for a row, or a row and machine.

        It ends once, for each machine, the projected gradient's root mean square is under `tolerance`, and
        returns the number of passes.
        """
        signs = signs.astype(np.float32, order="C")
        ridges = (0.5 / np.where(signs, costs.reshape(len(signs), -1).clip(1e-20), 1)).astype(
            np.float32, order="C"
        )
        duals, chance, rows = np.zeros_like(signs), np.random.default_rng(seed), self._rows
        sums, steps = np.empty(LANES, np.float32), np.empty(MACHINES, np.float32)
        for passes in range(1, _MOST_PASSES + 1):
            errors, slack = np.zeros(MACHINES), np.zeros(len(signs), np.float32)
            for piece in self._pieces(chance.permutation(rows)):
                _descend(
                    *self._matrix, piece, signs, ridges, lengths, duals, self._table, self.bias,
                    sums, steps, errors, slack,
                )  # fmt: skip
            settled = (errors <= tolerance**2 * np.count_nonzero(duals, axis=0)).all()
            if settled and len(rows) == len(signs):
                return passes
            rows = self._rows if settled else rows[slack[rows] < _SLACK]
        return _MOST_PASSES

    def _products(self, rows: Int64s, *, squared: bool) -> Floats:
        products = np.empty((len(self._rows), LANES), np.float32)
        for piece in self._pieces(rows):
            _multiply(*self._matrix, piece, squared, self._scratch, self._table, products)
        return products

    def _pieces(self, rows: Int64s) -> Iterator[Int64s]:
        for first in range(0, len(rows), self._piece):
            if self._stop.is_set():
                raise CancelledError
            yield rows[first : first + self._piece]


@lean_kernel
def _add_rows(
    indptr: Offsets, indices: Ids, ones: Floats, rows: Int64s, steps: Floats, table: Floats
) -> None:
    for row in rows:
        add_lanes(indices[indptr[row] : indptr[row + 1]], ones, steps[row], table)


@lean_kernel
def _take_weights(table: Floats, found: Floats) -> None:
    for term in range(len(table)):
        for k in range(MACHINES):
            found[k, term], table[term, k] = table[term, k], 0


@lean_kernel
def _put_scales(scales: Floats, table: Floats) -> None:
    for term in range(len(table)):
        for k in range(MACHINES):
            table[term, MACHINES + k] = scales[k, term]


@lean_kernel
def _multiply(
    indptr: Offsets, indices: Ids, values: Floats, rows: Int64s, squared: bool, scratch: Floats,
    table: Floats, products: Floats,
) -> None:  # fmt: skip
    for row in rows:
        entries = values[indptr[row] : indptr[row + 1]]
        for at in range(len(entries)):
            scratch[at] = entries[at] * entries[at] if squared else entries[at]
        sum_lanes(indices[indptr[row] : indptr[row + 1]], scratch, table, products[row])


@lean_kernel
def _descend(
    indptr: Offsets, indices: Ids, values: Floats, rows: Int64s, signs: Floats, ridges: Floats,
    lengths: Floats, duals: Floats, table: Floats, bias: Floats,
    sums: Floats, steps: Floats, errors: Array, slack: Floats,
) -> None:  # fmt: skip
    """Give each row's dual variables their best values in turn. `slack` gets its least gradient."""
    for place, row in enumerate(rows):
        coming = rows[min(place + 1, len(rows) - 1)]  # The order is random, so the processor cannot guess it.
        for at in range(indptr[coming], indptr[coming + 1], LANES):
            prefetch(indices, at)
            prefetch(values, at)
        prefetch(indptr, rows[min(place + 2, len(rows) - 1)])
        terms, entries = indices[indptr[row] : indptr[row + 1]], values[indptr[row] : indptr[row + 1]]
        sum_lanes(terms, entries, table, sums)
        moved, least = False, np.inf
        for k in range(MACHINES):
            sign, dual, curvature = signs[row, k], duals[row, k], lengths[row, k] + 1 + ridges[row, k]
            gradient = sign * (sums[k] + bias[k]) - 1 + ridges[row, k] * dual
            change = max(-gradient / curvature, -dual) * abs(sign)
            duals[row, k], steps[k] = dual + change, change * sign
            bias[k] += steps[k]
            errors[k] += (change * curvature) ** 2
            moved |= change != 0
            least = min(least, gradient if sign else np.inf)
        slack[row] = 0 if moved else least
        if moved:
            add_lanes(terms, entries, steps, table)
