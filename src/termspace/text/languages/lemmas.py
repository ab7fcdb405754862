"""simplemma's lemmas, less the mistakes that its dictionaries are known to make."""

from collections.abc import Callable, Collection, Mapping
from functools import cache, lru_cache
from itertools import chain
from pathlib import Path

import numpy as np

from termspace.engine.strings import Strings
from termspace.engine.strings.characters import CharMapper
from termspace.engine.strings.table import StringTable
from termspace.support.arrays import Flags
from termspace.text.languages import russian
from termspace.text.languages.accents import Spellings
from termspace.text.languages.codes import filed_under
from termspace.text.languages.endings import LookUp, ending_finder
from termspace.text.languages.stop_words import function_words, listed_languages
from termspace.text.languages.word_lists import read_rows, word_lists, words_of
from termspace.text.normalizing import normalizer

# No word is this long, and some stemmers take quadratic time on what is.
LONGEST_WORD = 100

_CORRECTIONS = Path(__file__).with_name("lemma_corrections")
_INFINITIVES = dict.fromkeys(["es", "pt"], ("ar", "er", "ir"))
# Plural ending -> singular ending. Participles and "we" forms are verbs, whatever else they could be.
_PLURALS = {"ones": "ón", "les": "l", "nes": "n", "res": "r", "as": "a", "es": "e", "os": "o"}
_VERB_ENDINGS = ("dos", "das", "mos")
# The dictionaries conjugate some verbs without the change of letter that keeps their sound: cage for cague.
_MISSPELLED_ENDINGS = ("ge", "ges", "gen", "ce", "ces", "cen")
_CAPITAL_NOUNS = ("de", "lb")


def lemma_languages() -> frozenset[str]:
    from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

    return SUPPORTED_LANGUAGES


def lemma_table(code: str) -> Mapping[str, str]:
    """Return every form that simplemma knows, with its lemma. It loads once in a process."""
    from simplemma.strategies import DEFAULT_DICTIONARY_FACTORY

    return DEFAULT_DICTIONARY_FACTORY.get_dictionary(code)


def lemmatizer(code: str, strip: CharMapper | None) -> Callable[[Strings, Strings], Strings]:
    """Return a function of (lower-case words, the same in their own case) that gives their lemmas."""

    def lemmas(words: Strings, originals: Strings) -> Strings:
        if strip:
            words, originals = map(
                Strings.of, _with_accents(words.to_list(), originals.to_list(), code, strip)
            )
        if code == "ru":
            words, originals = russian.unstressed(words), russian.unstressed(originals)
        found = _checked(words, _Dictionary(code).lemmas(words, originals), code)
        return russian.without_dots(found) if code == "ru" else found

    return lemmas


@lru_cache(maxsize=4)
def _spellings(code: str, strip: CharMapper) -> Spellings:
    return Spellings(chain(lemma_table(code), _corrections(code)), strip)


def _with_accents(
    words: list[str], originals: list[str], code: str, strip: CharMapper
) -> tuple[list[str], list[str]]:
    """Give each bare word the likeliest of its spellings in the dictionary."""
    look_up, false_lemmas = lemma_table(code).get, words_of("false_lemmas", code)
    listed = filed_under(code, listed_languages())
    common = _negations(code) | (function_words(listed) if listed else frozenset())
    corrections, infinitives = _corrections(code), _INFINITIVES.get(code, ())

    def merit(form: str) -> tuple[bool, ...]:
        """A function word, then a word in its own right, then a form of anything but a verb: líneas is línea."""
        in_lower_case = corrections.get(form) or look_up(form)
        lemma = in_lower_case or look_up(form.capitalize())
        if lemma is None or lemma in false_lemmas:
            return ()
        if form in common:
            return (True,)
        return False, bool(in_lower_case), lemma == form, not lemma.endswith(infinitives)

    best = {bare: max(bare, *forms, key=merit) for bare, forms in _spellings(code, strip).of(words).items()}
    restored = list(map(best.get, words, words))
    return restored, [
        original if new == word else new if original == word else new.capitalize()
        for word, original, new in zip(words, originals, restored, strict=True)
    ]


def _negations(code: str) -> frozenset[str]:
    return words_of("negations", filed_under(code, word_lists("negations")) or code)


@cache
def _corrections(code: str) -> dict[str, str]:
    path = _CORRECTIONS / f"{code}.txt"
    return {form: row[0] for row in (read_rows(path) if path.exists() else []) for form in row}


def _guesser(code: str, look_up: LookUp) -> LookUp:
    """Return simplemma's ways with a word that its dictionary lacks, held to guesses that it has."""
    from simplemma import strategies

    analyses: list[strategies.LemmatizationStrategy] = [strategies.DefaultStrategy()]
    if code == "es":
        # Its search for compounds is slow, and in Spanish mostly invents words: asentaderas -> asentadser.
        analyses = [
            strategies.DictionaryLookupStrategy(),
            strategies.CliticDecompositionStrategy(),
            strategies.RulesStrategy(),
        ]

    def guess(word: str) -> str | None:
        for analysis in analyses:
            lemma = analysis.get_lemma(word, code)
            if lemma and (look_up(lemma.rpartition("-")[2]) or word.lower().startswith(f"{lemma.lower()}'")):
                return lemma
        return None

    return guess


class _Dictionary:
    """Looks words up. Python sees a word again only if it has no entry, or one that may be wrong."""

    def __init__(self, code: str) -> None:
        self._code, self._look_up = code, lemma_table(code).get
        self._by_ending = ending_finder(code, self._look_up)
        self._guess = russian.guesser(self._look_up) if code == "ru" else _guesser(code, self._look_up)

    def lemmas(self, words: Strings, originals: Strings) -> Strings:
        found, has_capital = self._entries(originals), ~_among(originals, StringTable.of(words))
        found = _revised(found, has_capital & ~_is_empty(found), _unless_stray, words, found)
        as_written = has_capital & ~_is_empty(found)
        if (again := has_capital & ~as_written).any():
            found = found.replace(again, self._entries(words[again]))
        unknown = _is_empty(found)
        if self._code == "ru":
            doubtful = _ends_with(words, russian.REFLEXIVE) & _ends_with(found, ("ть",))
            doubtful |= _ends_with(found, ("нный",)) | _start_apart(words, found)
            found = _revised(found, doubtful & ~as_written & ~unknown, self._russian, words, found)
        elif self._code in _INFINITIVES:
            doubtful = _ends_with(words, ("s", *_MISSPELLED_ENDINGS)) & _ends_with(
                found, _INFINITIVES[self._code]
            )
            found = _revised(found, doubtful & ~as_written, self._iberian, words, found)
        return _revised(found, unknown, self._guessed, words, originals)

    def _entries(self, words: Strings) -> Strings:
        look_up = self._look_up
        return Strings.of([look_up(word) or "" for word in words.to_list()])

    def _russian(self, word: str, lemma: str) -> str:
        if word.endswith(russian.REFLEXIVE) and lemma.endswith("ть") and self._look_up(lemma + "ся"):
            return lemma + "ся"
        if lemma.endswith("нный") and len(word) < len(lemma) - 1:  # построена is a verb
            return self._by_ending(word) or lemma
        # The dictionary holds stray halves of phrases, which are no lemmas themselves: блок -> питания.
        return word if lemma[0] != word[0] and self._look_up(lemma) != lemma else lemma

    def _iberian(self, word: str, verb: str) -> str:
        """The plural of a noun is far more common than the "you" form of a verb: flor, not florar."""
        if word.endswith(_MISSPELLED_ENDINGS) and verb == word[: word.rindex("e")] + "ar":
            return word
        if len(word) <= 4 or word.endswith(_VERB_ENDINGS):
            return verb
        nouns = (word.removesuffix(many) + one for many, one in _PLURALS.items() if word.endswith(many))
        return next((noun for noun in nouns if self._look_up(noun) == noun), verb)

    def _guessed(self, word: str, original: str) -> str:
        """A capital marks a name, which stays."""
        is_name = original != word and self._code not in _CAPITAL_NOUNS and "'" not in word
        if is_name or len(word) > LONGEST_WORD:
            return (original.isupper() and self._look_up(word.title())) or word
        return self._by_ending(word) or self._guess(original) or word


def _unless_stray(word: str, lemma: str) -> str:
    """The dictionaries hold stray halves of names: Принц -> Альберт."""
    return lemma if lemma[0].lower() == word[0] or lemma.islower() else ""


def _checked(words: Strings, lemmas: Strings, code: str) -> Strings:
    """The lemmas in lower case and corrected, with the word itself in place of one that would mislead."""
    lemmas = _corrected(words, lemmas, code)
    negations = _table(_negations(code))
    stays = _among(lemmas, _table(words_of("false_lemmas", code)))
    stays |= _among(words, negations) & ~_among(lemmas, negations)  # Czech nemám is not mít
    stays |= _ends_with(words, ("'", "n't"))  # "didn't" is not "do"
    if len(parted := lemmas.holding(b" -")):  # A word's lemma stays one word.
        stays[parted] |= [word.isalpha() for word in words[parted].to_list()]
    lemmas = normalizer(code, lowercase=True)(lemmas)
    lemmas = _corrected(lemmas, lemmas, code)
    return lemmas.replace(stays, words[stays]) if stays.any() else lemmas


def _corrected(forms: Strings, lemmas: Strings, code: str) -> Strings:
    return _revised(lemmas, _among(forms, _corrected_forms(code)), _corrections(code).__getitem__, forms)


def _revised(lemmas: Strings, which: Flags, rule: Callable[..., str], *arguments: Strings) -> Strings:
    """`lemmas`, with `rule`'s answer for each of `which`."""
    if not which.any():
        return lemmas
    return lemmas.replace(which, Strings.of(map(rule, *(strings[which].to_list() for strings in arguments))))


@cache
def _table(words: Collection[str]) -> StringTable:
    return StringTable.of(Strings.of(words))


@cache
def _corrected_forms(code: str) -> StringTable:
    return StringTable.of(Strings.of(_corrections(code)))


def _among(strings: Strings, table: StringTable) -> Flags:
    return table.find(strings) >= 0


def _is_empty(strings: Strings) -> Flags:
    return np.equal(strings.starts, strings.ends)


def _ends_with(strings: Strings, endings: tuple[str, ...]) -> Flags:
    found = np.zeros(len(strings), np.bool_)
    for size in {len(ending.encode()) for ending in endings}:
        tails = Strings(strings.data, np.maximum(strings.starts, strings.ends - size), strings.ends)
        found |= _among(tails, _table(endings))
    return found


def _start_apart(left: Strings, right: Strings) -> Flags:
    """Whether they differ in the first two bytes, which are one Cyrillic letter."""
    first, second = (left.data[left.starts + at] != right.data[right.starts + at] for at in (0, 1))
    return np.asarray(first | second)
