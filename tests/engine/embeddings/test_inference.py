import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_array
from scipy.special import log_expit

from termspace.engine.embeddings.inference import infer


def test_many_steps_reach_the_optimum_of_the_objective():
    rng = np.random.default_rng(0)
    outputs = rng.normal(0, 0.5, (64, 16)).astype(np.float32)
    weights = rng.random(64) * (np.arange(64) < 21)

    def loss(vector):
        return (
            -weights @ log_expit(outputs @ vector) - 2 * weights.sum() * log_expit(-outputs @ vector).mean()
        )

    vectors = infer(csr_array([weights, 0 * weights]), outputs, np.int32(range(64)), 2, 0.02, 3000)
    np.testing.assert_allclose(vectors[0], minimize(loss, np.zeros(16)).x, atol=0.02)
    assert not vectors[1].any()
