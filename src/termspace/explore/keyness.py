"""Which words and phrases set each label apart, beyond chance?"""

from collections.abc import Iterable
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csc_array

from termspace.counts.counts import Counts
from termspace.explore.contrasts import Contrasts
from termspace.explore.copies import copy_numbers
from termspace.explore.groups import read_groups
from termspace.explore.index_terms import TermIndex, index_terms
from termspace.explore.significance import p_values, q_values
from termspace.explore.term_table import TermTable
from termspace.models.classes.labels import label_column
from termspace.support.arrays import Doubles, Flags, Int64s
from termspace.support.checks import check_number, check_whole
from termspace.support.errors import Option, OptionError
from termspace.support.weights import read_weights
from termspace.text.analyzer import Analyzer
from termspace.text.inputs import Texts
from termspace.text.tokens import Tokens

#: Rarer terms could hardly pass, and would raise the bar for all the others.
_FEWEST_TEXTS = 3
#: Standard errors to the end of a 99% confidence interval.
_Z = 2.576
#: "The queue" is listed beside "queue" only if its log ratio is this much higher.
_GAIN = 0.25


def keyness(
    texts: Texts | Tokens | Counts | TermIndex,
    labels: Iterable[Any] | None = None,
    n: int | None = 20,
    alpha: float = 0.05,
    weights: Iterable[float] | None = None,
    *,
    terms: Iterable[str] | None = None,
    analyzer: Analyzer | str | None = None,
    words: tuple[int, int] | None = None,
    function_words: bool = False,
    n_jobs: int | None = None,
) -> pd.DataFrame:
    """List the words and phrases that each label's texts hold more often than the others do, beyond chance.

    Each term is tested on the texts that hold it, by G² or, for small counts, Fisher's exact test, and the
    p-values are corrected for the number of tests (Benjamini and Hochberg). Those that pass are ranked by the size
    of the effect. Copies of a text count once in the test, and a term fails if the length of the texts explains it.

    Parameters
    ----------
    texts : list, column, Corpus, Tokens, Counts or TermIndex
        Blank texts are left out.
    labels : list or column, optional
        One for each text; by default, those of a Corpus. A text that has none is left out.
    n : int or None, default 20
        The most terms for each label. None is all that pass. If more pass, those are kept whose `log_ratio` has
        the highest lower end of its 99% confidence interval.
    alpha : float, default 0.05
        The false discovery rate: the largest `q` that passes.
    weights : list or column of float, optional
        Survey weights. They change the shares, and never make a p-value smaller.
    terms : list of str, optional
        Test these words or phrases alone.
    analyzer : Analyzer or str, optional
        What a word is, or a language code. By default words are counted as they were written, in lower case,
        without URLs, mentions and numbers.
    words : (int, int), optional
        The fewest and the most words in a term. By default (1, 4), unless the analyzer has n-grams of its own.
    function_words : bool, default False
        Test words such as "the" too. Negations always are.
    n_jobs : int, optional
        The number of threads. By default, all cores.

    Returns
    -------
    pandas.DataFrame
        The `label` and `term`; the number of the label's `texts` that hold it, their `share`, and the `other_share`
        among the rest; `log_ratio`, the log₂ of the ratio of the shares, in which none counts as half a text; and
        `p` and `q`. It is empty if nothing sets the labels apart. `forms` is as in `top_terms`.

    Examples
    --------
    >>> import termspace as ts
    >>> texts = ["The soup was cold"] * 12 + ["The soup was tasty"] * 11 + ["Cold beer"]
    >>> found = ts.explore.keyness(texts, ["bad"] * 12 + ["good"] * 12, analyzer="en", words=(1, 1))
    >>> found[["label", "term", "texts", "log_ratio"]].round(1)
      label   term  texts  log_ratio
    0   bad   cold     12        3.6
    1  good  tasty     11        4.5
    >>> ts.explore.keyness(texts, ["even", "odd"] * 12).empty
    True
    """
    n = None if n is None else check_whole("n", n)
    alpha = check_number("alpha", alpha, 0, 1)
    if labels is None:
        labels = label_column(getattr(texts, "labels", None))
    index = index_terms(texts, analyzer=analyzer, n_jobs=n_jobs)
    table = index._table(words, (1, 4), function_words, terms=terms, for_testing=True)
    weight = read_weights(weights, table.is_blank)
    groups = read_groups("labels", labels, weight > 0)
    if len(groups.names) < 2:
        raise OptionError(
            "There is nothing to compare: ", Option("labels"), " gives the texts fewer than two labels."
        )

    rows = np.flatnonzero(groups.numbers >= 0)
    matrix = table.matrix if len(rows) == len(weight) else table.matrix[rows]
    tested = np.flatnonzero(np.diff(matrix.indptr) >= _FEWEST_TEXTS)
    matrix, weight, lengths = matrix[:, tested], weight[rows], table.lengths[rows]
    originals = copy_numbers(table.keys[rows], lengths)
    held = csc_array((np.ones(matrix.nnz), matrix.indices, matrix.indptr), matrix.shape)
    pairs = Contrasts(held, groups.numbers[rows], np.bincount(originals)[originals].astype(np.float64))
    # With two labels, one test serves both.
    n_tests = len(tested) * (len(groups.names) if len(groups.names) > 2 else 1)
    p, q, passes = _test(pairs, weight / weight.max(), lengths, n_tests, alpha)

    holders, sizes = pairs.sums(weight)
    share, other_share = holders / sizes
    other_share[other_share < 1e-12] = 0
    n_others = len(rows) - np.bincount(groups.numbers[rows])[pairs.labels]
    log_ratio = np.log2(share / np.where(other_share > 0, other_share, 0.5 / n_others))
    error = np.sqrt(
        (1 - share).clip(0) / pairs.holders + (1 - other_share).clip(0) / (other_share * n_others).clip(0.5)
    ) / np.log(2)
    passing = np.flatnonzero(passes & (log_ratio > 0))
    # The largest ratios are those of rare terms, by luck. So the n are those whose ratio is surely large.
    surely = (log_ratio - _Z * error)[passing]
    ranked = passing[np.lexsort((-surely, pairs.labels[passing]))]
    chosen = ranked[
        _first_of_each_label(table, tested[pairs.terms[ranked]], pairs.labels[ranked], log_ratio[ranked], n)
    ]
    chosen = chosen[np.lexsort((p[chosen], -log_ratio[chosen], pairs.labels[chosen]))]

    columns = tested[pairs.terms[chosen]]
    figures = {
        "texts": pairs.holders,
        "share": share,
        "other_share": other_share,
        "log_ratio": log_ratio,
        "p": p,
        "q": q,
    }
    found = pd.DataFrame(
        {"label": groups.names.take(pairs.labels[chosen]), "term": pd.Series(table.names(columns), dtype=str)}
        | {name: values[chosen] for name, values in figures.items()}
        | table.forms_column(columns)
    )
    found.attrs = {"n_texts": len(rows), "n_tests": n_tests}
    return found


def _test(
    pairs: Contrasts, weights: Doubles, lengths: Doubles, n_tests: int, alpha: float
) -> tuple[Doubles, Doubles, Flags]:
    """Each pair's p and q, and whether it passes, both as it is and given the lengths of the texts."""
    cells = pairs.tables(np.ones(len(weights)))
    p = p_values(cells)
    if weights.min() < weights.max():
        cells = pairs.tables(weights)
        p = np.maximum(p, p_values(cells))
    q, passes = np.ones(len(p)), np.zeros(len(p), np.bool_)
    small = np.flatnonzero((p <= alpha) & (p < 1))
    q[small] = q_values(p[small], n_tests)
    if len(small := small[q[small] <= alpha]):
        given_lengths = pairs.p_given_lengths(small, cells[:, small], lengths, weights)
        passes[small] = q_values(np.maximum(p[small], given_lengths), n_tests) <= alpha
    return p, q, passes


def _first_of_each_label(
    table: TermTable, terms: Int64s, labels: Int64s, log_ratios: Doubles, n: int | None
) -> Int64s:
    """Of findings in order of label and rank, the places of n for each label that do not repeat one another."""
    chosen: list[int] = []
    for own in np.split(np.arange(len(terms)), np.flatnonzero(np.diff(labels)) + 1):
        ratio_of = dict(zip(terms[own].tolist(), log_ratios[own].tolist(), strict=True))
        to_beat = np.array([ratio_of.get(head, -np.inf) for head in table.heads(terms[own]).tolist()])
        own = own[log_ratios[own] > to_beat + _GAIN]
        own = own[table.are_whole(terms[own])]
        place_of = dict(zip(terms[own].tolist(), own.tolist(), strict=True))
        chosen += [place_of[term] for term in islice(table.distinct(place_of), n)]
    return np.array(chosen, np.int64)
