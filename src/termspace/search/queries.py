"""Reading queries: their terms, their words as typed, and their clauses."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from termspace.counts.counting import KEPT_BYTES, take_idle
from termspace.counts.lexicon import Lexicon, StemLookup
from termspace.engine.runtime.memory import grown
from termspace.engine.scan.forms import Batch
from termspace.engine.scan.rows import ALSO, Rows
from termspace.engine.search.postings import QueryTerms
from termspace.engine.search.rescoring import READING, WHOLE, weigh_queries
from termspace.engine.strings import Strings
from termspace.models.base.reading import Input, TermCounter, is_analyzed
from termspace.search.syntax import Clause
from termspace.search.twin_scanner import TwinScanner
from termspace.search.words import WordSegment
from termspace.support.arrays import Array, Bytes, Floats, Ids, Offsets
from termspace.support.sharing import cached_property
from termspace.text.analyzer import Analyzer
from termspace.text.inputs import batches
from termspace.text.languages.stop_words import function_words
from termspace.text.matching import each_word, with_all_words
from termspace.text.patterns import WILDCARD, ReadWords, Word, parse, with_single_wildcards

#: In natural ranking: the weight of a term that a text has only in another form, and of a function word.
LOOSE_WEIGHT, FUNCTION_WORD_WEIGHT = 0.85, 0.1
#: And the power of its idf that a query's term is multiplied by, so that rare words lead a long query.
RARITY_POWER = 0.2
_MOST_KNOWN_WORDS = 100_000
#: A scanner learns so many of an index's words in advance; and so many in the time that one query's new word takes.
_COMMON_WORDS, _WORDS_PER_MISS = 50_000, 1000


@dataclass(eq=False, slots=True)
class Queries:
    """Query i has the entries from `offsets[i]` to `offsets[i + 1]`, one for each distinct term."""

    offsets: Offsets
    terms: Strings
    factors: Floats
    #: What is left of each entry's weight in a text that has its term only in other words than those typed.
    loose: Floats
    #: The words that were typed, by query, and whether each is WHOLE or a READING.
    word_offsets: Offsets
    words: Strings
    manners: Bytes

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @property
    def indptr(self) -> Offsets:
        """As a CSR matrix has it."""
        return self.offsets


class Slot(NamedTuple):
    """One place in a phrase. With neither a term nor a pattern, it is for a word that was dropped."""

    #: Any word with this term fills it.
    term: str
    #: Or any word that is written so: a wildcard, or a word that the analyzer removes.
    pattern: str
    link: int


class ParsedClause(NamedTuple):
    sign: str
    #: Any one of these meets it.
    phrases: list[list[Slot]]


class QueryReader:
    """An index's rules about words. It keeps its scanners, as making one takes longer than a search."""

    def __init__(self, analyzer: Analyzer, lexicon: Lexicon, *, is_natural: bool) -> None:
        self.analyzer, self.lexicon, self.is_natural = analyzer, lexicon, is_natural
        self._idle: list[QueryScanners] = []

    @cached_property
    def written(self) -> Analyzer:
        """It gives the words as they are kept: all of them, with their accents, and for lemmas their case."""
        lowercase = self.analyzer.lowercase and self.analyzer.reduce != "lemma"
        return self.folding.replace(strip_accents=False, lowercase=lowercase)

    @cached_property
    def folding(self) -> Analyzer:
        """It gives the spelling that wildcards are compared with."""
        return with_all_words(self.of_words)

    @cached_property
    def of_words(self) -> Analyzer:
        return self.analyzer.replace(words=(1, 1), chars=None)

    @cached_property
    def for_queries(self) -> tuple[Analyzer, Analyzer | None]:
        """The analyzer and `written`, for what is never HTML."""
        terms, words = self.analyzer, None if self.analyzer.recipe else self.written
        return (
            (terms.replace(html=False), words.replace(html=False)) if words and terms.html else (terms, words)
        )

    @cached_property
    def function_words(self) -> Strings:
        try:
            listed = function_words(self.analyzer.lang) if self.is_natural and self.analyzer.lang else ()
        except ValueError:  # The language has no list.
            listed = ()
        return each_word(Strings.of(sorted(listed)), self.written) if listed else Strings.of([])

    @cached_property
    def function_terms(self) -> frozenset[str]:
        return frozenset(each_word(self.function_words, self.of_words, self.lexicon).to_list())

    def read(self, queries: Input, *, with_words: bool, held: WordSegment | None = None) -> Iterable[Queries]:
        """The queries, a batch at a time. `held` tells which words later ones are likely to have."""
        if not is_analyzed(queries):
            return [self._scan(batch, with_words, held) for batch in batches(queries)]  # type: ignore[arg-type]
        counts = TermCounter(self.analyzer, 1, self.lexicon).counts(queries)
        matrix = counts.matrix
        terms, factors = counts.totals.terms[matrix.indices], matrix.data.astype(np.float32)
        return [_without_words(matrix.indptr.astype(np.int64), terms, factors)]

    def parse(self, clauses: Sequence[Sequence[Clause]]) -> list[list[ParsedClause]]:
        """Each query's clauses, less those that have no word."""
        written = self.for_queries[1]
        assert written is not None
        scanners = self.borrow(None)
        parsed = parse([clause.text for clause in chain(*clauses)], written, scanners.words)
        known = scanners.known
        words = (word.text for phrases in parsed for phrase in phrases for word in phrase)
        if new := list(dict.fromkeys(word for word in words if word and word not in known)):
            spellings = each_word(Strings.of(new), self.folding).to_list()
            known |= {word: ("", spelling) for word, spelling in zip(new, spellings, strict=True)}
        slots = iter([[list(map(scanners.slot, p)) for p in phrases] for phrases in parsed])
        self.give_back(scanners)
        return [
            [ParsedClause(clause.sign, phrases) for clause in some if (phrases := next(slots))]
            for some in clauses
        ]

    def _scan(self, texts: Strings, with_words: bool, held: WordSegment | None) -> Queries:
        scanners = self.borrow(held)
        queries = scanners.scan(texts, with_words, LOOSE_WEIGHT if self.is_natural and with_words else 1)
        self.give_back(scanners)
        return queries

    def borrow(self, held: WordSegment | None) -> "QueryScanners":
        scanners = take_idle(self._idle) or QueryScanners(self)
        if held is not None:
            scanners.anticipate(held)
        return scanners

    def give_back(self, scanners: "QueryScanners") -> None:
        if scanners.nbytes < 4 * KEPT_BYTES and len(scanners.known) < _MOST_KNOWN_WORDS:
            self._idle.append(scanners)


class QueryScanners:
    """One thread's tables."""

    def __init__(self, reader: QueryReader) -> None:
        lookup, (terms, self._written) = StemLookup(reader.lexicon, learns=False), reader.for_queries
        #: The term and the pattern of each word that a clause has had.
        self.known: dict[str | None, tuple[str, str]] = {None: ("", "")}
        known = self.known
        self.slot: Callable[[Word], Slot] = cache(lambda word: Slot(*known[word.text], word.link))
        self._spelled: dict[int, str] = {}
        # A lemmatizer or a speller is too slow for words that nobody may ask for.
        self._most_common = (
            _COMMON_WORDS if self._written and terms.reduce in (None, "stem") and not terms.spelling else 0
        )
        self._n_common = 0
        #: What `OneQuery` remembers.
        self.numbered: tuple[Any, ...] = None, 0, 0, 0, None
        self.places: Ids = np.zeros(0, np.int32)
        self.light_terms: Ids = np.zeros(0, np.int32)
        if self._written is None:
            self._terms = terms.rules.new_scanner(None, lookup)
            return
        self.twin = TwinScanner(terms.rules, self._written.rules_in_order, lookup)
        self._terms = self.twin.terms
        if len(reader.function_words):  # They get the first numbers, by which the kernel knows them.
            self.twin.words.intern_words(reader.function_words)
            light = each_word(self.twin.words.table.strings(), reader.of_words, reader.lexicon)
            self.light_terms = self._terms.intern_words(light)

    @property
    def nbytes(self) -> int:
        return (self.twin if self._written else self._terms).nbytes

    def anticipate(self, held: WordSegment) -> None:
        """A new word takes longer than a search. Once such words have cost as much, learn the common ones at once."""
        count = min(len(held.words), self._most_common)
        if 2 * self._n_common < count <= _WORDS_PER_MISS * self.twin.n_misses:
            self.twin.scan_words(Batch(held.commonest(count), np.array([0, count], np.int64)))
            self._n_common = count

    def words(self, texts: list[str]) -> ReadWords:
        twin = self.twin
        rows = twin.scan_words(twin.words.recipe.prepare(Strings.of(texts)))
        ids = rows.ids.tolist()
        if new := [number for number in set(ids).difference(self._spelled) if number >= 0]:
            numbers = np.array(new, np.int32)
            words = with_single_wildcards(twin.words.table.strings()[numbers].to_list())
            self._spelled.update(zip(new, words, strict=True))
            pairs = zip(words, twin.terms_of(numbers).to_list(), strict=True)
            self.known |= {word: (term, "") for word, term in pairs if term and WILDCARD not in word}
        return rows.offsets.tolist(), ids, self._spelled

    def read(self, texts: Strings) -> tuple[Rows, Rows]:
        """The ids of each text's terms, and of its words."""
        batch = self._terms.recipe.prepare(texts)
        terms, words = self.twin.scan(batch) if self._written else [self._terms.scan(batch)] * 2
        self.places = grown(self.places, len(self._terms.table))
        return terms, words

    def scan(self, texts: Strings, with_words: bool, loose: float) -> Queries:
        terms, words = self.read(texts)
        most = len(terms.ids)
        found = QueryTerms(np.empty_like(terms.offsets), np.empty(most, np.int32), np.empty(most, np.float32))
        size = weigh_queries(terms, words, self.light_terms, 1 - FUNCTION_WORD_WEIGHT, self.places, found)
        names, factors = self._terms.table.strings()[found.terms[:size].astype(np.intp)], found.factors[:size]
        if not with_words:
            return _without_words(found.offsets, names, factors)
        offsets, ids = words
        manners = _filled(len(ids), WHOLE, np.uint8)
        if np.count_nonzero(ids < 0):
            at = (ids >= 0).nonzero()[0]
            offsets, ids, manners = at.searchsorted(offsets), ids[at], _MANNERS.take(ids[at - 1] == ALSO)
            if READING in manners.data:
                self._halve_compounds(words, found)
        typed = self.twin.words.table.strings()[ids.astype(np.intp)]
        return Queries(
            found.offsets, names, factors, _filled(size, loose, np.float32), offsets, typed, manners
        )

    def _halve_compounds(self, words: Rows, queries: QueryTerms) -> None:
        """A compound and its first reading, as "wi-fi" and "wifi", share one word's weight."""
        marks = np.flatnonzero(words.ids == ALSO)
        marks = marks[(marks < 2) | (words.ids[marks - 2] != ALSO)]
        pairs = self.twin.term_of[words.ids[np.column_stack([marks - 1, marks + 1])]].tolist()
        for query, (whole, reading) in zip(words.offsets.searchsorted(marks, "right"), pairs, strict=True):
            for entry in range(*queries.offsets[query - 1 : query + 1]) if whole != reading else ():
                if queries.terms[entry] in (whole, reading) and queries.factors[entry] >= 1:
                    queries.factors[entry] -= 0.5


_MANNERS = np.array([WHOLE, READING], np.uint8)


def _filled(size: int, value: float, dtype: type) -> Array:
    """Half the time of `np.full`."""
    array: Array = np.empty(size, dtype)
    array.fill(value)
    return array


def _without_words(offsets: Offsets, terms: Strings, factors: Floats) -> Queries:
    loose, none = np.ones(len(terms), np.float32), np.zeros(len(offsets), np.int64)
    return Queries(offsets, terms, factors, loose, none, terms[:0], np.zeros(0, np.uint8))
