"""Texts that are read once, for several questions about their terms."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from termspace.counts.counts import Counts
from termspace.counts.totals import Totals
from termspace.engine.strings import Strings
from termspace.engine.strings.ordering import sorted_order
from termspace.engine.strings.table import StringTable
from termspace.explore.inputs import analyzer_for, with_language
from termspace.explore.term_table import CountedTerms, FoundTerms, Runs, TermTable, find_runs
from termspace.explore.words import read_words
from termspace.support.checks import check_flag, check_words
from termspace.text.analyzer import Analyzer
from termspace.text.inputs import Texts
from termspace.text.tokens import Tokens

_LEFT_OUT: dict[str, Any] = {"urls": "drop", "mentions": "drop", "numbers": "drop"}


class TermIndex:
    """Where each word and phrase of some texts stands. `index_terms` makes it.

    Attributes
    ----------
    analyzer : Analyzer
        The one that read the texts.
    """

    def __init__(self, texts: Any, analyzer: Analyzer | str | None, n_jobs: int | None) -> None:
        if analyzer is None and not isinstance(texts, Tokens | Counts):
            texts, analyzer = with_language(texts)
        self.analyzer, self._n_jobs = analyzer_for(analyzer, texts, **_LEFT_OUT), n_jobs
        self._runs: dict[int | None, Runs] = {}
        self._counts = None
        if isinstance(texts, Counts):
            if texts.analyzer != self.analyzer:
                raise ValueError(
                    f"These Counts were made by {texts.analyzer!r}, and not by {self.analyzer!r}."
                )
            self._counts = texts
        elif self.analyzer.chars or self.analyzer.recipe:
            self._counts = self.analyzer.count(texts, n_jobs=n_jobs)
        else:
            self._words = read_words(texts, self.analyzer, n_jobs)

    def counts(self, *, words: tuple[int, int] | None = None, function_words: bool = False) -> Counts:
        """The terms of `top_terms` with these options, under the same names, as `Counts` that any model takes."""
        table = self._table(words, (1, 1), function_words)
        every, names = np.arange(table.matrix.shape[1]), StringTable()
        numbers = names.intern(Strings.of(table.names(every)))
        order = sorted_order(names.strings())
        sorting = csr_array(
            (
                np.ones(len(every), np.int32),
                np.argsort(order)[numbers].astype(np.int32),
                np.arange(len(every) + 1, dtype=np.int32),
            ),
            (len(every), len(order)),
        )
        matrix = table.matrix.tocsr() @ sorting
        df = np.bincount(matrix.indices, minlength=len(order))
        totals = Totals.unseen(names.strings()[order].compact(), matrix.shape[0])
        totals = replace(
            totals, df=df, counts=matrix.sum(axis=0, dtype=np.int64), kinds=np.ones(len(df), np.int8)
        )
        return Counts(self.analyzer, totals, matrix)

    def matrix(self, terms: Iterable[str]) -> csr_array:
        """How often each text holds each of these words or phrases, in any of the forms that count as it."""
        return self._table((1, 1), (1, 1), False, terms=terms).matrix.tocsr()

    def _table(
        self,
        sizes: tuple[int, int] | None,
        usual_sizes: tuple[int, int],
        function_words: bool,
        *,
        terms: Iterable[str] | None = None,
        for_testing: bool = False,
        least: int | None = None,
    ) -> TermTable:
        """Terms have the given `sizes`, or else the analyzer's n-grams if it has any, or else the `usual_sizes`."""
        function_words, own = check_flag("function_words", function_words), self.analyzer.words
        asked = None if terms is None else check_words("terms", terms)
        if sizes is not None:
            sizes = self.analyzer.replace(words=sizes).words
        if self._counts is not None:
            table: TermTable = CountedTerms(self._counts, sizes, function_words)
        else:
            sizes = sizes or (own if own and own != (1, 1) else usual_sizes)
            longest = sizes[1] if asked is None else 1
            runs = self._runs.get(least)
            if runs is None or runs.longest < longest:
                runs = self._runs[least] = find_runs(self._words, longest, least, self._n_jobs)
            table = FoundTerms(
                self._words, runs, sizes, self._n_jobs, function_words=function_words, for_testing=for_testing
            )
        return table if asked is None else table.asked(asked)


def index_terms(
    texts: Texts | Tokens | Counts | TermIndex,
    *,
    analyzer: Analyzer | str | None = None,
    n_jobs: int | None = None,
) -> TermIndex:
    """Read some texts once. `top_terms`, `keyness` and `collocations` take the result in their place.

    Parameters
    ----------
    texts : list, column, Corpus, Tokens or Counts
    analyzer : Analyzer or str, optional
        What a word is, or a language code. By default words are counted as they were written, in lower case,
        without URLs, mentions and numbers.
    n_jobs : int, optional
        The number of threads. By default, all cores.

    Returns
    -------
    TermIndex
        Its `counts()` are the terms as models take them, and `matrix(terms)` tells which texts hold some terms.

    Examples
    --------
    >>> import termspace as ts
    >>> index = ts.explore.index_terms(["The soup was cold", "Cold, soup", "A cold soup"], analyzer="en")
    >>> ts.explore.top_terms(index).term.tolist(), index.counts().terms
    (['cold', 'soup'], ['cold', 'soup'])
    >>> index.matrix(["cold soup", "was"]).toarray().tolist()
    [[0, 1], [0, 0], [1, 0]]
    """
    if not isinstance(texts, TermIndex):
        return TermIndex(texts, analyzer, n_jobs)
    if analyzer not in (None, texts.analyzer, texts.analyzer.lang):
        raise ValueError(f"These texts were indexed by {texts.analyzer!r}, and not by {analyzer!r}.")
    return texts
