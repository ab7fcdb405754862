"""A model, with what an index keeps of its texts. A change gives a new store, so searches need no lock."""

import copy
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
from scipy.sparse import issparse

from termspace.counts.counts import Counts
from termspace.counts.lexicon import Lexicon
from termspace.engine.search.nearest import Searchable
from termspace.engine.sparse.vectors import unit_rows
from termspace.models.base.model import Input, Model
from termspace.models.base.vocabulary import Vocabulary
from termspace.models.classes.class_tfidf import ClassTfIdf
from termspace.models.sparse.bm25 import BM25
from termspace.models.sparse.weighted import SparseModel
from termspace.search.live_bm25 import live_postings
from termspace.search.segments import CountSegment, Segments, VectorSegment
from termspace.support.arrays import Flags

#: One query of `live_postings` takes about as long as rebuilding this many entries.
_ENTRIES_PER_LIVE_QUERY = 40_000


@dataclass(frozen=True, eq=False)
class Store:
    """The vectors of a fitted model, which stays as it is."""

    model: Model[Any]
    vectors: Segments[VectorSegment] = field(default_factory=Segments)
    #: Whether the model has yet to learn of a change.
    is_stale: bool = False

    @property
    def given(self) -> Model[Any]:
        """The model as the user gave it."""
        return self.model

    def plus(self, texts: Input) -> tuple[Self, int]:
        """The store with more texts, and their number."""
        segment = VectorSegment(_comparable(self.model, self.model._transform(texts)))
        return replace(self, vectors=self.vectors.plus(segment)) if len(segment) else self, len(segment)

    def after_removal(self) -> Self:
        return self

    def tidied(self) -> Self:
        vectors = self.vectors.tidied()
        return self if vectors is self.vectors else replace(self, vectors=vectors)

    def compacted(self, kept: Flags) -> Self:
        return replace(self, vectors=self.vectors.compacted(kept))

    def learned(self) -> Self:
        return self

    def can_match(self, queries: Any, after_removal: bool) -> bool:
        """Whether to `match` these queries without `learned` first."""
        return not self.is_stale

    def query_vectors(self, queries: Input) -> Any:
        if isinstance(self.model, BM25):
            return self.model.vocabulary_.matrix(queries, None, self.model.n_jobs)
        return _comparable(self.model, self.model._transform(queries))

    def match(self, queries: Input, present: Flags) -> tuple[Any, list[Searchable]]:
        """The vectors of the queries, and the segments of vectors to multiply them by."""
        return self.query_vectors(queries), [segment.searchable for segment in self.vectors.segments]

    def to_state(self) -> dict[str, Any]:
        """The state of a compacted store that has learned."""
        return {"vectors": self.vectors.segments[0].to_state() if self.vectors.segments else None}

    def restored(self, state: dict[str, Any], height: int) -> Self:
        if not height:
            return self
        segment = VectorSegment.from_state(state["vectors"], (height, self.model._width))
        return replace(self, vectors=Segments(segment))


@dataclass(frozen=True, eq=False, kw_only=True)
class LearningStore(Store):
    """Keeps the counts too, and fits a copy of `unfitted` on them when it is asked after a change."""

    unfitted: Model[Any]
    counts: Segments[CountSegment] = field(default_factory=Segments)
    #: The sizes of the searches since the last change.
    live_queries: list[int] = field(default_factory=list)

    @classmethod
    def of(cls, model: Model[Any]) -> Self:
        if isinstance(model, ClassTfIdf):
            raise ValueError("ClassTfIdf learns from labels, which an Index lacks. Fit it first.")
        model._check_options()
        return cls(model, unfitted=model)

    @property
    def given(self) -> Model[Any]:
        return self.unfitted

    def plus(self, texts: Input) -> tuple[Self, int]:
        segment = CountSegment(self._count(texts))
        return self._changed(self.counts.plus(segment)) if len(segment) else self, len(segment)

    def after_removal(self) -> Self:
        return self._changed(self.counts)

    def tidied(self) -> Self:
        return replace(self, counts=self.counts.tidied()) if self.is_stale else self

    def compacted(self, kept: Flags) -> Self:
        return replace(self, counts=self.counts.compacted(kept))

    def learned(self) -> Self:
        model = copy.copy(self.model)
        if not any(len(segment.counts.totals) for segment in self.counts.segments):
            return replace(self, is_stale=False)  # With no terms, nothing matches.
        vectors = _comparable(model, model._fit(self.counts.segments[0].counts, None, transform=True))
        return replace(self, model=model, vectors=Segments(VectorSegment(vectors)), is_stale=False)

    def can_match(self, queries: Any, after_removal: bool) -> bool:
        """A stale BM25 can, and does until its queries since the change have cost as much as learning."""
        model, segments = self.model, self.counts.segments
        if not (self.is_stale and isinstance(model, BM25) and type(queries) is list):
            return not self.is_stale
        self.live_queries.append(len(queries))
        entries = sum(segment.counts.matrix.nnz for segment in segments)
        least, most = model._pruning().bounds(n_texts := sum(map(len, segments)))
        unpruned = least <= 1 and most >= n_texts and model.max_features is None and model.vocabulary is None
        cheap = sum(self.live_queries) * _ENTRIES_PER_LIVE_QUERY < entries
        return unpruned and cheap and (len(segments) > 1 or after_removal)

    def match(self, queries: Input, present: Flags) -> tuple[Any, list[Searchable]]:
        if self.vectors.segments:
            return super().match(queries, present)
        counts = self._count(queries)
        if not (self.is_stale and isinstance(self.model, BM25)):
            return counts.matrix, []
        return counts.matrix, [live_postings(self.model, self.counts.segments, present, counts.totals.terms)]

    def to_state(self) -> dict[str, Any]:
        if not self.counts.segments:
            return {}
        counts, model = self.counts.segments[0].counts, self.model if self.vectors.segments else None
        in_model = isinstance(model, SparseModel) and model.vocabulary_.totals is counts.totals
        terms = None if in_model else Vocabulary(counts.analyzer, counts.totals).to_state()
        return super().to_state() | {"model": model, "terms": terms, "counts": counts.matrix}

    def restored(self, state: dict[str, Any], height: int) -> Self:
        if not height:
            return self
        model, matrix = state["model"], state["counts"]
        terms = model.vocabulary_ if state["terms"] is None else Vocabulary.from_state(state["terms"])
        if (matrix.shape, matrix.dtype, terms.totals.n_texts) != ((height, len(terms)), np.int32, height):
            raise ValueError("its counts do not fit its ids and terms")
        store = replace(self, counts=Segments(CountSegment(Counts(terms.analyzer, terms.totals, matrix))))
        if model is None:
            return store
        return Store.restored(replace(store, model=model), state, height)

    def _changed(self, counts: Segments[CountSegment]) -> Self:
        model = copy.copy(self.unfitted)
        model.n_jobs = self.model.n_jobs
        return type(self)(model, is_stale=True, unfitted=self.unfitted, counts=counts)

    def _count(self, texts: Input) -> Counts:
        oldest = self.counts.segments[0].counts if self.counts.segments else None
        earlier = (None, Lexicon()) if oldest is None else (oldest.analyzer, oldest.totals.lexicon)
        analyzer, counted = self.model._count_more(texts, *earlier, keep_rows=True)
        return Counts(
            analyzer, counted.totals, counted.matrix(None, len(counted.totals), None, self.model.n_jobs)
        )


def _comparable(model: Model[Any], vectors: Any) -> Any:
    """Vectors whose dot product with a query's is the score."""
    if isinstance(model, BM25):
        return vectors
    if issparse(vectors):
        return unit_rows(vectors)
    # A text with no known term has a prior or an intercept for its vector, and resembles nothing.
    blank = model._transform([""])
    known = np.abs(vectors - blank).max(axis=1, initial=0) > 1e-6 * np.abs(blank).max(initial=0)
    return unit_rows(vectors * known[:, None])
