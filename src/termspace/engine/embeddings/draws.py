"""Random numbers for kernels, which follow from a seed alone."""

import numpy as np

from termspace.engine.runtime.compiler import step
from termspace.support.arrays import Integer


@step
def advance(state: np.uint64) -> np.uint64:
    """The next state of Knuth's MMIX generator. Only its high bits are good."""
    return state * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)


@step
def below(state: np.uint64, limit: Integer) -> np.uint64:
    """A whole number under `limit`, which is at most 2³²."""
    return (state >> np.uint64(32)) * np.uint64(limit) >> np.uint64(32)


@step
def happens(state: np.uint64, chance: np.float32) -> bool:
    return bool(np.float32(np.int32(state >> np.uint64(40))) < chance * np.float32(1 << 24))
