"""LDA on more tokens than memory holds: topics are found in a sample, and then refined on all the texts.

Each part has a chain of its own. In a round it sweeps a few times against the counts that the others had after the
last round, and then the counts are added up (Newman, Asuncion, Smyth and Welling, 2009). Chains that started at
random would number their topics differently; the sample's topics give them a common start.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from termspace.counts.totals import Totals
from termspace.engine.lda.dirichlet import CountHistogram
from termspace.engine.lda.gibbs import Chain
from termspace.engine.lda.learning import OneChain, TopicCounts, term_histogram, text_histogram
from termspace.engine.sparse.vectors import stacked
from termspace.support.arrays import Doubles, Floats, Int64s
from termspace.support.parts import Parts

#: The size of the sample. A text takes the room of a few tokens.
SAMPLE_TOKENS, _TOKENS_PER_TEXT = 16_000_000, 4
#: A part's tokens get their first topics from so many sweeps in which the sample's topics are held still.
_FIRST_SWEEPS = 10
#: Against counts so many times their size, a part's own hardly move the topics.
_HOLDING = 1024
#: The most sweeps of a round. In a longer one the parts' topics drift apart, and their sum is blurred.
_ROUND_SWEEPS = 3


class _Shelved(NamedTuple):
    """A chain between two rounds."""

    chain: Chain
    texts: CountHistogram


def first_sample(counts: Parts[csr_array], totals: Totals, rng: np.random.Generator) -> csr_array:
    """All the rows if they fit in memory, as a single part does. Else the same share of each part."""
    share = SAMPLE_TOKENS / (totals.counts.sum() + _TOKENS_PER_TEXT * totals.n_texts)
    if share >= 1 or len(counts) == 1:
        return stacked(list(counts.collect(lambda part: part)))

    def draw(pair: tuple[csr_array, int]) -> csr_array:
        part, seed = pair
        rows = np.random.default_rng(seed).permutation(part.shape[0])
        return part[np.sort(rows[: int(np.ceil(share * len(rows)))])]

    return stacked(list(counts.zip(_seeds(rng, len(counts))).collect(draw)))


class SplitChains:
    """A `Sampler` with a chain for each part of the counts, which starts from the `topics` of a sample."""

    def __init__(
        self,
        counts: Parts[csr_array],
        topics: TopicCounts,
        rng: np.random.Generator,
        on_sweep: Callable[[], object],
    ) -> None:
        self._rng, self._on_sweep, n_jobs = rng, on_sweep, counts.n_jobs

        def start(pair: tuple[csr_array, int]) -> _Shelved:
            chain = Chain(pair[0], topics.counts * _HOLDING, np.random.default_rng(pair[1]), n_jobs)
            return _swept(chain, _FIRST_SWEEPS, topics.alpha, topics.eta * _HOLDING)

        self._take(counts.zip(_seeds(rng, len(counts))).map(start), topics.counts.shape)
        self.n_tokens = int(self.by_term.sum(dtype=np.float64))

    def run(self, sweeps: int, alpha: Doubles, eta: float) -> tuple[CountHistogram, CountHistogram]:
        for done in range(0, sweeps, _ROUND_SWEEPS):
            some = min(_ROUND_SWEEPS, sweeps - done)
            self._change(partial(_swept, sweeps=some, alpha=alpha, eta=eta), self.by_term.shape[1])
            self._report(some)
        return self._texts, term_histogram(self.by_term, self.by_term.sum(axis=0, dtype=np.float64))

    def keep(self, topics: Int64s) -> None:
        def kept(chain: Chain) -> _Shelved:
            chain.keep(topics)
            return _shelved(chain)

        self._change(kept, len(topics))

    def average(self, sweeps: int, alpha: Doubles, eta: float) -> Floats:
        seeded, resume = self._next_round()
        mean = seeded.total(lambda pair: OneChain(resume(pair)).average(sweeps, alpha, eta))
        self._report(sweeps)
        return mean

    def _next_round(self) -> tuple[Parts[tuple[_Shelved, int]], Callable[[tuple[_Shelved, int]], Chain]]:
        by_term, seeded = self.by_term, self._chains.zip(_seeds(self._rng, len(self._chains)))
        return seeded, lambda pair: pair[0].chain.resumed(by_term, np.random.default_rng(pair[1]))

    def _change(self, work: Callable[[Chain], _Shelved], n_topics: int) -> None:
        seeded, resume = self._next_round()
        self._take(seeded.map(lambda pair: work(resume(pair))), (len(self.by_term), n_topics))

    def _take(self, chains: Parts[_Shelved], shape: tuple[int, ...]) -> None:
        """Take these chains as the present ones, and add up their counts."""

        def counted(part: _Shelved) -> tuple[Floats, CountHistogram]:
            part.chain.count_terms(by_term := np.zeros(shape, np.float32))
            return by_term, part.texts

        self._chains = chains
        self.by_term, self._texts = chains.total(counted, lambda a, b: (a[0] + b[0], a[1] + b[1]))

    def _report(self, sweeps: int) -> None:
        for _ in range(sweeps):
            self._on_sweep()


def _swept(chain: Chain, sweeps: int, alpha: Doubles, eta: float) -> _Shelved:
    for _ in range(sweeps):
        chain.sweep(alpha, eta)
    return _shelved(chain)


def _shelved(chain: Chain) -> _Shelved:
    texts = text_histogram(chain)
    chain.put_away()
    return _Shelved(chain, texts)


def _seeds(rng: np.random.Generator, count: int) -> list[int]:
    return rng.integers(1 << 63, size=count).tolist()  # type: ignore[no-any-return]
