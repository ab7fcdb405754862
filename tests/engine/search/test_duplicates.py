import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pairs import dense_vectors, groups, small_vectors, zipf_vectors
from scipy.sparse import csr_array, eye_array, hstack

from termspace.engine.search import duplicates
from termspace.engine.search.duplicates import duplicate_groups


@settings(derandomize=True, deadline=None, max_examples=150)
@given(small_vectors(), st.sampled_from([0.01, 0.5, 0.7, 0.8, 0.95, 1.0]))
def test_groups_equal_brute_force(vectors, threshold):
    assert duplicate_groups(vectors, threshold, None) == groups(vectors, threshold)


@pytest.mark.parametrize(
    ("vectors", "thresholds"),
    [
        (zipf_vectors(1500, 300, 3), [0.6, 0.8, 0.9, 1]),
        (zipf_vectors(400, 500, 60), [0.42, 0.46]),
        (dense_vectors(900, 6), [0.93, 0.97]),
    ],
    ids=["short", "long", "dense"],
)
def test_groups_of_many_rows_equal_brute_force_on_several_threads(vectors, thresholds, monkeypatch):
    monkeypatch.setattr(duplicates, "_WORK_PER_BLOCK", 1 << 14)
    for threshold in thresholds:
        expected = groups(vectors, threshold)
        assert expected
        assert duplicate_groups(vectors, threshold, 3) == expected


def test_dense_groups_cross_tiles():
    vectors = dense_vectors(8500, 30)
    vectors[[300, 8499]] = vectors[1] + np.float32([[0.01], [0.02]])
    assert duplicate_groups(vectors, 0.98, None) == [[1, 300, 8499]]


def test_a_hundred_thousand_variants_of_a_template_are_one_group():
    shared, own = csr_array(np.ones((100_000, 6), np.float32)), eye_array(100_000, dtype=np.float32) / 2
    assert duplicate_groups(hstack([shared, own], "csr"), 0.9, None) == [list(range(100_000))]


def test_zero_rows_are_not_duplicates():
    assert duplicate_groups(csr_array((100_000, 5), dtype=np.float32), 0.9, None) == []
