"""Counts weighted by how rare each term is."""

import os
from collections.abc import Iterable
from dataclasses import replace
from typing import Literal, Self

import numpy as np
from scipy.sparse import csr_array

from termspace.counts.totals import Totals
from termspace.engine.sparse.weighting import Weighting
from termspace.models.base.state import Sums
from termspace.models.base.streaming import StreamingModel, TermWeights
from termspace.models.base.vocabulary import Vocabulary
from termspace.support.arrays import Doubles, Int64s
from termspace.support.checks import check_choice
from termspace.text.analyzer import Analyzer

Tf = Literal["count", "binary", "log", "max", "length"]
Idf = Literal["smooth", "plain", "shifted"] | None
Norm = Literal["l2", "l1"] | None


def inverse_frequency(formula: str | None, df: Int64s, n_texts: int) -> Doubles:
    """The idf of each term. Under "plain", a term of a fixed vocabulary that was never seen weighs 0."""
    if (most := int(df.max(initial=0))) + 1 < len(df):  # Terms share their df, and a logarithm is slow.
        return inverse_frequency(formula, np.arange(most + 1), n_texts).take(df)
    weights: Doubles = np.ones(len(df))
    if formula == "smooth":
        weights += np.log((1 + n_texts) / (1 + df))
    elif formula == "plain":
        weights = np.log(n_texts / np.where(df > 0, df, n_texts))
    elif formula == "shifted":
        weights = np.log(np.maximum(1, n_texts / (1 + df)))
    return weights


class TfIdf(StreamingModel[csr_array, TermWeights]):
    """tf · idf for each term of a text, with the row then scaled by `norm`.

    f is the term's count in the text, N the number of texts, and df the number that hold the term.

    Parameters
    ----------
    analyzer : Analyzer, str or None
        What a term is. A language code or None stands for `default_analyzer`.
    tf : {"count", "binary", "log", "max", "length"}
        f; 1; 1 + ln f; f / the text's largest f; f / its sum of f.
    idf : {"smooth", "plain", "shifted", None}
        ln((1+N)/(1+df)) + 1; ln(N/df); max(0, ln(N/(1+df))); 1.
    norm : {"l2", "l1", None}
        How each row is scaled.
    min_df, max_df : int or float
        Keep the terms that are in at least, and at most, so many texts. A float is a share of the texts.
    max_features : int or None
        Keep this many terms: those in most texts for their kind (words, pairs, characters).
    vocabulary : iterable of str or None
        A fixed list of terms, kept in its order and never pruned.
    memory : int, str or None
        The most that `fit` may take, such as "2GB". The terms that do not fit wait on disk.
    n_jobs : int or None
        The number of threads; None is all the cores. It does not change the result.

    Attributes
    ----------
    terms_ : list of str
        The terms that it knows.
    idf_ : ndarray
        The idf of each term.
    n_texts_, document_frequency_ : int, ndarray
        The number of texts that it learned from, and how many of them hold each term.

    Examples
    --------
    >>> import termspace as ts
    >>> model = ts.TfIdf().fit(["a cat", "a dog"])
    >>> [(term, round(weight, 2)) for term, weight in model.explain("A cat!")]
    [('cat', 0.81), ('a', 0.58)]
    """

    def __init__(
        self,
        analyzer: Analyzer | str | None = None,
        *,
        tf: Tf = "count",
        idf: Idf = "smooth",
        norm: Norm = "l2",
        min_df: float = 1,
        max_df: float = 1.0,
        max_features: int | None = None,
        vocabulary: Iterable[str] | None = None,
        memory: int | str | None = None,
        n_jobs: int | None = None,
    ) -> None:
        super().__init__(
            analyzer,
            min_df=min_df,
            max_df=max_df,
            max_features=max_features,
            vocabulary=vocabulary,
            n_jobs=n_jobs,
        )
        self.memory = memory
        self.tf = tf
        self.idf = idf
        self.norm = norm

    @classmethod
    def pretrained(cls, lang: str) -> Self:
        """A frozen model of words and their character n-grams, weighted by wordfreq's word frequencies."""
        from termspace.models.pretrained.frequencies import language_totals

        analyzer, totals = language_totals(lang)
        return cls(analyzer, tf="log", idf="plain", max_features=2**17).frozen_with(totals)

    @classmethod
    def from_evomsa(cls, path: str | os.PathLike[str], lang: str) -> Self:
        """A frozen model that gives the vectors of EvoMSA's `BoW`, from its vocabulary file."""
        from termspace.models.pretrained.evomsa_files import read_vocabulary

        return cls(Analyzer(lang, recipe="b4msa"), idf="plain").frozen_with(read_vocabulary(path))

    def frozen_with(self, totals: Totals) -> Self:
        """A frozen copy, as if fitted on texts with these totals."""
        state = self._state_of(Sums(self.analyzer_for([]), totals))[0]
        return self.with_state(replace(state, frozen=True, seen=None, complete=False))

    @property
    def idf_(self) -> Doubles:
        """The idf of each of `terms_`."""
        return self.state_.idf

    def check_options(self) -> None:
        super().check_options()
        check_choice("tf", self.tf, ("count", "binary", "log", "max", "length"))
        check_choice("idf", self.idf, ("smooth", "plain", "shifted", None))
        check_choice("norm", self.norm, ("l2", "l1", None))

    def weigh(self, vocabulary: Vocabulary, sums: Sums) -> TermWeights:
        idf = inverse_frequency(self.idf, sums.totals.df, sums.totals.n_texts)
        return TermWeights(vocabulary, Weighting(self.tf, idf, self.norm))
