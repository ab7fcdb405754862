"""Learning topics: how long to sample, under which priors, and what to keep."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import numpy as np

from termspace.engine.lda.dirichlet import CountHistogram
from termspace.engine.lda.gibbs import Chain
from termspace.engine.lda.scores import npmi
from termspace.support.arrays import Doubles, Floats, Int64s

_SAMPLES = 20
_LOOSE_ETA = 0.1
_FIRST_ALPHA = 0.05
_USUAL_PRIOR = 0.1
_COHERENCE_WEIGHT = 7  # 0.1 of NPMI counts as much as twice the size.
_MERELY_RELATED = 0.6  # Distinct topics share up to about this; two halves of one topic share more.


class TopicCounts(NamedTuple):
    """Terms × topics of counts, and the priors of texts (`alpha`) and of topics (`eta`)."""

    counts: Floats
    alpha: Doubles
    eta: float

    def probabilities(self) -> Floats:
        """Terms × topics, each column summing to 1."""
        table = self.counts + np.float32(self.eta)
        table /= table.sum(axis=0, dtype=np.float64).astype(np.float32)
        return table


def text_histogram(chain: Chain) -> CountHistogram:
    """Texts as counts of topics."""
    by_text = chain.by_text.ravel()
    used = np.flatnonzero(by_text > 0)
    return CountHistogram(by_text[used], used % len(chain.totals), 1, chain.lengths)


def term_histogram(by_term: Floats, totals: Doubles) -> CountHistogram:
    """Topics as counts of terms."""
    return CountHistogram(by_term[by_term > 1e-3], 0, len(by_term), totals)


def _most_needed(counts: Any, by_term: Floats, count: int) -> Int64s:
    """Drop topics that are small, incoherent or like another. Return the `count` left, largest first."""
    sizes = by_term.sum(axis=0, dtype=np.float64)
    roots = np.sqrt(by_term / np.maximum(sizes, 1))
    likeness = (roots.T @ roots).round(6)  # Bhattacharyya's; rounded, since BLAS threads move the last bits.
    np.fill_diagonal(likeness, 0)
    worth = np.exp(
        _COHERENCE_WEIGHT * npmi(counts, [np.argsort(-terms, kind="stable")[:10] for terms in by_term.T])
    )
    kept = np.ones(len(sizes), np.bool_)
    for _ in range(len(sizes) - count):
        loss = worth * sizes * (1 - likeness.max(axis=1).clip(_MERELY_RELATED)) ** 2
        dropped = np.where(kept, loss, np.inf).argmin()
        sizes[likeness[dropped].argmax()] += sizes[dropped] * likeness[dropped].max()
        kept[dropped], likeness[:, dropped] = False, 0
    return np.argsort(np.where(kept, -sizes, 1), kind="stable")[:count]


class Sampler(Protocol):
    """The topics of all the tokens, in one chain or in several."""

    @property
    def by_term(self) -> Floats:
        """Terms × topics of counts."""

    @property
    def n_tokens(self) -> int: ...

    def run(self, sweeps: int, alpha: Doubles, eta: float) -> tuple[CountHistogram, CountHistogram]:
        """Sweep, and return the histograms of the texts and of the topics."""

    def average(self, sweeps: int, alpha: Doubles, eta: float) -> Floats:
        """The mean terms × topics of some last sweeps."""

    def keep(self, topics: Int64s) -> None:
        """Drop all other topics."""


@dataclass(frozen=True)
class OneChain:
    chain: Chain
    on_sweep: Callable[[], object] = int

    @property
    def by_term(self) -> Floats:
        return self.chain.by_term[:, : self.chain.n_topics]

    @property
    def n_tokens(self) -> int:
        return int(self.chain.lengths.sum())

    def run(self, sweeps: int, alpha: Doubles, eta: float) -> tuple[CountHistogram, CountHistogram]:
        for _ in range(sweeps):
            self.chain.sweep(alpha, eta)
            self.on_sweep()
        return text_histogram(self.chain), term_histogram(self.chain.by_term, self.chain.totals)

    def average(self, sweeps: int, alpha: Doubles, eta: float) -> Floats:
        summed = np.zeros(self.by_term.shape, np.float32)
        for _ in range(sweeps):
            self.chain.sweep(alpha, eta)
            self.on_sweep()
            self.chain.count_terms(summed)
        return summed / np.float32(sweeps)

    def keep(self, topics: Int64s) -> None:
        self.chain.keep(topics)


@dataclass
class Learner:
    """One run of the sampler. A prior that is None is learned.

    It explores under a loose prior, which lets terms move between topics, and with spare topics, since a
    theme that finds none free at the start seldom gets one later. Then it drops the spares and settles the
    priors. Last, it averages some sweeps, which takes out the sampler's noise.
    """

    alpha: float | None
    eta: float | None
    max_sweeps: int
    #: A stage ends when a sweep adds less than this to the log-likelihood per token.
    tolerance: float
    rng: np.random.Generator
    n_jobs: int | None
    on_sweep: Callable[[], object]
    sweeps: int = 0
    converged: bool = False

    def learn(
        self, counts: Any, earlier: Floats, widen: Callable[[TopicCounts], Sampler] | None = None
    ) -> TopicCounts:
        """Add a CSR matrix of counts to the `earlier` terms × topics.

        If the counts are a sample, `widen` makes a sampler of all the tokens from the sample's topics. It gets
        the spares too, since a sample is too little to tell which topics are needed.
        """
        n_topics, fresh = earlier.shape[1], not earlier.any()
        spare = max(6, 2 + n_topics * 2 // 5)
        explored = np.zeros((len(earlier), n_topics + spare), np.float32) if fresh else earlier
        sampler: Sampler = OneChain(Chain(counts, explored, self.rng, self.n_jobs), self.on_sweep)
        priors = self._explore(sampler)
        if widen:
            topics = TopicCounts(sampler.by_term, *priors)
            del sampler  # Its tokens need not stay in memory beside a part's.
            self.sweeps, sampler = 0, widen(topics)
            self._explore(sampler)
        if fresh:
            sampler.keep(_most_needed(counts, sampler.by_term, n_topics))
        sampled = self._settle(sampler)
        return sampled._replace(counts=earlier + sampled.counts)

    def _explore(self, sampler: Sampler) -> tuple[Doubles, float]:
        return self._converge(sampler, self.max_sweeps // 2, settle=False)

    def _settle(self, sampler: Sampler) -> TopicCounts:
        samples = min(_SAMPLES, 1 + self.max_sweeps // 10)
        alpha, eta = self._converge(sampler, self.max_sweeps - samples, settle=True)
        self.sweeps += samples
        return TopicCounts(sampler.average(samples, alpha, eta), alpha, eta)

    def _converge(self, sampler: Sampler, last_sweep: int, *, settle: bool) -> tuple[Doubles, float]:
        """Sweep until two checks in a row find the likelihood and the priors stable. Return the priors."""
        alpha = np.full(sampler.by_term.shape[1], self.alpha or _FIRST_ALPHA)
        eta = np.array([(settle and self.eta) or _LOOSE_ETA])
        tokens = sampler.n_tokens
        stride = 5 if settle else 10  # Sweeps between two checks for convergence.
        least_change = max(self.tolerance * stride * tokens, 2 * tokens**0.5)  # Less is sampling noise.
        before, stalls = -np.inf, 0
        while self.sweeps < last_sweep and stalls < 2:
            texts, topics = sampler.run(sweeps := min(stride, last_sweep - self.sweeps), alpha, eta[0])
            self.sweeps += sweeps
            spread = alpha.sum()
            if settle and self.alpha is None:
                alpha = texts.better_prior(alpha, _USUAL_PRIOR)
            if settle and self.eta is None:
                eta = topics.better_prior(eta, _USUAL_PRIOR)
            likelihood = texts.log_likelihood(alpha) + topics.log_likelihood(eta)
            still = abs(likelihood - before) < least_change and abs(alpha.sum() / spread - 1) < 0.07
            stalls = stalls + 1 if self.tolerance and still else 0
            before = likelihood
        self.converged = stalls == 2
        return alpha, float(eta[0])
