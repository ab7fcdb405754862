"""Which terms can be keywords, and choosing a varied few."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain
from typing import Self

import numpy as np
import regex

from termspace.counts.totals import Totals
from termspace.engine.strings import Strings
from termspace.engine.strings.table import StringTable
from termspace.models.base.overlaps import term_of
from termspace.support.arrays import Array, Floats, Int64s
from termspace.text.analyzer import Analyzer
from termspace.text.function_words import has_long_tail
from termspace.text.languages.detect import languages_in
from termspace.text.languages.scripts import UNSPACED
from termspace.text.languages.stop_words import stop_list

#: A word in fewer texts than this is not chosen.
FEWEST_TEXTS = 5
MOST_EMOJI = 1024
_SMALLEST_POOL = 4096
_EMOJI = regex.compile(r"(?=[\p{Extended_Pictographic}\p{Regional_Indicator}]|.\u20e3)\X")
_WORD = regex.compile(rf"#?\p{{L}}[\p{{L}}\p{{M}}\p{{Nd}}'·\u200c\u200d]+|[{UNSPACED}]")


@dataclass(frozen=True, eq=False)
class Pool:
    """The terms whose profiles are learned: first `n_words` words, of which `n_wanted` will be chosen."""

    totals: Totals
    #: Positions in `totals`.
    terms: Int64s
    n_words: int
    n_wanted: int
    #: The user's own keywords, each with its position in `terms`.
    listed: dict[str, int]
    emoji: Int64s

    @classmethod
    def of(cls, totals: Totals, analyzer: Analyzer, keywords: int | list[str], with_emoji: bool) -> Self:
        """Words that get no dimension are in it too, since they teach the axes that all rows share."""
        listed, n_wanted = ([], keywords) if isinstance(keywords, int) else (keywords, 0)
        frequent = np.flatnonzero(
            (totals.kinds > 0) & (totals.df >= FEWEST_TEXTS) & (totals.df < totals.n_texts)
        )
        frequent = frequent[np.argsort(-totals.df[frequent], kind="stable")]
        found = languages_in(totals, None) if analyzer.lang is None and has_long_tail(totals) else []
        is_word, is_emoji = words_and_emoji(totals.terms[frequent].to_list(), analyzer, found)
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

    def named(self, words: Int64s) -> tuple[Int64s, list[str]]:
        """The position and the name of each dimension: listed or chosen words, then emoji."""
        dimensions = dict(self.listed)
        for places in (words, self.emoji):
            places = places[np.argsort(self.terms[places])]  # Code point order.
            dimensions |= zip(self.totals.terms[self.terms[places]].to_list(), places.tolist(), strict=True)
        return np.array(list(dimensions.values())), list(dimensions)


def words_and_emoji(
    terms: list[str], analyzer: Analyzer, languages: Sequence[str] = ()
) -> tuple[Array, Array]:
    """Flags for the terms that would make a good name: no numbers, addresses, n-grams or function words.

    Function words are those of `languages`, or else of the analyzer's.
    """
    dull: set[str] = set()
    with suppress(ValueError):  # The language is unknown, or has no list.
        lists = map(stop_list, languages) if languages else [stop_list(analyzer.lang)]
        dull = set(analyzer(" ".join(chain.from_iterable(lists))))
    is_emoji = np.array([not term.isascii() and bool(_EMOJI.fullmatch(term)) for term in terms], bool)
    is_word = np.array([bool(_WORD.fullmatch(term)) and term not in dull for term in terms], bool)
    return is_word & ~is_emoji, is_emoji


def varied(vectors: Floats, merit: Array, count: int) -> Int64s:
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
