import numpy as np
from scipy.sparse import csr_array

from termspace.engine.clustering.term_bonuses import term_bonuses


def test_the_bonuses_follow_their_formula_with_and_without_each_text():
    rng = np.random.default_rng(0)
    weights = (rng.random((40, 9)) * (rng.random((40, 9)) < 0.3)).astype(np.float32)
    weights[[0, 7, 39]] = 0
    labels, usual = np.arange(40) % 3, rng.random(9) + 0.1
    means = np.array([weights[labels == label].mean(axis=0) for label in range(3)])
    others = means[labels] - weights / np.bincount(labels)[labels, None]
    bonuses, own = term_bonuses(csr_array(weights), labels, usual)
    np.testing.assert_allclose(bonuses, np.log1p(means / usual).T, atol=1e-6)
    np.testing.assert_allclose(own, (weights * np.log1p(others / usual)).sum(axis=1), atol=1e-6)
