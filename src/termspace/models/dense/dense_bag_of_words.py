"""Embeddings whose every dimension is a word or an emoji."""

import copy
import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any, Self

import numpy as np

from termspace.engine.sparse.vectors import normalize_rows, stacked
from termspace.models.base.model import Model
from termspace.models.base.reading import Input, one_text
from termspace.models.base.state import Sums
from termspace.models.dense.keywords import Pool
from termspace.models.dense.layer import Layer
from termspace.models.dense.learning import Examples, learn_layer
from termspace.models.dense.selection import LinearClassifier, classifier_layer, separating
from termspace.models.dense.stack import Stack
from termspace.models.sparse.tfidf import Norm, TfIdf
from termspace.support.arrays import Floats
from termspace.support.checks import check_choice, check_flag, check_seed, check_whole, check_words
from termspace.support.errors import Option, OptionError, OptionTypeError
from termspace.support.parts import Parts
from termspace.support.progress import report_progress
from termspace.support.ranking import Explanation, heaviest
from termspace.text.analyzer import Analyzer

Path = str | os.PathLike[str]
ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
KEYWORDS = 2048
MOST_KEYWORDS = 20_000


class DenseBagOfWords(Model[Floats, Stack]):
    """u = W·x + w₀: x is a text's unit-length TF-IDF vector, and each row of W scores one keyword or emoji.

    A row is learned with no labels, from the texts that hold its keyword, and gives no weight to that keyword
    nor to any n-gram that overlaps it. The mean text scores 0, and so does one with no known term.

    Parameters
    ----------
    analyzer : Analyzer, str or None
        What a term is. A language code or None stands for `default_analyzer`.
    keywords : int, list of str or None
        How many words to choose (None: up to 2,048), or the words.
    emoji : bool
        Also give a dimension to each emoji that is frequent enough.
    distance : bool
        Divide each score by the length of its row of W.
    norm : {"l2", "l1", None}
        Then scale each text's vector.
    random_state : int or None
        The seed. With the same one, the result is the same on any number of threads.
    min_df, max_df, max_features, vocabulary
        As in `Model`. They choose the terms of x, and not the keywords.
    n_jobs : int or None
        The number of threads; None is all the cores. It does not change the result.

    Attributes
    ----------
    terms_ : list of str
        The terms that it knows.
    weights_, intercept_ : ndarray
        W and w₀.
    tfidf_ : TfIdf
        The model that gives x.

    Examples
    --------
    >>> import termspace as ts
    >>> texts = ["cat purr", "cat purr meow", "dog bark", "dog bark growl"] * 5
    >>> ts.DenseBagOfWords(keywords=["cat", "dog"]).fit(texts).explain("meow", n=1)[0][0]
    'cat'
    """

    state_class = Stack
    takes_counts = True

    def __init__(
        self,
        analyzer: Analyzer | str | None = None,
        *,
        keywords: int | Iterable[str] | None = None,
        emoji: bool = True,
        distance: bool = False,
        norm: Norm = "l2",
        random_state: int | None = 0,
        min_df: float = 2,
        max_df: float = 1.0,
        max_features: int | None = 2**15,
        vocabulary: Iterable[str] | None = None,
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

        return cls._unfitted(**options)._frozen_with(cached_layer(lang, n_words, encoder))

    @classmethod
    def from_vectors(
        cls, path: Path, analyzer: Analyzer | str | None = None, *, limit: int | None = None, **options: Any
    ) -> Self:
        """A frozen model that sums the vectors of a word2vec (text or binary), GloVe or fastText .vec file.

        `limit` reads only so many words. `options` are `distance`, `norm` and `n_jobs`.
        """
        from termspace.models.pretrained.word_vectors import read_vectors

        model = cls._unfitted(**options).set_params(analyzer=analyzer)
        return model._frozen_with(read_vectors(path, model.analyzer_for([]), limit))

    @classmethod
    def from_evomsa(
        cls, vocabulary_path: Path, weights_path: Path | Iterable[Path], lang: str, **options: Any
    ) -> Self:
        """A frozen model that gives the vectors of EvoMSA's `DenseBoW`, from one weights file or several.

        `options` are `distance`, `norm` and `n_jobs`.
        """
        from termspace.models.pretrained.evomsa_files import read_weights

        paths = [weights_path] if isinstance(weights_path, str | os.PathLike) else list(weights_path)
        model, tfidf = cls._unfitted(**options), TfIdf.from_evomsa(vocabulary_path, lang)
        names, weights, intercepts = read_weights(paths, len(tfidf.vocabulary_))
        return model._frozen_with(Layer(tfidf, names, weights, intercepts))

    @property
    def tfidf_(self) -> TfIdf:
        """The model that gives x."""
        return copy.copy(self.state_.layers[0].tfidf)

    @property
    def terms_(self) -> list[str]:
        """The columns of `weights_`. After `extend`, the terms of each model follow those of the last."""
        return [term for layer in self.state_.layers for term in layer.tfidf.terms_]

    @property
    def weights_(self) -> Floats:
        """W: a row for each dimension, and a column for each of `terms_`. It is built anew at each use."""
        return self.state_.weights()

    @property
    def intercept_(self) -> Floats:
        """w₀."""
        return self.state_.gather("intercept")

    def explain(self, text: str, n: int = 10, *, negative: bool = False) -> Explanation:
        """The dimensions that a text is most about, as (name, score); or, if `negative`, least about."""
        model = self.snapshot()
        scores = model.transform(one_text(text))[0]
        signed = -scores if check_flag("negative", negative) else scores
        top = heaviest(signed, n)
        top = top[signed[top] > 0]
        return list(zip(model.state_.names(top), scores[top].tolist(), strict=True))

    def similar_terms(self, word: str, n: int = 10) -> Explanation:
        """The words that move a text's vector most as `word` does, with their cosines."""
        return self.state_.term_vectors.nearest(word, n)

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
        wanted = None if names is None else check_words("names", names)
        if texts is not None:
            model = self.snapshot()
            wanted = model.state_.names(separating(model.transform, texts, labels, p, n))
        return self._update(lambda _: self.state_.only(wanted or []))

    def extend(self, other: "DenseBagOfWords | LinearClassifier") -> Self:
        """Append, in place, another dense model's dimensions or a trained `Classifier`'s classes.

        A name that is taken gets a number, as in "queso (2)".
        """
        more = other.state_ if isinstance(other, DenseBagOfWords) else Stack.of(classifier_layer(other))
        return self._update(lambda _: self.state_ + more)

    def learn(self, texts: Input, labels: Any) -> Stack:
        return self.learn_parts(self.in_parts(texts), None)

    def learn_parts(self, texts: Parts[Input], labels: Parts[Any] | None) -> Stack:
        return Stack.of(self._learn(texts)[0])

    def learn_transform(self, texts: Input, labels: Any) -> tuple[Stack, Floats]:
        layer, examples = self._learn(self.in_parts(texts))
        state = Stack.of(layer)
        scores = examples.collect(lambda part: layer.scores_of([layer.project(part.texts, self.n_jobs)]))
        return state, self._scaled(state, stacked(list(scores)))

    def vectorize(self, state: Stack, texts: Input) -> Floats:
        self._check_scaling()
        return self._scaled(state, state.scores(texts, self.n_jobs))

    def _learn(self, texts: Parts[Input]) -> tuple[Layer, Parts[Examples]]:
        counted = self._count_parts(texts)
        analyzer, totals = counted.analyzer, counted.totals
        pool = Pool.of(totals, analyzer, self._checked_keywords(), self.emoji)
        vocabulary = self._choose(analyzer, totals)[0]
        tfidf = TfIdf(analyzer, tf="log")
        weights = replace(tfidf.weigh(vocabulary, Sums(analyzer, vocabulary.totals)), frozen=True)
        terms, weighting, keywords = vocabulary.totals.terms, weights.weighting, totals.terms[pool.terms]
        examples = counted.parts.map(
            lambda part: Examples(part.matrix(terms, weighting), part.matrix(keywords).T.tocsr())
        )
        del counted
        report_progress(f"Learning {len(pool.terms):,} keywords")
        return learn_layer(tfidf.with_state(weights), examples, pool, self.random_state), examples

    def _scaled(self, state: Stack, scores: Floats) -> Floats:
        if self.distance:
            lengths = state.gather("lengths")
            scores /= np.where(lengths > 0, lengths, 1)
        if self.norm:
            normalize_rows(scores, self.norm == "l2")
        return scores

    def _checked_keywords(self) -> int | list[str]:
        keywords: Any = KEYWORDS if self.keywords is None else self.keywords
        if isinstance(keywords, Iterator):
            raise OptionTypeError(
                Option("keywords"), " must be a list, and not an iterator that one fit would use up."
            )
        if hasattr(keywords, "__iter__"):
            listed = check_words("keywords", keywords)
            keywords = (
                sorted(listed) if isinstance(keywords, set | frozenset) else list(dict.fromkeys(listed))
            )
        count = len(keywords) if isinstance(keywords, list) else check_whole("keywords", keywords, least=0)
        if count > MOST_KEYWORDS:
            raise ValueError(f"{count:,} keywords are more than the limit of {MOST_KEYWORDS:,}.")
        if not check_flag("emoji", self.emoji) and not count:
            raise OptionError(
                "With no ",
                Option("keywords"),
                " and ",
                Option("emoji", False),
                " there would be no dimensions.",
            )
        return keywords if isinstance(keywords, list) else count

    def check_options(self) -> None:
        super().check_options()
        self._checked_keywords()
        self._check_scaling()
        check_seed(self.random_state)

    def _check_scaling(self) -> None:
        check_flag("distance", self.distance)
        check_choice("norm", self.norm, ("l2", "l1", None))

    @classmethod
    def _unfitted(cls, *, distance: bool = False, norm: Norm = "l2", n_jobs: int | None = None) -> Self:
        model = cls(distance=distance, norm=norm, n_jobs=n_jobs)
        model.check_options()
        return model

    def _frozen_with(self, layer: Layer) -> Self:
        return self.with_state(replace(Stack.of(layer), frozen=True))

    def _saved_params(self) -> dict[str, Any]:
        keywords = self._checked_keywords() if hasattr(self.keywords, "__iter__") else self.keywords
        return super()._saved_params() | {"keywords": keywords}
