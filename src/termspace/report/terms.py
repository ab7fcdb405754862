"""The questions about terms that a report puts to `explore`."""

from collections.abc import Iterable
from typing import Any

import pandas as pd

import termspace as ts
from termspace.support.arrays import Doubles
from termspace.support.errors import Option, OptionError

_LEFT_OUT: dict[str, Any] = {"urls": "drop", "mentions": "drop", "numbers": "drop"}
_LONGEST_PHRASE = 4


class Questions:
    """Asks `explore` about a report's texts, under the user's options and weights."""

    def __init__(
        self,
        texts: list[str],
        lang: str | None,
        options: dict[str, Any],
        weights: Doubles | None,
        n_jobs: int | None,
    ) -> None:
        self.analyzer, self._weights = report_analyzer(lang, options), weights
        self.index = ts.explore.index_terms(texts, analyzer=self.analyzer, n_jobs=n_jobs)
        self.hides_function_words = options.get("stop_words", True) is not False
        self._longest = options["words"][1] if "words" in options else _LONGEST_PHRASE

    def commonest(self, n: int) -> tuple[pd.DataFrame, pd.DataFrame]:
        """`top_terms` of words, and of phrases."""
        phrases = None
        if self._longest > 1:
            phrases = ts.explore.top_terms(self.index, n, **self._choice(2, self._longest))
        words = ts.explore.top_terms(self.index, n, **self._choice(1, 1))
        return words, words[:0] if phrases is None else phrases[phrases["texts"] > 1]

    def keyness(self, labels: Iterable[Any], n: int) -> pd.DataFrame:
        return ts.explore.keyness(self.index, labels, n, **self._choice(1, self._longest))

    def count(self, terms: Iterable[str], **grouping: Any) -> pd.DataFrame:
        return ts.explore.top_terms(self.index, terms=list(terms), weights=self._weights, **grouping)

    def word_counts(self) -> ts.Counts:
        counts: ts.Counts = self.index.counts(words=(1, 1), function_words=not self.hides_function_words)
        return counts

    def _choice(self, fewest: int, most: int) -> dict[str, Any]:
        shows_all = not self.hides_function_words
        return {"words": (fewest, most), "function_words": shows_all, "weights": self._weights}


def report_analyzer(lang: str | None, options: dict[str, Any]) -> ts.Analyzer:
    """The user's options over those of `explore`, which hides function words itself. The texts are plain by now."""
    if options.get("chars") or options.get("recipe") or not options.get("words", True):
        name = next((name for name in ("chars", "recipe") if options.get(name)), "words")
        raise OptionError("A report shows words and phrases. Leave out ", Option(name, options[name]), ".")
    own: dict[str, Any] = {"html": False} | (
        {"stop_words": False} if options.get("stop_words") is True else {}
    )
    return ts.Analyzer(lang, **_LEFT_OUT | options | own)


def search_analyzer(analyzer: ts.Analyzer) -> ts.Analyzer:
    """The same words, and also those that no list of terms shows: people search for "2024" and "@shop" too."""
    kinds = ("urls", "mentions", "numbers", "emoji")
    return analyzer.replace(**{kind: "keep" for kind in kinds if getattr(analyzer, kind) == "drop"})
