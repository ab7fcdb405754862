"""The weights that search engines rank by."""

from collections.abc import Iterable

import numpy as np
from scipy.sparse import csr_array

from termspace.engine.sparse.weighting import Weighting
from termspace.models.base.state import Sums
from termspace.models.base.streaming import StreamingModel, TermWeights
from termspace.models.base.vocabulary import Vocabulary
from termspace.support.arrays import Doubles, Int64s
from termspace.support.checks import check_number
from termspace.text.analyzer import Analyzer


class BM25(StreamingModel[csr_array, TermWeights]):
    """Lucene's BM25: ln(1 + (N−df+0.5)/(df+0.5)) · f / (f + k1·(1 − b + b·length/mean length)).

    f is the term's count in the text, N the number of texts, and df the number that hold the term. A text's
    score for a query is the sum of its weights for the query's terms, repeats included.

    Parameters
    ----------
    analyzer : Analyzer, str or None
        What a term is. A language code or None stands for `default_analyzer`.
    k1 : float
        How long repeats of a term go on adding weight. At 0, only the first counts.
    b : float
        How far a text's length counts against it, from 0 to 1.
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
    >>> ts.BM25().fit(["a cat", "a dog"]).explain("a cat", n=1)[0][0]
    'cat'
    """

    def __init__(
        self,
        analyzer: Analyzer | str | None = None,
        *,
        k1: float = 1.5,
        b: float = 0.75,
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
        self.k1 = k1
        self.b = b

    @property
    def idf_(self) -> Doubles:
        """The idf of each of `terms_`."""
        return self.state_.idf

    def check_options(self) -> None:
        super().check_options()
        check_number("k1", self.k1, 0, 1e6)
        check_number("b", self.b, 0, 1)

    def weigh(self, vocabulary: Vocabulary, sums: Sums) -> TermWeights:
        totals = sums.totals
        return TermWeights(vocabulary, self.weighting_of(totals.df, totals.n_texts, int(totals.counts.sum())))

    def weighting_of(self, df: Int64s | Doubles, n_texts: int, length: int) -> Weighting:
        """The weights of terms with these frequencies, in texts that are this long together."""
        idf = np.log1p((n_texts - df + 0.5) / (df + 0.5))
        return Weighting(
            "bm25", idf, None, float(self.k1), float(self.b), length / n_texts if length else 1.0
        )
