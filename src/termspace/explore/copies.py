"""Which texts are copies, and so no new evidence."""

import numpy as np

from termspace.support.arrays import Array, Doubles, Int64s

#: Many people give the same answer of up to so many words, each of their own accord.
SHORT_ANSWER = 5


def copy_numbers(keys: Array, lengths: Doubles) -> Int64s:
    """For each text, the row of the first one that it is a copy of, or else its own.

    A long text that repeats was copied. A short one is taken to be copied only as often as the long ones are.
    """
    order = np.argsort(keys, kind="stable")
    starts = np.flatnonzero(np.append(True, np.diff(keys[order]) != 0))[: len(keys)]
    sizes = np.diff(starts, append=len(keys))
    is_long = lengths[order[starts]] > SHORT_ANSWER
    usual = int(np.quantile(sizes[is_long], 0.99, method="lower")) if is_long.any() else 1
    places = np.arange(len(keys))
    numbers = np.empty(len(keys), np.int64)
    numbers[order] = order[
        places - (places - starts.repeat(sizes)) % np.where(is_long, sizes, usual).repeat(sizes)
    ]
    return numbers
