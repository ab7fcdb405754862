"""How well some predictions match their labels."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from termspace.models.classes.labels import Label, Labels, check_lengths, in_order, positions, read_labels
from termspace.support.arrays import Doubles, Int64s


@dataclass(frozen=True, eq=False, repr=False)
class Scores:
    """How well some predictions match their labels. It prints as a table.

    Attributes
    ----------
    classes : list
        Those among the labels or the predictions. Each array follows their order.
    accuracy, baseline, macro_f1 : float
        The share that is right; that of always answering the largest class; and the mean of `f1`.
    precision, recall, f1, support : ndarray
        For each class.
    confusion : ndarray
        A row for each true class and a column for each predicted one.

    Examples
    --------
    >>> import termspace as ts
    >>> ts.Scores.of(["a", "a", "b"], ["a", "b", "b"]).recall.tolist()
    [1.0, 0.5]
    """

    classes: list[Label]
    confusion: Int64s

    @classmethod
    def of(cls, predictions: Labels, labels: Labels) -> "Scores":
        """Compare predictions with the right labels."""
        return evaluate(predictions, labels)

    @property
    def accuracy(self) -> float:
        return float(self.confusion.trace() / self.confusion.sum())

    @property
    def baseline(self) -> float:
        """The accuracy of always answering the largest class."""
        return float(self.support.max() / self.confusion.sum())

    @property
    def macro_f1(self) -> float:
        return float(self.f1.mean())

    @property
    def support(self) -> Int64s:
        """The number of texts in each class."""
        return np.asarray(self.confusion.sum(axis=1))

    @property
    def precision(self) -> Doubles:
        return self._hits_over(self.confusion.sum(axis=0))

    @property
    def recall(self) -> Doubles:
        return self._hits_over(self.support)

    @property
    def f1(self) -> Doubles:
        return 2 * self._hits_over(self.support + self.confusion.sum(axis=0))

    def __repr__(self) -> str:
        rows = zip(self.precision, self.recall, self.f1, self.support, self.classes, strict=True)
        lines = [f"{p:9.3f} {r:7.3f} {f:6.3f} {n:9,}  {label}" for p, r, f, n, label in rows]
        summary = (
            f"accuracy {self.accuracy:.3f} (largest class {self.baseline:.3f}), macro-F1 {self.macro_f1:.3f}"
        )
        return "\n".join(["precision  recall     F1     texts  class", *lines, summary])

    def _hits_over(self, totals: Int64s) -> Doubles:
        return np.asarray(self.confusion.diagonal() / totals.clip(1))


def evaluate(predictions: Labels, labels: Labels | None, texts: Any = None) -> Scores:
    """Compare predictions with labels. None takes the labels of a Corpus."""
    (true_classes, true), (guessed_classes, guessed) = read_labels(labels, texts), read_labels(predictions)
    check_lengths(len(guessed), len(true))
    if not len(true):
        raise ValueError("There are no texts to score. Give at least one, with its label.")
    if {isinstance(c, str) for c in true_classes}.isdisjoint(isinstance(c, str) for c in guessed_classes):
        raise TypeError(
            f"The labels are like {true_classes[0]!r}, but the classes are like {guessed_classes[0]!r}, "
            "so none can match. Give the labels the type that they had when fitting."
        )
    classes = in_order(true_classes + guessed_classes)
    confusion = np.zeros((len(classes), len(classes)), np.int64)
    np.add.at(
        confusion, (positions(true_classes, classes)[true], positions(guessed_classes, classes)[guessed]), 1
    )
    return Scores(classes, confusion)
