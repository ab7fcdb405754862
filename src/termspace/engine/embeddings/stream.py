"""A corpus as one stream of word ids, in which `END` closes each text. It is read many times, from a file."""

from itertools import pairwise
from typing import IO

import numpy as np

from termspace.engine.runtime.compiler import kernel
from termspace.engine.runtime.memory import grown
from termspace.support.arrays import Doubles, Ids, Int64s, Offsets

END = -1
_ID_BYTES = 4
_PARTS = 256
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


class WordStream:
    """Keeps the stream in `file`, and in memory only the totals of each word."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file, self._totals, self._words = file, np.zeros((0, 3), np.int64), 0
        #: The number of ids, `END` included.
        self.size = 0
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
        self._file.write(joined.data)
        self.size += len(joined)
        self.n_texts += len(offsets) - 1
        self.n_ends += texts

    def spread_counts(self) -> Doubles:
        """How often each word would occur if it were strewn at random over as much of the corpus as it covers.

        That is about its count for "red", and far less for the hero of one book.
        """
        covered = np.zeros(self._words + 1)  # The last is for END.
        for span in pairwise(np.linspace(0, self.size, _PARTS + 1).astype(np.int64)):
            covered[self.read(np.array([span]))] += 1  # NumPy adds once to an index that repeats.
        with np.errstate(divide="ignore"):
            return np.asarray(np.minimum(self.counts, -_PARTS * np.log1p(-covered[:-1] / _PARTS)))

    def deal(self, parts: int, block: int, rng: np.random.Generator) -> list[Int64s]:
        """Deal blocks of so many ids at random into parts, so that each is a sample of the whole corpus.

        A part is an array of rows (start, stop), for `read`. Blocks that touch are joined.
        """
        blocks = rng.permutation(-(-self.size // block))
        dealt = []
        for part in np.array_split(blocks, min(parts, len(blocks))):
            edges = np.setxor1d(part, part + 1, assume_unique=True)
            dealt.append(np.minimum(edges * block, self.size).reshape(-1, 2))
        return dealt

    def read(self, spans: Int64s) -> Ids:
        """Some spans of the stream, each followed by `END`."""
        ends = np.cumsum(spans[:, 1] - spans[:, 0] + 1).tolist()
        ids = np.full(ends[-1], END, np.int32)
        for start, (first, last) in zip(spans[:, 0].tolist(), pairwise([0, *ends]), strict=True):
            self._file.seek(start * _ID_BYTES)
            ids[first : last - 1] = np.frombuffer(self._file.read((last - 1 - first) * _ID_BYTES), np.int32)
        return ids
