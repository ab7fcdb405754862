"""Learning topics: how long to sample, under which priors, and what to keep."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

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


def _count_histograms(chain: Chain) -> tuple[CountHistogram, CountHistogram]:
    """Texts as counts of topics, and topics as counts of terms."""
    by_text, by_term = chain.by_text.ravel(), chain.by_term.ravel()
    used = np.flatnonzero(by_text > 0)
    return (
        CountHistogram(by_text[used], used % len(chain.totals), 1, chain.lengths),
        CountHistogram(by_term[by_term > 1e-3], 0, len(chain.by_term), chain.totals),
    )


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

    def learn(self, counts: Any, earlier: Floats) -> TopicCounts:
        """Add a CSR matrix of counts to the `earlier` terms × topics."""
        n_topics, fresh = earlier.shape[1], not earlier.any()
        spare = max(6, 2 + n_topics * 2 // 5)
        explored = np.zeros((len(earlier), n_topics + spare), np.float32) if fresh else earlier
        chain = Chain(counts, explored, self.rng, self.n_jobs)
        samples = min(_SAMPLES, 1 + self.max_sweeps // 10)
        self._converge(chain, self.max_sweeps // 2, settle=False)
        if fresh:
            chain.keep(_most_needed(counts, chain.by_term[:, : chain.n_topics], n_topics))
        alpha, eta = self._converge(chain, self.max_sweeps - samples, settle=True)
        summed = np.zeros_like(earlier)
        for _ in range(samples):
            self._sweep(chain, alpha, eta)
            chain.count_terms(summed)
        return TopicCounts(earlier + summed / np.float32(samples), alpha, eta)

    def _sweep(self, chain: Chain, alpha: Doubles, eta: float) -> None:
        chain.sweep(alpha, eta)
        self.sweeps += 1
        self.on_sweep()

    def _converge(self, chain: Chain, last_sweep: int, *, settle: bool) -> tuple[Doubles, float]:
        """Sweep until two checks in a row find the likelihood and the priors stable. Return the priors."""
        alpha = np.full(chain.n_topics, self.alpha or _FIRST_ALPHA)
        eta = np.array([(settle and self.eta) or _LOOSE_ETA])
        tokens = chain.lengths.sum()
        stride = 5 if settle else 10  # Sweeps between two checks for convergence.
        least_change = max(self.tolerance * stride * tokens, 2 * tokens**0.5)  # Less is sampling noise.
        before, stalls = -np.inf, 0
        while self.sweeps < last_sweep and stalls < 2:
            for _ in range(min(stride, last_sweep - self.sweeps)):
                self._sweep(chain, alpha, eta[0])
            texts, topics = _count_histograms(chain)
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
