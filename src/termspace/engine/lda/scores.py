"""How good topics are: do their terms go together, and do they predict words that they have not seen?"""

import numpy as np
from scipy.sparse import csr_array

from termspace.engine.lda.shares import topic_shares
from termspace.engine.runtime.threads import row_blocks
from termspace.support.arrays import Doubles, Floats, Int64s

_GOLDEN = np.uint64(0x9E3779B97F4A7C15)


def npmi(counts: csr_array, topics: list[Int64s]) -> Doubles:
    """For each topic's terms, the mean over pairs of ln(p(a, b) / (p(a)·p(b))) / −ln p(a, b) (Bouma, 2009).

    p is the share of texts that hold the terms. A topic of fewer than two terms scores 0.
    """
    terms = np.unique(np.concatenate(topics))
    holds = (counts[:, terms] > 0).astype(np.int32).tocsc()
    scores = np.zeros(len(topics))
    for topic, own in enumerate(topics):
        columns = holds[:, np.searchsorted(terms, own)]
        shares = (columns.T @ columns).toarray() / counts.shape[0]
        first, second = np.triu_indices(len(own), 1)
        both = shares[first, second]
        with np.errstate(divide="ignore", invalid="ignore"):
            pairs = np.log(both / shares[first, first] / shares[second, second]) / -np.log(both)
        scores[topic] = np.select([both == 0, both == 1], [-1, 1], pairs).sum() / max(1, len(both))
    return scores


def halves(counts: csr_array) -> tuple[csr_array, csr_array]:
    """Split the tokens between two matrices pseudo-randomly, the same way for the same text."""
    counts = counts.sorted_indices()
    lengths = counts.sum(axis=1)
    places = np.arange(lengths.sum()) - np.repeat(np.cumsum(lengths) - lengths, lengths)
    bits = (
        np.repeat(counts.indices, counts.data) + (places << 32) + (np.repeat(lengths, lengths) << 48)
    ).view(np.uint64)
    for _ in range(2):
        bits *= _GOLDEN
        bits ^= bits >> np.uint64(29)
    heads = np.add.reduceat((bits >> np.uint64(63)).astype(np.int32), np.cumsum(counts.data) - counts.data)
    shown, hidden = (
        csr_array((part, counts.indices, counts.indptr), counts.shape, copy=True)
        for part in (heads, counts.data - heads)
    )
    shown.eliminate_zeros()
    hidden.eliminate_zeros()
    return shown, hidden


def completion(counts: csr_array, topics: Floats, alpha: Doubles) -> tuple[float, int]:
    """The log-probability of half of each text's tokens given the other half, and how many those are."""
    total, tokens = 0.0, 0
    for start, stop in row_blocks(counts.indptr, (1 << 22) // len(alpha)):
        shown, hidden = halves(counts[start:stop])
        shares = topic_shares(shown, topics, alpha, 1).repeat(np.diff(hidden.indptr), axis=0)
        chances = np.einsum("ij,ij->i", shares, topics[hidden.indices], dtype=np.float64)
        total += (hidden.data * np.log(chances)).sum()
        tokens += hidden.data.sum()
    return total, tokens
