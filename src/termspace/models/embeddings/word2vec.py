"""Word vectors, learned from each word's neighbours."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_array

from termspace.engine.embeddings.learning import Learner
from termspace.engine.embeddings.stream import WordStream
from termspace.engine.linalg.products import sparse_times_dense
from termspace.engine.strings import Strings
from termspace.models.base.overlaps import term_in
from termspace.models.base.vocabulary import Vocabulary
from termspace.models.embeddings.embedding import Embedding, WordTable, confidence, in_columns, unit
from termspace.models.embeddings.export import write_vectors
from termspace.models.embeddings.subwords import Subwords
from termspace.support.arrays import Doubles, Floats, Int64s, unwritable
from termspace.support.checks import check_flag, check_number, check_whole
from termspace.support.errors import Option, OptionError
from termspace.support.progress import report_progress
from termspace.support.ranking import Explanation
from termspace.support.sharing import cached_property
from termspace.text.analyzer import Analyzer
from termspace.text.languages.scripts import UNSPACED_LETTER

MOST_WINDOW = 100
#: In a text's mean, a word of this frequency has half the weight of a rare one.
_HALF_WEIGHT_FREQUENCY = 1e-3
_SPREAD_PRIOR = 5
_SHORTEST_BASE, _LONGEST_PREFIX = 5, 12


def _word_weights(counts: Int64s) -> Doubles:
    """Smooth inverse frequency (Arora, Liang and Ma, 2017)."""
    return np.asarray(_HALF_WEIGHT_FREQUENCY / (_HALF_WEIGHT_FREQUENCY + counts / counts.sum()))


@dataclass(frozen=True, eq=False, repr=False)
class WordVectors(WordTable):
    """Each vector has length 1, or is zero if its word never had a neighbour."""

    #: 1 for a word that is strewn all over the corpus, and less for one that keeps to a part of it.
    spread: Floats

    @classmethod
    def from_tree(cls, tree: dict[str, Any]) -> Self:
        state = super().from_tree(tree)
        if state.spread.shape != (len(state.vectors),) or not (state.spread > 0).all():
            raise ValueError("its terms and their spreads do not fit each other")
        return state

    def embed(self, counts: csr_array) -> Floats:
        weights = counts.data * self._weights[counts.indices]
        return sparse_times_dense(
            csr_array((weights, counts.indices, counts.indptr), counts.shape), self.vectors, 1
        )

    def look_up(self, word: str) -> tuple[Floats, int]:
        """A word's vector, from its spelling if need be, and its row or -1."""
        term, row = term_in(self.vocabulary, word, "ask explain for the words nearest to a text")
        if row >= 0 and self.vectors[row].any():
            return self.vectors[row].copy(), row
        analyzer = self.vocabulary.analyzer
        if len(UNSPACED_LETTER.findall(term)) > 1 and not (analyzer.segment or analyzer.tokenizer):
            raise OptionError(
                f"The model does not know {word!r}, because it took each character for a word. Fit it with ",
                Option("segment", True),
                ", or name the language.",
            )
        vector = unit(unit(self._subwords.guess(term, self.vectors)) + self._without_prefix(term))
        if not vector.any():
            raise ValueError(
                f"The model does not know {word!r}, nor any word that is spelled like it. "
                "terms_ lists the words that it does."
            )
        return vector, row

    def nearest_to_sum(self, words: list[str], signs: list[int], n: int, discount: bool) -> Explanation:
        vectors, rows = zip(*map(self.look_up, words), strict=True)
        spread = min((self.spread[row] for row in rows if row >= 0), default=1)
        factors = self.trust * np.minimum(1, self.spread / spread) if discount else 1
        return self.nearest(unit(np.dot(signs, vectors)), n, factors, rows)

    def _without_prefix(self, word: str) -> Floats:
        """The vector of the longest known word that is most of this one and ends it: "bonito" in "superbonito"."""
        cuts = range(1, 1 + min((len(word) - 1) // 2, len(word) - _SHORTEST_BASE, _LONGEST_PREFIX))
        rows = self.vocabulary.find(Strings.of([word[cut:] for cut in cuts]))
        return np.asarray(self.vectors[rows[rows >= 0][:1]].sum(axis=0))

    @cached_property
    def _weights(self) -> Floats:
        return _word_weights(self.vocabulary.totals.counts).astype(np.float32)

    @cached_property
    def _subwords(self) -> Subwords:
        return Subwords(self.vocabulary.terms, 1)


class Word2Vec(Embedding[WordVectors]):
    """A vector for each word, such that words with similar neighbours have similar vectors.

    It starts from the SVD of the counts of neighbours, and then trains skip-gram with negative sampling. A text
    becomes the mean of its words, weighted by 0.001 / (0.001 + frequency), less the direction that all texts
    share, at length 1. It needs about a million words of text or more, which need not fit in memory.

    Parameters
    ----------
    analyzer : Analyzer, str or None
        What a word is; its n-grams play no part. A language code or None stands for `default_analyzer`, which
        drops URLs and mentions.
    n_components : int
        The length of a vector.
    window : int
        The farthest neighbour on each side, within the same text. Nearer ones count more.
    min_count : int
        Keep the words that occur at least so often.
    epochs : int
        The number of passes of skip-gram.
    negative : float
        How much random words weigh against each true neighbour: the k of negative sampling.
    sample : float
        Words above this frequency are skipped at random, the commoner the more. 0 skips none.
    learning_rate : float
        The first step size, which falls evenly to 0.
    subwords : bool
        Move each rare word towards those that are both spelled and used like it, such as its other forms.
    min_df, max_df, max_features, vocabulary
        As in `Model`. A fixed vocabulary is not subject to `min_count`.
    random_state : int or None
        The seed. With the same one, the result is the same on any number of threads.
    n_jobs : int or None
        The number of threads; None is all the cores. It does not change the result.

    Attributes
    ----------
    terms_ : list of str
        The words that it knows.
    vectors_ : ndarray of float32
        A row of length 1 for each of `terms_`. A word that never had a neighbour has zeros.

    Examples
    --------
    >>> import termspace as ts
    >>> texts = ["the cat purrs softly", "the kitten purrs softly", "a dog barks loudly", "a puppy barks loudly"]
    >>> model = ts.Word2Vec().fit(texts * 20)
    >>> model.similar_terms("cat", n=1)[0][0]
    'kitten'
    >>> model.transform(["a cat"]).shape
    (1, 128)
    """

    state_class = WordVectors

    def __init__(
        self,
        analyzer: Analyzer | str | None = None,
        *,
        n_components: int = 128,
        window: int = 5,
        min_count: int = 5,
        epochs: int = 2,
        negative: float = 5,
        sample: float = 1e-4,
        learning_rate: float = 0.04,
        subwords: bool = True,
        min_df: float = 1,
        max_df: float = 1.0,
        max_features: int | None = None,
        vocabulary: Iterable[str] | None = None,
        random_state: int | None = 0,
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
        self.n_components = n_components
        self.window = window
        self.min_count = min_count
        self.epochs = epochs
        self.negative = negative
        self.sample = sample
        self.learning_rate = learning_rate
        self.subwords = subwords
        self.random_state = random_state

    @property
    def vectors_(self) -> Floats:
        """A row for each of `terms_`."""
        return unwritable(self.state_.vectors)  # type: ignore[no-any-return]

    def vector(self, word: str) -> Floats:
        """A word's vector, of length 1. One that it has not seen gets that of its character n-grams."""
        return self.state_.look_up(word)[0]

    def similar_terms(self, word: str, n: int = 10, *, discount: bool = True) -> Explanation:
        """The words that are used most like this one, as (word, similarity). It may be an unseen word.

        The similarity is the cosine. `discount` lowers it for rare words, which come near by chance, and for
        those that keep to less of the corpus than `word` does, such as the names in one novel.
        """
        return self.state_.nearest_to_sum([word], [1], n, check_flag("discount", discount))

    def analogy(self, a: str, b: str, c: str, n: int = 10, *, discount: bool = True) -> Explanation:
        """`a` is to `b` as `c` is to what? The other words nearest to b - a + c, as in `similar_terms`."""
        return self.state_.nearest_to_sum([a, b, c], [-1, 1, 1], n, check_flag("discount", discount))

    def export(self, path: str | os.PathLike[str], *, binary: bool | None = None) -> None:
        """Write the vectors in word2vec's format, commonest word first, for gensim and other programs.

        Parameters
        ----------
        path : str or path
            A name that ends in .gz is compressed.
        binary : bool or None
            The binary format, or the text one. None chooses binary for .bin and .bin.gz.
        """
        state = self.state_
        order = np.argsort(-state.vocabulary.totals.counts, kind="stable")
        order = order[state.vectors[order].any(axis=1)]
        binary = None if binary is None else check_flag("binary", binary)
        write_vectors(path, state.vocabulary.names(order), state.vectors[order], binary)

    def check_options(self) -> None:
        super().check_options()
        check_number("window", check_whole("window", self.window), 1, MOST_WINDOW)
        check_whole("epochs", self.epochs)
        check_flag("subwords", self.subwords)

    def _epochs(self, stream: WordStream) -> int:
        return int(self.epochs)

    def _train(self, learner: Learner, vocabulary: Vocabulary, columns: Int64s) -> WordVectors:
        vectors = in_columns(learner.from_neighbors(int(self.window)), columns, vocabulary)
        if not vectors.any():
            raise OptionError(
                "There is nothing to learn from: hardly any two of the words that ",
                Option("min_count", self.min_count),
                " keeps stand in the same text. Give more or longer texts, or for so little use TfIdf.",
            )
        counts = vocabulary.totals.counts
        if self.subwords:
            report_progress("Comparing spellings")
            vectors = Subwords(vocabulary.terms, self.n_jobs).share(vectors, counts)
        mean_text = np.einsum("i,ij->j", counts * _word_weights(counts), vectors)
        spread, strewn = np.ones(len(counts), np.float32), learner.stream.spread_counts()
        spread[columns] = confidence(strewn, _SPREAD_PRIOR) / confidence(counts[columns], _SPREAD_PRIOR)
        return WordVectors(vocabulary, vectors, unit(mean_text), spread)
