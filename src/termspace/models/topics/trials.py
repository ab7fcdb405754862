"""Trial fits of LDA on samples: to choose the number of topics, and to see which topics come back."""

from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array

from termspace.engine.lda.learning import Learner
from termspace.engine.lda.scores import completion
from termspace.engine.lda.shares import topic_shares
from termspace.engine.sparse.fingerprints import first_with_same_columns
from termspace.models.topics.themes import Assignment, crossed, stability_of
from termspace.support.arrays import Doubles, Floats, Int64s

_NUMBERS = (2, 3, 4, 6, 8, 12, 16, 24, 32, 48)
#: More topics are worth having if doubling them adds this share to what topics gain over none.
_WORTH = 0.15
_TOKENS_TO_CHOOSE, _TOKENS_TO_RERUN = 400_000, 1_000_000
_TRIAL_SWEEPS = 100
_RERUNS, _LEARNED_SHARE = 2, 0.8


def choose_number(counts: csr_array, learner: Learner) -> int:
    """Try ever more topics, until they stop predicting the words of held-out texts clearly better."""
    is_first = first_with_same_columns(counts) == np.arange(counts.shape[0])
    rows = _sample(
        counts, np.flatnonzero(is_first & (np.diff(counts.indptr) > 0)), _TOKENS_TO_CHOOSE, learner.rng
    )
    most, cut = min(len(rows), counts.shape[1]), int(_LEARNED_SHARE * len(rows))
    if cut < 10:
        return min(2, most)
    learned, held_out = counts[rows[:cut]], counts[rows[cut:]]
    quick = replace(learner, max_sweeps=min(learner.max_sweeps, _TRIAL_SWEEPS))
    frequencies = learned.sum(axis=0)[:, None] + 0.5
    baseline = completion(held_out, (frequencies / frequencies.sum()).astype(np.float32), np.ones(1))[0]
    best, best_gain, misses = min(2, most), 0.0, 0
    for number in (number for number in _NUMBERS if number <= min(most, cut // 2)):
        gain = completion(held_out, *_fit(learned, number, quick))[0] - baseline
        if gain > best_gain * (1 + _WORTH) ** np.log2(number / best):
            best, best_gain, misses = number, gain, 0
        elif (misses := misses + 1) == 2 + (not best_gain):
            break
    return best


def rerun_stability(found: Assignment, parts: Int64s, learner: Learner) -> Doubles:
    """Fit again with other seeds, each time on 80% of the texts, and compare the texts' main topics."""
    known, width, tables = np.flatnonzero(found.labels >= 0), int(parts.sum()), []
    if not len(known):
        return np.zeros(len(parts))
    for _ in range(_RERUNS):
        rows = _sample(found.counts, known, _TOKENS_TO_RERUN, learner.rng)
        rows = rows[: int(np.ceil(_LEARNED_SHARE * len(rows)))]
        counts = found.counts[rows]
        main = topic_shares(counts, *_fit(counts, width, learner), learner.n_jobs).argmax(axis=1)
        tables.append(crossed(found.labels[rows], main, len(parts), width))
    return stability_of(tables, parts)


def _sample(counts: csr_array, rows: Int64s, n_tokens: int, rng: np.random.Generator) -> Int64s:
    """Shuffled rows that hold about so many tokens, but no fewer than 1,000 rows."""
    rows = rng.permutation(rows)
    return rows[: max(1000, int(np.searchsorted(counts.sum(axis=1)[rows].cumsum(), n_tokens)))]


def _fit(counts: csr_array, n_topics: int, learner: Learner) -> tuple[Floats, Doubles]:
    sampled = replace(learner).learn(counts, np.zeros((counts.shape[1], n_topics), np.float32))
    return sampled.probabilities(), sampled.alpha
