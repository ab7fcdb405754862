"""Stems and lemmas, for a list of distinct words at a time."""

from collections.abc import Callable, Collection
from importlib.metadata import version

from termspace.engine.strings.characters import CharMapper
from termspace.support.checks import check_choice
from termspace.support.errors import Option, OptionError
from termspace.support.extras import require
from termspace.support.language_names import NAMES
from termspace.text.languages.accents import Rewrite, for_bare_words
from termspace.text.languages.codes import covered_code, filed_under
from termspace.text.languages.korean import without_particles
from termspace.text.languages.lemmas import LONGEST_WORD, lemma_languages, lemmatizer

Reducer = Callable[[list[str], list[str]], list[str]]

_PACKAGES = {"stem": "PyStemmer", "porter": "PyStemmer", "lancaster": "nltk", "lemma": "simplemma"}
REDUCERS = tuple(_PACKAGES)


def reducer(name: str, lang: str | None, strip: CharMapper | None = None) -> Reducer:
    """Return a function of (lower-case words, the same in their own case) that gives a term for each.

    With `strip`, it expects words that have lost their accents to that.
    """
    check_choice("reduce", name, REDUCERS)
    option = Option("reduce", name)
    if name in ("porter", "lancaster"):
        if lang not in (None, "en"):
            raise OptionError(option, f' is for English, not "{lang}". ', *_way_out(lang))
        stem_words = _lancaster() if name == "lancaster" else _snowball("porter")
    else:
        available = _languages(name)
        code = filed_under(lang, available) or covered_code(lang, available, option, *_way_out(lang))
        if name == "lemma":
            return lemmatizer(code, strip)
        stem_words = _korean if code == "ko" else _snowball(_algorithms()[code])
        stem_words = for_bare_words(stem_words, code, strip) if strip else stem_words

    def stem(words: list[str], originals: list[str]) -> list[str]:
        has_long = max(map(len, words), default=0) > LONGEST_WORD
        stems = stem_words(
            [word if len(word) <= LONGEST_WORD else "" for word in words] if has_long else words
        )
        return stems if all(stems) else [stem or word for stem, word in zip(stems, words, strict=True)]

    return stem


def reducer_versions(name: str, lang: str | None) -> dict[str, str]:
    """Return the versions of the packages whose upgrade could change this reducer's terms."""
    return {_PACKAGES[name]: version(_PACKAGES[name])}


def _languages(name: str) -> Collection[str]:
    return lemma_languages() if name == "lemma" else {*_algorithms(), "ko"}


def available_reducer(lang: str | None) -> str | None:
    """Stems if the language has them, else lemmas, else None."""
    return next((name for name in ("stem", "lemma") if filed_under(lang, _languages(name))), None)


def _way_out(lang: str | None) -> list[str | Option]:
    if working := available_reducer(lang):
        return ["Try ", Option("reduce", working), "."]
    return ["In its place, ", Option("chars", (3, 5)), " suits any language."]


def _algorithms() -> dict[str, str]:
    """Snowball's name for each language that it stems."""
    import Stemmer

    offered = Stemmer.algorithms()
    return {code: name.lower() for code, names in NAMES.items() for name in names if name.lower() in offered}


def _snowball(algorithm: str) -> Rewrite:
    import Stemmer

    # A stemmer holds state, so each call makes its own. Its cache only slows distinct words down.
    return lambda words: Stemmer.Stemmer(algorithm, 0).stemWords(words)


def _korean(words: list[str]) -> list[str]:
    return list(map(without_particles, words))


def _lancaster() -> Rewrite:
    module = require("nltk.stem.lancaster", extra="lancaster", needed_for="The Lancaster stemmer")
    stemmer = module.LancasterStemmer()
    stemmer.parseRules()  # or the first word would, while another thread reads half of the rules
    return lambda words: [word and stemmer.stem(word) for word in words]
