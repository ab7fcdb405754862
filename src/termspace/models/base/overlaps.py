"""The terms that lie on a word: the one that stands for all of it, and those that give it away."""

import re
from collections.abc import Iterable
from functools import partial

import numpy as np
import regex
from scipy.sparse import csr_array

from termspace.engine.strings import Strings, offsets_of
from termspace.engine.strings.table import StringTable
from termspace.models.base.vocabulary import Vocabulary
from termspace.text.analyzer import Analyzer
from termspace.text.languages.scripts import UNSPACED

_ALONE = rf"{UNSPACED}\p{{Extended_Pictographic}}"
#: The part of a term that lies in one word, with a ~ at each side where that word ends.
_FRAGMENT = re.compile("~?[^~]+~?")
#: The same, where some characters are words by themselves.
_GLUED_FRAGMENT = regex.compile(rf"[{_ALONE}]|~?[^~{_ALONE}]+~?")

_LONGER_GRAMS = "use an analyzer with longer n-grams, such as words=(1, 2)"


def term_of(word: str, analyzer: Analyzer, for_phrases: str = _LONGER_GRAMS) -> str:
    """The one term that stands for a whole word or phrase."""
    terms = [term for term in analyzer(word) if not term.startswith("q:")]
    if not terms:
        raise ValueError(f"{word!r} is no word for {analyzer!r}, which drops it.")
    longest = max(terms, key=len)
    covered = set(_fragments(longest, glued=True))
    if not all(covered.issuperset(_fragments(term, glued=True)) for term in terms):
        raise ValueError(
            f"{word!r} is several terms for {analyzer!r}: {', '.join(terms[:5])}. Give one word, or "
            f"{for_phrases}."
        )
    return longest


def term_in(vocabulary: Vocabulary, word: str, for_phrases: str = _LONGER_GRAMS) -> tuple[str, int]:
    """A word as it stands if it is a term, such as a stem, or else `term_of` it; and its column, or -1."""
    if not isinstance(word, str):
        raise TypeError(f"Expected one word, got {type(word).__name__}.")
    is_term = vocabulary.find(Strings.of([word]))[0] >= 0
    term = word if is_term else term_of(word, vocabulary.analyzer, for_phrases)
    return term, int(vocabulary.find(Strings.of([term]))[0])


def giveaways(keywords: list[str], vocabulary: Vocabulary) -> csr_array:
    """Keywords × terms: an entry for each term that could lie on a letter of the keyword in a text."""
    analyzer = vocabulary.analyzer
    longest_gram = max(analyzer.rules.chars, default=0)
    fragments = partial(_fragments, glued=not (analyzer.segment or analyzer.tokenizer))
    table = StringTable()
    parts = [
        [part for fragment in fragments(keyword) for part in _parts(fragment, longest_gram)]
        for keyword in keywords
    ]
    of_keywords = _incidence(parts, table, grow=True)
    shared = of_keywords @ _incidence(list(map(fragments, vocabulary.terms)), table, grow=False).T
    shared.sort_indices()
    return shared


def _fragments(term: str, glued: bool) -> list[str]:
    line = term[2:] if term.startswith("q:") else f"~{term.replace(' ', '~')}~"
    return (_GLUED_FRAGMENT if glued and not line.isascii() else _FRAGMENT).findall(line.replace("~", "~~"))


def _parts(fragment: str, longest: int) -> Iterable[str]:
    yield fragment
    for start in range(len(fragment)):
        yield from (fragment[start : start + size] for size in range(1, longest + 1))


def _incidence(rows: list[list[str]], table: StringTable, *, grow: bool) -> csr_array:
    strings = Strings.of([string for row in rows for string in row])
    ids = table.intern(strings) if grow else table.find(strings)
    offsets = offsets_of(ids >= 0)[offsets_of(np.fromiter(map(len, rows), np.int64, len(rows)))]
    ids = ids[ids >= 0]
    return csr_array((np.ones(len(ids), np.float32), ids, offsets), shape=(len(rows), len(table)))
