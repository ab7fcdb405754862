"""The evidence that a label's texts hold a term more often than the other texts do.

A pair is a label and a term that some of its texts hold. Each pair has a 2 × 2 table: in the label or not, by
holding the term or not.
"""

import numpy as np
from scipy.sparse import csc_array

from termspace.explore.significance import p_values
from termspace.support.arrays import Doubles, Int64s

#: Texts whose lengths are within a factor of √2 are taken to be equally long.
_BINS_PER_DOUBLING = 2
_NEWTON_STEPS = 25
_PAIRS_AT_A_TIME = 1 << 16


class Contrasts:
    """`held` is 1 where a text holds a term. Every text has a label; `copies` is the size of its group of copies."""

    def __init__(self, held: csc_array, labels: Int64s, copies: Doubles) -> None:
        self._held, self._label_of_text, self._copies = held, labels, copies
        self._n_labels = int(labels.max(initial=0)) + 1
        holders = self._by_label(np.ones(len(labels)))
        self.labels: Int64s = holders.indices.astype(np.int64)
        self.terms: Int64s = np.arange(held.shape[1]).repeat(np.diff(holders.indptr))
        self.holders: Int64s = holders.data.astype(np.int64)

    def sums(self, values: Doubles) -> tuple[Doubles, Doubles]:
        """The positive `values` of texts, added up for each pair: over its holders, and over all.

        Each has two rows, for the texts of the label and for the others.
        """
        inside = self._by_label(values).data
        sizes = np.bincount(self._label_of_text, values, self._n_labels)
        outside = (np.bincount(self.terms, inside)[self.terms] - inside).clip(0)
        return np.array([inside, outside]), np.array([sizes, sizes.sum() - sizes])[:, self.labels]

    def tables(self, weights: Doubles) -> Doubles:
        """The cells of each pair's table, in effective texts.

        A group of copies weighs as much as one text. Each side is scaled to Kish's effective size, (Σw)² / Σw², or
        to less if the texts that hold the term weigh more than most, so that a few heavy ones prove nothing.
        """
        units = weights / self._copies
        held, sizes = self.sums(units)
        if weights.min() < weights.max():
            held_squares, squares = self.sums(units * weights)
            scale = np.maximum(squares / sizes, held_squares.sum(axis=0) / held.sum(axis=0))
            scale[0] = np.maximum(scale[0], held_squares[0] / held[0])
            held, sizes = held / scale, sizes / scale
        return np.array([held[0], sizes[0] - held[0], held[1], sizes[1] - held[1]]).clip(0)

    def p_given_lengths(self, pairs: Int64s, cells: Doubles, lengths: Doubles, weights: Doubles) -> Doubles:
        """The p of some pairs, if longer texts hold a term more often only because they have more words.

        The null gives the term one rate in all texts, so that a text holds it with chance 1 - exp(-rate × length).
        """
        units, lengths = weights / self._copies, lengths.clip(1)
        _, bins = np.unique(np.rint(np.log2(lengths) * _BINS_PER_DOUBLING), return_inverse=True)
        inside, words = np.zeros((2, self._n_labels, bins.max() + 1))
        np.add.at(inside, (self._label_of_text, bins), units)
        np.add.at(words, (self._label_of_text, bins), units * lengths)
        sizes = inside.sum(axis=0)
        typical = words.sum(axis=0) / sizes
        terms, term_of_pair = np.unique(self.terms[pairs], return_inverse=True)
        holders = (units @ self._held[:, terms]).clip(max=sizes.sum() * (1 - 1e-6))
        rates = np.zeros(len(terms))
        for _ in range(
            _NEWTON_STEPS
        ):  # The expected holders are concave in the rate, so it rises to the root.
            lacking = np.exp(-rates[:, None] * typical)
            rates += (holders - (1 - lacking) @ sizes) / (lacking @ (sizes * typical))
        chances = -np.expm1(-rates[:, None] * typical)
        odds = np.empty(len(pairs))
        for start in range(0, len(pairs), _PAIRS_AT_A_TIME):
            part = slice(start, start + _PAIRS_AT_A_TIME)
            chance, own = chances[term_of_pair[part]], inside[self.labels[pairs[part]]]
            here, there = (
                ((chance * side).sum(axis=1) / side.sum(axis=1)).clip(1e-12, 1 - 1e-12)
                for side in (own, sizes - own)
            )
            odds[part] = here * (1 - there) / (there * (1 - here))
        return p_values(cells, odds.clip(1))

    def _by_label(self, values: Doubles) -> csc_array:
        members = csc_array(
            (values, self._label_of_text, np.arange(len(values) + 1)), (self._n_labels, len(values))
        )
        sums = members @ self._held
        sums.sort_indices()
        return sums
