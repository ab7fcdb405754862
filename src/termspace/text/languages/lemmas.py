"""simplemma's lemmas, less the mistakes that its dictionaries are known to make."""

import re
import unicodedata
from collections.abc import Callable, Mapping
from functools import cache, lru_cache
from itertools import chain
from pathlib import Path

from termspace.engine.strings.characters import CharMapper
from termspace.text.languages.accents import Spellings
from termspace.text.languages.codes import filed_under
from termspace.text.languages.stop_words import function_words, listed_languages
from termspace.text.languages.word_lists import read_rows, word_lists, words_of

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
_SEPARATORS = frozenset(" -")  # a word's lemma stays one word
_RUSSIAN_ADJECTIVE = re.compile(
    r"(.{3,}[сц]к)(?:ая|ую|ое|ой|ого|ому|ом|ие|их|им|ими)|(.{3,}(?:н|ов))(?:ая|ую|ое|ого|ому|ые|ых|ым|ыми)"
)
_CASES = "(?:ий|ый|ая|ое|ее|ие|ые|ого|его|ому|ему|ым|им|ом|ем|ой|ей|ую|ых|их|ыми|ими)"
_PASSIVE = f"[её]н(?:[аоы]?|н{_CASES})"
#: For forms that the dictionaries lack: an ending, and those of the words that it may be a form of.
_ENDINGS = {
    "es": {"[ií]sim[oa]s?": "o e", "as?": "o"},
    "ru": {
        f"вш{_CASES}|л[аои]?": "ть",
        f"ующ{_CASES}|уем{_CASES}|у[ею]т": "овать",
        f"ющ{_CASES}|ем{_CASES}|[ею]т": "ть",
        f"[яа]щ{_CASES}": "ить еть ать",
        f"(?<=[бвмп])л{_PASSIVE}": "ить",
        _PASSIVE: "ить ти еть",
        f"жд?{_PASSIVE}": "дить зить",
        f"[чщ]{_PASSIVE}": "тить стить",
        f"ш{_PASSIVE}": "сить",
        f"(?<=[ая])н(?:[аоы]?|н{_CASES})": "ть",
    },
}


def lemma_languages() -> frozenset[str]:
    from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

    return SUPPORTED_LANGUAGES


def lemma_table(code: str) -> Mapping[str, str]:
    """Return every form that simplemma knows, with its lemma. It loads once in a process."""
    from simplemma.strategies import DEFAULT_DICTIONARY_FACTORY

    return DEFAULT_DICTIONARY_FACTORY.get_dictionary(code)


def lemmatizer(code: str, strip: CharMapper | None) -> Callable[[list[str], list[str]], list[str]]:
    """Return a function of (lower-case words, the same in their own case) that gives their lemmas."""

    def lemmas(words: list[str], originals: list[str]) -> list[str]:
        if strip:
            words, originals = _with_accents(words, originals, code, strip)
        return list(map(_lemma_finder(code), words, originals))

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
    false_lemmas, negations = words_of("false_lemmas", code), _negations(code)
    endings = [
        (re.compile(f"(?<=...)(?:{ending})(с[яь])?$").search, others.split())
        for ending, others in _ENDINGS.get(code, {}).items()
    ]
    any_ending = re.compile(f"(?:{'|'.join(_ENDINGS.get(code, ()))})(?:с[яь])?$").search

    def by_ending(word: str) -> str | None:
        if not (endings and any_ending(word, 3)):  # One search in place of ten.
            return None
        lemmas = (
            word[: found.start()] + other + ("ся" if found[1] else "")
            for search, others in endings
            if (found := search(word))
            for other in others
        )
        return next((lemma for lemma in lemmas if look_up(lemma) == lemma), None)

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
        if infinitives and word.endswith(_MISSPELLED_ENDINGS) and lemma == word[: word.rindex("e")] + "ar":
            return word
        if word[-1] == "s" and lemma.endswith(infinitives) and not word.endswith(_VERB_ENDINGS):
            return singular(word) or lemma
        if code == "ru" and word.endswith(("ся", "сь")) and lemma.endswith("ть") and look_up(lemma + "ся"):
            return lemma + "ся"
        if code == "ru" and lemma.endswith("нный") and len(word) < len(lemma) - 1:  # построена is a verb
            return by_ending(word) or lemma
        # And stray halves of phrases, which are no lemmas themselves: блок -> питания.
        return word if lemma[0] != word[0] and code == "ru" and look_up(lemma) != lemma else lemma

    def guessed(word: str, original: str) -> str:
        """A capital marks a name, which stays. Any other guess must be a word of the dictionary."""
        is_name = original != word and code not in _CAPITAL_NOUNS and "'" not in word
        if is_name or len(word) > LONGEST_WORD:
            return (original.isupper() and look_up(word.title())) or word
        if lemma := by_ending(word):
            return lemma
        if code == "ru" and (adjective := _RUSSIAN_ADJECTIVE.fullmatch(word)) and not look_up(word.title()):
            return f"{adjective[1]}ий" if adjective[1] else f"{adjective[2]}ый"
        for analyze in analyses:
            lemma = analyze(original, code)
            if lemma and (look_up(lemma.rpartition("-")[2]) or word.startswith(f"{lemma.lower()}'")):
                return lemma
        return word

    def find(word: str, original: str) -> str:
        if word.endswith(("'", "n't")):  # "didn't" is not "do"
            return word
        if code == "ru" and "\u0301" in word[1:]:  # a mark of stress
            word, original = word.replace("\u0301", ""), original.replace("\u0301", "")
        lemma = corrections.get(word) or listed(word, original) or guessed(word, original)
        if (
            lemma in (word, original)
            or lemma in false_lemmas
            or (word in negations and lemma not in negations)  # Czech nemám is not mít
            or (word.isalpha() and not _SEPARATORS.isdisjoint(lemma))
        ):
            lemma = word
        else:
            lemma = lemma.replace("I", "ı") if code == "tr" else lemma
            lemma = unicodedata.normalize("NFC", lemma.replace("İ", "i").lower())
            lemma = corrections.get(lemma, lemma)
        return lemma.replace("ё", "е") if code == "ru" else lemma  # most writers leave the dots out

    return find
