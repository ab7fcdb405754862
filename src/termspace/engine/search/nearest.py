"""The best rows for each of many queries, and each row's nearest others."""

from collections.abc import Callable, Sequence
from typing import Any, Protocol, TypeVar

import numpy as np

from termspace.engine.runtime.threads import map_threads, row_blocks
from termspace.engine.search.dense_rows import DenseRows
from termspace.engine.search.postings import Postings
from termspace.engine.search.ranking import Ranking, ScoreKeys
from termspace.engine.sparse.vectors import copies, unit_rows
from termspace.support.arrays import Flags, Floats, Int64s

Result = TypeVar("Result")
Searchable = Postings | DenseRows

_WORK_PER_BLOCK = 1 << 26  # Terms of queries × rows: a few milliseconds.
_MARKS_PER_BLOCK = 1 << 20


class Part(Protocol):
    """Consecutive rows that can be searched."""

    @property
    def shape(self) -> tuple[int, ...]: ...

    def best(self, queries: Any, first: int, last: int, k: int, allowed: Flags) -> ScoreKeys: ...


def searchable(vectors: Any, n_jobs: int | None = 1) -> Searchable:
    return DenseRows(vectors) if isinstance(vectors, np.ndarray) else Postings.of(vectors, n_jobs)


def search(
    parts: Sequence[Part],
    queries: Any,
    k: int,
    allowed: Flags,
    then: Callable[[Ranking], Result],
    n_jobs: int | None,
) -> list[Result]:
    """Find the k best rows for each block of queries, and apply `then` to them on the same thread.

    `parts` are consecutive runs of rows, and `allowed` has a flag for every row.
    """

    def best(block: tuple[int, int]) -> Result:
        keys: list[ScoreKeys] = []
        start = 0
        for part in parts:
            height = part.shape[0]
            found = part.best(queries, *block, min(k, height), allowed[start : start + height])
            keys.append(np.where(found, found - start, 0) if start else found)
            start += height
        return then(Ranking.of(np.hstack(keys) if len(keys) > 1 else keys[0], k))

    count = len(queries) if isinstance(queries, np.ndarray) else len(queries.indptr) - 1
    if count == 1:
        return [best((0, 1))]
    if isinstance(queries, np.ndarray):
        size = max(1, min(1024, _MARKS_PER_BLOCK // k))
        return [best((first, min(first + size, count))) for first in range(0, count, size)]
    size = max(512, _WORK_PER_BLOCK // max(1024, len(allowed)))
    size = min(max(size, int(queries.indptr[-1]) // 64), 16 * size)  # A long job affords larger blocks.
    per_query = 4 + size * k // _MARKS_PER_BLOCK
    return map_threads(best, row_blocks(queries.indptr + per_query * np.arange(count + 1), size), n_jobs)


def neighbors(vectors: Any, k: int, n_jobs: int | None) -> tuple[Int64s, Floats]:
    """The positions and cosines of each row's k nearest others, with -1 and 0 where there are fewer."""
    height = vectors.shape[0]
    positions, cosines = np.full((height, k), -1, np.int64), np.zeros((height, k), np.float32)
    k = min(k, height - 1)
    if k < 1:
        return positions, cosines
    vectors = unit_rows(vectors)
    if not isinstance(vectors, np.ndarray):
        # A term of one row adds to no other's cosine. Without those, lines made from a template are copies.
        vectors.data[(np.bincount(vectors.indices) == 1)[vectors.indices]] = 0
        vectors.eliminate_zeros()
    # Copies of a row share one search, and all but the first k + 1 of them lose every tie.
    numbers, firsts = copies(vectors)
    kept = np.flatnonzero(_earlier_copies(numbers) <= k)
    part, allowed = searchable(vectors[kept], n_jobs), np.ones(len(kept), np.bool_)
    found = search([part], vectors[firsts], k + 1, allowed, lambda ranking: ranking.padded(k + 1), n_jobs)
    rows, scores = map(np.concatenate, zip(*found, strict=True))
    rows, scores = np.append(kept, -1)[rows][numbers], scores[numbers]
    surplus = rows == np.arange(height)[:, None]
    surplus[:, k] |= ~surplus.any(axis=1)
    positions[:, :k], cosines[:, :k] = rows[~surplus].reshape(-1, k), scores[~surplus].reshape(-1, k)
    return positions, cosines


def _earlier_copies(numbers: Int64s) -> Int64s:
    order, sizes = np.argsort(numbers, kind="stable"), np.bincount(numbers)
    earlier = np.empty_like(numbers)
    earlier[order] = np.arange(len(numbers)) - np.repeat(np.cumsum(sizes) - sizes, sizes)
    return earlier
