"""Keeping the best k of many scores.

A positive score and its row share one integer, a mark, which is higher for a higher score and then for an
earlier row. Zero is an empty place. Scores are summed in float64, so the order of a sum breaks no tie.
"""

import numpy as np

from termspace.engine.arrays import Floats, Offsets
from termspace.engine.compiler import step

Marks = Offsets

ROUNDING = 1e-6  # More than float32 weights and `offer` move a score, as a share of it.
_LAST_ROW = 0xFFFFFFFF


@step
def score_to_reach(heap: Marks) -> float:
    """Nothing lower can enter the heap. Zero while it has room."""
    return float(np.int32(heap[0] >> 32).view(np.float32)) * (1 - ROUNDING)


@step
def offer(heap: Marks, score: float, row: int) -> None:
    """Put a row in place of the heap's lowest, if it ranks higher."""
    # The last two bits are rounding noise. Without them, equal texts have a cosine of exactly 1.
    bits = (np.int64(np.float32(score).view(np.int32)) + 2) & ~3
    mark = bits << 32 | (_LAST_ROW - row)
    if mark <= heap[0]:
        return
    at, child = 0, 1
    while child < len(heap):
        child += heap[min(child + 1, len(heap) - 1)] < heap[child]
        if heap[child] >= mark:
            break
        heap[at] = heap[child]
        at, child = child, 2 * child + 1
    heap[at] = mark


def ranked(marks: Marks, k: int) -> tuple[Offsets, Floats]:
    """The k best of each line of marks, as rows and scores, with -1 and 0 in the empty places."""
    marks = np.sort(marks)[:, : -k - 1 : -1]
    return np.where(marks, ~marks & _LAST_ROW, -1), (marks >> 32).astype(np.int32).view(np.float32)
