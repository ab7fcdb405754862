"""Count once, model many times."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from termspace.counts.counting import CountedBatches
from termspace.counts.totals import Totals
from termspace.engine.runtime.threads import row_blocks
from termspace.engine.sparse.counting import Block
from termspace.support.frames import table


class Counts:
    """How often each term occurs in each text. `Analyzer.count` makes it, and every model takes it."""

    def __init__(self, analyzer: Any, totals: Totals, matrix: csr_array) -> None:
        self.analyzer = analyzer
        self.totals = totals
        self._matrix = matrix

    @property
    def matrix(self) -> csr_array:
        """A row for each text and a column for each of `terms`. Copy it before changing it."""
        return self._matrix

    @cached_property
    def terms(self) -> list[str]:
        """Every term of the texts, in code point order."""
        return self.totals.terms.to_list()

    def __len__(self) -> int:
        return self.totals.n_texts

    def __repr__(self) -> str:
        return f"<Counts of {len(self):,} texts and {len(self.totals):,} terms by {self.analyzer!r}>"

    def to_frame(self, *, index: Iterable[Any] | None = None) -> Any:
        """The matrix as a small pandas table, with the terms as columns and `index` as the rows' names."""
        return table(lambda: self.matrix, len(self), self.totals.terms.to_list(), index)

    def batches(self) -> CountedBatches:
        """The same counts, as models take them."""
        matrix, totals = self.matrix, self.totals
        expected = (len(self), len(totals)), totals.df.sum(), totals.counts.sum()
        if matrix.dtype.kind != "i" or (matrix.shape, matrix.nnz, matrix.data.sum()) != expected:
            raise ValueError(
                "The matrix of these Counts was changed, and no longer agrees with their totals. "
                "Count the texts again, and make changes to counts.matrix.copy()."
            )
        blocks = []
        for first, last in row_blocks(matrix.indptr, 1 << 17):
            start, stop = matrix.indptr[[first, last]]
            ids, counts = (
                np.require(part[start:stop], np.int32, "W") for part in (matrix.indices, matrix.data)
            )
            blocks.append(
                Block(np.subtract(matrix.indptr[first : last + 1], start, dtype=np.int64), ids, counts)
            )
        return CountedBatches(totals, blocks)
