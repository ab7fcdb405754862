"""Text vectors, learned by predicting each text's words."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, Literal, Self

import numpy as np
from scipy.sparse import csr_array

from termspace.engine.embeddings.cooccurrence import smoothed
from termspace.engine.embeddings.inference import infer
from termspace.engine.embeddings.learning import Learner
from termspace.engine.embeddings.pairs import keep_chances
from termspace.engine.embeddings.skipgram import new_table, noise_table
from termspace.engine.embeddings.stream import WordStream
from termspace.engine.sparse.vectors import normalize_rows
from termspace.models.base.vocabulary import Vocabulary
from termspace.models.embeddings.embedding import Embedding, WordTable, in_columns, unit
from termspace.support.arrays import Floats, Ids, Int64s
from termspace.support.checks import check_number, check_whole
from termspace.support.sharing import cached_property
from termspace.text.analyzer import Analyzer

#: A text's vector takes a step for each of its words in each pass, so short texts need more passes.
_STEPS_PER_TEXT, _AUTO_EPOCHS = 1000, (8, 40)
_NOISE_DRAWS = 1 << 13
#: Few, short steps: a vector that fits its own text closely compares worse with those of others.
_INFERENCE_EPOCHS, _INFERENCE_RATE = 3, 0.015


@dataclass(frozen=True, eq=False, repr=False)
class TextPredictor(WordTable):
    """A text's vector is one whose products with `vectors` tell its own words from the `noise`."""

    #: Rows of words, drawn once for all texts.
    noise: Ids
    negative: float
    sample: float

    @classmethod
    def from_tree(cls, tree: dict[str, Any]) -> Self:
        state = super().from_tree(tree)
        noise = state.noise
        if (noise.dtype.name, noise.ndim) != ("int32", 1) or not 0 <= noise.min() <= noise.max() < len(
            state.vectors
        ):
            raise ValueError("its noise words are not among its terms")
        check_number("negative", state.negative, 1, 30)
        check_number("sample", state.sample, 0, 1)
        return state

    def embed(self, counts: csr_array) -> Floats:
        weights = (1 + np.log(counts.data.astype(np.float32))) * self._chances[counts.indices]
        words = csr_array((weights, counts.indices, counts.indptr), counts.shape)
        vectors = infer(words, self._padded, self.noise, self.negative, _INFERENCE_RATE, _INFERENCE_EPOCHS)
        return vectors[:, : self.width]

    @cached_property
    def directions(self) -> Floats:
        directions = self.vectors - np.outer(self.vectors @ self.common, self.common)
        normalize_rows(directions)
        return np.asarray(directions)

    @cached_property
    def _chances(self) -> Floats:
        counts = self.vocabulary.totals.counts
        return np.asarray(keep_chances(counts, self.sample) * (counts > 0))

    @cached_property
    def _padded(self) -> Floats:
        table = new_table(*self.vectors.shape)
        table[:, : self.width] = self.vectors
        return table


class Doc2Vec(Embedding[TextPredictor]):
    """A vector for each text, trained to predict the text's words: PV-DBOW (Le and Mikolov, 2014).

    `fit` learns the words' side of that prediction. `transform` trains a text's vector against it, from zero and
    with the same noise for all texts, so a text always gets the same vector. That has length 1, and lacks the
    direction that all texts share. It suits thousands of texts of a paragraph or more.

    Parameters
    ----------
    analyzer : Analyzer, str or None
        What a word is; its n-grams play no part. A language code or None stands for `default_analyzer`, which
        drops URLs and mentions.
    n_components : int
        The length of a vector.
    min_count : int
        Keep the words that occur at least so often.
    epochs : int or "auto"
        The number of passes in `fit`. "auto" is 8 for texts of 125 words or more, and up to 40 for shorter ones.
    negative : float
        How much random words weigh against each true one: the k of negative sampling.
    sample : float
        Words above this frequency are skipped at random, the commoner the more. 0 skips none.
    learning_rate : float
        The first step size in `fit`, which falls evenly to 0.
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

    Examples
    --------
    >>> import termspace as ts
    >>> model = ts.Doc2Vec().fit(["cats purr and meow", "dogs bark and growl"] * 100)
    >>> near, far = model.similarity(["cats"], ["purr meow", "bark growl"])[0]
    >>> bool(near > far)
    True
    """

    state_class = TextPredictor

    def __init__(
        self,
        analyzer: Analyzer | str | None = None,
        *,
        n_components: int = 128,
        min_count: int = 5,
        epochs: int | Literal["auto"] = "auto",
        negative: float = 5,
        sample: float = 1e-3,
        learning_rate: float = 0.1,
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
        self.min_count = min_count
        self.epochs = epochs
        self.negative = negative
        self.sample = sample
        self.learning_rate = learning_rate
        self.random_state = random_state

    def check_options(self) -> None:
        super().check_options()
        if self.epochs != "auto":
            check_whole("epochs", self.epochs)

    def _epochs(self, stream: WordStream) -> int:
        if self.epochs != "auto":
            return int(self.epochs)
        return int(np.clip(_STEPS_PER_TEXT * stream.n_ends // (stream.size - stream.n_ends), *_AUTO_EPOCHS))

    def _train(self, learner: Learner, vocabulary: Vocabulary, columns: Int64s) -> TextPredictor:
        vectors = in_columns(learner.from_texts(), columns, vocabulary)
        weights = smoothed(vocabulary.totals.counts[columns])
        noise = noise_table(columns.astype(np.int32), weights, _NOISE_DRAWS, learner.rng.random())
        learner.rng.shuffle(noise)
        no_direction = np.zeros(learner.dimensions, np.float32)
        state = TextPredictor(vocabulary, vectors, no_direction, noise, learner.negative, learner.sample)
        texts, words = learner.sample_texts().T
        shape = (texts.max(initial=0) + 1, len(vocabulary))
        sample = csr_array((np.ones(len(words), np.int32), (texts, columns[words])), shape)
        return replace(state, common=unit(state.text_vectors(sample).sum(axis=0)))
