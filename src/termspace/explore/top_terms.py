"""Which terms do most texts hold?"""

from collections.abc import Iterable
from itertools import chain, islice, pairwise
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csc_array, csr_array

from termspace.counts.counts import Counts
from termspace.explore.groups import Groups, read_groups
from termspace.explore.index_terms import TermIndex, index_terms
from termspace.files.dates import Period
from termspace.support.arrays import Array, Doubles
from termspace.support.checks import check_whole
from termspace.support.errors import Option, OptionError
from termspace.support.weights import read_weights
from termspace.text.analyzer import Analyzer
from termspace.text.inputs import Texts
from termspace.text.tokens import Tokens


def top_terms(
    texts: Texts | Tokens | Counts | TermIndex,
    n: int | None = 20,
    by: Iterable[Any] | None = None,
    weights: Iterable[float] | None = None,
    *,
    period: Period | None = None,
    terms: Iterable[str] | None = None,
    analyzer: Analyzer | str | None = None,
    words: tuple[int, int] | None = None,
    function_words: bool = False,
    n_jobs: int | None = None,
) -> pd.DataFrame:
    """List the terms that most texts hold, in all, in each group, or in each period.

    Parameters
    ----------
    texts : list, column, Corpus, Tokens, Counts or TermIndex
        Blank texts are left out of every share.
    n : int or None, default 20
        How many terms, for each group. None is all.
    by : list or column, optional
        Each text's group or date. A text that has none is left out.
    weights : list or column of float, optional
        Survey weights. They change `share`, and so the order.
    period : {"day", "week", "month", "year"}, optional
        How to group dates. By default it follows their span.
    terms : list of str, optional
        Count these words or phrases in place of the commonest, with a row for each in every group.
    analyzer : Analyzer or str, optional
        What a word is, or a language code. By default words are counted as they were written, in lower case,
        without URLs, mentions and numbers.
    words : (int, int), optional
        The fewest and the most words in a term. By default, the analyzer's.
    function_words : bool, default False
        List words such as "the" too. Negations always are.
    n_jobs : int, optional
        The number of threads. By default, all cores.

    Returns
    -------
    pandas.DataFrame
        Each `term`, the number of `texts` that hold it, their `share`, and the `count` of its occurrences. With
        `by`, the `group` comes first; that of a date is the first day of its period. If the analyzer joins forms,
        a lemma is shown as its dictionary form and a stem as its commonest word, and `forms` lists those counted.

    Examples
    --------
    >>> import termspace as ts
    >>> texts = ["The soup was cold", "Cold soups, cold coffee", "Good coffee", "The coffee was cold"]
    >>> ts.explore.top_terms(texts, 2, analyzer="en")
         term  texts  share  count
    0    cold      3   0.75      4
    1  coffee      3   0.75      3
    >>> days = ["2024-01-05", "2024-01-20", "2024-02-03", "2024-02-04"]
    >>> stems = ts.Analyzer("en", reduce="stem")
    >>> ts.explore.top_terms(texts, by=days, period="month", terms=["soup"], analyzer=stems)
           group  term  texts  share  count          forms
    0 2024-01-01  soup      2    1.0      2  [soup, soups]
    1 2024-02-01  soup      0    0.0      0  [soup, soups]
    """
    n = None if n is None else check_whole("n", n)
    if by is None and period is not None:
        raise OptionError(Option("period"), " needs the dates of the texts, in ", Option("by"), ".")
    table = index_terms(texts, analyzer=analyzer, n_jobs=n_jobs)._table(
        words, (1, 1), function_words, terms=terms
    )
    weight = read_weights(weights, table.is_blank)
    if by is None:
        groups = Groups(pd.Index([0]), np.where(table.is_blank, -1, 0))
    else:
        groups = read_groups("by", by, ~table.is_blank, period, dates=True)
    holders, shares, counts = _sums(table.matrix, groups, weight)
    if terms is None:
        chosen = []
        for start, end in pairwise(holders.indptr.tolist()):
            # In books, where every text holds every common word, only the counts tell them apart.
            order = np.lexsort((-counts.data[start:end], -shares.data[start:end].round(12)))
            ranked = map(int, holders.indices[start:end][order])
            chosen.append(list(islice(table.distinct(ranked, words_too=False), n)))
        rows = np.arange(len(chosen)).repeat(list(map(len, chosen)))
        columns = np.fromiter(chain.from_iterable(chosen), np.int64)
    else:
        rows, columns = np.indices(holders.shape).reshape(2, -1)

    def cells(sums: csr_array) -> Array:
        return np.asarray(sums[rows, columns] if len(rows) else sums.data[:0])

    found = pd.DataFrame(
        ({} if by is None else {"group": groups.names.take(rows)})
        | {"term": pd.Series(table.names(columns), dtype=str)}
        | {"texts": cells(holders), "share": cells(shares), "count": cells(counts)}
        | table.forms_column(columns)
    )
    found.attrs = {"n_texts": int((groups.numbers >= 0).sum()), "period": groups.period}
    return found


def _sums(matrix: csc_array, groups: Groups, weights: Doubles) -> tuple[csr_array, csr_array, csr_array]:
    """For each group and term: the texts that hold it, their share, and its count, with the same entries in each."""
    rows = np.flatnonzero(groups.numbers >= 0)
    numbers, n_groups = groups.numbers[rows], len(groups.names)
    totals = np.bincount(numbers, weights[rows], n_groups)

    def summed(values: Array, entries: Array) -> csr_array:
        members = csc_array((values, (numbers, rows)), (n_groups, matrix.shape[0]))
        return (members @ csc_array((entries, matrix.indices, matrix.indptr), matrix.shape)).tocsr()

    ones, held = np.ones(len(rows), np.int64), np.ones(matrix.nnz, np.int8)
    holders, counts = summed(ones, held), summed(ones, matrix.data)
    shares = summed(weights[rows].clip(1e-300), held)  # A sum of 0 would have no entry.
    shares.data = np.where(
        shares.data < 1e-200, 0, shares.data / totals.clip(1e-300).repeat(np.diff(shares.indptr))
    )
    return holders, shares, counts
