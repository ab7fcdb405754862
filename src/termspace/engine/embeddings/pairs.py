"""The pairs that skip-gram learns from: a word and a neighbour, or a text and one of its words.

An array of pairs has two columns, for the input and the output.
"""

import numpy as np

from termspace.engine.embeddings.draws import advance, below, happens
from termspace.engine.embeddings.stream import END
from termspace.engine.runtime.compiler import kernel
from termspace.support.arrays import Floats, Ids, Int64s

_LEAST_THRESHOLD = 100  # In a small corpus every word is frequent, and none has tokens to spare.


def keep_chances(counts: Int64s, sample: float) -> Floats:
    """The share of each word's tokens that subsampling keeps: word2vec's √(t/f) + t/f, for a frequency f."""
    if not sample:
        return np.ones(len(counts), np.float32)
    ratio = max(sample * counts.sum(), _LEAST_THRESHOLD) / np.maximum(counts, 1)
    return np.asarray(np.minimum(1, np.sqrt(ratio) + ratio), np.float32)


@kernel
def subsample(stream: Ids, chances: Floats, state: np.uint64) -> Ids:
    """Keep every `END`, and each word with its chance."""
    kept, size = np.empty(len(stream), np.int32), 0
    for word in stream:
        state = advance(state)
        kept[size] = word
        size += (word == END) | happens(state, chances[word])  # No branch: it would be a coin toss.
    return kept[:size]


@kernel
def window_pairs(stream: Ids, window: int, state: np.uint64) -> Ids:
    """Pair each word with those before it in its text, both ways, as far as a draw from 1 to `window`."""
    reaches, before, size = np.zeros(len(stream), np.int32), 0, 0
    for at in range(len(stream)):
        if stream[at] == END:
            before = 0
            continue
        state = advance(state)
        reaches[at] = min(before, 1 + int(below(state, window)))
        size += 2 * reaches[at]
        before += 1
    pairs, pair = np.empty((size, 2), np.int32), np.uint64(0)
    for at in range(len(stream)):
        for other in range(np.uint64(at - reaches[at]), np.uint64(at)):
            pairs[pair, 0] = pairs[pair + np.uint64(1), 1] = stream[at]
            pairs[pair, 1] = pairs[pair + np.uint64(1), 0] = stream[other]
            pair += np.uint64(2)
    return pairs


@kernel
def text_pairs(stream: Ids, text: int) -> Ids:
    """Pair each word with the number of its text, counting from `text`."""
    pairs, size = np.empty((len(stream), 2), np.int32), 0
    for word in stream:
        pairs[size, 0], pairs[size, 1] = text, word
        size += word != END
        text += word == END
    return pairs[:size]
