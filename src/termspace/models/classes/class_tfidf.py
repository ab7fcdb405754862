"""One vector for each class of texts."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from numbers import Real
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_array

from termspace.counts.counting import CountedBatches
from termspace.engine.linalg.products import sparse_times_dense
from termspace.engine.sparse.vectors import unit_rows
from termspace.engine.sparse.weighting import Weighting
from termspace.models.base.model import MOST_PAIRS, Input
from termspace.models.base.streaming import StreamingModel
from termspace.models.classes.class_totals import ONE, ClassSummarizer, ClassTotals
from termspace.models.classes.labels import Label, LabelReader, Labels, as_array, in_order, positions
from termspace.models.classes.scores import evaluate
from termspace.support.arrays import Array, Doubles, Floats, Ids, Int64s
from termspace.support.checks import check_choice, check_whole
from termspace.support.ranking import Explanation, heaviest
from termspace.text.analyzer import Analyzer

#: Added to a term's mean weight in the other classes, so that a term must be common to stand out.
_SMOOTHING = 0.001
#: The classes' vectors are multiplied as a dense array, which is quicker, up to this many cells.
_MOST_DENSE_CELLS = 1 << 24


@dataclass(frozen=True, eq=False)
class _Classes:
    """The vectors of the classes, and how a text is weighed against them."""

    known: ClassTotals
    formula: str

    @cached_property
    def idf(self) -> Doubles:
        totals = self.known.totals
        if self.formula == "centroid":
            ratio = (1 + totals.n_texts) / totals.df.clip(1)
        elif self.formula == "original":
            ratio = totals.n_texts / totals.counts.clip(1)
        else:
            ratio = 1 + totals.counts.sum() // len(self.known.classes) / totals.counts.clip(1)
        return np.where(totals.df > 0, np.log(ratio), 0)

    @cached_property
    def weighting(self) -> Weighting:
        return Weighting("log" if self.formula == "centroid" else "count", self.idf, "l2")

    @cached_property
    def matrix(self) -> csr_array:
        sums, sizes = self.known.sums, self.known.sizes
        classes, n_classes_of_term = sums.indices, np.diff(sums.indptr)
        if self.formula == "centroid":
            elsewhere = sums.sum(axis=1).repeat(n_classes_of_term) - sums.data
            outside = elsewhere * (1 / ONE / (sizes.sum() - sizes).clip(1))[classes]
            weights = np.log1p(sums.data * (1 / ONE / sizes)[classes] / (outside + _SMOOTHING))
        else:
            weights = sums.data / sums.sum(axis=0)[classes] * self.idf.repeat(n_classes_of_term)
        return csr_array((weights.astype(np.float32), classes, sums.indptr), shape=sums.shape).T.tocsr()

    @cached_property
    def directions(self) -> Any:
        """A row for each term, and a unit-length column for each class."""
        columns = unit_rows(self.matrix).T
        return columns.toarray("C") if np.prod(columns.shape) <= _MOST_DENSE_CELLS else columns.tocsr()

    def cosines(self, unit_vectors: csr_array) -> Floats:
        if isinstance(self.directions, np.ndarray):
            return sparse_times_dense(unit_vectors, self.directions, 1).clip(-1, 1)
        return np.asarray((unit_vectors @ self.directions).toarray().clip(-1, 1))


class ClassTfIdf(StreamingModel[Floats, ClassTotals]):
    """A vector for each class, which weighs the terms that set it apart. `transform` gives cosines to them.

    Parameters
    ----------
    formula :
        "centroid": ln(1 + m / (r + 0.001)). Each text is a unit-length vector of 1 + ln f; m is the term's
        mean weight in the class's texts, and r that in all the other texts.
        "original": (t/w) · ln(N/F). t is the term's count in the class, w the class's total, F the term's
        count in all classes and N the number of texts.
        "bertopic": (t/w) · ln(1 + A/F). A is the mean of w, rounded down.

    The other parameters are those of `BagOfWords`. `min_df` and `max_df` count texts, not classes.
    """

    _classes: _Classes | None = None

    def __init__(
        self,
        analyzer: Analyzer | str | None = None,
        *,
        formula: str = "centroid",
        min_df: float = 1,
        max_df: float = 1.0,
        max_features: int | None = None,
        vocabulary: Iterable[str] | None = None,
        memory: int | str | None = None,
        n_jobs: int | None = None,
    ) -> None:
        super().__init__(analyzer, min_df, max_df, max_features, vocabulary, n_jobs)
        self.memory = memory
        self.formula = formula

    def fit(self, texts: Input, labels: Labels | None = None) -> Self:
        """Learn from the texts in one pass, and forget any earlier ones. A Corpus brings its own labels."""
        return super().fit(texts, labels)

    def partial_fit(self, texts: Input, labels: Labels | None = None) -> Self:
        """Learn from more texts, which may bring new classes, with the result of one `fit` on all."""
        return super().partial_fit(texts, labels)

    def predict(self, texts: Input) -> Array:
        """The nearest class of each text. Of equally near ones, as for an empty text, the largest."""
        classes, by_size = self._fitted, np.argsort(-self.class_sizes_, kind="stable")
        nearest = self.vocabulary_.map(
            lambda rows: classes.cosines(rows)[:, by_size].argmax(axis=1),
            texts,
            classes.weighting,
            self.n_jobs,
        )
        return self.classes_[by_size].take(np.concatenate([np.zeros(0, np.int64), *nearest]))

    def score(self, texts: Input, labels: Labels | None = None) -> float:
        """The share of the texts that `predict` gets right."""
        return evaluate(self.predict(texts), labels, texts).accuracy

    def top_terms(self, n: int = 10) -> dict[Label, Explanation]:
        """The heaviest terms of each class."""
        matrix, found = self.matrix_, {}
        for row, label in enumerate(self._fitted.known.classes):
            span = slice(*matrix.indptr[row : row + 2])
            top = span.start + heaviest(matrix.data[span], n)
            found[label] = list(
                zip(self.vocabulary_.names(matrix.indices[top]), matrix.data[top].tolist(), strict=True)
            )
        return found

    def similarity(self, texts: Input | None = None, others: Input | None = None) -> Floats:
        """The cosine between the classes, in the order of `classes_`; or between texts, as in any model."""
        if texts is not None:
            return super().similarity(texts, others)
        if self._width**2 > MOST_PAIRS:
            raise ValueError(
                f"{self._width:,} classes make over {MOST_PAIRS:,} cosines, the limit. Use fewer classes."
            )
        rows = unit_rows(self.matrix_)
        return np.vstack(
            [self._fitted.cosines(rows[first : first + 16]) for first in range(0, self._width, 16)]
        )

    def merge(self, n_classes: int | None = None, *, threshold: float | None = None) -> dict[Label, Label]:
        """Join the closest classes, until `n_classes` are left or no two groups reach `threshold`.

        The cosine between two groups is the mean over their pairs of classes. Each group takes the label of
        its largest class. The model becomes that of the new labels; returns the new label of each old one.
        """
        if (n_classes is None) == (threshold is None):
            raise ValueError("merge needs either n_classes or threshold, and not both.")
        if n_classes is not None:
            check_whole("n_classes", n_classes)
        elif not (isinstance(threshold, Real) and -1 <= threshold <= 1):
            raise ValueError(f"threshold must be a cosine, from -1 to 1; got {threshold!r}.")
        known = self._fitted.known
        leaders = _group_leaders(
            self.similarity(), known.sizes, n_classes or 1, -2 if threshold is None else threshold
        )
        labels = [known.classes[leader] for leader in leaders]
        classes = in_order(labels)
        places = positions(labels, classes)
        self._classes = _Classes(known.with_classes(classes, places), self._fitted.formula)
        self._seen = self._seen and self._seen.with_classes(classes, places)
        return dict(zip(known.classes, labels, strict=True))

    @property
    def classes_(self) -> Array:
        """The labels, in order."""
        return as_array(self._fitted.known.classes)

    @property
    def class_sizes_(self) -> Int64s:
        """The number of texts in each of `classes_`."""
        return self._fitted.known.sizes

    @property
    def matrix_(self) -> csr_array:
        """A row for each of `classes_`, and a column for each of `terms_`."""
        return self._fitted.matrix

    @property
    def _fitted(self) -> _Classes:
        _ = self.vocabulary_
        assert self._classes is not None
        return self._classes

    @property
    def _width(self) -> int:
        return len(self._fitted.known.classes)

    def _names(self, columns: Int64s) -> list[str]:
        return [str(self._fitted.known.classes[column]) for column in columns]

    def _check_options(self) -> None:
        check_choice("formula", self.formula, ("centroid", "original", "bertopic"))

    def _summarizer(self, texts: Input, y: Any) -> ClassSummarizer:
        self._check_options()
        return ClassSummarizer(LabelReader(y, texts), self.n_jobs, unit_length=self.formula == "centroid")

    def _set_weights(self, known: ClassTotals) -> None:
        known.check_kind(unit_length=self.formula == "centroid")
        self._classes = _Classes(known, self.formula)

    def _vectors_of(self, counted: CountedBatches, columns: Ids | None) -> Floats:
        classes = self._fitted
        return classes.cosines(counted.matrix(columns, len(self.vocabulary_), classes.weighting, self.n_jobs))

    def _transform(self, texts: Input) -> Floats:
        parts = self.vocabulary_.map(self._fitted.cosines, texts, self._fitted.weighting, self.n_jobs)
        return np.vstack([np.zeros((0, self._width), np.float32), *parts])

    def _state(self) -> dict[str, Any]:
        classes = self._fitted
        return {"known": classes.known.to_state(), "formula": classes.formula, "whole": self._whole}

    def _restore(self, state: dict[str, Any]) -> None:
        self._classes = _Classes(ClassTotals.from_state(state["known"]), state["formula"])
        self._resume(self._classes.known, state["whole"])


def tree_of(cosines: Array, *, ordered: bool = False) -> Doubles:
    """SciPy's average linkage of two or more classes. It takes cubic time to have the leaves `ordered`."""
    from scipy.cluster.hierarchy import linkage
    from scipy.spatial.distance import squareform

    distances = (1 - squareform(cosines, checks=False)).clip(0)
    return np.asarray(linkage(distances, "average", optimal_ordering=ordered))


def _group_leaders(cosines: Floats, sizes: Int64s, n_groups: int, threshold: float) -> Int64s:
    """Cut that tree, and give the largest class in each class's group."""
    leaders = np.arange(len(sizes))
    if len(sizes) <= n_groups:
        return leaders
    nodes = leaders.tolist()
    for left, right, distance, _ in tree_of(cosines)[: len(sizes) - n_groups]:
        if 1 - distance < threshold - 1e-6:  # Equal vectors reach 1, in spite of rounding.
            break
        winner, loser = sorted((nodes[int(left)], nodes[int(right)]), key=lambda c: (-sizes[c], c))
        leaders[leaders == loser] = winner
        nodes.append(winner)
    return leaders
