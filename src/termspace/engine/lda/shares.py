"""How much of each text belongs to each of some fixed topics."""

from typing import Any

import numpy as np

from termspace.engine.linalg.products import csr_arrays, read_only
from termspace.engine.runtime.compiler import vector_kernel
from termspace.engine.runtime.threads import map_threads, row_blocks
from termspace.support.arrays import Array, Floats, Ids, Offsets

_MAX_PASSES = 100
_SETTLED = 5e-4
_WEIGHTS_PER_BLOCK = 1 << 20


@vector_kernel
def _infer_rows(
    indptr: Offsets, indices: Ids, counts: Floats, topics: Floats, alpha: Floats, beliefs: Floats, out: Floats
) -> None:
    """Split each term among the topics by what the text's other tokens say, until the shares settle.

    This is CVB0 (Asuncion and others, 2009). It is deterministic, and unlike plain EM it does not let a token
    count towards its own topic, which would overstate the main topic of a short text.
    """
    width = np.uint64(len(alpha))
    held, weights = np.empty_like(alpha), np.empty_like(alpha)
    for row in range(len(out)):
        first, entries = np.uint64(indptr[row]), np.uint64(indptr[row + 1] - indptr[row])
        beliefs[:entries] = 0
        held[:] = 0
        for _ in range(_MAX_PASSES):
            for entry in range(entries):
                term, total = np.uint64(indices[first + entry]), np.float32(0)
                for k in range(width):
                    weights[k] = topics[term, k] * (
                        max(held[k] - beliefs[entry, k], np.float32(0)) + alpha[k]
                    )
                    total += weights[k]
                scale, count = np.float32(1) / total, counts[first + entry]
                for k in range(width):
                    belief = weights[k] * scale
                    held[k] += count * (belief - beliefs[entry, k])
                    beliefs[entry, k] = belief
            total, moved = np.float32(0), np.float32(0)
            for k in range(width):
                weights[k] = max(held[k], np.float32(0)) + alpha[k]
                total += weights[k]
            for k in range(width):
                share = weights[k] / total
                moved += abs(share - out[row, k])
                out[row, k] = share
            if moved < _SETTLED:
                break


def topic_shares(counts: Any, topics: Array, alpha: Array, n_jobs: int | None) -> Floats:
    """Return texts × topics, each row summing to 1. `topics` is terms × topics, each column summing to 1."""
    # The answer depends a little on the order of a text's terms, so sort them.
    indptr, indices, values = csr_arrays(counts if counts.has_sorted_indices else counts.sorted_indices())
    topics, alpha = read_only(topics, np.float32), read_only(alpha, np.float32)
    out = np.zeros((counts.shape[0], len(alpha)), np.float32)

    def infer(block: tuple[int, int]) -> None:
        start, stop = block
        offsets = indptr[start : stop + 1]
        beliefs = np.empty((np.diff(offsets).max(initial=0), len(alpha)), np.float32)
        _infer_rows(offsets, indices, values, topics, alpha, beliefs, out[start:stop])

    map_threads(infer, row_blocks(indptr, _WEIGHTS_PER_BLOCK // max(32, len(alpha))), n_jobs)
    return out
