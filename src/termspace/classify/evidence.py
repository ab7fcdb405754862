"""How much a text's terms tell about its class, whatever its length.

A decision cannot say this: it comes from a vector of length 1, in which the one word of "hi" weighs as much as
all the words of a letter.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from termspace.classify.linear import Examples
from termspace.support.arrays import Array, Doubles, Floats

#: A term's classes are counted as if so many more texts held it, with the classes' usual shares.
_PRIOR_TEXTS = 2.0
#: About so many character n-grams come with each word.
_GRAMS_A_WORD = 15
#: A text is trusted in full if it has the evidence of all but this share of the training texts, within bounds.
_SCARCE, _ENOUGH_BOUNDS = 0.02, (0.15, 1.5)
#: With less evidence, a text's decisions are noise. It is that of half a word that one text held.
_LEAST = 0.06
#: The trust in a text that only a stacked model knows.
_STACKED_TRUST = 0.5


@dataclass(frozen=True, eq=False)
class Evidence:
    #: For each term, from 0 to 1: the square of how far it takes a class from its share towards certainty.
    of_terms: Floats
    enough: float

    @classmethod
    def learn(cls, matrix: csr_array, kinds: Array, examples: Examples) -> Self:
        members = csr_array(examples.members.multiply(examples.weights[:, None]), dtype=np.float32)
        shares = (members.sum(axis=0) / examples.weights.sum()).astype(np.float32)
        held = _pattern(matrix)
        holders, counts = examples.weights.astype(np.float32) @ held, members.T.tocsr() @ held
        terms, usual = counts.indices, shares.repeat(np.diff(counts.indptr))
        gains = (
            (counts.data - usual * holders[terms]) / (holders[terms] + _PRIOR_TEXTS) / (1 - usual).clip(1e-6)
        )
        reach = np.zeros(matrix.shape[1], np.float32)
        np.maximum.at(reach, terms, gains)
        units = np.where(kinds < 0, 1 / _GRAMS_A_WORD, 1).astype(np.float32)
        # A training text made its own terms look more telling, by up to one holder's worth.
        without_own = (reach - 1 / (holders + _PRIOR_TEXTS)).clip(0)
        usual_evidence = (held @ (without_own**2 * units))[examples.weights > 0]
        enough = np.clip(np.quantile(usual_evidence, _SCARCE), *_ENOUGH_BOUNDS)
        return cls((reach**2 * units).astype(np.float16).astype(np.float32), float(enough))

    def trust(self, rows: csr_array, known_elsewhere: Array | bool) -> tuple[Doubles, Array]:
        """For each text, the share of its probabilities that its decisions give; and whether they count at all."""
        found = np.zeros(rows.shape[0])
        filled = np.flatnonzero(np.diff(rows.indptr))
        found[filled] = np.add.reduceat(self.of_terms[rows.indices], rows.indptr[filled])
        # It is never quite 0, so that the decisions still choose among classes of one size.
        least = np.where(known_elsewhere, _STACKED_TRUST, 1e-9)
        return ((found / self.enough) ** 2).clip(least, 1), (found >= _LEAST) | known_elsewhere


def _pattern(matrix: csr_array) -> csr_array:
    return csr_array((np.ones(matrix.nnz, np.float32), matrix.indices, matrix.indptr), shape=matrix.shape)
