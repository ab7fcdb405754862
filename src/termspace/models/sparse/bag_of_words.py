"""Plain counts."""

from collections.abc import Iterable

from termspace.counts.totals import Totals
from termspace.engine.sparse.weighting import Weighting
from termspace.models.sparse.weighted import SparseModel
from termspace.support.checks import check_flag
from termspace.text.analyzer import Analyzer


class BagOfWords(SparseModel):
    """How often each term occurs in each text, as int32; with `binary`, whether it does.

    Parameters
    ----------
    analyzer : an Analyzer, a language code, or None for the default one (or that of the Counts given).
    min_df, max_df : keep the terms in at least and at most so many texts; a float is a share of the texts.
    max_features : keep this many terms, the ones in most texts for their kind (words, pairs, characters).
    vocabulary : a fixed list of terms, kept in its order and never pruned.
    memory : the most that `fit` may take, such as "2GB"; the terms that do not fit wait on disk.
    n_jobs : the number of threads. None is all the cores that this process may use.
    """

    def __init__(
        self,
        analyzer: Analyzer | str | None = None,
        *,
        binary: bool = False,
        min_df: float = 1,
        max_df: float = 1.0,
        max_features: int | None = None,
        vocabulary: Iterable[str] | None = None,
        memory: int | str | None = None,
        n_jobs: int | None = None,
    ) -> None:
        super().__init__(analyzer, min_df, max_df, max_features, vocabulary, n_jobs)
        self.memory = memory
        self.binary = binary

    def _check_options(self) -> None:
        check_flag("binary", self.binary)

    def _weighting_for(self, totals: Totals) -> Weighting | None:
        return Weighting("binary", dtype="int32") if self.binary else None
