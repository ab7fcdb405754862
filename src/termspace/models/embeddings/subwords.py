"""What the spelling of a word says about its vector.

A character n-gram stands for the mean of the words that hold it, and a word for the sum of its n-grams. An
n-gram that many unrelated words share has a mean near zero, so stems count for more than chance rhymes.
"""

import numpy as np

from termspace.engine.linalg.products import sparse_times_dense
from termspace.engine.sparse.vectors import normalize_rows
from termspace.engine.strings import Strings
from termspace.engine.strings.table import StringTable
from termspace.support.arrays import Floats, Int64s
from termspace.support.progress import show_progress
from termspace.text.analyzer import Analyzer

#: Each mean takes in so many more words with a vector of zeros, so that an n-gram of one word counts less.
_PRIOR_WORDS = 3
#: A word that occurred so often leans on its spelling half as much as one that hardly did.
_HALF_WEIGHT_COUNT = 100
_MOST_WEIGHT = 1.5
#: In an unseen word, an n-gram's weight falls by this factor for each character before it. Endings say less of the
#: meaning than stems do, and with equal weights "cantábamos" is nearest to "estábamos".
_DECAY = 0.7


def _whole(word: str) -> list[str]:
    return [word]


class Subwords:
    """The n-grams of 3 to 6 characters of some words, whose ends count as characters."""

    def __init__(self, words: list[str], n_jobs: int | None = None) -> None:
        self._analyzer = Analyzer(words=None, chars=(3, 6), lowercase=False, tokenizer=_whole)
        with show_progress(lambda _: None):  # It would call these words texts.
            counts = self._analyzer.count(words, n_jobs=n_jobs)
        self._grams = StringTable.of(counts.totals.terms)
        #: N-grams × words, with a 1 where the word holds the n-gram.
        self._holders = (counts.matrix.T > 0).tocsr().astype(np.float32)
        self._shares = (1 / (counts.totals.df + _PRIOR_WORDS)).astype(np.float32)
        self._n_jobs = n_jobs

    def guess(self, word: str, vectors: Floats) -> Floats:
        """The weighted sum of the n-grams of any word. It is zero if none is known."""
        names = sorted(set(self._analyzer(word)))
        grams = self._grams.find(Strings.of(names))
        known = np.flatnonzero(grams >= 0)
        starts = np.array([f"~{word}~".replace(" ", "~").find(names[at].removeprefix("q:")) for at in known])
        weights = self._shares[grams[known]] * _DECAY**starts
        return np.asarray(weights @ sparse_times_dense(self._holders[grams[known]], vectors, 1), np.float32)

    def share(self, vectors: Floats, counts: Int64s) -> Floats:
        """Move each word's vector towards what the other words say of its spelling. All have length 1 or 0.

        It moves further the rarer the word is, and the more the two agree already: "lunes" rhymes with
        "comunes", but is not used like it.
        """
        shared = np.flatnonzero(np.diff(self._holders.indptr) > 1)
        holders, shares = self._holders[shared], self._shares[shared]
        means = sparse_times_dense(holders, vectors, self._n_jobs)
        means *= shares[:, None]
        spelled = sparse_times_dense(holders.T.tocsr(), means, self._n_jobs)
        del means
        spelled -= vectors * (shares @ holders)[:, None]  # Its own part in the means of its n-grams.
        squares = np.einsum("ij,ij->i", spelled, spelled)
        agreement = np.maximum(0, np.einsum("ij,ij->i", spelled, vectors)) / np.sqrt(squares + 1e-12)
        rarity = _HALF_WEIGHT_COUNT / (_HALF_WEIGHT_COUNT + counts)
        spelled *= (_MOST_WEIGHT * rarity * agreement / np.sqrt(squares + 1)).astype(np.float32)[:, None]
        spelled += vectors
        normalize_rows(spelled)
        return spelled
