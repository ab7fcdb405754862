"""Which terms can be keywords, which terms give a keyword away, and choosing a varied few."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np
import regex
from scipy.sparse import csr_array

from termspace.engine.arrays import Array, Floats, Offsets
from termspace.engine.strings import Strings, offsets_of
from termspace.engine.table import StringTable
from termspace.text.analyzer import Analyzer
from termspace.text.grammar import UNSPACED
from termspace.text.languages.stop_words import stop_list
from termspace.text.totals import Totals
from termspace.text.vocabulary import Vocabulary

#: A word in fewer texts than this is not chosen.
FEWEST_TEXTS = 5
MOST_EMOJI = 1024
_SMALLEST_POOL = 4096
_EMOJI = regex.compile(r"(?=[\p{Extended_Pictographic}\p{Regional_Indicator}]|.\u20e3)\X")
_WORD = regex.compile(rf"#?\p{{L}}[\p{{L}}\p{{M}}\p{{Nd}}'·\u200c\u200d]+|[{UNSPACED}]")
_ALONE = rf"{UNSPACED}\p{{Extended_Pictographic}}"
#: The part of a term that lies in one word, with a ~ at each side where that word ends.
_FRAGMENT = re.compile("~?[^~]+~?")
#: The same, where some characters are words by themselves.
_GLUED_FRAGMENT = regex.compile(rf"[{_ALONE}]|~?[^~{_ALONE}]+~?")


@dataclass(frozen=True, eq=False)
class Pool:
    """The terms whose profiles are learned: first `n_words` words, of which `n_wanted` will be chosen."""

    totals: Totals
    #: Positions in `totals`.
    terms: Offsets
    n_words: int
    n_wanted: int
    #: The user's own keywords, each with its position in `terms`.
    listed: dict[str, int]
    emoji: Offsets

    @classmethod
    def of(cls, totals: Totals, analyzer: Analyzer, keywords: int | list[str], with_emoji: bool) -> Self:
        """Words that get no dimension are in it too, since they teach the axes that all rows share."""
        listed, n_wanted = ([], keywords) if isinstance(keywords, int) else (keywords, 0)
        frequent = np.flatnonzero(
            (totals.kinds > 0) & (totals.df >= FEWEST_TEXTS) & (totals.df < totals.n_texts)
        )
        frequent = frequent[np.argsort(-totals.df[frequent], kind="stable")]
        is_word, is_emoji = words_and_emoji(totals.terms[frequent].to_list(), analyzer)
        words = frequent[is_word][: max(_SMALLEST_POOL, 2 * n_wanted)].tolist()
        emoji = frequent[is_emoji][: MOST_EMOJI * with_emoji].tolist()
        if not (listed or emoji or (words and n_wanted)):
            kinds = " or ".join(["word"] * bool(n_wanted) + ["emoji"] * with_emoji)
            raise ValueError(
                f"No {kinds} is frequent enough to learn from these {totals.n_texts:,} texts: one must be in "
                f"{FEWEST_TEXTS} or more, and not in all. Give more texts, or use DenseBagOfWords.pretrained."
                if analyzer.rules.words
                else f"Keywords are words, but {analyzer!r} gives only character n-grams."
            )
        own = _find(listed, totals, analyzer)
        places = {term: place for place, term in enumerate(dict.fromkeys(words + emoji + own))}
        return cls(
            totals,
            np.array(list(places)),
            len(words),
            n_wanted,
            {keyword: places[term] for keyword, term in zip(listed, own, strict=True)},
            np.array([places[term] for term in emoji if term not in own], np.int64),
        )

    def named(self, words: Offsets) -> tuple[Offsets, list[str]]:
        """The position and the name of each dimension: listed or chosen words, then emoji."""
        dimensions = dict(self.listed)
        for places in (words, self.emoji):
            places = places[np.argsort(self.terms[places])]  # Code point order.
            dimensions |= zip(self.totals.terms[self.terms[places]].to_list(), places.tolist(), strict=True)
        return np.array(list(dimensions.values())), list(dimensions)


def words_and_emoji(terms: list[str], analyzer: Analyzer) -> tuple[Array, Array]:
    """Flags for the terms that would make a good name: no numbers, addresses, n-grams or function words."""
    dull: set[str] = set()
    with suppress(ValueError):  # The language is unknown, or has no list.
        dull = set(analyzer(" ".join(stop_list(analyzer.lang))))
    is_emoji = np.array([not term.isascii() and bool(_EMOJI.fullmatch(term)) for term in terms], bool)
    is_word = np.array([bool(_WORD.fullmatch(term)) and term not in dull for term in terms], bool)
    return is_word & ~is_emoji, is_emoji


def term_of(word: str, analyzer: Analyzer) -> str:
    """The one term that stands for a whole word or phrase."""
    terms = [term for term in analyzer(word) if not term.startswith("q:")]
    if not terms:
        raise ValueError(f"{word!r} is no word for {analyzer!r}, which drops it.")
    longest = max(terms, key=len)
    covered = set(_fragments(longest, glued=True))
    if not all(covered.issuperset(_fragments(term, glued=True)) for term in terms):
        raise ValueError(
            f"{word!r} is several terms for {analyzer!r}: {', '.join(terms[:5])}. Give one word, or use an "
            "analyzer with longer n-grams, such as words=(1, 2)."
        )
    return longest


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


def varied(vectors: Floats, merit: Array, count: int) -> Offsets:
    """Pick unit rows one by one, by their merit times their distance from the nearest one picked so far."""
    if count >= len(vectors):
        return np.arange(len(vectors))
    merit = np.maximum(merit, 1e-9)
    worth, picked = merit.copy(), np.empty(count, np.int64)
    for turn in range(count):
        picked[turn] = best = worth.argmax()
        np.minimum(worth, merit * (1.001 - vectors @ vectors[best]), out=worth)
        worth[best] = -np.inf
    return np.sort(picked)


def _find(keywords: list[str], totals: Totals, analyzer: Analyzer) -> list[int]:
    if not keywords:
        return []
    terms = Strings.of([term_of(keyword, analyzer) for keyword in keywords])
    found: list[int] = StringTable.of(totals.terms).find(terms).tolist()
    if unseen := [keyword for keyword, term in zip(keywords, found, strict=True) if term < 0]:
        listing = ", ".join(map(repr, unseen[:10])) + (f" and {len(unseen) - 10:,} more" * (len(unseen) > 10))
        raise ValueError(
            f"No text holds {listing}, so there is nothing to learn from. Take it out of keywords."
        )
    return found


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
