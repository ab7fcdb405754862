"""The passes over a corpus that learn word vectors, from neighbours or from whole texts.

Each step works on a random sample of the corpus whose size has a bound. So memory follows the vocabulary, and
texts that come sorted by theme do not pull the vectors towards the last theme.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np

from termspace.engine.embeddings.cooccurrence import ppmi, smoothed
from termspace.engine.embeddings.pairs import keep_chances, subsample, text_pairs, window_pairs
from termspace.engine.embeddings.skipgram import Trainer, new_table
from termspace.engine.embeddings.stream import END, WordStream
from termspace.engine.linalg.products import sparse_times_dense
from termspace.engine.linalg.svd import truncated_svd
from termspace.engine.sparse.vectors import normalize_rows
from termspace.support.arrays import Floats, Ids, Int64s
from termspace.support.errors import Option, OptionError
from termspace.support.progress import report_progress

#: The start is computed from a sample of the corpus of at most so many words, times the window.
_MOST_COUNTED = 5 << 24
_MOST_CONTEXTS = 30_000
#: The weight of the start in the result. Skip-gram overfits rare words, and the SVD errs in other ways.
_START_WEIGHT = 0.5
#: A training step has at most so many words, times the window.
_STEP = 10 << 20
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


@dataclass
class Learner:
    """Learns a vector for each of the `words` of a stream, which are its ids, commonest first."""

    stream: WordStream
    words: Int64s
    dimensions: int
    epochs: int
    negative: float
    sample: float
    rate: float
    rng: np.random.Generator
    n_jobs: int | None

    def __post_init__(self) -> None:
        self._counts = self.stream.counts[self.words]
        # By the stream's ids. Any other word has no chance of being kept.
        self._rows = np.zeros(len(self.stream.counts), np.int32)
        self._rows[self.words] = np.arange(len(self.words))
        self._chances = np.zeros(len(self._rows), np.float32)
        self._chances[self.words] = keep_chances(self._counts, self.sample)

    def from_neighbors(self, window: int) -> Floats:
        """Word2vec: vectors of length 1, or 0 for a word that never has a neighbour."""
        samples = self.stream.deal(-(-self.stream.size * window // _MOST_COUNTED), _WINDOW_BLOCK, self.rng)
        start = self._factorize(samples[0], window)
        inputs, outputs = self._new_table(len(start)), self._new_table(len(start))
        inputs[:], outputs[:] = start, start
        trainer = self._trainer(inputs, outputs)

        def pairs(ids: Ids, seeds: Any) -> Ids:
            return window_pairs(subsample(ids, self._rows, self._chances, seeds[0]), window, seeds[1])

        for epoch in range(self.epochs):
            steps = self.stream.deal(-(-self.stream.size * window // _STEP), _WINDOW_BLOCK, self.rng)
            for step, spans in enumerate(steps):
                ids = self.stream.read(spans)
                sources = [partial(pairs, part, self._seeds(2)) for part in _parts(ids)]
                done, total = epoch * len(steps) + step, self.epochs * len(steps)
                report_progress(f"Training word vectors: {done / total:.0%}")
                trainer.train(sources, self.rate * (1 - done / total), self.rate * (1 - (done + 1) / total))
        self._check_finite(inputs)
        outputs[~inputs.any(axis=1)] = 0  # Such a word was only ever drawn as noise.
        inputs += outputs
        start *= np.float32(_START_WEIGHT / len(samples))
        start += centered(inputs)
        return np.ascontiguousarray(centered(start)[:, : self.dimensions])

    def from_texts(self) -> Floats:
        """PV-DBOW: the words' output vectors. Those of the texts are dropped after each section."""
        needed = max(self.stream.size // _SECTION_WORDS, self.stream.n_ends // _SECTION_TEXTS) + 1
        sections = self.stream.deal(needed, _TEXT_BLOCK, self.rng)
        outputs = self._new_table(len(self.words))

        def pairs(ids: Ids, first_text: int, seeds: Any) -> Ids:
            return text_pairs(subsample(ids, self._rows, self._chances, seeds[0]), first_text)

        for number, spans in enumerate(sections):
            parts = _parts(self.stream.read(spans))
            firsts = np.cumsum([0, *(np.count_nonzero(part == END) for part in parts)]).tolist()
            texts = self._new_table(firsts.pop())
            noise = self.rng.random((len(texts), self.dimensions), np.float32)
            texts[:, : self.dimensions] = (noise - np.float32(0.5)) * np.float32(self.dimensions**-0.5)
            trainer = self._trainer(texts, outputs)
            for epoch, rates in enumerate(pairwise(np.linspace(self.rate, 0, self.epochs + 1).tolist())):
                done = (number + epoch / self.epochs) / len(sections)
                report_progress(f"Training text vectors: {done:.0%}")
                sources: list[Callable[[], Ids]] = [
                    partial(pairs, *piece, self._seeds(1)) for piece in zip(parts, firsts, strict=True)
                ]
                trainer.train(sources, *rates)
        self._check_finite(outputs)
        return np.ascontiguousarray(outputs[:, : self.dimensions])

    def sample_texts(self) -> Ids:
        """The pairs of some texts at random, with none of their words skipped."""
        spans = self.stream.deal(self.stream.size // _SAMPLE_WORDS + 1, _WINDOW_BLOCK, self.rng)[0]
        return text_pairs(
            subsample(self.stream.read(spans), self._rows, np.ceil(self._chances), np.uint64(0)), 0
        )

    def _factorize(self, spans: Int64s, window: int) -> Floats:
        """U·√S of the PPMI of a sample. Where that has a lower rank, the last columns are zero."""
        report_progress("Counting neighbours")
        ids = subsample(self.stream.read(spans), self._rows, self._chances, self._seeds(1)[0])
        matrix = ppmi(ids, len(self.words), _MOST_CONTEXTS, window, self.n_jobs)
        del ids
        start = self._new_table(len(self.words))
        if matrix.nnz:
            report_progress("Factorising the counts of neighbours")
            values, axes = truncated_svd(matrix, self.dimensions, int(self._seeds(1)[0]), self.n_jobs)
            start[:, : len(values)] = sparse_times_dense(matrix, axes / np.sqrt(values), self.n_jobs)
        return centered(start)

    def _new_table(self, rows: int) -> Floats:
        return new_table(rows, self.dimensions)

    def _trainer(self, inputs: Floats, outputs: Floats) -> Trainer:
        return Trainer(inputs, outputs, smoothed(self._counts), self.negative, self.rng, self.n_jobs)

    def _seeds(self, count: int) -> Any:
        return self.rng.integers(1 << 64, size=count, dtype=np.uint64)

    def _check_finite(self, vectors: Floats) -> None:
        if not np.abs(vectors).max() < 1e4:
            raise OptionError(
                "Training diverged with ", Option("learning_rate", self.rate), ". Lower it, or ",
                Option("negative"), ".",
            )  # fmt: skip


def _parts(ids: Ids) -> list[Ids]:
    return [ids[first : first + _IDS_PER_THREAD] for first in range(0, len(ids), _IDS_PER_THREAD)]
