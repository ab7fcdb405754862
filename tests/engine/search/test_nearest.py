import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pairs import assert_best, cosines, dense_vectors, small_vectors, zipf_vectors
from scipy.sparse import csr_array, eye_array, hstack

from termspace.engine.search.nearest import neighbors, search, searchable


def found(parts, queries, k, allowed=None):
    allowed = np.ones(sum(part.shape[0] for part in parts), bool) if allowed is None else allowed
    blocks = search(list(map(searchable, parts)), queries, k, allowed, lambda best: best.padded(k), None)
    return tuple(map(np.concatenate, zip(*blocks, strict=True)))


def others(vectors):
    expected = cosines(vectors)
    np.fill_diagonal(expected, 0)
    return expected


@settings(derandomize=True, deadline=None, max_examples=150)
@given(small_vectors(), st.integers(1, 6))
def test_neighbors_equal_brute_force(vectors, k):
    assert_best(*neighbors(vectors, k, None), others(vectors))


@pytest.mark.parametrize(
    "vectors",
    [
        zipf_vectors(2500, 3000, 5),
        zipf_vectors(600, 2000, 80),
        zipf_vectors(900, 6, 2),
        dense_vectors(700, 9),
    ],
    ids=["short", "long", "copies", "dense"],
)
def test_neighbors_of_many_rows_equal_brute_force(vectors):
    assert_best(*neighbors(vectors, 7, None), others(vectors))


@pytest.mark.parametrize("k", [1, 10, 10_000])
@pytest.mark.parametrize("length", [2, 40])
def test_search_of_several_parts_finds_the_best_allowed_rows(k, length):
    rows, queries = zipf_vectors(9000, 3000, 6), zipf_vectors(60, 3000, length, seed=1)
    allowed = np.random.default_rng(0).random(9000) < 0.7
    expected = (queries.astype(float) @ rows.T).toarray() * allowed
    assert_best(*found([rows[:8500], rows[8500:8501], rows[8501:]], queries, k, allowed), expected)


def test_dense_search_crosses_tiles():
    rows, queries = dense_vectors(9000, 5), dense_vectors(300, 5, seed=1)
    assert_best(*found([rows], queries, 3), queries.astype(float) @ rows.T)


@pytest.mark.parametrize("padding", [0, 5000], ids=["common terms", "rare terms"])
def test_the_order_of_a_sum_breaks_no_tie(padding):
    rng = np.random.default_rng(0)
    weights = rng.random(9, np.float32)
    rows = np.vstack([[rng.permutation(weights) for _ in range(40)], np.zeros((padding, 9), np.float32)])
    positions, scores = found([csr_array(rows)], csr_array(np.ones((1, 9), np.float32)), 25)
    assert positions.tolist() == [list(range(25))]
    assert len(set(scores[0])) == 1


def test_equal_dense_rows_tie_wherever_they_are():
    rows = dense_vectors(8300, 67)
    rows[5::395] = rows[5]
    positions, scores = found([rows], rows[[5, 6, 7]], 21)
    assert positions[0].tolist() == list(range(5, 8300, 395))
    assert (scores[0] == 1).all()


def test_a_weight_far_below_the_largest_of_its_term_still_matches():
    rows = csr_array(np.array([[1e6], [1e-6], [2e-6]], np.float32))
    assert found([rows], csr_array(np.ones((1, 1), np.float32)), 2)[0].tolist() == [[0, 2]]


def test_a_hundred_thousand_copies_have_the_first_ones_as_neighbors():
    positions, scores = neighbors(csr_array(np.tile(np.float32([1, 2, 3]), (100_000, 1))), 2, None)
    assert positions[:3].tolist() == [[1, 2], [0, 2], [0, 1]]
    assert (positions[3:] == [0, 1]).all()
    assert (scores == 1).all()


def test_rows_that_all_tie_without_being_copies_keep_their_order():
    vectors = hstack([csr_array(np.ones((300, 3), np.float32)), eye_array(300, dtype=np.float32)], "csr")
    assert (neighbors(vectors, 2, None)[0][2:] == [0, 1]).all()


def test_threads_and_index_width_change_nothing():
    vectors = zipf_vectors(9000, 3000, 8)
    wide = vectors.copy()
    wide.indices, wide.indptr = wide.indices.astype(np.int64), wide.indptr.astype(np.int64)
    for one, many in zip(neighbors(vectors, 3, 1), neighbors(wide, 3, 3), strict=True):
        assert np.array_equal(one, many)
