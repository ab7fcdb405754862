"""Guessing the labels of unlabelled texts from the company that their words keep.

Machines on terms know only the words of the labelled texts. Dense vectors, learned from all the texts, carry the
labels on to other words. Machines that then learn from the guesses too are still weights on terms alone.
"""

from contextlib import suppress
from typing import Any

import numpy as np
from scipy.sparse import csc_array, csr_array, vstack

from termspace.classify.calibration import by_class, softmax
from termspace.classify.linear import Examples
from termspace.engine.search.nearest import neighbors
from termspace.engine.sparse.vectors import unit_rows
from termspace.models.base.reading import Input, is_analyzed
from termspace.models.dense.dense_bag_of_words import DenseBagOfWords
from termspace.support.arrays import Array, Floats
from termspace.text.analyzer import Analyzer

_KEYWORDS, _MOST_DIMENSIONS = 256, 384
_ROUNDS = 3
#: The machines' part in a guess, beside that of the dense vectors; and the neighbours' part in the result.
_OWN_PART, _NEIGHBORS_PART = 0.6, 0.3
_NEIGHBORS, _MOST_IN_GRAPH = 15, 30_000
#: Scores with a deviation of 1, times this, are taken for logits.
_SHARPNESS = 2.0
#: The surest guesses of each class are learned from: this share of them, each with this weight.
_KEPT_SHARE, _GUESS_WEIGHT = 0.8, 0.3


def dense_vectors(texts: Input, analyzer: Analyzer, seed: int, n_jobs: int | None) -> Floats | None:
    """Vectors that are learned from the texts' words, or None if the texts are too few or too short for that."""
    if not (is_analyzed(texts) or analyzer.recipe):
        analyzer = analyzer.replace(words=(1, 1), chars=None, punctuation="drop")
    model = DenseBagOfWords(analyzer, keywords=_KEYWORDS, emoji=False, random_state=seed, n_jobs=n_jobs)
    with suppress(ValueError):
        return model.fit_transform(texts)
    return None


class Guesser:
    """For some labelled texts and then the unlabelled ones, with their vectors in one or more dense `spaces`."""

    def __init__(self, spaces: list[Floats], seed: int, n_jobs: int | None) -> None:
        self._spaces = [_prepared(space, seed) for space in spaces]
        self._grams = [space.T @ space for space in self._spaces]
        small = len(spaces[0]) <= _MOST_IN_GRAPH  # The time of a graph grows with the square of the texts.
        self._graph = _neighbor_graph(np.hstack(self._spaces), n_jobs) if small else None

    def extended(self, examples: Examples, decisions: Floats) -> Examples:
        """The examples, and after them the unlabelled texts, for which their machines gave these decisions."""
        known = np.flatnonzero(examples.weights)
        n_labelled, truth = len(examples.weights), examples.members.tocsr()[known].toarray()
        shares = (examples.weights @ examples.members / max(examples.weights.sum(), 1e-10)).astype(np.float32)
        own = _standardized(decisions if examples.several else by_class(decisions), examples.several)
        beliefs = np.tile(shares, (len(self._spaces[0]), 1))
        beliefs[known] = truth
        for done in range(_ROUNDS):
            scores = _standardized(
                self._regress(beliefs - shares, None if done else known, n_labelled, examples.several),
                examples.several,
            )
            scores = _standardized(_OWN_PART * own + (1 - _OWN_PART) * scores, examples.several)
            beliefs[n_labelled:] = (_top_shares if examples.several else _balanced)(scores, shares)
            start = beliefs
            for _ in range(3 if self._graph is not None and not examples.several else 0):
                beliefs = (1 - _NEIGHBORS_PART) * start + _NEIGHBORS_PART * (self._graph @ beliefs)
                beliefs[known] = truth
        guesses, kept = beliefs[n_labelled:], np.ones(len(decisions), bool)
        if not examples.several:
            guesses, kept = _surest(guesses)
        members = csc_array(vstack([examples.members, csc_array(guesses)]))
        return Examples(members, np.append(examples.weights, _GUESS_WEIGHT * kept), examples.several)

    def _regress(self, targets: Floats, rows: Array | None, first: int, several: bool) -> Floats:
        """What ridge regression on some rows, or on all, gives the rows from `first` on; summed over the spaces."""
        total: Any = 0
        for space, gram in zip(self._spaces, self._grams, strict=True):
            seen, wanted = (space, targets) if rows is None else (space[rows], targets[rows])
            ridge = np.eye(len(gram), dtype=np.float32) * max(len(seen), 1) / len(gram)
            weights = np.linalg.solve((gram if rows is None else seen.T @ seen) + ridge, seen.T @ wanted)
            total += _standardized(space[first:] @ weights, several)
        return np.asarray(total)


def _prepared(vectors: Floats, seed: int) -> Floats:
    """Centred unit rows. A random projection of wide ones keeps their cosines, and saves time."""
    if vectors.shape[1] > _MOST_DIMENSIONS:
        shape = vectors.shape[1], _MOST_DIMENSIONS
        vectors = vectors @ np.random.default_rng(seed).standard_normal(shape, np.float32)
    return np.asarray(unit_rows(vectors - vectors.mean(axis=0)))


def _neighbor_graph(vectors: Floats, n_jobs: int | None) -> csr_array:
    """Each row's weights for its neighbours, and for those whose neighbour it is. They sum to 1."""
    places, cosines = neighbors(vectors, _NEIGHBORS, n_jobs)
    entries = cosines.clip(1e-3).ravel() ** 3, places.clip(0).ravel(), np.arange(len(places) + 1) * _NEIGHBORS
    graph = csr_array(entries, shape=(len(places), len(places)))
    graph = graph + graph.T
    return csr_array(graph / graph.sum(axis=1)[:, None], dtype=np.float32)


def _standardized(scores: Floats, several: bool) -> Floats:
    """With a deviation of 1: each label's scores if there are several, or else the classes' differences."""
    scores = scores - scores.mean(axis=0 if several else 1, keepdims=True)
    return np.asarray(scores / (scores.std(axis=0 if several else None) + 1e-10))


def _balanced(scores: Floats, shares: Floats) -> Floats:
    """Probabilities whose means are near the classes' shares. Otherwise one class would swallow its neighbours."""
    odds = softmax(scores * _SHARPNESS).astype(np.float32) + 1e-20
    for _ in range(3):
        odds *= shares / (odds.mean(axis=0) + 1e-20) + 1e-10
        odds /= odds.sum(axis=1, keepdims=True)
    return odds


def _top_shares(scores: Floats, shares: Floats) -> Array:
    """Each label goes to as large a share of the texts as it has among the labelled ones."""
    return np.asarray(
        scores
        > [np.quantile(column, 1 - min(share, 1)) for column, share in zip(scores.T, shares, strict=True)]
    )


def _surest(beliefs: Floats) -> tuple[csr_array, Array]:
    """Each text's likeliest class, and whether it is among the surest texts of that class."""
    classes = beliefs.argmax(axis=1)
    order, sizes = np.lexsort((-beliefs.max(axis=1), classes)), np.bincount(classes)
    ranks = np.argsort(order) - (sizes.cumsum() - sizes)[classes]
    entries = np.ones(len(classes), np.float32), classes, np.arange(len(classes) + 1)
    return csr_array(entries, shape=beliefs.shape), ranks < _KEPT_SHARE * sizes[classes]
