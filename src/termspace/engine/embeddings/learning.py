"""The passes over a corpus that learn word vectors, from neighbours or from whole texts.

Each step works on a random sample of the corpus whose size has a bound. So memory follows the vocabulary, and
texts that come sorted by theme do not pull the vectors towards the last theme.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice, pairwise
from typing import Any, NamedTuple

import numpy as np

from termspace.engine.embeddings.cooccurrence import ppmi, smoothed
from termspace.engine.embeddings.pairs import keep_chances, subsample, text_pairs, window_pairs
from termspace.engine.embeddings.replicas import Moves, number_of_copies, rate_factor
from termspace.engine.embeddings.skipgram import Trainer, new_table
from termspace.engine.embeddings.stream import END, WordStream
from termspace.engine.linalg.products import sparse_times_dense
from termspace.engine.linalg.svd import truncated_svd
from termspace.engine.sparse.vectors import normalize_rows
from termspace.support.arrays import Doubles, Floats, Ids, Int64s
from termspace.support.errors import Option, OptionError
from termspace.support.progress import report_progress

#: The start is computed from a sample of the corpus of at most so many words, times the window.
_MOST_COUNTED = 5 << 24
_MOST_CONTEXTS = 30_000
#: The weight of the start in the result. Skip-gram overfits rare words, and the SVD errs in other ways.
_START_WEIGHT = 0.5
#: A training step has at most so many words, times the window.
_STEP = 10 << 20
#: Between two merges a copy takes at least so many steps, and so many words (times the window) for each word
#: that it knows. Then copying and merging the vectors are a small part of its time.
_LEAST_TURN_STEPS, _TURN_PER_WORD = 2, 256
#: Texts are trained a section at a time, of about so many words or texts at most.
_SECTION_WORDS, _SECTION_TEXTS = 1 << 23, 1 << 18
#: The stream is shuffled in blocks of so many ids. A text ends early where it is cut by one.
_WINDOW_BLOCK, _TEXT_BLOCK = 1 << 12, 1 << 15
_SAMPLE_WORDS = 1 << 18
_IDS_PER_THREAD = 1 << 17


def centered(vectors: Floats) -> Floats:
    """Take the mean from each row and scale it to length 1, in place. Rows of zeros stay so."""
    used = np.asarray(vectors.any(axis=1, keepdims=True))
    mean = vectors.sum(axis=0, dtype=np.float64) / max(1, used.sum())
    np.subtract(vectors, mean.astype(np.float32), out=vectors, where=used)
    normalize_rows(vectors)
    return vectors


class _Neighbors(NamedTuple):
    """Skip-gram on words and their neighbours, with all that it needs on another machine."""

    window: int
    chances: Floats
    noise: Doubles
    negative: float
    n_jobs: int | None

    def step(self, table: Floats, ids: Ids, rates: Doubles, rng: np.random.Generator) -> None:
        """Train a table of inputs above outputs, in place, from the first of the `rates` to the second."""

        def pairs(part: Ids, seeds: Any) -> Ids:
            return window_pairs(subsample(part, self.chances, seeds[0]), self.window, seeds[1])

        inputs, outputs = np.split(table, 2)
        sources = [partial(pairs, part, _seeds(rng, 2)) for part in _parts(ids)]
        Trainer(inputs, outputs, self.noise, self.negative, rng, self.n_jobs).train(sources, *rates.tolist())


class _Step(NamedTuple):
    """A sample of the stream for each copy, and the first and the last learning rate."""

    samples: list[Int64s]
    rates: Doubles


@dataclass
class Learner:
    """Learns a vector for each word of a stream, whose ids must start with the commonest."""

    stream: WordStream
    dimensions: int
    epochs: int
    negative: float
    sample: float
    rate: float
    rng: np.random.Generator
    n_jobs: int | None

    def __post_init__(self) -> None:
        self._words, self._noise = len(self.stream.counts), smoothed(self.stream.counts)
        # The last is for the words that are left out.
        self._chances = np.append(keep_chances(self.stream.counts, self.sample), np.float32(0))

    def from_neighbors(self, window: int) -> Floats:
        """Word2vec: vectors of length 1, or 0 for a word that never has a neighbour."""
        samples = self.stream.deal(-(-self.stream.size * window // _MOST_COUNTED), _WINDOW_BLOCK, self.rng)
        start = self._factorize(samples[0], window)
        inputs, outputs = np.split(table := self._new_table(2 * self._words), 2)
        inputs[:], outputs[:] = start, start
        self._train_neighbors(table, window)
        _check_finite(inputs, self.rate)
        outputs[~inputs.any(axis=1)] = 0  # Such a word was only ever drawn as noise.
        inputs += outputs
        start *= np.float32(_START_WEIGHT / len(samples))
        start += centered(inputs)
        return np.ascontiguousarray(centered(start)[:, : self.dimensions])

    def from_texts(self) -> Floats:
        """PV-DBOW: the words' output vectors. Those of the texts are dropped after each section."""
        needed = max(self.stream.size // _SECTION_WORDS, self.stream.n_ends // _SECTION_TEXTS) + 1
        sections = self.stream.deal(needed, _TEXT_BLOCK, self.rng)
        outputs = self._new_table(self._words)

        def pairs(ids: Ids, first_text: int, seeds: Any) -> Ids:
            return text_pairs(subsample(ids, self._chances, seeds[0]), first_text)

        for number, spans in enumerate(sections):
            parts = _parts(self.stream.read(spans))
            firsts = np.cumsum([0, *(np.count_nonzero(part == END) for part in parts)]).tolist()
            texts = self._new_table(firsts.pop())
            noise = self.rng.random((len(texts), self.dimensions), np.float32)
            texts[:, : self.dimensions] = (noise - np.float32(0.5)) * np.float32(self.dimensions**-0.5)
            trainer = Trainer(texts, outputs, self._noise, self.negative, self.rng, self.n_jobs)
            for epoch, rates in enumerate(pairwise(np.linspace(self.rate, 0, self.epochs + 1).tolist())):
                done = (number + epoch / self.epochs) / len(sections)
                report_progress(f"Training text vectors: {done:.0%}")
                sources: list[Callable[[], Ids]] = [
                    partial(pairs, *piece, _seeds(self.rng, 1)) for piece in zip(parts, firsts, strict=True)
                ]
                trainer.train(sources, *rates)
        _check_finite(outputs, self.rate)
        return np.ascontiguousarray(outputs[:, : self.dimensions])

    def sample_texts(self) -> Ids:
        """The pairs of some texts at random, with none of their words skipped."""
        spans = self.stream.deal(self.stream.size // _SAMPLE_WORDS + 1, _WINDOW_BLOCK, self.rng)[0]
        return text_pairs(subsample(self.stream.read(spans), np.ceil(self._chances), np.uint64(0)), 0)

    def _train_neighbors(self, table: Floats, window: int) -> None:
        """Train in place. A large corpus is shared out among copies of the table, where its parts are."""
        turn = max(_LEAST_TURN_STEPS, -(-self._words * _TURN_PER_WORD // _STEP))
        copies = number_of_copies(self.epochs * self.stream.size * window // (turn * _STEP))
        n_jobs = self.n_jobs if copies == 1 else self.stream.parts.n_jobs
        neighbors = _Neighbors(window, self._chances, self._noise, self.negative, n_jobs)
        steps = self._steps(window, copies)
        if copies == 1:
            for step in steps:
                neighbors.step(table, self.stream.read(step.samples[0]), step.rates, self.rng)
        while taken := list(islice(steps, turn)):
            self._round(table, neighbors, taken)

    def _steps(self, window: int, copies: int) -> Iterator[_Step]:
        needed, rate = (
            copies * -(-self.stream.size * window // (copies * _STEP)),
            self.rate * rate_factor(copies),
        )
        for epoch in range(self.epochs):
            samples = self.stream.deal(needed, _WINDOW_BLOCK, self.rng)
            count = len(samples) // copies
            for step in range(count):
                done = (epoch * count + step + np.arange(2)) / (self.epochs * count)
                report_progress(f"Training word vectors: {done[0]:.0%}")
                yield _Step(samples[step * copies : (step + 1) * copies], rate * (1 - done))

    def _round(self, table: Floats, neighbors: _Neighbors, steps: list[_Step]) -> None:
        """Each copy takes the steps on its own samples, and then the table makes their merged moves."""
        rates, samples = (
            [step.rates for step in steps],
            list(zip(*(step.samples for step in steps), strict=True)),
        )
        rate = self.rate  # What `moves` refers to travels with it, and `self` must not.

        def moves(job: tuple[list[list[Ids]], np.uint64]) -> Moves:
            pieces, rng = job[0], np.random.default_rng(job[1])

            def train(own: Floats) -> None:
                for step, own_rates in enumerate(rates):
                    neighbors.step(own, np.concatenate([piece[step] for piece in pieces]), own_rates, rng)

            made = Moves.of(table, train, neighbors.n_jobs)
            _check_finite(np.sqrt(made.squares), rate)
            return made

        self.stream.shares(samples).zip(_seeds(self.rng, len(samples))).total(moves, Moves.plus).apply(table)

    def _factorize(self, spans: Int64s, window: int) -> Floats:
        """U·√S of the PPMI of a sample. Where that has a lower rank, the last columns are zero."""
        report_progress("Counting neighbours")
        ids = subsample(self.stream.read(spans), self._chances, _seeds(self.rng, 1)[0])
        matrix = ppmi(ids, self._words, _MOST_CONTEXTS, window, self.n_jobs)
        del ids
        start = self._new_table(self._words)
        if matrix.nnz:
            report_progress("Factorising the counts of neighbours")
            values, axes = truncated_svd(matrix, self.dimensions, int(_seeds(self.rng, 1)[0]), self.n_jobs)
            start[:, : len(values)] = sparse_times_dense(matrix, axes / np.sqrt(values), self.n_jobs)
        return centered(start)

    def _new_table(self, rows: int) -> Floats:
        return new_table(rows, self.dimensions)


def _seeds(rng: np.random.Generator, count: int) -> Any:
    return rng.integers(1 << 64, size=count, dtype=np.uint64)


def _check_finite(vectors: Floats, rate: float) -> None:
    if not np.abs(vectors).max() < 1e4:
        raise OptionError(
            "Training diverged with ",
            Option("learning_rate", rate),
            ". Lower it, or ",
            Option("negative"),
            ".",
        )


def _parts(ids: Ids) -> list[Ids]:
    return [ids[first : first + _IDS_PER_THREAD] for first in range(0, len(ids), _IDS_PER_THREAD)]
