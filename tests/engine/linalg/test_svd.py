import numpy as np
import pytest
from scipy import sparse
from sklearn.decomposition import TruncatedSVD
from threadpoolctl import threadpool_info

from termspace.engine.linalg.svd import truncated_svd


def text_like(rows, columns):
    rng = np.random.default_rng(0)
    chances = 1 / np.arange(5, columns + 5)
    counts = np.log1p(rng.multinomial(30, chances / chances.sum(), rows))
    return sparse.csr_array(counts / np.linalg.norm(counts, axis=1, keepdims=True), dtype=np.float32)


@pytest.mark.parametrize("shape", [(600, 900), (900, 600), (60, 900)])
@pytest.mark.parametrize("count", [2, 50])
def test_values_are_as_near_the_exact_ones_as_scikit_learns(shape, count):
    matrix = text_like(*shape)
    exact = np.linalg.svd(matrix.toarray().astype(float), compute_uv=False)[:count]
    values, vectors = truncated_svd(matrix, count, 0, None)
    peer = TruncatedSVD(count, random_state=0).fit(matrix).singular_values_
    assert np.abs(values / exact - 1).max() <= np.abs(peer / exact - 1).max() + 1e-6
    np.testing.assert_allclose(vectors.T @ vectors, np.eye(count), atol=1e-4)
    np.testing.assert_allclose(np.linalg.norm(matrix @ vectors, axis=0), values, rtol=0.01)


def test_seeds_agree_on_the_leading_vectors_and_their_signs():
    first, second = (truncated_svd(text_like(600, 900), 20, seed, None)[1][:, :4] for seed in (0, 1))
    np.testing.assert_allclose(first, second, atol=1e-3)


@pytest.mark.parametrize("rank", [1, 7, 16, 40])
def test_repeated_rows_give_only_as_many_values_as_their_rank(rank):
    matrix = text_like(rank, 700)[np.arange(800) % rank]
    exact = np.linalg.svd(matrix.toarray().astype(float), compute_uv=False)[:rank]
    np.testing.assert_allclose(truncated_svd(matrix, 60, 0, None)[0], exact, rtol=1e-4)


def test_rows_that_share_nothing_give_equal_values_and_orthogonal_vectors():
    values, vectors = truncated_svd(sparse.eye_array(700, format="csr", dtype=np.float32), 60, 0, None)
    np.testing.assert_allclose(values, np.ones(60), atol=1e-4)
    np.testing.assert_allclose(vectors.T @ vectors, np.eye(60), atol=1e-4)


def test_blas_gets_its_threads_back():
    before = threadpool_info()
    truncated_svd(text_like(600, 900), 2, 0, None)
    assert threadpool_info() == before


def test_many_islands_with_no_axis_get_zeros_and_the_vectors_stay_orthonormal():
    islands = [np.full((2, 1), 0.6, np.float32)] * 200
    matrix = sparse.csr_array(sparse.block_diag([text_like(600, 900), *islands]))
    _, vectors = truncated_svd(matrix, 100, 0, None)
    assert not vectors[900:].any()
    np.testing.assert_allclose(vectors.T @ vectors, np.eye(100), atol=1e-4)
