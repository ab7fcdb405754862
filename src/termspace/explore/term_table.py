"""The words and phrases that a reader would accept, and the texts that hold each."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import regex
from scipy.sparse import csc_array

from termspace.counts.counts import Counts
from termspace.counts.lexicon import Lexicon
from termspace.engine.phrases.stream import count_by_text
from termspace.engine.sparse.fingerprints import first_with_same_columns
from termspace.engine.strings import Strings, offsets_of
from termspace.engine.strings.table import StringTable
from termspace.explore.grams import find_grams
from termspace.explore.inputs import analyzer_for
from termspace.explore.phrases import PART, spaced_phrases
from termspace.explore.unspaced import unspaced_terms
from termspace.explore.words import read_words
from termspace.support.arrays import Array, Doubles, Flags, Ids, Int64s
from termspace.support.checks import check_flag
from termspace.support.errors import Option, OptionError
from termspace.support.sharing import cached_property
from termspace.text.analyzer import Analyzer
from termspace.text.function_words import function_word_terms
from termspace.text.languages.scripts import UNSPACED
from termspace.text.tokens import Tokens
from termspace.text.wording import as_written, roots_of

#: The G² at which p is 0.001.
_COLLOCATION = 10.83
#: Words are joined by a space even where nobody writes one.
_FALSE_SPACE = regex.compile(rf"(?<=[{UNSPACED}]) (?=[{UNSPACED}])|(?<=\w') | (?='\w)")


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
    def count(self, terms: list[str]) -> tuple[csc_array, list[list[str]]]:
        """A matrix for these words or phrases, and the forms of each."""

    def name(self, term: int) -> str:
        return self.forms(term)[0]

    def distinct(self, ranked: Iterable[int], *, words_too: bool = True) -> Iterator[int]:
        """Leave out each term that mostly overlaps one before it, as the pieces of a slogan do."""
        return iter(ranked)

    def are_whole(self, terms: Int64s) -> Flags:
        """Which of these are not mostly a part of a longer one of them."""
        return np.ones(len(terms), np.bool_)

    def columns_for(self, terms: list[int]) -> dict[str, list[Any]]:
        """The column `term` of a result, and `forms` if the analyzer joins any."""
        forms = {"forms": list(map(self.forms, terms))} if self.joins_forms else {}
        return {"term": list(map(self.name, terms)), **forms}

    @property
    def joins_forms(self) -> bool:
        return bool(self.analyzer.reduce or self.analyzer.strip_accents or self.analyzer.spelling)


def term_table(
    texts: Any,
    analyzer: Analyzer | str | None,
    sizes: tuple[int, int] | None,
    usual_sizes: tuple[int, int],
    function_words: bool,
    n_jobs: int | None,
    *,
    for_testing: bool = False,
) -> TermTable:
    """Terms have the given `sizes`, or else the analyzer's n-grams if it has any, or else the `usual_sizes`."""
    analyzer = readable_analyzer(analyzer, texts)
    function_words = check_flag("function_words", function_words)
    if isinstance(texts, Counts) or analyzer.chars or analyzer.recipe:
        return CountedTerms(
            texts, analyzer.replace(words=sizes) if sizes else analyzer, function_words, n_jobs
        )
    sizes = analyzer.replace(
        words=sizes or (usual_sizes if analyzer.words == (1, 1) else analyzer.words)
    ).words
    assert sizes
    return FoundTerms(texts, analyzer, sizes, n_jobs, function_words=function_words, for_testing=for_testing)


def readable_analyzer(analyzer: Analyzer | str | None, texts: Any) -> Analyzer:
    return analyzer_for(analyzer, texts, urls="drop", mentions="drop", numbers="drop")


class FoundTerms(TermTable):
    """Terms that are found in the texts' own words, in order.

    `for_testing` takes only the phrases that are collocations, but also those that open with a bound function word.
    """

    def __init__(
        self,
        texts: Any,
        analyzer: Analyzer,
        sizes: tuple[int, int],
        n_jobs: int | None,
        *,
        function_words: bool = False,
        for_testing: bool = False,
        least: int | None = None,
    ) -> None:
        self.analyzer, self._n_jobs = analyzer, n_jobs
        self._words = words = read_words(texts, analyzer, n_jobs)
        self.is_blank, self.lengths, self.keys = words.is_blank, words.lengths, words.keys
        self._unstemmed = _remembered(texts.lexicon) if isinstance(texts, Tokens) else {}
        self.grams = grams = find_grams(words, sizes[1], least, n_jobs)

        self._n_words = n_words = np.zeros(len(grams), np.int32)
        is_word = ~(words.is_removed | words.is_character) & (words.counts > 0)
        # Answers such as "yes" and "all of them" may have no other words.
        hides = not function_words and (words.is_character.any() or (is_word & ~words.is_function).any())
        n_words[: len(is_word)] = is_word & ~(words.is_function & hides)
        phrases = spaced_phrases(words, grams, function_words=function_words, bound_words=for_testing)
        n_words[phrases] = grams.sizes[phrases]
        unspaced = unspaced_terms(words, grams, keep_function_words=function_words)
        n_words[list(unspaced)] = list(unspaced.values())
        if for_testing:  # A chance neighbour of a telling word would pass with it.
            phrases = np.flatnonzero(n_words > 1)
            n_words[phrases[grams.attraction(phrases)[1] < _COLLOCATION]] = 0
        #: The n-gram of each term.
        self.chosen: Int64s = np.flatnonzero((n_words >= sizes[0]) & (n_words <= sizes[1]))

    @cached_property
    def matrix(self) -> csc_array:
        return self.matrix_of(self.chosen)

    def matrix_of(self, grams: Int64s) -> csc_array:
        offsets = self.grams.offsets
        return count_by_text(
            self._words.offsets, self.grams.positions, offsets[grams], offsets[grams + 1], self._n_jobs
        )

    def forms(self, term: int) -> list[str]:
        gram = int(self.chosen[term])
        return self._forms_at(self.grams.places(gram), int(self.grams.sizes[gram]))

    def name(self, term: int) -> str:
        """A lemma is its dictionary form. A stem or a phrase is its commonest form."""
        form, gram = self.forms(term)[0], self.chosen[term]
        if self.analyzer.reduce != "lemma" or self.grams.sizes[gram] > 1:
            return form
        if self._words.is_function[gram] or self._words.is_modifier[gram]:
            return form
        return roots_of([form], self._lemmatizer).get(form, form)

    def count(self, terms: list[str]) -> tuple[csc_array, list[list[str]]]:
        found = list(map(self._find, terms))
        offsets = offsets_of(np.array([len(places) for places, _ in found], np.int64))
        positions = np.concatenate([np.zeros(0, np.int32), *(places for places, _ in found)])
        matrix = count_by_text(self._words.offsets, positions, offsets[:-1], offsets[1:], self._n_jobs)
        return matrix, [self._forms_at(*one) if self.joins_forms else [] for one in found]

    def distinct(self, ranked: Iterable[int], *, words_too: bool = True) -> Iterator[int]:
        # At each position, how often the rarest listed term that covers it occurs.
        covering = np.zeros(len(self._words.stream), np.int32)
        for term in ranked:
            gram = int(self.chosen[term])
            if not words_too and self._n_words[gram] == 1:
                yield term
                continue
            spans = self.grams.places(gram) + np.arange(self.grams.sizes[gram])[:, None]
            others = covering[spans]
            is_alike = (others > 0) & (PART * others <= spans.shape[1])
            if is_alike.any(axis=0).mean() < PART:
                covering[spans] = np.where(is_alike, others, spans.shape[1])
                yield term

    def are_whole(self, terms: Int64s) -> Flags:
        return self.grams.largest_share_in(self.chosen[terms], self.chosen[terms]) < PART

    @cached_property
    def _lemmatizer(self) -> Analyzer:
        return self.analyzer.replace(strip_accents=False)

    def _forms_at(self, places: Ids, size: int) -> list[str]:
        places = places if self.joins_forms else places[:1]
        wordings = Counter(map(tuple, self._words.written[places[:, None] + np.arange(size)].tolist()))
        forms = [self._words.forms[np.array(wording)].to_list() for wording, _ in wordings.most_common()]
        if size == 1 and forms and forms[0][0] in self._unstemmed:
            return self._unstemmed[forms[0][0]]
        return [
            _FALSE_SPACE.sub("", " ".join(self._unstemmed.get(word, [word])[0] for word in form))
            for form in forms
        ]

    def _find(self, term: str) -> tuple[Ids, int]:
        """Where any word or phrase starts, however rare, and its size."""
        forms = as_written(self.analyzer).replace(html=False)(term)
        if not forms:
            raise OptionError(Option("terms"), f" holds {term!r}, in which the analyzer finds no word.")
        wanted = list(map(self._word_of, forms))
        places = self.grams.places(wanted[0]) if min(wanted) >= 0 else np.zeros(0, np.int32)
        for step, word in enumerate(wanted[1:], 1):
            places = places[self._words.stream[places + step] == word]
        return places, len(wanted)

    def _word_of(self, form: str) -> int:
        if (number := self._form_numbers.find(Strings.of([form]))[0]) >= 0:
            return int(self._words.word_of_form[number])
        return (
            self._word_of_root.get(roots_of([form], self.analyzer).get(form, ""), -1)
            if self.joins_forms
            else -1
        )

    @cached_property
    def _form_numbers(self) -> StringTable:
        return StringTable.of(self._words.forms)

    @cached_property
    def _word_of_root(self) -> dict[str, int]:
        """For a form that no text has, such as a lemma that is only ever inflected."""
        words = np.flatnonzero(~(self._words.is_function | self._words.is_modifier))
        names = self._words.names[words].to_list()
        roots = {} if self._unstemmed else roots_of(names, self.analyzer)
        return {roots.get(name, name): word for name, word in zip(names, words.tolist(), strict=True)}


class CountedTerms(TermTable):
    """An analyzer's terms as they come, where there is no order of words: of Counts, or n-grams of characters."""

    def __init__(self, texts: Any, analyzer: Analyzer, function_words: bool, n_jobs: int | None) -> None:
        if isinstance(texts, Counts) and texts.analyzer != analyzer:
            raise ValueError(f"These Counts were made by {texts.analyzer!r}, and not by {analyzer!r}.")
        self._counts = counts = texts if isinstance(texts, Counts) else analyzer.count(texts, n_jobs=n_jobs)
        self.analyzer, self._unstemmed = analyzer, _remembered(counts.totals.lexicon)
        is_hidden = function_word_terms(analyzer, counts.totals) & (not function_words)
        kept = np.flatnonzero(~is_hidden | is_hidden.all())
        self._names, self.matrix = counts.totals.terms[kept], counts.matrix[:, kept].tocsc()
        self.lengths = counts.matrix @ (counts.totals.kinds == counts.totals.kinds.max(initial=-128)).astype(
            np.float64
        )
        self.is_blank, self.keys = np.diff(counts.matrix.indptr) == 0, first_with_same_columns(counts.matrix)

    def forms(self, term: int) -> list[str]:
        return self._forms_of(self._names[term : term + 1].to_list()[0])

    def count(self, terms: list[str]) -> tuple[csc_array, list[list[str]]]:
        table = StringTable.of(self._counts.totals.terms)
        roots = roots_of(terms, self.analyzer) if self.joins_forms and not self.analyzer.recipe else {}
        names = [roots.get(term, term) for term in terms]
        columns = table.find(Strings.of(names))
        known = np.flatnonzero(columns >= 0)
        choosing = csc_array(
            (np.ones(len(known), np.int32), (columns[known], known)), (len(table), len(terms))
        )
        return (self._counts.matrix @ choosing).tocsc(), list(map(self._forms_of, names))

    def _forms_of(self, term: str) -> list[str]:
        return self._unstemmed.get(term) or [
            " ".join(self._unstemmed.get(word, [word])[0] for word in term.split(" "))
        ]


def _remembered(lexicon: Lexicon) -> dict[str, list[str]]:
    """The words behind each stem of Tokens or Counts. Their counts are lost, so the shortest comes first."""
    forms: dict[str, list[str]] = {}
    if "reductions" in lexicon.steps:
        words, stems = (strings.to_list() for strings in lexicon.steps["reductions"].items())
        for word, stem in sorted(zip(words, stems, strict=True), key=lambda pair: len(pair[0])):
            forms.setdefault(stem, []).append(word)
    return forms
