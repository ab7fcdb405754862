"""Latent Dirichlet allocation."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, Literal, Self

import numpy as np
from scipy.sparse import csr_array

from termspace.counts.lexicon import Lexicon
from termspace.counts.totals import Totals, merge
from termspace.engine.lda.learning import Learner, TopicCounts
from termspace.engine.lda.scores import completion, npmi
from termspace.engine.lda.shares import topic_shares
from termspace.engine.strings.ordering import sorted_order
from termspace.models.base.model import Input
from termspace.models.base.vocabulary import Vocabulary
from termspace.models.topics.topical import TopicalModel
from termspace.support.arrays import Doubles, Floats, Int64s
from termspace.support.checks import check_flag, check_number, check_seed, check_whole
from termspace.support.ranking import Explanation, heaviest
from termspace.text.analyzer import Analyzer

MOST_TOPICS = 3000
_USUAL_TOPICS = 20


class LDA(TopicalModel):
    """TopicCounts as distributions over terms, and each text as its shares of them (Blei, Ng and Jordan, 2003).

    Parameters
    ----------
    n_topics : the number of topics. They are numbered from about the largest to the smallest.
    alpha, eta : the Dirichlet priors of a text's shares and of a topic's terms. None learns them.
    max_iter : the most sweeps of the sampler over the tokens.
    tol : it has converged when a sweep changes the log-likelihood per token by less. 0 never stops early.
    progress : show a bar on standard error.
    min_df : "auto" drops the terms of under 5 texts, or 2, if there are enough others. Or as in `BagOfWords`.
    max_df : "auto" drops function words, and terms of over half the texts. Or as in `BagOfWords`.

    Attributes
    ----------
    components_ : topics × terms, each row summing to 1.
    n_iter_, converged_ : the sweeps of the last fit, and whether it stopped by `tol`.
    """

    _floors = (5, 2)
    #: The unpruned totals of all the texts so far. A file of a pruned model lacks them.
    _seen: Totals | None = None
    _topics: TopicCounts
    n_iter_: int
    converged_: bool

    def __init__(
        self,
        analyzer: Analyzer | str | None = None,
        *,
        n_topics: int = _USUAL_TOPICS,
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
        super().__init__(analyzer, min_df, max_df, max_features, vocabulary, n_jobs)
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
        _ = self.vocabulary_
        return self._topics.alpha

    @property
    def eta_(self) -> float:
        """The prior of a topic's terms."""
        _ = self.vocabulary_
        return self._topics.eta

    @property
    def topic_sizes_(self) -> Doubles:
        """Each topic's share of the tokens that the model has learned from."""
        _ = self.vocabulary_
        sizes: Doubles = self._topics.counts.sum(axis=0, dtype=np.float64)
        return sizes / float(sizes.sum())

    def top_terms(self, n: int = 10) -> dict[int, Explanation]:
        """The likeliest of the terms that each topic holds, with their probabilities."""
        return {
            topic: self._named(terms, self._table[:, topic]) for topic, terms in enumerate(self._leaders(n))
        }

    def typical_texts(self, texts: Input, n: int = 3) -> dict[int, list[tuple[int, float]]]:
        """The texts with the most of each topic, as (position in `texts`, share). Repeats count once."""
        counts = self._counts(texts)
        shares = self._shares(counts)
        _, first = np.unique(shares.view(f"V{shares.itemsize * self._width}").ravel(), return_index=True)
        rows = np.sort(first[np.diff(counts.indptr)[first] > 0])
        return {
            topic: [(int(row), float(shares[row, topic])) for row in rows[heaviest(shares[rows, topic], n)]]
            for topic in range(self._width)
        }

    def coherence(self, texts: Input, n: int = 10) -> Doubles:
        """The NPMI of each topic's top n terms in these texts: from −1, never together, to 1, never apart."""
        leaders, counts = self._leaders(check_whole("n", n, least=2)), self._counts(texts)
        if not counts.nnz:
            raise ValueError("These texts hold none of the model's terms, so they cannot show its coherence.")
        return npmi(counts, leaders)

    def perplexity(self, texts: Input) -> float:
        """Per word, of half of each text given its other half. Lower is better. For held-out texts."""
        parts = self.vocabulary_.map(
            lambda counts: completion(counts, self._table, self.alpha_), texts, None, self.n_jobs
        )
        log_probability, tokens = np.sum([(0, 0), *parts], axis=0)
        if not tokens:
            raise ValueError("These texts hold too few of the model's terms to have a perplexity.")
        return float(np.exp(-log_probability / tokens))

    def score(self, texts: Input, y: Any = None) -> float:
        """The log-probability per word that is behind `perplexity`, for scikit-learn's searches."""
        return float(-np.log(self.perplexity(texts)))

    def to_pyldavis(self, texts: Input) -> dict[str, Any]:
        """The arguments of `pyLDAvis.prepare`."""
        counts = self._counts(texts)
        return {
            "topic_term_dists": self.components_.astype(np.float64),
            "doc_topic_dists": self._shares(counts).astype(np.float64),
            "doc_lengths": counts.sum(axis=1),
            "vocab": self.terms_,
            "term_frequency": counts.sum(axis=0),
        }

    def partial_fit(self, texts: Input, y: Any = None) -> Self:
        """Learn from more texts. TopicCounts keep their numbers, and terms may be renumbered."""
        self._check_options()
        known = self._vocabulary
        seen = self._seen if self.vocabulary is None or known is None else known.totals
        if known is not None and seen is None:
            raise ValueError(
                "This model cannot learn new terms: it was pruned, and its file does not hold the totals of "
                "those that it dropped. To go on with the terms it has, set_params(vocabulary=model.terms_)."
            )
        if known is not None and self._width != self.n_topics:
            raise ValueError(f"This model has {self._width} topics, not n_topics={self.n_topics}. Call fit.")
        analyzer, counted = self._count_more(
            texts,
            None if known is None else known.analyzer,
            seen.lexicon if seen else Lexicon(),
            keep_rows=True,
        )
        if not len(counted.totals):
            return self
        parts = [counted.totals] if seen is None else [counted.totals, seen.take(sorted_order(seen.terms))]
        totals, (places, *_) = merge(parts)
        kept, columns = self._choose_terms(analyzer, totals)
        counts = counted.matrix(places if columns is None else columns[places], len(kept), None, self.n_jobs)
        if counts.nnz:
            self._learn(Vocabulary(analyzer, kept), counts, known)
        self._seen = totals if self._has_state() else None
        return self

    def _check_options(self) -> None:
        if check_whole("n_topics", self.n_topics) > MOST_TOPICS:
            raise ValueError(f"n_topics={self.n_topics} is more than the limit of {MOST_TOPICS:,}.")
        for name, prior in (("alpha", self.alpha), ("eta", self.eta)):
            if prior is not None:
                check_number(name, prior, 1e-6, 1e6)
        check_number("tol", self.tol, 0, np.inf)
        check_whole("max_iter", self.max_iter)
        check_flag("progress", self.progress)
        check_seed(self.random_state)

    def _fit(self, texts: Input, y: Any, *, transform: bool) -> Floats | None:
        self._check_options()
        analyzer, counted = self._count(texts)
        kept, columns = self._choose_terms(analyzer, counted.totals)
        counts = counted.matrix(columns, len(kept), None, self.n_jobs)
        if not counts.nnz:
            raise ValueError("These texts hold no term of the vocabulary, so there is nothing to learn.")
        # The default is no request, and so works on any data. Its surplus topics stay about empty.
        if self.n_topics > min(counts.shape) and self.n_topics != _USUAL_TOPICS:
            raise ValueError(
                f"n_topics={self.n_topics} is more than the data has: these {kept.n_texts:,} texts and "
                f"{len(kept):,} terms have at most {min(counts.shape):,}. Lower n_topics."
            )
        self._learn(Vocabulary(analyzer, kept), counts, None)
        self._seen = counted.totals
        return self._shares(counts) if transform else None

    def _learn(self, vocabulary: Vocabulary, counts: csr_array, known: Vocabulary | None) -> None:
        """Learn topics over `vocabulary`, on top of the present ones if their terms are given as `known`."""
        earlier = np.zeros((len(vocabulary), self.n_topics), np.float32)
        if known is not None:
            rows = known.find(vocabulary.totals.terms)
            earlier[rows >= 0] = self._topics.counts[rows[rows >= 0]]
        seed = check_seed(self.random_state)
        rng = np.random.default_rng(None if seed is None else [seed, vocabulary.totals.n_texts])
        with _bar(self.max_iter, shown=self.progress) as tick:
            learner = Learner(self.alpha, self.eta, self.max_iter, self.tol, rng, self.n_jobs, tick)
            topics = learner.learn(counts, earlier)
        if known is not None and self.alpha is None:
            # A batch moves the prior by its share of all the tokens.
            share = counts.sum() / topics.counts.sum(dtype=np.float64)
            topics = topics._replace(alpha=share * topics.alpha + (1 - share) * self.alpha_)
        self.n_iter_, self.converged_ = learner.sweeps, learner.converged
        self._adopt(vocabulary, topics)

    def _adopt(self, vocabulary: Vocabulary, topics: TopicCounts) -> None:
        table = topics.counts + np.float32(topics.eta)
        table /= table.sum(axis=0, dtype=np.float64).astype(np.float32)
        self._topics, self._table, self._vocabulary = topics, table, vocabulary

    def _leaders(self, n: int) -> list[Int64s]:
        tops = (heaviest(weights, n) for weights in self.components_)
        return [terms[self._topics.counts[terms, topic] > 0] for topic, terms in enumerate(tops)]

    def _counts(self, texts: Input) -> csr_array:
        return self.vocabulary_.matrix(texts, None, self.n_jobs)

    def _shares(self, counts: csr_array) -> Floats:
        return topic_shares(counts, self._table, self.alpha_, self.n_jobs)

    def _transform(self, texts: Input) -> Floats:
        return self._shares(self._counts(texts))

    def _state(self) -> dict[str, Any]:
        return {
            "vocabulary": self.vocabulary_.to_state(),
            "topics": self._topics._asdict(),
            "whole": self._seen is not None
            and len(self._seen) == len(self.vocabulary_)
            and self.vocabulary is None,
            "n_iter": self.n_iter_,
            "converged": self.converged_,
        }

    def _restore(self, state: dict[str, Any]) -> None:
        vocabulary, topics = Vocabulary.from_state(state["vocabulary"]), TopicCounts(**state["topics"])
        if topics.counts.shape != (len(vocabulary), *topics.alpha.shape) or topics.alpha.ndim != 1:
            raise ValueError("its terms, topics and priors differ in number")
        self._adopt(vocabulary, topics)
        self._seen = vocabulary.totals if state["whole"] else None
        self.n_iter_, self.converged_ = state["n_iter"], state["converged"]


@contextmanager
def _bar(sweeps: int, *, shown: bool) -> Iterator[Callable[[], object]]:
    """Yield what to call after each sweep."""
    if not shown:
        yield lambda: None
        return
    from tqdm import tqdm

    with tqdm(total=sweeps, desc="LDA", unit=" sweeps") as bar:
        yield bar.update
        bar.total = bar.n  # It ends full when it converges early.
