"""The words and phrases that a reader would accept, and the texts that hold each."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csc_array

from termspace.counts.counts import Counts
from termspace.engine.phrases.stream import count_by_text
from termspace.engine.sparse.fingerprints import first_with_same_columns
from termspace.engine.strings import Strings, offsets_of
from termspace.engine.strings.table import StringTable
from termspace.explore.grams import Grams, find_grams
from termspace.explore.phrases import PART, spaced_phrases
from termspace.explore.unspaced import UnspacedTerms, unspaced_terms
from termspace.explore.words import Words, joins_forms, remembered_forms, unstemmed
from termspace.support.arrays import Array, Doubles, Flags, Ids, Int64s
from termspace.support.sharing import cached_property
from termspace.text.analyzer import Analyzer
from termspace.text.function_words import function_word_terms
from termspace.text.wording import roots_of

#: The G² at which p is 0.001.
_COLLOCATION = 10.83


class Runs(NamedTuple):
    """What repeats in some texts, up to phrases of `longest` words."""

    grams: Grams
    unspaced: UnspacedTerms
    longest: int


def find_runs(words: Words, longest: int, least: int | None, n_jobs: int | None) -> Runs:
    grams = find_grams(words, longest, least, n_jobs)
    return Runs(grams, unspaced_terms(words, grams), longest)


class TermTable(ABC):
    """A term is the number of a column of `matrix`. Only those that are shown are ever spelled out."""

    analyzer: Analyzer
    #: How often each text holds each term.
    matrix: csc_array
    #: For each text: whether it holds nothing, its number of words, and a key that only its copies share.
    is_blank: Flags
    lengths: Doubles
    keys: Array

    @abstractmethod
    def forms(self, term: int) -> list[str]:
        """The ways in which it was written, the commonest first."""

    @abstractmethod
    def asked(self, terms: list[str]) -> "TermTable":
        """A table of these words or phrases alone, however rare."""

    def names(self, terms: Int64s) -> list[str]:
        return [self.forms(term)[0] for term in terms.tolist()]

    def distinct(self, ranked: Iterable[int], *, words_too: bool = True) -> Iterator[int]:
        """Leave out each term that mostly overlaps one before it, as the pieces of a slogan do."""
        return iter(ranked)

    def are_whole(self, terms: Int64s) -> Flags:
        """Which of these are not mostly a part of a longer one of them."""
        return np.ones(len(terms), np.bool_)

    def heads(self, terms: Int64s) -> Int64s:
        """For a phrase that is a function word and another word, the term of that other. Otherwise -1."""
        return np.full(len(terms), -1)

    def forms_column(self, terms: Int64s) -> dict[str, Any]:
        """The column `forms` of a result, if the analyzer joins any."""
        if not joins_forms(self.analyzer):
            return {}
        forms = {term: self.forms(term) for term in set(terms.tolist())}
        return {"forms": [list(forms[term]) for term in terms.tolist()]}


class AskedTerms(TermTable):
    def __init__(self, whole: TermTable, names: list[str], matrix: csc_array, forms: list[list[str]]) -> None:
        self.analyzer, self.is_blank, self.lengths, self.keys = (
            whole.analyzer,
            whole.is_blank,
            whole.lengths,
            whole.keys,
        )
        self._whole, self._names, self.matrix, self._forms = whole, names, matrix, forms

    def forms(self, term: int) -> list[str]:
        return self._forms[term]

    def asked(self, terms: list[str]) -> TermTable:
        return self._whole.asked(terms)

    def names(self, terms: Int64s) -> list[str]:
        return [self._names[term] for term in terms.tolist()]


class FoundTerms(TermTable):
    """Terms that are found in the texts' own words, in order.

    `for_testing` takes only the phrases that are collocations, but also those that open with a bound function word.
    """

    def __init__(
        self,
        words: Words,
        runs: Runs,
        sizes: tuple[int, int],
        n_jobs: int | None,
        *,
        function_words: bool,
        for_testing: bool,
    ) -> None:
        self.analyzer, self.is_blank, self.lengths, self.keys = (
            words.analyzer,
            words.is_blank,
            words.lengths,
            words.keys,
        )
        self._words, self._grams, self._n_jobs = words, runs.grams, n_jobs
        grams = runs.grams
        self._n_words = n_words = np.zeros(len(grams), np.int32)
        is_word = ~(words.is_removed | words.is_character) & (words.counts > 0)
        # Answers such as "yes" and "all of them" may have no other words.
        hides = not function_words and (words.is_character.any() or (is_word & ~words.is_function).any())
        n_words[: len(is_word)] = is_word & ~(words.is_function & hides)
        phrases = spaced_phrases(
            words, grams, sizes[1], function_words=function_words, bound_words=for_testing
        )
        n_words[phrases] = grams.sizes[phrases]
        n_words[list(runs.unspaced.n_words)] = list(runs.unspaced.n_words.values())
        n_words[runs.unspaced.function_words] = function_words
        if for_testing:  # A chance neighbour of a telling word would pass with it.
            phrases = np.flatnonzero(n_words > 1)
            n_words[phrases[grams.attraction(phrases)[1] < _COLLOCATION]] = 0
        self._gram_of_term: Int64s = np.flatnonzero((n_words >= sizes[0]) & (n_words <= sizes[1]))

    @cached_property
    def matrix(self) -> csc_array:
        return self.columns(np.arange(len(self._gram_of_term)))

    def columns(self, terms: Int64s) -> csc_array:
        grams, offsets = self._gram_of_term[terms], self._grams.offsets
        return count_by_text(
            self._words.offsets, self._grams.positions, offsets[grams], offsets[grams + 1], self._n_jobs
        )

    def scores(self) -> Doubles:
        """Each phrase's G²."""
        return self._grams.attraction(self._gram_of_term)[1]

    def forms(self, term: int) -> list[str]:
        gram = int(self._gram_of_term[term])
        return self._words.wordings(self._grams.places(gram), int(self._grams.sizes[gram]))

    def names(self, terms: Int64s) -> list[str]:
        grams = self._gram_of_term[terms]
        is_word = self._grams.sizes[grams] == 1
        names = np.empty(len(terms), object)
        names[is_word], names[~is_word] = (
            self._words.names[grams[is_word]].to_list(),
            super().names(terms[~is_word]),
        )
        return list(names)

    def asked(self, terms: list[str]) -> TermTable:
        wanted = self._words.numbers_of(terms)
        places = list(map(self._places, wanted))
        offsets, positions = (
            offsets_of(np.array(list(map(len, places)), np.int64)),
            np.concatenate([np.zeros(0, np.int32), *places]),
        )
        matrix = count_by_text(self._words.offsets, positions, offsets[:-1], offsets[1:], self._n_jobs)
        return AskedTerms(self, terms, matrix, list(map(self._words.wordings, places, map(len, wanted))))

    def distinct(self, ranked: Iterable[int], *, words_too: bool = True) -> Iterator[int]:
        # At each position, how often the rarest listed term that covers it occurs.
        covering = np.zeros(len(self._words.stream), np.int32)
        for term in ranked:
            gram = int(self._gram_of_term[term])
            if not words_too and self._n_words[gram] == 1:
                yield term
                continue
            spans = self._grams.places(gram) + np.arange(self._grams.sizes[gram])[:, None]
            others = covering[spans]
            is_alike = (others > 0) & (PART * others <= spans.shape[1])
            if is_alike.any(axis=0).mean() < PART:
                covering[spans] = np.where(is_alike, others, spans.shape[1])
                yield term

    def are_whole(self, terms: Int64s) -> Flags:
        return self._grams.largest_share_in(self._gram_of_term[terms], self._gram_of_term[terms]) < PART

    def heads(self, terms: Int64s) -> Int64s:
        grams, is_weak = self._gram_of_term[terms], self._words.is_function & ~self._words.is_modifier
        lasts = self._grams.lasts[grams]
        heads = np.searchsorted(self._gram_of_term, lasts)
        is_bound = (self._grams.sizes[grams] == 2) & is_weak[self._grams.firsts[grams]]
        return np.where(is_bound & (self._gram_of_term[heads] == lasts), heads, -1)

    def _places(self, words: list[int]) -> Ids:
        places = self._grams.places(words[0]) if min(words) >= 0 else np.zeros(0, np.int32)
        for step, word in enumerate(words[1:], 1):
            places = places[self._words.stream[places + step] == word]
        return places


class CountedTerms(TermTable):
    """An analyzer's terms as they come, where there is no order of words: of Counts, or n-grams of characters."""

    def __init__(self, counts: Counts, sizes: tuple[int, int] | None, function_words: bool) -> None:
        self._counts, self.analyzer, self._unstemmed = (
            counts,
            counts.analyzer,
            remembered_forms(counts.totals.lexicon),
        )
        kinds = counts.totals.kinds
        is_hidden = function_word_terms(counts.analyzer, counts.totals) & (not function_words)
        has_size = sizes is None or (kinds < 0) | (kinds >= sizes[0]) & (kinds <= sizes[1])
        kept = np.flatnonzero((~is_hidden | is_hidden.all()) & has_size)
        self._names, self.matrix = counts.totals.terms[kept], counts.matrix[:, kept].tocsc()
        shortest = kinds[np.abs(kinds).argmin()] if len(kinds) else 0
        self.lengths = counts.matrix @ (kinds == shortest).astype(np.float64)
        self.is_blank, self.keys = np.diff(counts.matrix.indptr) == 0, first_with_same_columns(counts.matrix)

    def forms(self, term: int) -> list[str]:
        return unstemmed(self._names[term : term + 1].to_list()[0].split(" "), self._unstemmed)

    def names(self, terms: Int64s) -> list[str]:
        is_stem = self._unstemmed and self.analyzer.reduce != "lemma"
        return super().names(terms) if is_stem else self._names[terms].to_list()

    def asked(self, terms: list[str]) -> TermTable:
        table = StringTable.of(self._counts.totals.terms)
        roots = roots_of(terms, self.analyzer) if joins_forms(self.analyzer) else {}
        names = [roots.get(term, term) for term in terms]
        columns = table.find(Strings.of(names))
        known = np.flatnonzero(columns >= 0)
        choosing = csc_array(
            (np.ones(len(known), np.int32), (columns[known], known)), (len(table), len(terms))
        )
        forms = [unstemmed(name.split(" "), self._unstemmed) for name in names]
        return AskedTerms(self, terms, (self._counts.matrix @ choosing).tocsc(), forms)
