"""Answering queries from the contents of an index."""

from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from typing import Any

import numpy as np

from termspace.engine.search import nearest
from termspace.engine.search.ranking import Ranking
from termspace.models.base.reading import Input, is_analyzed, rereadable
from termspace.search.bm25_search import ScoredSegment, scored_segments
from termspace.search.clauses import Conditions, no_positions_error
from termspace.search.contents import Contents
from termspace.search.hits import Hit
from termspace.search.queries import RARITY_POWER, Queries
from termspace.search.stores import BM25Store, CountingStore
from termspace.search.syntax import Clause, Query, split_query
from termspace.search.words import WordSegment
from termspace.support.arrays import Doubles, Flags
from termspace.support.errors import Option, OptionError
from termspace.text.inputs import batches

#: For each query, its clauses. None if no query has one.
AllClauses = list[list[Clause]] | None


def split_queries(queries: Input, syntax: bool) -> tuple[Input, AllClauses]:
    """The words that score, and the clauses."""
    if not syntax:
        return queries, None
    if is_analyzed(queries):
        raise OptionError(
            Option("syntax", True), f" needs the queries as typed, not {type(queries).__name__}."
        )
    split = [split_query(text) for batch in batches(queries) for text in batch.to_list()]  # type: ignore[arg-type]
    clauses = [query.clauses for query in split]
    return [query.text for query in split], clauses if any(clauses) else None


def best_hits(
    contents: Contents, queries: Input, clauses: AllClauses, k: int, allowed: Flags,
    as_hits: Callable[[Ranking], list[list[Hit]]],
) -> list[list[Hit]]:  # fmt: skip
    store, k = contents.store, min(k, len(allowed))

    def search(parts: Sequence[nearest.Part], vectors: Any, allowed: Flags) -> Iterator[list[Hit]]:
        return chain.from_iterable(nearest.search(parts, vectors, k, allowed, as_hits, store.model.n_jobs))

    if isinstance(store, BM25Store) and store.counts.segments:
        ready = _scored(contents, store, queries, clauses)
        return [hits for batch, parts in ready for hits in search(parts, batch, allowed)]
    if not store.vectors.segments:
        return [[] for batch in store.reader.read(queries, with_words=False) for _ in range(len(batch))]
    parts = [segment.searchable for segment in store.vectors.segments]
    if clauses is None:
        return list(search(parts, store.query_vectors(rereadable(queries)), allowed))
    conditions = _conditions(contents, clauses)
    vectors = store.query_vectors(_completed(queries, conditions, contents.ids.present))
    return [
        next(search(parts, vectors[number : number + 1], flags))
        for number, flags in enumerate(conditions.qualifying(allowed))
    ]


def shares_of(contents: Contents, query: Input, clauses: AllClauses, row: int) -> tuple[list[str], Doubles]:
    """The names of the only query's terms or dimensions, and what each adds to the score of a row."""
    store = contents.store
    if isinstance(store, BM25Store):
        queries, parts = next(_scored(contents, store, query, clauses))
        segment, row = store.counts.locate(row)
        return queries.terms.to_list(), next(part for part in parts if part.segment is segment).shares(row)
    if not store.vectors.segments:
        return [], np.zeros(0)
    if clauses:
        query = _completed(query, _conditions(contents, clauses), contents.ids.present)
    vectors, row = store.vectors.locate(row)
    columns, shares = vectors.searchable.products(store.query_vectors(query), row)
    return store.model.state_.names(columns[shares != 0]), shares[shares != 0]


def term_weights(contents: Contents, query: Query) -> dict[str, float]:
    """How much each term of a query tells, in the order typed."""
    store = contents.store
    (read,) = store.reader.read([query.text], with_words=False)
    weights = read.factors.astype(np.float64)
    if isinstance(store, BM25Store) and store.counts.segments:
        weights *= next(_scored(contents, store, [query.text], None))[1][0].weights.idf
    return dict(zip(read.terms.to_list(), weights.tolist(), strict=True))


def _scored(
    contents: Contents, store: BM25Store, queries: Input, clauses: AllClauses
) -> Iterator[tuple[Queries, list[ScoredSegment]]]:
    first, words = 0, _words(contents) if clauses or contents.words else ()
    power = RARITY_POWER if store.reader.is_natural else 0
    held = words[0] if contents.words and words else None
    for batch in store.reader.read(
        queries, with_words=store.reader.is_natural and held is not None, held=held
    ):
        own = clauses and clauses[first : (first := first + len(batch))]
        conditions = _conditions(contents, own) if own else None
        yield scored_segments(
            store.model, store.counts.segments, words, contents.ids.present, batch, conditions, power
        )


def _words(contents: Contents) -> Sequence[WordSegment]:
    if contents.words is not None:
        return contents.words.segments
    if not isinstance(contents.store, CountingStore):
        raise no_positions_error("a phrase, a prefix, or a word with + or -")
    return [segment.as_words for segment in contents.store.counts.segments]


def _conditions(contents: Contents, clauses: list[list[Clause]]) -> Conditions:
    reader = contents.store.reader
    if recipe := reader.analyzer.recipe:
        raise OptionError(
            Option("recipe", recipe), " keeps no words, so a query cannot have quotes, +, - or *. Search with ",
            Option("syntax", False), ".",
        )  # fmt: skip
    return Conditions(reader.parse(clauses), _words(contents), reader)


def _completed(queries: Any, conditions: Conditions, present: Flags) -> list[str]:
    """Each query with a word for each term that its prefixes stand for."""
    return [
        " ".join(
            [query, *{term: word for words in prefixes for word, term in sorted(words.items())}.values()]
        )
        for query, prefixes in zip(queries, conditions.completions(present), strict=True)
    ]
