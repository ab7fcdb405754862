"""The true BM25 scores of a few rows, from their counts and their words.

Postings hold the weights of the moment when they were made, and know nothing of how a word was written. So they
give only bounds, and the rows with the highest bounds are scored here.
"""

from typing import NamedTuple

import numpy as np

from termspace.engine.runtime.compiler import lean_kernel, python_kernel, step
from termspace.engine.runtime.intrinsics import prefetch
from termspace.engine.scan.matches import MARKS
from termspace.engine.scan.rows import ALSO, Rows
from termspace.engine.search.clauses import LEAST_SCORE
from termspace.engine.search.postings import QueryTerms
from termspace.engine.search.ranking import ScoreKeys, offer, row_of
from termspace.support.arrays import Bytes, Doubles, Flags, Floats, Ids, Int64s, Offsets

#: How a word stands in a query or a text: by itself, or as another reading of a compound.
WHOLE, READING = 1, 2
_LOOSE, _EXACT = 1, 2


class Weights(NamedTuple):
    """Each row's counts; the idf of each entry of the queries; and the constants of `Weighting`."""

    offsets: Offsets
    terms: Ids
    counts: Ids
    idf: Doubles
    saturation: float
    per_length: float
    #: Whether the postings have just these weights.
    is_current: bool


class Spellings(NamedTuple):
    """How the queries and the rows wrote their terms."""

    words: Rows
    #: For each entry, the row of `variants` that has the words with its term, or -1.
    groups: Ids
    variants: Rows
    #: Each query's words or -1, and whether each is WHOLE, a READING or both.
    typed: Rows
    manners: Bytes
    #: What is left of each entry's weight in a row that has its term only in other words.
    loose: Floats


@python_kernel
def weigh_queries(
    terms: Rows, words: Rows, light_terms: Ids, discount: float, places: Ids, queries: QueryTerms
) -> int:
    """Count each query's terms. A word below `len(light_terms)` counts less for its term. Return the entries."""
    size = queries.offsets[0] = 0
    for query in range(len(terms.offsets) - 1):
        for term in terms.ids[terms.offsets[query] : terms.offsets[query + 1]]:
            if term >= 0:
                if not places[term]:
                    queries.terms[size], queries.factors[size], places[term] = term, 0, size + 1
                    size += 1
                queries.factors[places[term] - 1] += 1
        for word in words.ids[words.offsets[query] : words.offsets[query + 1]]:
            if 0 <= word < len(light_terms) and places[light_terms[word]]:
                entry = places[light_terms[word]] - 1
                queries.factors[entry] = max(queries.factors[entry] - discount, 1 - discount)
        for entry in range(queries.offsets[query], size):
            places[queries.terms[entry]] = 0
        queries.offsets[query + 1] = size
    return size


@step
def _mark_words(spellings: Spellings, query: int, start: int, stop: int, by_word: Ids, clear: bool) -> None:
    """A word's cell has one more than the entry of its term, and below that two bits for how it was typed."""
    for entry in range(start, stop):
        group = spellings.groups[entry]
        if group >= 0 and spellings.loose[entry] < 1:
            for at in range(spellings.variants.offsets[group], spellings.variants.offsets[group + 1]):
                by_word[spellings.variants.ids[at] + MARKS] = 0 if clear else (entry - start + 1) << 2
    for at in range(spellings.typed.offsets[query], spellings.typed.offsets[query + 1]):
        if by_word[spellings.typed.ids[at] + MARKS]:
            by_word[spellings.typed.ids[at] + MARKS] |= spellings.manners[at]


@step
def _has_loose_terms(words: Rows, row: int, by_word: Ids, states: Bytes) -> bool:
    ids, start = words.ids, words.offsets[row]
    states[:] = 0
    for at in range(start, words.offsets[row + 1]):
        cell = by_word[np.uint64(ids[np.uint64(at)] + MARKS)]
        if cell:
            manner = READING if at > start and ids[at - 1] == ALSO else WHOLE
            states[(cell >> 2) - 1] |= _EXACT if cell & manner else _LOOSE
    found = False
    for state in states:
        found |= state == _LOOSE
    return found


@step
def _weigh_row(weights: Weights, row: int, by_term: Ids, idf: Doubles, shares: Doubles) -> None:
    shares[:], length = 0, 0
    for at in range(np.uint64(weights.offsets[row]), np.uint64(weights.offsets[row + 1])):
        length += weights.counts[at]
        entry = by_term[np.uint32(weights.terms[at])]
        if entry:
            shares[entry - 1] = weights.counts[at]
    for entry in range(len(shares)):
        if shares[entry]:  # Rounded as `Weighting` does.
            part = shares[entry] / (shares[entry] + weights.saturation + weights.per_length * length)
            shares[entry] = np.float32(part * idf[entry])


@lean_kernel
def rescore(
    queries: QueryTerms, weights: Weights, spellings: Spellings, may_lack_terms: Flags, which: Int64s,
    bounds: ScoreKeys, by_term: Ids, by_word: Ids, states: Bytes, shares: Doubles, heaps: ScoreKeys,
) -> None:  # fmt: skip
    """Keep the best of each query's `bounds`, which are in rising order. `shares` ends with the last row's."""
    words = spellings.words
    for number in range(len(which)):
        query, heap, keys = which[number], heaps[number], bounds[number]
        start, stop = queries.offsets[query], queries.offsets[query + 1]
        terms, own_states, own_shares = (
            queries.terms[start:stop],
            states[: stop - start],
            shares[: stop - start],
        )
        reads_words = False
        for entry in range(len(terms)):
            own_states[entry] = 0
            reads_words |= spellings.loose[start + entry] < 1
            if terms[entry] >= 0:
                by_term[terms[entry]] = entry + 1
        if reads_words:
            _mark_words(spellings, query, start, stop, by_word, False)
        for place in range(len(keys) - 1, -1, -1):
            if keys[place] <= heap[0]:
                break
            row = row_of(keys[place])
            if reads_words and place >= 2 and keys[place - 2]:
                ahead = words.offsets[row_of(keys[place - 2])]
                for line in range(0, 96, 16):
                    prefetch(words.ids, ahead + line)
            is_loose = reads_words and _has_loose_terms(words, row, by_word, own_states)
            if weights.is_current and not is_loose:
                offer(heap, np.int32(keys[place] >> 32).view(np.float32), row)  # type: ignore[arg-type]
                continue
            _weigh_row(weights, row, by_term, weights.idf[start:stop], own_shares)
            score = 0.0
            for entry in range(len(terms)):
                own_shares[entry] *= queries.factors[start + entry]
                if own_states[entry] == _LOOSE:
                    own_shares[entry] *= spellings.loose[start + entry]
                score += own_shares[entry]
            if score or may_lack_terms[query]:
                offer(heap, score if score else LEAST_SCORE, row)
        if reads_words:
            _mark_words(spellings, query, start, stop, by_word, True)
        for term in terms:
            if term >= 0:
                by_term[term] = 0
