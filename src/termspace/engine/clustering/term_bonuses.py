"""What each term says for each cluster: ln(1 + m / r), with m its mean weight there and r its usual weight."""

from typing import Any

import numpy as np

from termspace.engine.linalg.products import csr_arrays
from termspace.engine.runtime.compiler import lean_kernel
from termspace.support.arrays import Doubles, Floats, Ids, Int64s, Offsets


def term_bonuses(terms: Any, labels: Int64s, usual: Doubles) -> tuple[Floats, Floats]:
    """Terms × clusters; and each text's weights times the bonuses that its own cluster would have without it."""
    indptr, indices, values = csr_arrays(terms)
    sizes = np.bincount(labels)
    sums, own = np.zeros((len(sizes), len(usual))), np.zeros(len(labels), np.float32)
    bonuses, ratios = np.zeros(sums.shape[::-1], np.float32), np.empty(len(values), np.float32)
    _ratios(indptr, indices, values, labels, 1 / sizes.clip(1), 1 / usual, sums, bonuses, ratios)
    np.log(ratios, out=ratios)  # NumPy's logarithm uses SIMD, and Numba's does not.
    ratios *= values
    filled = np.flatnonzero(np.diff(indptr))
    own[filled] = np.add.reduceat(ratios, indptr[filled])
    return bonuses, own


@lean_kernel
def _ratios(
    indptr: Offsets, indices: Ids, values: Floats, labels: Int64s, per_text: Doubles, per_usual: Doubles,
    sums: Doubles, bonuses: Floats, ratios: Floats,
) -> None:  # fmt: skip
    """Fill `bonuses`, and give each entry 1 + m / r with its own weight left out of m."""
    for row, label in enumerate(labels):
        for at in range(np.uint64(indptr[row]), np.uint64(indptr[row + 1])):
            sums[label, np.uint32(indices[at])] += values[at]
    for row, label in enumerate(labels):
        for at in range(np.uint64(indptr[row]), np.uint64(indptr[row + 1])):
            term = np.uint32(indices[at])
            ratios[at] = 1 + max(sums[label, term] - values[at], 0) * per_text[label] * per_usual[term]
    for label in range(len(sums)):
        for column in range(len(bonuses)):
            if sums[label, column]:
                bonuses[column, label] = np.log1p(sums[label, column] * per_text[label] * per_usual[column])
