from itertools import combinations

import numpy as np
import pytest

from termspace.engine.clustering.kmeans import MergeTree, kmeans, nearest
from termspace.engine.sparse.vectors import unit_rows

ROWS = unit_rows(np.random.default_rng(0).normal(size=(3000, 8)))


def test_nearest_gives_the_best_centre_and_the_silhouette():
    labels, silhouettes = nearest(ROWS, ROWS[:7], 2)
    cosines = ROWS @ ROWS[:7].T
    second, best = np.sort(cosines, axis=1)[:, -2:].T
    assert labels.tolist() == cosines.argmax(axis=1).tolist()
    np.testing.assert_allclose(silhouettes, 1 - (1 - best) / (1 - second.clip(0)), atol=1e-4)


def test_kmeans_ends_with_each_row_at_its_nearest_mean():
    labels, sums, _ = kmeans(ROWS, ROWS[:5], 200, 1)
    np.testing.assert_allclose(sums, [ROWS[labels == k].sum(axis=0) for k in range(5)], atol=1e-3)
    assert np.mean((ROWS @ unit_rows(sums).T).argmax(axis=1) == labels) > 0.99


def test_each_merge_loses_the_least_cosine():
    tree = MergeTree.of(ROWS, 12, np.random.default_rng(0), 1)
    sums, length = list(tree.sums), np.linalg.norm
    while len(sums) > 1:
        a, b = min(
            combinations(range(len(sums)), 2),
            key=lambda p: length(sums[p[0]]) + length(sums[p[1]]) - length(sums[p[0]] + sums[p[1]]),
        )
        sums[a] = sums[a] + sums.pop(b)
        assert tree.cut(len(sums)) == pytest.approx(np.array(sums), abs=1e-3)


def test_a_tree_has_no_more_leaves_than_there_are_directions():
    assert len(MergeTree.of(ROWS[:3].repeat(20, axis=0), 30, np.random.default_rng(0), 1).sums) == 3


def test_the_short_cuts_for_many_rows_reach_as_good_a_partition(monkeypatch):
    rng = np.random.default_rng(0)
    vectors = rng.normal(size=(12, 20))[rng.integers(12, size=3001)] + rng.normal(size=(3001, 20))
    vectors = (vectors / np.linalg.norm(vectors, axis=1, keepdims=True)).astype(np.float32)
    totals = []
    for rough_rows in (10_000, 1000):
        monkeypatch.setattr("termspace.engine.clustering.kmeans._ROUGH_ROWS", rough_rows)
        labels, sums, _ = kmeans(vectors, MergeTree.of(vectors, 70, rng, 1).cut(12), 20, 1)
        np.testing.assert_allclose(sums, [vectors[labels == k].sum(axis=0) for k in range(12)], atol=1e-3)
        totals.append(np.linalg.norm(sums, axis=1).sum())
    assert totals[1] == pytest.approx(totals[0], rel=1e-3)
