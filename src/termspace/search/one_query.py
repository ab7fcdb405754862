"""The short way for one plain query to an index of one unchanged segment. It finds what `bm25_search` does."""

import numpy as np

from termspace.counts.counting import take_idle
from termspace.engine.runtime.memory import grown
from termspace.engine.scan.rows import Rows
from termspace.engine.search.one_query import Numbering, QueryRoom, search_one
from termspace.engine.search.postings import QueryTerms
from termspace.engine.search.ranking import Ranking
from termspace.engine.search.rescoring import WHOLE, Spellings, Weights
from termspace.engine.strings import Strings
from termspace.search.bm25_search import NO_IDS, NO_ROWS, NO_WORDS, first_width, weight_constants
from termspace.search.queries import FUNCTION_WORD_WEIGHT, LOOSE_WEIGHT, RARITY_POWER, QueryScanners
from termspace.search.stores import BM25Store
from termspace.search.words import WordSegment
from termspace.support.arrays import Flags

_MOST_IDS, _MOST_HITS, _LONGEST_QUERY = 256, 100, 1000


class OneQuery:
    def __init__(self, store: BM25Store, words: WordSegment | None) -> None:
        self._model, self._reader, self._segment = store.model, store.reader, store.counts.segments[0]
        self._held, self._words = words, words if store.reader.is_natural else None
        self._idle: list[QueryRoom] = []
        #: Marks the numberings that are this segment's, without keeping it alive.
        self._mark = object()
        self._is_new = True

    def __call__(self, query: str, k: int, allowed: Flags) -> Ranking | None:
        """None if the query must go the long way, as the first does: an index that keeps changing gains nothing."""
        is_new, self._is_new = self._is_new, False
        if is_new or k > _MOST_HITS or len(query) > _LONGEST_QUERY:
            return None
        scanners = self._reader.borrow(self._held)
        terms, words = scanners.read(Strings.of((query,)))
        offsets, rows, scores = np.zeros(2, np.int64), np.empty(k, np.int64), np.empty(k, np.float32)
        offsets[1] = -1
        if len(terms.ids) <= _MOST_IDS >= len(words.ids):
            room, width = (
                take_idle(self._idle) or self._new_room(),
                first_width(k) if self._words is not None else k,
            )
            self._segment.postings(self._model).run(
                search_one, room, terms, words, scanners.light_terms, 1 - FUNCTION_WORD_WEIGHT, scanners.places,
                self._numbering(scanners), allowed, np.empty((1, width), np.int64), np.empty((1, k), np.int64),
                Ranking(offsets, rows, scores),
            )  # fmt: skip
            self._idle.append(room)
        self._reader.give_back(scanners)
        size = offsets.item(1)
        return None if size < 0 else Ranking(offsets, rows[:size], scores[:size])

    def _numbering(self, scanners: QueryScanners) -> Numbering:
        """Looks up only what the scanners have met since it last did."""
        mark, n_misses, n_terms, n_words, numbering = scanners.numbered
        twin = scanners.twin
        if mark is not self._mark:
            n_terms, n_words, numbering = 0, 0, Numbering(NO_IDS, NO_IDS, NO_IDS)
        elif n_misses == twin.n_misses and n_terms == len(twin.terms.table):
            return numbering  # type: ignore[no-any-return]
        terms, words = twin.terms.table.strings(n_terms), twin.words.table.strings(n_words)
        term_span, word_span = slice(n_terms, len(twin.terms.table)), slice(n_words, len(twin.words.table))
        columns, groups = (grown(numbers, term_span.stop) for numbers in numbering[:2])
        columns[term_span], numbers = self._segment.table.find(terms), NO_IDS
        if self._words is not None:
            numbers = grown(numbering.words, word_span.stop)
            groups[term_span] = self._words.variants[0].find(terms)
            numbers[word_span] = self._words.table.find(words)
        numbering = Numbering(columns, groups, numbers)
        scanners.numbered = self._mark, twin.n_misses, term_span.stop, word_span.stop, numbering
        return numbering

    def _new_room(self) -> QueryRoom:
        segment, words, weighting = self._segment, self._words, self._segment.weighting(self._model)
        terms, groups, typed = (np.empty(_MOST_IDS, np.int32) for _ in range(3))
        spellings = Spellings(
            NO_WORDS if words is None else words.rows,
            groups,
            NO_ROWS if words is None else words.variants[1],
            Rows(np.zeros(2, np.int64), typed),
            np.full(_MOST_IDS, WHOLE, np.uint8),
            np.full(_MOST_IDS, 1 if words is None else LOOSE_WEIGHT, np.float32),
        )
        assert weighting.idf is not None
        return QueryRoom(
            QueryTerms(np.zeros(2, np.int64), terms, np.empty(_MOST_IDS, np.float32)),
            Weights(*segment.arrays, np.empty(_MOST_IDS), *weight_constants(weighting), True),
            spellings,
            weighting.idf,
            RARITY_POWER if self._reader.is_natural else 0.0,
            segment.borrow(),
            NO_IDS if words is None else words.borrow(),
            np.empty(_MOST_IDS, np.uint8),
            np.empty(_MOST_IDS),
            np.zeros(1, np.int64),
            np.zeros(1, np.bool_),
        )
