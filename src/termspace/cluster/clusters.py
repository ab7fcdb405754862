"""The themes of short texts."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Self

import numpy as np
from scipy.sparse import csr_array

from termspace.cluster.fitting import Fitting
from termspace.cluster.inputs import read_embeddings, split_input
from termspace.cluster.placing import best_clusters, map_scores
from termspace.cluster.sample import Auto
from termspace.cluster.state import Clustering
from termspace.counts.pruning import Pruning
from termspace.models.base.estimator import takes_x_and_y
from termspace.models.base.model import Model
from termspace.models.base.reading import Input
from termspace.models.topics.themes import Assignment, Thematic, in_memory, is_weak
from termspace.models.topics.topical import TopicalModel
from termspace.support.arrays import Array, Doubles, Flags, Floats, Int64s
from termspace.support.checks import check_seed, check_whole
from termspace.support.errors import Option, OptionError, OptionTypeError
from termspace.text.analyzer import Analyzer
from termspace.text.languages.detect import detect_language

if TYPE_CHECKING:
    import pandas as pd

MOST_CLUSTERS = 1000


class Clusters(Thematic, Model[Floats, Clustering]):
    """Groups short texts by theme, with no download, and names each group by its words and phrases.

    It learns dense vectors from the texts, as `DenseBagOfWords` does, and runs k-means on them. Copies of a text
    count once. Clusters are numbered from the largest to the smallest.

    Parameters
    ----------
    analyzer : Analyzer, str or None
        What a term is. A language code stands for `default_analyzer`, which stems; None detects the language.
    n_clusters : int or None
        How many clusters. None chooses.
    models : list of Model
        Their vectors are used too, each counting as much as its own. One that is not fitted is fitted on the texts.
    min_df : int, float or "auto"
        "auto" drops the terms of a single text, from 100 texts on. Or as in `Model`, of the distinct texts.
    max_df : int, float or "auto"
        "auto" drops the terms that nearly all texts hold, and makes function words count less. Or as in `Model`.
    max_features : int or None
        Keep this many terms: those in most texts for their kind (words, pairs, characters).
    vocabulary : iterable of str or None
        A fixed list of terms, kept in its order and never pruned.
    random_state : int or None
        The seed. With the same one, the result is the same on any number of threads.
    n_jobs : int or None
        The number of threads; None is all the cores. It does not change the result.

    Attributes
    ----------
    labels_ : ndarray
        The cluster of each text, or -1 for one that has no known term besides function words.
    n_clusters_, names_ : int, list of str
        The number of clusters, and the name of each.
    stability_, weak_ : ndarray
        The share of each cluster that stays together under other seeds and samples, and whether it is too low.
    terms_ : list of str
        The terms that it knows.

    Examples
    --------
    >>> import termspace as ts
    >>> texts = ["late delivery", "the delivery was late again", "slow delivery", "high prices", "price too high"]
    >>> model = ts.Clusters("en", n_clusters=2).fit(texts)
    >>> model.labels_.tolist()
    [0, 0, 0, 1, 1]
    >>> model.rename({0: "Delivery", 1: "Price"}).describe(texts)[["name", "size"]]
           name  size
    0  Delivery     3
    1     Price     2
    >>> model.predict(["what a price!", "hello"]).tolist()
    [1, -1]
    """

    state_class = Clustering
    takes_counts = True
    default_options: ClassVar[dict[str, Any]] = TopicalModel.default_options

    def __init__(
        self,
        analyzer: Analyzer | str | None = None,
        *,
        n_clusters: int | None = None,
        models: Sequence[Model[Any, Any]] = (),
        min_df: float | Literal["auto"] = "auto",
        max_df: float | Literal["auto"] = "auto",
        max_features: int | None = 2**15,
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
        self.n_clusters = n_clusters
        self.models = models
        self.random_state = random_state

    @classmethod
    def default_analyzer(cls, lang: str | None = None, **options: Any) -> Analyzer:
        """One that stems, if the language has a stemmer, with some options changed and the others kept.

        Outside English it removes stop words too, since they share stems with other words: "como", "comida".

        >>> import termspace as ts
        >>> ts.Clusters.default_analyzer("es")("Como la comida de 2020")
        ['com']
        """
        if lang and "reduce" not in options:
            with suppress(ValueError):  # It has no stemmer, or no stop list.
                stems = Analyzer(lang, reduce="stem")
                return super().default_analyzer(
                    lang, **{"reduce": "stem", "stop_words": stems.lang != "en"} | options
                )
        return super().default_analyzer(lang, **options)

    @takes_x_and_y
    def fit(self, texts: Input | Array, labels: Any = None, *, embeddings: Array | None = None) -> Self:
        """Find the clusters. If it fails, the model is as it was.

        Parameters
        ----------
        texts : list, column, Corpus, Tokens or Counts
            Or a matrix of embeddings alone, whose clusters get terms only in `describe`.
        labels : ignored
        embeddings : array, optional
            A row for each text, made elsewhere. These alone are clustered, and the texts give the terms.
        """
        self.check_options()
        self._state = self._learn(*split_input(texts, embeddings))
        return self

    @takes_x_and_y
    def fit_predict(
        self, texts: Input | Array, labels: Any = None, *, embeddings: Array | None = None
    ) -> Int64s:
        """`fit`, and return `labels_`."""
        self.check_options()
        self._state = state = self._learn(*split_input(texts, embeddings))
        return state.labels.copy()

    @takes_x_and_y
    def predict(self, texts: Input | Array) -> Int64s:
        """The cluster of each text, or -1 as in `labels_`. After a fit on embeddings, it takes embeddings."""
        state = self.state_
        return best_clusters(state, *self._read(state, texts), self.n_jobs)[0]

    def describe(
        self, texts: Input, n_terms: int = 10, n_texts: int = 3, *, embeddings: Array | None = None
    ) -> "pd.DataFrame":
        """One table of the clusters, with the columns of `LDA.describe`.

        After a fit on embeddings, give either the texts of that fit, or others with their `embeddings`.
        """
        state, model = self.state_, self.snapshot()
        if embeddings is not None:
            if not state.space.needs_embeddings:
                raise OptionError("This model makes its own vectors. Leave out ", Option("embeddings"), ".")
            texts = split_input(texts, embeddings)[0]
            model._state = state = replace(state, labels=model.predict(embeddings))
        if state.space.needs_embeddings and not state.wording:
            texts, fitting = in_memory(texts), self._fitting()
            sample = fitting.sample(texts, np.random.default_rng(0))
            self._check_same_texts(state, len(texts))  # type: ignore[arg-type]
            model._state = fitting.worded(replace(state, vocabulary=sample.vocabulary), texts, sample)
        return Thematic.describe(model, texts, n_terms, n_texts)

    @property
    def labels_(self) -> Int64s:
        """The cluster of each text of the fit, or -1."""
        return self.state_.labels.copy()

    @property
    def n_clusters_(self) -> int:
        """The number of clusters."""
        return self.state_.width

    @property
    def stability_(self) -> Doubles:
        """The share of each cluster's texts that stay together in three other runs, each on 80% of the texts."""
        return self.state_.stability

    @property
    def weak_(self) -> Flags:
        """Which clusters have a stability less than halfway from chance to 1."""
        return is_weak(self.stability_)

    def check_options(self) -> None:
        super().check_options()
        check_seed(self.random_state)
        if self.n_clusters is not None and check_whole("n_clusters", self.n_clusters) > MOST_CLUSTERS:
            raise OptionError(
                Option("n_clusters", self.n_clusters), f" is more than the limit of {MOST_CLUSTERS:,}."
            )
        if not isinstance(self.models, list | tuple) or not all(isinstance(m, Model) for m in self.models):
            raise OptionTypeError(
                Option("models"), f" must be a list of termspace models; got {self.models!r:.60}. ",
                "Give vectors that were made elsewhere to fit, as embeddings=.",
            )  # fmt: skip

    def analyzer_for(self, texts: Input) -> Analyzer:
        if self.analyzer is None and isinstance(texts, list):
            return self.default_analyzer(detect_language(texts[:: 1 + len(texts) // 1000]))
        return super().analyzer_for(texts)

    def learn(self, texts: Input, labels: Any) -> Clustering:
        return self._learn(*split_input(texts, None))

    def vectorize(self, state: Clustering, texts: Input) -> Floats:
        blocks = map_scores(state, *self._read(state, texts), lambda scores, _: scores, self.n_jobs)
        return np.vstack([np.zeros((0, state.width), np.float32), *blocks])

    def assign(self, state: Clustering, texts: Input) -> Assignment:
        if not state.space.needs_embeddings:
            counts, source = self._read(state, texts)
            return Assignment(counts, *best_clusters(state, counts, source, self.n_jobs))
        counts = state.vocabulary.matrix(texts, None, self.n_jobs)
        self._check_same_texts(state, counts.shape[0])
        return Assignment(counts, state.labels, np.ones(len(state.labels), np.float32))

    def appraise(
        self, state: Clustering, texts: Input, found: Assignment, n: int
    ) -> tuple[list[str], list[list[str]], Doubles]:
        return state.theme_names, [[term for term, _ in top] for top in state.top_terms(n)], state.stability

    def _pruning(self) -> Pruning:
        min_df, max_df = 1 if self.min_df == "auto" else self.min_df, self.max_df
        return Pruning(min_df, 1.0 if max_df == "auto" else max_df, self.max_features, self.vocabulary)

    def _fitting(self) -> Fitting:
        auto = Auto(self.min_df == "auto", self.max_df == "auto")
        return Fitting(self.analyzer_for, self.n_clusters, self.models, self._pruning(), auto, self.n_jobs)

    def _learn(self, texts: Any, embeddings: Floats | None) -> Clustering:
        return self._fitting().learn(texts, embeddings, np.random.default_rng(check_seed(self.random_state)))

    def _read(self, state: Clustering, texts: Any) -> tuple[csr_array, Any]:
        """The texts' counts, and what their other vectors come from."""
        if state.space.needs_embeddings:
            matrix = read_embeddings(texts, state.space.projections[0].n_inputs)
            return csr_array((len(matrix), 0), dtype=np.int32), matrix
        texts = in_memory(texts) if state.space.models else texts
        return state.vocabulary.matrix(texts, None, self.n_jobs), texts

    @staticmethod
    def _check_same_texts(state: Clustering, n_texts: int) -> None:
        if n_texts != len(state.labels):
            raise ValueError(
                f"There are {n_texts:,} texts, but the model was fitted on {len(state.labels):,} embeddings. "
                "Give the texts of those, or give describe the embeddings= of these."
            )

    def _saved(self) -> dict[str, Any]:
        """A model that came fitted is among the options, and is not written a second time."""
        saved = super()._saved()
        if saved["state"] and isinstance(self.models, list | tuple):
            used = saved["state"]["space"]["models"]
            given = [*self.models, *[None] * len(used)]
            saved["state"]["space"]["models"] = [
                None if own.state_ is getattr(other, "state_", None) else own
                for own, other in zip(used, given, strict=False)
            ]
        return saved

    def _restore(self, tree: Any, frozen: bool) -> None:
        used = [own or self.models[place].snapshot() for place, own in enumerate(tree["space"]["models"])]
        super()._restore(tree | {"space": tree["space"] | {"models": used}}, frozen)
        self.models = self.models or ()

    def _overview(self) -> Sequence[tuple[str, str]]:
        state = self.state_
        sizes, weak = (
            np.bincount(state.labels[state.labels >= 0], minlength=state.width),
            is_weak(state.stability),
        )
        rows = [
            (
                f"{number}: {sizes[number]:,} texts{' (weak)' * bool(weak[number])}",
                state.naming.given[number] or ", ".join(dict(top)),
            )
            for number, top in enumerate(state.top_terms(8)[:20])
        ]
        return [("size", f"{len(state.labels):,} texts, {state.width:,} clusters"), *rows]
