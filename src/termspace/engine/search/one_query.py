"""One plain query in one call: going through Python between the kernels takes longer than they do."""

from typing import NamedTuple

from termspace.engine.runtime.compiler import lean_kernel, step
from termspace.engine.scan.rows import ALSO, Rows
from termspace.engine.search.postings import PostingArrays, QueryTerms, Scratch, _search
from termspace.engine.search.ranking import Ranking, ScoreKeys, _unpack
from termspace.engine.search.rescoring import Spellings, Weights, rescore, weigh_queries
from termspace.support.arrays import Bytes, Doubles, Flags, Ids, Int64s


class Numbering(NamedTuple):
    """For each term of a scanner, a segment's column and row of `variants`; and for each word, the segment's."""

    columns: Ids
    groups: Ids
    words: Ids


class QueryRoom(NamedTuple):
    """What the kernels take besides the query, which is written into the first three. For one thread."""

    queries: QueryTerms
    weights: Weights
    spellings: Spellings
    #: Of every term, and then of the term -1.
    idf: Doubles
    rarity_power: float
    by_term: Ids
    by_word: Ids
    states: Bytes
    shares: Doubles
    #: One 0, and one False.
    which: Int64s
    may_lack_terms: Flags


@step
def _sort(keys: ScoreKeys) -> None:
    for end in range(1, len(keys)):
        at, key = end, keys[end]
        while at and keys[at - 1] > key:
            keys[at], at = keys[at - 1], at - 1
        keys[at] = key


@lean_kernel
def search_one(
    index: PostingArrays, scratch: Scratch, room: QueryRoom, terms: Rows, words: Rows,
    light_terms: Ids, discount: float, places: Ids, numbering: Numbering,
    allowed: Flags, bounds: ScoreKeys, heaps: ScoreKeys, found: Ranking,
) -> None:  # fmt: skip
    """Fill `found`, unless the query has a compound, or more rows than `bounds` holds would have to be scored."""
    queries, spellings, typed, n_typed = room.queries, room.spellings, room.spellings.typed, 0
    for word in words.ids:
        if word == ALSO:
            return
        if word >= 0 and len(numbering.words):
            typed.ids[n_typed] = numbering.words[word]
            n_typed += 1
    typed.offsets[1] = n_typed
    for entry in range(weigh_queries(terms, words, light_terms, discount, places, queries)):
        term = queries.terms[entry]
        queries.terms[entry], spellings.groups[entry] = numbering.columns[term], numbering.groups[term]
        room.weights.idf[entry] = room.idf[numbering.columns[term]]
        queries.factors[entry] *= room.weights.idf[entry] ** room.rarity_power
    bounds[0][:], heaps[0][:] = 0, 0
    _search(index, scratch, queries, room.which, allowed, bounds)
    _sort(bounds[0])
    rescore(
        queries, room.weights, spellings, room.may_lack_terms, room.which,
        bounds, room.by_term, room.by_word, room.states, room.shares, heaps,
    )  # fmt: skip
    if bounds[0, 0] <= heaps[0, 0]:
        _sort(heaps[0])
        _unpack(heaps, heaps.shape[1], found.offsets, found.rows, found.scores)
