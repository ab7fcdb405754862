"""From vectors to clusters: how many, which, and how firmly their texts stay together."""

from collections.abc import Callable
from itertools import chain
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from termspace.engine.clustering.kmeans import MergeTree, group_sums, kmeans
from termspace.engine.clustering.term_bonuses import term_bonuses
from termspace.engine.linalg.products import sparse_times_dense
from termspace.engine.runtime.threads import map_threads
from termspace.engine.sparse.vectors import unit_rows
from termspace.support.arrays import Floats, Int64s

_PASSES = 20
_ROWS_PER_BLOCK = 4096
_MOST_LEAVES, _TEXTS_PER_LEAF = 320, 4
_ROWS_TO_CHOOSE = 10_000
_RERUNS, _RERUN_SHARE = 3, 0.8
#: A peak of the silhouette shows a number if it is this high, and more clusters lower it by this much.
_LEAST_PEAK, _LEAST_FALL = 0.3, 0.015
_USUAL_NUMBER = 16
#: A text's score for a cluster is its cosine with the centre, plus this much of what its terms say.
_TERM_SHARE, _TERM_PASSES, _SMOOTHING = 0.2, 4, 0.001


class Learned(NamedTuple):
    """The rows of the texts that are clustered, and their vectors and weighed terms."""

    rows: Int64s
    vectors: Floats
    terms: csr_array
    #: The last two for some of these texts, learned from them alone. On shared vectors, even noise looks stable.
    again: Callable[[Int64s], tuple[Floats, csr_array]]


class Centres(NamedTuple):
    """A unit row for each cluster, and terms × clusters of what each term adds to a text's score."""

    directions: Floats
    bonuses: Floats

    def scores(self, vectors: Floats, terms: csr_array) -> Floats:
        # In float32, BLAS would round a text's row differently from place to place in a batch.
        cosines = (vectors.astype(np.float64) @ self.directions.T.astype(np.float64)).astype(np.float32)
        return cosines + sparse_times_dense(terms, self.bonuses, 1) if len(self.bonuses) else cosines


def choose_number(vectors: Floats, rng: np.random.Generator, n_jobs: int | None) -> int:
    """The clearest peak of the silhouette. With none, the texts have no natural number, and get one to read."""
    vectors = vectors[rng.permutation(len(vectors))[:_ROWS_TO_CHOOSE]]
    usual = int(np.clip(np.sqrt(len(vectors)).round(), 1, _USUAL_NUMBER))
    tree = MergeTree.of(vectors, min(_MOST_LEAVES, max(8, len(vectors) // _TEXTS_PER_LEAF)), rng, n_jobs)
    if len(tree.sums) <= 2:
        return len(tree.sums)
    numbers = np.unique(np.geomspace(2, len(tree.sums), 28).round().astype(int)).tolist()
    silhouettes = np.array(
        map_threads(lambda k: kmeans(vectors, tree.cut(k), 2, 1).silhouette, numbers, n_jobs)
    )
    falls = (silhouettes - np.minimum.accumulate(silhouettes[::-1])[::-1]) * (silhouettes >= _LEAST_PEAK)
    # The silhouette of few texts wavers by chance.
    is_clear = falls.max() >= max(_LEAST_FALL, 0.5 / np.sqrt(len(vectors)))
    return int(numbers[falls.argmax()]) if is_clear else usual


def find_clusters(
    learned: Learned, n_clusters: int, rng: np.random.Generator, n_jobs: int | None
) -> tuple[Centres, list[tuple[Int64s, Int64s]]]:
    """The clusters, and the rows and labels of some other runs, each with its own seed, sample and vectors."""
    height, rngs = len(learned.rows), rng.spawn(1 + _RERUNS)
    size = max(n_clusters, int(np.ceil(_RERUN_SHARE * height)))
    samples = [rng.permutation(height)[:size] for _ in range(_RERUNS)]

    def run(job: tuple[tuple[Floats, csr_array], np.random.Generator]) -> tuple[Centres, Int64s]:
        (vectors, terms), own_rng = job
        n_leaves = min(len(vectors), n_clusters + int(np.clip(2 * n_clusters, 30, 200)))
        tree = MergeTree.of(vectors, n_leaves, own_rng, 1)
        return _refined(vectors, terms, kmeans(vectors, tree.cut(n_clusters), _PASSES, 1).labels)

    # Lazily, so that one run's vectors are learned while the others cluster.
    inputs = chain([(learned.vectors, learned.terms)], map(learned.again, samples))
    (centres, _), *others = map_threads(run, zip(inputs, rngs, strict=True), n_jobs)
    return centres, [(learned.rows[some], labels) for some, (_, labels) in zip(samples, others, strict=True)]


def _refined(vectors: Floats, terms: csr_array, labels: Int64s) -> tuple[Centres, Int64s]:
    """Let the texts' own terms settle the borders, since the axes blur rare terms that tell much.

    A term's bonus is ln(1 + m / (r + 0.001)), with m its mean weight in the cluster and r that in all texts. While
    a text is being placed, its own part in m is left out, or it would never move.
    """
    (n_texts, n_terms), width = terms.shape, int(labels.max()) + 1
    overall = np.bincount(terms.indices, terms.data, n_terms) / n_texts + _SMOOTHING
    spans = (slice(first, first + _ROWS_PER_BLOCK) for first in range(0, n_texts, _ROWS_PER_BLOCK))
    blocks = [(rows, terms[rows]) for rows in spans]
    for passes_left in range(_TERM_PASSES if n_terms else 0, -1, -1):
        bonuses, without_own = term_bonuses(terms, labels, overall)
        bonuses *= _TERM_SHARE
        centres = Centres(unit_rows(group_sums(vectors, labels)), bonuses)
        if not passes_left:
            break
        moved = np.empty_like(labels)
        for rows, own_terms in blocks:
            scores = sparse_times_dense(own_terms, bonuses, 1)
            scores[np.arange(len(scores)), labels[rows]] = _TERM_SHARE * without_own[rows]
            scores += vectors[rows] @ centres.directions.T
            moved[rows] = scores.argmax(axis=1)
        # A cluster that would be emptied keeps its texts.
        while (is_emptied := np.bincount(moved, minlength=width) == 0).any():
            moved = np.where(is_emptied[labels], labels, moved)
        labels = moved
    return centres, labels
