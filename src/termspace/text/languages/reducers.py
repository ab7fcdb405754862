"""Stems and lemmas, for a list of distinct words at a time."""

from collections.abc import Callable
from importlib.metadata import version

from termspace.support.extras import require
from termspace.text.languages.codes import NAMES, covered_code
from termspace.text.languages.lemmas import LONGEST_WORD, lemmatizer

Reducer = Callable[[list[str], list[str]], list[str]]

_PACKAGES = {"stem": "PyStemmer", "porter": "PyStemmer", "lancaster": "nltk", "lemma": "simplemma"}
REDUCERS = tuple(_PACKAGES)


def reducer(name: str, lang: str | None) -> Reducer:
    """Return a function of (lower-case words, the same in their own case) that gives a term for each."""
    if name not in REDUCERS:
        raise ValueError(
            f'reduce must be "stem", "porter", "lancaster", "lemma", a function or None; got {name!r}.'
        )
    if name == "lemma":
        return lemmatizer(lang)
    if name != "stem" and lang not in (None, "en"):
        raise ValueError(f'reduce="{name}" is for English, and lang is "{lang}". Use "stem" or "lemma".')
    stem_words = _lancaster() if name == "lancaster" else _snowball(name, lang)

    def stem(words: list[str], originals: list[str]) -> list[str]:
        stems = stem_words([word if len(word) <= LONGEST_WORD else "" for word in words])
        return [stem or word for stem, word in zip(stems, words, strict=True)]

    return stem


def reducer_versions(name: str, lang: str | None) -> dict[str, str]:
    """Return the versions of the packages whose upgrade could change this reducer's terms."""
    return {_PACKAGES[name]: version(_PACKAGES[name])}


def _snowball(name: str, lang: str | None) -> Callable[[list[str]], list[str]]:
    import Stemmer

    algorithm = "porter"
    if name == "stem":
        offered = Stemmer.algorithms()
        algorithms = {code: n.lower() for code, names in NAMES.items() for n in names if n.lower() in offered}
        way_out = 'Try reduce="lemma", or chars=(3, 5), which suits any language.'
        algorithm = algorithms[covered_code(lang, algorithms, 'reduce="stem"', way_out)]
    # A stemmer holds state, so each call makes its own. Its cache only slows distinct words down.
    return lambda words: Stemmer.Stemmer(algorithm, 0).stemWords(words)


def _lancaster() -> Callable[[list[str]], list[str]]:
    module = require("nltk.stem.lancaster", extra="lancaster", needed_for='reduce="lancaster"')
    stemmer = module.LancasterStemmer()
    stemmer.parseRules()  # or the first word would, while another thread reads half of the rules
    return lambda words: [word and stemmer.stem(word) for word in words]
