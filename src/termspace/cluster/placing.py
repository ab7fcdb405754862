"""Placing texts in clusters, a block at a time."""

from collections.abc import Callable, Iterator
from contextlib import nullcontext
from typing import Any, TypeVar

import numpy as np
from scipy.sparse import csr_array

from termspace.cluster.inputs import rows_of
from termspace.cluster.state import Clustering
from termspace.engine.runtime.threads import one_blas_thread, stream_threads
from termspace.support.arrays import Flags, Floats, Int64s
from termspace.support.progress import report_progress

Result = TypeVar("Result")

_ROWS_PER_BLOCK = 2048


def map_scores(
    state: Clustering,
    counts: csr_array,
    source: Any,
    then: Callable[[Floats, Flags], Result],
    n_jobs: int | None,
) -> list[Result]:
    """`then` of the scores of each block of texts, and of which of them are known."""
    space, height = state.space, counts.shape[0]

    def blocks() -> Iterator[tuple[csr_array, list[Any]]]:
        for first in range(0, height, _ROWS_PER_BLOCK):
            report_progress(f"Placing texts in clusters: {first / height:.0%}")
            rows = np.arange(first, min(first + _ROWS_PER_BLOCK, height))
            others = [model.transform(rows_of(source, rows)) for model in space.models]
            yield counts[first : rows[-1] + 1], [source[rows]] if space.needs_embeddings else others

    with one_blas_thread() if height > _ROWS_PER_BLOCK else nullcontext():
        return list(stream_threads(lambda block: then(*state.scores(*block)), blocks(), n_jobs))


def best_clusters(
    state: Clustering, counts: csr_array, source: Any, n_jobs: int | None
) -> tuple[Int64s, Floats]:
    """Each text's cluster or -1, and its score. `source` is what its other vectors come from."""

    def best(scores: Floats, is_known: Flags) -> tuple[Int64s, Floats]:
        return np.where(is_known, scores.argmax(axis=1), -1), scores.max(axis=1)

    parts = [
        (np.zeros(0, np.int64), np.zeros(0, np.float32)),
        *map_scores(state, counts, source, best, n_jobs),
    ]
    labels, scores = map(np.concatenate, zip(*parts, strict=True))
    return labels, scores
