"""Searching by BM25 without ever fitting it.

One more text changes every weight, but by little. So each segment keeps the postings that it was made with. Scaled,
they bound the scores of the present texts, and the few rows with the highest bounds get their true scores.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from termspace.engine.linalg.products import read_only
from termspace.engine.scan.rows import Rows
from termspace.engine.search.clauses import Clauses, Trail, search_with_clauses
from termspace.engine.search.postings import QueryTerms
from termspace.engine.search.ranking import ScoreKeys, unbounded
from termspace.engine.search.rescoring import Spellings, Weights, rescore
from termspace.engine.search.signatures import NO_SIGNATURES
from termspace.engine.sparse.weighting import Weighting
from termspace.models.sparse.bm25 import BM25
from termspace.search.clauses import Conditions, with_completions
from termspace.search.count_segments import CountSegment
from termspace.search.queries import Queries
from termspace.search.words import WordSegment
from termspace.support.arrays import Doubles, Flags, Ids, Int64s, Keys

#: Scoring so many rows takes less time than making their postings.
_FEW_ROWS = 64
#: The rows beyond k that are scored at first. Too few, and a second search is often needed.
_SPARE_ROWS = 22
#: Ties must not fill the memory.
_MOST_BOUNDS = 1 << 21
#: More than float32 moves a bound, as a share of it.
_SLACK = 1e-6
NO_IDS = np.zeros(0, np.int32)
NO_ROWS = Rows(np.zeros(1, np.int64), NO_IDS)
NO_WORDS = Rows(read_only(NO_ROWS.offsets, np.int64), read_only(NO_IDS, np.int32))


@dataclass(frozen=True, eq=False)
class _Restriction:
    words: WordSegment
    signatures: Keys
    clauses: Clauses
    applies: Flags
    needed: Flags


@dataclass(eq=False)
class ScoredSegment:
    """A segment, ready for some queries."""

    model: BM25
    segment: CountSegment
    words: WordSegment | None
    queries: QueryTerms
    weights: Weights
    spellings: Spellings
    may_lack_terms: Flags
    restriction: _Restriction | None
    mean_length: float

    @property
    def shape(self) -> tuple[int, ...]:
        return (len(self.segment),)

    def best(self, _: object, first: int, last: int, k: int, allowed: Flags) -> ScoreKeys:
        """The k allowed rows with the highest positive score, for some of the queries."""
        which, height = np.arange(first, last), len(allowed)
        if height * len(self.may_lack_terms) <= _FEW_ROWS and not self.restriction:
            bounds = unbounded(allowed.nonzero()[0][::-1])[None].repeat(len(which), axis=0)
            return self._rescore(which, bounds, k, self.weights._replace(is_current=False))[0]
        bounding = self._bounding()
        if self.weights.is_current and self.words is None:
            return self._highest(bounding, which, k, allowed)
        return self._best_of(bounding, which, k, min(first_width(k), height), allowed)

    def _best_of(self, bounding: QueryTerms, which: Int64s, k: int, width: int, allowed: Flags) -> ScoreKeys:
        """Score the `width` rows with the highest bounds, and more for the queries that need it."""
        bounds = self._highest(bounding, which, width, allowed)
        bounds.sort()
        heaps = self._rescore(which, bounds, k, self.weights)[0]
        # A row that was left out has a lower bound than all of these.
        unsure = (bounds[:, 0] > heaps[:, 0]).nonzero()[0]
        if len(unsure) and width < len(allowed):
            width = min(8 * width, len(allowed))
            size = max(1, _MOST_BOUNDS // width)
            for first in range(0, len(unsure), size):
                some = unsure[first : first + size]
                heaps[some] = self._best_of(bounding, which[some], k, width, allowed)
        return heaps

    def shares(self, row: int) -> Doubles:
        """What each entry of the only query adds to the score of a row."""
        weights = self.weights._replace(is_current=False)
        return self._rescore(np.arange(1), unbounded(np.array([[row]])), 1, weights)[1]

    def _bounding(self) -> QueryTerms:
        """The queries, with factors by which the postings give no less than the true scores."""
        if self.weights.is_current:
            return self.queries
        made = self.segment.weighting(self.model)
        assert made.idf is not None
        scale = max(1, self.mean_length / made.mean_length) * (1 + _SLACK)
        factors = self.queries.factors * self.weights.idf / made.idf.take(self.queries.terms) * scale
        return self.queries._replace(factors=factors.astype(np.float32))

    def _highest(self, queries: QueryTerms, which: Int64s, k: int, allowed: Flags) -> ScoreKeys:
        postings, rule = self.segment.postings(self.model), self.restriction
        if rule is None:
            return postings.search(queries, which, k, allowed)
        applies, cells = rule.applies[which], rule.words.borrow()
        some = which[applies]
        found = np.zeros((len(some), k), np.int64)
        reading = rule.words.rows, rule.signatures, rule.clauses, Trail.of(rule.clauses, cells, len(allowed))
        postings.run(
            search_with_clauses, queries, rule.needed, self.may_lack_terms, *reading, some, allowed, found
        )
        rule.words.give_back(cells)
        if len(some) == len(which):
            return found
        heaps = np.empty((len(which), k), np.int64)
        heaps[applies], heaps[~applies] = found, postings.search(queries, which[~applies], k, allowed)
        return heaps

    def _rescore(
        self, which: Int64s, bounds: ScoreKeys, k: int, weights: Weights
    ) -> tuple[ScoreKeys, Doubles]:
        heaps, size = np.zeros((len(which), k), np.int64), len(self.queries.terms)
        by_term, by_word = self.segment.borrow(), NO_IDS if self.words is None else self.words.borrow()
        room = by_term, by_word, np.empty(size, np.uint8), (shares := np.empty(size))
        rescore(self.queries, weights, self.spellings, self.may_lack_terms, which, bounds, *room, heaps)
        self.segment.give_back(by_term)
        if self.words is not None:
            self.words.give_back(by_word)
        return heaps, shares


def scored_segments(
    model: BM25,
    segments: Sequence[CountSegment],
    words: Sequence[WordSegment],
    present: Flags,
    queries: Queries,
    conditions: Conditions | None,
    rarity_power: float,
) -> tuple[Queries, list[ScoredSegment]]:
    """The queries with the terms of their prefixes, and the segments. `words` are cut at the same rows."""
    prefixes: list[Int64s] = []
    if conditions and any(completions := conditions.completions(present)):
        queries, prefixes = with_completions(queries, completions, has_words=words[0].is_written)
    columns = [segment.table.find(queries.terms) for segment in segments]
    is_current = len(segments) == 1 and segments[0].present.n_texts == len(present)
    now = segments[0].weighting(model) if is_current else _weighting(model, segments, columns)
    assert now.idf is not None
    idf = now.idf.take(columns[0]) if is_current else now.idf
    if rarity_power:
        queries.factors *= idf**rarity_power
    for entries in filter(len, prefixes):  # Or a rare misspelling would outrank the word that was meant.
        queries.factors[entries] = (queries.factors[entries] * idf[entries]).min() / idf[entries]
    needed, may_lack_terms = (
        conditions.needed(queries) if conditions else (None, np.zeros(len(queries), np.bool_))
    )
    constants = idf, *weight_constants(now)
    reads_words = any(loose < 1 for loose in queries.loose.data)
    parts = []
    for number, (segment, found) in enumerate(zip(segments, columns, strict=True)):
        own = words[number] if reads_words else None
        restriction = None
        if conditions and needed is not None and conditions.restricts.any():
            signatures = words[number].signatures(model.n_jobs) if conditions.has_pairs else NO_SIGNATURES
            restriction = _Restriction(
                words[number], signatures, conditions.clauses(number), conditions.restricts, needed
            )
        terms = QueryTerms(queries.offsets, found, queries.factors)
        weights, spellings = Weights(*segment.arrays, *constants, is_current), _spellings(own, queries, found)
        parts.append(
            ScoredSegment(
                model, segment, own, terms, weights, spellings, may_lack_terms, restriction, now.mean_length
            )
        )
    return queries, parts


def first_width(k: int) -> int:
    """How many rows are scored at first."""
    return k + max(_SPARE_ROWS, k // 2)


def weight_constants(weighting: Weighting) -> tuple[float, float]:
    """The `saturation` and `per_length` of `Weights`."""
    return weighting.k1 * (1.0 - weighting.b), weighting.k1 * weighting.b / weighting.mean_length


def _weighting(model: BM25, segments: Sequence[CountSegment], columns: list[Ids]) -> Weighting:
    """Of the queries' entries, in the texts that are present."""
    df, n_texts, length = np.zeros(len(columns[0])), 0, 0
    for segment, found in zip(segments, columns, strict=True):
        held = segment.present
        df += held.df.take(found)
        n_texts, length = n_texts + held.n_texts, length + held.length
    return model.weighting_of(df, n_texts, length)


def _spellings(words: WordSegment | None, queries: Queries, columns: Ids) -> Spellings:
    if words is None:
        return Spellings(NO_WORDS, columns, NO_ROWS, NO_ROWS, queries.manners, queries.loose)
    table, variants = words.variants
    typed = Rows(queries.word_offsets, words.table.find(queries.words))
    return Spellings(words.rows, table.find(queries.terms), variants, typed, queries.manners, queries.loose)
