"""Stems and lemmas, for many distinct words at a time."""

import ctypes
from collections.abc import Callable, Collection
from functools import partial
from importlib.metadata import version

from termspace.engine.strings import Strings
from termspace.engine.strings.characters import CharMapper, lengths
from termspace.engine.strings.snowball import stem_all
from termspace.support.checks import check_choice
from termspace.support.errors import Option, OptionError
from termspace.support.extras import require
from termspace.support.language_names import NAMES
from termspace.text.languages.accents import Rewrite, for_bare_words
from termspace.text.languages.codes import covered_code, filed_under
from termspace.text.languages.korean import without_particles
from termspace.text.languages.lemmas import LONGEST_WORD, lemma_languages, lemmatizer

Reducer = Callable[[Strings, Strings], Strings]
_Stemmer = Callable[[Strings], Strings]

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
        stem_words = _on_strings(_lancaster()) if name == "lancaster" else _snowball("porter")
    else:
        available = _languages(name)
        code = filed_under(lang, available) or covered_code(lang, available, option, *_way_out(lang))
        if name == "lemma":
            return lemmatizer(code, strip)
        stem_words = _on_strings(_korean) if code == "ko" else _snowball(_algorithms()[code])
        on_lists = _on_lists(stem_words)
        if strip and (for_bare := for_bare_words(on_lists, code, strip)) is not on_lists:
            stem_words = _on_strings(for_bare)

    def stem(words: Strings, originals: Strings) -> Strings:
        """A word that is too long, or that would vanish, stays as it is."""
        ends = words.ends.copy()
        long = (ends - words.starts > LONGEST_WORD).nonzero()[0]
        long = long[lengths(words[long]) > LONGEST_WORD]
        ends[long] = words.starts[long]
        stems = stem_words(Strings(words.data, words.starts, ends))
        vanished = stems.starts == stems.ends
        return stems.replace(vanished, words[vanished].compact()) if vanished.any() else stems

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


def _on_strings(stem: Rewrite) -> _Stemmer:
    return lambda words: Strings.of(stem(words.to_list()))


def _on_lists(stem: _Stemmer) -> Rewrite:
    return lambda words: stem(Strings.of(words)).to_list()


def _snowball(algorithm: str) -> _Stemmer:
    import Stemmer

    if hasattr(library := ctypes.CDLL(Stemmer.__file__), "sb_stemmer_stem"):
        return partial(stem_all, library, algorithm)
    # A build for Windows hides its C functions. A stemmer holds state, so each call makes its own.
    return _on_strings(lambda words: Stemmer.Stemmer(algorithm, 0).stemWords(words))


def _korean(words: list[str]) -> list[str]:
    return list(map(without_particles, words))


def _lancaster() -> Rewrite:
    module = require("nltk.stem.lancaster", extra="lancaster", needed_for="The Lancaster stemmer")
    stemmer = module.LancasterStemmer()
    stemmer.parseRules()  # or the first word would, while another thread reads half of the rules
    return lambda words: [word and stemmer.stem(word) for word in words]
