"""Embeddings whose every dimension is a word or an emoji."""

import os
from collections.abc import Iterable, Iterator
from typing import Any, Self

import numpy as np

from termspace.engine.linalg.keyword_rows import normalize_rows
from termspace.models.base.model import Input, Model, one_text
from termspace.models.dense.keywords import Pool
from termspace.models.dense.layer import Layer
from termspace.models.dense.learning import learn_layer
from termspace.models.dense.selection import LinearClassifier, classifier_layer, separating
from termspace.models.dense.stack import Stack
from termspace.models.sparse.tfidf import TfIdf
from termspace.support.arrays import Floats, Int64s
from termspace.support.checks import check_choice, check_flag, check_seed, check_whole, check_words
from termspace.support.ranking import Explanation, heaviest
from termspace.text.analyzer import Analyzer

Path = str | os.PathLike[str]
ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
KEYWORDS = 2048
MOST_KEYWORDS = 20_000


class DenseBagOfWords(Model[Floats]):
    """u = W·x + w₀: x is a text's unit-length TF-IDF vector, and each row of W scores one keyword or emoji.

    A row is learned with no labels, from the texts that hold its keyword, and gives no weight to that keyword
    nor to any n-gram that overlaps it. The mean text scores 0, and so does one with no known term.

    Parameters
    ----------
    keywords : how many words to choose (None: up to 2,048), or a list of them.
    emoji : also give a dimension to each emoji that is frequent enough.
    distance : divide each score by the length of its row of W.
    norm : then scale each text's vector: "l2", "l1" or None.
    random_state : the seed of the sampling, and of the search for W's main axes.

    The other parameters are those of `BagOfWords`. They choose the terms of x, and not the keywords.
    """

    _stack: Stack

    def __init__(
        self,
        analyzer: Analyzer | str | None = None,
        *,
        keywords: int | Iterable[str] | None = None,
        emoji: bool = True,
        distance: bool = False,
        norm: str | None = "l2",
        random_state: int | None = 0,
        min_df: float = 2,
        max_df: float = 1.0,
        max_features: int | None = 2**15,
        vocabulary: Iterable[str] | None = None,
        n_jobs: int | None = None,
    ) -> None:
        super().__init__(analyzer, min_df, max_df, max_features, vocabulary, n_jobs)
        self.keywords = keywords
        self.emoji = emoji
        self.distance = distance
        self.norm = norm
        self.random_state = random_state

    @classmethod
    def pretrained(cls, lang: str, *, n_words: int = 50_000, encoder: Path = ENCODER, **options: Any) -> Self:
        """A frozen model of a language's `n_words` commonest words, as a sentence `encoder` sees them.

        The first call builds it, with the "pretrained" extra. Later ones read it from the user's cache.
        `options` are `distance`, `norm` and `n_jobs`.
        """
        from termspace.models.pretrained.cache import cached_layer

        return cls._frozen(**options)._set_weights(cached_layer(lang, n_words, encoder))

    @classmethod
    def from_vectors(
        cls, path: Path, analyzer: Analyzer | str | None = None, *, limit: int | None = None, **options: Any
    ) -> Self:
        """A frozen model that sums the vectors of a word2vec, GloVe or fastText text file.

        `limit` reads only so many words. `options` are `distance`, `norm` and `n_jobs`.
        """
        from termspace.models.pretrained.word_vectors import read_vectors

        model = cls._frozen(**options).set_params(analyzer=analyzer)
        return model._set_weights(read_vectors(path, model._own_analyzer(), limit))

    @classmethod
    def from_evomsa(
        cls, vocabulary_path: Path, weights_path: Path | Iterable[Path], lang: str, **options: Any
    ) -> Self:
        """A frozen model that gives the vectors of EvoMSA's `DenseBoW`, from one weights file or several.

        `options` are `distance`, `norm` and `n_jobs`.
        """
        from termspace.models.pretrained.evomsa_files import read_weights

        paths = [weights_path] if isinstance(weights_path, str | os.PathLike) else list(weights_path)
        return cls._frozen(**options)._set_weights(
            read_weights(paths, TfIdf.from_evomsa(vocabulary_path, lang))
        )

    @property
    def tfidf_(self) -> TfIdf:
        """The model that gives x."""
        return self._fitted.layers[0].tfidf

    @property
    def terms_(self) -> list[str]:
        """The columns of `weights_`. After `extend`, the terms of each model follow those of the last."""
        return [term for layer in self._fitted.layers for term in layer.tfidf.terms_]

    @property
    def weights_(self) -> Floats:
        """W: a row for each dimension, and a column for each of `terms_`. It is built anew at each use."""
        return self._fitted.weights()

    @property
    def intercept_(self) -> Floats:
        """w₀."""
        return self._fitted.gather("intercept")

    def explain(self, text: str, n: int = 10, *, negative: bool = False) -> Explanation:
        """The dimensions that a text is most about, as (name, score); or, if `negative`, least about."""
        scores = self._transform(one_text(text))[0]
        signed = -scores if check_flag("negative", negative) else scores
        top = heaviest(signed, n)
        top = top[signed[top] > 0]
        return list(zip(self._names(top), scores[top].tolist(), strict=True))

    def similar_terms(self, word: str, n: int = 10) -> Explanation:
        """The words that move a text's vector most as `word` does, with their cosines."""
        return self._fitted.term_vectors.nearest(word, n)

    def select(
        self,
        names: Iterable[str] | None = None,
        *,
        texts: Input | None = None,
        labels: Any = None,
        p: float = 0.05,
        n: int | None = None,
    ) -> Self:
        """Keep only some dimensions, in place: those with these `names`, or those that separate `labels`.

        With `texts`, a dimension stays if its Kruskal–Wallis test is under `p`; at most the `n` best do.
        """
        if (names is None) == (texts is None):
            raise ValueError("select takes either names, or texts= and labels=.")
        if texts is None:
            columns = self._fitted.find(check_words("names", names))
        else:
            columns = separating(self._transform, texts, labels, p, n)
        return self._set_weights(self._fitted.take(columns))

    def extend(self, other: "DenseBagOfWords | LinearClassifier") -> Self:
        """Append, in place, another dense model's dimensions or a trained `Classifier`'s classes.

        A name that is taken gets a number, as in "queso (2)".
        """
        more = other._fitted if isinstance(other, DenseBagOfWords) else Stack.of(classifier_layer(other))
        return self._set_weights(self._fitted + more)

    def _fit(self, texts: Input, y: Any, *, transform: bool) -> Floats | None:
        self._check_options()
        analyzer, counted = self._count(texts)
        pool = Pool.of(counted.totals, analyzer, self._checked_keywords(), self.emoji)
        kept, columns = self._pruning().apply(counted.totals)
        tfidf = TfIdf(analyzer, tf="log")._frozen_with(kept)
        matrix = counted.matrix(columns, len(kept), tfidf.weighting_, self.n_jobs)
        layer = learn_layer(tfidf, matrix, counted, pool, self.random_state, self.n_jobs)
        self._set_weights(layer)
        return self._scaled(layer.scores_of([layer.project(matrix, self.n_jobs)])) if transform else None

    def _transform(self, texts: Input) -> Floats:
        self._check_scaling()
        return self._scaled(self._fitted.scores(texts, self.n_jobs))

    def _scaled(self, scores: Floats) -> Floats:
        if self.distance:
            lengths = self._fitted.gather("lengths")
            scores /= np.where(lengths > 0, lengths, 1)
        if self.norm:
            normalize_rows(scores, self.norm == "l2")
        return scores

    def _checked_keywords(self) -> int | list[str]:
        keywords: Any = KEYWORDS if self.keywords is None else self.keywords
        if isinstance(keywords, Iterator):
            raise TypeError("keywords must be a list, and not an iterator that one fit would use up.")
        if hasattr(keywords, "__iter__"):
            listed = check_words("keywords", keywords)
            keywords = (
                sorted(listed) if isinstance(keywords, set | frozenset) else list(dict.fromkeys(listed))
            )
        count = len(keywords) if isinstance(keywords, list) else check_whole("keywords", keywords, least=0)
        if count > MOST_KEYWORDS:
            raise ValueError(f"{count:,} keywords are more than the limit of {MOST_KEYWORDS:,}.")
        if not check_flag("emoji", self.emoji) and not count:
            raise ValueError("With no keywords and emoji=False there would be no dimensions.")
        return keywords if isinstance(keywords, list) else count

    def _check_options(self) -> None:
        self._checked_keywords()
        self._check_scaling()
        check_seed(self.random_state)

    def _check_scaling(self) -> None:
        check_flag("distance", self.distance)
        check_choice("norm", self.norm, ("l2", "l1", None))

    @classmethod
    def _frozen(cls, *, distance: bool = False, norm: str | None = "l2", n_jobs: int | None = None) -> Self:
        model = cls(distance=distance, norm=norm, n_jobs=n_jobs)
        model._check_options()
        model.frozen = True
        return model

    def _set_weights(self, weights: Layer | Stack) -> Self:
        self._stack = weights if isinstance(weights, Stack) else Stack.of(weights)
        self._vocabulary = self._stack.layers[0].tfidf.vocabulary_
        return self

    @property
    def _fitted(self) -> Stack:
        _ = self.vocabulary_
        return self._stack

    @property
    def _width(self) -> int:
        return len(self._fitted.names)

    def _names(self, columns: Int64s) -> list[str]:
        return list(map(self._fitted.names.__getitem__, columns.tolist()))

    def _saved_params(self) -> dict[str, Any]:
        keywords = self._checked_keywords() if hasattr(self.keywords, "__iter__") else self.keywords
        return super()._saved_params() | {"keywords": keywords}

    def _state(self) -> dict[str, Any]:
        return self._fitted.to_state()

    def _restore(self, state: dict[str, Any]) -> None:
        self._set_weights(Stack.from_state(state))
