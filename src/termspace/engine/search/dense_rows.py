"""Dense unit vectors, to find the highest cosines with a query exactly.

BLAS rounds a product differently from place to place in a matrix, which would reorder equal texts. So it
only picks the rows to score.
"""

from typing import NamedTuple

import numpy as np

from termspace.engine.linalg.products import read_only
from termspace.engine.runtime.compiler import step, vector_kernel
from termspace.engine.search.ranking import ROUNDING, ScoreKeys, offer, score_to_reach
from termspace.engine.sparse.vectors import tiles
from termspace.support.arrays import Array, Doubles, Flags, Floats


class DenseRows(NamedTuple):
    rows: Floats

    @property
    def shape(self) -> tuple[int, ...]:
        return self.rows.shape

    def is_sound(self) -> bool:
        return self.rows.ndim == 2

    def vectors(self) -> Floats:
        return self.rows

    def products(self, query: Floats, row: int) -> tuple[Array, Doubles]:
        """The columns of one query, and what each adds to its dot product with a row."""
        return np.arange(query.shape[1]), query[0].astype(np.float64) * self.rows[row]

    def best(self, queries: Floats, first: int, last: int, k: int, allowed: Flags) -> ScoreKeys:
        """The k allowed rows with the highest positive cosine, for some rows of `queries`."""
        queries, vectors = read_only(queries[first:last], np.float32), read_only(self.rows, np.float32)
        heaps = np.zeros((len(queries), k), np.int64)
        for row, column, tile in tiles(queries, vectors):
            _keep_best(tile, column, queries[row:], vectors, allowed, heaps[row:])
        return heaps


@step
def dot(left: Floats, right: Floats) -> float:
    total = 0.0
    for i in range(len(left)):
        total += np.float64(left[i]) * right[i]
    return total


@step
def blas_error(width: int) -> float:
    """More than a float32 dot product of two unit vectors can be off."""
    return width * 1e-7


@step
def any_above(values: Floats, bar: np.float32) -> bool:
    found = False
    for i in range(len(values)):  # No early exit, so that it compiles to SIMD.
        found |= values[i] > bar
    return found


@vector_kernel
def _keep_best(
    tile: Floats, column: int, queries: Floats, vectors: Floats, allowed: Flags, heaps: ScoreKeys
) -> None:
    error = blas_error(vectors.shape[1])
    for query in range(len(tile)):
        rough, heap = tile[query], heaps[query]
        bar = np.float32(score_to_reach(heap) - error)
        for base in range(0, len(rough), 64):
            if any_above(rough[base : base + 64], bar):
                for j in range(base, min(base + 64, len(rough))):
                    if rough[j] > bar and allowed[column + j]:
                        cosine = dot(queries[query], vectors[column + j])
                        if cosine > ROUNDING:  # Below that, the vectors are at right angles.
                            offer(heap, cosine, column + j)
                            bar = np.float32(score_to_reach(heap) - error)
