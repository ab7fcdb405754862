"""The texts that show what a theme is about.

Those that score highest are odd: one word, one emoji many times, or a list of keywords. So the choice is made
among the texts of ordinary length that clearly belong, by how many of the theme's own terms they hold.
"""

import numpy as np
from scipy.sparse import csr_array

from termspace.support.arrays import Floats, Int64s

_MOST_READ = 2000
_MOST_CANDIDATES = 60
#: A text is left out if it shares this much of its terms, by Jaccard's measure, with one that is chosen.
_TOO_ALIKE = 0.6
#: What a term is still worth once a chosen text holds it.
_REPEATED = 0.4


def typical_rows(counts: csr_array, labels: Int64s, scores: Floats, width: int, n: int) -> list[list[int]]:
    """Up to n rows for each theme, the most typical first."""
    everywhere = np.bincount(counts.indices, minlength=counts.shape[1]) / max(1, counts.shape[0])
    order = np.argsort(labels, kind="stable")
    order = order[np.diff(counts.indptr)[order] > 0]
    bounds = np.searchsorted(labels[order], np.arange(width + 1))
    chosen = []
    for theme in range(width):
        rows = order[bounds[theme] : bounds[theme + 1]]
        rows = rows[:: 1 + len(rows) // max(_MOST_READ, 10 * n)]
        chosen.append(
            rows[_choose(counts[rows], scores[rows], everywhere, n)].tolist() if n and len(rows) else []
        )
    return chosen


def _choose(counts: csr_array, scores: Floats, everywhere: np.ndarray, n: int) -> list[int]:
    here = np.bincount(counts.indices, minlength=len(everywhere)) / counts.shape[0]
    worth, held = np.zeros(len(here)), np.flatnonzero(here)
    worth[held] = np.sqrt(here[held] * np.log((here[held] + 1e-9) / (everywhere[held] + 1e-9)).clip(0.01))
    holds, lengths, tokens = (counts > 0).astype(np.float64), np.diff(counts.indptr), counts.sum(axis=1)
    variety = lengths / tokens
    short, long = np.quantile(lengths, [0.3, 0.85])
    # Each flaw only counts against a text, so that a theme of odd texts still has examples.
    flaws = np.sum(
        [
            lengths < max(2, short),
            lengths > long,
            variety < 0.75 * np.median(variety),
            scores < np.median(scores),
        ],
        axis=0,
    )
    scale = 0.2**flaws / np.sqrt(lengths)
    candidates = np.argsort(-(holds @ worth * scale), kind="stable")[: max(_MOST_CANDIDATES, 10 * n)]
    holds, lengths, scale = holds[candidates], lengths[candidates], scale[candidates]
    chosen: list[int] = []
    while len(chosen) < n and scale.any():
        chosen.append(best := int((holds @ worth * scale).argmax()))
        is_held = np.zeros(len(worth))
        is_held[holds.indices[holds.indptr[best] : holds.indptr[best + 1]]] = 1
        shared = holds @ is_held
        likeness = shared / (lengths + lengths[best] - shared)
        scale = scale * np.where(likeness >= _TOO_ALIKE, 1e-6 * (likeness < 1), 1)
        worth[is_held > 0] *= _REPEATED
    return list(candidates[chosen])
