"""The counts of some texts, for an index whose model still learns."""

import copy
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple, Self

import numpy as np
from scipy.sparse import csr_array

from termspace.counts.counts import Counts
from termspace.counts.totals import merge
from termspace.engine.linalg.products import read_only
from termspace.engine.search.postings import Postings
from termspace.engine.sparse.counting import INT32_MAX, as_csr
from termspace.engine.sparse.weighting import Weighting
from termspace.engine.strings import offsets_of
from termspace.engine.strings.table import StringTable
from termspace.models.base.vocabulary import Vocabulary
from termspace.models.sparse.bm25 import BM25
from termspace.search.segments import VectorSegment
from termspace.search.words import WordSegment, places_in
from termspace.support.arrays import Flags, Ids, Int64s, Offsets
from termspace.support.sharing import cached_property


class Statistics(NamedTuple):
    """What BM25 needs to know of some texts."""

    #: By term, and then a 0 for the term -1.
    df: Ids
    n_texts: int
    length: int


class _Derived:
    """What follows from some counts. It outlives the removal of texts."""

    def __init__(self, counts: Counts) -> None:
        self.counts, totals = counts, counts.totals
        df = np.zeros(len(totals) + 1, np.int32)
        df[:-1] = totals.df
        self.statistics = Statistics(df, totals.n_texts, int(totals.counts.sum()))
        self.idle: list[Ids] = []
        self.weighting: Weighting | None = None
        self.vectors: VectorSegment | None = None

    @cached_property
    def table(self) -> StringTable:
        return StringTable.of(self.counts.totals.terms)

    @cached_property
    def arrays(self) -> tuple[Offsets, Ids, Ids]:
        matrix = self.counts.matrix
        return read_only(matrix.indptr, np.int64), *(
            read_only(a, np.int32) for a in (matrix.indices, matrix.data)
        )  # type: ignore[return-value]

    @cached_property
    def as_words(self) -> WordSegment:
        return WordSegment.of_terms(self.counts.totals.terms, self.counts.matrix)


class CountSegment:
    """The counts of all the terms of some texts, before any pruning."""

    def __init__(self, counts: Counts, vectors: VectorSegment | None = None) -> None:
        self.counts, self._derived = counts, _Derived(counts)
        self._derived.vectors = vectors
        #: Of the texts that have not been removed.
        self.present = self._derived.statistics

    def __len__(self) -> int:
        return self.counts.totals.n_texts

    @property
    def table(self) -> StringTable:
        return self._derived.table

    @property
    def arrays(self) -> tuple[Offsets, Ids, Ids]:
        return self._derived.arrays

    @property
    def as_words(self) -> WordSegment:
        return self._derived.as_words

    def weighting(self, model: BM25) -> Weighting:
        """As a model that is fitted on all these rows would have it, and then the idf of the term -1."""
        if self._derived.weighting is None:
            df, n_texts, length = self._derived.statistics
            self._derived.weighting = model.weighting_of(df.astype(np.float64), n_texts, length)
        return self._derived.weighting

    def vectors(self, model: BM25) -> VectorSegment:
        """The rows under that weighting."""
        if self._derived.vectors is None:
            weights = self.weighting(model)(self.counts.matrix, model.n_jobs)
            self._derived.vectors = VectorSegment(Postings.of(weights, model.n_jobs))
        return self._derived.vectors

    def postings(self, model: BM25) -> Postings:
        return self.vectors(model).searchable  # type: ignore[return-value]

    def borrow(self) -> Ids:
        """A zeroed cell for each term. `give_back` takes it, if it is zeroed again."""
        try:
            return self._derived.idle.pop()
        except IndexError:
            return np.zeros(len(self.counts.totals), np.int32)

    def give_back(self, cells: Ids) -> None:
        self._derived.idle.append(cells)

    def after_removal(self, rows: Int64s) -> Self:
        """The same rows, of which these no longer count."""
        offsets, terms, counts = self.arrays
        (df, n_texts, length), entries = self.present, places_in(offsets, rows)
        np.subtract.at(df := df.copy(), terms[entries], np.int32(1))
        segment, gone = copy.copy(self), int(counts[entries].sum())
        segment.present = Statistics(df, n_texts - len(rows), length - gone)
        return segment

    @classmethod
    def joined(cls, segments: Sequence[Self]) -> Self:
        totals, places = merge([segment.counts.totals for segment in segments])
        matrices = [segment.counts.matrix for segment in segments]
        offsets = offsets_of(np.concatenate([np.diff(matrix.indptr) for matrix in matrices]))
        terms = np.concatenate([to[matrix.indices] for matrix, to in zip(matrices, places, strict=True)])
        kind = np.int32 if offsets[-1] <= INT32_MAX else np.int64
        counts, shape = np.concatenate([matrix.data for matrix in matrices]), (totals.n_texts, len(totals))
        matrix = as_csr(counts, terms.astype(kind, copy=False), offsets.astype(kind), shape)
        whole = cls(Counts(segments[0].counts.analyzer, totals, matrix))
        df = np.zeros(len(totals) + 1, np.int32)
        for segment, to in zip(segments, places, strict=True):
            df[to] += segment.present.df[:-1]
        whole.present = Statistics(df, *(sum(s.present[field] for s in segments) for field in (1, 2)))  # type: ignore[arg-type]
        return whole

    def only(self, kept: Flags) -> Self:
        """The counts that the kept texts alone would have given."""
        matrix, totals = self.counts.matrix[np.flatnonzero(kept)], self.counts.totals
        df = np.bincount(matrix.indices, minlength=len(totals))
        counts = np.bincount(matrix.indices, matrix.data, len(totals)).astype(np.int64)
        totals = replace(totals, n_texts=matrix.shape[0], df=df, counts=counts)
        # A word in the table of stems may be why its text was removed.
        totals = Vocabulary(self.counts.analyzer, totals.take(np.flatnonzero(df)), pruned=True).saved_totals()
        terms = (np.cumsum(df > 0, dtype=np.int32) - 1)[matrix.indices]
        matrix = csr_array((matrix.data, terms, matrix.indptr), shape=(matrix.shape[0], len(totals)))
        return type(self)(Counts(self.counts.analyzer, totals, matrix))
