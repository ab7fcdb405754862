"""The steps of fitting `Clusters`: a sample, its vectors, their clusters, and words for those."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from termspace.cluster.inputs import rows_of
from termspace.cluster.partition import Learned, choose_number, find_clusters
from termspace.cluster.placing import best_clusters
from termspace.cluster.sample import MOST_TEXTS, Auto, Sample
from termspace.cluster.space import Projection, joined, learn_axes, term_weights, weighed
from termspace.cluster.state import Clustering, Space
from termspace.cluster.wording import Wording
from termspace.counts.pruning import Pruning
from termspace.counts.totals import Totals
from termspace.engine.runtime.threads import one_blas_thread
from termspace.engine.sparse.vectors import copies, unit_rows
from termspace.engine.strings import Strings
from termspace.models.base.model import Model
from termspace.models.base.reading import Input, TermCounter
from termspace.models.base.vocabulary import Vocabulary
from termspace.models.topics.naming import Naming
from termspace.models.topics.themes import crossed
from termspace.support.arrays import Floats, Int64s
from termspace.support.errors import Option, OptionError
from termspace.support.progress import report_progress
from termspace.text.analyzer import Analyzer

#: Other models' vectors are learned on, and held for, at most so many texts.
_MOST_TEXTS_WITH_MODELS = 20_000


@dataclass(frozen=True)
class Fitting:
    """The options of `Clusters`, as the steps need them."""

    analyzer_for: Callable[[Input], Analyzer]
    n_clusters: int | None
    models: Sequence[Model[Any, Any]]
    pruning: Pruning
    auto: Auto
    n_jobs: int | None

    def learn(self, texts: Any, embeddings: Floats | None, rng: np.random.Generator) -> Clustering:
        if embeddings is not None and self.models:
            raise OptionError("Embeddings are clustered alone, so ", Option("models"), " would be ignored.")
        if texts is None:
            assert embeddings is not None
            vocabulary = Vocabulary(Analyzer(), Totals.unseen(Strings.of([]), len(embeddings)))
        else:
            sample = self.sample(texts, rng)
            vocabulary, counts = sample.vocabulary, sample.counts
        report_progress("Finding clusters")
        if embeddings is None:
            space, learned = self._learn_space(sample, texts, rng)
        else:
            space, learned = _space_of(embeddings, rng, self.n_jobs)
            counts = csr_array((len(embeddings), 0), dtype=np.int32)
        with one_blas_thread():
            n_clusters = self.n_clusters or choose_number(learned.vectors, rng, self.n_jobs)
            self._check_enough(len(learned.rows))
            centres, reruns = find_clusters(learned, n_clusters, rng, self.n_jobs)
        width = len(centres.directions)
        self._check_enough(width)
        nothing = np.zeros(0, np.int64)
        state = Clustering(
            vocabulary, space, centres, np.arange(width), nothing, nothing, None, Naming.untouched(width)
        )
        labels = best_clusters(state, counts, texts if embeddings is None else embeddings, self.n_jobs)[0]
        crossings = np.array([crossed(labels[rows], own, width, n_clusters) for rows, own in reruns])
        by_size = np.argsort(-np.bincount(labels[labels >= 0], minlength=width), kind="stable")
        state = replace(state, labels=labels, crossings=crossings).merged(np.argsort(by_size))
        return state if texts is None else self.worded(state, texts, sample)

    def sample(self, texts: Any, rng: np.random.Generator) -> Sample:
        analyzer = self.analyzer_for(texts)
        if not analyzer.words or analyzer.words[0] > 1 or analyzer.recipe:
            raise OptionError(
                "Clusters are named by words, so ", Option("analyzer"), " must give single words."
            )
        counter = TermCounter(analyzer, self.n_jobs)
        counts = counter.counts(texts)
        counter.check_has_terms(counts.totals)
        return Sample.of(counts, self.pruning, self.auto, rng, self.n_jobs)

    def _learn_space(self, chosen: Sample, texts: Any, rng: np.random.Generator) -> tuple[Space, Learned]:
        counts, rows, is_function = chosen.counts, chosen.rows, chosen.is_function
        rows = rows[counts[rows] @ ~is_function > 0]
        rows = np.sort(rng.permutation(rows)[:_MOST_TEXTS_WITH_MODELS]) if self.models else rows
        weights = term_weights(chosen.vocabulary.totals, chosen.is_slight)
        terms, sample = weighed(counts[rows], weights), rows_of(texts, rows) if self.models else []
        models = [(m if m.is_fitted else m.snapshot().fit(sample)).snapshot() for m in self.models]

        def fit_terms(terms: csr_array) -> tuple[Projection, Floats]:
            axes = learn_axes(terms, chosen.is_slight, int(rng.integers(2**31)), self.n_jobs)
            return Projection.fit(terms, axes)

        def again(some: Int64s) -> tuple[Floats, csr_array]:
            own = terms[some]
            return joined([fit_terms(own)[1], *(vectors[some] for _, vectors in fits[1:])]), own

        with one_blas_thread():
            fits = [fit_terms(terms)]
            fits += [Projection.of_any(model.transform(sample), rng, self.n_jobs) for model in models]
        space = Space(weights, is_function, models, [projection for projection, _ in fits])
        return space, Learned(rows, joined([vectors for _, vectors in fits]), terms, again)

    def worded(self, state: Clustering, texts: Any, sample: Sample) -> Clustering:
        rows = sample.rows[state.labels[sample.rows] >= 0]
        wording = Wording.learn(rows_of(texts, rows), state.labels[rows], state.width, sample, self.n_jobs)
        return replace(state, wording=wording)

    def _check_enough(self, most: int) -> None:
        if self.n_clusters and self.n_clusters > most:
            raise OptionError(
                Option("n_clusters", self.n_clusters),
                f" is more than the data has: these texts fall into at most {most:,}. Lower it.",
            )


def _space_of(embeddings: Floats, rng: np.random.Generator, n_jobs: int | None) -> tuple[Space, Learned]:
    """As `Fitting._learn_space`, for embeddings."""
    rows = np.sort(rng.permutation(np.flatnonzero(embeddings.any(axis=1)))[:MOST_TEXTS])
    if not len(rows):
        raise ValueError("The embeddings are all zero, so there is nothing to cluster.")
    rows = rows[copies(unit_rows(embeddings[rows]))[1]]
    with one_blas_thread():
        projection, vectors = Projection.of_any(embeddings[rows], rng, n_jobs)
    space = Space(np.zeros(0, np.float32), np.zeros(0, np.bool_), [], [projection])
    no_terms = csr_array((len(rows), 0), dtype=np.float32)
    return space, Learned(rows, vectors, no_terms, lambda some: (vectors[some], no_terms[some]))
