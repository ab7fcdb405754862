"""Word vectors from counts of neighbours: the SVD of their positive pointwise mutual information (PPMI).

Skip-gram factorises much the same matrix (Levy and Goldberg, 2014), so they start it near its goal.
"""

import numpy as np
from scipy.sparse import csr_array

from termspace.engine.embeddings.stream import END
from termspace.engine.runtime.compiler import kernel
from termspace.engine.runtime.intrinsics import prefetch
from termspace.engine.runtime.threads import row_blocks, stream_threads
from termspace.engine.strings import offsets_of
from termspace.support.arrays import Doubles, Floats, Ids, Int64s, Offsets

_TOKENS_PER_BLOCK = 1 << 17
_AHEAD = 8


def smoothed(counts: Int64s) -> Doubles:
    """The probability of each word as a context or as noise. word2vec's power of ¾ lifts the rare ones."""
    weights = counts**0.75
    return np.asarray(weights / max(1.0, float(weights.sum())))


@kernel
def _positions(stream: Ids, starts: Offsets) -> Ids:
    """Where each word occurs, word after word."""
    positions, ends = np.empty(starts[-1], np.int32), starts.copy()
    for at in range(len(stream)):
        if stream[at] != END:
            positions[ends[stream[at]]] = at
            ends[stream[at]] += 1
    return positions


@kernel
def _ppmi_rows(
    stream: Ids, positions: Ids, starts: Offsets, window: int, shares: Floats
) -> tuple[Int64s, Ids, Floats]:
    """The lengths, columns and values of the rows of some words. `shares` has each context's probability."""
    rows, contexts = len(starts) - 1, len(shares)
    lengths, size = np.zeros(rows, np.int64), 0
    most = min(2 * window * (starts[-1] - starts[0]), rows * contexts) + 1
    columns, values = np.empty(most, np.int32), np.empty(most, np.float32)
    # The last cell takes all the words that are too rare to be contexts.
    counts, seen = np.zeros(contexts + 1, np.int64), np.empty(contexts + 2, np.int32)
    for row in range(rows):
        distinct, total = 0, 0
        for token in range(starts[row], starts[row + 1]):
            prefetch(stream, positions[min(token + _AHEAD, len(positions) - 1)])
            for direction in (-1, 1):
                at = np.int64(positions[token])
                for weight in range(window, 0, -1):
                    at += direction
                    if not 0 <= at < len(stream) or stream[at] == END:
                        break
                    context = np.uint64(min(stream[at], contexts))
                    seen[distinct] = context
                    distinct += counts[context] == 0
                    counts[context] += weight
                    total += weight
        for context in seen[:distinct]:
            if context < contexts:
                information = np.log(np.float32(counts[context]) / (np.float32(total) * shares[context]))
                columns[size], values[size] = context, information
                size += information > 0
                lengths[row] += information > 0
            counts[context] = 0
    return lengths, columns[:size], values[:size]


def ppmi(stream: Ids, words: int, contexts: int, window: int, n_jobs: int | None) -> csr_array:
    """A CSR matrix of words × the first `contexts` of them, with max(0, log P(context | word) / P(context)).

    A neighbour at distance d counts `window` + 1 - d times, as it does on average in `window_pairs`.
    """
    counts = np.bincount(stream[stream != END], minlength=words)
    starts = offsets_of(counts)
    positions = _positions(stream, starts)
    shares = smoothed(counts)[:contexts].astype(np.float32)
    blocks = stream_threads(
        lambda block: _ppmi_rows(stream, positions, starts[block[0] : block[1] + 1], window, shares),
        row_blocks(starts, _TOKENS_PER_BLOCK),
        n_jobs,
    )
    # Pages take no memory until they are written, and so the entries are never held twice.
    most = 2 * window * len(positions)
    columns, values, lengths, size = np.empty(most, np.int32), np.empty(most, np.float32), [], 0
    for row_lengths, row_columns, row_values in blocks:
        entries = slice(size, size := size + len(row_columns))
        columns[entries], values[entries] = row_columns, row_values
        lengths.append(row_lengths)
    for array in (columns, values):
        array.resize(size, refcheck=False)
    indptr = offsets_of(np.concatenate(lengths)).astype(np.int32)
    return csr_array((values, columns, indptr), shape=(words, len(shares)))
