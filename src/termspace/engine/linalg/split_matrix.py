"""A sparse matrix whose rows are in parts. Each product with it is a round or two over them."""

from typing import Any, NamedTuple, Self

import numpy as np
from scipy.sparse import csr_array

from termspace.engine.linalg.products import sparse_times_dense
from termspace.engine.sparse.vectors import stacked
from termspace.support.arrays import Doubles, Flags, Floats, Int64s
from termspace.support.parts import Parts


class RowBlock(NamedTuple):
    rows: csr_array
    transposed: csr_array

    @classmethod
    def of(cls, rows: Any) -> Self:
        return cls(rows, rows.T.tocsr())


class SplitMatrix:
    """A matrix A. The Gram matrix of its columns is AᵀA, and that of its rows is AAᵀ."""

    def __init__(self, blocks: Parts[RowBlock]) -> None:
        self.blocks = blocks
        heights, widths = zip(*blocks.collect(lambda block: block.rows.shape), strict=True)
        self.shape: tuple[int, int] = sum(heights), widths[0]
        self._cuts = np.cumsum(heights)[:-1]

    def transposed_times(self, dense: Floats) -> Floats:
        n_jobs, pairs = self.blocks.n_jobs, self.blocks.zip(np.split(dense, self._cuts))
        return pairs.total(lambda pair: sparse_times_dense(pair[0].transposed, pair[1], n_jobs))

    def row_gram_times(self, dense: Floats) -> Floats:
        n_jobs, inner = self.blocks.n_jobs, self.transposed_times(dense)
        products = self.blocks.collect(lambda block: sparse_times_dense(block.rows, inner, n_jobs))
        return np.asarray(stacked(list(products)))

    def column_gram_times(self, dense: Floats) -> Floats:
        n_jobs = self.blocks.n_jobs
        return self.blocks.total(
            lambda block: sparse_times_dense(
                block.transposed, sparse_times_dense(block.rows, dense, n_jobs), n_jobs
            )
        )

    def row_gram(self) -> Doubles:
        """For a matrix of few rows, which all come here."""
        rows = stacked(list(self.blocks.collect(lambda block: block.rows))).astype(np.float64)
        return np.asarray((rows @ rows.T).toarray())

    def column_gram(self) -> Doubles:
        return self.blocks.total(
            lambda block: np.asarray(
                (block.transposed.astype(np.float64) @ block.rows.astype(np.float64)).toarray()
            )
        )

    def gram_sums(self, rows: Int64s | None, columns: Flags) -> Floats:
        """The sums of some rows of AᵀA, or of all, over some of its columns."""
        ones = columns.astype(np.float32)
        return self.blocks.total(
            lambda block: np.asarray(
                (block.transposed if rows is None else block.transposed[rows]) @ (block.rows @ ones)
            )
        )
