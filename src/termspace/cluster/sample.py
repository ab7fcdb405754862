"""The texts and terms that clusters are learned from: each distinct text once, and no placeholder."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
import regex
from scipy.sparse import csr_array

from termspace.counts.counts import Counts
from termspace.counts.pruning import Pruning
from termspace.counts.totals import Totals
from termspace.engine.sparse.fingerprints import first_with_same_columns
from termspace.models.base.vocabulary import Vocabulary
from termspace.support.arrays import Flags, Int64s
from termspace.text.function_words import function_word_terms, has_long_tail, negation_terms

#: Clusters are learned from at most so many texts, and so many of their terms.
MOST_TEXTS, _MOST_ENTRIES = 60_000, 4_000_000
#: Below this many texts, a term that only one of them holds is kept.
FEW_TEXTS = 100
#: An emoticon such as ":d" has one letter, after a mark.
_WORD = regex.compile(r"^\w|\w\w")


class Auto(NamedTuple):
    """Which of these options are "auto"."""

    min_df: bool
    max_df: bool


@dataclass(frozen=True)
class Sample:
    """The terms to cluster by, every text's counts of them, and the rows that chose them."""

    vocabulary: Vocabulary
    #: Function words and negations, which cannot place a text by themselves.
    is_function: Flags
    #: Those, and emoji and emoticons. They help to place a text, but neither make nor name a theme.
    is_slight: Flags
    counts: csr_array
    rows: Int64s

    @classmethod
    def of(
        cls, counts: Counts, pruning: Pruning, auto: Auto, rng: np.random.Generator, n_jobs: int | None
    ) -> Self:
        analyzer, rows = counts.analyzer, _distinct_rows(counts, rng)
        totals = totals_of(counts.matrix[rows], counts.totals)
        totals = totals.take(totals.df > 0)
        is_function = is_placeholder = np.zeros(len(totals), np.bool_)
        if auto.max_df and pruning.vocabulary is None:
            is_function = function_word_terms(analyzer, totals) | negation_terms(analyzer, totals)
            is_placeholder = totals.df > (2 / 3 if has_long_tail(totals) else 0.9) * len(rows)
            if (
                is_function | is_placeholder
            ).all():  # Answers such as "yes" and "no" may have no other words.
                is_placeholder = is_placeholder & ~is_placeholder.all()
                is_function = is_function & ~(is_function | is_placeholder).all()
        if auto.min_df and len(rows) >= FEW_TEXTS and (totals.df[~is_function & ~is_placeholder] > 1).any():
            pruning = replace(pruning, min_df=2)
        vocabulary = Vocabulary(analyzer, pruning.apply(totals.take(~is_placeholder))[0], pruned=True)
        is_kept_function = np.isin(np.arange(len(vocabulary)), vocabulary.find(totals.terms[is_function]))
        matrix = vocabulary.matrix(counts, None, n_jobs)
        if not vocabulary.totals.df.any():
            raise ValueError("These texts hold no term of the vocabulary, so there is nothing to learn.")
        is_kept_function &= ~is_kept_function.all()
        is_slight = is_kept_function | [not _WORD.search(term) for term in vocabulary.terms]
        return cls(
            vocabulary, is_kept_function, is_kept_function if is_slight.all() else is_slight, matrix, rows
        )


def _distinct_rows(counts: Counts, rng: np.random.Generator) -> Int64s:
    """A sample of the texts that have terms, in order. Those that differ only in unique terms count once."""
    matrix = counts.matrix
    rows = _firsts(matrix)
    if len(rows) >= FEW_TEXTS:
        shared = matrix[rows][:, np.flatnonzero(counts.totals.df > 1)]
        rows = rows[_firsts(shared)] if shared.nnz else rows
    rows = rng.permutation(rows)[:MOST_TEXTS]
    fitting = np.searchsorted(np.diff(matrix.indptr)[rows].cumsum(), _MOST_ENTRIES)
    return np.sort(rows[: max(fitting, 2000)])


def totals_of(matrix: csr_array, totals: Totals) -> Totals:
    """Those of some rows of the counts that have these `totals`."""
    df = np.bincount(matrix.indices, minlength=len(totals))
    return replace(totals, n_texts=matrix.shape[0], df=df, counts=matrix.sum(axis=0, dtype=np.int64))


def _firsts(matrix: csr_array) -> Int64s:
    is_first = first_with_same_columns(matrix) == np.arange(matrix.shape[0])
    return np.flatnonzero(is_first & (np.diff(matrix.indptr) > 0))
