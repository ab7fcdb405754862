"""Latent Dirichlet allocation."""

from collections.abc import Callable, Iterable
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from itertools import count
from typing import Any, Literal, Self

import numpy as np
from scipy.sparse import csr_array

from termspace.counts.totals import Totals, merge
from termspace.engine.lda.learning import Learner, Sampler, TopicCounts
from termspace.engine.lda.scores import completion
from termspace.engine.sparse.vectors import stacked
from termspace.models.base.estimator import takes_x_and_y
from termspace.models.base.reading import Input
from termspace.models.base.state import Sums
from termspace.models.base.vocabulary import Vocabulary
from termspace.models.topics.lda_state import Topics
from termspace.models.topics.refining import SplitChains, first_sample
from termspace.models.topics.themes import Assignment, Thematic
from termspace.models.topics.topical import TopicalModel
from termspace.models.topics.trials import choose_number, rerun_stability
from termspace.support.arrays import Doubles, Floats, Int64s
from termspace.support.checks import check_flag, check_number, check_seed, check_whole
from termspace.support.errors import Option, OptionError
from termspace.support.parts import Parts
from termspace.support.progress import report_progress, show_progress
from termspace.text.analyzer import Analyzer

MOST_TOPICS = 3000
_USUAL_TOPICS = 20


class LDA(Thematic, TopicalModel[Topics]):
    """Topics as distributions over terms, and each text as its shares of them (Blei, Ng and Jordan, 2003).

    Parameters
    ----------
    analyzer : Analyzer, str or None
        What a term is. A language code or None stands for `default_analyzer`.
    n_topics : int or None
        The number of topics; None chooses it. They are numbered from about the largest to the smallest.
    alpha, eta : float or None
        The Dirichlet priors of a text's shares and of a topic's terms. None learns them.
    max_iter : int
        The most sweeps of the sampler over the tokens.
    tol : float
        It has converged when a sweep changes the log-likelihood per token by less. 0 never stops early.
    progress : bool
        Show the sweeps on standard error, as within `show_progress`.
    min_df : int, float or "auto"
        "auto" drops the terms of under 5 texts, or 2, if there are enough others. Or as in `Model`.
    max_df : int, float or "auto"
        "auto" drops function words, and the terms of over half the texts. Or as in `Model`.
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
    terms_ : list of str
        The terms that it knows.
    n_topics_, names_ : int, list of str
        The number of topics, and the name of each.
    components_ : ndarray
        Topics × terms, each row summing to 1.
    topic_sizes_, alpha_, eta_ : ndarray, ndarray, float
        Each topic's share of the tokens, and the priors.
    n_iter_, converged_ : int, bool
        The sweeps of the last fit, and whether it stopped by `tol`.

    Examples
    --------
    >>> import termspace as ts
    >>> texts = ["cat purr", "cat purr meow", "dog bark", "dog bark growl"] * 5
    >>> model = ts.LDA(n_topics=2).fit(texts)
    >>> sorted(sorted(dict(top)) for top in model.top_terms(2).values())
    [['bark', 'dog'], ['cat', 'purr']]
    """

    state_class = Topics
    takes_counts = True
    _floors = (5, 2)

    def __init__(
        self,
        analyzer: Analyzer | str | None = None,
        *,
        n_topics: int | None = _USUAL_TOPICS,
        alpha: float | None = None,
        eta: float | None = None,
        max_iter: int = 500,
        tol: float = 0.004,
        progress: bool = False,
        min_df: float | Literal["auto"] = "auto",
        max_df: float | Literal["auto"] = "auto",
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
        self.n_topics = n_topics
        self.alpha = alpha
        self.eta = eta
        self.max_iter = max_iter
        self.tol = tol
        self.progress = progress
        self.random_state = random_state

    @property
    def alpha_(self) -> Doubles:
        """The prior of a text's shares, one value a topic. Scaled to sum to 1, it is an empty text's row."""
        return np.array(self.state_.sampled.alpha)

    @property
    def eta_(self) -> float:
        """The prior of a topic's terms."""
        return self.state_.sampled.eta

    @property
    def n_iter_(self) -> int:
        """The sweeps of the last fit."""
        return self.state_.n_iter

    @property
    def converged_(self) -> bool:
        """Whether the last fit stopped by `tol`."""
        return self.state_.converged

    @property
    def topic_sizes_(self) -> Doubles:
        """Each topic's share of the tokens that the model has learned from."""
        sizes: Doubles = self.state_.sampled.counts.sum(axis=0, dtype=np.float64)
        return sizes / float(sizes.sum())

    @property
    def n_topics_(self) -> int:
        """The number of topics."""
        return self.state_.width

    @takes_x_and_y
    def predict(self, texts: Input) -> Int64s:
        """The largest topic of each text, or -1 for one with no known term besides negations."""
        return self.assign(self.state_, texts).labels

    def assign(self, state: Topics, texts: Input) -> Assignment:
        counts = state.vocabulary.matrix(texts, None, self.n_jobs)
        shares = state.shares(counts, self.n_jobs)
        labels = np.where(counts @ ~state.is_negation > 0, shares.argmax(axis=1), -1)
        return Assignment(counts, labels, shares.max(axis=1))

    def appraise(
        self, state: Topics, texts: Input, found: Assignment, n: int
    ) -> tuple[list[str], list[list[str]], Doubles]:
        state = state.worded(texts, self.n_jobs)
        rng = np.random.default_rng(check_seed(self.random_state))
        stability = rerun_stability(found, state.naming.parts, self._learner(rng, "checking the topics"))
        return state.theme_names, [list(dict(top)) for top in state.top_terms(n)], stability

    def perplexity(self, texts: Input) -> float:
        """Per word, of half of each text given its other half. Lower is better. For held-out texts."""
        state = self.state_
        parts = state.vocabulary.map(
            lambda counts: completion(counts, state.table, state.sampled.alpha), texts, None, self.n_jobs
        )
        log_probability, tokens = np.sum([(0, 0), *parts], axis=0)
        if not tokens:
            raise ValueError("These texts hold too few of the model's terms to have a perplexity.")
        return float(np.exp(-log_probability / tokens))

    @takes_x_and_y
    def score(self, texts: Input, labels: Any = None) -> float:
        """The log-probability per word that is behind `perplexity`, for scikit-learn's searches."""
        return float(-np.log(self.perplexity(texts)))

    def to_pyldavis(self, texts: Input) -> dict[str, Any]:
        """The arguments of `pyLDAvis.prepare`."""
        state, counts = self._counts(texts)
        return {
            "topic_term_dists": state.table.T.astype(np.float64),
            "doc_topic_dists": state.shares(counts, self.n_jobs).astype(np.float64),
            "doc_lengths": counts.sum(axis=1),
            "vocab": state.vocabulary.terms,
            "term_frequency": counts.sum(axis=0),
        }

    @takes_x_and_y
    def partial_fit(self, texts: Input, labels: Any = None) -> Self:
        """Learn from more texts. Topics keep their numbers, and terms may be renumbered."""
        self.check_options()
        counted = self._counter_after(self._state, texts).counts(texts)

        def plus_more(state: Topics | None) -> Topics | None:
            if state and self.n_topics not in (None, state.width, state.naming.parts.sum()):
                raise OptionError(
                    f"This model has {state.width} topics, not ",
                    Option("n_topics", self.n_topics),
                    ". Call fit.",
                )
            earlier = [state.earlier(self.vocabulary).totals] if state else []
            if not len(counted.totals):
                return state
            totals, (places, *_) = merge([counted.totals, *earlier])
            vocabulary, columns = self._choose(counted.analyzer, totals)
            places = places if columns is None else columns[places]
            counts = counted.batches().matrix(places, len(vocabulary), None, self.n_jobs)
            if not counts.nnz:
                return state and replace(state, seen=Sums(counted.analyzer, totals))
            return self._sample(vocabulary, counts, totals, state)

        return self._update(plus_more)

    def check_options(self) -> None:
        super().check_options()
        if self.n_topics is not None and check_whole("n_topics", self.n_topics) > MOST_TOPICS:
            raise OptionError(
                Option("n_topics", self.n_topics), f" is more than the limit of {MOST_TOPICS:,}."
            )
        for name, prior in (("alpha", self.alpha), ("eta", self.eta)):
            if prior is not None:
                check_number(name, prior, 1e-6, 1e6)
        check_number("tol", self.tol, 0, np.inf)
        check_whole("max_iter", self.max_iter)
        check_flag("progress", self.progress)
        check_seed(self.random_state)

    def learn(self, texts: Input, labels: Any) -> Topics:
        return self.learn_parts(self.in_parts(texts), None)

    def learn_parts(self, texts: Parts[Input], labels: Parts[Any] | None) -> Topics:
        return self._learn(texts)[0]

    def learn_transform(self, texts: Input, labels: Any) -> tuple[Topics, Floats]:
        state, counts = self._learn(self.in_parts(texts))
        return state, stacked(list(counts.collect(lambda part: state.shares(part, self.n_jobs))))

    def vectorize(self, state: Topics, texts: Input) -> Floats:
        return state.shares(state.vocabulary.matrix(texts, None, self.n_jobs), self.n_jobs)

    def _counts(self, texts: Input) -> tuple[Topics, csr_array]:
        state = self.state_
        return state, state.vocabulary.matrix(texts, None, self.n_jobs)

    def _learn(self, texts: Parts[Input]) -> tuple[Topics, Parts[csr_array]]:
        counted = self._count_parts(texts)
        vocabulary = self._choose(counted.analyzer, counted.totals)[0]
        seen, kept, terms = counted.totals, vocabulary.totals, vocabulary.totals.terms
        if not kept.counts.any():
            raise ValueError("These texts hold no term of the vocabulary, so there is nothing to learn.")
        # The default is no request, and so works on any data. Its surplus topics stay about empty.
        if self.n_topics not in (None, _USUAL_TOPICS) and (self.n_topics or 0) > (
            most := min(kept.n_texts, len(kept))
        ):
            raise OptionError(
                Option("n_topics", self.n_topics),
                f" is more than the data has: these {kept.n_texts:,} texts and {len(vocabulary):,} terms "
                f"have at most {most:,}. Lower it.",
            )
        counts = counted.parts.map(lambda part: part.matrix(terms))
        del counted
        rng = np.random.default_rng(self.random_state)
        sample = first_sample(counts, kept, rng)
        tick = self._learner(rng, "refining on all the texts").on_sweep
        widen = (
            partial(SplitChains, counts, rng=rng, on_sweep=tick) if sample.shape[0] < kept.n_texts else None
        )
        return self._sample(vocabulary, sample, seen, None, widen), counts

    def _sample(
        self,
        vocabulary: Vocabulary,
        counts: csr_array,
        seen: Totals,
        before: Topics | None,
        widen: Callable[[TopicCounts], Sampler] | None = None,
    ) -> Topics:
        """Learn topics over `vocabulary`, on top of those from `before`."""
        seed = check_seed(self.random_state)
        rng = np.random.default_rng(None if seed is None else [seed, vocabulary.totals.n_texts])
        width = before.width if before else self.n_topics
        with show_progress() if self.progress else nullcontext():
            width = width or choose_number(counts, self._learner(rng, "choosing the number of topics"))
        earlier = np.zeros((len(vocabulary), width), np.float32)
        if before:
            rows = before.vocabulary.find(vocabulary.totals.terms)
            earlier[rows >= 0] = before.sampled.counts[rows[rows >= 0]]
        learner = self._learner(rng)
        with show_progress() if self.progress else nullcontext():
            sampled = learner.learn(counts, earlier, widen)
        if before and self.alpha is None:
            # A batch moves the prior by its share of all the tokens.
            share = counts.sum() / sampled.counts.sum(dtype=np.float64)
            sampled = sampled._replace(alpha=share * sampled.alpha + (1 - share) * before.sampled.alpha)
        state = Topics.of(
            vocabulary, sampled, learner.sweeps, learner.converged, before.naming if before else None
        )
        return replace(state, seen=Sums(vocabulary.analyzer, seen), complete=not vocabulary.pruned)

    def _learner(self, rng: np.random.Generator, purpose: str = "") -> Learner:
        sweeps = count(1)

        def tick() -> None:
            done = f"sweep {next(sweeps)}"
            report_progress(
                f"LDA: {purpose}, {done}" if purpose else f"LDA: {done} of at most {self.max_iter}"
            )

        return Learner(self.alpha, self.eta, self.max_iter, self.tol, rng, self.n_jobs, tick)


def in_real_words(model: LDA, texts: Input) -> LDA:
    """Make a fitted model show its stems as these texts write them, from now on."""
    return model._update(lambda state: state.worded(texts, model.n_jobs))
