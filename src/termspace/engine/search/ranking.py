"""Keeping the best k of many scores.

A positive score and its row share one integer, a key, which is higher for a higher score and then for an
earlier row. Zero is an empty place. Scores are summed in float64, so the order of a sum breaks no tie.
"""

from typing import NamedTuple

import numpy as np

from termspace.engine.runtime.compiler import python_kernel, step
from termspace.support.arrays import Floats, Int64s, Integer, Offsets

ScoreKeys = Int64s

ROUNDING = 1e-6  # More than float32 weights and `offer` move a score, as a share of it.
_LAST_ROW = 0xFFFFFFFF


@step
def score_to_reach(heap: ScoreKeys) -> float:
    """Nothing lower can enter the heap. Zero while it has room."""
    return float(np.int32(heap[0] >> 32).view(np.float32)) * (1 - ROUNDING)


@step
def row_of(key: Integer) -> int:
    return ~key & _LAST_ROW  # type: ignore[return-value]


@step
def offer(heap: ScoreKeys, score: float, row: Integer) -> None:
    """Put a row in place of the heap's lowest, if it ranks higher."""
    # The last two bits are rounding noise. Without them, equal texts have a cosine of exactly 1.
    bits = (np.int64(np.float32(score).view(np.int32)) + 2) & ~3
    key = bits << 32 | (_LAST_ROW - row)
    if key <= heap[0]:
        return
    if len(heap) <= 16:  # A short heap stays sorted, which takes no branch that could be mispredicted.
        for at in range(len(heap) - 1):
            heap[at] = min(max(heap[at], key), heap[at + 1])
        heap[-1] = max(heap[-1], key)
        return
    at, child = 0, 1
    while child < len(heap):
        child += heap[min(child + 1, len(heap) - 1)] < heap[child]
        if heap[child] >= key:
            break
        heap[at] = heap[child]
        at, child = child, 2 * child + 1
    heap[at] = key


def unbounded(rows: Int64s) -> ScoreKeys:
    """Keys above that of any score."""
    return np.int64(0x7F800000 << 32) | (_LAST_ROW - rows)


class Ranking(NamedTuple):
    """The matches of query i, best first, are `rows` and `scores` from `offsets[i]` to `offsets[i + 1]`."""

    offsets: Offsets
    rows: Int64s
    scores: Floats

    @classmethod
    def of(cls, keys: ScoreKeys, k: int) -> "Ranking":
        """The k best of each line of keys, which are sorted in place."""
        keys.sort()
        offsets, room = np.empty(len(keys) + 1, np.int64), len(keys) * k
        rows, scores = np.empty(room, np.int64), np.empty(room, np.float32)
        size = _unpack(keys, k, offsets, rows, scores)
        return cls(offsets, rows[:size], scores[:size])

    def padded(self, k: int) -> tuple[Int64s, Floats]:
        """A line of k rows and one of k scores for each query, with -1 and 0 in the empty places."""
        filled = np.arange(k) < np.diff(self.offsets)[:, None]
        rows, scores = np.full(filled.shape, -1, np.int64), np.zeros(filled.shape, np.float32)
        rows[filled], scores[filled] = self.rows, self.scores
        return rows, scores


@python_kernel
def _unpack(keys: ScoreKeys, k: int, offsets: Offsets, rows: Int64s, scores: Floats) -> int:
    size = offsets[0] = 0
    for query in range(len(keys)):
        for place in range(min(k, keys.shape[1])):
            key = keys[query, -1 - place]
            if key:
                rows[size], scores[size] = row_of(key), np.int32(key >> 32).view(np.float32)
                size += 1
        offsets[query + 1] = size
    return size
