"""All that a classifier has learned, and its answers for blocks of texts."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain
from typing import Any, NamedTuple, TypeVar, cast

import numpy as np
from scipy.sparse import csr_array, issparse

from termspace.classify.calibration import by_class, sigmoid, softmax
from termspace.classify.evidence import Evidence
from termspace.classify.top_class import TopClass
from termspace.engine.linalg.products import sparse_times_dense
from termspace.engine.linalg.sparse_weights import SparseWeights
from termspace.models.base.model import Model
from termspace.models.base.reading import Input, is_analyzed
from termspace.models.classes.labels import Label, as_array, as_lists
from termspace.support.arrays import Array, Doubles, Flags, Floats, Int64s
from termspace.support.sharing import cached_property
from termspace.text.inputs import Texts, batches

Result = TypeVar("Result")

#: A block has about so many texts × classes.
_BLOCK_CELLS = 1 << 19


@dataclass(frozen=True, eq=False)
class Head:
    """A model, and what each of its columns adds to each decision, as a NumPy or a CSR array."""

    model: Model[Any, Any]
    weights: Any

    def decisions(self, vectors: Any) -> Floats:
        if issparse(self.weights):
            return self._sparse.times(vectors)
        return sparse_times_dense(vectors, self.weights, 1) if issparse(vectors) else vectors @ self.weights

    def column(self, column: int, rows: Int64s) -> Floats:
        """Some weights of one decision."""
        found = self.weights[rows][:, [column]]
        return np.ravel(found.toarray() if issparse(found) else found)

    @cached_property
    def _sparse(self) -> SparseWeights:
        return SparseWeights(self.weights)


class Confidence(NamedTuple):
    """What takes probabilities beyond a function of the decisions' differences."""

    #: Each class's share of the training texts.
    shares: Doubles
    #: Only for three or more classes that exclude each other.
    top_class: TopClass | None
    evidence: Evidence


@dataclass(frozen=True, eq=False)
class Learned:
    """The first head is that of the classifier's own terms."""

    heads: list[Head]
    classes: list[Label]
    intercept: Floats
    #: The part of the intercept that the probabilities leave out. It favours small classes; with several
    #: labels a text, it puts each one's threshold at 0.
    shift: Floats
    several: bool = False
    #: A file of format 1 has none.
    confidence: Confidence | None = None

    @property
    def is_binary(self) -> bool:
        """Whether one decision, that of the second class, serves for both."""
        return len(self.classes) == 2 and not self.several

    @cached_property
    def labels(self) -> Array:
        return as_array(self.classes)

    def column(self, label: Label) -> tuple[int, int]:
        """The column of a class's decision, and its sign."""
        if label not in self.classes:
            raise ValueError(f"There is no class {label!r}. The classes are: {str(self.classes)[1:-1]:.300}.")
        number = self.classes.index(label)
        return (0, 2 * number - 1) if self.is_binary else (number, 1)

    def map(self, then: Callable[["Block"], Result], texts: Input, n_jobs: int | None) -> list[Result]:
        """`then` of each block of texts, in order. With no texts there is one empty block."""
        models, step = [head.model.snapshot() for head in self.heads], 1 + _BLOCK_CELLS // len(self.classes)
        for model in models:
            model.n_jobs = n_jobs

        def cut(*vectors: Any) -> list[Result]:
            vectors = tuple(part.tocsr() if issparse(part) else part for part in vectors)
            if (height := vectors[0].shape[0]) <= step:
                return [then(Block(self, vectors))]
            return [
                then(Block(self, tuple(part[first : first + step] for part in vectors)))
                for first in range(0, height, step)
            ]

        parts: Iterator[list[Result]]
        if len(models) == 1:
            parts = models[0].transform_blocks(texts, cut)
        else:
            pieces = (
                [texts] if is_analyzed(texts) else (batch.to_list() for batch in batches(cast(Texts, texts)))
            )
            parts = (cut(*(model.transform(piece) for model in models)) for piece in pieces)
        return list(chain.from_iterable(parts)) or cut(
            *(csr_array((0, h.weights.shape[0])) for h in self.heads)
        )


class Block:
    """The answers for a few texts, from their vectors under each head."""

    def __init__(self, state: Learned, vectors: tuple[Any, ...]) -> None:
        self._state, self._vectors = state, vectors
        self.decisions: Floats = state.heads[0].decisions(vectors[0])
        for head, part in zip(state.heads[1:], vectors[1:], strict=True):
            self.decisions += head.decisions(part)
        self.decisions += state.intercept

    @cached_property
    def chosen(self) -> Array:
        """The number of each text's class; or with several labels, a flag for each text and class."""
        (trust, informed), confidence = self._trust, self._state.confidence
        if self._state.several:
            return np.asarray((self.decisions > 0) & informed[:, None])
        winners = by_class(self.decisions).argmax(axis=1)
        if confidence and not informed.all():  # Such a text goes to the largest class, if that leads clearly.
            shares = confidence.shares
            winners[~informed & (shares.max() - shares[winners] > trust)] = shares.argmax()
        return np.asarray(winners)

    @cached_property
    def probabilities(self) -> Doubles:
        """The calibrated ones, but moved as little as makes them agree with `chosen`."""
        if self._state.several:
            threshold, informed = sigmoid(-self._state.shift), self._trust[1][:, None]
            below = np.where(informed, np.minimum(self._odds, threshold * (1 - 1e-9)), self._odds)
            return np.where(self.chosen, np.maximum(self._odds, threshold), below)
        winners, shifted = (np.arange(len(self.chosen)), self.chosen), by_class(self.decisions)
        margins = (shifted[winners] - np.partition(shifted, -2, axis=1)[:, -2]).astype(np.float64)
        odds = self._odds.copy()
        own, odds[winners] = odds[winners], 0
        # With a little of its margin, a raised class stays in the order of the decisions.
        raised = odds.max(axis=1) * np.exp(margins * self._trust[0] / 100) * (1 + 1e-12)
        odds[winners] = np.maximum(own, raised)
        return np.asarray(odds / odds.sum(axis=1, keepdims=True))

    def predictions(self, min_probability: float | None) -> Array:
        state = self._state
        if min_probability is None:
            return as_lists(self.chosen, state.classes) if state.several else state.labels[self.chosen]
        if not state.several:
            return np.where(self.certainty >= min_probability, state.labels.astype(object)[self.chosen], None)  # type: ignore[call-overload, no-any-return]
        kept = self.chosen & (self.probabilities >= min_probability)
        lists = as_lists(kept, state.classes)
        lists[self.certainty < min_probability] = None
        return lists

    @property
    def certainty(self) -> Doubles:
        """The probability of the surest predicted label; with none, that the likeliest does not apply."""
        odds = self.probabilities
        if not self._state.several:
            return np.asarray(odds.max(axis=1))
        none = (1 - odds.max(axis=1)) * self._trust[0]
        return np.asarray(np.where(self.chosen.any(axis=1), (odds * self.chosen).max(axis=1), none))

    @cached_property
    def _trust(self) -> tuple[Doubles, Flags]:
        own, *others = self._vectors
        if self._state.confidence is None:
            return np.ones(own.shape[0]), np.ones(own.shape[0], bool)
        known = sum(abs(part).sum(axis=1) for part in others) > 0
        return self._state.confidence.evidence.trust(own, known)

    @cached_property
    def _odds(self) -> Doubles:
        state, logits = self._state, self.decisions.astype(np.float64) - self._state.shift
        if state.confidence is None:
            return softmax(by_class(logits))
        shares, top_class, _ = state.confidence
        if top_class:
            odds = top_class.probabilities(logits)
        else:
            odds = sigmoid(logits) if state.several else softmax(by_class(logits))
        trust = self._trust[0][:, None]
        return np.asarray(trust * odds + (1 - trust) * shares)
