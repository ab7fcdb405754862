import numpy as np
import pytest
from scipy import sparse

from termspace.engine.linalg.products import chained_product, sparse_times_dense


def shuffled_matrix(rows, columns, density, index_type=np.int32):
    rng = np.random.default_rng(0)
    matrix = sparse.random_array(
        (rows, columns), density=density, format="csr", dtype=np.float32, random_state=rng
    )
    indices = rng.permutation(columns)[matrix.indices].astype(index_type)
    return sparse.csr_array((matrix.data, indices, matrix.indptr.astype(index_type)), shape=matrix.shape)


@pytest.mark.parametrize("index_type", [np.int32, np.int64])
@pytest.mark.parametrize("width", [0, 1, 2, 15, 16, 17, 64, 100, 131, 300])
def test_the_product_equals_scipys_for_unsorted_and_empty_rows(width, index_type):
    matrix = shuffled_matrix(200, 50, 0.06, index_type)
    dense = np.random.default_rng(1).normal(size=(width, 50)).T
    product = sparse_times_dense(matrix, dense)
    assert product.dtype == np.float32
    np.testing.assert_allclose(product, matrix @ dense, atol=1e-5)


def test_a_row_is_the_same_whatever_the_threads_and_the_other_rows():
    matrix = shuffled_matrix(3000, 400, 0.1)
    dense = np.random.default_rng(1).normal(size=(400, 300))
    whole = sparse_times_dense(matrix, dense, n_jobs=3)
    np.testing.assert_array_equal(whole, sparse_times_dense(matrix, dense, n_jobs=1))
    np.testing.assert_array_equal(whole[2990:], sparse_times_dense(matrix[2990:], dense))


def test_no_rows_give_no_rows():
    assert sparse_times_dense(sparse.csr_array((0, 3)), np.ones((3, 2))).shape == (0, 2)


def test_shapes_that_do_not_match_are_refused():
    with pytest.raises(ValueError, match="a row for each of its columns"):
        sparse_times_dense(sparse.csr_array((2, 3)), np.ones((4, 2)))


@pytest.mark.parametrize("width", [1, 16, 40])
def test_a_chained_product_equals_scipys(width):
    outer, inner = shuffled_matrix(30, 200, 0.1), shuffled_matrix(200, 50, 0.06)
    dense = np.random.default_rng(0).standard_normal((50, width), np.float32)
    np.testing.assert_allclose(chained_product(outer, inner, dense, 2), outer @ inner @ dense, atol=1e-5)
