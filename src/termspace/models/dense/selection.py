"""Choosing dimensions by labels, and making dimensions of a classifier's classes."""

import copy
from collections.abc import Callable
from typing import Any, Protocol

import numpy as np
from scipy.sparse import csr_array

from termspace.models.base.reading import Input
from termspace.models.classes.labels import check_lengths, read_labels
from termspace.models.dense.layer import Layer
from termspace.support.arrays import Doubles, Floats, Ids, Int64s
from termspace.support.checks import check_number, check_whole
from termspace.support.ranking import heaviest

_VALUES_AT_A_TIME = 1 << 21


class LinearClassifier(Protocol):
    """`Classifier`, which lies in a later folder."""

    @property
    def classes_(self) -> Any: ...
    @property
    def coef_(self) -> Any: ...
    @property
    def intercept_(self) -> Any: ...
    @property
    def model_(self) -> Any: ...
    @property
    def models_(self) -> Any: ...


def classifier_layer(classifier: LinearClassifier) -> Layer:
    """A dimension for each class, whose score is the classifier's decision function."""
    if not hasattr(type(classifier), "model_"):
        raise TypeError(f"extend takes a DenseBagOfWords or a Classifier; got {type(classifier).__name__}.")
    classifier = copy.copy(classifier)
    if classifier.models_:
        raise ValueError(
            "This Classifier stacks other models, so its classes are not weights on terms alone. "
            "Train one without models= to extend with."
        )
    weights, intercept = (np.array(part, np.float32) for part in (classifier.coef_, classifier.intercept_))
    if len(weights) < len(classifier.classes_):
        weights, intercept = np.vstack([-weights, weights]), np.hstack([-intercept, intercept])
    names = list(map(str, classifier.classes_))
    return Layer(classifier.model_, names, np.ascontiguousarray(weights.T), intercept)


def separating(
    transform: Callable[[Input], Floats], texts: Input, labels: Any, p: float, n: int | None
) -> Int64s:
    """The dimensions whose scores differ between the classes, in their own order."""
    from scipy.special import chdtrc

    check_number("p", p, 0, 1)
    classes, numbers = read_labels(labels, texts)
    if len(classes) < 2:
        raise ValueError(f"There is nothing to separate: select needs two classes, and has {len(classes)}.")
    scores = transform(texts)
    check_lengths(len(scores), len(numbers))
    step = 1 + _VALUES_AT_A_TIME // len(scores)
    statistics = np.concatenate(
        [
            kruskal_wallis(scores[:, first : first + step], numbers)
            for first in range(0, scores.shape[1], step)
        ]
    )
    passed = np.flatnonzero(chdtrc(len(classes) - 1, statistics) < p)
    if not len(passed):
        raise ValueError(f"No dimension separates these labels at p={p}. Raise p, or give more texts.")
    return passed if n is None else np.sort(passed[heaviest(statistics[passed], check_whole("n", n))])


def kruskal_wallis(scores: Floats, numbers: Ids) -> Doubles:
    """H for each column: the share of its ranks' variance that lies between classes, times texts − 1."""
    from scipy.stats import rankdata

    count = len(numbers)
    ranks = rankdata(np.ascontiguousarray(scores.T), axis=1).astype(np.float64) - (count + 1) / 2
    sums = ranks @ csr_array((np.ones(count), numbers, np.arange(count + 1)))
    between, total = (sums**2 / np.bincount(numbers)).sum(axis=1), (ranks**2).sum(axis=1)
    return np.asarray((count - 1) * between / np.where(total > 0, total, 1))
