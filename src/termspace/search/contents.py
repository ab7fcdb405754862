"""All that an index holds at one moment. It never changes, so a search needs no lock."""

from dataclasses import dataclass, replace
from typing import Self

from termspace.search.id_map import IdMap
from termspace.search.segments import Segments, TextSegment
from termspace.search.stores import Store
from termspace.support.sharing import cached_property


@dataclass(frozen=True, eq=False)
class Contents:
    """Row i of each part is the same text."""

    ids: IdMap
    store: Store
    texts: Segments[TextSegment] | None = None

    def tidied(self) -> Self:
        store = self.store.tidied()
        return self if store is self.store else replace(self, store=store)

    def compacted(self) -> Self:
        """Without the removed texts, and in one segment."""
        present = self.ids.present
        texts = self.texts and self.texts.compacted(present)
        return type(self)(self.ids.compacted(), self.store.compacted(present), texts)

    def settled(self) -> "Contents":
        """With a model that has learned from just the present texts."""
        return self._learned if self.store.is_stale else self

    @cached_property
    def _learned(self) -> "Contents":
        """Kept, so that threads that ask at the same time share one fit."""
        compact = self.compacted()
        return replace(compact, store=compact.store.learned())
