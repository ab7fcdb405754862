"""Count once, model many times."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from termspace.counts.counting import CountedBatches
from termspace.counts.totals import Totals
from termspace.engine.runtime.threads import row_blocks
from termspace.engine.sparse.counting import Block, add_totals
from termspace.support.frames import table
from termspace.support.sharing import cached_property


class Counts:
    """How often each term occurs in each text. `Analyzer.count` makes it, and models take it in place of texts.

    Attributes
    ----------
    matrix : csr_array
        A row for each text and a column for each of `terms`. A model refuses it once it was changed.
    terms : list of str
        Every term of the texts, in code point order.
    analyzer : Analyzer
        The one that made them.

    Examples
    --------
    >>> import termspace as ts
    >>> counts = ts.Analyzer().count(["a cat, a dog", "a cat"])
    >>> counts.terms, counts.matrix.toarray().tolist()
    (['a', 'cat', 'dog'], [[2, 1, 1], [1, 1, 0]])
    """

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

    def take(self, rows: Any) -> "Counts":
        """The counts of some texts, given as a slice, a list of rows or a mask, with only the terms that they hold."""
        matrix = self._matrix[rows]
        df = np.bincount(matrix.indices, minlength=len(self.totals))
        totals = replace(
            self.totals, n_texts=matrix.shape[0], df=df, counts=matrix.sum(axis=0, dtype=np.int64)
        )
        return Counts(self.analyzer, totals.take(df > 0), matrix[:, np.flatnonzero(df)])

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
        if not _agrees(matrix, totals):
            raise ValueError(
                "The matrix of these Counts was changed, and no longer agrees with their totals. "
                "Count the texts again, and make changes to counts.matrix.copy()."
            )
        blocks = []
        for first, last in row_blocks(matrix.indptr, 1 << 17):
            start, stop = matrix.indptr[[first, last]]
            ids, counts = (
                np.require(part[start:stop], np.int32, ["C", "W"]) for part in (matrix.indices, matrix.data)
            )
            blocks.append(
                Block(np.subtract(matrix.indptr[first : last + 1], start, dtype=np.int64), ids, counts)
            )
        return CountedBatches(totals, blocks)


def _agrees(matrix: csr_array, totals: Totals) -> bool:
    """Whether the matrix still has these totals. Kernels trust its indices."""
    offsets, ids, counts = matrix.indptr, matrix.indices, matrix.data
    if {array.dtype.kind for array in (offsets, ids, counts)} != {"i"}:
        return False
    shapes = matrix.shape, offsets.shape, ids.shape, counts.shape
    if shapes != ((totals.n_texts, len(totals)), (totals.n_texts + 1,), (matrix.nnz,), (matrix.nnz,)):
        return False
    if offsets[0] or (offsets[1:] < offsets[:-1]).any() or counts.min(initial=1) < 1:
        return False
    if len(ids) and not 0 <= ids.min() <= ids.max() < len(totals):
        return False
    sums = np.zeros((len(totals), 2), np.int64)
    add_totals(np.require(ids, np.int32, ["C", "W"]), np.require(counts, np.int32, ["C", "W"]), sums)
    return np.array_equal(sums[:, 0], totals.df) and np.array_equal(sums[:, 1], totals.counts)
