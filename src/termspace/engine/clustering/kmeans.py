"""Spherical k-means, started by merging many small clusters.

From random centres, k-means splits some groups and joins others, and never recovers. Small clusters seldom
straddle two groups, so merging those by Ward's rule starts it near a better optimum. The same merges give a
start for every number of clusters.

Call these under `one_blas_thread`: each block of rows is then rounded the same on any number of threads.
"""

from typing import NamedTuple

import numpy as np

from termspace.engine.runtime.compiler import lean_kernel, step, vector_kernel
from termspace.engine.runtime.threads import map_threads
from termspace.engine.sparse.vectors import unit_rows
from termspace.support.arrays import Doubles, Floats, Int64s

_ROWS_PER_BLOCK = 2048
_SEEDING_ROUNDS = 8
_ROUGH_PASSES = 4
#: Of many rows, all the rough passes but the last see only so many, and the seeds, so that none is dropped.
_ROUGH_ROWS = 12_000
_FEW_CENTRES = 64
#: k-means stops when a pass moves less than this share of the rows.
_SETTLED = 0.005
_BORDER_SHARE, _BORDER_PASSES = 0.1, 3


class Partition(NamedTuple):
    labels: Int64s
    #: The sum of each cluster's rows.
    sums: Floats
    #: The mean over the rows of 1 − a/b, where a and b are the cosine distances to the two nearest centres.
    silhouette: float


class MergeTree(NamedTuple):
    """The sums of some small clusters, and the pairs (kept, absorbed) that merge them into one."""

    sums: Floats
    merges: Int64s

    @classmethod
    def of(cls, vectors: Floats, n_leaves: int, rng: np.random.Generator, n_jobs: int | None) -> "MergeTree":
        """It has fewer leaves if the rows have fewer directions."""
        sums, passes = _spread_seeds(vectors, n_leaves, rng), _ROUGH_PASSES
        if len(vectors) > 2 * _ROUGH_ROWS:
            some = vectors[np.sort(rng.permutation(len(vectors))[:_ROUGH_ROWS])]
            sums, passes = kmeans(np.vstack([some, sums]), sums, passes - 1, n_jobs).sums, 1
        sums = kmeans(vectors, sums, passes, n_jobs).sums
        merges = np.empty((len(sums) - 1, 2), np.int64)
        precise = sums.astype(np.float64)
        _merge_cheapest(precise @ precise.T, np.empty((len(sums), len(sums))), np.empty(len(sums)), merges)
        return cls(sums, merges)

    def cut(self, n_clusters: int) -> Floats:
        """The sums of so many clusters, or of the leaves if they are fewer."""
        groups = np.arange(len(self.sums))
        for kept, absorbed in self.merges[: max(0, len(groups) - n_clusters)][::-1].tolist():
            groups[absorbed] = groups[kept]
        return group_sums(self.sums, np.unique(groups, return_inverse=True)[1])


def kmeans(vectors: Floats, sums: Floats, most_passes: int, n_jobs: int | None) -> Partition:
    """Move unit rows to the nearest direction among `sums`, and sum them anew. Empty clusters are dropped."""
    labels, has_many = np.full(len(vectors), -1), len(vectors) > 2 * _ROUGH_ROWS
    for done in range(1, most_passes + 1):
        before, (labels, silhouettes) = labels, nearest(vectors, unit_rows(sums), n_jobs)
        labels = (np.cumsum(np.bincount(labels) > 0) - 1)[labels]
        sums = group_sums(vectors, labels)
        if np.mean(labels != before) < _SETTLED:
            break
        if has_many and done < most_passes:
            _settle_borders(vectors, silhouettes, labels, sums, n_jobs)
    return Partition(labels, sums, float(silhouettes.mean()))


def _settle_borders(
    vectors: Floats, silhouettes: Floats, labels: Int64s, sums: Floats, n_jobs: int | None
) -> None:
    """Some passes, in place, over the rows that are nearest to a border. Nearly all moves are theirs."""
    rows = np.flatnonzero(silhouettes < np.quantile(silhouettes, _BORDER_SHARE))
    border = vectors[rows]
    for _ in range(_BORDER_PASSES):
        found = nearest(border, unit_rows(sums), n_jobs)[0]
        moved = np.flatnonzero(found != labels[rows])
        _add_rows(border[moved], found[moved], sums)
        _add_rows(-border[moved], labels[rows[moved]], sums)
        labels[rows] = found


def nearest(vectors: Floats, centres: Floats, n_jobs: int | None) -> tuple[Int64s, Floats]:
    """Each unit row's nearest unit centre, and its silhouette."""
    labels, silhouettes = np.empty(len(vectors), np.int64), np.empty(len(vectors), np.float32)

    def place(first: int) -> None:
        rows = slice(first, first + _ROWS_PER_BLOCK)
        if len(centres) > _FEW_CENTRES:
            cosines = centres @ vectors[rows].T
        else:
            cosines = np.empty((len(centres), len(labels[rows])), np.float32)
            _dot_products(centres, vectors[rows], cosines)
        _two_best(cosines, labels[rows], silhouettes[rows])

    map_threads(place, range(0, len(vectors), _ROWS_PER_BLOCK), n_jobs)
    return labels, silhouettes


def group_sums(vectors: Floats, labels: Int64s) -> Floats:
    sums = np.zeros((labels.max() + 1, vectors.shape[1]), np.float32)
    _add_rows(vectors, labels, sums)
    return sums


def _spread_seeds(vectors: Floats, count: int, rng: np.random.Generator) -> Floats:
    """As in k-means++, rows far from the seeds so far are likelier. Each round draws several."""
    rows = vectors[rng.permutation(len(vectors))[: max(1000, 10 * count)]]
    distances, seeds = np.full(len(rows), 2, np.float32), np.zeros(0, np.int64)
    for rounds_left in range(_SEEDING_ROUNDS + count, 0, -1):
        far = np.flatnonzero(distances > 1e-5)
        if len(seeds) == count or not len(far):
            break
        size = -(-(count - len(seeds)) // max(1, rounds_left - count))
        drawn = far[np.argsort(rng.exponential(size=len(far)) / distances[far] ** 2)[:size]]
        cosines = rows[drawn] @ rows.T
        is_repeat = np.tril(cosines[:, drawn] > 1 - 1e-5, -1).any(axis=1)
        seeds = np.append(seeds, drawn[~is_repeat])
        np.minimum(distances, 1 - cosines.max(axis=0), out=distances)
        distances[drawn] = 0
    return np.asarray(rows[seeds])


@vector_kernel
def _dot_products(centres: Floats, vectors: Floats, out: Floats) -> None:
    """`centres @ vectors.T`, in tiles that stay in registers. With few centres, BLAS mostly copies."""
    last_row, last_centre = len(vectors) - 1, len(centres) - 1
    for a in range(0, len(vectors), 4):
        b, c, d = min(a + 1, last_row), min(a + 2, last_row), min(a + 3, last_row)
        for p in range(0, len(centres), 2):
            q = min(p + 1, last_centre)
            pa = pb = pc = pd = qa = qb = qc = qd = np.float32(0)
            for axis in range(vectors.shape[1]):
                w, x, y, z = vectors[a, axis], vectors[b, axis], vectors[c, axis], vectors[d, axis]
                u, v = centres[p, axis], centres[q, axis]
                pa, pb, pc, pd = pa + u * w, pb + u * x, pc + u * y, pd + u * z
                qa, qb, qc, qd = qa + v * w, qb + v * x, qc + v * y, qd + v * z
            out[p, a], out[p, b], out[p, c], out[p, d] = pa, pb, pc, pd
            out[q, a], out[q, b], out[q, c], out[q, d] = qa, qb, qc, qd


@vector_kernel
def _two_best(cosines: Floats, labels: Int64s, silhouettes: Floats) -> None:
    """`cosines` has a row for each centre, so that the inner loop runs over many vectors at once."""
    width = cosines.shape[1]
    best, second = np.full(width, -1, np.float32), np.full(width, -1, np.float32)
    winners = np.zeros(width, np.int32)
    for centre in range(len(cosines)):
        for at in range(width):
            cosine, leader, winner = cosines[centre, at], best[at], winners[at]
            second[at] = max(second[at], min(cosine, leader))
            winners[at] = np.int32(centre) if cosine > leader else winner
            best[at] = max(cosine, leader)
    for at in range(width):
        labels[at] = winners[at]
        rival = max(second[at], 0)  # Two centres of centred rows are opposite, even in noise.
        silhouettes[at] = (best[at] - rival) / max(1 - rival, 1e-4)


@vector_kernel
def _add_rows(vectors: Floats, labels: Int64s, sums: Floats) -> None:
    for row in range(len(vectors)):
        total, vector = sums[labels[row]], vectors[row]
        for axis in range(len(vector)):
            total[axis] += vector[axis]


@lean_kernel
def _merge_cheapest(products: Doubles, costs: Doubles, lengths: Doubles, merges: Int64s) -> None:
    """Merge the pair of sums that loses the least total cosine, |a| + |b| − |a + b|, until one is left.

    `products` has their dot products, and is overwritten. A negative length marks a sum that was absorbed.
    """
    count = len(products)
    for a in range(count):
        lengths[a] = np.sqrt(products[a, a])
        for b in range(a):
            costs[a, b] = _cost(products, lengths, a, b)
    for turn in range(count - 1):
        least, kept, absorbed = np.inf, 0, 0
        for a in range(count):
            if lengths[a] >= 0:
                for b in range(a):
                    if costs[a, b] < least:
                        least, kept, absorbed = costs[a, b], b, a
        merges[turn, 0], merges[turn, 1] = kept, absorbed
        square = products[kept, kept] + products[absorbed, absorbed] + 2 * products[kept, absorbed]
        for b in range(count):
            products[kept, b] = products[b, kept] = products[kept, b] + products[absorbed, b]
        products[kept, kept], lengths[kept], lengths[absorbed] = square, np.sqrt(max(square, 0.0)), -1
        for b in range(count):
            costs[max(b, kept), min(b, kept)] = (
                _cost(products, lengths, kept, b) if lengths[b] >= 0 else np.inf
            )
            costs[max(b, absorbed), min(b, absorbed)] = np.inf


@step
def _cost(products: Doubles, lengths: Doubles, a: int, b: int) -> float:
    together = products[a, a] + products[b, b] + 2 * products[a, b]
    return float(lengths[a] + lengths[b] - np.sqrt(max(together, 0.0)))
