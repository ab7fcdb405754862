"""The weights that search engines rank by."""

from collections.abc import Iterable

import numpy as np

from termspace.counts.totals import Totals
from termspace.engine.sparse.weighting import Weighting
from termspace.models.sparse.weighted import IdfModel
from termspace.support.arrays import Int64s
from termspace.support.checks import check_number
from termspace.text.analyzer import Analyzer


class BM25(IdfModel):
    """Lucene's BM25: ln(1 + (N−df+0.5)/(df+0.5)) · f / (f + k1·(1 − b + b·length/mean length)).

    f is the term's count in the text, N the number of texts, and df the number that hold the term. A text's
    score for a query is the sum of its weights for the query's terms, repeats included.

    Parameters
    ----------
    k1 : how long repeats of a term go on adding weight. At 0, only the first counts.
    b : how far a text's length counts against it, from 0 to 1.

    The other parameters are those of `BagOfWords`.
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
        super().__init__(analyzer, min_df, max_df, max_features, vocabulary, n_jobs)
        self.memory = memory
        self.k1 = k1
        self.b = b

    def _check_options(self) -> None:
        check_number("k1", self.k1, 0, 1e6)
        check_number("b", self.b, 0, 1)

    def _weighting_for(self, totals: Totals) -> Weighting:
        return self._weighting_of(totals.df, totals.n_texts, int(totals.counts.sum()))

    def _weighting_of(self, df: Int64s, n_texts: int, length: int) -> Weighting:
        """The weights of terms with these frequencies, in texts that are this long together."""
        idf = np.log1p((n_texts - df + 0.5) / (df + 0.5))
        return Weighting(
            "bm25", idf, None, float(self.k1), float(self.b), length / n_texts if length else 1.0
        )
