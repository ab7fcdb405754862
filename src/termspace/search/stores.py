"""A model, with what an index keeps of its texts. A change gives a new store."""

from dataclasses import dataclass, field, replace
from functools import reduce
from itertools import chain
from typing import Any, ClassVar, Self

import numpy as np
from scipy.sparse import csr_array, issparse

from termspace.counts.counts import Counts
from termspace.counts.lexicon import Lexicon
from termspace.counts.pruning import Pruning
from termspace.engine.sparse.vectors import unit_rows
from termspace.engine.strings import Strings
from termspace.models.base.model import Model
from termspace.models.base.reading import Input, TermCounter, is_analyzed
from termspace.models.base.vocabulary import Vocabulary
from termspace.models.sparse.bm25 import BM25
from termspace.search.count_segments import CountSegment
from termspace.search.id_map import MOST_TEXTS
from termspace.search.queries import QueryReader
from termspace.search.scanning import count_with_words
from termspace.search.segments import Segments, TextSegment, VectorSegment
from termspace.search.unknown_terms import known_shares
from termspace.search.words import WordSegment
from termspace.support.arrays import Flags, Int64s
from termspace.support.errors import Option, OptionError
from termspace.text.inputs import Batches, batches
from termspace.text.tokens import Tokens


@dataclass(frozen=True, eq=False)
class Store:
    """The vectors of a fitted model, which stays as it is."""

    model: Model[Any, Any]
    reader: QueryReader
    vectors: Segments[VectorSegment] = field(default_factory=Segments)
    #: Whether the model has yet to learn of a change.
    is_stale: bool = False
    searches_while_stale: ClassVar[bool] = False

    @staticmethod
    def of(model: Model[Any, Any], texts: Input, *, is_natural: bool) -> "Store":
        """An empty store, with the analyzer that the model has or would take for these texts."""
        kind: type[Store] = Store
        if model.is_fitted:
            analyzer, lexicon = model.analyzer_, model.vocabulary_.totals.lexicon
        elif model.needs_labels:
            raise ValueError(
                f"{type(model).__name__} learns from labels, which an Index lacks. Fit it first."
            )
        else:
            model.check_options()
            model, analyzer, lexicon = model.with_state(None), model.analyzer_for(texts), Lexicon()
            kind = CountingStore if model.takes_counts else RereadingStore
            limits = model.min_df, model.max_df, model.max_features, model.vocabulary
            if type(model) is BM25 and not Pruning(*limits).may_prune(MOST_TEXTS):
                kind = BM25Store
        if is_natural and kind is not BM25Store:
            raise OptionError(
                Option("ranking", "natural"), " needs a BM25 that is neither fitted nor pruned."
            )
        return kind(model, QueryReader(analyzer, lexicon, is_natural=is_natural))

    @property
    def needs_texts(self) -> bool:
        """Whether `read` must get the texts themselves."""
        return False

    def read(
        self, texts: Input, kept: list[TextSegment], *, with_words: bool
    ) -> tuple[list[Any], WordSegment | None]:
        """The segments that `plus` takes, and the positions. This is the slow part of adding, and is done only once."""
        if is_analyzed(texts) or not (kept or with_words):
            own = texts
        else:
            texts = Batches(read := list(batches(texts)))  # type: ignore[arg-type]
            own = chain.from_iterable(map(Strings.to_list, read))
        return self._segments_of(own, kept), self.words_of(texts) if with_words else None

    def words_of(self, texts: Input) -> WordSegment | None:
        """None if the words as they were written cannot be had."""
        reader, n_jobs = self.reader, self.model.n_jobs
        if (
            reader.analyzer.recipe
            or isinstance(texts, Counts)
            or (isinstance(texts, Tokens) and not texts.originals)
        ):
            return None
        if isinstance(texts, Tokens):
            tokens = texts.read_again(reader.written, n_jobs)
        else:
            tokens = reader.written.tokens(texts, keep_texts=False, n_jobs=n_jobs)
        return WordSegment.of_tokens(tokens, reader.of_words, reader.lexicon)

    def plus(self, segments: list[Any]) -> Self:
        return replace(self, vectors=reduce(Segments.plus, segments, self.vectors))

    def after_removal(self, rows: Int64s) -> Self:
        return self

    def tidied(self) -> Self:
        vectors = self.vectors.tidied()
        return self if vectors is self.vectors else replace(self, vectors=vectors)

    def compacted(self, kept: Flags) -> Self:
        return replace(self, vectors=self.vectors.compacted(kept))

    def learned(self) -> Self:
        """Of a compacted store, one that is not stale."""
        return self

    def query_vectors(self, queries: Input) -> Any:
        """It reads the queries twice."""
        model = self.model
        if isinstance(model, BM25):
            return model.vocabulary_.matrix(queries, None, model.n_jobs)
        vectors = _comparable(model, model.transform(queries))
        if model.takes_counts and vectors.shape[0]:
            shares = known_shares(model.state_, self.reader.read(queries, with_words=False), self._has_met)
            if issparse(vectors):
                vectors.data *= shares.repeat(np.diff(vectors.indptr))
            else:
                vectors *= shares[:, None]
        return vectors

    def to_tree(self, with_texts: bool) -> tuple[Model[Any, Any], dict[str, Any]]:
        """Of a compacted store that has learned: the model that `of` takes, and the tree that `restored` does."""
        return self.model, {"vectors": self.vectors.segments[0].to_state() if self.vectors.segments else None}

    def restored(self, tree: dict[str, Any], height: int, texts: TextSegment | None) -> Self:
        segment = VectorSegment.from_state(tree["vectors"], (height, self.model.state_.width))
        return replace(self, vectors=Segments(segment))

    def _segments_of(self, texts: Input, kept: list[TextSegment]) -> list[Any]:
        return [VectorSegment(_comparable(self.model, self.model.transform(texts)))]

    def _has_met(self, terms: Strings) -> Flags:
        """Whether the model learned from each term, or could have."""
        return self.model.vocabulary_.find(terms) >= 0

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

    def read(
        self, texts: Input, kept: list[TextSegment], *, with_words: bool
    ) -> tuple[list[Any], WordSegment | None]:
        reader, n_jobs = self.reader, self.model.n_jobs
        if with_words and not (reader.analyzer.recipe or is_analyzed(texts)):
            counts, words = count_with_words(texts, reader, n_jobs)  # type: ignore[arg-type]
            return [CountSegment(counts)], words
        counts = TermCounter(reader.analyzer, n_jobs, reader.lexicon).counts(texts)
        return [CountSegment(counts)], self.words_of(texts) if with_words else None

    def plus(self, segments: list[Any]) -> Self:
        if segments[0].counts.analyzer != self.reader.analyzer:
            raise ValueError("Another thread added Counts of another analyzer meanwhile.")
        stale = self._stale(counts=reduce(Segments.plus, segments, self.counts))
        return stale if self.reader.lexicon.steps else stale._with_lexicon_of(segments[0].counts)

    def after_removal(self, rows: Int64s) -> Self:
        return self._stale()

    def compacted(self, kept: Flags) -> Self:
        return replace(self, counts=self.counts.compacted(kept))

    def learned(self) -> Self:
        for counts in (segment.counts for segment in self.counts.segments if len(segment.counts.totals)):
            # Sorted as in a file, so that sums round the same once it is saved and loaded.
            return self._fitted_on(Counts(counts.analyzer, counts.totals, counts.matrix.sorted_indices()))
        return self._fitted_on(None)

    def to_tree(self, with_texts: bool) -> tuple[Model[Any, Any], dict[str, Any]]:
        if not self.counts.segments:
            return self.model.with_state(None), {}
        counts, model = self.counts.segments[0].counts, self.model if self.vectors.segments else None
        in_model = model is not None and model.vocabulary_.totals is counts.totals
        terms = None if in_model else Vocabulary(counts.analyzer, counts.totals).to_state()
        # A row's terms are in the order in which they came, from which its text could be read.
        matrix = counts.matrix if with_texts else counts.matrix.sorted_indices()
        tree = super().to_tree(with_texts)[1] | {"model": model, "terms": terms, "counts": matrix}
        return self.model.with_state(None), tree

    def restored(self, tree: dict[str, Any], height: int, texts: TextSegment | None) -> Self:
        model, matrix = tree["model"], tree["counts"]
        terms = model.vocabulary_ if tree["terms"] is None else Vocabulary.from_state(tree["terms"])
        if (matrix.shape, matrix.dtype, terms.totals.n_texts) != ((height, len(terms)), np.int32, height):
            raise ValueError("its counts do not fit its ids and terms")
        counts = Counts(terms.analyzer, terms.totals, matrix)
        store = replace(self, counts=Segments(CountSegment(counts)))._with_lexicon_of(counts)
        return store if model is None else Store.restored(replace(store, model=model), tree, height, texts)

    def _with_lexicon_of(self, counts: Counts) -> Self:
        """Later texts and queries get the stems that these did."""
        if not counts.totals.lexicon.steps and counts.analyzer == self.reader.analyzer:
            return self
        reader = QueryReader(counts.analyzer, counts.totals.lexicon, is_natural=self.reader.is_natural)
        return replace(self, reader=reader)

    def _has_met(self, terms: Strings) -> Flags:
        return self.counts.segments[0].table.find(terms) >= 0


@dataclass(frozen=True, eq=False)
class BM25Store(CountingStore):
    """An unpruned BM25 is searched from its counts, so a change costs no fit. `bm25_search` says how."""

    model: BM25
    searches_while_stale: ClassVar[bool] = True

    def after_removal(self, rows: Int64s) -> Self:
        segments, first = [], 0
        for segment in self.counts.segments:
            own = rows[(rows >= first) & (rows < first + len(segment))] - first
            segments.append(segment.after_removal(own) if len(own) else segment)
            first += len(segment)
        return self._stale(counts=Segments(*segments))

    def tidied(self) -> Self:
        counts = self.counts.tidied()
        return self if counts is self.counts else replace(self, counts=counts)

    def learned(self) -> Self:
        for segment in (segment for segment in self.counts.segments if len(segment.counts.totals)):
            model = self.model.with_state(None).fit(segment.counts)
            return replace(self, model=model, vectors=Segments(segment.vectors(model)), is_stale=False)
        return replace(self, is_stale=False)

    def restored(self, tree: dict[str, Any], height: int, texts: TextSegment | None) -> Self:
        store = super().restored(tree, height, texts)
        segment = CountSegment(store.counts.segments[0].counts, next(iter(store.vectors.segments), None))
        return replace(store, counts=Segments(segment))


@dataclass(frozen=True, eq=False)
class RereadingStore(Store):
    """For a model that needs more than counts, such as word order: keeps the texts, to fit it on them."""

    texts: Segments[TextSegment] = field(default_factory=Segments)

    @property
    def needs_texts(self) -> bool:
        return True

    def _segments_of(self, texts: Input, kept: list[TextSegment]) -> list[Any]:
        return kept

    def plus(self, segments: list[Any]) -> Self:
        return self._stale(texts=reduce(Segments.plus, segments, self.texts))

    def after_removal(self, rows: Int64s) -> Self:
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
