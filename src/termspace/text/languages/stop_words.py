"""Lists of function words, and the elided ones that cling to the next word."""

import unicodedata
from functools import cache
from pathlib import Path

from termspace.support.errors import Option
from termspace.text.languages.codes import covered_code
from termspace.text.languages.word_lists import read_rows, word_lists, words_of

OWN_LISTS = {path.stem: path for path in sorted(Path(__file__).with_name("stop_lists").glob("*.txt"))}
ELISIONS = word_lists("elisions")


@cache
def listed_languages() -> list[str]:
    """Those that have a stop list, ours first."""
    import stopwordsiso

    return [*OWN_LISTS, *sorted(set(stopwordsiso.langs()) - set(OWN_LISTS))]


@cache
def stop_list(lang: str | None) -> frozenset[str]:
    """Return our own list for `lang` if there is one, and otherwise that of Stopwords ISO less its negations."""
    if lang in OWN_LISTS:
        return frozenset(word for row in read_rows(OWN_LISTS[lang]) for word in row)

    import stopwordsiso

    code = covered_code(lang, listed_languages(), Option("stop_words", True), "Or give a list of your own.")
    words = (word.strip().replace("’", "'") for word in stopwordsiso.stopwords(code))
    # A phrase would match no term, and its words need not be stop words.
    listed = frozenset(unicodedata.normalize("NFC", word.lower()) for word in words if len(word.split()) == 1)
    return listed - negations(code)


@cache
def negations(lang: str) -> frozenset[str]:
    """The words that negate, also with an elided word before or after them: n'est, d'aucun."""
    words = words_of("negations", lang)
    heads = _short_elisions(lang) if lang in OWN_LISTS else []
    others = stop_list(lang) | words_of("light_words", lang) if heads else frozenset()
    return words.union(head + word for head in heads for word in (words | others if head in words else words))


@cache
def function_words(lang: str) -> frozenset[str]:
    """The words that name no subject: the stop list, and the words of degree and light verbs that it spares."""
    words = stop_list(lang) | words_of("degree_words", lang) | words_of("light_words", lang)
    return words.union(head + word for head in _short_elisions(lang) for word in words) - negations(lang)


def _short_elisions(lang: str) -> list[str]:
    """An analyzer that was told no language leaves these on their words: c'est."""
    return [f"{head}'" for head in ELISIONS.get(lang, ()) if len(head) < 3]


def split_elision(word: str, lang: str | None) -> list[str]:
    """Cut "L'amour" into "L'" and "amour". The parts always join to `word`."""
    if lang not in ELISIONS:
        return [word]
    pieces = word.split("'")
    enclitic = []
    if len(pieces) > 1 and pieces[-2] and pieces[-1].lower() in words_of("enclitics", lang):
        enclitic = ["'" + pieces.pop()]
    heads = 0
    while heads + 1 < len(pieces) and pieces[heads + 1] and pieces[heads].lower() in ELISIONS[lang]:
        heads += 1
    return [*(head + "'" for head in pieces[:heads]), "'".join(pieces[heads:]), *enclitic]
