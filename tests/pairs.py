"""Vectors to compare, and brute-force answers about their pairs."""

import numpy as np
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.sparse import csr_array, issparse


def zipf_vectors(height, width, length, seed=0):
    """Weighted counts of words drawn by Zipf's law, unsorted within rows. Some rows are empty."""
    rng = np.random.default_rng(seed)
    shares = 1 / np.arange(1, width + 1)
    rows = np.repeat(np.arange(height), rng.poisson(length, height))
    columns = rng.choice(width, len(rows), p=shares / shares.sum())
    matrix = csr_array((np.log(2 + columns).astype(np.float32), (rows, columns)), shape=(height, width))
    return matrix[:, np.random.default_rng(0).permutation(width)]


def dense_vectors(height, width, seed=0):
    vectors = np.random.default_rng(seed).normal(size=(height, width))
    return (vectors / np.linalg.norm(vectors, axis=1, keepdims=True)).astype(np.float32)


@st.composite
def small_vectors(draw):
    """Sparse or dense, with many ties, copies and zero rows."""
    dense = draw(st.booleans())
    values = st.sampled_from([0, 0, 0, 1, 1, 2, 0.3, -1] if dense else [0, 0, 0, 0, 1, 1, 2, 0.3])
    shape = draw(st.integers(0, 30)), draw(st.integers(0, 7))
    vectors = draw(arrays(np.float64, shape, elements=values)).astype(np.float32)
    return vectors if dense else csr_array(vectors)


def cosines(vectors):
    vectors = vectors.astype(np.float64)
    products = (vectors @ vectors.T).toarray() if issparse(vectors) else vectors @ vectors.T
    lengths = np.sqrt(products.diagonal()).clip(1e-30)
    return products / lengths / lengths[:, None]


def assert_best(positions, scores, expected):
    """Each line holds the highest positive scores of its line of `expected`, ties by position."""
    expected = np.where(expected > 1e-6, expected, 0)
    k = positions.shape[1]
    expected = np.pad(expected, ((0, 0), (0, max(1, k - expected.shape[1]))))  # Position -1 scores 0.
    close = {"rtol": 2e-6, "atol": 2e-7}
    np.testing.assert_allclose(scores, -np.sort(-expected)[:, :k], **close)
    np.testing.assert_allclose(scores, np.take_along_axis(expected, positions, 1), **close)
    assert np.array_equal(positions < 0, scores == 0)
    assert (np.diff(positions)[(np.diff(scores) == 0) & (positions[:, 1:] >= 0)] > 0).all()
