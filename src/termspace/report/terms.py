"""The terms that a page shows, with the texts that hold each. All of them come from `explore`."""

from collections.abc import Iterable
from typing import Any

import numpy as np

import termspace as ts
from termspace.support.arrays import Int64s
from termspace.support.errors import Option, OptionError

_LEFT_OUT: dict[str, Any] = {"urls": "drop", "mentions": "drop", "numbers": "drop"}
_LONGEST_PHRASE = 4


class Questions:
    """Asks `explore` about a report's texts, under the user's options."""

    def __init__(
        self, texts: list[str], lang: str | None, options: dict[str, Any], n_jobs: int | None
    ) -> None:
        self.analyzer = report_analyzer(lang, options)
        self.index = ts.explore.index_terms(texts, analyzer=self.analyzer, n_jobs=n_jobs)
        self.hides_function_words = options.get("stop_words", True) is not False
        self._longest = options["words"][1] if "words" in options else _LONGEST_PHRASE

    def commonest(self, n: int) -> tuple[dict[str, float], dict[str, float]]:
        """Words and phrases, with their shares of the texts."""
        phrases = {}
        if self._longest > 1:
            found = ts.explore.top_terms(self.index, n, **self._choice(2, self._longest))
            phrases = {row.term: row.share for row in found.itertuples() if row.texts > 1}
        found = ts.explore.top_terms(self.index, n, **self._choice(1, 1))
        return dict(zip(found["term"], found["share"], strict=True)), phrases

    def keyness(self, labels: Iterable[Any], n: int) -> Any:
        return ts.explore.keyness(self.index, labels, n, **self._choice(1, self._longest))

    def word_counts(self) -> ts.Counts:
        counts: ts.Counts = self.index.counts(**self._choice(1, 1))
        return counts

    def _choice(self, fewest: int, most: int) -> dict[str, Any]:
        return {"words": (fewest, most), "function_words": not self.hides_function_words}


class ShownTerms:
    """Every term that can be clicked. The page's script knows each by its number."""

    def __init__(self, questions: Questions, names: Iterable[str]) -> None:
        self.numbers = {name: number for number, name in enumerate(dict.fromkeys(names))}
        self._matrix = questions.index.matrix(self.numbers).tocsc()
        found = ts.explore.top_terms(questions.index, terms=self.numbers)
        forms = found["forms"] if "forms" in found else [[name] for name in self.numbers]
        #: The ways in which each was written.
        self.forms: dict[str, list[str]] = dict(zip(self.numbers, forms, strict=True))

    def rows_with(self, term: str) -> Int64s:
        start, stop = self._matrix.indptr[self.numbers[term] :][:2]
        return np.asarray(self._matrix.indices[start:stop], np.int64)


def report_analyzer(lang: str | None, options: dict[str, Any]) -> ts.Analyzer:
    """The user's options over those of `explore`, which hides function words itself. The texts are plain by now."""
    if options.get("chars") or options.get("recipe") or not options.get("words", True):
        name = next((name for name in ("chars", "recipe") if options.get(name)), "words")
        raise OptionError("A report shows words and phrases. Leave out ", Option(name, options[name]), ".")
    own: dict[str, Any] = {"html": False} | (
        {"stop_words": False} if options.get("stop_words") is True else {}
    )
    return ts.Analyzer(lang, **_LEFT_OUT | options | own)
