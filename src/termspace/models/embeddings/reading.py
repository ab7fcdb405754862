"""The first rounds of training on words in order: reading each part once, then giving all one numbering."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import accumulate
from typing import Any, NamedTuple, Self

import numpy as np

from termspace.counts.counts import Counts
from termspace.counts.lexicon import Lexicon
from termspace.counts.totals import Totals
from termspace.engine.embeddings.stream import END, StreamPart, TextJoiner, WordStream
from termspace.engine.strings import Strings
from termspace.engine.strings.ordering import sorted_order
from termspace.engine.strings.table import StringTable
from termspace.models.base.reading import Input, TermCounter
from termspace.support.arrays import Ids
from termspace.support.parts import Parts
from termspace.text.analyzer import Analyzer
from termspace.text.inputs import Batches, batches
from termspace.text.tokens import Tokens


class _Summary(NamedTuple):
    """What fitting must know of some consecutive parts."""

    counter: TermCounter
    totals: Totals
    sizes: list[int]
    n_ends: int

    def then(self, later: "_Summary") -> "_Summary":
        totals, sizes = self.totals + later.totals, self.sizes + later.sizes
        return _Summary(self.counter, totals, sizes, self.n_ends + later.n_ends)


class _ReadPart(NamedTuple):
    summary: _Summary
    #: Its stream, and the word that each id stands for.
    ids: Ids
    words: Strings


def _read(texts: Any, analyzer: Analyzer, n_jobs: int | None) -> _ReadPart:
    counter = TermCounter(analyzer.replace(words=(1, 1), chars=None), n_jobs)
    if not isinstance(texts, Tokens | Counts):
        texts = Batches(counter.sample.watch(batches(texts)))
    joiner, words, lexicon = TextJoiner(), Strings.of([]), Lexicon()
    for batch in analyzer.token_batches(texts, n_jobs=n_jobs):
        words, lexicon = batch.strings, batch.lexicon
        joiner.append(batch.ids, batch.offsets, len(words))
    ids, order = joiner.joined(), sorted_order(words).astype(np.int64)
    order = order[joiner.counts[order] > 0]
    terms, kinds = words[order].compact(), np.ones(len(order), np.int8)
    totals = Totals(terms, joiner.n_texts, joiner.df[order], joiner.counts[order], kinds, lexicon)
    return _ReadPart(_Summary(counter, totals, [len(ids)], joiner.n_ends), ids, words)


@dataclass(frozen=True, eq=False)
class WordParts:
    """Texts that were read once, each part with numbers of its own for its words."""

    _parts: Parts[_ReadPart]
    _summary: _Summary

    @classmethod
    def of(cls, texts: Parts[Input], analyzer_for: Callable[[Input], Analyzer]) -> Self:
        """Read the texts. It is an error if they have no word."""
        n_jobs = texts.n_jobs
        parts = texts.map(lambda part: _read(part, analyzer_for(part), n_jobs))
        summary = parts.total(lambda part: part.summary, _Summary.then)
        summary.counter.check_has_terms(summary.totals)
        return cls(parts, summary)

    @property
    def analyzer(self) -> Analyzer:
        return self._summary.counter.analyzer

    @property
    def totals(self) -> Totals:
        return self._summary.totals

    def stream(self, kept: Totals) -> WordStream:
        """The stream in which a word's id is its place in `kept`."""
        terms, summary = kept.terms, self._summary

        def renumber(pair: tuple[_ReadPart, int]) -> StreamPart:
            part, start = pair
            places = StringTable.of(terms).find(part.words)
            places = np.append(np.where(places < 0, len(terms), places), END).astype(np.int32)
            return StreamPart(start, places[part.ids])

        *starts, size = accumulate(summary.sizes, initial=0)
        return WordStream(self._parts.zip(starts).map(renumber), size, summary.n_ends, kept.counts)
