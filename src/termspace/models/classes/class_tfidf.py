"""One vector for each class of texts."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, Literal, Self

import numpy as np
from scipy.sparse import csr_array

from termspace.engine.linalg.products import sparse_times_dense
from termspace.engine.sparse.vectors import unit_rows
from termspace.engine.sparse.weighting import Weighting
from termspace.models.base.estimator import takes_x_and_y
from termspace.models.base.model import MOST_PAIRS
from termspace.models.base.reading import Input
from termspace.models.base.streaming import StreamingModel, TermWeights
from termspace.models.base.vocabulary import Vocabulary
from termspace.models.classes.class_totals import ONE, ClassSummer, ClassTotals
from termspace.models.classes.labels import Label, LabelReader, Labels, as_array, in_order, positions
from termspace.models.classes.scores import evaluate
from termspace.support.arrays import Array, Floats, Int64s, unwritable
from termspace.support.checks import check_choice, check_number, check_whole
from termspace.support.errors import Option, OptionError
from termspace.support.ranking import Explanation, heaviest
from termspace.support.sharing import cached_property
from termspace.support.trees import tree_of
from termspace.text.analyzer import Analyzer

#: Added to a term's mean weight in the other classes, so that a term must be common to stand out.
_SMOOTHING = 0.001
#: The classes' vectors are multiplied as a dense array, which is quicker, up to this many cells.
_MOST_DENSE_CELLS = 1 << 24


Formula = Literal["centroid", "original", "bertopic"]


@dataclass(frozen=True, eq=False, repr=False)
class ClassWeights(TermWeights):
    """The vectors of the classes, and how a text is weighed against them."""

    by_class: ClassTotals
    formula: str

    @classmethod
    def of(cls, vocabulary: Vocabulary, by_class: ClassTotals, formula: str) -> Self:
        totals = by_class.totals
        if formula == "centroid":
            ratio = (1 + totals.n_texts) / totals.df.clip(1)
        elif formula == "original":
            ratio = totals.n_texts / totals.counts.clip(1)
        else:
            ratio = 1 + totals.counts.sum() // max(1, len(by_class.classes)) / totals.counts.clip(1)
        idf = np.where(totals.df > 0, np.log(ratio), 0)
        return cls(
            vocabulary, Weighting("log" if formula == "centroid" else "count", idf, "l2"), by_class, formula
        )

    @property
    def known(self) -> ClassTotals:
        return self.by_class

    @property
    def width(self) -> int:
        return len(self.by_class.classes)

    def names(self, columns: Int64s) -> list[str]:
        return [str(self.by_class.classes[column]) for column in columns]

    def to_tree(self) -> dict[str, Any]:
        known = vars(self.by_class) | self.vocabulary.to_state()
        return {"known": known, "formula": self.formula, "whole": self.complete}

    @classmethod
    def from_tree(cls, tree: dict[str, Any]) -> Self:
        known = ClassTotals.from_state(tree["known"])
        state = cls.of(Vocabulary(known.analyzer, known.totals), known, tree["formula"])
        return replace(state, complete=tree["whole"])

    @cached_property
    def users_matrix(self) -> csr_array:
        """A copy, since kernels trust the indices of `matrix`."""
        return self.matrix.copy()

    @cached_property
    def matrix(self) -> csr_array:
        sums, sizes = self.by_class.sums, self.by_class.sizes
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

    def vectors(self, weights: csr_array) -> Floats:
        """The cosines of some unit vectors with the classes."""
        if isinstance(self.directions, np.ndarray):
            return sparse_times_dense(weights, self.directions, 1).clip(-1, 1)
        return np.asarray((weights @ self.directions).toarray().clip(-1, 1))


class ClassTfIdf(StreamingModel[Floats, ClassWeights]):
    """A vector for each class, which weighs the terms that set it apart. `transform` gives cosines to them.

    Parameters
    ----------
    analyzer : Analyzer, str or None
        What a term is. A language code or None stands for `default_analyzer`.
    formula : {"centroid", "original", "bertopic"}
        "centroid" is ln(1 + m / (r + 0.001)). Each text is a unit-length vector of 1 + ln f; m is the term's
        mean weight in the class's texts, and r that in all the other texts.
        "original" is (t/w) · ln(N/F). t is the term's count in the class, w the class's total, F the term's
        count in all classes and N the number of texts.
        "bertopic" is (t/w) · ln(1 + A/F). A is the mean of w, rounded down.
    min_df, max_df : int or float
        Keep the terms that are in at least, and at most, so many texts. A float is a share of the texts.
    max_features : int or None
        Keep this many terms: those in most texts for their kind (words, pairs, characters).
    vocabulary : iterable of str or None
        A fixed list of terms, kept in its order and never pruned.
    memory : int, str or None
        The most that `fit` may take, such as "2GB". The terms that do not fit wait on disk.
    n_jobs : int or None
        The number of threads; None is all the cores. It does not change the result.

    Attributes
    ----------
    terms_ : list of str
        The terms that it knows.
    classes_, class_sizes_ : ndarray
        The labels in order, and the number of texts of each.
    matrix_ : csr_array
        The vector of each class.

    Examples
    --------
    >>> import termspace as ts
    >>> model = ts.ClassTfIdf().fit(["a cat", "the cat", "a dog"], ["feline", "feline", "canine"])
    >>> model.top_terms(1)["feline"][0][0], model.predict(["my dog"]).tolist()
    ('cat', ['canine'])
    """

    state_class = ClassWeights
    takes_counts = needs_labels = True

    def __init__(
        self,
        analyzer: Analyzer | str | None = None,
        *,
        formula: Formula = "centroid",
        min_df: float = 1,
        max_df: float = 1.0,
        max_features: int | None = None,
        vocabulary: Iterable[str] | None = None,
        memory: int | str | None = None,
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
        self.memory = memory
        self.formula = formula

    @takes_x_and_y
    def predict(self, texts: Input) -> Array:
        """The nearest class of each text. Of equally near ones, as for an empty text, the largest."""
        model = self.snapshot()
        by_size = np.argsort(-model.class_sizes_, kind="stable")
        nearest = model.transform_blocks(texts, lambda cosines: cosines[:, by_size].argmax(axis=1))
        return model.classes_[by_size].take(np.concatenate([np.zeros(0, np.int64), *nearest]))

    @takes_x_and_y
    def score(self, texts: Input, labels: Labels | None = None) -> float:
        """The share of the texts that `predict` gets right."""
        return evaluate(self.predict(texts), labels, texts).accuracy

    def top_terms(self, n: int = 10) -> dict[Label, Explanation]:
        """The heaviest terms of each class."""
        state, found = self.state_, {}
        matrix = state.matrix
        for row, label in enumerate(state.by_class.classes):
            span = slice(*matrix.indptr[row : row + 2])
            top = span.start + heaviest(matrix.data[span], n)
            names = state.vocabulary.names(matrix.indices[top])
            found[label] = list(zip(names, matrix.data[top].tolist(), strict=True))
        return found

    def similarity(self, texts: Input | None = None, others: Input | None = None) -> Floats:
        """The cosine between the classes, in the order of `classes_`; or between texts, as in any model."""
        return _between_classes(self.state_) if texts is None else super().similarity(texts, others)

    def merge(self, n_classes: int | None = None, *, threshold: float | None = None) -> dict[Label, Label]:
        """Join the closest classes, until `n_classes` are left or no two groups reach `threshold`.

        The cosine between two groups is the mean over their pairs of classes. Each group takes the label of
        its largest class. The model becomes that of the new labels; returns the new label of each old one.
        """
        if (n_classes is None) == (threshold is None):
            raise OptionError(
                "merge needs either ", Option("n_classes"), " or ", Option("threshold"), ", and not both."
            )
        n_groups = 1 if n_classes is None else check_whole("n_classes", n_classes)
        least = -2 if threshold is None else check_number("threshold", threshold, -1, 1)
        renamed: dict[Label, Label] = {}

        def merged(_: object) -> ClassWeights:
            nonlocal renamed
            state = self.state_
            old = state.by_class
            labels = [
                old.classes[c] for c in _group_leaders(_between_classes(state), old.sizes, n_groups, least)
            ]
            renamed, classes = dict(zip(old.classes, labels, strict=True)), in_order(labels)
            places = positions(labels, classes)
            new = ClassWeights.of(state.vocabulary, old.with_classes(classes, places), state.formula)
            return replace(
                new, seen=state.seen and state.seen.with_classes(classes, places), complete=state.complete
            )

        self._update(merged)
        return renamed

    @property
    def classes_(self) -> Array:
        """The labels, in order."""
        return as_array(self.state_.by_class.classes)

    @property
    def class_sizes_(self) -> Int64s:
        """The number of texts in each of `classes_`."""
        return unwritable(self.state_.by_class.sizes)  # type: ignore[no-any-return]

    @property
    def matrix_(self) -> csr_array:
        """A row for each of `classes_`, and a column for each of `terms_`."""
        return self.state_.users_matrix

    def check_options(self) -> None:
        super().check_options()
        check_choice("formula", self.formula, ("centroid", "original", "bertopic"))

    def weigh(self, vocabulary: Vocabulary, sums: ClassTotals) -> ClassWeights:
        sums.check_kind(unit_length=self.formula == "centroid")
        return ClassWeights.of(vocabulary, sums, self.formula)

    def vectorize(self, state: ClassWeights, texts: Input) -> Floats:
        parts = state.vocabulary.map(state.vectors, texts, state.weighting, self.n_jobs)
        return np.vstack([np.zeros((0, state.width), np.float32), *parts])

    def _summer(self, texts: Input, labels: Any) -> ClassSummer:
        return ClassSummer(LabelReader(labels, texts), self.n_jobs, unit_length=self.formula == "centroid")


def _between_classes(state: ClassWeights) -> Floats:
    if state.width**2 > MOST_PAIRS:
        raise ValueError(
            f"{state.width:,} classes make over {MOST_PAIRS:,} cosines, the limit. Use fewer classes."
        )
    rows = unit_rows(state.matrix)
    return np.vstack([state.vectors(rows[first : first + 16]) for first in range(0, state.width, 16)])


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
