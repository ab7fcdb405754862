"""All that an index holds at one moment. It never changes, so a search needs no lock."""

from dataclasses import dataclass, field, replace
from functools import reduce
from typing import Any, NamedTuple, Self

import numpy as np

from termspace.search.hits import KeptTexts
from termspace.search.id_map import Id, IdMap
from termspace.search.metadata import Metadata, MetadataSegment, with_rows
from termspace.search.one_query import OneQuery
from termspace.search.segments import Segments, TextSegment
from termspace.search.stores import BM25Store, Store
from termspace.search.words import WordSegment
from termspace.support.arrays import Int64s
from termspace.support.sharing import cached_property
from termspace.text.inputs import Batches


class Addition(NamedTuple):
    """Texts that have been read. A part that is None is not kept, for these texts or any others."""

    segments: list[Any]
    texts: list[TextSegment] | None
    words: WordSegment | None
    metadata: MetadataSegment


@dataclass(frozen=True, eq=False)
class Contents:
    """Row i of each part is the same text."""

    ids: IdMap
    store: Store
    texts: Segments[TextSegment] | None = None
    words: Segments[WordSegment] | None = None
    metadata: Metadata | None = None
    lineage: object = field(default_factory=object)

    @cached_property
    def kept_texts(self) -> KeptTexts | None:
        return None if self.texts is None else KeptTexts(self.lineage, self.ids, self.texts)

    @cached_property
    def one_query(self) -> OneQuery | None:
        store = self.store
        if not isinstance(store, BM25Store) or len(store.counts.segments) != 1 or self.ids.n_removed:
            return None
        return (
            None
            if store.reader.analyzer.recipe
            else OneQuery(store, self.words.segments[0] if self.words else None)
        )

    def takes(self, part: Segments[Any] | None) -> bool:
        """Whether a part can take new rows: it has all the earlier ones."""
        return part is not None or not len(self.ids.present)

    def plus(self, ids: list[Id] | None, new: Addition, *, replacing: bool) -> "Contents":
        count, height = sum(map(len, new.segments)), len(self.ids.present)
        replaced = self.ids.rows_of(ids) if ids and replacing else None
        rest = self if replaced is None else self._without(replaced[replaced >= 0])
        if not replacing:
            self.ids.check_new(ids or [])
        id_map = rest.ids.plus(ids, count)
        if not count:
            return self
        texts = words = None
        if new.texts is not None and self.takes(self.texts):
            texts = reduce(Segments.plus, new.texts, self.texts or Segments())
        if new.words is not None and self.takes(self.words):
            words = (self.words or Segments()).plus(new.words)
        metadata = with_rows(self.metadata, height, new.metadata, replaced)
        return Contents(
            id_map, rest.store.plus(new.segments), texts, words, metadata, self.lineage
        )._trimmed()

    def without(self, ids: list[Id]) -> "Contents":
        return self._without(np.unique(self.ids.find(ids)))._trimmed()

    def tidied(self) -> Self:
        """In few segments. Those of the words stay cut where the store's are."""
        store = self.store.tidied()
        return (
            self
            if store is self.store
            else replace(self, store=store, words=self.words and self.words.tidied())
        )

    def compacted(self) -> Self:
        """Without the removed texts, and in one segment."""
        present = self.ids.present
        parts: Any = (part and part.compacted(present) for part in (self.texts, self.words, self.metadata))
        return type(self)(self.ids.compacted(), self.store.compacted(present), *parts, lineage=self.lineage)  # type: ignore[misc]

    def settled(self) -> "Contents":
        """With a model that has learned from just the present texts."""
        return self._learned if self.store.is_stale else self

    def searchable(self) -> "Contents":
        return self.tidied() if self.store.searches_while_stale else self.settled().tidied()

    def with_words(self) -> Self:
        """With positions, if it lacks them and has the texts."""
        if self.words is not None or self.texts is None:
            return self
        whole = self.compacted()
        words = whole.store.words_of(whole.all_texts())
        return replace(whole, words=Segments(words) if words else None)

    def all_texts(self) -> Batches:
        """The text of each row."""
        assert self.texts is not None
        return Batches(batch for segment in self.texts.segments for batch in segment.batches())

    def _without(self, rows: Int64s) -> Self:
        if not len(rows):
            return self
        return replace(self, ids=self.ids.without(rows), store=self.store.after_removal(rows))

    def _trimmed(self) -> Self:
        return self.compacted() if self.ids.n_removed > len(self.ids) else self

    @cached_property
    def _learned(self) -> "Contents":
        """Kept, so that threads that ask at the same time share one fit."""
        compact = self.compacted()
        return replace(compact, store=compact.store.learned())
