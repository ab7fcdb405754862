"""A word's neighbours among a dense model's terms."""

import numpy as np

from termspace.engine.linalg.products import sparse_times_dense
from termspace.engine.sparse.vectors import normalize_rows
from termspace.models.base.overlaps import term_in
from termspace.models.dense.keywords import FEWEST_TEXTS, words_and_emoji
from termspace.models.dense.layer import Layer
from termspace.support.arrays import Floats
from termspace.support.ranking import Explanation, heaviest


class TermVectors:
    """The direction in which each word moves a text, with its character n-grams if the model has any."""

    def __init__(self, layer: Layer) -> None:
        self._layer, vocabulary = layer, layer.tfidf.vocabulary_
        totals, self._has_grams = vocabulary.totals, bool(vocabulary.analyzer.rules.chars)
        # A rare word's vector is mostly chance. Imported vectors come with no frequencies.
        known = np.flatnonzero((totals.kinds >= 0) & (totals.df >= min(FEWEST_TEXTS, totals.df.max())))
        known = known[np.logical_or(*words_and_emoji(vocabulary.names(known), vocabulary.analyzer))]
        self._words = np.array(vocabulary.names(known), object)
        self._root = None
        if layer.dimensions is not None:  # Cosines come out the same, in far fewer numbers than dimensions.
            self._root = np.asarray(np.linalg.qr(layer.dimensions.T, "r")).T
        self._vectors = self._unit(
            self._along(self._words.tolist()) if self._has_grams else layer.terms[known]
        )

    def nearest(self, word: str, n: int) -> Explanation:
        term, column = term_in(self._layer.tfidf.vocabulary_, word)
        known = [column] if column >= 0 else []
        vector = self._unit(self._along([word]) if self._has_grams else self._layer.terms[known])
        if not vector.any():
            raise ValueError(f"The model does not know {word!r}. terms_ lists the words that it does.")
        others = np.flatnonzero(self._words != term)
        cosines = (self._vectors @ vector[0])[others].clip(-1, 1)
        top = heaviest(cosines, n)
        return list(zip(self._words[others[top]].tolist(), cosines[top].tolist(), strict=True))

    def _along(self, words: list[str]) -> Floats:
        return sparse_times_dense(self._layer.tfidf.transform(words), self._layer.terms)

    def _unit(self, along: Floats) -> Floats:
        vectors = along if self._root is None else along @ self._root
        normalize_rows(vectors)
        return vectors
