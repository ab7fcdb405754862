"""simplemma's lemmas, less the mistakes that its dictionaries are known to make."""

import re
import unicodedata
from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path

from termspace.text.languages.codes import covered_code
from termspace.text.languages.word_lists import read_rows

# No word is this long, and some stemmers take quadratic time on what is.
LONGEST_WORD = 100

_CORRECTIONS = Path(__file__).with_name("lemma_corrections")
_INFINITIVES = dict.fromkeys(["es", "pt"], ("ar", "er", "ir"))
# Plural ending -> singular ending. Participles and "we" forms are verbs, whatever else they could be.
_PLURALS = {"ones": "ón", "les": "l", "nes": "n", "res": "r", "as": "a", "es": "e", "os": "o"}
_VERB_ENDINGS = ("dos", "das", "mos")
_SEPARATORS = frozenset(" -")  # a word's lemma stays one word
_RUSSIAN_ADJECTIVE = re.compile(
    r"(.{3,}[сц]к)(?:ая|ую|ое|ой|ого|ому|ом|ие|их|им|ими)|(.{3,}(?:н|ов))(?:ая|ую|ое|ого|ому|ые|ых|ым|ыми)"
)


def lemma_languages() -> frozenset[str]:
    from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

    return SUPPORTED_LANGUAGES


def lemma_table(code: str) -> Mapping[str, str]:
    """Return every form that simplemma knows, with its lemma. It loads once in a process."""
    from simplemma.strategies import DEFAULT_DICTIONARY_FACTORY

    return DEFAULT_DICTIONARY_FACTORY.get_dictionary(code)


def lemmatizer(lang: str | None) -> Callable[[list[str], list[str]], list[str]]:
    """Return a function of (lower-case words, the same in their own case) that gives their lemmas."""
    code = covered_code(lang, lemma_languages(), 'reduce="lemma"', 'Try reduce="stem", or your own function.')
    return lambda words, originals: list(map(_lemma_finder(code), words, originals))


@cache
def _corrections(code: str) -> dict[str, str]:
    path = _CORRECTIONS / f"{code}.txt"
    return {form: row[0] for row in (read_rows(path) if path.exists() else []) for form in row}


def _analyses(code: str) -> list[Callable[[str, str], str | None]]:
    """Return simplemma's ways with a word that its dictionary lacks."""
    from simplemma import strategies

    if code != "es":
        return [strategies.DefaultStrategy().get_lemma]
    # Its search for compounds is slow, and in Spanish mostly invents words: asentaderas -> asentadser.
    return [
        strategies.DictionaryLookupStrategy().get_lemma,
        strategies.CliticDecompositionStrategy().get_lemma,
        strategies.RulesStrategy().get_lemma,
    ]


def _lemma_finder(code: str) -> Callable[[str, str], str]:
    look_up, analyses, corrections = lemma_table(code).get, _analyses(code), _corrections(code)
    infinitives = _INFINITIVES.get(code, ())

    def singular(word: str) -> str | None:
        """The plural of a noun is far more common than the "you" form of a verb: flor, not florar."""
        nouns = (word.removesuffix(many) + one for many, one in _PLURALS.items() if word.endswith(many))
        return next((noun for noun in nouns if len(word) > 4 and look_up(noun) == noun), None)

    def listed(word: str, original: str) -> str | None:
        if original != word:
            lemma = look_up(original)
            # The dictionaries hold stray halves of names: Принц -> Альберт.
            if lemma and (lemma[0].lower() == word[0] or lemma.islower()):
                return lemma
        lemma = look_up(word)
        if lemma is None:
            return None
        if word[-1] == "s" and lemma.endswith(infinitives) and not word.endswith(_VERB_ENDINGS):
            return singular(word) or lemma
        # And stray halves of phrases, which are no lemmas themselves: блок -> питания.
        return word if lemma[0] != word[0] and code == "ru" and look_up(lemma) != lemma else lemma

    def guessed(word: str, original: str) -> str:
        if len(word) > LONGEST_WORD:
            return word
        if code == "ru" and (adjective := _RUSSIAN_ADJECTIVE.fullmatch(word)) and not look_up(word.title()):
            return f"{adjective[1]}ий" if adjective[1] else f"{adjective[2]}ый"
        for analyze in analyses:
            if lemma := analyze(original, code):
                return lemma
        return word

    def find(word: str, original: str) -> str:
        if word.endswith(("'", "n't")):  # "didn't" is not "do"
            return word
        lemma = corrections.get(word) or listed(word, original) or guessed(word, original)
        if lemma in (word, original) or (word.isalpha() and not _SEPARATORS.isdisjoint(lemma)):
            lemma = word
        else:
            lemma = lemma.replace("I", "ı") if code == "tr" else lemma
            lemma = unicodedata.normalize("NFC", lemma.replace("İ", "i").lower())
            lemma = corrections.get(lemma, lemma)
        return lemma.replace("ё", "е") if code == "ru" else lemma  # most writers leave the dots out

    return find
