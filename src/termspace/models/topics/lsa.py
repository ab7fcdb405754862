"""Latent semantic analysis."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal, Self

import numpy as np

from termspace.engine.linalg.products import sparse_times_dense
from termspace.engine.linalg.split_matrix import RowBlock, SplitMatrix
from termspace.engine.linalg.svd import split_svd
from termspace.engine.sparse.vectors import stacked
from termspace.engine.sparse.weighting import Weighting
from termspace.models.base.overlaps import term_in
from termspace.models.base.reading import Input, one_text
from termspace.models.sparse.tfidf import Idf, Tf, TfIdf, inverse_frequency
from termspace.models.topics.topical import TopicalModel, TopicTable
from termspace.support.arrays import Doubles, Floats, Int64s
from termspace.support.checks import check_choice, check_seed, check_whole
from termspace.support.errors import Option, OptionError
from termspace.support.parts import Parts
from termspace.support.progress import report_progress
from termspace.support.ranking import Explanation, heaviest
from termspace.text.analyzer import Analyzer

_USUAL_COMPONENTS = 100


@dataclass(frozen=True, eq=False, repr=False)
class Axes(TopicTable):
    weighting: Weighting
    #: Three rows: the singular values, the variance along each axis, and its share of all.
    axes: Doubles

    def to_tree(self) -> dict[str, Any]:
        return super().to_tree() | {"weighting": vars(self.weighting)}

    @classmethod
    def from_tree(cls, tree: dict[str, Any]) -> Self:
        state = super().from_tree(tree | {"weighting": Weighting(**tree["weighting"])})
        state.vocabulary.check_weighting(state.weighting)
        if state.table.shape[0] != len(state.vocabulary) or state.axes.shape != (3, state.width):
            raise ValueError("its terms and their weights differ in number")
        return state


class LSA(TopicalModel[Axes]):
    """The truncated SVD, X ≈ U·S·Vᵀ, of the TF-IDF matrix with rows of unit length. A text x becomes x·V.

    Parameters
    ----------
    analyzer : Analyzer, str or None
        What a term is. A language code or None stands for `default_analyzer`.
    n_components : int or None
        The number of axes. None is 100, or as many as the data has.
    tf, idf : str
        As in `TfIdf`.
    min_df : int, float or "auto"
        "auto" drops the terms of a single text, if there are enough others. Or as in `Model`.
    max_df : int, float or "auto"
        "auto" drops function words, and the terms of over half the texts. Or as in `Model`.
    max_features : int or None
        Keep this many terms: those in most texts for their kind (words, pairs, characters).
    vocabulary : iterable of str or None
        A fixed list of terms, kept in its order and never pruned.
    random_state : int or None
        The seed. With the same one, the result is the same on any number of threads.
    n_jobs : int or None
        The number of threads; None is all the cores. It does not change the result.

    Attributes
    ----------
    terms_ : list of str
        The terms that it knows.
    components_ : ndarray
        Vᵀ. The largest weight of each row is positive.
    singular_values_ : ndarray
        S, largest first.
    explained_variance_, explained_variance_ratio_ : ndarray
        Of X along each axis, and as a share of all of X's.

    Examples
    --------
    >>> import termspace as ts
    >>> texts = ["cat purr", "cat purr meow", "dog bark", "dog bark growl"] * 5
    >>> ts.LSA(n_components=3).fit(texts).similar_terms("cat", n=1)[0][0]
    'purr'
    """

    state_class = Axes
    takes_counts = True
    _floors = (2,)

    def __init__(
        self,
        analyzer: Analyzer | str | None = None,
        *,
        n_components: int | None = None,
        tf: Tf = "log",
        idf: Idf = "smooth",
        min_df: float | Literal["auto"] = "auto",
        max_df: float | Literal["auto"] = "auto",
        max_features: int | None = None,
        vocabulary: Iterable[str] | None = None,
        random_state: int | None = 0,
        n_jobs: int | None = None,
    ) -> None:
        super().__init__(
            analyzer,
            min_df=min_df,
            max_df=max_df,
            max_features=max_features,
            vocabulary=vocabulary,
            n_jobs=n_jobs,
        )
        self.n_components = n_components
        self.tf = tf
        self.idf = idf
        self.random_state = random_state

    def top_terms(
        self, n: int = 10, end: Literal["both", "positive", "negative"] = "both"
    ) -> dict[int, Explanation]:
        """The terms at the "positive" or "negative" end of each axis, or half from each, heaviest first."""
        check_choice("end", end, ("both", "positive", "negative"))
        state = self.state_
        return {axis: state.named(_ends(row, n, end), row) for axis, row in enumerate(state.table.T)}

    def similar_terms(self, word: str, n: int = 10) -> Explanation:
        """The terms that are used most like this one, with the cosine between their rows of V·S."""
        state = self.state_
        _, column = term_in(state.vocabulary, word)
        if column < 0:
            raise OptionError(
                f"{word!r} is not among the model's terms: its texts lack it, or ",
                Option("min_df"),
                " or ",
                Option("max_df"),
                " dropped it.",
            )
        squares = (state.axes[0] ** 2).astype(np.float32)
        lengths = np.sqrt(np.einsum("ij,ij,j->i", state.table, state.table, squares))
        # A term that lies outside the axes has only rounding error for a direction.
        lengths[lengths < 1e-5 * lengths.max()] = np.inf
        cosines = np.clip(state.table @ (state.table[column] * squares) / lengths / lengths[column], -1, 1)
        nearest = heaviest(cosines, check_whole("n", n, least=0) + 1)
        return state.named(nearest[(nearest != column) & (cosines[nearest] != 0)][:n], cosines)

    def explain(self, text: str, n: int = 10) -> Explanation:
        """The axes along which a text lies farthest, to either end, as (name, coordinate)."""
        model = self.snapshot()
        vector = model.transform(one_text(text))[0]
        axes = heaviest(np.abs(vector), n)
        axes = axes[vector[axes] != 0]
        return list(zip(model.state_.names(axes), vector[axes].tolist(), strict=True))

    def check_options(self) -> None:
        super().check_options()
        TfIdf(tf=self.tf, idf=self.idf).check_options()
        if self.n_components is not None:
            check_whole("n_components", self.n_components)
        check_seed(self.random_state)

    @property
    def singular_values_(self) -> Doubles:
        """S, largest first."""
        return np.array(self.state_.axes[0])

    @property
    def explained_variance_(self) -> Doubles:
        """The variance of X along each axis."""
        return np.array(self.state_.axes[1])

    @property
    def explained_variance_ratio_(self) -> Doubles:
        """That variance, as a share of all of X's."""
        return np.array(self.state_.axes[2])

    def learn(self, texts: Input, labels: Any) -> Axes:
        return self.learn_parts(self.in_parts(texts), None)

    def learn_parts(self, texts: Parts[Input], labels: Parts[Any] | None) -> Axes:
        return self._learn(texts, None)

    def learn_transform(self, texts: Input, labels: Any) -> tuple[Axes, Floats]:
        vectors: list[Floats] = []
        return self._learn(self.in_parts(texts), vectors), stacked(vectors)

    def vectorize(self, state: Axes, texts: Input) -> Floats:
        matrix = state.vocabulary.matrix(texts, state.weighting, self.n_jobs)
        return sparse_times_dense(matrix, state.table, self.n_jobs)

    def _learn(self, texts: Parts[Input], vectors: list[Floats] | None) -> Axes:
        """On one machine, it can add the vectors of each part to a list."""
        asked, n_jobs = int(self.n_components or 0), texts.n_jobs
        counted = self._count_parts(texts)
        vocabulary = self._choose(counted.analyzer, counted.totals)[0]
        kept, terms = vocabulary.totals, vocabulary.totals.terms
        weighting = Weighting(self.tf, inverse_frequency(self.idf, kept.df, kept.n_texts), "l2")
        matrix = SplitMatrix(counted.parts.map(lambda part: RowBlock.of(part.matrix(terms, weighting))))
        del counted
        if not matrix.blocks.total(lambda block: int(block.rows.data.any())):
            raise OptionError(
                "No term has any weight in these texts. Check ",
                Option("vocabulary"),
                " and ",
                Option("idf"),
                ".",
            )
        most = min(matrix.shape)
        if asked <= most:
            report_progress(f"Finding the axes of {kept.n_texts:,} texts")
            values, table = split_svd(matrix, min(asked or _USUAL_COMPONENTS, most), self.random_state)
            most = len(values)
        if asked > most:
            raise OptionError(
                Option("n_components", asked),
                f" is more than the data has: these {kept.n_texts:,} texts and {len(kept):,} terms have at "
                f"most {most:,}. Lower it, or leave it out.",
            )

        def moments(block: RowBlock) -> Doubles:
            along = sparse_times_dense(block.rows, table, n_jobs)
            if vectors is not None:
                vectors.append(along)
            return _moments(block.rows, along)

        explained = _explained(matrix.blocks.total(moments) / kept.n_texts, len(values))
        return Axes(vocabulary, table, weighting, np.stack([values, *explained]))


def _ends(weights: Floats, n: int, end: str) -> Int64s:
    high, low = (heaviest(signed, n) for signed in (weights, -weights))
    high = high[(weights[high] > 1e-6) & (end != "negative")]
    low = low[(weights[low] < -1e-6) & (end != "positive")]
    low = low[: max(n // 2, n - len(high))]
    terms = np.concatenate([high[: n - len(low)], low])
    return terms[heaviest(np.abs(weights[terms]), n)]


def _moments(matrix: Any, vectors: Floats) -> Doubles:
    """In one array: the sums of the vectors' squares and of the vectors, and the same of the matrix."""
    return np.concatenate(
        [
            np.einsum("ij,ij->j", vectors, vectors, dtype=np.float64),
            vectors.sum(axis=0, dtype=np.float64),
            [np.einsum("i,i", matrix.data, matrix.data, dtype=np.float64)],
            np.bincount(matrix.indices, matrix.data, matrix.shape[1]),
        ]
    )


def _explained(mean_moments: Doubles, width: int) -> tuple[Doubles, Doubles]:
    """The variance along each axis, and its share of the sum of the variances of the matrix's columns."""
    squares, means, (square,), mean_row = np.split(mean_moments, [width, 2 * width, 2 * width + 1])
    variances, whole = np.maximum(0, squares - means**2), square - np.square(mean_row).sum()
    return variances, variances / whole if whole > 1e-6 else np.zeros_like(variances)
