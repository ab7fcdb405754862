import numpy as np
import pytest
from scipy.sparse import csr_array, random_array

from termspace.engine.linalg.sparse_weights import SparseWeights


def test_it_is_the_product_for_empty_partial_and_full_rows_of_weights():
    chance = np.random.default_rng(0)
    weights = chance.normal(size=(50, 19)) * (chance.random((50, 19)) < np.linspace(-0.2, 1.2, 50)[:, None])
    rows = random_array((30, 50), density=0.2, format="csr", random_state=chance)
    np.testing.assert_allclose(SparseWeights(csr_array(weights)).times(rows), rows @ weights, atol=1e-5)
    with pytest.raises(ValueError, match="Cannot multiply"):
        SparseWeights(csr_array(weights[1:])).times(rows)
