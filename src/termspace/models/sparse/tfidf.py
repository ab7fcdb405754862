"""Counts weighted by how rare each term is."""

import os
from collections.abc import Iterable
from typing import Self

import numpy as np

from termspace.counts.totals import Totals
from termspace.engine.sparse.weighting import Weighting
from termspace.models.base.streaming import Summary
from termspace.models.sparse.weighted import IdfModel
from termspace.support.arrays import Doubles, Int64s
from termspace.support.checks import check_choice
from termspace.text.analyzer import Analyzer


def inverse_frequency(formula: str | None, df: Int64s, n_texts: int) -> Doubles:
    """The idf of each term. Under "plain", a term of a fixed vocabulary that was never seen weighs 0."""
    weights: Doubles = np.ones(len(df))
    if formula == "smooth":
        weights += np.log((1 + n_texts) / (1 + df))
    elif formula == "plain":
        weights = np.log(n_texts / np.where(df > 0, df, n_texts))
    elif formula == "shifted":
        weights = np.log(np.maximum(1, n_texts / (1 + df)))
    return weights


class TfIdf(IdfModel):
    """tf · idf for each term of a text, with the row then scaled by `norm`.

    f is the term's count in the text, N the number of texts, and df the number that hold the term.

    Parameters
    ----------
    tf : "count" f; "binary" 1; "log" 1 + ln f; "max" f / the text's largest f; "length" f / its sum of f.
    idf : "smooth" ln((1+N)/(1+df)) + 1; "plain" ln(N/df); "shifted" max(0, ln(N/(1+df))); None 1.
    norm : "l2", "l1" or None.

    The other parameters are those of `BagOfWords`.
    """

    def __init__(
        self,
        analyzer: Analyzer | str | None = None,
        *,
        tf: str = "count",
        idf: str | None = "smooth",
        norm: str | None = "l2",
        min_df: float = 1,
        max_df: float = 1.0,
        max_features: int | None = None,
        vocabulary: Iterable[str] | None = None,
        memory: int | str | None = None,
        n_jobs: int | None = None,
    ) -> None:
        super().__init__(analyzer, min_df, max_df, max_features, vocabulary, n_jobs)
        self.memory = memory
        self.tf = tf
        self.idf = idf
        self.norm = norm

    @classmethod
    def pretrained(cls, lang: str) -> Self:
        """A frozen model of words and their character n-grams, weighted by wordfreq's word frequencies."""
        from termspace.models.pretrained.frequencies import language_totals

        analyzer, totals = language_totals(lang)
        return cls(analyzer, tf="log", idf="plain", max_features=2**17)._frozen_with(totals)

    @classmethod
    def from_evomsa(cls, path: str | os.PathLike[str], lang: str) -> Self:
        """A frozen model that gives the vectors of EvoMSA's `BoW`, from its vocabulary file."""
        from termspace.models.pretrained.evomsa_files import read_vocabulary

        return cls(Analyzer(lang, recipe="b4msa"), idf="plain")._frozen_with(read_vocabulary(path))

    def _frozen_with(self, totals: Totals) -> Self:
        self._learn(Summary(self._own_analyzer(), totals))
        self._seen, self._whole, self.frozen = None, False, True
        return self

    def _check_options(self) -> None:
        check_choice("tf", self.tf, ("count", "binary", "log", "max", "length"))
        check_choice("idf", self.idf, ("smooth", "plain", "shifted", None))
        check_choice("norm", self.norm, ("l2", "l1", None))

    def _weighting_for(self, totals: Totals) -> Weighting:
        return Weighting(self.tf, inverse_frequency(self.idf, totals.df, totals.n_texts), self.norm)
