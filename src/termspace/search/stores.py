"""A model, with what an index keeps of its texts. A change gives a new store."""

from dataclasses import dataclass, field, replace
from functools import reduce
from itertools import chain
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_array, issparse

from termspace.counts.counts import Counts
from termspace.counts.pruning import Pruning
from termspace.engine.search.nearest import Searchable
from termspace.engine.sparse.vectors import unit_rows
from termspace.models.base.model import Model
from termspace.models.base.reading import Input, TermCounter
from termspace.models.base.vocabulary import Vocabulary
from termspace.models.sparse.bm25 import BM25
from termspace.search.live_bm25 import live_postings
from termspace.search.segments import CountSegment, Segments, TextSegment, VectorSegment
from termspace.support.arrays import Flags

#: One query of `live_postings` takes about as long as rebuilding this many entries.
_ENTRIES_PER_LIVE_QUERY = 40_000


@dataclass(frozen=True, eq=False)
class Store:
    """The vectors of a fitted model, which stays as it is."""

    model: Model[Any, Any]
    vectors: Segments[VectorSegment] = field(default_factory=Segments)
    #: Whether the model has yet to learn of a change.
    is_stale: bool = False

    @staticmethod
    def of(model: Model[Any, Any]) -> "Store":
        if model.is_fitted:
            return Store(model)
        if model.needs_labels:
            raise ValueError(
                f"{type(model).__name__} learns from labels, which an Index lacks. Fit it first."
            )
        model.check_options()
        return (CountingStore if model.takes_counts else RereadingStore)(model.with_state(None))

    @property
    def needs_texts(self) -> bool:
        """Whether `read` must get the texts themselves."""
        return False

    def read(self, texts: Input, kept: list[TextSegment]) -> list[Any]:
        """The segments that `plus` takes. This is the slow part of adding, and is done only once."""
        return [VectorSegment(_comparable(self.model, self.model.transform(texts)))]

    def plus(self, segments: list[Any]) -> Self:
        return replace(self, vectors=reduce(Segments.plus, segments, self.vectors))

    def after_removal(self) -> Self:
        return self

    def tidied(self) -> Self:
        vectors = self.vectors.tidied()
        return self if vectors is self.vectors else replace(self, vectors=vectors)

    def compacted(self, kept: Flags) -> Self:
        return replace(self, vectors=self.vectors.compacted(kept))

    def learned(self) -> Self:
        """Of a compacted store, one that is not stale."""
        return self

    def can_match(self, queries: Any, after_removal: bool) -> bool:
        """Whether to `match` these queries without `learned` first."""
        return not self.is_stale

    def query_vectors(self, queries: Input) -> Any:
        if isinstance(self.model, BM25):
            return self.model.vocabulary_.matrix(queries, None, self.model.n_jobs)
        return _comparable(self.model, self.model.transform(queries))

    def match(self, queries: Input, present: Flags) -> tuple[Any, list[Searchable]]:
        """The vectors of the queries, and the segments of vectors to multiply them by."""
        if not self.model.is_fitted:
            return self._count(queries).matrix, []
        return self.query_vectors(queries), [segment.searchable for segment in self.vectors.segments]

    def to_tree(self, with_texts: bool) -> tuple[Model[Any, Any], dict[str, Any]]:
        """Of a compacted store that has learned: the model that `of` takes, and the tree that `restored` does."""
        return self.model, {"vectors": self.vectors.segments[0].to_state() if self.vectors.segments else None}

    def restored(self, tree: dict[str, Any], height: int, texts: TextSegment | None) -> Self:
        segment = VectorSegment.from_state(tree["vectors"], (height, self.model.state_.width))
        return replace(self, vectors=Segments(segment))

    def _count(self, texts: Input) -> Counts:
        return TermCounter(self.model.analyzer_for(texts), self.model.n_jobs).counts(texts)

    def _stale(self, **changes: Any) -> Self:
        return replace(self, model=self.model.with_state(None), vectors=Segments(), is_stale=True, **changes)

    def _fitted_on(self, texts: Input | None) -> Self:
        if texts is None:  # With no terms, nothing matches.
            return replace(self, is_stale=False)
        model = self.model.with_state(None)
        vectors = _comparable(model, model.fit_transform(texts))
        return replace(self, model=model, vectors=Segments(VectorSegment(vectors)), is_stale=False)


@dataclass(frozen=True, eq=False)
class CountingStore(Store):
    """Keeps the counts too, and fits the model on them when it is asked after a change."""

    counts: Segments[CountSegment] = field(default_factory=Segments)
    #: The sizes of the searches since the last change.
    live_queries: list[int] = field(default_factory=list)

    def read(self, texts: Input, kept: list[TextSegment]) -> list[Any]:
        return [CountSegment(self._count(texts))]

    def plus(self, segments: list[Any]) -> Self:
        if any(old.counts.analyzer != segments[0].counts.analyzer for old in self.counts.segments[:1]):
            raise ValueError("Another thread added Counts of another analyzer meanwhile.")
        return self._stale(counts=reduce(Segments.plus, segments, self.counts), live_queries=[])

    def after_removal(self) -> Self:
        return self._stale(live_queries=[])

    def tidied(self) -> Self:
        counts = self.counts.tidied() if self.is_stale else self.counts
        return self if counts is self.counts else replace(self, counts=counts)

    def compacted(self, kept: Flags) -> Self:
        return replace(self, counts=self.counts.compacted(kept))

    def learned(self) -> Self:
        return self._fitted_on(next((s.counts for s in self.counts.segments if len(s.counts.totals)), None))

    def can_match(self, queries: Any, after_removal: bool) -> bool:
        """A stale BM25 can, and does until its queries since the change have cost as much as learning."""
        model, segments = self.model, self.counts.segments
        if not (self.is_stale and type(model) is BM25 and type(queries) is list):
            return not self.is_stale
        self.live_queries.append(len(queries))
        entries = sum(segment.counts.matrix.nnz for segment in segments)
        cheap = sum(self.live_queries) * _ENTRIES_PER_LIVE_QUERY < entries
        pruning = Pruning(model.min_df, model.max_df, model.max_features, model.vocabulary)
        return (
            cheap and (len(segments) > 1 or after_removal) and not pruning.may_prune(sum(map(len, segments)))
        )

    def match(self, queries: Input, present: Flags) -> tuple[Any, list[Searchable]]:
        if not (self.is_stale and isinstance(self.model, BM25)):
            return super().match(queries, present)
        counts = self._count(queries)
        return counts.matrix, [live_postings(self.model, self.counts.segments, present, counts.totals.terms)]

    def to_tree(self, with_texts: bool) -> tuple[Model[Any, Any], dict[str, Any]]:
        if not self.counts.segments:
            return self.model.with_state(None), {}
        counts, model = self.counts.segments[0].counts, self.model if self.vectors.segments else None
        in_model = model is not None and model.vocabulary_.totals is counts.totals
        terms = None if in_model else Vocabulary(counts.analyzer, counts.totals).to_state()
        tree = super().to_tree(with_texts)[1] | {"model": model, "terms": terms, "counts": counts.matrix}
        return self.model.with_state(None), tree

    def restored(self, tree: dict[str, Any], height: int, texts: TextSegment | None) -> Self:
        model, matrix = tree["model"], tree["counts"]
        terms = model.vocabulary_ if tree["terms"] is None else Vocabulary.from_state(tree["terms"])
        if (matrix.shape, matrix.dtype, terms.totals.n_texts) != ((height, len(terms)), np.int32, height):
            raise ValueError("its counts do not fit its ids and terms")
        store = replace(self, counts=Segments(CountSegment(Counts(terms.analyzer, terms.totals, matrix))))
        return store if model is None else Store.restored(replace(store, model=model), tree, height, texts)

    def _count(self, texts: Input) -> Counts:
        for oldest in self.counts.segments:
            return TermCounter(
                oldest.counts.analyzer, self.model.n_jobs, oldest.counts.totals.lexicon
            ).counts(texts)
        return super()._count(texts)


@dataclass(frozen=True, eq=False)
class RereadingStore(Store):
    """For a model that needs more than counts, such as word order: keeps the texts, to fit it on them."""

    texts: Segments[TextSegment] = field(default_factory=Segments)

    @property
    def needs_texts(self) -> bool:
        return True

    def read(self, texts: Input, kept: list[TextSegment]) -> list[Any]:
        return kept

    def plus(self, segments: list[Any]) -> Self:
        return self._stale(texts=reduce(Segments.plus, segments, self.texts))

    def after_removal(self) -> Self:
        return self._stale()

    def compacted(self, kept: Flags) -> Self:
        return replace(self, texts=self.texts.compacted(kept))

    def learned(self) -> Self:
        texts = list(chain.from_iterable(segment.to_list() for segment in self.texts.segments))
        return self._fitted_on(texts if any(map(self.model.analyzer_for(texts), texts)) else None)

    def to_tree(self, with_texts: bool) -> tuple[Model[Any, Any], dict[str, Any]]:
        """A file without the texts cannot learn again, so its model stays as it is now."""
        model, tree = super().to_tree(with_texts)
        if with_texts or not model.is_fitted:
            return model.with_state(None), tree | {"model": model if model.is_fitted else None}
        return model, tree

    def restored(self, tree: dict[str, Any], height: int, texts: TextSegment | None) -> Self:
        if texts is None and tree["model"] is not None:
            raise ValueError("it lacks the texts that its model learns from")
        store = replace(self, texts=Segments(texts or TextSegment.of([""] * height)))
        return (
            store
            if tree["model"] is None
            else Store.restored(replace(store, model=tree["model"]), tree, height, texts)
        )


def _comparable(model: Model[Any, Any], vectors: Any) -> Any:
    """Vectors whose dot product with a query's is the score."""
    if issparse(vectors):
        vectors = vectors if isinstance(vectors, csr_array) else csr_array(vectors)
        return vectors if isinstance(model, BM25) else unit_rows(vectors)
    # A text with no known term has a prior or an intercept for its vector, and resembles nothing.
    blank = model.transform([""])
    known = np.abs(vectors - blank).max(axis=1, initial=0) > 1e-6 * np.abs(blank).max(initial=0)
    return unit_rows(vectors * known[:, None])
