"""Words that name no subject, in whichever languages some counted texts turn out to be."""

import re
from html.entities import name2codepoint
from string import ascii_lowercase

import numpy as np

from termspace.counts.totals import Totals
from termspace.engine.strings import Strings
from termspace.engine.strings.table import StringTable
from termspace.support.arrays import Flags
from termspace.text.analyzer import Analyzer
from termspace.text.languages.detect import languages_in
from termspace.text.languages.stop_words import function_words, negations
from termspace.text.languages.word_lists import word_lists, words_of

#: What is left of addresses and of HTML in texts that were cleaned badly.
DEBRIS = {
    *ascii_lowercase,
    *words_of("debris", "any"),
    # What "&ldquo;" or "&eacute;" leaves in a text that came from a page.
    *filter(re.compile("[a-z]{1,2}(?:quo|dash|acute|grave|tilde|uml|cedil|circ)").fullmatch, name2codepoint),
    *("_" * n for n in range(1, 81)),
}
_HIRAGANA = frozenset(map(chr, range(0x3041, 0x30A0)))
_PARTICLES = words_of("particles", "zh") | _HIRAGANA


def function_word_terms(analyzer: Analyzer, totals: Totals) -> Flags:
    """Which terms are such words, lone letters, or phrases that start or end with one. No negation is."""
    languages = languages_in(totals, analyzer.lang)
    words, negating = _listed_words(languages)
    if not languages:
        words = _short_and_frequent(totals)
    if analyzer.reduce or analyzer.strip_accents or analyzer.recipe:
        # What the analyzer removes is not among the terms, and its stem may be another word's too.
        words, negating = _terms(words.difference(analyzer.stop_list), analyzer), _terms(negating, analyzer)
    if languages:
        words |= DEBRIS - {"com"} if analyzer.reduce else DEBRIS  # It is the stem of "comida".
    if has_long_tail(totals):
        words |= _lone_letters(totals, whole_words=bool(analyzer.segment or analyzer.tokenizer))
    words -= negating
    if not analyzer.lowercase:
        words, negating = _in_any_case(words), _in_any_case(negating)
    flags = StringTable.of(Strings.of(list(words))).find(totals.terms) >= 0
    phrases = np.flatnonzero(totals.kinds > 1)
    weak = [text not in negating and _has_weak_end(text, words) for text in totals.terms[phrases].to_list()]
    flags[phrases] |= np.array(weak, np.bool_)
    return flags


def negation_terms(analyzer: Analyzer, totals: Totals) -> Flags:
    """Which terms are a negation and nothing else."""
    negating = _listed_words(languages_in(totals, analyzer.lang))[1]
    if analyzer.reduce or analyzer.strip_accents or analyzer.recipe:
        negating = _terms(negating, analyzer)
    listed = negating if analyzer.lowercase else _in_any_case(negating)
    return StringTable.of(Strings.of(list(listed))).find(totals.terms) >= 0


def has_long_tail(totals: Totals) -> bool:
    """Whether the terms are those of running text, where many occur once, and not a closed set of tags."""
    return bool(totals.n_texts >= 50 and np.count_nonzero(totals.df == 1) >= len(totals) / 4)


def _listed_words(languages: list[str]) -> tuple[set[str], set[str]]:
    """Their function words and their negations. With no language, every negation that is known."""
    words: set[str] = set()
    negating: set[str] = set()
    for lang in languages:  # Where two differ, the commoner decides: "no" is "in the" in Portuguese.
        negating |= negations(lang) - words
        words |= function_words(lang) - negating
    return words, negating if languages else set(words_of("negations", *word_lists("negations")))


def _terms(words: set[str], analyzer: Analyzer) -> set[str]:
    totals = analyzer.count(sorted(words), n_jobs=1).totals
    return set(totals.terms[totals.kinds == 1].to_list())


def _in_any_case(words: set[str]) -> set[str]:
    return {cased for word in words for cased in (word, word.capitalize(), word.upper())}


def _lone_letters(totals: Totals, *, whole_words: bool) -> set[str]:
    """Chinese characters too, as their pairs read better, unless they are `whole_words`. Never Hangul."""
    last = "\u30ff" if whole_words else "\ua000"
    short = totals.terms[totals.terms.ends - totals.terms.starts <= 3].to_list()
    return {term for term in short if len(term) == 1 and term.isalpha() and term <= last}


def _has_weak_end(phrase: str, words: set[str]) -> bool:
    if " " not in phrase:  # A script without spaces.
        return phrase[0] in _PARTICLES or phrase[-1] in _PARTICLES
    return phrase.partition(" ")[0] in words or phrase.rpartition(" ")[2] in words


def _short_and_frequent(totals: Totals) -> set[str]:
    """What function words look like in a language that has no list."""
    if not has_long_tail(totals):
        return set()
    frequent = totals.terms[totals.counts > totals.counts.sum() / 250].to_list()
    return {word for word in frequent if len(word) <= 3 and word.isalpha()}
