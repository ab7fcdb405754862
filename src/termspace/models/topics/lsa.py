"""Latent semantic analysis."""

from collections.abc import Iterable
from typing import Any, Literal

import numpy as np

from termspace.engine.linalg.products import sparse_times_dense
from termspace.engine.linalg.svd import truncated_svd
from termspace.engine.sparse.weighting import Weighting
from termspace.models.base.model import Input, one_text
from termspace.models.base.overlaps import term_in
from termspace.models.base.vocabulary import Vocabulary
from termspace.models.sparse.tfidf import TfIdf, inverse_frequency
from termspace.models.topics.topical import TopicalModel
from termspace.support.arrays import Doubles, Floats, Int64s
from termspace.support.checks import check_choice, check_seed, check_whole
from termspace.support.ranking import Explanation, heaviest
from termspace.text.analyzer import Analyzer

_USUAL_COMPONENTS = 100


class LSA(TopicalModel):
    """The truncated SVD, X ≈ U·S·Vᵀ, of the TF-IDF matrix with rows of unit length. A text x becomes x·V.

    Parameters
    ----------
    n_components : the number of axes. None is 100, or as many as the data has.
    tf, idf : as in `TfIdf`.
    min_df : "auto" drops the terms of a single text, if there are enough others. Or as in `BagOfWords`.
    max_df : "auto" drops function words, and terms of over half the texts. Or as in `BagOfWords`.

    Attributes
    ----------
    components_ : Vᵀ. The largest weight of each row is positive.
    singular_values_ : S, largest first.
    explained_variance_, explained_variance_ratio_ : of X along each axis, and as a share of all of X's.
    """

    _floors = (2,)
    _weighting = Weighting()
    singular_values_: Doubles
    explained_variance_: Doubles
    explained_variance_ratio_: Doubles

    def __init__(
        self,
        analyzer: Analyzer | str | None = None,
        *,
        n_components: int | None = None,
        tf: str = "log",
        idf: str | None = "smooth",
        min_df: float | Literal["auto"] = "auto",
        max_df: float | Literal["auto"] = "auto",
        max_features: int | None = None,
        vocabulary: Iterable[str] | None = None,
        random_state: int | None = 0,
        n_jobs: int | None = None,
    ) -> None:
        super().__init__(analyzer, min_df, max_df, max_features, vocabulary, n_jobs)
        self.n_components = n_components
        self.tf = tf
        self.idf = idf
        self.random_state = random_state

    def top_terms(self, n: int = 10, end: str = "both") -> dict[int, Explanation]:
        """The terms at the "positive" or "negative" end of each axis, or half from each, heaviest first."""
        check_choice("end", end, ("both", "positive", "negative"))
        return {axis: self._named(_ends(row, n, end), row) for axis, row in enumerate(self.components_)}

    def similar_terms(self, word: str, n: int = 10) -> Explanation:
        """The terms that are used most like this one, with the cosine between their rows of V·S."""
        _, column = term_in(self.vocabulary_, word)
        if column < 0:
            raise ValueError(
                f"{word!r} is not among the model's terms_: its texts lack it, or min_df or max_df dropped it."
            )
        squares = (self.singular_values_**2).astype(np.float32)
        lengths = np.sqrt(np.einsum("ij,ij,j->i", self._table, self._table, squares))
        # A term that lies outside the axes has only rounding error for a direction.
        lengths[lengths < 1e-5 * lengths.max()] = np.inf
        cosines = np.clip(self._table @ (self._table[column] * squares) / lengths / lengths[column], -1, 1)
        nearest = heaviest(cosines, check_whole("n", n, least=0) + 1)
        return self._named(nearest[(nearest != column) & (cosines[nearest] != 0)][:n], cosines)

    def explain(self, text: str, n: int = 10) -> Explanation:
        """The axes along which a text lies farthest, to either end, as (name, coordinate)."""
        vector = self._transform(one_text(text))[0]
        axes = heaviest(np.abs(vector), n)
        axes = axes[vector[axes] != 0]
        return list(zip(self._names(axes), vector[axes].tolist(), strict=True))

    def _check_options(self) -> None:
        TfIdf(tf=self.tf, idf=self.idf)._check_options()
        if self.n_components is not None:
            check_whole("n_components", self.n_components)
        check_seed(self.random_state)

    def _fit(self, texts: Input, y: Any, *, transform: bool) -> Floats:
        self._check_options()
        asked, seed = int(self.n_components or 0), self.random_state
        analyzer, counted = self._count(texts)
        kept, columns = self._choose_terms(analyzer, counted.totals)
        weighting = Weighting(self.tf, inverse_frequency(self.idf, kept.df, kept.n_texts), "l2")
        matrix = counted.matrix(columns, len(kept), weighting, self.n_jobs)
        if not matrix.data.any():
            raise ValueError("No term has any weight in these texts. Check vocabulary, and idf.")
        most = min(matrix.shape)
        if asked <= most:
            values, table = truncated_svd(matrix, min(asked or _USUAL_COMPONENTS, most), seed, self.n_jobs)
            most = len(values)
        if asked > most:
            raise ValueError(
                f"n_components={asked} is more than the data has: these {kept.n_texts:,} texts and "
                f"{len(kept):,} terms have at most {most:,}. Lower n_components, or leave it as None."
            )
        vectors = sparse_times_dense(matrix, table, self.n_jobs)
        self.singular_values_ = values
        self.explained_variance_, self.explained_variance_ratio_ = _explained(matrix, vectors)
        self._table, self._weighting, self._vocabulary = table, weighting, Vocabulary(analyzer, kept)
        return vectors

    def _transform(self, texts: Input) -> Floats:
        matrix = self.vocabulary_.matrix(texts, self._weighting, self.n_jobs)
        return sparse_times_dense(matrix, self._table, self.n_jobs)

    def _state(self) -> dict[str, Any]:
        return {
            "vocabulary": self.vocabulary_.to_state(),
            "weighting": vars(self._weighting),
            "table": self._table,
            "axes": np.stack(
                [self.singular_values_, self.explained_variance_, self.explained_variance_ratio_]
            ),
        }

    def _restore(self, state: dict[str, Any]) -> None:
        self._vocabulary = Vocabulary.from_state(state["vocabulary"])
        self._table, self._weighting = state["table"], Weighting(**state["weighting"])
        self.singular_values_, self.explained_variance_, self.explained_variance_ratio_ = state["axes"]
        terms, axes = len(self._vocabulary), len(self.singular_values_)
        if self._table.shape != (terms, axes) or state["weighting"]["idf"].shape != (terms,):
            raise ValueError("its terms and their weights differ in number")


def _ends(weights: Floats, n: int, end: str) -> Int64s:
    high, low = (heaviest(signed, n) for signed in (weights, -weights))
    high = high[(weights[high] > 1e-6) & (end != "negative")]
    low = low[(weights[low] < -1e-6) & (end != "positive")]
    low = low[: max(n // 2, n - len(high))]
    terms = np.concatenate([high[: n - len(low)], low])
    return terms[heaviest(np.abs(weights[terms]), n)]


def _explained(matrix: Any, vectors: Floats) -> tuple[Doubles, Doubles]:
    """The variance along each axis, and its share of the sum of the variances of the matrix's columns."""
    texts = len(vectors)
    squares = np.einsum("ij,ij->j", vectors, vectors, dtype=np.float64)
    variances = np.maximum(0, squares / texts - vectors.mean(axis=0, dtype=np.float64) ** 2)
    means = np.bincount(matrix.indices, matrix.data) / texts
    whole = np.einsum("i,i", matrix.data, matrix.data, dtype=np.float64) / texts - np.square(means).sum()
    return variances, variances / whole if whole > 1e-6 else np.zeros_like(variances)
