"""Plain counts."""

from collections.abc import Iterable

from scipy.sparse import csr_array

from termspace.engine.sparse.weighting import Weighting
from termspace.models.base.state import Sums
from termspace.models.base.streaming import StreamingModel, TermWeights
from termspace.models.base.vocabulary import Vocabulary
from termspace.support.checks import check_flag
from termspace.text.analyzer import Analyzer


class BagOfWords(StreamingModel[csr_array, TermWeights]):
    """How often each term occurs in each text, as int32; with `binary`, whether it does.

    Parameters
    ----------
    analyzer : Analyzer, str or None
        What a term is. A language code or None stands for `default_analyzer`.
    binary : bool
        Give 1 in place of each count.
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
    n_texts_, document_frequency_ : int, ndarray
        The number of texts that it learned from, and how many of them hold each term.

    Examples
    --------
    >>> import termspace as ts
    >>> ts.BagOfWords().fit_transform(["a cat, a dog", "a cat"]).toarray().tolist()
    [[2, 1, 1], [1, 1, 0]]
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
        super().__init__(
            analyzer,
            min_df=min_df,
            max_df=max_df,
            max_features=max_features,
            vocabulary=vocabulary,
            n_jobs=n_jobs,
        )
        self.memory = memory
        self.binary = binary

    def check_options(self) -> None:
        super().check_options()
        check_flag("binary", self.binary)

    def weigh(self, vocabulary: Vocabulary, sums: Sums) -> TermWeights:
        return TermWeights(vocabulary, Weighting("binary", dtype="int32") if self.binary else None)
