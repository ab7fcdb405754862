"""How well some predictions match their labels."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from termspace.models.classes.labels import (
    Label,
    Labels,
    LabelSets,
    as_lists,
    check_lengths,
    in_order,
)
from termspace.support.arrays import Array, Doubles


@dataclass(frozen=True, eq=False, repr=False)
class Scores:
    """How well some predictions match their labels. It prints as a table.

    Unlabelled texts are left out. With weights, every count of texts is a sum of their weights.

    Attributes
    ----------
    classes : list
        Those among the labels or the predictions. Each array follows their order.
    accuracy, baseline : float
        The share of texts that is wholly right, and that of always giving the commonest answer.
    macro_f1, micro_f1 : float
        The mean of `f1`, and the F1 of all the labels together.
    precision, recall, f1, support : ndarray
        For each class.
    confusion : ndarray
        A row for each true class and a column for each predicted one. With lists of labels, such a table of
        "no" and "yes" for each class.
    answered : float
        The share of texts whose prediction is not None. The other scores are of these alone.

    Examples
    --------
    >>> import termspace as ts
    >>> ts.Scores.of(["a", "a", "b"], ["a", "b", "b"]).recall.tolist()
    [1.0, 0.5]
    >>> ts.Scores.of([["a"], ["a", "b"]], [["a", "b"], ["b"]]).precision.tolist()
    [0.5, 1.0]
    """

    classes: list[Label]
    confusion: Array
    accuracy: float
    baseline: float
    answered: float = 1.0

    @classmethod
    def of(cls, predictions: Labels, labels: Labels, sample_weight: Any = None) -> "Scores":
        """Compare predictions with the right labels."""
        return evaluate(predictions, labels, sample_weight=sample_weight)

    @property
    def several(self) -> bool:
        """Whether the texts have lists of labels."""
        return self.confusion.ndim == 3

    @property
    def macro_f1(self) -> float:
        return float(self.f1.mean())

    @property
    def micro_f1(self) -> float:
        return float(2 * self._hits.sum() / (self.support + self._predicted).sum())

    @property
    def support(self) -> Array:
        """The number of texts in each class."""
        return np.asarray((self.confusion[:, 1] if self.several else self.confusion).sum(axis=1))

    @property
    def precision(self) -> Doubles:
        return self._hits_over(self._predicted)

    @property
    def recall(self) -> Doubles:
        return self._hits_over(self.support)

    @property
    def f1(self) -> Doubles:
        return 2 * self._hits_over(self.support + self._predicted)

    def __repr__(self) -> str:
        rows = zip(self.precision, self.recall, self.f1, self.support, self.classes, strict=True)
        lines = [f"{p:9.3f} {r:7.3f} {f:6.3f} {round(n, 1):9,}  {label}" for p, r, f, n, label in rows]
        summary = (
            f"all labels right {self.accuracy:.3f}, micro-F1 {self.micro_f1:.3f}"
            if self.several
            else f"accuracy {self.accuracy:.3f} (largest class {self.baseline:.3f})"
        )
        summary += f", macro-F1 {self.macro_f1:.3f}" + f", on the {self.answered:.1%} answered" * (
            self.answered < 1
        )
        return "\n".join(["precision  recall     F1     texts  class", *lines, summary])

    @property
    def _hits(self) -> Array:
        return self.confusion[:, 1, 1] if self.several else self.confusion.diagonal()

    @property
    def _predicted(self) -> Array:
        return np.asarray((self.confusion[:, :, 1] if self.several else self.confusion.T).sum(axis=1))

    def _hits_over(self, totals: Array) -> Doubles:
        return np.asarray(self._hits / np.where(totals > 0, totals, 1))


def evaluate(
    predictions: Labels, labels: Labels | LabelSets | None, texts: Any = None, sample_weight: Any = None
) -> Scores:
    """Compare predictions with labels. None takes the labels of a Corpus."""
    true, guessed = LabelSets.read(labels, texts), LabelSets.read(predictions)
    check_lengths(len(guessed), len(true))
    weights: Array = true.weights(sample_weight) * true.labelled
    rows = (weights > 0) & guessed.labelled
    if not rows.any():
        raise ValueError("There are no texts to score. Give at least one, with a label and a prediction.")
    answered = float(1 - weights[~rows].sum() / weights.sum())
    true, guessed = true[rows], guessed[rows]
    weights = weights[rows].astype(np.int64 if sample_weight is None else np.float64)
    classes = _all_classes(true.classes, guessed.classes)
    right, given = (side.over(classes).astype(weights.dtype) for side in (true, guessed))
    if true.several or guessed.several:
        confusion, answers = _yes_and_no(right, given, weights), Counter[tuple[Label, ...]]()
        for answer, weight in zip(as_lists(right, classes), weights.tolist(), strict=True):
            answers[tuple(answer)] += weight
        commonest = max(answers.values())
    else:
        confusion = np.zeros((len(classes), len(classes)), weights.dtype)
        np.add.at(confusion, (right.indices, given.indices), weights)
        commonest = confusion.sum(axis=1).max()
    exact, total = weights[np.diff((right != given).indptr) == 0].sum(), weights.sum()
    return Scores(classes, confusion, float(exact / total), float(commonest / total), answered)


def _all_classes(true: list[Label], guessed: list[Label]) -> list[Label]:
    if not true + guessed:
        raise ValueError("There is nothing to score: every list of labels, and every prediction, is empty.")
    if (
        true
        and guessed
        and {isinstance(c, str) for c in true}.isdisjoint(isinstance(c, str) for c in guessed)
    ):
        raise TypeError(
            f"The labels are like {true[0]!r}, but the classes are like {guessed[0]!r}, "
            "so none can match. Give the labels the type that they had when fitting."
        )
    return in_order(true + guessed)


def _yes_and_no(right: csr_array, given: csr_array, weights: Array) -> Array:
    """For each class, [[rightly left out, wrongly given], [missed, rightly given]]."""
    hits = weights @ right.multiply(given)
    wrong, missed = weights @ given - hits, weights @ right - hits
    return np.stack([weights.sum() - hits - wrong - missed, wrong, missed, hits], axis=1).reshape(-1, 2, 2)
