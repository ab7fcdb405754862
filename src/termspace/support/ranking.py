"""The largest of some named weights."""

import numpy as np

from termspace.support.arrays import Array, Int64s
from termspace.support.checks import check_whole

#: Names with their weights, heaviest first.
Explanation = list[tuple[str, float]]


def heaviest(weights: Array, n: int) -> Int64s:
    """The positions of the n largest weights, largest first; ties go in the order given."""
    n = check_whole("n", n, least=0)
    candidates = np.arange(len(weights))
    if 0 < n < len(weights):
        candidates = np.flatnonzero(weights >= np.partition(weights, -n)[-n])
    return candidates[np.argsort(-weights[candidates], kind="stable")[:n]]
