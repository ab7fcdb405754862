"""A corpus as one stream of word ids, in which `END` closes each text. It is in parts, and is read many times.

Positions count from the start of the whole, so nothing that is read depends on where the parts were cut.
"""

from collections.abc import Sequence
from itertools import pairwise
from operator import or_
from typing import NamedTuple

import numpy as np

from termspace.engine.runtime.compiler import kernel
from termspace.engine.runtime.memory import grown
from termspace.support.arrays import Bytes, Doubles, Ids, Int64s, Offsets
from termspace.support.parts import Parts

END = -1
_SECTIONS = 256
_COUNT, _TEXTS, _LAST_TEXT = range(3)


@kernel
def _join_texts(ids: Ids, offsets: Offsets, earlier: int, totals: Int64s) -> tuple[Ids, int]:
    """The words without marks, and the number of texts that have any. Adds them to `totals`."""
    joined, size, texts = np.empty(len(ids) + len(offsets), np.int32), 0, 0
    for text in range(1, len(offsets)):
        before = size
        for word in ids[offsets[text - 1] : offsets[text]]:
            if word >= 0:
                joined[size] = word
                size += 1
                totals[word, _COUNT] += 1
                totals[word, _TEXTS] += totals[word, _LAST_TEXT] != earlier + text
                totals[word, _LAST_TEXT] = earlier + text
        if size > before:
            joined[size] = END
            size += 1
            texts += 1
    return joined[:size], texts


class TextJoiner:
    """Makes one part of a stream, and the totals of each of its words."""

    def __init__(self) -> None:
        self._batches, self._totals, self._words = [np.zeros(0, np.int32)], np.zeros((0, 3), np.int64), 0
        #: The numbers of all the texts, and of those in the stream, which have a word.
        self.n_texts = self.n_ends = 0

    @property
    def counts(self) -> Int64s:
        return self._totals[: self._words, _COUNT]

    @property
    def df(self) -> Int64s:
        return self._totals[: self._words, _TEXTS]

    def append(self, ids: Ids, offsets: Offsets, words: int) -> None:
        """Add texts whose ids are under `words`. Negative ids are passed over."""
        self._totals, self._words = grown(self._totals, words), words
        joined, texts = _join_texts(ids, offsets, self.n_texts, self._totals)
        self._batches.append(joined)
        self.n_texts += len(offsets) - 1
        self.n_ends += texts

    def joined(self) -> Ids:
        return np.concatenate(self._batches)


class StreamPart(NamedTuple):
    start: int
    ids: Ids

    def read(self, spans: Int64s) -> Ids:
        """What this part has of some spans, with `END` after each that stops in it."""
        size, spans, end = len(self.ids), spans - self.start, np.array([END], np.int32)
        pieces = [end[:0]]
        for first, last in spans[(spans[:, 0] < size) & (spans[:, 1] > 0)].tolist():
            pieces += self.ids[max(first, 0) : last], end[: last <= size]
        return np.concatenate(pieces)


class WordStream(NamedTuple):
    parts: Parts[StreamPart]
    #: The number of ids, `END` included, and of texts.
    size: int
    n_ends: int
    #: How often each word occurs. The id after the last stands for all the words that are left out.
    counts: Int64s

    def spread_counts(self) -> Doubles:
        """How often each word would occur if it were strewn at random over as much of the corpus as it covers.

        That is about its count for "red", and far less for the hero of one book.
        """
        edges, words = np.linspace(0, self.size, _SECTIONS + 1).astype(np.int64), len(self.counts)

        def sections(part: StreamPart) -> Bytes:
            """A bit for each section and word."""
            bits = np.zeros((_SECTIONS // 8, words + 2), np.uint8)  # The last is for END.
            for section, (first, last) in enumerate(pairwise((edges - part.start).clip(0))):
                bits[section // 8][part.ids[first:last]] |= 1 << section % 8
            return bits[:, :words]

        covered = np.bitwise_count(self.parts.total(sections, or_)).sum(axis=0, dtype=np.float64)
        with np.errstate(divide="ignore"):
            return np.asarray(np.minimum(self.counts, -_SECTIONS * np.log1p(-covered / _SECTIONS)))

    def deal(self, samples: int, block: int, rng: np.random.Generator) -> list[Int64s]:
        """Deal blocks of so many ids at random, so that each sample is one of the whole corpus.

        A sample is an array of rows (start, stop), for `read`. Blocks that touch are joined.
        """
        blocks = rng.permutation(-(-self.size // block))
        dealt = []
        for sample in np.array_split(blocks, min(samples, len(blocks))):
            edges = np.setxor1d(sample, sample + 1, assume_unique=True)
            dealt.append(np.minimum(edges * block, self.size).reshape(-1, 2))
        return dealt

    def read(self, spans: Int64s) -> Ids:
        """Some spans in rising order, each followed by `END`."""
        return np.concatenate(self.parts.total(lambda part: [part.read(spans)]))

    def shares(self, samples: Sequence[Sequence[Int64s]]) -> Parts[list[list[Ids]]]:
        """A new part for each list of samples, which holds what every old part has of each."""
        return self.parts.regroup(lambda part, own: list(map(part.read, own)), samples)
