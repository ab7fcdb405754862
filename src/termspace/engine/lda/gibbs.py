"""Collapsed Gibbs sampling for LDA (Griffiths and Steyvers, 2004).

Texts and terms are each cut into groups, which puts every token in one cell of a grid. The cells of a
diagonal share no text and no term, so threads sample them side by side (Yan, Xu and Qi, 2009). The grid
and the random numbers follow from the data and the seed, never from the number of threads.
"""

import copy
from itertools import chain, pairwise
from typing import Any, NamedTuple

import numpy as np

from termspace.engine.runtime.compiler import kernel, step, vector_kernel
from termspace.engine.runtime.intrinsics import prefetch
from termspace.engine.runtime.simd import LANES, aligned_zeros
from termspace.engine.runtime.threads import map_threads
from termspace.support.arrays import Array, Doubles, Floats, Ids, Int64s

MAX_TOPICS = 4096  # A topic's number is stored in the low bits of its weight.
_NOISE_BITS = 16
_STRANDS = 16
_PADDING = 8  # The topics are padded to a multiple of this, so that the SIMD loop has no remainder.


class Cell(NamedTuple):
    """Tokens: the text, the term and the present topic of each."""

    texts: Ids
    terms: Ids
    topics: Ids


@step
def _shift(
    cell: Cell, start: int, stop: int, by_text: Floats, by_term: Floats, totals: Doubles, by: int
) -> None:
    for token in range(np.uint64(start), np.uint64(stop)):
        topic = np.uint64(cell.topics[token])
        by_text[np.uint64(cell.texts[token]), topic] += np.float32(by)
        by_term[np.uint64(cell.terms[token]), topic] += np.float32(by)
        totals[topic] += by


@vector_kernel
def _resample(
    cell: Cell,
    by_text: Floats,
    by_term: Floats,
    totals: Doubles,
    alpha: Floats,
    eta: np.float32,
    noise: Floats,
    state: np.uint64,
) -> None:
    """Take a few tokens out of the counts, draw a new topic for each, and put them back.

    The largest of weight / Exponential(1) is a draw in proportion to the weights. Unlike a search of
    running sums it has no branch, so all topics go through SIMD at once. Positive floats order as their
    bits do, which makes it one integer maximum.
    """
    tokens = len(cell.topics)
    at_once = min(_STRANDS, 1 + tokens // 1000)  # Taking many tokens out at once biases a small corpus.
    scale = np.empty_like(alpha)
    for start in range(0, tokens, at_once):
        stop = min(start + at_once, tokens)
        _shift(cell, start, stop, by_text, by_term, totals, -1)
        for topic in range(len(scale)):
            scale[topic] = np.float32(1) / np.float32(totals[topic])
        state = state * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)  # Knuth's MMIX
        window = state >> np.uint64(64 - _NOISE_BITS)
        for token in range(np.uint64(start), np.uint64(stop)):
            text, term = np.uint64(cell.texts[token]), np.uint64(cell.terms[token])
            window += np.uint64(1)
            coming = cell.terms[min(token + np.uint64(_STRANDS), np.uint64(tokens - 1))]
            for line in range(0, len(alpha), LANES):
                prefetch(by_term, coming * len(alpha) + line)
            best = np.int32(0)
            for k in range(np.uint64(len(alpha))):
                weight = (by_text[text, k] + alpha[k]) * (by_term[term, k] + eta) * scale[k]
                bits = np.float32(weight * noise[window + k]).view(np.int32)
                best = max(best, np.int32(bits & np.int32(-MAX_TOPICS) | np.int32(k)))
            cell.topics[token] = best & (MAX_TOPICS - 1)
        _shift(cell, start, stop, by_text, by_term, totals, 1)


@kernel
def _tally(rows: Ids, topics: Ids, counts: Floats) -> None:
    for token in range(len(rows)):
        counts[np.uint64(rows[token]), np.uint64(topics[token])] += np.float32(1)


def _noise(size: int, rng: np.random.Generator) -> Floats:
    """Even quantiles of 1 / Exponential(1), shuffled. A window of them costs far less than fresh draws."""
    return rng.permutation(-1 / np.log((np.arange(size) + 0.5) / size)).astype(np.float32)


def _grid_side(tokens: int) -> int:
    """A power of two that leaves each cell enough work to be worth a thread."""
    if tokens < 150_000:
        return 1
    return 1 << max(1, int(np.log2(tokens / 100_000) / 2))


def _even_groups(sizes: Array, count: int) -> Array:
    """The group of each item, for `count` runs of about the same total size."""
    before = np.cumsum(sizes) - sizes
    return np.asarray(np.minimum(before * count // max(1, sizes.sum()), count - 1), np.uint8)


def _interleaved(tokens: Array) -> Array:
    """Interleave tokens of distant texts, so that consecutive draws have no data dependency."""
    order = np.arange(len(tokens) + -len(tokens) % _STRANDS).reshape(_STRANDS, -1).T.ravel()
    dealt: Array = tokens[order[order < len(tokens)]]
    return dealt


def _diagonals(counts: Any, lengths: Int64s, n_topics: int, rng: np.random.Generator) -> list[list[Cell]]:
    """Spread the tokens over the grid, each with a topic at random."""
    counts = counts if counts.has_sorted_indices else counts.sorted_indices()  # For repeatable results.
    side = _grid_side(lengths.sum())
    term_groups = _even_groups(counts.sum(axis=0), side)
    text_cuts = np.searchsorted(_even_groups(lengths, side), np.arange(side + 1))
    diagonals: list[list[Cell]] = [[] for _ in range(side)]
    for row, (start, stop) in enumerate(pairwise(text_cuts)):
        entries = slice(counts.indptr[start], counts.indptr[stop])
        texts = np.repeat(np.arange(start, stop, dtype=np.int32), lengths[start:stop])
        terms = np.repeat(counts.indices[entries].astype(np.int32), counts.data[entries])
        columns = term_groups[terms]
        for column in range(side):
            tokens = _interleaved(np.flatnonzero(columns == column))
            topics = rng.integers(n_topics, size=len(tokens), dtype=np.int32)
            diagonals[(column - row) % side].append(Cell(texts[tokens], terms[tokens], topics))
    return diagonals


class Chain:
    """A topic for every token of a CSR matrix of counts, and the tables that follow from them.

    `earlier` is terms × topics: the counts of texts seen before, which enter every draw and are not resampled.
    """

    def __init__(self, counts: Any, earlier: Array, rng: np.random.Generator, n_jobs: int | None) -> None:
        self.rng, self.n_jobs = rng, n_jobs
        self.lengths = counts.sum(axis=1)
        self.diagonals = _diagonals(counts, self.lengths, earlier.shape[1], rng)
        self.noise = _noise((1 << _NOISE_BITS) + _STRANDS + MAX_TOPICS, rng)
        self._count(earlier)

    def _count(self, earlier: Array) -> None:
        self.n_topics = earlier.shape[1]
        width = self.n_topics + -self.n_topics % _PADDING
        self.by_text, self.by_term = (aligned_zeros(len(rows), width) for rows in (self.lengths, earlier))
        for cell in chain.from_iterable(self.diagonals):
            _tally(cell.texts, cell.topics, self.by_text)
        self.count_terms(self.by_term)
        self.by_term[:, : self.n_topics] += earlier
        self.totals = self.by_term.sum(axis=0, dtype=np.float64)

    def put_away(self) -> None:
        """Free the tables, which follow from the tokens' topics."""
        self.by_text = self.by_term = np.zeros((0, 0), np.float32)

    def resumed(self, everyones: Floats, rng: np.random.Generator) -> "Chain":
        """A copy that goes on beside other chains. `everyones` is terms × topics of them all, and of this one."""
        twin, own = copy.copy(self), np.zeros_like(everyones)
        twin.diagonals = [
            [cell._replace(topics=cell.topics.copy()) for cell in cells] for cells in self.diagonals
        ]
        twin.rng = rng
        self.count_terms(own)
        twin._count(everyones - own)
        return twin

    def keep(self, topics: Int64s) -> None:
        """Keep these topics, and reassign the others' tokens at random. `earlier` must be empty."""
        numbers = np.full(self.n_topics, -1)
        numbers[topics] = np.arange(len(topics))
        for cell in chain.from_iterable(self.diagonals):
            kept = numbers[cell.topics]
            cell.topics[:] = np.where(kept >= 0, kept, self.rng.integers(len(topics), size=len(kept)))
        self._count(np.zeros((len(self.by_term), len(topics)), np.float32))

    def count_terms(self, table: Floats) -> None:
        """Add one to `table[term, topic]` for each token."""
        for cell in chain.from_iterable(self.diagonals):
            _tally(cell.terms, cell.topics, table)

    def sweep(self, alpha: Doubles, eta: float) -> None:
        """Draw every token's topic anew, under the priors of texts (`alpha`) and of topics (`eta`)."""
        width = len(self.totals)
        padded = np.zeros(width, np.float32)  # With no prior and no count, a padding topic never wins.
        padded[: self.n_topics] = alpha

        def resample(job: tuple[Cell, np.uint64]) -> Doubles:
            cell, state = job
            before: Doubles = self.totals + eta * len(self.by_term)
            after = before.copy()
            _resample(cell, self.by_text, self.by_term, after, padded, np.float32(eta), self.noise, state)
            return np.asarray(np.rint(after - before))

        for cells in self.diagonals:
            jobs = zip(cells, self.rng.integers(1 << 64, size=len(cells), dtype=np.uint64), strict=True)
            self.totals += sum(map_threads(resample, jobs, self.n_jobs))
