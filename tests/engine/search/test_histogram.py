import numpy as np
import pytest
from contract import TEXTS
from hypothesis import given, settings
from pairs import cosines, dense_vectors, small_vectors, zipf_vectors

import termspace as ts
from termspace.engine.search import histogram
from termspace.engine.search.histogram import cosine_histogram


def brute_force(vectors, bins, lowest):
    pairs = cosines(vectors)[np.triu_indices(vectors.shape[0], 1)]
    return np.histogram((pairs + 3e-7).clip(lowest, 1), bins, (lowest, 1))[0]


@settings(derandomize=True, deadline=None, max_examples=100)
@given(small_vectors())
def test_counts_equal_brute_force(vectors):
    assert cosine_histogram(vectors, 8, -1, None).tolist() == brute_force(vectors, 8, -1).tolist()


@pytest.mark.parametrize(
    ("vectors", "lowest"), [(zipf_vectors(1500, 900, 9), 0), (dense_vectors(1500, 7), -1)]
)
def test_each_of_a_million_pairs_is_counted_once(vectors, lowest, monkeypatch):
    monkeypatch.setattr(histogram, "_WORK_PER_BLOCK", 1 << 20)
    monkeypatch.setattr("termspace.engine.sparse.vectors._TILE_WIDTH", 700)
    counts = cosine_histogram(vectors, 20, lowest, None)
    assert counts.sum() == 1500 * 1499 // 2
    np.testing.assert_allclose(counts, brute_force(vectors, 20, lowest), atol=3)


def test_a_model_gives_the_histogram_of_its_similarities():
    model = ts.TfIdf().fit(TEXTS)
    counts, edges = model.similarity_histogram(TEXTS, bins=10)
    expected = np.histogram(model.similarity(TEXTS)[np.triu_indices(len(TEXTS), 1)], 10, (0, 1))
    np.testing.assert_allclose(counts, expected[0], atol=1)
    np.testing.assert_allclose(edges, expected[1], atol=1e-6)
    assert model.similarity_histogram([])[0].sum() == 0
    with pytest.raises(ValueError, match="bins must be at most"):
        model.similarity_histogram(TEXTS, bins=10**9)
