"""The vector of a text under fixed word vectors: skip-gram's steps, with the text as the only input."""

from typing import Any

import numpy as np

from termspace.engine.embeddings.tiles import tile_step
from termspace.engine.linalg.products import csr_arrays, read_only
from termspace.engine.runtime.compiler import kernel
from termspace.engine.runtime.simd import LANES, aligned_zeros
from termspace.support.arrays import Floats, Ids, Offsets

# A tile's ids are those of the text, of eight of its words, and of eight draws of noise.
_WORDS = LANES // 2
_train_tile = tile_step(
    [(0, 1 + link) for link in range(_WORDS)],
    [(0, 1 + link) for link in range(_WORDS, LANES)],
    train_outputs=False,
)


@kernel
def _infer_rows(
    indptr: Offsets,
    words: Ids,
    weights: Floats,
    outputs: Floats,
    noise: Ids,
    negative: float,
    rate: float,
    epochs: int,
    vectors: Floats,
) -> None:
    ids, rates = np.empty(1 + LANES, np.int32), np.empty(LANES, np.float32)
    for text in range(len(vectors)):
        start, stop = indptr[text], indptr[text + 1]
        tiles = (stop - start + _WORDS - 1) // _WORDS
        ids[0], drawn = text, 0  # Every text meets the same noise, so chance sets no two apart.
        for step in range(epochs * tiles):
            now, at = np.float32(rate * (1 - step / (epochs * tiles))), start + step % tiles
            total = np.float32(0)
            for slot in range(_WORDS):
                entry = np.uint64(min(at, stop - 1))
                ids[1 + slot], rates[slot] = words[entry], now * weights[entry] * np.float32(at < stop)
                total += rates[slot]
                at += tiles
            for slot in range(_WORDS, LANES):
                ids[1 + slot], rates[slot] = noise[np.uint64(drawn)], total * np.float32(negative / _WORDS)
                drawn = drawn + 1 if drawn + 1 < len(noise) else 0
            _train_tile(vectors, outputs, ids, rates)


def infer(matrix: Any, outputs: Floats, noise: Ids, negative: float, rate: float, epochs: int) -> Floats:
    """A vector for each row of a CSR matrix of texts × words, whose values weigh the words' steps.

    It depends on that row alone, and on the order of its entries. `noise` is read in order, over and over.
    """
    vectors = aligned_zeros(matrix.shape[0], outputs.shape[1])
    _infer_rows(
        *csr_arrays(matrix), outputs, read_only(noise, np.int32), float(negative), rate, epochs, vectors
    )
    return vectors
